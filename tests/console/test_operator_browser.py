"""What the console tells an operator when things change under them, in headless Chromium."""

import os
import signal

import pytest
from playwright.sync_api import expect

from tests.support.console_browser import PHONE, in_thread, sign_in
from tests.support.console_visitor import Visitor, audited, escalate
from tests.support.label_desk import LabelDesk
from tests.support.patience import eventually
from tests.support.refund_desk import Desk, unique
from venire.attest.roster import COORDINATOR
from venire.cluster import membership
from venire_client import Source

pytestmark = pytest.mark.full


@pytest.fixture
def colleague(served):
    membership.add_operator(served.layout, name := unique("op"))
    return name


def test_on_a_phone_the_action_stays_in_view_and_the_button_says_what_it_signs(served, page):
    desk = Desk(served)
    round_id = desk.escalate(evidence={"order": "A line.\n" * 40}).round_id
    page.set_viewport_size(PHONE | {"height": 420})  # as with the keyboard up
    page.goto(f"{served.url}/rounds/{round_id}")
    page.get_by_role("radio", name="Signs the claim as refuted").check()
    expect(page.get_by_role("button", name="Sign and refuse")).to_be_visible()
    page.get_by_role("radio", name="Approve").check()
    (button := page.get_by_role("button", name="Sign and approve")).scroll_into_view_if_needed()
    at_stake = page.get_by_role("group", name="What you are deciding")
    expect(at_stake).to_be_in_viewport(ratio=0.99)
    expect(at_stake).to_contain_text('refund {"cents": 420')
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    button.click()
    expect(page.get_by_role("heading", name="Approved by operator")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="The action has not run yet")).to_be_visible()
    assert desk.guard()(420) == 420
    expect(page.get_by_role("heading", name="The action ran")).to_be_visible()


def test_an_open_page_says_when_its_approval_lapses(served, page):
    page.goto(f"{served.url}/rounds/{Desk(served, 'approval_ttl_s = 4').escalate().round_id}")
    page.get_by_role("radio", name="Approve").check()
    page.get_by_role("button", name="Sign and approve").click()
    expect(page.get_by_role("heading", name="Approved by operator")).to_be_visible()
    expect(page.get_by_text("The approval lapsed unused")).to_be_visible(timeout=20_000)


def test_when_a_colleague_settles_first_the_page_says_who_did_what_and_keeps_the_draft(
    served, page, colleague
):
    escalation = escalate(served, answer_type="number")
    page.set_viewport_size(PHONE)
    page.goto(f"{served.url}/rounds/{escalation.round_id}")
    page.keyboard.type("wplenty")
    page.get_by_label("Note").fill("I rang the depot.")
    page.get_by_role("button", name="Sign and send").click()
    expect(page.get_by_role("alert")).to_contain_text("no answer of the type number")
    expect(page.get_by_label("Your answer")).to_have_value("plenty")
    in_thread(served.resolve, escalation.round_id, "5", "Counted.", colleague)
    expect(page.get_by_role("heading", name=f"Resolved by {colleague}")).to_be_in_viewport()
    escalate(served)
    with page.expect_response("**/pulse*"):
        pass
    expect(page.get_by_role("alert")).to_have_text("This round was settled while you had it open.")
    expect(page.locator("#draft").get_by_label("Your answer")).to_have_value("plenty")
    expect(page.locator("#draft").get_by_label("Note")).to_have_value("I rang the depot.")


def test_when_a_colleague_settles_a_review_item_first_the_page_says_so_and_keeps_the_draft(
    served, page, colleague
):
    fact = f"The pallet {unique()} weighs"
    served.app.remember(f"{fact} 30 kg.", source=Source.tool("scales"))
    served.clients["a"].remember(f"{fact} 14 kg.", source=Source.tool("label"))
    page.set_viewport_size(PHONE)
    page.goto(f"{served.url}/review")
    page.get_by_role("link", name=fact).click()
    page.get_by_text("The first is true").click()
    page.get_by_label("Note").fill("I weighed it.")
    with Visitor(served.layout, served.url) as other:
        other.sign_in(other.key(colleague))
        other.act(page.url.removeprefix(served.url), answer="second")
    expect(page.get_by_role("heading", name=f"Settled by {colleague}")).to_be_in_viewport()
    expect(page.get_by_role("alert")).to_have_text("This left the review queue while you had it open.")
    expect(page.locator("#draft")).to_contain_text("You had picked: The first is true")
    expect(page.locator("#draft").get_by_label("Note")).to_have_value("I weighed it.")


def test_when_a_drawn_round_is_labelled_first_the_draft_becomes_a_correction(served, page):
    desk = LabelDesk(served, "review_sample = 1.0")
    result = desk.ask("12", answer_type="number")
    page.goto(f"{served.url}/rounds/{result.round_id}")
    page.keyboard.type("w13")
    in_thread(desk.label, result, "12")
    expect(page.get_by_role("heading", name="The consensus was right: labelled by")).to_be_in_viewport()
    expect(page.get_by_label("The true answer")).to_have_value("13")
    expect(page.get_by_label("Write another answer")).to_be_checked()
    page.get_by_role("button", name="Sign the label").click()
    expect(page.get_by_role("heading", name="The consensus was wrong")).to_be_visible()


def test_a_page_signs_nothing_for_an_operator_who_signed_in_from_another_tab(served, page, colleague):
    escalation = escalate(served)
    page.goto(f"{served.url}/rounds/{escalation.round_id}")
    page.keyboard.type("2nCounted twice.")
    sign_in(page.context.new_page(), served, colleague)
    page.get_by_role("button", name="Sign and send").click()
    expect(page.locator("form .problem")).to_contain_text(
        f"{colleague} has signed in since. Nothing was signed"
    )
    assert [kind for kind, _ in in_thread(audited, served, colleague)] == ["console.sign_in"]
    page.get_by_role("button", name=f"Continue as {colleague}").click()
    expect(page.locator(".me b")).to_have_text(colleague)
    page.get_by_role("button", name="Sign and send").click()
    resolution = served.app.wait_for_resolution(escalation)
    assert (resolution.operator, resolution.answer, resolution.note) == (colleague, "5", "Counted twice.")


def test_a_hung_coordinator_gets_a_notice_that_goes_when_it_answers(served, page):
    escalation = escalate(served)
    page.goto(f"{served.url}/rounds/{escalation.round_id}")
    page.keyboard.press("1")
    os.kill(pid := served.cluster.pid(COORDINATOR), signal.SIGSTOP)
    try:
        page.get_by_role("button", name="Sign and send").click()
        expect(page.get_by_role("status")).to_contain_text("The coordinator is not answering")
        expect(page.get_by_role("alert")).to_contain_text("This may still take effect")
    finally:
        os.kill(pid, signal.SIGCONT)
    expect(page.get_by_role("heading", name="Resolved by operator")).to_be_visible()
    expect(page.get_by_role("status")).to_be_hidden()
    served.say("4")
    assert eventually(lambda: not served.app.ask(unique(), wait_for_all=True).unheard)
