"""`venire report` and `venire erase`, as a person sees them."""

import pytest

from tests.support.outages import broken
from tests.support.patience import eventually
from tests.support.refund_desk import SPLIT, Desk, blocked, unique
from tests.support.swarm import fresh
from venire_client import Abstain, Answer, BudgetSpentError


@pytest.fixture
def desk(swarm):
    return Desk(swarm)


def test_a_report_shows_what_was_blocked_the_cost_and_each_members_record(live, swarm):
    desk = Desk(swarm, "[[budget]]", 'panel = "PANEL"', 'per = "month"', "rounds = 4")
    yes, no = Answer(True, tokens=10), Answer(False, tokens=10)
    for count, replies in enumerate([(yes, yes, yes, no), (no, no, no, Abstain()), SPLIT], 1):
        swarm.say(*replies)
        desk.guard(shadow=True, claim="Pay \x1b[2J {cents}.")(count)
        eventually(lambda count=count: len(desk.stored()) == count)
    swarm.say(no)
    blocked(desk.guard(), 4)
    with pytest.raises(BudgetSpentError):
        desk.guard()(5)

    shown = " ".join(live("report", "--panel", desk.panel).out.split())
    for line in (
        "Rounds 4, of which 3 in shadow mode",
        "Shadow 2 of 3 would have been blocked (66.7%)",
        "Live 1 of 1 were refuted or escalated",
        "Why refuted 2, no_quorum 1",
        "Budget refused 1 more request, as it was spent",
        "Tokens 110, or 27 a round",
        "member agreed dissented split abstained failed not needed tokens a 3 0 1 0 0 0 30",
        "d 1 1 1 1 0 0 20",
        r"no_quorum (shadow) Pay \x1b[2J 3.",
    ):
        assert line in shown
    [row] = live("report", "--panel", desk.panel, "--json").json
    assert row["blocked"] == {"no_quorum": 1, "refuted": 2}
    assert 0 < row["latency_p50_s"] <= row["latency_p95_s"] <= row["latency_max_s"]
    by_day = live("report", "--panel", desk.panel, "--by", "day", "--json").json
    assert sum(day["rounds"] for day in by_day) == 4
    assert {day["period_start"] % 86_400 for day in by_day} == {0}
    assert live("report", "--panel", desk.panel, "--since", "9d", "--until", "8d").out.startswith("No rounds")


def test_erasing_lists_first_and_leaves_a_certificate_that_checks(live, desk):
    subject = unique()
    result = desk.ask(None, subject=subject)
    assert live("erase", "--subject", subject, "--dry-run").out.splitlines() == [
        "Would erase the text of 1 round.",
        result.round_id,
    ]
    assert result.question in live("show", result.round_id).out
    assert live("erase", "--subject", subject, "--json").json["rounds"] == [result.round_id]
    shown = live("show", result.round_id, "--certificate", "erased.json").out
    assert result.question not in shown and "ERASED while it was open" in shown
    assert "erased" in live("check", "erased.json").out.lower()
    assert "too_few_answers  (erased)" in live("report", "--panel", desk.panel).out
    assert live("erase", "--subject", subject).out.startswith("The store holds nothing under that subject")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["erase"], "Give either --round or --subject"),
        (["erase", "--round", "a", "--subject", "b"], "Give either --round or --subject"),
        (["erase", "--round", ""], "Name a round or a subject"),
        (["erase", "--subject", " "], "Name a round or a subject"),
        (["erase", "--round", "zz"], "There is no round 'zz'"),
        (["report", "--since", "yesterday"], "--since takes 2027-03-01"),
        (["report", "--since", "1d", "--until", "2d"], "--until must be later than --since"),
        (["report", "--until", "9999-01-01"], "A time must be in seconds"),
    ],
)
def test_bad_input_exits_with_2_and_changes_nothing(live, desk, arguments, problem):
    result = desk.ask("4")
    ran = live(*arguments, status=2)
    assert problem in ran.err and ran.out == ""
    assert desk.round(result.round_id).answer == "4"


def test_a_report_tells_an_agent_that_broke_from_one_that_abstained(live, swarm):
    desk = Desk(swarm)
    swarm.say("7", "7", Abstain(), broken)
    swarm.app.ask(fresh(), panel=desk.panel, wait_for_all=True)
    shown = " ".join(live("report", "--panel", desk.panel).out.split())
    assert "abstained failed not needed tokens" in shown
    assert "c 0 0 0 1 0 0" in shown
    assert "d 0 0 0 0 1 0" in shown
