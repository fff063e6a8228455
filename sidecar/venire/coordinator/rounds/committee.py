"""Who may sit and who may call, given the members' records. Rounds read it without waiting."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from venire.attest.roster import Roster
from venire.consensus.committee import Groups, draw_committee, draw_for_callers, when_asked
from venire.consensus.terms import Panel, Stakes
from venire.errors import DeniedError
from venire.names import admits
from venire.probes.trust import Pair, disagreement


class CommitteeSelector:
    def __init__(self) -> None:
        self.suspended: frozenset[str] = frozenset()
        self.trust: Mapping[str, float] = {}
        self.pair_rates: Mapping[Pair, float] = {}
        self._listeners: set[Callable[[], None]] = set()

    def set_suspended(self, members: frozenset[str]) -> None:
        changed, self.suspended = members != self.suspended, members
        for listener in self._listeners if changed else ():
            listener()

    @contextmanager
    def listening(self, listener: Callable[[], None]) -> Iterator[None]:
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    def admit(self, member: str) -> None:
        if member in self.suspended:
            raise DeniedError(
                f"{member!r} is suspended. An operator can end that with `venire member reinstate`."
            )

    def draw(
        self, panel: Panel, voters: Groups, caller: str, seed: bytes, earlier: Collection[str]
    ) -> dict[str, str | None]:
        return draw_committee(panel, voters, caller, seed, last=self._last(panel), earlier=earlier)

    def disagreement(self, panel: Panel, committee: Collection[str]) -> float | None:
        """At high stakes it is recorded in any case, so that a replay can try a least rate."""
        if not (panel.min_disagreement or panel.stakes == Stakes.HIGH):
            return None
        return disagreement(committee, self.pair_rates, panel.terms(len(committee)).f)

    def warnings(self, panel: Panel, roster: Roster) -> Iterator[str]:
        """For the caller who fares worst."""
        callers = [m for m in roster.members if admits(panel.callers, m) and m not in self.suspended]
        drawn = draw_for_callers(panel, roster.voters, callers, self._last(panel))
        seated = {caller: frozenset(committee) for caller, committee in drawn.items()}
        committees = list(dict.fromkeys(seated.values()))
        if weakened := [committee for committee in committees if committee & self.suspended]:
            spare = {committee: self._spare(panel, committee) for committee in committees}
            worst = min(weakened, key=spare.__getitem__)
            these = [caller for caller, committee in seated.items() if spare[committee] <= spare[worst]]
            yield self._weakening(panel, worst, when_asked(these, callers))
        rates = (self.disagreement(panel, committee) for committee in committees)
        if (least := min((rate for rate in rates if rate is not None), default=1.0)) < panel.min_disagreement:
            yield (
                f"Panel {panel.name!r} asks for a disagreement of {panel.min_disagreement:g}, and a "
                f"committee has shown {least:g}, so its rounds escalate. Run contested probes."
            )

    def _last(self, panel: Panel) -> tuple[Collection[str], ...]:
        return {member for member, trust in self.trust.items() if trust < panel.min_trust}, self.suspended

    def _spare(self, panel: Panel, committee: Collection[str]) -> int:
        return len(set(committee) - self.suspended) - panel.terms(len(committee)).q

    def _weakening(self, panel: Panel, committee: Collection[str], when: str) -> str:
        terms, spare = panel.terms(len(committee)), self._spare(panel, committee)
        effect = (
            f"it can now bear {spare} more silent or dissenting, down from {terms.n - terms.q}"
            if spare >= 0
            else "its rounds now escalate"
        )
        return (
            f"Panel {panel.name!r} still needs {terms.q} of {terms.n}, with "
            f"{', '.join(sorted(self.suspended.intersection(committee)))} suspended: {effect}{when}. "
            "Add a member, or reinstate one."
        )
