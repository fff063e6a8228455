"""Members of a real cluster go down and come back. Five sit, and four must agree."""

import asyncio
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import Mock

import pytest

from tests.support.audit_log import audit
from tests.support.calls import PATIENCE_S, Held, log_events
from tests.support.doctor import doctor, said
from tests.support.metrics import Scrape
from tests.support.outages import absent, broken, checked, down, times_asked
from tests.support.patience import eventually
from tests.support.refund_desk import Desk, blocked, unique
from tests.support.swarm import run_swarm, write_cluster
from tests.support.webhook_receiver import Receiver
from venire.attest.envelope import digest
from venire.attest.roster import COORDINATOR
from venire.cluster.membership import rotate
from venire.consensus.terms import Confirm
from venire.coordinator.presence import WATCH_EVERY_S
from venire.coordinator.rounds.ballots import BallotCollector
from venire.coordinator.rounds.committee import CommitteeSelector
from venire.errors import RefusedError
from venire.limits import MAX_HEARINGS_AT_ONCE
from venire.rounds.hearings import plan_hearing, require_replaceable

pytestmark = pytest.mark.full  # slow: it kills and starts processes
HEALS = "ask_again_within_s = 600"


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    with run_swarm(write_cluster(tmp_path_factory.mktemp("five") / "cluster", voters="abcde")) as running:
        yield running


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


def verify(desk, *replies, **options):
    if replies:
        desk.swarm.say(*replies)
    return desk.swarm.app.verify(f"Order {unique()} has shipped.", panel=desk.panel, **options)


def ended(swarm, escalation):
    swarm.app.wait_for_resolution(escalation, PATIENCE_S)
    return swarm.app.collect(escalation.request_id)


def logged(swarm, event, result):
    events = log_events(swarm.layout, COORDINATOR)
    return [one for one in events if (one["event"], one.get("round_id")) == (event, result.round_id)]


def test_a_member_that_returns_within_the_deadline_is_heard_and_nothing_escalates(five):
    desk = Desk(five, "retry_for_s = 30")
    five.say(True)
    with ThreadPoolExecutor() as threads:
        with down(five, "d", "e"):
            asking = threads.submit(verify, desk)
            eventually(lambda: len(five.queries) == 3)
        result = asking.result(PATIENCE_S)
    assert (result.supported, result.asked_again) == (True, 0)
    assert set(times_asked(five, result).values()) == {1}


def test_a_hundred_guarded_calls_see_an_outage_through_with_one_alert(five, receiver):
    desk = Desk(five, HEALS, 'notify = ["ops"]', receiver.contact("ops"))
    refund = desk.guard(wait_s=2 * PATIENCE_S, wait_for_all=False)
    five.say(True)
    with ThreadPoolExecutor(100) as threads, Held(True) as held:
        with down(five, "d", "e"):
            calls = [threads.submit(refund, cents) for cents in range(100)]
            eventually(lambda: len(desk.open_escalations()) == 100)
            began = receiver.take("ops").json
            five.replies |= {"d": held, "e": held}
        held.wait_until_asked(2)
        assert len({query.round_id for name, query in five.queries if name in "de"}) <= MAX_HEARINGS_AT_ONCE
        held.release()
        assert [call.result(2 * PATIENCE_S) for call in calls] == list(range(100))
    assert sorted(desk.paid) == list(range(100))
    assert desk.open_escalations() == []
    asked = [(name, query.round_id) for name, query in five.queries]
    assert len(asked) == len(set(asked))
    assert (began["type"], began["data"]["members"]) == ("outage.began", ["d", "e"])
    over = receiver.take("ops").json
    assert (over["type"], over["data"]["healed"], over["data"]["left"]) == ("outage.ended", 100, 0)
    assert receiver.queue("ops").empty()


