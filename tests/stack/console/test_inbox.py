"""Approvals, contradictions and names, with two people at once."""

import pytest
from playwright.sync_api import expect

from tests.harness.browser import ASKS, downloaded_rows, go, look, open_from_menu, press, submit
from tests.harness.phrases import believed, eventually, reaches, state


@pytest.fixture
def agent(stack, cortex, receiver):
    cortex.configure(daily_ticks=0)
    cortex.load_predicates("contracts")
    for name in ("send_invoice", "send_reminder"):
        cortex.declare_operation(name, adapter="webhook", url=receiver.url)
    cortex.set_policy(ASKS)
    with stack.acting_as(cortex, "agent", name="billing-agent") as made:
        yield made


def rent(cortex, origin, value, **period):
    words = f"The rent under Lease 17 is {value}."
    claim = {"subject": "Lease 17", "predicate": "rent", "value": value, "valid_from": "2026-01-01", **period}
    return cortex.send(origin=origin, occurred_at="2026-01-01", text=words, claims=[claim]).claims[0]


def test_150_approvals_have_a_total_pages_and_filters_and_keep_ones_place(cortex, agent, visit):
    for n in range(150):
        agent.propose("send_reminder" if n % 10 else "send_invoice", {"lease": n}, f"Lease {n} is due.")
    eventually(lambda: cortex.overview(after="head").approvals == 150)
    page = visit()
    open_from_menu(page, "Inbox 150")
    page.get_by_role("link", name="Next page").click()
    expect(page.locator(".pager")).to_have_text("21–40 of 150")
    card = page.locator("article", has_text="Lease 33 is due")
    card.get_by_role("link", name="Why").click()
    expect(page.locator("h1")).to_have_text("Why")
    press(page, "Back")
    expect(card).to_be_in_viewport()
    page.get_by_label("Operation").select_option("send_invoice")
    expect(page.locator("article")).to_have_count(15)
    page.get_by_role("searchbox").fill("lease 14")
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_contain_text("Lease 140")
    open_from_menu(page, "Actions")
    look(page, "actions")
    assert len(downloaded_rows(page, "Export CSV")) == 151


def test_an_approval_shows_its_real_state_to_both_people(cortex, agent, receiver, visit):
    premise, _ = rent(cortex, "contract", "2100 EUR"), rent(cortex, "crm", "2000 EUR")
    given = {"to": "Larkspur\u202e", "cents": 210_000, "month": "5", "reference": 2**53 + 1}
    action = agent.propose("send_invoice", given, "The rent for May is due.", premises=[premise]).id
    reaches(cortex, action, "awaiting_approval")
    anna, boris = visit(), visit("Boris")
    for page in (anna, boris):
        go(page, "inbox")
    expect(anna.locator(".arguments dd")).to_have_text(
        [r'"Larkspur\u{202e}"', "210000", '"5"', str(2**53 + 1)], use_inner_text=True
    )
    expect(anna.locator(".expiry")).to_contain_text("3 days left")
    expect(anna.locator(".premise.troubled")).to_contain_text("disputed")
    look(anna, "approval")

    press(anna, "Edit")
    submit(anna, {"cents": "200000", "Reason": "Only what both sides agree on."})
    old, new = (boris.locator("article").nth(n) for n in range(2))
    expect(old).to_contain_text("Rejected · Anna")
    expect(old.get_by_role("button")).to_have_count(0)
    cortex.pause("Month end.")
    press(new, "Approve")
    submit(boris)
    expect(new).to_contain_text("It runs when effects are resumed.")
    expect(new.get_by_role("button")).to_have_text(["Withdraw"])
    look(boris, "approved")
    go(anna, "inbox", tab="approvals")
    anna.get_by_role("link", name="See those that wait").click()
    anna.get_by_role("link", name="send_invoice").click()
    expect(anna.locator(".arguments")).to_contain_text(str(2**53 + 1))
    press(anna, "Withdraw")
    submit(anna, {"Reason": "They have paid."})
    expect(new).to_contain_text("They have paid.")

    cortex.resume()
    receiver.reply = lambda: (400, {"error": "no such tenant"})
    agent.propose("send_reminder", {"to": "Nobody"}, "A reminder.")
    press(boris.locator("article", has_text="A reminder."), "Approve")
    submit(boris)
    open_from_menu(boris, "Files")
    expect(boris.locator(".toast.bad")).to_contain_text("send_reminder, which you approved: failed.")
    assert [body["arguments"] for _, body in receiver.requests] == [{"to": "Nobody"}]


