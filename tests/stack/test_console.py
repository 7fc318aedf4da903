"""The console in headless Chromium. Set AURA_SCREENSHOTS to a folder to get each step's picture."""

import base64
import csv
import json
import os
import re
import shutil
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from aura import Cortex
from tests.harness.phrases import believed, pointed, reaches, read, state
from tests.harness.servers import PROJECT

STATIC = files("aura_services.gateway.console") / "static"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DROP = """(zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, data] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(data), (sign) => sign.charCodeAt(0))], name));
    }
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not installed; `.ci/run` installs it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=QUIET, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def visit(browser, stack, cortex):
    contexts, faults = [], []

    def visit(role="operator", locale="en-GB", width=1280):
        contexts.append(browser.new_context(locale=locale, viewport={"width": width, "height": 860}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda each: each.url.startswith((stack.url, "blob:")) or faults.append(each.url))
        page.goto(f"{stack.url}/#token={cortex.create_token(role, name='Anna').token}")
        expect(page.locator("h1")).to_be_visible()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def go(page, name, **query):
    page.goto(f"{page.url.partition('#')[0]}#/{name}?{urlencode(query)}")
    page.reload()
    expect(page.locator("h1, main .trouble").first).to_be_visible()


def picture(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
    if folder := os.environ.get("AURA_SCREENSHOTS"):
        page.screenshot(
            path=Path(folder) / f"{name}.png",
            full_page=True,
            animations="disabled",
            style=".toast { display: none }",
        )


def test_an_operators_day(stack, cortex, model, receiver, visit):
    page = visit()
    assert "token" not in page.url
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()

    page.get_by_role("link", name="Import files").click()
    folder = sorted((PROJECT / "examples" / "agency").rglob("*.*"))
    page.locator(".drop").evaluate(
        DROP, [(each.name, base64.b64encode(each.read_bytes()).decode()) for each in folder]
    )
    expect(page.get_by_text("Finished.")).to_be_visible()
    expect(page.locator("main").locator(".failure, .trouble")).to_have_count(0)
    picture(page, "import")

    words = "С 1 апреля 2026 года арендная плата по договору 41/26 составляет 510 000 руб. в месяц."
    rent = {
        "subject": "Договор 41/26",
        "predicate": "rent",
        "value": "510000 RUB",
        "valid_from": "2026-04-01",
    }
    text = f"📎 Дополнительное соглашение № 1.\n\n{words} Остальные условия не меняются."
    (claim,) = cortex.send(
        origin="addendum", occurred_at="2026-03-25", text=text, claims=[rent | {"quote": words}]
    ).claims
    page.get_by_role("link", name="Open the inbox").click()
    expect(page.locator(".side")).to_have_count(2)
    expect(page.locator(".sides")).to_contain_text("invoices.xlsx, sheet Invoices, row 2")
    page.locator(".side", has_text="510,000").get_by_role("button", name="This one is right").focus()
    page.keyboard.press("Enter")
    page.keyboard.type("The addendum was signed on 25 March.")
    picture(page, "resolve")
    page.keyboard.press("Enter")
    expect(page.locator(".side")).to_have_count(0)
    (resolved,) = cortex.contradictions(after="head")
    assert (resolved.state, resolved.resolution.by) == ("resolved", "Anna")

    cortex.declare_operation("send_invoice", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource) when { context.approved };")
    arguments = {"to": "ООО «Вереск»", "kopecks": 51_000_000, "month": "2026-05", "reference": 2**53 + 1}
    agent = stack.acting_as(cortex, "agent", name="billing-agent")
    action = agent.propose("send_invoice", arguments, "The rent for May is due.", premises=[claim]).id
    reaches(cortex, action, "awaiting_approval")
    state(cortex, "bank", "Lease 17", "rent", "2010 EUR", valid_from="2026-03-01")
    cortex.add_item("obligation", "Pay the deposit.", debtor="Larkspur", creditor="Harbour", due="2026-03-20")
    cortex.audit(commits=1)
    page.reload()
    expect(page.locator(".arguments")).to_contain_text(str(2**53 + 1))
    picture(page, "inbox")
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("button", name="Confirm").click()
    reaches(cortex, action, "succeeded")
    assert receiver.requests[0][1]["arguments"] == arguments

    page.get_by_role("link", name="Actions").click()
    page.locator("table").get_by_role("link", name="Why").click()
    expect(page.locator("mark")).to_have_text(words)
    expect(page.locator(".arguments")).to_contain_text(str(2**53 + 1))
    picture(page, "why")
    page.locator("article", has=page.locator("mark")).get_by_role("link", name="Impact").click()
    expect(page.locator("h1")).to_have_text("Impact")
    expect(page.locator(".chain")).to_contain_text("send_invoice")

    page.get_by_role("link", name="Entities").click()
    page.get_by_role("link", name="Договор 41/26").click()
    belief = page.locator(".grid article", has=page.get_by_role("heading", name="rent"))
    expect(belief).to_contain_text("held")
    expect(page.locator(".graph")).to_contain_text("Вереск")
    page.locator(".band.disputed").last.click()
    expect(belief).to_contain_text("disputed")
    expect(page.get_by_role("button", name="This one is right")).to_have_count(0)
    picture(page, "entity")
    page.get_by_label("True on").fill("2026-02-15")
    expect(belief).not_to_contain_text("510,000")
    page.get_by_label("As known on").fill("2020-01-01")
    expect(page.get_by_role("alert")).to_contain_text("not yet known")
    page.get_by_role("link", name="Back to now").click()

    page.get_by_role("link", name="Dossier", exact=True).click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("The addendum was signed")
    picture(page, "dossier")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "Договор 41/26" in download.value.path().read_text()

    page.get_by_role("link", name="Mind").click()
    expect(page.get_by_text("live")).to_be_visible()
    claims = [pointed("s1", "Lease 17", "rent", "9 EUR")]
    model.script(
        cortex, {"claims": claims, "notes": [{"kind": "goal", "text": "Renew Lease 17 by November."}]}
    )
    read(cortex, "Larkspur would like to stay another year.")
    expect(page.get_by_text("Renew Lease 17 by November.")).to_be_visible()
    page.locator("summary", has_text="refused: 1").first.click()
    expect(page.locator("details[open]")).to_contain_text("Larkspur would like")
    picture(page, "mind")

    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("платёжное поручение")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Open the source").first.click()
    expect(page.locator("mark")).to_contain_text("318")
    model.script(None, lambda call: {"evidence": re.findall(r"^(e\d+):", call.view, re.M), "answer": ""})
    go(page, "ask", q="What is the rent under Lease 17?")
    expect(page.locator("article").first).to_contain_text("disputed")
    model.script(None, {"claims": []})

    phone = visit(locale="ru-RU", width=375)
    expect(phone.locator("h1")).to_have_text("Входящие")
    for name in ("inbox", "entity", "why", "actions", "mind", "import"):
        go(phone, name, subject="Договор 41/26", id=action)
        picture(phone, f"phone-{name}")


def test_users_text_stays_text_on_the_page_and_in_a_spreadsheet(cortex, visit):
    markup, formula = "<img src=x onerror=alert(1)>", '=HYPERLINK("x");+1'
    cortex.declare_predicate(markup, "one")
    for value in (markup, formula):
        state(cortex, value, markup, markup, value)
    assert believed(cortex, markup, markup)[0] == "disputed"
    page = visit("reader")
    for name in ("inbox", "entities", "search", "entity"):
        go(page, name, q="img", subject=markup)
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main img")).to_have_count(0)
    expect(page.get_by_role("button", name="Retract")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    cells = [cell for row in csv.reader(download.value.path().read_text().splitlines()) for cell in row]
    assert "'=HYPERLINK(\"x\");'+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_arguments_are_exact_and_a_tab_decides_under_the_name_that_it_shows(stack, cortex, receiver, visit):
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource) when { context.approved };")
    action = cortex.propose("pay", {"a": "x\u202e\U000e0041\xad", "b": "100", "c": 100}, "due").id
    reaches(cortex, action, "awaiting_approval")
    page = visit()
    for name in ("why", "inbox"):
        go(page, name, id=action)
        expect(page.locator(".arguments dd")).to_have_text([r'"x\u{202e}\u{e0041}\u{ad}"', '"100"', "100"])
    other = page.context.new_page()
    other.goto(f"{stack.url}/#token={cortex.create_token('operator', name='Boris').token}")
    expect(other.locator(".account")).to_contain_text("Boris")
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("button", name="Confirm").click()
    steps = reaches(cortex, action, "succeeded").steps
    assert [each.by for each in steps if each.event == "action.approved"] == ["Anna"]


def test_nothing_is_hidden_or_passed_over_in_silence(cortex, visit):
    cortex.declare_predicate("rent", "one")
    for origin in ("crm", "bank"):
        state(cortex, origin, "Lease 9", "rent", origin, valid_from="2026-01-01")
    assert believed(cortex, "Lease 9", "rent")[0] == "disputed"
    page = visit()
    go(page, "inbox", valid="2020-01-01")
    expect(page.locator(".side")).to_have_count(2)
    go(page, "import", known="2026-01-01")
    expect(page.get_by_text("only in the present").last).to_be_visible()
    expect(page.locator(".drop")).to_have_count(0)
    go(page, "import")
    page.locator(".drop").evaluate(DROP, [("scan.jpg", ""), ("note.txt", "SGkgdGhlcmUu")])
    expect(page.get_by_text("Not read: scan.jpg")).to_be_visible()
    page.route("**/audit?*", lambda route: route.abort())
    go(page, "mind")
    expect(page.get_by_text("Not connected")).to_be_visible()
    expect(page.locator(".live")).to_be_hidden()
    page.unroute("**/audit?*")
    expect(page.locator(".live")).to_be_visible()


def test_a_revoked_link_says_what_to_do(stack, cortex, visit):
    page = visit()
    admin = Cortex(url=stack.url, token=stack.root.admin_token)
    admin.revoke_token(admin.tokens()[-1].id)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Ask for a new one")


def test_each_phrase_has_its_russian_and_no_string_becomes_html():
    scripts = "".join(each.read_text() for each in STATIC.iterdir() if each.name.endswith(".js"))
    assert set(re.findall(r'\bt\("([^"]+)"', scripts)) <= json.loads((STATIC / "ru.json").read_text()).keys()
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", scripts)