def test_an_outage_is_told_when_it_widens_and_lasts_while_its_agents_raise(tmp_path, receiver):
    def told():
        alert = receiver.take("ops").json
        return alert["type"], alert["data"]["members"], alert["data"]["left"]

    with run_swarm(write_cluster(tmp_path / "cluster")) as swarm:
        desk = Desk(swarm, HEALS, 'notify = ["ops"]', receiver.contact("ops"))
        first = verify(desk, True, True, broken, broken, wait_for_all=True)
        findings = doctor(swarm.layout.root)
        assert "failure: It is failing. The last call to its agent failed." in said(
            findings, "reachability", "c"
        )
        assert said(findings, "reachability", "c", "ok") == said(findings, "reachability", "a") == ""
        assert told() == ("outage.began", ["c", "d"], 0)
        rounds = [first, *(verify(desk, True, broken, broken, broken, wait_for_all=True) for _ in range(2))]
        assert told() == ("outage.widened", ["b", "c", "d"], 0)

        with absent(swarm, *"bcd"):  # agents that connect anew get their second try
            pass
        assert swarm.cli("escalations", "ask-again", "--failed", "--yes").returncode == 0
        eventually(lambda: not any(desk.round(one.round_id).certificate.awaited for one in rounds))
        event, _, left = told()
        assert (event, left > 0) == ("outage.reminder", True)
        time.sleep(3 * WATCH_EVERY_S)
        assert receiver.queue("ops").empty()

        assert verify(desk, True, wait_for_all=True).supported
        assert told() == ("outage.ended", ["b", "c", "d"], 3)
        assert said(doctor(swarm.layout.root), "reachability") == ""


def test_a_round_that_will_heal_says_whom_it_waits_for_and_later_that_it_was_asked_again(five, caplog):
    def awaiting():
        return Scrape(five.layout)("venire_escalations_awaiting_members", panel=desk.panel)

    desk = Desk(five, HEALS)
    with absent(five, "d", "e"):
        five.say(True)
        error = blocked(desk.guard(wait_s=0.1), 1)
        round_id = error.decision.round_id
        for text in (str(error), caplog.text):
            assert "waits for d, e to come back, or for an operator" in text
        shown = five.cli("show", round_id).stdout
        assert "It waits for d, e." in shown and "until an operator" not in shown
        listed = json.loads(five.cli("escalations", "list", "--json").stdout)
        assert [one["awaited"] for one in listed if one["id"] == round_id] == [["d", "e"]]
        assert "waits for d, e to come back" in five.cli("escalations", "list").stdout
        eventually(lambda: awaiting() == 1)
    assert ended(five, error.decision).supported
    eventually(lambda: awaiting() == 0)
    assert "It had escalated, and was asked again" in five.cli("show", round_id).stdout


def test_ballots_stand_through_a_restart_and_the_record_checks(five, tmp_path):
    desk = Desk(five, HEALS)
    with down(five, "d", "e"):
        escalation = verify(desk, True)
        assert escalation.explanation == (
            "3 of 5 members answered, and 4 are needed. Failed: d, e (sidecar unreachable)."
        )
        five.replies |= dict.fromkeys("abc", False)
        five.cluster.kill(COORDINATOR)
    five.cluster.restart(COORDINATOR)
    resolution = five.app.wait_for_resolution(escalation, PATIENCE_S)
    assert (resolution.supported, resolution.by_panel, resolution.operator) == (True, True, "")
    before, after = checked(five, escalation), checked(five, resolution)
    assert after.certificate.replaces[0] == digest(before.bundle.envelope)
    assert before.certificate.ballots.items() < after.certificate.ballots.items()
    assert set(times_asked(five, escalation).values()) == {1}
    audit(five, "verify")
    audit(five, "export", escalation.round_id, "-o", tmp_path / "export.jsonl")
    (tmp_path / "certificate.json").write_bytes(resolution.certificate)
    for command in (("check", tmp_path / "certificate.json"), ("audit", "check", tmp_path / "export.jsonl")):
        done = five.cli(*command)
        assert done.returncode == 0, done.stderr


def test_without_the_settings_it_escalates_at_once_and_says_who_was_not_waited_for(five):
    desk = Desk(five)
    with down(five, "d", "e"), Held(True) as held:
        escalation = verify(desk, held)
    assert escalation.explanation == (
        "2 of 5 members gave no answer, so the round could not get the 4 that are needed, and stopped. "
        "Failed: d, e (sidecar unreachable). Not waited for: a, b, c."
    )
    assert f"venire escalations ask-again {escalation.round_id[:12]}" in escalation.advice


def test_members_that_return_and_disagree_leave_an_escalation_that_is_announced(five, receiver):
    desk = Desk(five, HEALS, 'notify = ["ops"]', receiver.contact("ops"))
    with absent(five, "d", "e"):
        escalation = verify(desk, True, True, True, False, False)
    told = receiver.take("ops", lambda one: one.json["type"] == "escalation.opened").json["data"]
    assert (told["round_id"], told["reason"]) == (escalation.round_id, "no_quorum")
    # An operator who read the first certificate has not seen the dissent.
    with pytest.raises(RefusedError, match="was asked again meanwhile"):
        five.operate(lambda operator: operator.resolve(checked(five, escalation), "supported"))
    assert desk.open_escalations() == [escalation.round_id]