def test_a_side_that_arrives_meanwhile_is_not_overruled_unseen(cortex, agent, visit):
    rent(cortex, "contract", "2100 EUR")
    rent(cortex, "addendum", "2100 EUR", valid_from="2025-12-01")
    rent(cortex, "crm", "2000 EUR")
    assert believed(cortex, "Lease 17", "rent")[0] == "disputed"
    anna, boris = visit(), visit("Борис", locale="ru-RU")
    for page in (anna, boris):
        go(page, "inbox")
    upheld = anna.locator(".side", has_text="€2,100")
    expect(upheld.locator("blockquote")).to_have_count(2)
    expect(upheld).to_contain_text("from 1 Dec 2025")
    press(upheld, "This one is right")
    rent(cortex, "bank", "1900 EUR")
    expect(boris.locator(".side")).to_have_count(3)
    expect(anna.get_by_role("dialog")).not_to_contain_text("1,900")
    look(anna, "resolve")
    submit(anna, {"Reason": "It is signed."})
    expect(boris.locator("article")).to_contain_text("Решение принято (Anna")
    expect(boris.locator(".side")).to_have_count(2)
    press(boris.locator(".side", has_text="2 100"), "Верно это")
    submit(boris, {"Причина": "Банк ошибся."})
    expect(anna.locator(".side.won")).to_contain_text("€2,100upheld")
    expect(anna.locator(".verdict").last).to_contain_text("Decided by Борис on")
    expect(anna.get_by_role("button", name="This one is right")).to_have_count(0)
    look(boris, "resolved-ru")


def test_a_merge_has_names_and_undo_and_two_stay_two_for_everyone(cortex, agent, visit):
    for name in ("Brusnika LLC", "ООО Брусника", "Acme Ltd", "The Anvil Company"):
        state(cortex, "crm", name, "city", "Tver")
    merge = {"kind": "merge", "text": "They share an office.", "entities": ["Acme Ltd", "The Anvil Company"]}
    cortex.commit_tick(cortex.view().view, [merge])
    anna, boris = visit(), visit("Boris")
    go(boris, "inbox", tab="names")
    go(anna, "inbox", tab="proposals")
    for name in merge["entities"]:
        expect(anna.locator(".sides")).to_contain_text(name)
    press(anna, "Merge them")
    submit(anna)
    expect(boris.locator("tr", has_text="Acme Ltd")).to_contain_text("merged")
    look(boris, "names")
    press(boris, "Undo the merge")
    submit(boris, {"Reason": "Only neighbours."})
    assert cortex.entity("Acme Ltd", after="head").aliases == ["Acme Ltd"]
    anna.get_by_role("link", name="Similar names").click()
    press(anna, "These are two")
    submit(anna, {"Reason": "Different owners."})
    expect(boris.get_by_text("No names look alike")).to_be_visible()
    expect(boris.locator("tr", has_text="Brusnika")).to_contain_text("Different owners.Anna")


def test_a_payment_that_names_no_contract_is_tied_by_hand(cortex, agent, visit, tmp_path):
    rent(cortex, "contract", "2100 EUR")
    (tmp_path / "bank.csv").write_text(
        "Payer,Date,Payment,Purpose\nLarkspur,2026-03-05,2100 EUR,Office rent\n"
    )
    cortex.ingest(tmp_path / "bank.csv", subject="Payer", valid_from="Date")
    page = visit()
    go(page, "inbox")
    press(page, "Name the contract")
    submit(page, {"Its name": "Lease 17"})
    expect(page.get_by_text("Nothing waits for you here")).to_be_visible()
    assert believed(cortex, "Lease 17", "payment", after="head")[1] == [{"amount": "2100", "currency": "EUR"}]
