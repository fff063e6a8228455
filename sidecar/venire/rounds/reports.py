"""What is kept of each round for reports, which holds no text, and how it adds up."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

import msgspec

from venire.attest.ballot import Ballot
from venire.attest.certificate import Certificate, Unheard
from venire.attest.envelope import peek
from venire.periods import Period
from venire.rounds.agreement import Lineup
from venire.rounds.budgets import Charge
from venire.values.question import REFUTED

LISTED_BLOCKS = 20  # in one row of a report


class Part(StrEnum):
    """What a member of the committee did."""

    AGREED = "agreed"
    DISSENTED = "dissented"  # against a cluster that had a quorum, or won
    SPLIT = "split"  # answered, in a round where no cluster did
    ABSTAINED = "abstained"
    FAILED = "failed"  # unreachable, too late, with a ballot that does not check, or with a broken agent
    NOT_NEEDED = "not_needed"


class Summary(msgspec.Struct, frozen=True):
    blocked: str | None  # the reason for an escalation, or "refuted"
    latency_s: float
    tokens: int  # as charged to budgets
    members: dict[str, tuple[Part, int]]  # with the tokens that each reported
    charge: Charge | None = None  # at the prices of its day; None in a round of an earlier release
    lineup: Lineup = ()


def parts_of(certificate: Certificate, quorum: int) -> dict[str, Part]:
    first = certificate.clusters[0].members if certificate.clusters else ()
    parts = {
        m: Part.FAILED if m not in certificate.roots and peek(ballot, Ballot).failure else Part.ABSTAINED
        for m, ballot in certificate.ballots.items()
    }
    if certificate.reason is None or len(first) >= quorum:
        parts |= dict.fromkeys(certificate.roots, Part.DISSENTED) | dict.fromkeys(first, Part.AGREED)
    else:
        parts |= dict.fromkeys(certificate.roots, Part.SPLIT)
    return parts | {
        m: Part.NOT_NEEDED if why == Unheard.NOT_NEEDED else Part.FAILED
        for m, why in certificate.unheard.items()
    }


def why_blocked(certificate: Certificate, is_claim: bool, answer: str | None) -> str | None:
    return certificate.reason or (REFUTED if is_claim and answer == REFUTED else None)


@dataclass
class Row:
    latencies_s: list[float] = field(default_factory=list)
    shadow: int = 0
    tokens: int = 0
    refused: int = 0
    blocked: Counter[str] = field(default_factory=Counter)
    latest_blocked: deque[tuple[str, str, bool]] = field(default_factory=lambda: deque(maxlen=LISTED_BLOCKS))
    shadow_blocked: int = 0
    parts: dict[str, Counter[Part]] = field(default_factory=dict)
    member_tokens: Counter[str] = field(default_factory=Counter)
    input_tokens: int = 0
    output_tokens: int = 0
    unpriced_tokens: int = 0
    member_money: dict[str, float] = field(default_factory=dict)

    def add(self, round_id: str, shadow: bool, summary: Summary) -> None:
        self.latencies_s.append(summary.latency_s)
        self.shadow += shadow
        self.tokens += summary.tokens
        charge = summary.charge or Charge(unpriced_tokens=summary.tokens)
        self.input_tokens += charge.input_tokens
        self.output_tokens += charge.output_tokens
        self.unpriced_tokens += charge.unpriced_tokens
        for member, money in charge.member_money.items():
            self.member_money[member] = self.member_money.get(member, 0.0) + money
        if summary.blocked:
            self.blocked[summary.blocked] += 1
            self.shadow_blocked += shadow
            self.latest_blocked.append((round_id, summary.blocked, shadow))
        for member, (part, tokens) in summary.members.items():
            self.parts.setdefault(member, Counter())[part] += 1
            self.member_tokens[member] += tokens

    def latency_s(self, percentile: int) -> float:
        """By nearest rank."""
        self.latencies_s.sort()
        return (
            self.latencies_s[-(-percentile * len(self.latencies_s) // 100) - 1] if self.latencies_s else 0.0
        )


def add_up(
    rounds: Iterable[tuple[str, str, bool, float, bytes]],
    refused: Iterable[tuple[int, str, int]],
    by: Period | None,
) -> dict[tuple[str, int], Row]:
    """A row for each panel and the start of each period. With no period, that start is 0."""
    rows: dict[tuple[str, int], Row] = {}

    def row(panel: str, time: float) -> Row:
        key = panel, by.start(time) if by else 0
        return rows.get(key) or rows.setdefault(key, Row())

    for round_id, panel, shadow, decided_at, summary in rounds:
        row(panel, decided_at).add(round_id, shadow, msgspec.json.decode(summary, type=Summary))
    for hour, panel, count in refused:
        row(panel, hour).refused += count
    return dict(sorted(rows.items()))