def test_the_last_alert_counts_a_round_whose_members_differ_while_one_is_still_away(tmp_path, receiver):
    with run_swarm(write_cluster(tmp_path / "cluster")) as swarm, absent(swarm, "d"):
        desk = Desk(swarm, HEALS, 'notify = ["ops"]', receiver.contact("ops"))
        with absent(swarm, "c"):
            verify(desk, True, True, False, True)
            assert receiver.take("ops").json["type"] == "outage.began"
        over = receiver.take("ops", lambda one: one.json["type"] == "outage.ended").json["data"]
    assert (over["healed"], over["disagreed"]) == (0, 1)
    assert "for c, d any longer, unless its members differ. Still away: d." in over["happened"]


def test_an_escalation_that_the_failed_could_not_cure_awaits_nobody(five):
    with absent(five, "e"):
        escalation = verify(Desk(five, HEALS), True, True, False, False, True, wait_for_all=True)
    assert checked(five, escalation).certificate.awaited == ()


def test_an_operator_who_refuses_during_the_hearing_has_the_last_word(five):
    desk = Desk(five, HEALS)
    refund = desk.guard()
    with Held(True) as held:
        with absent(five, "d", "e"):
            five.say(True, True, True, held, held)
            escalation = blocked(refund, 1).decision
        held.wait_until_asked()
        five.resolve(escalation.round_id, None)
    with absent(five, "d", "e"):
        later = verify(desk, True)
    assert ended(five, later).supported
    assert (blocked(refund, 1).reason, desk.paid) == ("rejected", [])


def test_an_escalation_past_the_age_limit_is_left_to_a_person(five):
    desk = Desk(five, "ask_again_within_s = 0.5")
    with absent(five, "d", "e"):
        escalation = verify(desk, True)  # the sidecars wait longer than that for their agents
    (event,) = eventually(lambda: logged(five, "not_asked_again", escalation))
    assert "may be out of date" in event["problem"] and escalation.awaited == ()
    assert (desk.open_escalations(), set(times_asked(five, escalation))) == ([escalation.round_id], {*"abc"})


def test_a_member_that_was_frozen_past_the_deadline_is_heard_while_another_still_is(five):
    desk, frozen = Desk(five, HEALS, "deadline_s = 2"), [five.cluster.pid(name) for name in "de"]
    try:
        for pid in frozen:
            os.kill(pid, signal.SIGSTOP)
        escalation = verify(desk, True)
        assert "Failed: d, e (no reply by the deadline)" in escalation.explanation
        os.kill(frozen[0], signal.SIGCONT)
        assert ended(five, escalation).supported
    finally:
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
    assert times_asked(five, escalation)["d"] == 1


def test_an_agent_that_broke_is_asked_once_more_when_it_works_again(five):
    desk = Desk(five, HEALS)
    passing, lasting = (verify(desk, True, True, True, broken, broken) for _ in range(2))
    assert "Failed: d, e (agent broke or ran out of time)." in passing.explanation

    def breaks_on_one(query):
        return broken(query) if query.round_id == lasting.round_id else True

    def both_were_heard():
        verify(desk, wait_for_all=True)  # which shows the agents at work
        return not any(desk.round(one.round_id).certificate.awaited for one in (passing, lasting))

    five.replies |= dict.fromkeys("de", breaks_on_one)
    eventually(both_were_heard)
    assert ended(five, passing).supported
    why, advice = desk.round(lasting.round_id).explanation()
    assert "more than once" in why
    assert (
        f"not put to them again by itself, so then run `venire escalations ask-again {lasting.round_id[:12]}`"
        in advice
    )
    assert times_asked(five, lasting) == {"a": 1, "b": 1, "c": 1, "d": 2, "e": 2}


def test_an_agent_that_left_between_its_ballot_and_its_confirmation_confirms_on_its_return(tmp_path):
    layout = write_cluster(tmp_path / "cluster", policy=f'confirm = "required"\nquorum = 4\n{HEALS}')
    answered = []

    def serve(name, reply):
        client = swarm.client(name)
        client.agent(lambda query: answered.append(name) or reply(query), confirm=lambda *_: True)
        return client

    with run_swarm(layout, serve=()) as swarm, Held("Go back") as held, ThreadPoolExecutor() as threads:
        leaving = {"a": serve("a", lambda _: "Undo it"), "b": serve("b", lambda _: "Revert")}
        serve("c", lambda _: "Roll back"), serve("d", held)
        asking = threads.submit(swarm.app.ask, "What now?")
        eventually(lambda: Scrape(layout)("venire_member_reply_seconds_count") == 3)
        for client in leaving.values():
            client.close()
        eventually(lambda: not any(Scrape(layout, name)("venire_agent_streams") for name in leaving))
        held.release()
        escalation = asking.result(PATIENCE_S)
        assert "Failed before confirming: a, b." in escalation.explanation
        # With confirmations off, the judge would decide over what c and d signed.
        earlier = checked(swarm, escalation)
        panel = replace(earlier.certificate.policy.panel, confirm=Confirm.OFF)
        lax = replace(earlier.certificate.policy, panel=panel)
        with pytest.raises(RefusedError, match="takes no confirmations now"):
            plan_hearing(earlier, lax, layout.read_roster(), (), time.time(), by_operator=True)
        for name in leaving:
            serve(name, lambda _: "Do nothing")
        assert (ended(swarm, escalation).basis, sorted(answered)) == ("confirmed", list("abcd"))


