"""The inbox: the escalations that wait for a person or for members, and those that were settled last."""

import time

from starlette.responses import JSONResponse, RedirectResponse, Response

from venire.console.rounds.rows import listed
from venire.console.visit import Routes, Visit
from venire.store.review import items
from venire.store.rounds import awaited, latest
from venire_client.v1 import cluster_pb2 as pb

_PAGE = 50
_SETTLED = 6
_SETTLED_WITHIN_S = 7 * 86_400


async def inbox(visit: Visit) -> Response:
    # Read first, so that whatever changes while the page is made shows in the next pulse.
    waiting = await visit.waiting()
    for_members = await _for_members(visit, waiting)
    request = pb.ListEscalationsRequest(page_size=_PAGE + 1, after_round_id=visit.get("after"))
    escalations = (await visit.operator_calls.call(request)).escalations
    if visit.get("after") and not escalations:  # those of this page were settled, and older ones may wait
        return RedirectResponse("/", 303)
    settled = await visit.store.read(latest.settled_ids, time.time() - _SETTLED_WITHIN_S, _SETTLED)
    return await visit.page(
        "inbox",
        waiting=waiting,
        for_members=for_members,
        escalations=escalations[:_PAGE],
        more=len(escalations) > _PAGE,
        is_first_page=not visit.get("after"),
        reserved_for=visit.operator_calls.reserved_for,
        to_review=sum((await visit.store.read(items.count_open)).values()),
        settled=await listed(visit, settled),
    )


async def pulse(visit: Visit) -> Response:
    """Every open page asks for this, to learn whether it is out of date."""
    shown, waits = (
        (visit.get("item"), latest.is_queued) if visit.get("item") else (visit.get("open"), latest.is_open)
    )
    waiting = await visit.waiting()
    row = await visit.store.read(awaited.find, visit.get("open")) if visit.get("open") else None
    unused = visit.get("unused")
    return JSONResponse(
        {
            "waiting": waiting,
            "for_members": await _for_members(visit, waiting),
            "operator": visit.operator_calls.ticket.operator,
            "settled": bool(shown) and not await visit.store.read(waits, shown),
            "being_asked": bool(row and row.operator),
            "used": bool(unused and await visit.store.read(latest.approval_used_at, unused)),
        }
    )


async def _for_members(visit: Visit, waiting: list[str]) -> int:
    return len(await visit.store.read(awaited.members_by_round, time.time(), waiting)) if waiting else 0


ROUTES: Routes = [("GET", "/", inbox), ("GET", "/pulse", pulse)]
