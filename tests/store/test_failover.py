"""A store on a primary and its streaming standby, which change places."""

import asyncio
import contextlib
import urllib.error
import urllib.request

import pytest

from tests.support.calls import log_events
from tests.support.doctor import doctor, said
from tests.support.forks import forked_venire
from tests.support.patience import eventually
from tests.support.pgbouncer import run_pgbouncer
from tests.support.postgres import run_postgres, run_sql, url_of
from tests.support.replicas import configure
from tests.support.swarm import fresh, run_swarm, write_cluster
from venire.attest.roster import COORDINATOR, Role
from venire.errors import UnavailableError
from venire.store import shared
from venire.store.database import Database
from venire.store.shared import Key
from venire_client import VenireError

pytestmark = pytest.mark.full


@pytest.fixture
def servers():
    with run_postgres() as primary, run_postgres(primary=primary) as standby:
        yield primary, standby


def both(servers):
    return url_of(server.port for server in servers)


def as_plain_role(servers):
    run_sql(servers[0].url(), "CREATE EXTENSION vector; CREATE ROLE plain LOGIN")
    run_sql(servers[0].url(), "GRANT CREATE ON SCHEMA public TO plain")
    return both(servers).replace("venire@", "plain@")


def cluster_on(url, folder):
    layout = write_cluster(folder / "cluster")
    configure(layout.config(Role.COORDINATOR, COORDINATOR), store=url)
    return layout


def is_ready(layout):
    health = layout.process(Role.COORDINATOR, COORDINATOR).addresses["health"]
    with contextlib.suppress(urllib.error.HTTPError):
        return bool(
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{health}/readyz")
        )
    return False


def logged(layout, event):
    return [one for one in log_events(layout, "coordinator") if one["event"] == event]


async def examined(url, folder):
    return await asyncio.to_thread(doctor, cluster_on(url, folder).config(Role.COORDINATOR, COORDINATOR))


async def seen_by_every_connection(store):
    return {await look(shared.get, Key.ERASURE) for look in (store.read, store.scan, store.search)}


def test_a_coordinator_follows_a_failover_and_is_ready_only_while_it_can_write(servers, tmp_path):
    old, new = servers
    with run_swarm(cluster_on(both(servers), tmp_path)) as swarm:
        swarm.say("4")
        before = swarm.app.ask(fresh())
        old.crash()
        with pytest.raises(VenireError, match="cannot be used"):
            swarm.client("app", retry_s=0).ask(fresh())
        eventually(lambda: logged(swarm.layout, "store_lost"), "the log", 30)
        assert not is_ready(swarm.layout)
        findings = doctor(swarm.layout.root)
        failures = said(findings, "store", status="failure").splitlines()  # the folder's and the replica's
        assert [f"{new.port} is a standby" in failure for failure in failures] == [True, True]

        new.promote()
        old.follow(new)  # the first host of the URL answers again, as the standby
        eventually(lambda: is_ready(swarm.layout), "a passing /readyz", 30)
        assert swarm.app.ask(fresh()).answer == "4"
        assert swarm.app.collect(before.request_id).certificate == before.certificate
        assert not said(doctor(swarm.layout.root), "store")


async def test_a_standby_is_passed_over_and_by_itself_serves_only_a_backup(servers, tmp_path):
    primary, standby = servers
    with contextlib.closing(Database(both([standby, primary]))) as store:
        await store.write(shared.put, Key.ERASURE, b"1")
    with pytest.raises(UnavailableError, match=f"127.0.0.1:{standby.port} is a standby"):
        Database(standby.url())
    eventually(lambda: run_sql(standby.url(), "SELECT to_regclass('shared')") != [(None,)])
    done = forked_venire(
        "store", "backup", tmp_path / "kept.db", cwd=cluster_on(standby.url(), tmp_path).root
    )
    assert done.returncode == 0, done.stderr


async def test_every_connection_leaves_a_server_that_was_made_read_only(servers):
    old, new = servers
    with contextlib.closing(Database(both(servers))) as store:
        await store.write(shared.put, Key.ERASURE, b"before")
        assert await seen_by_every_connection(store) == {b"before"}
        async with store.turn("job"):
            old.set(default_transaction_read_only="on")
            with pytest.raises(UnavailableError, match="is read-only"):
                await store.write(shared.put, Key.ERASURE, b"refused")
            new.promote()
            with pytest.raises(UnavailableError, match="lost touch with the store"):
                await store.write(shared.put, Key.ERASURE, b"under a lock of the old server")
        await store.write(shared.put, Key.ERASURE, b"after")
        assert await seen_by_every_connection(store) == {b"after"}