def test_a_suspension_drops_no_ballot_and_gives_no_second_vote(five):
    desk = Desk(five, HEALS)
    with absent(five, "d", "e"):
        escalation = verify(desk, True, True, False, True, True)
        assert five.cli("member", "suspend", "c", "--reason", "Odd.").returncode == 0
    try:
        (event,) = eventually(lambda: logged(five, "not_asked_again", escalation))
    finally:
        assert five.cli("member", "reinstate", "c").returncode == 0
    assert "c cast a ballot, and has since been suspended" in event["problem"]
    assert five.cli("escalations", "ask-again", escalation.round_id).returncode == 0
    assert (ended(five, escalation).dissenters, times_asked(five, escalation)["c"]) == (("c",), 1)


def test_a_round_that_suspensions_held_up_says_so_and_is_found_with_the_failed(five):
    desk = Desk(five, HEALS)
    try:
        for name in "de":
            assert five.cli("member", "suspend", name, "--reason", "Odd.", "--yes").returncode == 0
        escalation = verify(desk, True)
    finally:
        for name in "de":
            five.cli("member", "reinstate", name)
    assert "`venire member reinstate`" in escalation.advice
    assert f"ask-again {escalation.round_id[:12]}" in escalation.advice
    assert five.cli("escalations", "ask-again", "--failed", "--panel", desk.panel, "--yes").returncode == 0
    assert ended(five, escalation).supported


def test_a_hearing_is_void_if_the_round_expired_or_lost_a_ballot_during_it(five):
    desk = Desk(five, "expire_after_s = 600")
    earlier = checked(five, verify(desk, True, True, False, broken, broken, wait_for_all=True))
    expires_at = earlier.certificate.expires_at

    def without(member):
        return replace(earlier, ballots={m: b for m, b in earlier.ballots.items() if m != member})

    require_replaceable(earlier, without("e"), expires_at - 1)
    with pytest.raises(RefusedError, match="has expired"):
        require_replaceable(earlier, earlier, expires_at)
    with pytest.raises(RefusedError, match="c cast a ballot"):
        require_replaceable(earlier, without("c"), expires_at - 1)


def test_a_hearing_that_is_cut_short_leaves_its_members_answering(five):
    earlier = checked(five, verify(Desk(five), True, True, True, broken, broken, wait_for_all=True))
    certificate, roster, link = earlier.certificate, five.layout.read_roster(), Mock()
    link.member.id = "d"

    async def cut_short():
        parts = earlier.query, certificate.query_digest, earlier.matter.question, certificate.policy, roster
        collector = BallotCollector(*parts, None, CommitteeSelector())
        links = Mock(to=lambda _: {"d": link})
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(collector.hold(b"q", links, None, lambda _: b"r", resumed=True), 0.1)
        await asyncio.sleep(0.1)

    asyncio.run(cut_short())
    assert [call[0] for call in link.method_calls] == ["ask", "forget"]


def test_a_round_that_heals_keeps_its_place_in_the_pages(five):
    desk = Desk(five, HEALS)
    with absent(five, "d", "e"):
        first = verify(desk, True)
        second = verify(desk, True, False, None, True, True, wait_for_all=True)
        five.say(True)
    assert ended(five, first).supported
    assert [one.certificate.round_id for one, _ in desk.stored()] == [first.round_id, second.round_id]


def test_an_answer_under_a_replaced_key_is_neither_counted_nor_dropped(five):
    """It changes the roster, so it comes last."""
    escalation = verify(Desk(five), True, True, True, broken, broken, wait_for_all=True)
    rotate(five.layout, "a")
    command = ("escalations", "ask-again", escalation.round_id, "--dry-run")
    eventually(lambda: "a cast a ballot, and has since been" in five.cli(*command).stderr)
