import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "Chromium is not installed; `.ci/run` installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=QUIET, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def visit(browser, stack, cortex):
    """Signs a person in, in a browser of their own. A script's error, or a request to another host, fails."""
    contexts, faults = [], []

    def on_dialog(dialog):
        dialog.page.warned = dialog.type == "beforeunload" or faults.append(dialog.message)
        dialog.accept()

    def visit(name="Anna", role="reviewer", locale="en-GB", size=(1440, 900), **token):
        viewport = dict(zip(("width", "height"), size, strict=True))
        contexts.append(browser.new_context(locale=locale, viewport=viewport, timezone_id="America/New_York"))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", on_dialog)
        page.on("request", lambda each: each.url.startswith((stack.url, "blob:")) or faults.append(each.url))
        link = cortex.create_token(role, name=name, **token).token
        page.goto(f"{stack.url}/#token={link}")
        expect(page.locator("h1")).to_be_visible()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
