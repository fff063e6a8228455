"""Records how a later hearing of an open escalation went, in one transaction."""

from dataclasses import dataclass

import msgspec

from venire.attest.audit import RecordKind
from venire.attest.check import Checked
from venire.attest.roster import COORDINATOR
from venire.config.policy import Policy
from venire.coordinator.audit.journal import Journal
from venire.coordinator.labels import grades
from venire.coordinator.rounds import recorder
from venire.coordinator.rounds.certifier import Decided
from venire.coordinator.webhooks.outages import note_departure
from venire.rounds.budgets import Charge, charge_of
from venire.rounds.contacts import plan_notices
from venire.rounds.hearings import Hearing, calls_only_in, is_outage, operator_could_ask
from venire.rounds.reports import Summary
from venire.store.database import Connection
from venire.store.labels import records as label_records
from venire.store.memory import entries, uses
from venire.store.rounds import awaited, escalations, notices, search, usage
from venire.store.rounds.awaited import Awaited, State
from venire.store.rounds.usage import Account

_LONGEST_PAUSE_S = 30.0


@dataclass(frozen=True, slots=True)
class Reheard:
    row: Awaited
    stored: bytes  # the bundle that the hearing began from
    hearing: Hearing
    decided: Decided
    checked: Checked  # what `decided` holds


def record(connection: Connection, reheard: Reheard, journal: Journal, policy: Policy, now: float) -> bool:
    """False if the escalation ended or changed meanwhile. The tokens were spent in either case."""
    decided, matter = reheard.decided, reheard.hearing.request.matter
    certificate, stored = decided.certificate, search.find(connection, reheard.row.round_id)
    before = msgspec.json.decode(search.summary_of(connection, stored.id), type=Summary)
    charge, paid = recorder.charge_for(decided, policy.price), before.charge or Charge(before.tokens)
    # What was paid for a failure that has now been replaced covers nothing of this hearing.
    lost = charge_of(calls_only_in(reheard.hearing.checked, reheard.checked), {}, policy.price)
    tokens = max(charge.tokens + lost.tokens - paid.tokens, 0)
    money = max(charge.money + lost.money - paid.money, 0.0)
    usage.add(connection, Account(stored.caller, stored.panel), now, tokens=tokens, money=money)
    if not stored.open or stored.bundle != reheard.stored:
        return False
    began_at = certificate.decided_at - before.latency_s  # a report times the first hearing
    row = recorder.new_round(stored.caller, "", matter, decided, began_at, charge)

    def change(connection: Connection) -> None:
        escalations.replace(connection, row, reheard.stored)
        _regrade(connection, decided)

    recorder.amend(
        connection, journal, RecordKind.REHEAR, reheard.row.operator or COORDINATOR, stored.id, change
    )
    earlier = reheard.hearing.checked.ballots
    cast = {member for member, one in earlier.items() if certificate.ballots.get(member) == one.envelope}
    if relied := [use._replace(at=now) for use in decided.relied if use.member not in cast]:
        uses.add(connection, relied)
        entries.check_at(connection, {use.entry_id for use in relied}, now)
    follow(connection, reheard.row, reheard.checked, now)
    return True


def follow(connection: Connection, began: Awaited, checked: Checked, now: float) -> None:
    """Says what the round waits for after a hearing, and tells its contacts if it now needs a person."""
    row, certificate = _current(connection, began), checked.certificate
    if certificate.reason is None:
        row = row._replace(state=State.HEALED)
    elif certificate.awaited and row.state == State.WAITING:
        row = _postponed(row, now)._replace(members=awaited.members_text(certificate.awaited))
        if row.in_outage and not is_outage(certificate):
            row = row._replace(in_outage=False)
            note_departure(connection)
            notices.plan(connection, row.round_id, plan_notices(certificate.policy.panel, now))
    elif operator_could_ask(checked):
        row = row if row.state == State.DISAGREED else row._replace(state=State.LEFT)
    else:
        if row.in_outage and row.state != State.DISAGREED:
            notices.plan(connection, row.round_id, plan_notices(certificate.policy.panel, now))
        row = row._replace(state=State.DISAGREED)
    awaited.put(connection, row)


def postpone(connection: Connection, began: Awaited, now: float) -> None:
    awaited.put(connection, _postponed(_current(connection, began), now))


def leave(connection: Connection, began: Awaited) -> None:
    """To a person."""
    row = _current(connection, began)
    awaited.put(connection, row._replace(state=State.LEFT) if row.state == State.WAITING else row)


def _current(connection: Connection, began: Awaited) -> Awaited:
    """An operator's request that came during the hearing is still owed."""
    row = awaited.find(connection, began.round_id) or began._replace(in_outage=False)
    return row._replace(operator=None) if began.operator else row


def _postponed(row: Awaited, now: float) -> Awaited:
    pause_s = min(2.0 ** min(row.attempts, 16), _LONGEST_PAUSE_S)
    return row._replace(due_at=now + pause_s, attempts=row.attempts + 1)


def _regrade(connection: Connection, decided: Decided) -> None:
    """A round that was drawn for review stays drawn, and is now measured as a consensus."""
    certificate = decided.certificate
    if certificate.reason is None and (grade := label_records.grade_of(connection, certificate.round_id)):
        new = grades.new_grade(certificate, decided.lineup, drawn=grade.drawn)
        label_records.regrade(connection, new._replace(from_file=grade.from_file))
