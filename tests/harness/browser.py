"""What the console's tests do in a browser. Set AURA_SCREENSHOTS to a folder to get each step's picture."""

import csv
import os
import re
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

ASKS = "permit (principal, action, resource) when { context.approved };"
MACHINE_WORDS = re.compile(
    r"\b(?:ent|clm|act|itm|fil|sig|ctr|mrg)_\w{8}|\baura:\w|table:\S+#|undefined|NaN|\[object"
)
_FOLLOW = """address => new Promise((drawn) => {
    addEventListener("hashchange", () => setTimeout(drawn), { once: true });
    location.hash === address ? drawn() : (location.hash = address);
})"""

expect.set_options(timeout=30_000)


def go(page, screen, **query):
    page.evaluate(_FOLLOW, f"#/{screen}?{urlencode(query, doseq=True)}")
    expect(page.locator("h1, main [role=alert]").first).to_be_visible()


def open_from_menu(page, name):
    page.locator("aside").get_by_role("link", name=name).click()


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def submit(page, fields=None):
    """Fills the open dialog by its labels, and waits until it has been accepted."""
    dialog = page.get_by_role("dialog")
    title = dialog.get_attribute("aria-label")
    for label, value in (fields or {}).items():
        field = dialog.get_by_label(re.compile(f"^{label}"))
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(label=value)
        else:
            field.fill(value)
    dialog.locator("footer button").last.click()
    expect(page.get_by_role("dialog", name=title, exact=True)).to_have_count(0)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def downloaded_rows(page, button, separator=","):
    with downloaded(page, button).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def look(page, name):
    """Once it has loaded, the screen fits its window and shows no internal id."""
    expect(page.locator("main .loading, main [aria-busy=true]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
    assert not MACHINE_WORDS.findall(page.locator("body").inner_text()), name
    if folder := os.environ.get("AURA_SCREENSHOTS"):
        page.screenshot(
            path=Path(folder) / f"{name}.png", animations="disabled", style=".toasts { display: none }"
        )
