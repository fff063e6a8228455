"""`make lint-proto`, on copies of the protos that have been changed."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

CHECKOUT = Path(__file__).parents[2]
CLIENT = CHECKOUT / "clients/typescript"


@pytest.fixture
def copy(tmp_path):
    """With no git history, as in the shallowest clone."""
    assert (CLIENT / "node_modules").exists(), "buf is not installed. Run: make lint-proto"
    shutil.copytree(CHECKOUT / "proto", tmp_path / "proto")
    return tmp_path


def change(copy, old, new):
    path = copy / "proto/venire/v1/sidecar.proto"
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def make(copy, target="lint-proto"):
    command = ["make", "--file", "proto/proto.mk", target, f"TYPESCRIPT={CLIENT}"]
    return subprocess.run(command, cwd=copy, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("string member = 1;", "", 'field "1" with name "member" on message "Welcome" was deleted'),
        ("string member = 1;", "string name = 1;", 'changed name from "member" to "name"'),
        ("string member = 1;", "bytes member = 1;", 'changed type from "string" to "bytes"'),
        ("rpc Submit(SubmitRequest) returns (SubmitResponse);", "", 'RPC "Submit" on service'),
        ("string member = 1;", "string member = 1; string seatName = 99;", "should be lower_snake_case"),
    ],
    ids=["removed", "renamed", "retyped", "rpc-removed", "misnamed"],
)
def test_a_break_or_a_lint_error_fails(copy, old, new, complaint):
    change(copy, old, new)
    done = make(copy)
    assert done.returncode != 0
    assert complaint in done.stdout


def test_an_added_field_passes_and_is_guarded_once_released(copy):
    change(copy, "string member = 1;", "string member = 1; string seat = 99;")
    done = make(copy, "release-proto")
    assert done.returncode == 0, done.stdout + done.stderr
    released = (copy / "proto/released.binpb").read_bytes()

    change(copy, "string seat = 99;", "")
    assert 'with name "seat" on message "Welcome" was deleted' in make(copy, "release-proto").stdout
    assert (copy / "proto/released.binpb").read_bytes() == released
