"""Replies hold what a person needs in order to read them: names, local dates, places and doubts."""

import csv
import io
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from tests.harness.phrases import state

MOSCOW = ZoneInfo("Europe/Moscow")


@pytest.fixture
def cortex(stack):
    with stack.cortex(timezone="Europe/Moscow") as made:
        made.declare_predicate("rent", "one", type="money")
        yield made


def infer(cortex, predicate, value, *premises):
    claim = {"kind": "claim", "subject": "Lease 1", "predicate": predicate, "value": value}
    done = cortex.commit_tick(cortex.view().view, [{**claim, "mode": "inferred", "premises": premises}])
    assert not done.rejected
    return done.accepted[0]


def upload(http, name, text, **options):
    report = http.post("/files", params={"name": name, **options}, content=text.encode())
    assert report.is_success, report.text
    http.get("/files", params={"after": "head"})


def test_where_two_paths_meet_both_are_shown(stack, cortex):
    rent = state(cortex, "contract", "Lease 1", "rent", "100 EUR", "2026-01-01")
    left, right = infer(cortex, "deposit", "200", rent), infer(cortex, "fee", "10", rent)
    top = infer(cortex, "total", "210", left, right)
    diamond = {(left, rent), (right, rent), (top, left), (top, right)}
    for found in (cortex.why(top), cortex.impact(rent)):
        assert {
            (each.dependent, each.premise) for each in found.links if each.relation == "rests_on"
        } == diamond
    assert stack.cli("impact", rent, cortex=cortex).stdout.count(top) == 2


def test_the_impact_of_a_correction_is_what_rested_on_the_old_value(stack, cortex):
    wrong = state(cortex, "contract", "Lease 1", "rent", "100 EUR", "2026-01-01")
    deposit = infer(cortex, "deposit", "200", wrong)
    first = cortex.correct(wrong, "110 EUR", "A typo.").id
    second = cortex.correct(first, "120 EUR", "Another.").id
    found = cortex.impact(second)
    links = {(each.dependent, each.relation, each.premise) for each in found.links}
    assert {
        (first, "replaced_by", second),
        (wrong, "replaced_by", first),
        (deposit, "rests_on", wrong),
    } <= links
    assert "premise_superseded" in next(each.flags for each in found.nodes if each.id == deposit)
    assert "in place of claim" in stack.cli("impact", second, cortex=cortex).stdout


def test_a_value_is_flagged_while_all_that_gives_it_rests_on_something_retracted(stack, cortex):
    cortex.declare_predicate("deposit", "one")
    rent = state(cortex, "contract", "Lease 1", "rent", "100 EUR", "2026-01-01")
    infer(cortex, "deposit", "200", rent)
    cortex.retract(rent, "Another lease's.")
    (row,) = cortex.register(columns=["deposit"]).items
    for answer in (cortex.belief("Lease 1", "deposit"), row.cells["deposit"]):
        assert "premise_retracted" in answer.values[0].flags
    assert "premise retracted" in cortex.register_file(format="csv", columns=["deposit"]).decode()
    assert "200 [premise retracted]" in stack.cli("timeline", "Lease 1", "deposit", cortex=cortex).stdout
    assert "(основание отозвано) |" in cortex.dossier("Lease 1", format="markdown", language="ru")
    assert "premise_retracted" in cortex.search("deposit", kind="claim").items[0].flags
    state(cortex, "contract", "Lease 1", "deposit", "200", "2026-01-01")
    assert cortex.belief("Lease 1", "deposit").values[0].flags == []


def test_a_hit_has_its_file_its_line_and_its_matched_words(stack, cortex, http):
    upload(http, "договор.txt", "Шапка 😀\n\nАрендная плата — 480 000 рублей, без пени.", interpret="false")
    (hit,) = cortex.search("арендной платы 480000", kind="passage").items
    assert [hit.text[start:end] for start, end in hit.matches] == ["Арендная", "плата", "480 000"]
    assert (hit.place.name, hit.place.line, hit.origin_label) == ("договор.txt", 3, "договор.txt")
    assert cortex.signal(hit.signal).text[hit.start :].startswith(hit.text)
    assert "договор.txt, line 3" in stack.cli("search", "плата", cortex=cortex).stdout


