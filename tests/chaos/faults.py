"""The faults. Each lasts for its `with` block, says whom it struck, and mends what it broke."""

import os
import signal
from contextlib import contextmanager

from tests.chaos.arena import CALLERS, HONEST, LIARS, STEADY
from venire.attest.roster import COORDINATOR
from venire.cluster import membership

SIDECARS = (*CALLERS, *HONEST, *LIARS)


@contextmanager
def _killed(arena, names):
    for name in names:
        arena.cluster.kill(name)
    yield ", ".join(names)
    arena.cluster.start(*map(arena.process, names))


@contextmanager
def _paused(arena, names):
    pids = [arena.cluster.pid(name) for name in names]
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield ", ".join(names)
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


@contextmanager
def _links(arena, rng, *harm):
    """One of each kind, so that no run misses the database's or a coordinator's."""
    to_members = [f"to {name}" for name in HONEST + LIARS]
    kinds = [to_members, [f"to {name}" for name in arena.coordinators]]
    kinds += [[f"{name} to the database" for name in arena.coordinators]] if arena.postgres else []
    names = [rng.choice(kind) for kind in kinds]
    for name in names:
        arena.links.act(name, *harm)
    try:
        yield ", ".join(names)
    finally:
        for name in names:
            arena.links.act(name, "mend")


def _some(rng, names):
    return rng.sample(list(names), min(len(names), rng.choice((1, 2))))


def kill_coordinators(arena, rng):
    return _killed(arena, _some(rng, [name for name in arena.coordinators if name not in STEADY]))


def kill_sidecars(arena, rng):
    return _killed(arena, _some(rng, [name for name in SIDECARS if name not in STEADY]))


def pause_coordinators(arena, rng):
    return _paused(arena, _some(rng, arena.coordinators))


def pause_sidecars(arena, rng):
    return _paused(arena, _some(rng, SIDECARS))


def cut_links(arena, rng):
    return _links(arena, rng, "cut")


def freeze_links(arena, rng):
    return _links(arena, rng, "freeze")


def delay_links(arena, rng):
    return _links(arena, rng, "delay", rng.uniform(0.02, 0.2))


@contextmanager
def crash_database(arena, _rng):
    arena.postgres.crash()
    yield "PostgreSQL"
    arena.postgres.start()


@contextmanager
def fill_disk(arena, _rng):
    arena.disk.fill()
    try:
        yield "the store's disk"
    finally:
        arena.disk.free()
    if arena.postgres:
        arena.postgres.start()  # it stops when it cannot write its log


@contextmanager
def rotate_certificates(arena, rng):
    names = [COORDINATOR, *_some(rng, SIDECARS)]
    for name in names:
        membership.rotate(arena.layout, name)
    yield ", ".join(names)


FAULTS = (
    kill_coordinators,
    kill_sidecars,
    pause_coordinators,
    pause_sidecars,
    cut_links,
    freeze_links,
    delay_links,
    crash_database,
    fill_disk,
    rotate_certificates,
)


def possible(arena):
    left_out = {crash_database: not arena.postgres, fill_disk: not arena.disk.can_fill}
    return [fault for fault in FAULTS if not left_out.get(fault)]
