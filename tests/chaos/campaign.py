"""One campaign: faults in a seeded order under load, an overload, and then the checks."""

import contextlib
import random
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tests.chaos import faults
from tests.chaos.arena import CALLERS
from tests.chaos.history import History, Kept, breaches, digest_of
from tests.chaos.load import Load
from venire_client import OverloadedError, VenireError
from venire_client.v1.cluster_pb2 import Selection

_PATIENCE_S = 120
_FLOODERS, _REFUSALS = 4, 500


@dataclass
class Report:
    history: History
    faults: Counter = field(default_factory=Counter)
    recoveries_s: list[float] = field(default_factory=list)
    resident_mb: list[dict[str, float]] = field(default_factory=list)  # after each fault
    refusals_s: list[float] = field(default_factory=list)
    beside_flood_s: list[float] = field(default_factory=list)  # another caller's rounds meanwhile
    problems: list[str] = field(default_factory=list)


def run(arena, seed, operations, *, lengths_s=(1, 2, 3, 14), calm_s=10.0, most_s=3600, tell=lambda _: None):
    """Every fault at least once, and on until `operations` rounds and writes were acknowledged.

    The longest fault outlasts the time for which PostgreSQL keeps a silent coordinator's locks.
    """
    rng, report, deadline = random.Random(seed), Report(History()), time.monotonic() + most_s
    load, planned = Load(arena, report.history, seed), []
    _require_service(load)
    with load.running():
        while report.history.acknowledged < operations or len(report.faults) < len(faults.possible(arena)):
            assert time.monotonic() < deadline, f"The campaign ran for over {most_s} s."
            planned = planned or rng.sample(faults.possible(arena), len(faults.possible(arena)))
            fault, length_s = planned.pop(), rng.choice(lengths_s)
            time.sleep(calm_s)
            with fault(arena, rng) as struck:
                time.sleep(length_s)
            report.recoveries_s.append(_require_service(load))
            report.faults[fault.__name__] += 1
            report.resident_mb.append(arena.resident_mb())
            tell(
                f"{report.history.acknowledged:>7,}  {fault.__name__} for {length_s} s ({struck}): served "
                f"again after {report.recoveries_s[-1]:.1f} s"
            )
    _flood(load, report)
    report.problems += _check(arena, report.history)
    return report


def _require_service(load):
    """How long it took until each caller had a consensus and a write."""
    began = time.monotonic()
    for caller in CALLERS:
        while True:
            with contextlib.suppress(VenireError):
                if not load.ask(caller).escalated:
                    load.write(caller)
                    break
            assert time.monotonic() - began < _PATIENCE_S, f"{caller} was not served again."
            time.sleep(0.2)
    return time.monotonic() - began


def _flood(load, report):
    """One caller submits slow rounds as fast as it can, and the other goes on."""

    def flood():
        deadline = time.monotonic() + _PATIENCE_S
        while len(report.refusals_s) < _REFUSALS and time.monotonic() < deadline:
            began = time.monotonic()
            try:
                load.submit_slow(CALLERS[0])
            except OverloadedError:
                report.refusals_s.append(time.monotonic() - began)

    with ThreadPoolExecutor(_FLOODERS) as threads:
        flooding = [threads.submit(flood) for _ in range(_FLOODERS)]
        while not all(future.done() for future in flooding):
            began = time.monotonic()
            load.ask(CALLERS[1])  # a refusal of this one ends the campaign
            report.beside_flood_s.append(time.monotonic() - began)
    for future in flooding:
        future.result()
    if len(report.refusals_s) < _REFUSALS:
        report.problems.append("overload: too little was refused")


def _check(arena, history):
    async def stored(operator):
        return [
            Kept(
                (checked.query.request.signer, checked.query.request.request_id),
                checked.certificate.round_id,
                digest_of(checked.bundle.encode()),
            )
            async for checked, _ in operator.rounds(Selection())
        ]

    deadline = time.monotonic() + _PATIENCE_S
    while True:  # a request that nobody collects is taken up on a timer
        rounds = arena.swarm.operate(stored)
        if {kept.request for kept in rounds} >= set(history.submitted) or time.monotonic() > deadline:
            break
        time.sleep(5)
    yield from breaches(history, rounds, {entry.id: entry.text for entry in arena.swarm.app.entries()})
    if (verified := arena.swarm.cli("audit", "verify")).returncode:
        yield f"the audit log does not verify: {verified.stdout}{verified.stderr}"
    for log in arena.layout.log("any").parent.iterdir():
        crashes = [line for line in log.read_text().splitlines() if "Traceback" in line or '"trace"' in line]
        yield from (f"unhandled error in {log.name}: {line[:600]}" for line in crashes[:3])


def growth(resident_mb):
    """For each watched process: its median size in the last quarter of the run, over that in the second."""
    quarter = max(1, len(resident_mb) // 4)
    early, late = resident_mb[quarter : 2 * quarter], resident_mb[-quarter:]
    return {
        name: statistics.median(one[name] for one in late) / statistics.median(one[name] for one in early)
        for name in resident_mb[0]
    }