def test_a_hit_is_flagged_until_its_dispute_is_resolved(stack, cortex):
    claim = {"subject": "Lease 1", "predicate": "rent", "value": "100 EUR", "quote": "rent is 100 EUR"}
    sent = cortex.send(
        origin="contract", occurred_at="2026-01-01", text="The rent is 100 EUR.", claims=[claim]
    )
    state(cortex, "crm", "Lease 1", "rent", "110 EUR", "2026-01-01")
    hits = cortex.search("rent").items
    assert {(hit.kind, *hit.flags) for hit in hits} == {("claim", "disputed"), ("passage", "disputed")}
    assert "disputed" in stack.cli("search", "rent", cortex=cortex).stdout
    cortex.resolve(next(cortex.contradictions()).id, sent.claims[0], "It is signed.")
    assert {(hit.kind, *hit.flags) for hit in cortex.search("rent").items} == {("claim",), ("passage",)}


def test_a_correction_shows_who_made_it_and_when(stack, cortex):
    wrong = state(cortex, "contract", "Lease 1", "rent", "100 RUB", "2026-01-15")
    with stack.acting_as(cortex, "operator", name="anna") as anna:
        anna.correct(wrong, "480000.5 RUB", "Опечатка.")
    (claim,) = cortex.belief("Lease 1", "rent", after="head").values[0].claims
    assert (claim.origin_label, claim.correction_by, claim.said_at) == ("anna", "anna", claim.recorded_at)
    assert claim.stated_at == datetime(2026, 1, 15, tzinfo=MOSCOW)
    day = claim.said_at.astimezone(MOSCOW)
    assert (
        f"corrected by anna on {day:%Y-%m-%d}" in stack.cli("belief", "Lease 1", "rent", cortex=cortex).stdout
    )
    for form in ("html", "markdown"):
        dossier = cortex.dossier("Lease 1", format=form, language="ru")
        assert f"исправлено {day:%d.%m.%Y}" in dossier
        assert "480 000,50 руб." in dossier.replace("\u00a0", " ")
        assert "15.01.2026" in dossier
        assert not any(raw in dossier for raw in ("aura:", "http", "480000.5", "2026-01-1", "14.01.2026"))
    assert "480,000.50 RUB" in cortex.dossier("Lease 1")


def test_a_table_and_an_entity_have_names(cortex, http):
    upload(http, "объекты.csv", "Объект;Этаж\nСклад;2\n", subject="Объект")
    belief = cortex.belief(cortex.entity("Склад").id, "этаж")
    (claim,) = belief.values[0].claims
    assert (belief.subject_name, claim.origin_label) == ("Склад", "объекты.csv")
    assert claim.origin.startswith("table:объект#")
    assert cortex.signal(claim.evidence[0].signal).origin_label == "объекты.csv"
    assert "table:" not in cortex.dossier("Склад")


def test_a_dossier_holds_a_reading_with_its_clause(cortex):
    sent = cortex.send(
        origin="contract", text="1. Rent\n\n1.1. The rent under Lease 1 is 100 EUR.", interpret=False
    )
    claim = {"subject": "Lease 1", "predicate": "rent", "value": "100 EUR", "quote": "Lease 1 is 100 EUR"}
    assert cortex.commit_tick(cortex.view().view, [{"kind": "claim", "signal": sent.id, **claim}]).accepted
    for form in ("html", "markdown"):
        dossier = cortex.dossier("Lease 1", format=form, language="ru")
        assert "не подтверждено" in dossier
        assert "п. 1.1" in dossier


def test_exports_keep_the_local_day_and_never_hold_a_promise(cortex):
    cortex.declare_predicate("end_date", "one", type="date")
    state(cortex, "contract", "Lease 1", "end_date", "2027-03-01", "2026-03-01")
    state(cortex, "mail:anna", "Lease 1", "rent", "90 EUR", "2026-03-01", mode="promised")
    asked = {"columns": ["end_date", "rent"], "valid_at": "2026-03-01"}
    (row,) = csv.DictReader(io.StringIO(cortex.register_file(format="csv", **asked).decode("utf-8-sig")))
    assert (row["end_date"], row["rent"], row["rent status"]) == ("2027-03-01", "", "unknown")
    assert row["valid at"] == "2026-03-01 00:00:00+03:00"
    sheet = openpyxl.load_workbook(io.BytesIO(cortex.register_file(format="xlsx", **asked))).active
    assert sheet["B2"].value.date().isoformat() == "2027-03-01"
    dossier = cortex.dossier("Lease 1", format="markdown")
    assert "| rent (promised) | 90 EUR [2] | promised |" in dossier
    assert "2026-02-28" not in dossier


