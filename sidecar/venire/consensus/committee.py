"""Drawing a committee from a panel, and finding panels that could never reach consensus."""

import hmac
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest

from venire.consensus.roots import find_root
from venire.consensus.support import is_weak
from venire.consensus.terms import Panel, Rule
from venire.limits import MAX_COMMITTEE
from venire.names import EVERYONE, admits

Groups = Mapping[str, str | None]  # each voting member, and its group


def draw_committee(
    panel: Panel,
    voters: Groups,
    caller: str,
    seed: bytes,
    *,
    last: Sequence[Collection[str]] = (),
    earlier: Collection[str] = (),
) -> dict[str, str | None]:
    """The panel without the caller, or a sample that the seed fixes, spread evenly over groups.

    Those in `last` only fill the seats that are left, each set after the one before it. So the committee,
    and with it the quorum, never shrinks. `earlier` heard the same query, and sits again if it still can.
    """
    eligible = [member for member in voters if member != caller and panel.seats_member(member)]
    size = panel.size or MAX_COMMITTEE
    if len(earlier) == size and set(earlier) <= set(eligible):
        eligible = list(earlier)
    elif len(eligible) > size:
        turn = {member: rank for rank, members in enumerate(last, 1) for member in members}
        tiers = (
            [member for member in eligible if turn.get(member, 0) == rank] for rank in range(len(last) + 1)
        )
        eligible = [member for tier in tiers for member in _spread(tier, voters, seed)][:size]
    return {member: voters[member] for member in sorted(eligible)}


def draw_for_callers(
    panel: Panel, voters: Groups, callers: Collection[str], last: Sequence[Collection[str]] = ()
) -> dict[str, dict[str, str | None]]:
    """A sample committee for each. One who would not be drawn changes nothing, which spares most draws."""
    usual = draw_committee(panel, voters, "", b"", last=last)
    return {
        caller: draw_committee(panel, voters, caller, b"", last=last) if caller in usual else usual
        for caller in callers
    }


def _spread(members: list[str], voters: Groups, seed: bytes) -> list[str]:
    by_group: dict[tuple[str, str], list[str]] = {}
    for member in sorted(members, key=lambda member: hmac.digest(seed, member.encode(), "sha256")):
        group = voters[member]
        by_group.setdefault(("group", group) if group else ("member", member), []).append(member)
    return [member for turn in zip_longest(*by_group.values()) for member in turn if member]


def panel_warnings(panel: Panel, voters: Groups, members: Collection[str]) -> Iterator[str]:
    """`members` is the whole roster, with those who only ask."""
    if unknown := sorted({*panel.members, *panel.callers, *panel.candidates} - {EVERYONE, *members}):
        yield f"Panel {panel.name!r} names members that are not in the roster: {', '.join(unknown)}."
    callers = [member for member in members if admits(panel.callers, member)]
    if not callers:
        yield f"Panel {panel.name!r} can never reach consensus: no member may call it."
    stuck: dict[str, list[str]] = {}
    problems: dict[tuple[str, ...], str | None] = {}
    for caller, committee in draw_for_callers(panel, voters, callers).items():
        if (seats := tuple(committee)) not in problems:
            problems[seats] = _problem(panel, committee)
        if problem := problems[seats]:
            stuck.setdefault(problem, []).append(caller)
    for problem, these in stuck.items():
        yield f"Panel {panel.name!r} can never reach consensus{when_asked(these, callers)}{problem}"


def when_asked(these: Sequence[str], callers: Collection[str]) -> str:
    """The clause that narrows a warning to the callers for whom it holds."""
    return "" if len(these) == len(callers) else f" when {' or '.join(these[:8])} asks"


def _problem(panel: Panel, committee: Groups) -> str | None:
    terms = panel.terms(len(committee))
    needed = max(3 * panel.min_f + 1, panel.quorum or 1, 2 if panel.rule == Rule.AUTHORITY else 1)
    if terms.n < needed:
        return (
            f": its committee, which leaves out the caller, has {terms.n} and needs {needed}. "
            "Add members, or change `size`, `quorum` or `min_f` in the policy."
        )
    if panel.min_roots > terms.n:
        return f": its committee has {terms.n}, and `min_roots` is {panel.min_roots}."
    guesses = [find_root(member, group, (), ()) for member, group in committee.items()]
    if panel.rule != Rule.QUORUM and is_weak(guesses, terms.f if panel.rule == Rule.BOTH else 0):
        return (
            " without sources or evidence: members of one group count as one root, and it has too "
            "few groups. Add members that run other models."
        )
    return None
