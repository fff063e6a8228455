"""Asking again and rejecting many, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.calls import PATIENCE_S, Held
from tests.support.console_browser import PHONE, in_thread
from tests.support.outages import escalate_by_failure
from tests.support.patience import eventually
from tests.support.refund_desk import Desk

pytestmark = pytest.mark.full


def test_asking_again_by_filter_leaves_alone_what_came_after_the_preview(served, page):
    desk = Desk(served)
    split, failed = desk.escalate(), [escalate_by_failure(desk) for _ in range(2)]
    page.get_by_role("link", name="Ask again or reject many").click()
    page.get_by_label("Panel").select_option(desk.panel)
    page.get_by_label("Cause").select_option("members failed")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("[data-row]")).to_contain_text(["would ask c, d"] * 2)
    later = escalate_by_failure(desk)
    served.say(True)
    page.get_by_role("button", name="Ask 2 rounds again").click()
    for one in failed:
        assert served.app.wait_for_resolution(one, PATIENCE_S).by_panel
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    assert sorted(in_thread(desk.open_escalations)) == sorted([split.round_id, later.round_id])


def test_rejecting_many_on_a_phone_says_which_had_changed(served, page):
    desk = Desk(served)
    kept, rejected = (escalate_by_failure(desk) for _ in range(2))
    page.set_viewport_size(PHONE)
    page.goto(f"{served.url}/escalations?panel={desk.panel}")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    in_thread(served.resolve, kept.round_id, "supported")
    page.get_by_label("These rejections are final").check()
    page.get_by_label("Note").fill("Too late.")
    page.get_by_role("button", name="Sign 2 rejections").click()
    expect(page.get_by_role("alert")).to_contain_text(
        f"Rejected: 1. Left as they are: 1. {kept.round_id[:12]}"
    )
    assert served.app.wait_for_resolution(kept).supported
    assert served.app.wait_for_resolution(rejected).note == "Too late."


def test_one_round_is_asked_again_from_its_page_which_then_says_so(served, page):
    page.goto(f"{served.url}/rounds/{escalate_by_failure(Desk(served)).round_id}")
    served.say(True)
    page.get_by_role("button", name="Ask again").click()
    expect(page.get_by_role("heading", name="It had escalated, and closed itself")).to_be_visible()


def test_a_page_says_when_asking_again_brought_no_consensus(served, page):
    page.goto(f"{served.url}/rounds/{escalate_by_failure(Desk(served)).round_id}")
    being_asked = page.get_by_role("heading", name="It is being asked again")
    with Held(False) as held:
        served.say(held)
        page.get_by_role("button", name="Ask again").click()
        expect(being_asked).to_be_visible()
        page.get_by_label("Note").fill("Kept.")
    expect(page.get_by_role("alert")).to_contain_text("Asking again brought no consensus")
    expect(being_asked).to_be_hidden()
    expect(page.get_by_label("Note")).to_have_value("Kept.")
    page.get_by_role("radio", name="Reject").check()
    page.get_by_role("button", name="Sign and reject").click()
    expect(page.get_by_role("heading", name="Rejected by operator")).to_be_visible()


def test_a_decision_is_not_signed_on_ballots_that_the_operator_has_not_seen(served, page):
    desk = Desk(served)
    round_id = escalate_by_failure(desk).round_id
    page.goto(f"{served.url}/rounds/{round_id}")
    served.say(False)
    assert (
        served.cli("escalations", "ask-again", round_id, "--no-wait", "--operator", "operator").returncode
        == 0
    )
    eventually(lambda: in_thread(desk.round, round_id).certificate.replaces)
    page.get_by_role("radio", name="Reject").check()
    page.get_by_role("button", name="Sign and reject").click()
    expect(page.get_by_role("alert")).to_contain_text("has other ballots now")
    assert in_thread(desk.open_escalations) == [round_id]


def test_the_inbox_tells_those_that_wait_for_members_from_those_for_a_person(served, page):
    desk = Desk(served, "ask_again_within_s = 600")
    failed = escalate_by_failure(desk)
    page.goto(served.url)
    row = page.locator(f".urgent [href='/rounds/{failed.round_id}']")
    expect(row).to_contain_text("waits for c, d to come back")
    expect(page.locator("[data-live]")).to_contain_text("asked again when they return: 1. For a person")
    asked = in_thread(served.cli, "escalations", "ask-again", failed.round_id, "--operator", "operator")
    assert asked.returncode == 0, asked.stderr
    expect(row).not_to_contain_text("waits for")
    expect(page.locator("[data-live]")).to_contain_text("for a person to settle, the oldest first")
    in_thread(served.resolve, failed.round_id, None)