def test_an_undated_repeat_starts_on_the_same_day_in_the_belief_and_the_timeline(stack, cortex):
    state(cortex, "crm", "Lease 1", "rent", "100 EUR", "2026-01-09T21:00:00Z")
    state(cortex, "crm", "Lease 1", "rent", "100 EUR", "2026-03-01")
    (stretch,) = cortex.timeline("Lease 1", "rent")
    (claim,) = cortex.belief("Lease 1", "rent").values[0].claims
    assert claim.holds_from == stretch.start == datetime(2026, 1, 9, 21, tzinfo=UTC)
    assert stretch.values[0].claims[0].holds_from == stretch.start
    assert "since 2026-01-10" in stack.cli("belief", "Lease 1", "rent", cortex=cortex).stdout
    state(cortex, "contract", "Lease 1", "rent", "110 EUR", "2026-03-01")
    (belief,) = cortex.entity("Lease 1").beliefs
    starts = {side.claims[0].origin: side.claims[0].holds_from for side in belief.values}
    assert starts == {"crm": stretch.start, "contract": datetime(2026, 3, 1, tzinfo=MOSCOW)}


def test_entities_are_found_as_people_type_them_and_the_best_is_first(cortex):
    for name in (
        "Договор аренды № 117/25",
        "Договор аренды № 17/250",
        "ООО «Вереск-Строй»",
        "ООО «Верескова пустошь»",
        "Договор аренды № 17/25",
        "ООО «Вереск»",
        "Общество с ограниченной ответственностью «Ёлка»",
        {"name": "Larkspur Studio Ltd", "ids": {"inn": "0123456789"}},
        "100% _",
    ):
        state(cortex, "crm", name, "note", "x")
    for typed, best in {
        "ООО Вереск": "ООО «Вереск»",
        'вереск "ооо"': "ООО «Вереск»",
        "договор №17/25": "Договор аренды № 17/25",
        "договору N 17/25": "Договор аренды № 17/25",
        "17/25": "Договор аренды № 17/25",
        "ооо елка": "Общество с ограниченной ответственностью «Ёлка»",
        "studio lark": "Larkspur Studio Ltd",
        "012345": "Larkspur Studio Ltd",
        "%": "100% _",
    }.items():
        assert [each.name for each in cortex.entities(name=typed)][:1] == [best], typed
    assert len(list(cortex.entities(name="ООО Вереск"))) == 3
    assert not list(cortex.entities(name="ООО Брусника"))


def test_a_russian_export_has_russian_headers_dates_and_numbers(stack, cortex, tmp_path):
    cortex.declare_predicate("end_date", "one", type="date")
    state(cortex, "contract", "=Склад", "end_date", "2027-03-01", "2026-03-01")
    for origin, subject, rent in (
        ("a", "=Склад", "480000.5"),
        ("a", "Офис", "10000"),
        ("b", "Офис", "20000.5"),
    ):
        state(cortex, origin, subject, "rent", f"{rent} RUB", "2026-03-01")
    for name in ("register.csv", "register.xlsx"):
        asked = ("--valid-at", "2026-03-01", "--language", "ru", "--output", tmp_path / name)
        stack.cli("register", "end_date", "rent", *asked, cortex=cortex)
    text = (tmp_path / "register.csv").read_text("utf-8-sig").replace("\u00a0", " ")
    head, warehouse, office = csv.reader(io.StringIO(text), delimiter=";")
    assert head[:4] == ["объект", "дата окончания", "дата окончания: состояние", "арендная плата"]
    assert warehouse[:7] == [
        "'=Склад",
        "01.03.2027",
        "верно",
        "480000,5",
        "RUB",
        "верно",
        "01.03.2026 00:00:00+03:00",
    ]
    assert set(office[3].split(" или ")) == {"10 000 руб.", "20 000,50 руб."}
    sheet = openpyxl.load_workbook(tmp_path / "register.xlsx")["Реестр"]
    assert (sheet["B2"].number_format, sheet["D2"].value, sheet["F3"].value) == (
        "dd.mm.yyyy",
        480000.5,
        "оспорено",
    )
    totals = cortex.register_file("csv", sum=["rent"], language="ru").decode("utf-8-sig")
    assert totals.startswith(
        "группа;состояние группы;количество;арендная плата;арендная плата: валюта;не учтено"
    )
