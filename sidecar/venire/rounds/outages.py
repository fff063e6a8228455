"""An outage of members, as its contacts hear of it: when it begins, when it widens, and when it is over."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import msgspec

from venire.consensus.terms import Panel
from venire.periods import utc_text

BEGAN, WIDENED, REMINDER, ENDED = "outage.began", "outage.widened", "outage.reminder", "outage.ended"
_TO_ASK_AGAIN = "venire escalations ask-again --failed"


class Outage(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    since: float
    members: tuple[str, ...] = ()
    panels: tuple[str, ...] = ()
    told: dict[str, float] = {}  # when each contact last heard
    overdue: bool = False  # its contacts know that some escalations will not close themselves
    departed: int = 0  # escalations that left it because their members differ, and may still await others


class Toll(NamedTuple):
    """The outage's escalations, by how they stand."""

    waiting: int
    healed: int
    disagreed: int
    left: int
    closed: int  # by an operator, an expiry or an erasure


class Words(NamedTuple):
    happened: str
    done: str
    would_lose: str
    asked: str


def contacts_due(
    outage: Outage, panels: Iterable[Panel], now: float, *, overdue: bool, wider: bool
) -> dict[str, str]:
    """The event that each is owed now."""
    due = {}
    for panel in panels:
        second = panel.second_contact if now >= outage.since + panel.second_after_s else ()
        for contact in (*panel.notify, *second):
            if contact not in outage.told:
                due[contact] = BEGAN
            elif wider:
                due[contact] = WIDENED
            elif (overdue and not outage.overdue) or (
                panel.remind_every_s and now >= outage.told[contact] + panel.remind_every_s
            ):
                due[contact] = REMINDER
    return due


def while_it_lasts(outage: Outage, toll: Toll, event: str) -> Words:
    wider = "More members have failed. " if event == WIDENED else ""
    left = f" Open, and no longer asked again unless an operator asks: {toll.left:,}." if toll.left else ""
    late = f" Some escalations will not close themselves. For those, then run: {_TO_ASK_AGAIN}"
    return Words(
        f"{wider}Since {utc_text(outage.since)}, rounds have escalated because members failed: "
        f"{', '.join(outage.members)}. Escalations that wait for them: {toll.waiting:,}.{left}",
        "Each that waits is put to its committee again when they return."
        if toll.waiting
        else "Nothing more.",
        "The callers of rounds that need these members wait, and no guarded action of theirs runs.",
        f"Bring the members back. `venire doctor` says what is wrong with each.{late * outage.overdue}",
    )


def once_over(outage: Outage, toll: Toll, away: Collection[str]) -> Words:
    still = f" Still away: {', '.join(sorted(away))}." if away else ""
    but = ", unless its members differ" if outage.departed else ""
    losses = ["The callers of those that are still open wait."] * bool(toll.left or toll.disagreed)
    losses += ["Rounds have fewer members to spare."] * bool(away)
    asked = ["Bring back those that are still away."] * bool(away)
    asked += [f"Settle those that are left open. To ask them again, run: {_TO_ASK_AGAIN}"] * bool(toll.left)
    asked += ["Settle those on which the members differ. Each was announced by itself."] * bool(
        toll.disagreed
    )
    return Words(
        f"The outage that began at {utc_text(outage.since)} is over. No escalation waits for "
        f"{', '.join(outage.members)} any longer{but}.{still}",
        f"Reached consensus: {toll.healed:,}. Heard, with no consensus: {toll.disagreed:,}. "
        f"Could not be asked again: {toll.left:,}. Closed otherwise: {toll.closed:,}.",
        " ".join(losses) or "Nothing.",
        " ".join(asked) or "Nothing.",
    )


def facts(outage: Outage, toll: Toll) -> dict[str, Any]:
    return {"outage_id": outage.id, "members": outage.members, "panels": outage.panels, **toll._asdict()}
