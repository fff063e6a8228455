"""What an operator is told of a panel that has a suspended member."""

from types import SimpleNamespace

import pytest

from venire.consensus.terms import Panel
from venire.coordinator.rounds.committee import CommitteeSelector

ROSTER = SimpleNamespace(voters=dict.fromkeys("abcd"), members=["app", *"abcd"])


@pytest.mark.parametrize(
    ("callers", "effect"),
    [
        (("*",), "its rounds now escalate when a or b or c asks."),
        (("a", "b"), "its rounds now escalate."),
        (("app",), "it can now bear 0 more silent or dissenting, down from 1."),
    ],
)
def test_a_warning_names_the_callers_if_it_holds_only_for_some(callers, effect):
    selector = CommitteeSelector()
    selector.set_suspended(frozenset("d"))
    [warning] = selector.warnings(Panel("p", callers=callers), ROSTER)
    assert f"with d suspended: {effect}" in warning
