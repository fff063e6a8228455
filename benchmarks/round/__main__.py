"""Prints the table of `make bench-round`, and exits with 1 if a required figure is short."""

import argparse
import compileall
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import venire
import venire_client
from benchmarks.round import cpu, starts, streams, timing
from benchmarks.round.inbox import figures as inbox_figures
from benchmarks.round.parity import parity
from benchmarks.round.timing import Work
from venire.attest.roster import COORDINATOR
from venire.cluster.running import LocalCluster
from venire_client import Client


class Row(NamedTuple):
    work: str
    measured: str
    required: str = ""
    met: bool = True


def idle_row(pid: int, client: Client, windows: int) -> Row:
    idle, busy = cpu.idle_and_busy_ms(pid, partial(timing.one_round, client, "of-10"), windows)
    added = busy - idle
    measured = f"{idle:.1f} ms a second, {idle / added:.2f}× the {added:.1f} ms that one round a second adds"
    return Row("an idle coordinator's CPU", measured, "≤ 0.5×", idle <= 0.5 * added)


def round_rows(cluster: LocalCluster, client: Client, agents: list[int], repeats: int) -> Iterator[Row]:
    first = client.ask("What is six times seven?", panel="of-10", answer_type="number")
    members, sizes = first.committee, streams.sizes_in(first.certificate)
    parts = {
        "coordinator": [cluster.pid(COORDINATOR)],
        "ten sidecars": [*map(cluster.pid, members)],
        "ten agents": agents[:10],
        "caller and its sidecar": [os.getpid(), cluster.pid("app")],
    }
    with (
        timing.bare_calls(10) as bare,
        streams.bare_streams(cluster.layout, "app", members, sizes) as streamed,
    ):
        works = {
            "bare": bare,
            "round": Work(partial(timing.one_round, client, "of-10"), [*chain(*parts.values())]),
            "all": Work(partial(timing.one_round, client, "of-10", wait_for_all=True)),
            "streams": Work(partial(streamed.call, first.quorum), [os.getpid(), *streamed.pids]),
            "slow": Work(partial(timing.one_round, client, "slow")),
        }
        costs = timing.costs(works, repeats)
    ms = {name: cost.median_ms for name, cost in costs.items()}
    cpu_ms = {name: sum(cost.cpu_ms.values()) for name, cost in costs.items()}

    def against(name: str, other: str, words: str) -> str:
        return f"{ms[name]:.1f} ms, {ms[name] / ms[other]:.2f}× {words}"

    yield Row("bare calls over the same hops", f"{ms['bare']:.1f} ms")
    met = ms["round"] <= 1.5 * ms["bare"]
    yield Row("a whole round of 10", against("round", "bare", "bare calls"), "≤ 1.5×", met)
    yield Row("the same with `wait_for_all`", against("all", "bare", "bare calls"))
    measured = f"{ms['streams']:.1f} ms, and a round is {ms['round'] / ms['streams']:.2f}× that"
    yield Row("the same hops as bare streams with TLS", measured)
    ratios = (f"{cpu_ms['round'] / cpu_ms[name]:.2f}×" for name in ("bare", "streams"))
    measured = "{:.1f} ms, {} bare calls, {} bare streams".format(cpu_ms["round"], *ratios)
    yield Row("a round's CPU, in all its processes", measured)
    shares = (
        f"{name} {sum(map(costs['round'].cpu_ms.__getitem__, own)):.1f} ms" for name, own in parts.items()
    )
    yield Row("of which", ", ".join(shares))
    met = ms["slow"] <= 1.5 * ms["round"]
    yield Row("one member takes 5 s", against("slow", "round", "the round"), "≤ 1.5×", met)


