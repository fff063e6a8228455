"""A short campaign, and proof that its checker can fail."""

import pytest

from tests.chaos import campaign, faults
from tests.chaos.arena import set_arena
from tests.chaos.history import History, Kept, Told, breaches

REQUEST = ("app", "one")
TOLD, KEPT = Told(REQUEST, "r1", "d1", "9", "9"), Kept(REQUEST, "r1", "d1")


@pytest.mark.full
@pytest.mark.parametrize("on_postgres", [True, False], ids=["postgresql", "sqlite"])
def test_a_short_campaign_finds_no_breach(on_postgres):
    with set_arena(on_postgres) as arena:
        report = campaign.run(arena, 7, 300, lengths_s=(1, 2), calm_s=0.5, most_s=600)
        assert set(report.faults) == {fault.__name__ for fault in faults.possible(arena)}
    assert report.problems == []
    assert report.history.errors and report.history.written and report.history.acted


def test_a_sound_history_has_no_breach():
    history = History([TOLD, TOLD], [REQUEST], [("e1", "text")], [("pay", True)])
    assert list(breaches(history, [KEPT], {"e1": "text"})) == []


@pytest.mark.parametrize(
    ("history", "rounds", "entries", "breach"),
    [
        (History([TOLD._replace(answer="10")]), [KEPT], {}, "wrong consensus"),
        (History([TOLD]), [], {}, "decision lost"),
        (History([TOLD]), [KEPT._replace(digest="d2")], {}, "decision lost"),
        (History([TOLD]), [KEPT, KEPT._replace(round_id="r2")], {}, "decided twice"),
        (History(submitted=[REQUEST]), [], {}, "request lost"),
        (History(written=[("e1", "text")]), [], {"e1": "other"}, "entry lost"),
        (History(), [], {"e1": "text", "e2": "text"}, "entry stored twice"),
        (History(acted=[("pay", False)]), [], {}, "acted on a false claim"),
        (History(acted=[("pay", True)] * 2), [], {}, "acted twice"),
    ],
)
def test_the_checker_finds_each_kind_of_breach(history, rounds, entries, breach):
    assert [found.partition(":")[0] for found in breaches(history, rounds, entries)] == [breach]
