"""Drawing a committee, and the warnings about panels."""

import random
from collections import Counter

import pytest

from venire.consensus.committee import draw_committee, draw_for_callers, panel_warnings
from venire.consensus.terms import Panel, Rule

FIVE = dict.fromkeys("abcde")
TWELVE = dict.fromkeys("abcdefghijkl")
SEEDS = [bytes([i]) for i in range(40)]
ADVICE = "Add members, or change `size`, `quorum` or `min_f` in the policy."


def test_the_committee_is_the_panel_without_the_caller():
    assert list(draw_committee(Panel("p"), FIVE, "c", b"")) == list("abde")
    voters = FIVE | {"a": "llama"}
    assert draw_committee(Panel("p", members=("a", "c", "gone")), voters, "c", b"") == {"a": "llama"}


def test_a_sample_depends_on_the_seed_and_not_on_the_order_of_the_roster():
    panel = Panel("p", size=4)
    drawn = [tuple(draw_committee(panel, TWELVE, "a", seed)) for seed in SEEDS]
    assert drawn == [tuple(draw_committee(panel, dict(reversed(TWELVE.items())), "a", s)) for s in SEEDS]
    assert {len(committee) for committee in drawn} == {4}
    assert set().union(*drawn) == set(TWELVE) - {"a"}


def test_a_sample_is_spread_over_groups():
    voters = dict.fromkeys("abcdefgh", "large") | dict.fromkeys("ij", "small") | {"k": None}
    for seed in SEEDS:
        groups = draw_committee(Panel("p", size=5), voters, "caller", seed).values()
        assert Counter(groups) == {"large": 2, "small": 2, None: 1}


def test_a_roster_above_the_limit_is_sampled():
    assert len(draw_committee(Panel("p"), dict.fromkeys(map(str, range(150))), "0", b"")) == 100


@pytest.mark.parametrize(
    ("panel", "voters"),
    [
        (Panel("p"), FIVE),
        (Panel("p", min_f=0), dict.fromkeys("abc")),
        (Panel("p", members=tuple("abcd"), callers=("e",)), FIVE),
        (Panel("p", rule=Rule.QUORUM), dict.fromkeys(FIVE, "llama")),
    ],
)
def test_a_sound_panel_gets_no_warning(panel, voters):
    assert list(panel_warnings(panel, voters, voters)) == []


@pytest.mark.parametrize(
    ("panel", "voters", "warning"),
    [
        (
            Panel("p"),
            dict.fromkeys("abcd"),
            f": its committee, which leaves out the caller, has 3 and needs 4. {ADVICE}",
        ),
        (
            Panel("p", quorum=5),
            FIVE,
            f": its committee, which leaves out the caller, has 4 and needs 5. {ADVICE}",
        ),
        (
            Panel("p", members=tuple("abcd"), callers=("a", "e")),
            FIVE,
            f" when a asks: its committee, which leaves out the caller, has 3 and needs 4. {ADVICE}",
        ),
        (Panel("p", callers=()), FIVE, ": no member may call it."),
        (
            Panel("p"),
            dict.fromkeys(FIVE, "llama"),
            " without sources or evidence: members of one group count as one root, and it has too few "
            "groups. Add members that run other models.",
        ),
    ],
)
def test_a_panel_that_can_never_reach_consensus(panel, voters, warning):
    assert list(panel_warnings(panel, voters, voters)) == [f"Panel 'p' can never reach consensus{warning}"]


def test_names_outside_the_roster_are_pointed_out():
    panel = Panel("p", members=("*", "zed"), callers=("asker", "yan"))
    assert list(panel_warnings(panel, FIVE, [*FIVE, "asker"])) == [
        "Panel 'p' names members that are not in the roster: yan, zed."
    ]


def test_drawing_for_all_callers_at_once_gives_each_its_own_draw():
    rng = random.Random(1)
    for _ in range(200):
        voters = {f"m{n}": rng.choice([None, "x", "y", "z"]) for n in range(rng.randint(1, 14))}
        panel, last = Panel("p", size=rng.randint(1, 8)), [set(rng.sample(list(voters), rng.randint(0, 1)))]
        each = {caller: draw_committee(panel, voters, caller, b"", last=last) for caller in voters}
        assert draw_for_callers(panel, voters, voters, last) == each
