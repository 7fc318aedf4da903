"""An entity, its history and its sources; search and questions."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.harness.browser import downloaded, downloaded_rows, go, look, press, submit
from tests.harness.documents import pdf
from tests.harness.peers import Status
from tests.harness.phrases import believed, state

LEASE = "Договор 17/25"


@pytest.fixture
def cortex(stack):
    with stack.cortex(timezone="Europe/Moscow", daily_ticks=0) as made:
        made.load_predicates("contracts")
        yield made


def belief(page, name):
    return page.locator(".belief", has=page.get_by_role("heading", name=name, exact=True))


def test_one_of_two_sources_is_corrected_with_a_warning_of_what_rests_on_it(cortex, visit):
    said = {"said": "2026-01-15", "valid_from": "2026-02-01"}
    state(cortex, "contract", LEASE, "rent", "480000.5 RUB", **said)
    crm = state(cortex, "crm", LEASE, "rent", "480000.5 RUB", **said)
    deposit = state(cortex, "analyst", LEASE, "deposit", "960001 RUB", premises=[crm], **said)
    state(cortex, "mail", LEASE, "rent", "450000 RUB", mode="promised", **said)
    state(cortex, "crm", LEASE, "tenant", {"name": "ООО «Вереск»", "ids": {"inn": "7701234567"}}, **said)
    cortex.add_item("goal", "Собрать обеспечение", premises=[crm, deposit])
    page = visit("Анна", locale="ru-RU")
    go(page, "entity", subject=LEASE)
    expect(page.locator(".belief h3")).to_have_text(
        ["Арендатор", "Арендная плата", "Арендная плата", "Обеспечительный платёж"]
    )
    look(page, "entity-ru")
    rows = downloaded_rows(page, "Выгрузить в CSV", ";")
    assert [LEASE, "Арендная плата", "480000,5", "RUB", "установлено", "01.02.2026"] in [
        row[:6] for row in rows
    ]
    assert [row[4] for row in rows if row[2] == "450000"] == ["обещано"]

    press(belief(page, "Арендная плата").locator(".source", has_text="crm"), "Исправить")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("цель: Собрать обеспечение")
    expect(dialog.locator(".banner").first).to_contain_text("источник contract")
    look(page, "correct-ru")
    submit(page, {"Действует с": "2026-03-01", "Причина": "Каникулы в феврале."})
    today = f"{datetime.now(ZoneInfo('Europe/Moscow')):%d.%m.%Y}"
    corrected = page.locator(".source", has_text=f"исправлено: Анна, {today}")
    expect(corrected).to_contain_text("с 01.03.2026")
    expect(belief(page, "Обеспечительный платёж")).to_contain_text("основание отозвано")
    expect(belief(page, "Обеспечительный платёж")).not_to_contain_text("установлено")

    corrected.get_by_role("link", name="Последствия").click()
    expect(page.locator(".chain article", has_text="Собрать обеспечение")).to_have_count(1)
    expect(page.locator(".repeat")).to_have_count(1)
    look(page, "impact-ru")
    go(page, "dossier", subject=LEASE)
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Анна")
    assert LEASE in downloaded(page, "Скачать").read_text()
    go(page, "entity", subject=LEASE)
    press(page.locator(".source", has_text="contract"), "Отозвать")
    submit(page, {"Причина": "Не тот договор."})
    expect(page.locator(".toast")).to_contain_text("остаётся в силе")
    assert believed(cortex, LEASE, "rent", valid_at="2026-02-15", after="head")[0] == "unknown"


def test_30_changes_of_rent_can_be_read_and_each_day_has_one_answer(cortex, visit):
    for n in range(30):
        start = f"{2024 + n // 12}-{1 + n % 12:02}-01"
        state(cortex, "crm", "Lease 9", "rent", f"{2000 + 25 * n} EUR", start, valid_from=start)
    for said in ("2026-03-10T14:00", "2026-04-10T14:00"):
        state(cortex, "crm", "Lease 9", "area", "40", said)
    state(cortex, "crm", "Lease 9", "tenant", "Larkspur Studio Ltd", "2024-01-01")
    state(cortex, "bank", "Lease 9", "rent", "2700 EUR", valid_from="2026-06-01")
    cortex.entity("Lease 9")
    page = visit(size=(1440, 1200))
    go(page, "entity", subject="Lease 9")
    expect(page.locator(".band[aria-current]")).to_be_in_viewport()
    assert page.locator(".band span").evaluate_all(
        "all => all.every(one => one.scrollWidth <= one.clientWidth)"
    )
    look(page, "entity")
    page.locator(".band", has_text="€2,600").first.click()
    expect(belief(page, "Rent")).to_contain_text("€2,600")
    expect(page.get_by_role("button", name="Correct")).to_have_count(0)
    page.get_by_role("link", name="Back to now").click()
    page.get_by_role("link", name="Area", exact=True).click()
    page.get_by_label("True on").fill("2026-03-10")
    expect(belief(page, "Area")).to_contain_text("from 10 Mar 2026")
    expect(page.locator(".band[aria-current]")).to_have_attribute("title", re.compile("from 10 Mar 2026"))
    page.get_by_label("True on").fill("2026-03-09")
    expect(page.locator(".band[aria-current]").or_(belief(page, "Area"))).to_have_count(0)
    page.get_by_label("As known on").fill("2020-01-01")
    expect(page.get_by_role("alert")).to_contain_text("not yet known")


def test_names_and_words_are_found_and_a_question_can_be_asked_again(cortex, model, visit, tmp_path):
    for name in ("ООО «Вереск-Сервис»", "ООО «Вереск»", "Договор 117/25", LEASE):
        state(cortex, "crm", name, "city", "Тверь")
    for origin, value in (("crm", "900 EUR"), ("bank", "950 EUR")):
        state(cortex, origin, "Lease 17", "rent", value, valid_from="2026-01-01")
    (tmp_path / "terms.pdf").write_bytes(pdf("General terms. " * 5, "The parking is free for the tenant."))
    cortex.ingest(tmp_path / "terms.pdf", interpret=False)
    page = visit()
    for words, name in (("ООО Вереск", "ООО «Вереск»"), ("договор №17/25", LEASE)):
        go(page, "entities", q=words)
        expect(page.locator("td").first).to_have_text(name)
        go(page, "register", q=words, columns="city")
        expect(page.locator("td a, .empty a").first).to_have_text(name)
    go(page, "search", q="rent Lease 17")
    expect(page.locator("article", has_text="€950")).to_contain_text("disputed")
    go(page, "search", q="parking")
    expect(page.locator("mark")).to_have_text("parking")
    look(page, "search")
    page.get_by_role("link", name="terms.pdf, page 2").click()
    expect(page.locator("mark.current")).to_contain_text("parking")

    model.script(None, Status(401))
    go(page, "ask", q="What is the rent under Lease 17?")
    expect(page.get_by_role("alert")).to_be_visible()
    model.script(None, lambda call: {"evidence": re.findall(r"^(e\d+):", call.view, re.M), "answer": ""})
    press(page, "Ask")
    expect(page.locator(".side")).to_have_count(2)
    look(page, "ask")
    model.script(None, {"claims": []})


def test_users_text_stays_text_on_the_page_and_in_a_spreadsheet(cortex, visit):
    markup, formula = "<img src=x onerror=alert(1)>", '=HYPERLINK("x");+1'
    cortex.declare_predicate(markup, "one")
    for value in (markup, formula):
        state(cortex, value, markup, markup, value)
    cortex.send(id="note", text=markup)
    assert believed(cortex, markup, markup)[0] == "disputed"
    page = visit(role="reader")
    for screen in ("inbox", "entities", "search", "source", "entity"):
        go(page, screen, q="img", subject=markup, id="note")
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main img")).to_have_count(0)
    expect(page.get_by_role("button", name="Retract")).to_have_count(0)
    cells = [cell for row in downloaded_rows(page, "Export CSV") for cell in row]
    assert "'=HYPERLINK(\"x\");'+1" in cells and not any(cell.startswith("=") for cell in cells)