async def test_a_server_that_hangs_is_left_for_the_promoted_one_and_not_returned_to(
    servers, monkeypatch, tmp_path
):
    monkeypatch.setattr("venire.store.backends.locks._OVERDUE_S", 0.2)
    old, new = servers
    with contextlib.closing(Database(both(servers))) as store:
        await store.write(shared.put, Key.ERASURE, b"before")
        with old.frozen():
            new.promote()
            await asyncio.wait_for(store.read(shared.get, Key.ERASURE), 30)
            await store.write(shared.put, Key.ERASURE, b"after")
        run_sql(
            new.url(),
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'venire'",
        )
        assert await seen_by_every_connection(store) == {b"after"}
    findings = await examined(both(servers), tmp_path)
    assert "2 servers take writes" in said(findings, "store", "coordinator", "failure")


async def test_the_former_primary_is_not_returned_to_even_if_it_withholds_its_timeline(servers):
    old, new = servers
    run_sql(old.url(), "REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC")
    with contextlib.closing(Database(as_plain_role(servers))) as store:
        await store.write(shared.put, Key.ERASURE, b"before")
        old.set(default_transaction_read_only="on", synchronous_standby_names="")
        new.promote()
        await store.write(shared.put, Key.ERASURE, b"after")
        old.set(default_transaction_read_only="off")
        new.crash()
        with pytest.raises(UnavailableError, match="is the former primary"):
            await store.read(shared.get, Key.ERASURE)
        new.start()
        assert await seen_by_every_connection(store) == {b"after"}


async def test_a_former_primary_that_restarts_and_takes_writes_is_passed_over(servers, tmp_path):
    old, new = servers
    url = as_plain_role(servers)
    with contextlib.closing(Database(url)) as store:
        await store.write(shared.put, Key.ERASURE, b"before")
        old.set(synchronous_standby_names="")
        old.crash()
        new.promote()
        old.start()  # before the coordinator has noticed anything
        await store.write(shared.put, Key.ERASURE, b"after")
        assert run_sql(new.url(), "SELECT value FROM shared WHERE name = 'erasure'") == [(b"after",)]
        with contextlib.closing(Database(url)) as newcomer:
            assert await seen_by_every_connection(newcomer) == {b"after"}
        findings = await examined(url, tmp_path)
        assert f"Stop the former primary, 127.0.0.1:{old.port}, and" in said(findings, "store")

        new.crash()
        with pytest.raises(UnavailableError, match=f"{old.port} is the former primary"):
            await store.read(shared.get, Key.ERASURE)
        old.crash()
        new.start()
        old.follow(new)
        new.crash()
        old.promote()  # a failback by the book
        assert await seen_by_every_connection(store) == {b"after"}


async def test_a_server_that_was_made_anew_is_no_former_primary(servers):
    old, new = servers
    old.crash()
    new.promote()
    with (
        run_postgres() as upgraded,  # as after pg_upgrade, it is on its first timeline
        contextlib.closing(Database(both([new, upgraded]))) as store,
    ):
        await store.write(shared.put, Key.ERASURE, b"on the second timeline")
        with contextlib.closing(Database(upgraded.url())) as copy:
            await copy.write(shared.put, Key.ERASURE, b"on the first")
        new.crash()
        assert await seen_by_every_connection(store) == {b"on the first"}


async def test_every_connection_follows_a_pooler_to_the_new_primary(servers):
    old, new = servers
    with run_pgbouncer(old.url()) as pooler, contextlib.closing(Database(pooler.url)) as store:
        await store.write(shared.put, Key.ERASURE, b"before")
        pooler.point_at(new.url())
        pooler.command("RELOAD")
        with pytest.raises(UnavailableError, match="is a standby"):
            await store.read(shared.get, Key.ERASURE)
        new.promote()
        assert await store.read(shared.get, Key.ERASURE) == b"before"
        await store.write(shared.put, Key.ERASURE, b"after")
    assert run_sql(new.url(), "SELECT value FROM shared WHERE name = 'erasure'") == [(b"after",)]


async def test_an_asynchronous_standby_loses_the_last_writes_and_the_doctor_warns(servers, tmp_path):
    old, new = servers
    old.set(synchronous_standby_names="")
    with contextlib.closing(Database(both(servers))) as store:
        await store.write(shared.put, Key.ERASURE, b"replicated")
        findings = await examined(both(servers), tmp_path)
        assert "none is synchronous" in said(findings, "store", "coordinator", "warning")
        new.crash()
        await store.write(shared.put, Key.ERASURE, b"acknowledged")
        old.crash()
        new.start()
        new.promote()
        assert await store.read(shared.get, Key.ERASURE) == b"replicated"
