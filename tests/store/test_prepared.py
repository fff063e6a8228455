"""A statement that skips SQLAlchemy on SQLite stores, finds and fails as any other."""

import contextlib

import pytest
from sqlalchemy import bindparam, insert, select

from venire.errors import UnavailableError
from venire.store.backends.prepared import Prepared
from venire.store.database import Database
from venire.store.tables import requests

ADD = Prepared(insert(requests), ("caller", "id", "fingerprint", "bundle"))
LATEST = Prepared(
    select(requests.c.id, requests.c.bundle)
    .where(requests.c.caller == bindparam("who"), requests.c.fingerprint != "erased")
    .order_by(requests.c.id.desc())
    .limit(1)
)


def row(request_id, fingerprint="query"):
    return {"caller": "app", "id": request_id, "fingerprint": fingerprint, "bundle": b"\x00\xff"}


@pytest.fixture
def store(place):
    with contextlib.closing(Database(place)) as database:
        yield database


async def test_its_constants_hold_and_its_values_come_back_whole(store):
    for values in (row("a"), row("b'; \x00é"), row("c", "erased")):
        await store.write(ADD.change, values)
    assert await store.read(LATEST.rows, {"who": "app"}) == [("b'; \x00é", b"\x00\xff")]
    assert await store.read(LATEST.rows, {"who": "nobody"}) == []


async def test_a_failure_names_the_store_and_undoes_the_transaction(store):
    def twice(connection):
        ADD.change(connection, row("a"))
        ADD.change(connection, row("a"))

    with pytest.raises(UnavailableError, match=r"(?i)The store at .* cannot be used: .*unique"):
        await store.write(twice)
    assert await store.read(LATEST.rows, {"who": "app"}) == []
