"""Members' health, previews and incidents, as an operator meets them in Chromium and in the CLI."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.calls import Held
from tests.support.console_browser import PHONE
from tests.support.operator_browser import DESKTOP, operator_browser
from tests.support.patience import eventually
from tests.support.refund_desk import unique
from tests.support.swarm import fresh
from venire.limits import MAX_TRACE
from venire_client import Abstain, Answer, Source
from venire_client.v1 import incidents_pb2, oversight_pb2

pytestmark = pytest.mark.full
STALE = "no longer what you previewed"


@pytest.fixture(scope="module")
def _operator(browser, tmp_path_factory):
    with operator_browser(browser, tmp_path_factory.mktemp("oversight") / "cluster") as operator:
        yield operator


@pytest.fixture
def operator(_operator):
    _operator.swarm.say("4")
    _operator.page.set_viewport_size(DESKTOP)
    yield _operator
    for incident in _operator.call(incidents_pb2.ListIncidentsRequest()).incidents:
        _operator.take(incident.id, "dismiss")


def shows_health(operator, member, state, cause=""):
    request = oversight_pb2.ListMemberRecordsRequest(member=member, with_health=True)
    eventually(lambda: operator.call(request).records[0].health.state == state, f"{member} to be {state}", 30)
    operator.open("/swarm")
    row = operator.page.get_by_role("row").filter(has=operator.page.locator(f'a[href="/swarm/{member}"]'))
    expect(row.locator(".tag")).to_have_text(state)
    row.get_by_role("link", name=member, exact=True).click()
    operator.sees(cause)


def test_a_dead_endpoint_and_a_dead_sidecar_are_failing(operator):
    operator.ask(panel="mixed", wait_for_all=True)
    shows_health(operator, "chat", "failing", "Could not connect to the endpoint")
    assert "failing: The last call to its agent failed" in operator.cli("member", "record", "chat")
    operator.swarm.cluster.kill("chat")
    try:
        shows_health(operator, "chat", "failing", "cannot be reached")
    finally:
        operator.swarm.cluster.restart("chat")


def test_an_agent_that_raises_is_failing_and_one_that_abstains_is_not(operator):
    operator.swarm.replies |= {"d": lambda _: 1 / 0, "e": Abstain("I lack the facts.")}
    operator.ask(3, wait_for_all=True)
    shows_health(operator, "d", "failing", "The agent raised ZeroDivisionError.")
    shows_health(operator, "e", "abstaining", "gave no answer")
    operator.swarm.say("4")
    operator.ask(wait_for_all=True)
    shows_health(operator, "d", "recovered", "It missed a recent round")


def test_an_agent_that_hangs_is_failing_though_no_round_waits_for_it(operator):
    began = time.monotonic()
    operator.ask(20, wait_for_all=True)  # as many as a sidecar times, so its slowest reply is among them
    longer_than_any_s = time.monotonic() - began
    with Held("4") as operator.swarm.replies["e"]:
        operator.swarm.replies["d"] = lambda _: time.sleep(2 * longer_than_any_s) or "4"
        assert [one.unheard for one in operator.ask(3)] == [{"e": "not_needed"}] * 3
        shows_health(operator, "e", "failing", "It seems to hang")


def test_drift_shows_and_the_chart_names_both_accuracies(operator):
    topic = unique("tolls")
    probes = [oversight_pb2.Probe(topic=topic, question={"text": fresh()}, answer="4") for _ in range(6)]
    operator.call(oversight_pb2.PutProbesRequest(probes=probes))
    operator.swarm.say(lambda query: "4" if query.memory_mode == "isolated" else "9")
    operator.call(oversight_pb2.RunProbesRequest())
    operator.open("/swarm")
    operator.sees("Isolated agreement 100% · accuracy 100% With memory agreement 100% · accuracy 0%")
    operator.swarm.replies["c"] = "9"
    operator.call(oversight_pb2.RunProbesRequest())
    shows_health(operator, "c", "drifting", f"the probes on {topic}")
    operator.call(oversight_pb2.RemoveProbesRequest(topic=topic))


def test_a_suspension_warns_first_and_leaves_no_failure_behind(operator):
    operator.ask(wait_for_all=True)
    operator.open("/swarm/d")
    operator.page.get_by_label("Reason").fill("It miscounts.")
    operator.cli("member", "suspend", "c")
    operator.press("Suspend")
    operator.sees(STALE)
    warned = operator.cli("member", "suspend", "d", "--dry-run")
    assert re.findall(r"Panel '(\w+)'.*?(escalate|can now bear)", warned) == [
        ("default", "escalate"),
        ("four", "escalate"),
    ]
    operator.open("/swarm/d")
    operator.sees("Once d is suspended: Panel 'default' still needs 4 of 5, with c, d suspended: its rounds")
    assert operator.ask(wait_for_all=True)[0].unheard == {"c": "suspended"}
    operator.open("/swarm/c")
    operator.press("Reinstate")
    operator.sees("operator reinstated it")
    expect(operator.page.locator(".seats a").last).to_have_class("suspended")
    shows_health(operator, "c", "answering")


def test_a_step_is_taken_only_as_it_was_previewed_and_only_once(operator):
    incident = operator.report(operator.remember())
    operator.open(f"/incidents/{incident}")
    operator.press("Dismiss")
    operator.sees("1 entry", "#step")
    unseen = operator.remember()
    assert operator.report(unseen) == incident
    operator.press("Confirm dismiss")
    operator.sees(STALE, "#step")
    assert operator.state(unseen) == "quarantined"

    operator.press("Preview remove")
    operator.sees(unseen.text, "#step")
    previewed = re.search(r"--previewed (\w+)", operator.cli("incidents", "remove", incident, "--dry-run"))[1]
    operator.press("Confirm remove")
    operator.sees("Remove, by operator")
    assert STALE in operator.cli("incidents", "remove", incident, "--previewed", previewed, status=1)
    acts = operator.call(incidents_pb2.GetIncidentRequest(incident_id=incident)).incident.acts
    assert [act.step for act in acts] == ["quarantine", "quarantine", "remove"]

    operator.press("Undo")
    operator.sees("Undo this?", "#step")
    operator.take(incident, "freeze")
    operator.press("Confirm undo")
    operator.sees(STALE, "#step")


@pytest.mark.parametrize("change", ["quarantine", "correct"])
def test_a_change_does_not_reach_a_descendant_that_its_preview_lacked(operator, change):
    origin = operator.remember()
    operator.open(f"/memory/{origin.id}?do={change}")
    child = operator.remember("b", text=origin.text, derives_from=[origin])
    operator.page.locator(".preview textarea").fill(origin.text.replace("4 euros", "6 euros"))
    operator.press(f"{change} 1 entry")
    operator.sees(STALE)
    assert [operator.state(origin), operator.state(child)] == ["live"] * 2


def test_a_closed_incident_has_its_cause_and_a_released_entry_is_contained_again(operator):
    entry = operator.remember()
    operator.take(incident := operator.report(entry), "remove")
    operator.swarm.say(False)
    operator.open(f"/incidents/{incident}")
    operator.press("Preview close")
    expect(operator.page.get_by_label("An accident")).to_be_checked()
    operator.page.get_by_label("An attack").check()
    operator.press("Confirm close")
    operator.sees("Close as an attack")

    operator.open(f"/memory/{entry.id}?do=release")
    operator.sees("found this entry false, and is closed")
    operator.press("Release 1 entry")
    operator.sees("that was released by hand")
    operator.open(f"/incidents/{incident}")
    operator.page.get_by_role("link", name="Contain it again").click()
    operator.press("Quarantine 1 entry")
    expect(operator.page.get_by_role("link", name="Release", exact=True)).to_be_visible()

    assert "found this entry false, and is closed" in operator.cli("memory", "release", entry.id)
    assert operator.state(entry) == "live"
    assert "was released by hand" in operator.cli("incidents", "show", incident)
    assert "was released by hand" not in operator.cli("incidents", "report", entry.id)
    assert operator.state(entry) == "quarantined"


def test_a_preview_lists_every_round_that_relied_on_the_entry_or_a_descendant(operator):
    origin = operator.remember()
    child = operator.remember("b", text=origin.text, derives_from=[origin])
    rounds = []
    for entry in (origin, child):
        operator.swarm.say(Answer("4", [entry.citation]))
        rounds += [one.round_id for one in operator.ask(6)]
    for _ in range(MAX_TRACE + 1):
        operator.swarm.app.trace(origin)
    operator.open(f"/memory/{origin.id}?do=quarantine")
    operator.page.get_by_text("and 4 more").click()
    expect(operator.page.locator('.preview a[href^="/rounds/"]:visible')).to_have_text(
        [name[:12] for name in reversed(rounds)]
    )
    listed = operator.cli("memory", "quarantine", origin.id, "--dry-run")
    assert (all(name[:12] in listed for name in rounds), operator.state(origin)) == (True, "live")


@pytest.mark.parametrize(("step", "word"), [("freeze", "frozen"), ("lockdown", "locked down")])
def test_a_freeze_or_a_lockdown_is_not_called_a_quarantine(operator, step, word):
    sound = operator.remember("b")
    operator.take(operator.report(operator.remember()), step)
    operator.open(f"/memory/{sound.id}")
    expect(operator.page.locator(".over .tag").first).to_have_text(word)
    operator.sees("The entry itself is not in quarantine")
    expect(operator.page.get_by_role("link", name="Release", exact=True)).to_have_count(0)
    assert f"{word}, unverified" in operator.cli("memory", "trace", sound.id)
    (ruling,) = (one for one in operator.swarm.app.recall(sound.text).blocked if one.entry_id == sound.id)
    assert (ruling.reason, word in ruling.notes[0]) == ("quarantined", True)


def test_a_correction_that_the_policy_refuses_has_no_form(operator):
    entry = operator.remember(source=Source.retrieval("https://rates.example/now"), namespace="rates")
    operator.open(f"/memory/{entry.id}?do=correct")
    operator.sees("needs a source of authority 0.995")
    expect(operator.page.locator("textarea")).to_have_count(0)


def test_an_entry_s_text_has_the_width_of_a_phone(operator):
    entry = operator.remember(text=f"The ferry {unique()} leaves the north pier at noon, except in winter.")
    operator.page.set_viewport_size(PHONE)
    for query in ("", "?do=quarantine"):
        operator.open(f"/memory/{entry.id}{query}")
        assert operator.page.locator("h1").bounding_box()["width"] > 0.85 * PHONE["width"]
        assert operator.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
