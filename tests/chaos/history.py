"""What the clients saw, what the store holds in the end, and the checker that holds one against the other."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from venire.attest.bundle import decode_bundle


class Told(NamedTuple):
    """One reply to a request."""

    request: tuple[str, str]  # the caller and the id
    round_id: str
    digest: str
    answer: str | None  # None for an escalation
    truth: str


class Kept(NamedTuple):
    request: tuple[str, str]
    round_id: str
    digest: str


@dataclass
class History:
    told: list[Told] = field(default_factory=list)
    submitted: list[tuple[str, str]] = field(default_factory=list)
    written: list[tuple[str, str]] = field(default_factory=list)  # an entry's id and its text
    acted: list[tuple[str, bool]] = field(default_factory=list)  # an action, and whether its claim was true
    errors: list[str] = field(default_factory=list)  # which are no breach: the client was promised nothing

    @property
    def acknowledged(self):
        return len({told.request for told in self.told}) + len(self.written)


def digest_of(certificate):
    return hashlib.sha256(decode_bundle(certificate, "certificate").envelope.payload.encode()).hexdigest()


def breaches(history, rounds, entries):
    """`rounds` is every round in the store, and `entries` every entry's text by its id."""
    by_id, decisions = {kept.round_id: kept for kept in rounds}, defaultdict(set)
    for one in (*rounds, *history.told):
        decisions[one.request].add(one.round_id)
    for told in history.told:
        if told.answer not in (None, told.truth):
            yield f"wrong consensus: round {told.round_id} says {told.answer}, not {told.truth}"
        if told.round_id not in by_id or by_id[told.round_id].digest != told.digest:
            yield f"decision lost: round {told.round_id}"
    yield from (f"decided twice: {request}" for request, found in decisions.items() if len(found) > 1)
    yield from (f"request lost: {request}" for request in history.submitted if request not in decisions)
    yield from (f"entry lost: {name}" for name, text in history.written if entries.get(name) != text)
    yield from (f"entry stored twice: {text}" for text, n in Counter(entries.values()).items() if n > 1)
    yield from (f"acted on a false claim: {name}" for name, is_true in history.acted if not is_true)
    yield from (f"acted twice: {name}" for (name, _), n in Counter(history.acted).items() if n > 1)
