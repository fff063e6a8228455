"""Why a certificate escalated and what to do, with who failed and how. It quotes no text."""

from collections.abc import Mapping

from venire.attest.ballot import Failure, VerifiedBallot
from venire.attest.certificate import Certificate, Unheard
from venire.attest.request import Query
from venire.consensus.reasons import Absences, clock_cause, explain
from venire.consensus.rule import Reason
from venire.periods import utc_text
from venire.values.question import AnswerType

_READ_THEM = "Compare the answers, and the wordings that each member found to differ from its own."
_BRING_BACK = "Bring the failed members back. `venire doctor` says what is wrong with each."
_NOT_BY_ITSELF = "The round is not put to them again by itself"
_REINSTATE = "Once you trust the suspended members, bring them back with `venire member reinstate`."
_SET_CLOCKS = "Set the clocks right, on the members or on the coordinator."
_CAUSES: dict[Unheard | Failure, str] = {
    Unheard.UNREACHABLE: "sidecar unreachable",
    Unheard.TIMED_OUT: "no reply by the deadline",
    Unheard.INVALID_BALLOT: "query refused, or no valid ballot",
    Unheard.SUSPENDED: "suspended",
    Failure.UNREACHED: "agent unreachable",
    Failure.BROKE: "agent broke or ran out of time",
    Failure.BROKE_AGAIN: "agent broke or ran out of time more than once",
}


def explanation_of(
    certificate: Certificate, query: Query, ballots: Mapping[str, VerifiedBallot], *, wordings_differ: bool
) -> tuple[str, str]:
    if (reason := certificate.reason) is None:
        return "", ""
    absences, typed = _absences(certificate, ballots), query.request.answer_type != AnswerType.AUTO
    terms, clusters = query.terms(certificate.policy.panel), certificate.clusters
    why, advice = explain(reason, terms, clusters, certificate.roots, len(absences.not_needed), typed=typed)
    if reason == Reason.NO_QUORUM and wordings_differ:
        why, advice = (
            f"{why} The members were asked, and no wording is one that enough of them sign.",
            _READ_THEM,
        )
    if absences.failed or (reason == Reason.TOO_FEW_ANSWERS and absences.not_needed):
        why = f"{why} {absences.sentences()}"
    if lost := sorted(certificate.unconfirmed.keys() & set(certificate.awaited)):
        why = f"{why} Failed before confirming: {', '.join(lost)}."
    if certificate.awaited and not query.request.shadow:
        remedy = f"{_SET_CLOCKS if certificate.clocks else _BRING_BACK} {_what_follows(certificate, query)}"
        advice = remedy if reason == Reason.TOO_FEW_ANSWERS or lost else f"{advice} {remedy}"
    elif not query.request.shadow and (cure := _operators_cure(certificate, absences, terms.q)):
        remedy = f"{cure} {_NOT_BY_ITSELF}, so then run {_command(certificate)}."
        advice = remedy if reason == Reason.TOO_FEW_ANSWERS else f"{advice} {remedy}"
    return why, advice


def _operators_cure(certificate: Certificate, absences: Absences, quorum: int) -> str:
    """What to do first, if a quorum lacks members that are asked again only at an operator's word."""
    causes = list(absences.failed.values())
    possible = max((len(one.members) for one in certificate.clusters), default=0) + len(absences.not_needed)
    if not possible < quorum <= possible + len(causes):
        return ""
    broken = len(causes) - causes.count(_CAUSES[Unheard.SUSPENDED])
    if possible + broken < quorum:
        return f"{_REINSTATE} {_BRING_BACK}" if broken else _REINSTATE
    lasting = {_CAUSES[Failure.BROKE_AGAIN], _CAUSES[Unheard.INVALID_BALLOT]}
    return "" if lasting.isdisjoint(causes) else _BRING_BACK


def _command(certificate: Certificate) -> str:
    return f"`venire escalations ask-again {certificate.round_id[:12]}`"


def _absences(certificate: Certificate, ballots: Mapping[str, VerifiedBallot]) -> Absences:
    failed = {member: _CAUSES[why] for member, why in certificate.unheard.items() if why in _CAUSES}
    failed |= {member: _CAUSES[one.failure] for member, one in ballots.items() if one.failure}
    failed |= {member: clock_cause(ahead_s) for member, ahead_s in certificate.clocks.items()}
    abstained = [member for member in ballots if member not in certificate.roots and member not in failed]
    return Absences(failed, abstained, [member for member in certificate.unheard if member not in failed])


def _what_follows(certificate: Certificate, query: Query) -> str:
    command = _command(certificate)
    if not (within_s := certificate.policy.panel.ask_again_within_s):
        return f"Then run {command}."
    until = utc_text(query.issued_at + within_s)
    return f"If they return by {until}, the round is put to them again by itself. After that, run {command}."
