"""The first steps in an empty cortex, signing in, and what holds for every screen."""

import json
import re
from importlib.resources import files
from pathlib import Path
from typing import get_args

from playwright.sync_api import expect

from aura import Cortex
from aura.domain.actions.states import STATES
from aura.domain.knowledge.values import ValueType
from aura.domain.mind.items import KINDS, OUTCOMES
from aura_services.embedded.ports import free_port
from tests.harness.browser import ASKS, go, look, open_from_menu, press, submit
from tests.harness.phrases import reaches
from tests.harness.portfolio import with_leases

STATIC = Path(str(files("aura_services.gateway.console") / "static"))


def step(page, name):
    page.get_by_role("link", name="Back to the first steps").or_(page.locator(".first-steps")).click()
    page.get_by_role("link", name=name).click()


def test_an_empty_cortex_leads_its_first_user_through_the_settings(stack, cortex, receiver, visit):
    page = visit(role="admin", cortexes=["*"])
    go(page, "register", cortex=cortex.name)
    look(page, "welcome")
    page.get_by_role("link", name="Set the time zone").click()
    press(page, "Change the zone")
    submit(page, {"Time zone": "Europe/Moscow"})
    step(page, "Choose what to look for")
    press(page, "Add the terms of contracts")
    submit(page)
    press(page, "Add a term")
    submit(page, {"Name": "parking", "Type": "Money", "How documents": "parking fee\nпарковка"})
    press(page.locator("tr", has_text="End date"), "Edit")
    submit(page, {"What it means": "its last day"})
    look(page, "vocabulary")
    charter = cortex.describe()
    assert charter.settings["timezone"] == "Europe/Moscow"
    assert charter.predicates["parking"]["phrases"] == ["parking fee", "парковка"]
    assert charter.predicates["end_date"]["last_day_of"] == ["start_date", "term"]

    step(page, "Invite your colleagues")
    press(page, "Invite a person")
    submit(page, {"Person's name": "Vera"})
    link = page.get_by_role("dialog").get_by_label("Link").input_value()
    press(page, "Close")
    vera = visit(role="reader")
    vera.goto(link)
    expect(vera.locator(".account")).to_contain_text("Verareviewer")
    press(page.locator("tr", has_text="Vera"), "Revoke")
    submit(page)
    vera.reload()
    expect(vera.get_by_role("alert")).to_contain_text("Ask for a new one")

    step(page, "Get notices")
    press(page, "Add a channel")
    submit(page, {"Address": receiver.url.replace("http", "json")})
    press(page, "Send a test")
    expect(page.locator(".toast")).to_have_text("A test notice was sent.")
    assert len(receiver.requests) == 1
    step(page, "Follow a mailbox")
    press(page, "Follow a mailbox")
    submit(page, {"IMAP server": "127.0.0.1", "Port": str(free_port()), "User name": "desk@example.com"})
    expect(page.locator("article .banner")).to_contain_text("MAIL_PASSWORD")
    look(page, "mailboxes")
    page.get_by_role("link", name="Back to the first steps").click()
    expect(page.locator(".first-steps .done")).to_have_count(4)
    for each in cortex.channels():
        cortex.remove_channel(each.id)
    cortex.remove_mailbox("office")


def test_signing_in_survives_any_letters_and_a_tab_keeps_its_own_name(stack, cortex, receiver, visit):
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy(ASKS)
    action = reaches(cortex, cortex.propose("pay", {}, "It is due.").id, "awaiting_approval").id
    page = visit()
    press(page, "Sign out")
    page.get_by_label("Link or token").fill("пароль")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Ask for a new one")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Ask for a new one")
    look(page, "sign-in")
    page.get_by_label("Link or token").fill(cortex.create_token("reviewer", name="Anna").token)
    page.keyboard.press("Enter")
    other = page.context.new_page()
    other.goto(f"{stack.url}/#token={cortex.create_token('operator', name='Boris').token}")
    expect(other.locator(".account")).to_contain_text("Boris")
    assert "token" not in other.url
    page.reload()
    open_from_menu(page, "Inbox")
    press(page, "Approve")
    submit(page)
    steps = reaches(cortex, action, "succeeded").steps
    assert [each.by for each in steps if each.event == "action.approved"] == ["Anna"]


def test_every_screen_fits_a_phone_and_says_when_it_is_not_connected(stack, cortex, visit):
    with_leases(cortex).track_rents("2026-05-01", day=5)
    cortex.overview()
    phone = visit("Анна", locale="ru-RU", size=(375, 800))
    for screen in ("register", "due", "inbox", "documents", "files", "entity", "actions", "mind", "settings"):
        go(phone, screen, subject="Lease 4")
        look(phone, f"phone-{screen}")
    phone.route("**/audit?*", lambda route: route.abort())
    phone.reload()
    expect(phone.get_by_text("Нет связи")).to_be_visible()
    phone.unroute("**/audit?*")
    expect(phone.get_by_text("Нет связи")).to_have_count(0)
    with Cortex(url=stack.url, token=stack.root.admin_token) as admin:
        admin.revoke_token(admin.tokens()[-1].id)
    cortex.pause("So that there is news.")
    expect(phone.get_by_role("alert")).to_contain_text("Попросите новую")


def test_each_phrase_has_its_russian_and_no_string_becomes_html():
    scripts = re.sub(
        r"/\*\*.*?\*/", "", "".join(each.read_text() for each in STATIC.rglob("*.js")), flags=re.S
    )
    russian = {k: v for each in STATIC.glob("ru/*.json") for k, v in json.loads(each.read_text()).items()}
    wanted = {*re.findall(r'\bt\(\s*"([^"]+)"', scripts)}
    wanted |= {each.replace("_", " ") for each in (*STATES, *KINDS, *OUTCOMES, *get_args(ValueType))}
    assert not wanted - russian.keys()
    places = re.compile(r"\{\d\}").findall
    assert not [each for each in russian if {*places(each)} != {*places(russian[each])}]
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", scripts, re.I)
