import pytest

from venire.attest.certificate import Unheard
from venire.probes.health import AgentCalls, Seat, Vitals, health_of
from venire.rounds.reports import Part

AGREED, ABSTAINED = Seat("agreed", 10, Part.AGREED), Seat("abstained", 10, Part.ABSTAINED)
CUT_OFF = Seat("cut", 10, Part.NOT_NEEDED, Unheard.NOT_NEEDED)
LATE, AWAY, INVALID, SUSPENDED = (
    Seat(why, 10, Part.FAILED, Unheard(why))
    for why in ("timed_out", "unreachable", "invalid_ballot", "suspended")
)
BROKE = Seat("broke", 10, Part.FAILED)
REPLIED = AgentCalls(replied_at=11, slowest_reply_s=5)


def cut_off(longest_s):
    return AgentCalls(cut_off=9, longest_cut_off_s=longest_s, replied_at=1, slowest_reply_s=5)


@pytest.mark.parametrize(
    ("vitals", "state", "cause"),
    [
        (Vitals(), "not_heard_yet", ""),
        (Vitals(votes=False), "only_asks", ""),
        (Vitals([AGREED], problem="It is down."), "failing", "It is down."),
        (Vitals([CUT_OFF], calls=AgentCalls("It raised.", 2)), "failing", "2 calls to its agent failed. It"),
        (Vitals([CUT_OFF, LATE, AGREED]), "failing", "deadline"),
        (Vitals([CUT_OFF, LATE], calls=REPLIED), "recovered", "deadline"),
        (Vitals([INVALID], calls=REPLIED), "failing", "no ballot that checks"),
        (Vitals([AWAY]), "recovered", "could not be reached"),
        (Vitals([BROKE] * 3, calls=AgentCalls("It raised.", 3)), "failing", "It raised."),
        (Vitals([BROKE] * 3, calls=AgentCalls()), "recovered", "missed a recent round"),
        (Vitals([SUSPENDED, SUSPENDED, AGREED]), "answering", ""),
        (Vitals([SUSPENDED], problem="It is down.", suspended=True), "suspended", "It is down."),
        (Vitals([CUT_OFF] * 9, calls=REPLIED), "answering", ""),
        (Vitals([CUT_OFF] * 9, calls=cut_off(2)), "slow", "before it answered"),
        (Vitals([CUT_OFF] * 9, calls=cut_off(30)), "failing", "open for 30 s"),
        (Vitals([CUT_OFF] * 3, calls=AgentCalls(cut_off=3)), "failing", "hangs, or is slower"),
        (Vitals([CUT_OFF] * 3), "failing", "hangs, or is slower"),
        (Vitals([CUT_OFF] * 3 + [AGREED]), "slow", "before it answered"),
        (Vitals([CUT_OFF._replace(asked=False)] * 9), "not_heard_yet", ""),
        (Vitals([AGREED], drifts=["It moved."]), "drifting", "It moved."),
        (Vitals([ABSTAINED]), "abstaining", "1 round"),
        (Vitals([ABSTAINED] * 2 + [AGREED]), "answering", ""),
        (Vitals([ABSTAINED] * 3 + [AGREED]), "abstaining", "3 rounds"),
    ],
)
def test_health_and_its_cause(vitals, state, cause):
    found = health_of(vitals)
    assert (found.state, cause in found.cause, bool(found.cause)) == (state, True, bool(cause))
