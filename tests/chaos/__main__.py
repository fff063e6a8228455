"""`make chaos`: the long fault campaign. It exits with 1 on any breach."""

import argparse
import functools
import statistics
import sys
from collections import Counter
from pathlib import Path

from tests.chaos import campaign, faults
from tests.chaos.arena import set_arena

MOST_GROWTH = 1.15

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--operations", type=int, default=10_000, help="acknowledged rounds and writes")
parser.add_argument("--store", choices=("postgresql", "sqlite"), default="postgresql")
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the cluster and its logs")
options, say = parser.parse_args(), functools.partial(print, flush=True)

with set_arena(options.store == "postgresql", options.keep) as arena:
    report = campaign.run(arena, options.seed, options.operations, tell=say)
history, growth = report.history, campaign.growth(report.resident_mb)
outcomes = Counter(answer is None for answer in {told.request: told.answer for told in history.told}.values())
refusal_s = statistics.median(report.refusals_s or [0])

left_out = [fault.__name__ for fault in faults.FAULTS if fault.__name__ not in report.faults]
recoveries, beside = report.recoveries_s, report.beside_flood_s

say(f"\nSeed {options.seed}, on {options.store}")
say(f"Rounds        {outcomes[False]:,} consensuses, {outcomes[True]:,} escalations")
say(f"Writes        {len(history.written):,}")
say(f"Actions       {len(history.acted):,}")
say(f"Errors        {dict(Counter(history.errors))}")
say(f"Faults        {report.faults.total()}: {dict(report.faults)}")
say(f"Not run       {', '.join(left_out) or 'none'}")
say(f"Served again  median {statistics.median(recoveries):.1f} s, most {max(recoveries):.1f} s")
say(f"Overload      {len(report.refusals_s)} refused, in a median of {refusal_s * 1000:.0f} ms")
say(f"Beside it     {len(beside)} rounds, median {statistics.median(beside) * 1000:.0f} ms")
for name, ratio in growth.items():
    say(
        f"Memory        {name}: {report.resident_mb[-1][name]:.0f} MB, {ratio:.2f} times the second quarter's"
    )
problems = report.problems + [f"memory grew: {name}" for name, ratio in growth.items() if ratio > MOST_GROWTH]
problems += ["overload: a refusal takes longer than a round"] * (refusal_s > statistics.median(beside))
say("\n".join(problems[:50]) or "No breach.")
sys.exit(bool(problems))
