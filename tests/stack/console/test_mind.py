"""Working state, and the model's ticks."""

from playwright.sync_api import expect

from tests.harness.browser import go, look, press, submit
from tests.harness.phrases import pointed, read


def test_obligations_are_added_sorted_and_kept_once_closed(cortex, visit):
    cortex.configure(daily_ticks=0)
    cortex.add_item("obligation", "Return the keys.", debtor="Larkspur", creditor="Harbour", due="2031-06-01")
    page = visit()
    go(page, "mind")
    press(page, "Add an obligation")
    submit(
        page, {"Text": "Pay the deposit.", "Who owes": "Larkspur", "To whom": "Harbour", "Due": "2031-03-20"}
    )
    press(page, "Add an obligation")
    charge = {"Text": "Service charge", "Who owes": "Larkspur", "To whom": "Harbour", "Due": "2026-04-01"}
    submit(page, charge | {"Repeats": "Every quarter", "Amount": "300 EUR"})
    expect(page.locator("article h3")).to_have_text(
        ["Pay the deposit.", "Return the keys.", "Service charge"]
    )
    expect(page.locator("article").last).to_contain_text("€300")
    look(page, "mind")
    press(page.locator("article").first, "Close it")
    submit(page, {"Reason": "It is on the statement."})
    page.get_by_role("link", name="Closed").click()
    expect(page.locator("article")).to_contain_text("fulfilled")
    expect(page.locator("article")).to_contain_text("It is on the statement.")


def test_55_ticks_come_in_pages_and_a_new_one_appears_by_itself(cortex, model, visit):
    for _ in range(54):
        cortex.commit_tick(cortex.view().view, [])
    page = visit()
    go(page, "mind", tab="ticks")
    model.script(cortex, {"claims": [pointed("s1", "Lease 17", "rent", "9 EUR")]})
    read(cortex, "Larkspur would like to stay another year.")
    page.locator("summary", has_text="refused: 1").first.click()
    expect(page.locator("details[open]")).to_contain_text("Larkspur would like")
    for _ in range(2):
        shown = page.locator(".pager").inner_text()
        page.get_by_role("link", name="Next page").click()
        expect(page.locator(".pager")).not_to_have_text(shown)
    expect(page.locator(".pager")).to_have_text(f"41–{len(list(cortex.ticks()))}")
