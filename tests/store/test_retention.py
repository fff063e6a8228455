"""What retention removes, and what it must leave."""

import contextlib
import time

import pytest

from tests.postgres import run_sql
from venire.coordinator.pruning import Pruning
from venire.store import approvals, rounds, uses
from venire.store.database import Database
from venire.store.rounds import FOREVER, NewRound, RequestKey
from venire.store.uses import Use, UseKind

NOW = time.time()
OLD = NOW - 31 * 86_400


@pytest.fixture
def store(place):
    with contextlib.closing(Database(place)) as database:
        yield database


async def decide(store, name, at=OLD, is_open=False, **more):
    row = NewRound(name, "app", "default", name, "no_quorum" if is_open else None, is_open, at, b"", **more)
    await store.write(rounds.record, RequestKey("app", name, name), row)


async def prune(store, days=30):
    erased = []

    async def erase(ids):
        erased.extend(ids)

    await Pruning(store, days, erase).prune()
    return erased


def column(place, table, name):
    return sorted(value for (value,) in run_sql(place, f"SELECT {name} FROM {table}"))


async def test_old_rounds_go_unless_something_rests_on_them(store, place):
    for number in range(205):
        await decide(store, f"spent-{number}")
    await decide(store, "recent", NOW - 29 * 86_400)
    await decide(store, "open", is_open=True)
    await decide(store, "refused-by-a-person", stands_until=FOREVER)
    await decide(store, "approved")
    await store.write(approvals.take, approvals.Use("refund", "approved", "app", "1", OLD, b""))
    assert await prune(store, None) == [] and len(column(place, "rounds", "id")) == 209
    assert await prune(store) == ["approved"]
    kept = ["approved", "open", "recent", "refused-by-a-person"]
    assert column(place, "rounds", "id") == column(place, "requests", "id") == kept
    assert column(place, "approvals", "id") == ["refund"]


async def test_old_recalls_go_and_each_members_last_read_stays(store, place):
    for at, reader in ((OLD, "a"), (OLD + 1, "a"), (OLD + 2, "b"), (NOW, "c"), (NOW + 1, "c")):
        await store.write(uses.record_recall, f"{int(at * 1000):011x}ff", reader, at, b"", ["entry"])
    await store.write(uses.add, [Use("entry", OLD, "a", UseKind.CITED)] * 2)
    await prune(store)
    assert column(place, "recalls", "reader") == ["c", "c"]
    assert column(place, "uses", "number") == [2, 3, 4, 5, 6, 7]


async def test_nothing_goes_while_an_incident_is_under_way(store, place, monkeypatch):
    await decide(store, "spent")
    monkeypatch.setattr("venire.store.incident_records.latest", lambda _connection, _most: ["an incident"])
    await prune(store)
    assert column(place, "rounds", "id") == ["spent"]
