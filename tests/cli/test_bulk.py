"""`venire escalations ask-again` and `reject`, on a panel that asks nobody again by itself."""

import json

import pytest

from tests.support.outages import broken, escalate_by_failure, times_asked
from tests.support.refund_desk import Desk, blocked, unique
from venire.remote import escalations as remote
from venire_client import _agent
from venire_client.v1.escalations_pb2 import PreviewEscalationsRequest
from venire_client.v1.sidecar_pb2 import Answer

pytestmark = pytest.mark.full  # slow: each command is a process


def run(swarm, *arguments, status=0):
    done = swarm.cli("escalations", *arguments)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if "--json" in arguments and not status else done.stdout + done.stderr


def test_asking_again_takes_only_what_was_previewed_and_only_those_who_failed(swarm):
    desk = Desk(swarm)
    failed, split = [escalate_by_failure(desk).round_id for _ in range(2)], desk.escalate().round_id
    command = ("ask-again", "--failed", "--panel", desk.panel)
    assert "finds 2 escalations. See them with --dry-run" in run(swarm, *command, status=2)
    preview = run(swarm, *command, "--dry-run", "--json")
    assert {one["id"]: one["would_ask"] for one in preview["escalations"]} == {r: ["c", "d"] for r in failed}
    later = escalate_by_failure(desk).round_id
    swarm.say(False, False, True, True)
    done = run(swarm, *command, "--previewed", preview["preview"], "--json")
    assert sorted(done["consensus"]) == sorted(failed)
    assert [desk.round(one).answer for one in failed] == ["supported"] * 2
    assert {name for name, _ in swarm.queries} <= {"c", "d"}
    assert sorted(desk.open_escalations()) == sorted([split, later])


def test_a_preview_that_is_out_of_date_or_of_another_act_does_nothing(swarm):
    desk = Desk(swarm)
    first, second = (escalate_by_failure(desk).round_id for _ in range(2))
    name = run(swarm, "ask-again", "--panel", desk.panel, "--dry-run", "--json")["preview"]
    assert "nothing was done" in run(swarm, "reject", "--panel", desk.panel, "--previewed", name, status=2)
    swarm.resolve(first, None)
    assert "nothing was done" in run(swarm, "ask-again", "--panel", desk.panel, "--previewed", name, status=2)
    assert desk.open_escalations() == [second]


def test_a_round_whose_members_fail_again_stays_open_and_one_with_every_say_is_not_asked(swarm):
    desk = Desk(swarm)
    split, failed = desk.escalate(), escalate_by_failure(desk)
    assert "nobody gets a second one" in run(swarm, "ask-again", split.round_id[:12], status=1)
    assert "Reached consensus: 0. Still open: 1." in run(swarm, "ask-again", failed.round_id[:12])
    assert times_asked(swarm, failed) == {"a": 1, "b": 1, "c": 2, "d": 2}
    assert "either rounds' ids or a filter" in run(swarm, "reject", status=2)


def test_each_hearing_is_charged_what_its_failures_spent(swarm, monkeypatch):
    def costly(query, why):
        return Answer(round_id=query.round_id, abstention=why, failed=True, tokens=100)

    monkeypatch.setattr(_agent, "failure_message", costly)
    desk = Desk(swarm)
    desk.set_policy("[[budget]]", f'panel = "{desk.panel}"', "tokens = 550")
    round_id = escalate_by_failure(desk).round_id
    for _ in range(2):  # they break a second time, which is news, and a third, which is none
        assert "Still open: 1." in run(swarm, "ask-again", round_id)
    assert "Budget spent" in run(swarm, "ask-again", round_id, status=1)


def test_rejecting_by_filter_refuses_each_action_with_the_note(swarm):
    desk = Desk(swarm)
    refund, other = desk.guard(), escalate_by_failure(desk).round_id
    swarm.say(True, True, broken, broken)
    for cents in (1, 2):
        blocked(refund, cents)
    said = run(swarm, "reject", "--panel", desk.panel, "--action", "refund", "--note", "Too late.", "--yes")
    assert "Rejected: 2." in said
    assert "operator refused it. Too late." in str(blocked(refund, 2))
    assert desk.open_escalations() == [other]


def test_the_coordinator_holds_each_request_to_its_certificate_and_to_the_resolvers(swarm):
    desk = Desk(swarm)
    round_id = escalate_by_failure(desk).round_id
    request = PreviewEscalationsRequest(round_ids=[round_id])
    (one,) = swarm.operate(lambda operator: remote.preview(operator, request)).escalations
    other = type(one)(round_id=round_id, certificate="0" * 64)
    assert "Read it again" in swarm.operate(lambda operator: remote.ask_again(operator, [other]))[round_id]
    desk.set_policy(f'resolvers = ["{unique()}"]')
    assert "may resolve for" in swarm.operate(lambda operator: remote.ask_again(operator, [one]))[round_id]
    assert not swarm.operate(lambda operator: remote.preview(operator, request)).escalations[0].being_asked