def speed_rows(folder: Path, sizes: list[int], repeats: int, windows: int) -> Iterator[Row]:
    agents: list[int] = []
    with timing.cluster_of(folder, sizes, agents) as (cluster, client):
        timing.one_round(client, "of-10")  # so that the links are open
        cpu.wait_until_quiet(cluster.pid(COORDINATOR))
        if windows:
            yield idle_row(cluster.pid(COORDINATOR), client, windows)
        yield from round_rows(cluster, client, agents, repeats)

        works = {str(n): Work(partial(timing.one_round, client, f"of-{n}")) for n in sizes}
        each = [cost.median_ms / int(n) for n, cost in timing.costs(works, repeats // 5).items()]
        spread = max(each) / min(each)
        measured = f"{', '.join(f'{value:.2f}' for value in each)} ms, within {spread:.2f}×"
        yield Row(f"time a member, committees of {', '.join(map(str, sizes))}", measured, "≤ 2×", spread <= 2)

        flow = timing.throughput(client, "of-10", repeats * 2)
        yield Row("rounds of 10, one at a time", f"{flow.one_at_a_time:.0f} rounds/s")
        measured = f"{flow.at_once:.0f} rounds/s, p99 {flow.p99_ms:.0f} ms, {flow.lost} of {flow.rounds} lost"
        met = flow.at_once >= flow.one_at_a_time and not flow.lost
        yield Row(f"{timing.AT_ONCE} rounds at once", measured, "no fewer, none lost", met)

        ready_s, resident_mb = timing.sidecar_cost(cluster, "m0")
        yield Row("a sidecar is ready in", f"{ready_s:.2f} s", "≤ 1 s", ready_s <= 1)
        yield Row("a sidecar's resident memory", f"{resident_mb:.0f} MB", "≤ 90 MB", resident_mb <= 90)


def start_rows(folder: Path, turns: int) -> Iterator[Row]:
    example_s, imports_s = starts.example_and_imports_s(turns)
    ratio = example_s / imports_s
    measured = f"{example_s:.2f} s, {ratio:.2f}× importing its dependencies"
    yield Row("the README's first example, to its consensus", measured, "≤ 2×", ratio <= 2)
    default_s, exact_s, cpu_ratio = starts.default_and_exact_s(folder, turns)
    ratio = default_s / exact_s
    measured = f"{default_s:.2f} s, {ratio:.2f}× with the judge `exact`, and {cpu_ratio:.2f}× its CPU"
    yield Row("from a coordinator's start to its first typed round", measured, "≤ 1.3×", ratio <= 1.3)


def parity_rows(folder: Path, trivia: Path, panels: int) -> Iterator[Row]:
    found = parity(trivia, panels, folder)
    measured = f"{found.same_outcome} of {found.panels} ({found.consensus} are a consensus)"
    yield Row(
        "trivia panels with the outcome of `venire decide`",
        measured,
        "all",
        found.same_outcome == found.panels,
    )
    measured = f"{found.same_in_full} of {found.panels}"
    yield Row(
        "with `wait_for_all`, its reason, clusters and wording too",
        measured,
        "all",
        found.same_in_full == found.panels,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/data"), help="the folder of trivia.jsonl"
    )
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[4, 10, 31, 100], help="10 is always among them"
    )
    parser.add_argument("--repeats", type=int, default=200, help="rounds for each median; 0 skips the timing")
    parser.add_argument("--panels", type=int, default=250, help="trivia panels to compare; 0 skips them")
    parser.add_argument("--starts", type=int, default=7, help="cold starts for each median; 0 skips them")
    parser.add_argument("--idle", type=int, default=3, help="idle windows of 10 s; 0 skips them")
    parser.add_argument("--inbox", type=int, default=15, help="loads of each console page; 0 skips them")
    options = parser.parse_args()
    trivia = options.data / "trivia.jsonl"
    if options.panels and not trivia.is_file():
        parser.error(f"there is no {trivia}. Name its folder with --data, or give --panels 0.")
    # As pip does for an install, and did for the libraries. Under PYTHONDONTWRITEBYTECODE no start would.
    for package in (venire, venire_client):
        compileall.compile_dir(package.__path__[0], quiet=1)
    print(f"On {os.cpu_count()} cores.\n\n| Work | Measured | Required |\n|---|---|---|")
    all_met = True
    # Not in the system's temporary folder, which may be in memory, where a durable write costs nothing.
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=".") as folder:
        speed = speed_rows(Path(folder, "speed"), sorted({10, *options.sizes}), options.repeats, options.idle)
        same = parity_rows(Path(folder, "parity"), trivia, options.panels)
        cold = start_rows(Path(folder, "starts"), options.starts) if options.starts else ()
        inbox = map(Row._make, inbox_figures(Path(folder, "inbox"), options.inbox)) if options.inbox else ()
        for row in chain(cold, speed if options.repeats else (), inbox, same if options.panels else ()):
            print(
                f"| {row.work} | {row.measured} | {row.required}{'' if row.met else ' **SHORT**'} |",
                flush=True,
            )
            all_met &= row.met
    sys.exit(not all_met)


main()
