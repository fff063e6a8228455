"""Checks the store that the coordinator's settings name, and the disk under it."""

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from venire.coordinator.hashes import Hasher
from venire.coordinator.settings import CoordinatorSettings
from venire.doctor.findings import Check, CheckReporter, Diagnosis
from venire.doctor.models import INSTALL_EXTRA
from venire.errors import BadInputError, VenireError
from venire.transport.credentials import read_secret

if TYPE_CHECKING:
    from venire.store.inspection import Inspection

_FULL_BYTES = 100_000_000
_LOW_BYTES = 1_000_000_000
_RESTORE = "Stop the coordinators, keep a copy of it, and restore a backup."
_ABOUT = CheckReporter(Check.STORE, "coordinator")


def check_store(settings: CoordinatorSettings) -> Iterator[Diagnosis]:
    place = settings.store
    if isinstance(place, Path):
        yield from _of_disk(place)
        if not os.path.exists(place):
            mend = "The coordinator makes it when it starts. If it has run before, check the setting `store`."
            yield _ABOUT.warning(f"There is no {place}.", mend)
            return
    if not all(map(find_spec, ("sqlalchemy", "alembic"))):
        yield _ABOUT.warning("SQLAlchemy is not installed here, so it was not opened.", INSTALL_EXTRA)
        return
    from venire.store.inspection import inspect_store

    try:
        found = inspect_store(place)
    except VenireError as error:
        if isinstance(place, Path):
            yield _ABOUT.failure(str(error), f"Check the path and its owner. If it is damaged: {_RESTORE}")
        else:
            yield _ABOUT.failure(str(error), "Start PostgreSQL, or correct `store` and the password.")
        return
    yield from [*_of_schema(found), *_of_hosts(found), *_of_content(found, settings)] or [_in_order(found)]


def _of_disk(path: Path) -> Iterator[Diagnosis]:
    folder = next(parent for parent in path.absolute().parents if os.path.isdir(parent))
    free = shutil.disk_usage(folder).free
    left, mend = f"Its disk has {free / 1e9:,.2f} GB free.", "Make room, or set `retention_days`."
    if free < _FULL_BYTES:
        yield _ABOUT.failure(f"{left} On a full disk every round fails.", mend)
    else:
        yield _ABOUT.warning(left, mend) if free < _LOW_BYTES else _ABOUT.ok(left)
    if barred := [one for one in (folder, path) if os.path.exists(one) and not os.access(one, os.W_OK)]:
        mend = "If the coordinator runs as this user, change the owner or mount it for writing."
        yield _ABOUT.warning(f"This user cannot write {barred[0]}.", mend)


def _of_schema(found: "Inspection") -> Iterator[Diagnosis]:
    name, start = found.name, "Start the coordinator, which migrates it."
    if not found.is_known:
        yield _ABOUT.failure(f"{name} has schema {found.version}, of a newer release.", "Upgrade Venire.")
    elif found.version is None:
        yield _ABOUT.warning(f"{name} has none of Venire's tables.", f"{start} Or check the setting `store`.")
    elif found.version != found.latest:
        behind = f"{name} has schema {found.version}, and this release has {found.latest}."
        yield _ABOUT.warning(behind, f"Back it up. {start}")
    if found.lacks_vectors:
        yield _ABOUT.failure(f"{name} has no pgvector.", "Install pgvector on the database's server.")


def _of_hosts(found: "Inspection") -> Iterator[Diagnosis]:
    primaries = {host.server: host.address for host in found.hosts if not host.problem}
    silent = [f"{host.address} does not answer: {host.problem}." for host in found.hosts if not host.server]
    if found.hosts and not primaries:
        states = [f"{host.address} {host.problem}." for host in found.hosts if host.server] + silent
        yield _ABOUT.failure(
            f"No server of {found.name} takes writes. {' '.join(states)}",
            "Promote a standby, or point `store` at the primary. The URL can list every server.",
        )
    elif len(primaries) > 1:
        timelines = [host.timeline for host in found.hosts]
        former = [h.address for h in found.hosts if h.timeline and h.timeline.precedes_any(timelines)]
        named = f", {', '.join(former)}," if former else ","
        yield _ABOUT.failure(
            f"{len(primaries)} servers take writes: {', '.join(primaries.values())}. Replicas on different "
            "servers do not see each other's decisions.",
            f"Stop the former primary{named} and bring it back as a standby. Back it up first, as it may "
            "hold decisions that the other lacks.",
        )
    elif silent and "," in found.name:  # one name may well have an address at which nothing listens
        yield _ABOUT.warning(" ".join(silent), "Start it, or take it out of `store`.")
    if found.replicates_asynchronously:
        yield _ABOUT.warning(
            f"{found.name} has standbys, and none is synchronous. A failover to one can lose the last "
            "decisions, and let an approval be used again.",
            "If it may fail over, set `synchronous_standby_names`, and leave `synchronous_commit` on.",
        )


def _of_content(found: "Inspection", settings: CoordinatorSettings) -> Iterator[Diagnosis]:
    from venire.coordinator.replicas import key_check

    if found.damage:
        yield _ABOUT.failure(f"{found.name} is damaged. {' '.join(found.damage)[:400]}", _RESTORE)
    if found.moved_to:
        yield _ABOUT.failure(f"{found.name} was moved to {found.moved_to}.", "Change the setting `store`.")
    try:
        hasher = Hasher(read_secret(settings.hash_key))
    except BadInputError:
        return  # the check of the settings says so
    if found.key_check not in (None, key_check(hasher)):
        yield _ABOUT.failure(
            f"It was not written with {settings.hash_key}, so every entry would look forged.",
            "Put back the hash.key that was made with this store.",
        )


def _in_order(found: "Inspection") -> Diagnosis:
    depth = "passes SQLite's quick check" if found.was_read_through else "has all its tables"
    size = f"{found.size_bytes / 1e6:,.1f} MB"
    return _ABOUT.ok(f"{found.name} ({size}) has the latest schema, {found.latest}, and {depth}.")
