"""Whether an open escalation may be put to its committee again, and to which of its members."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from venire.attest.ballot import VerifiedBallot
from venire.attest.bundle import Bundle
from venire.attest.certificate import AppliedPolicy, Certificate, Unheard
from venire.attest.check import Checked
from venire.attest.request import VerifiedRequest
from venire.attest.roster import COORDINATOR, Role, Roster
from venire.consensus.rule import Reason
from venire.consensus.terms import Confirm
from venire.errors import RefusedError
from venire.limits import MAX_ASK_AGAIN_S, MAX_HEARINGS
from venire.rounds.prices import Usage, usage_of

NEVER_HEARD = (Unheard.UNREACHABLE, Unheard.TIMED_OUT, Unheard.NOT_NEEDED)


@dataclass(frozen=True, slots=True)
class Hearing:
    """One more hearing of a round: the same query, the same committee, and the ballots that were cast."""

    checked: Checked
    request: VerifiedRequest
    asked: frozenset[str]  # for a ballot, or for the confirmation that they owe
    unseated: frozenset[str]  # suspended, or no longer the identity that the round seated
    by_operator: bool
    away: frozenset[str] = frozenset()  # who would be asked, and are still down

    def without(self, away: Collection[str]) -> "Hearing":
        return replace(self, asked=self.asked.difference(away), away=frozenset(away))

    def standing(self) -> dict[str, VerifiedBallot | Unheard]:
        """What the round keeps of each member that is not asked for a ballot."""
        ballots, unheard = self.checked.ballots, self.checked.certificate.unheard
        return {m: one for m, one in ballots.items() if m not in self.asked or not one.failure} | {
            m: why for m, why in unheard.items() if m not in self.asked
        }


def plan_hearing(
    checked: Checked,
    policy: AppliedPolicy,
    roster: Roster,
    suspended: Collection[str],
    now: float,
    *,
    by_operator: bool,
) -> Hearing:
    """Raises RefusedError, which says why not. `policy` is today's, which the new hearing is held to."""
    request = request_of(checked)
    _require_timely(checked, policy, now, by_operator)
    _require_same_panel(checked, policy, roster)
    version, caller = checked.query.roster_version, request.request.signer
    if caller in suspended or caller not in roster.current:
        raise RefusedError(f"Its caller, {caller}, is suspended or has left the roster.")
    if not _has_same_key(roster, COORDINATOR, version):
        raise RefusedError("The coordinator's key has changed since.")
    committee = checked.query.committee
    unseated = {m for m in committee if m in suspended or m not in roster.voters}
    unseated |= {m for m in committee if not _has_same_key(roster, m, version)}
    _require_none_dropped(checked, unseated)
    asked = {m for m in committee if m not in unseated and _has_said_nothing(checked, m, by_operator)}
    if not asked:
        raise RefusedError("Every member that can sit has had its say, and nobody gets a second one.")
    return Hearing(checked, request, frozenset(asked), frozenset(unseated), by_operator)


def require_replaceable(earlier: Checked, later: Checked, now: float) -> None:
    """Raises RefusedError if the round expired, or a ballot stopped counting, during the hearing."""
    _require_unexpired(earlier.certificate, now)
    _require_none_dropped(earlier, earlier.ballots.keys() - later.ballots.keys())


def has_news(earlier: Checked, later: Checked) -> bool:
    """A member that fails in the same way again is no news."""

    def heard(checked: Checked) -> tuple[object, ...]:
        one = checked.certificate
        said = {member: ballot.failure or ballot.envelope for member, ballot in checked.ballots.items()}
        return said, one.unheard, one.confirmations, one.reason, one.awaited, one.clocks.keys()

    return heard(earlier) != heard(later)


def calls_only_in(one: Checked, other: Checked) -> list[tuple[str, Usage]]:
    """What was spent on the ballots of one hearing that the other does not hold."""
    held = other.certificate.ballots
    own = (cast.ballot for member, cast in one.ballots.items() if held.get(member) != cast.envelope)
    return [(ballot.signer, usage_of(ballot)) for ballot in own]


def is_outage(certificate: Certificate) -> bool:
    """Whether it leaves a person nothing to judge. Where members differ, a failure is not the only cause."""
    silent = certificate.reason == Reason.TOO_FEW_ANSWERS
    return bool(certificate.awaited) and (
        silent or not certificate.unconfirmed.keys().isdisjoint(certificate.awaited)
    )


