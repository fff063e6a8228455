"""Updates of metrics wait to be made together, and no scrape can tell."""

import pytest

from venire.telemetry.metrics import REGISTRY, by_next_scrape, stage


def timed(name):
    return REGISTRY.get_sample_value("venire_stage_seconds_count", {"stage": name})


def test_a_scrape_has_every_stage_that_ended_well():
    for _ in range(3):
        with stage("ended"):
            pass
    with pytest.raises(KeyError), stage("ended"):
        raise KeyError
    assert timed("ended") == 3


def test_a_process_that_nobody_scrapes_keeps_few_updates():
    made = []
    for number in range(10_000):
        by_next_scrape(made.append, number)
    assert made == list(range(len(made)))
    assert len(made) > 9_000
