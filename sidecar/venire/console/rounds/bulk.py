"""Asking again, and acting on many escalations. A form carries the certificates that its page showed."""

from collections.abc import Iterable, Mapping

from starlette.responses import Response

from venire.attest.check import Checked
from venire.attest.envelope import digest
from venire.console.rounds.search import round_filter, search_form
from venire.console.visit import Routes, Visit, go_to
from venire.errors import BadInputError, ConflictError, UnavailableError, VenireError
from venire.limits import MAX_BULK
from venire_client.v1 import escalations_pb2 as pb

_NAMED = 3  # of the rounds that were left as they are


async def previewed_round(visit: Visit, checked: Checked) -> pb.PreviewedEscalation | None:
    """For the page of an open escalation. None if every member had its say."""
    if not (checked.certificate.unheard or any(one.failure for one in checked.ballots.values())):
        return None
    request = pb.PreviewEscalationsRequest(round_ids=[checked.certificate.round_id])
    one: pb.PreviewedEscalation = (await visit.operator_calls.call(request)).escalations[0]
    return one if one.failed or one.being_asked else None


async def preview(visit: Visit) -> Response:
    form, problem, found = search_form(visit), "", pb.PreviewEscalationsResponse()
    only_failed = bool(visit.get("failed"))
    try:
        request = pb.PreviewEscalationsRequest(filter=round_filter(form), only_failed=only_failed)
        found = await visit.operator_calls.call(request)
    except BadInputError as error:
        problem = str(error)
    askable = [one for one in found.escalations if not (one.cannot_ask or one.being_asked)]
    refusable = [one for one in found.escalations if not one.cannot_refuse]
    return await visit.page(
        "bulk",
        form=form,
        only_failed=only_failed,
        problem=problem,
        found=found,
        askable=askable,
        refusable=refusable,
        bound=_bound,
        panels=sorted({*visit.operator_calls.panels, form["panel"]} - {""}),
    )


async def ask_again(visit: Visit) -> Response:
    certificates = _certificates(visit)
    response = await visit.operator_calls.call(pb.AskAgainRequest(certificates=certificates))
    return _ended(certificates, response.problems, "Asked again")


async def reject(visit: Visit) -> Response:
    certificates, problems = _certificates(visit), {}
    if not visit.get("understood"):
        raise BadInputError("Tick the box to say that these rejections are final.")
    for tried, (round_id, certificate) in enumerate(certificates.items()):
        try:
            checked = await visit.operator_calls.round(round_id)
            if digest(checked.bundle.envelope) == certificate:
                await visit.operator_calls.resolve(checked, None, visit.get("note"))
            else:
                problems[round_id] = "It was asked again since this page was made."
        except UnavailableError as error:
            raise UnavailableError(
                f"Rejected before a failure: at least {tried - len(problems):,} of {len(certificates):,}. "
                f"{error} Reload the page to see what is open now."
            ) from None
        except VenireError as error:
            problems[round_id] = str(error)
    return _ended(certificates, problems, "Rejected")


def _bound(escalations: Iterable[pb.PreviewedEscalation]) -> str:
    return " ".join(f"{one.round_id}.{one.certificate}" for one in escalations)


def _certificates(visit: Visit) -> dict[str, str]:
    pairs = [pair.partition(".") for pair in visit.get("previewed").split()]
    if not 0 < len(pairs) <= MAX_BULK:
        raise BadInputError(f"The form must name from 1 to {MAX_BULK:,} escalations. Reload the page.")
    return {round_id: certificate for round_id, _, certificate in pairs}


def _ended(certificates: Mapping[str, str], problems: Mapping[str, str], done: str) -> Response:
    if not problems:
        return go_to(f"/rounds/{next(iter(certificates))}" if len(certificates) == 1 else "/")
    named = " ".join(f"{round_id[:12]}: {why}" for round_id, why in sorted(problems.items())[:_NAMED])
    raise ConflictError(
        f"{done}: {len(certificates) - len(problems):,}. Left as they are: {len(problems):,}. {named} "
        "Reload the page to see what is open now."
    )


ROUTES: Routes = [
    ("GET", "/escalations", preview),
    ("POST", "/escalations/ask-again", ask_again),
    ("POST", "/escalations/reject", reject),
]