def operator_could_ask(checked: Checked) -> list[str]:
    """The members whose failure or suspension is why it escalated, even if only an operator can ask them.

    A certificate of an earlier release does not say whom it awaits.
    """
    certificate = checked.certificate
    failed = set(certificate.awaited)
    if certificate.reason == Reason.TOO_FEW_ANSWERS:
        silent = {member for member, ballot in checked.ballots.items() if ballot.failure}
        silent |= {m for m, why in certificate.unheard.items() if why != Unheard.NOT_NEEDED}
        possible = len(certificate.roots) + list(certificate.unheard.values()).count(Unheard.NOT_NEEDED)
        if possible < checked.terms.q <= possible + len(silent):
            failed |= silent
    return sorted(failed)


def request_of(checked: Checked) -> VerifiedRequest:
    certificate, request = checked.certificate, checked.query.request
    if checked.matter is None:
        raise RefusedError("Its text was erased.")
    named = request.question, request.evidence, request.choices, request.action, request.subject
    texts = checked.bundle.texts
    own = {name: texts[name] for name in (*named, request.fields, request.schema) if name and name in texts}
    version = certificate.request_roster_version
    return VerifiedRequest(Bundle(certificate.request, own), request, checked.matter, version, None)


def _require_none_dropped(checked: Checked, unseated: Collection[str]) -> None:
    """Such a ballot cannot count. Dropping it would lose its only copy, and let its member vote again."""
    if doubtful := sorted(m for m, ballot in checked.ballots.items() if m in unseated and not ballot.failure):
        raise RefusedError(
            f"{', '.join(doubtful)} cast a ballot, and has since been suspended, lost its vote or changed "
            "its key."
        )


def _require_unexpired(certificate: Certificate, now: float) -> None:
    if certificate.expires_at and now >= certificate.expires_at:
        raise RefusedError("It has expired, which is a refusal.")


def _require_timely(checked: Checked, policy: AppliedPolicy, now: float, by_operator: bool) -> None:
    """The ballots that stand, and the evidence, are as old as the query."""
    certificate = checked.certificate
    _require_unexpired(certificate, now)
    if len(certificate.replaces) >= MAX_HEARINGS:
        raise RefusedError(f"It was asked again {MAX_HEARINGS} times, which is the limit.")
    limit_s = MAX_ASK_AGAIN_S if by_operator else policy.panel.ask_again_within_s
    if now - checked.query.issued_at >= limit_s:
        raise RefusedError(f"It was first asked over {limit_s:,.0f} s ago, so its facts may be out of date.")


def _require_same_panel(checked: Checked, policy: AppliedPolicy, roster: Roster) -> None:
    panel, query = policy.panel, checked.query
    eligible = {
        name
        for name, identity in roster.at(query.roster_version).items()
        if identity.role == Role.MEMBER and identity.votes and panel.seats_member(name)
    } - {query.request.signer}
    if not query.committee.keys() <= eligible or len(query.committee) != panel.seats(len(eligible)):
        raise RefusedError(f"Panel {panel.name!r} has other members or another size now.")
    if panel.stakes != query.stakes:
        raise RefusedError(f"Panel {panel.name!r} has other stakes now, which its ballots did not heed.")
    if checked.confirmations and panel.confirm == Confirm.OFF:
        raise RefusedError(f"Panel {panel.name!r} takes no confirmations now, and its members signed some.")


def _has_same_key(roster: Roster, name: str, version: int) -> bool:
    return name in roster.current and roster.current[name].public_key == roster.at(version)[name].public_key


def _has_said_nothing(checked: Checked, member: str, by_operator: bool) -> bool:
    """Only an operator can have a member asked that sent a bad ballot, or whose agent broke twice."""
    certificate = checked.certificate
    if (ballot := checked.ballots.get(member)) is None:
        return by_operator or certificate.unheard[member] in NEVER_HEARD or member in certificate.clocks
    if ballot.failure:
        return by_operator or ballot.failure.may_pass
    return certificate.unconfirmed.get(member) in (Unheard.UNREACHABLE, Unheard.TIMED_OUT)
