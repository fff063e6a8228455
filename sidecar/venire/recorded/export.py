"""A stored round as a record that `venire decide` reads."""

from dataclasses import asdict, replace
from typing import Any

from venire.attest.ballot import VerifiedBallot
from venire.attest.certificate import Unheard
from venire.attest.check import Checked
from venire.attest.request import Matter
from venire.recorded.reader import RecordedAnswer, RecordedRound
from venire.rounds.labels import LabelHistory
from venire.rounds.prices import usage_of

_NO_LABELS = LabelHistory()


def record_of(checked: Checked, matter: Matter) -> RecordedRound:
    answers = (
        replace(recorded_answer(m, checked.ballots.get(m), group), confirmations=_confirmations(checked, m))
        for m, group in checked.query.committee.items()
    )
    return RecordedRound(
        checked.certificate.round_id,
        matter.question,
        tuple(answers),
        matter.panel,
        origins=checked.origins,
        disagreement=checked.query.disagreement,
    )


def _confirmations(checked: Checked, member: str) -> tuple[dict[str, list[str]], ...]:
    return tuple(
        {
            "same": [wording for wording, same in one.marks.items() if same],
            "differs": [wording for wording, same in one.marks.items() if not same],
        }
        for one in checked.confirmations.get(member, ())
    )


def recorded_answer(member: str, verified: VerifiedBallot | None, group: str | None) -> RecordedAnswer:
    if verified is None:
        return RecordedAnswer(member, None, group=group)
    ballot = verified.ballot
    usage = asdict(usage_of(ballot))
    if ballot.answer is None:
        return RecordedAnswer(member, None, group=group, reason=verified.reason, **usage)
    return RecordedAnswer(
        member,
        verified.text,
        verified.sources,
        group,
        ballot.confidence,
        ballot.exposed_to,
        verified.reason,
        **usage,
    )


def not_needed(checked: Checked) -> list[str]:
    """Those whom an early stop left unheard. Unlike the silent, they might have answered."""
    return [member for member, why in checked.certificate.unheard.items() if why == Unheard.NOT_NEEDED]


def exported(
    checked: Checked, matter: Matter, candidates: list[RecordedAnswer], history: LabelHistory = _NO_LABELS
) -> dict[str, Any]:
    """`decide` reads the keys up to `answers`, and ignores the rest."""
    certificate, question, resolution = checked.certificate, matter.question, checked.resolution
    truth = history.truth(checked)
    return {
        "id": certificate.round_id,
        "question": question.text,
        "answer_type": question.answer_type,
        "choices": question.choices,
        "tolerance": f"{question.tolerance_percent}%" if question.tolerance_percent else question.tolerance,
        "fields": question.fields,
        "schema": question.schema or None,  # as text, in which no number is rounded
        "panel": matter.panel,
        "memory_origins": {entry: asdict(origin) for entry, origin in checked.origins.items()},
        "disagreement": checked.query.disagreement,
        "answers": [asdict(answer) for answer in record_of(checked, matter).answers],
        "candidates": [asdict(answer) for answer in candidates],
        "evidence": [asdict(item) for item in matter.evidence],
        "action": matter.action and asdict(matter.action),
        "caller": checked.query.request.signer,
        "shadow": matter.shadow,
        "memory_mode": matter.memory_mode,
        "decided_at": certificate.decided_at,
        "unheard": certificate.unheard,
        "recorded": {
            "outcome": certificate.outcome,
            "reason": certificate.reason,
            "answer": checked.answer,
            "basis": certificate.basis,
        },
        "resolution": resolution and asdict(resolution),
        "truth": truth and truth.text,
        "chosen": truth.chosen if truth else history.chosen,  # a drawn round says so before it has a truth
        "label": truth and {"by": truth.labeller, "at": truth.at, "note": truth.note},
    }
