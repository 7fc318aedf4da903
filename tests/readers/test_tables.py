import csv
import io
import json
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.errors import Invalid
from aura.files.utf8 import plain_utf8
from tests.harness.documents import workbook

seeded = settings(derandomize=True, max_examples=40, deadline=None)

CLEAN = "Фирма,ИНН,Сумма,Срок\nВереск,0123456789,1250000.5,2026-03-20\nБрусника,7701234567,300,2026-04-03\n"
CELLS = {
    ("Вереск", "инн"): "0123456789",
    ("Вереск", "сумма"): "1250000.5",
    ("Вереск", "срок"): "2026-03-20",
    ("Брусника", "инн"): "7701234567",
    ("Брусника", "сумма"): "300",
    ("Брусника", "срок"): "2026-04-03",
}
MESSY = (
    "Выгрузка сделок;;;\r\n\r\nФИРМА ;инн;Сумма;Срок\r\nВереск;0123456789;1 250 000,50;20.03.26\r\n;;;\r\n"
    'Брусника;="7701234567";300,00;03.04.26\r\nИтого;;1 250 300,50;\r\n'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1251", "koi8-r"])
@pytest.mark.parametrize(
    "text", [CLEAN, MESSY, MESSY.replace(";", "\t"), "sep=|\n" + CLEAN.replace(",", "|")]
)
def test_ordinary_mess_reads_as_the_clean_file(read, text, encoding):
    found = read("deals.csv", text.encode(encoding), subject="фирма")
    assert (found.cells, found.failed) == (CELLS, [])
    assert found.types == {"инн": "text", "сумма": "number", "срок": "date"}


def test_a_workbook_and_json_read_as_the_clean_file(read):
    rows = [
        ["Сделки"],
        [],
        [None, "Фирма", "ИНН", "Сумма", "Срок"],
        [None, "Вереск", (123456789, "0000000000"), 1250000.5, date(2026, 3, 20)],
        [None, "Брусника", 7701234567, 300, "3 апреля 2026"],
    ]
    found = read("deals.xlsx", workbook(Март=rows, Заметки=[["Позвонить"], ["Написать"]]), subject="Фирма")
    assert (found.cells, found.failed) == (CELLS, [])
    assert {"sheet": "Март", "row": 4} in [each.where for each in found.items]
    records = [row | {"Сумма": float(row["Сумма"])} for row in csv.DictReader(io.StringIO(CLEAN))]
    for name, text in [
        ("deals.json", json.dumps(records)),
        ("deals.json", json.dumps({"count": 2, "data": {"rows": records}})),
        ("deals.jsonl", "\n".join(map(json.dumps, records))),
    ]:
        assert read(name, text.encode("utf-16"), subject="Фирма").cells == CELLS


def test_a_workbooks_cell_reads_as_it_is_shown(read):
    rows = [
        ["deal", "rate", "fee", "sum"],
        ["A", (0.075, "0.0%"), (1.234, '0.000" €"'), 0.1 + 0.2],
        ["B", "=1+1"],
    ]
    found = read("deals.xlsx", workbook(One=rows), subject="deal")
    assert found.cells == {("A", "rate"): "7.5", ("A", "fee"): "1.2340 EUR", ("A", "sum"): "0.3"}
    assert "B3 has a formula with no result" in found.failed[0].cause


def test_bad_rows_are_listed_by_line_and_stop_no_other(read):
    text = 'firm;sum\nA;1,50\nB;много\n;3,00\nC;4,00;5\n"D\nLtd";2,25\nE;7,10\n"F;8\n'
    found = read("deals.csv", text, subject="firm")
    assert found.cells == {("A", "sum"): "1.5", ("D\nLtd", "sum"): "2.25", ("E", "sum"): "7.1"}
    assert sorted(each.where["line"] for each in found.failed) == [3, 4, 5, 9]


@pytest.mark.parametrize(
    ("cell", "flag", "option", "value"),
    [
        ("03.04.26", "--date-order", {"date_order": "dmy"}, "2026-04-03"),
        ("03/04/2026", "--date-order", {"date_order": "mdy"}, "2026-03-04"),
        ("26-04-03", "--date-order", {"date_order": "ymd"}, "2026-04-03"),
        ("1,234", "--decimal", {"decimal": "point"}, "1234"),
        ("1.234", "--decimal", {"decimal": "comma"}, "1234"),
    ],
)
def test_real_ambiguity_names_the_line_and_the_flag(read, cell, flag, option, value):
    found = read("t.csv", f"firm;x\nA;{cell}\n", subject="firm")
    assert not found.items
    assert all(part in found.failed[0].cause for part in (cell, "line 2", flag))
    assert read("t.csv", f"firm;x\nA;{cell}\n", subject="firm", **option).cells == {("A", "x"): value}


def test_the_last_row_settles_the_first(read):
    text = (
        "firm;due;sum\nA;03/04/2026;1,234\n" + "".join(f"F{n};;\n" for n in range(300)) + "B;04/25/2026;7.5\n"
    )
    cells = read("t.csv", text, subject="firm").cells
    assert (cells["A", "due"], cells["A", "sum"]) == ("2026-03-04", "1234")


def test_codes_stay_as_written(read):
    found = read("t.csv", "firm,clause,flat,phone\nA,3.10,4,+7 900 123-45-67\nB,3.1,4a,\n", subject="firm")
    assert set(found.types.values()) == {"text"}
    assert found.cells["A", "clause"] == "3.10"


def test_a_mapping_gives_predicates_types_ids_and_valid_time(read):
    mapping = """
        subject = "Договор"
        valid_from = "С"
        last_day = "По"
        columns."Фирма" = { predicate = "tenant", ids = { inn = "ИНН" } }
        columns."Аренда" = { predicate = "rent", currency = "RUB" }
    """
    text = "Договор;Фирма;ИНН;Аренда;С;По;Тайна\n41/26;Вереск;0123456789;480 000;01.02.2026;31.12.2026;x\n"
    found = read("t.csv", text, map=mapping)
    tenant = {"name": "Вереск", "ids": {"inn": "0123456789"}}
    assert found.cells == {("41/26", "tenant"): tenant, ("41/26", "rent"): "480000 RUB"}
    assert (found.claims[0]["valid_from"], found.claims[0]["valid_to"]) == ("2026-02-01", "2027-01-01")
    assert "Тайна" not in found.texts[0]
    assert (
        "no column 'По'; the columns are"
        in read("t.csv", text.replace("По", "До"), map=mapping).failed[0].cause
    )


def test_without_a_subject_rows_are_text_that_costs_no_tick(read):
    found = read("t.csv", "Report\nfirm,sum\nA,1\nA,1\n")
    assert found.texts == ["Report", "firm: A; sum: 1", "firm: A; sum: 1"]
    assert len({each["id"] for each in found.signals}) == 3
    assert not any(each["interpret"] for each in found.signals)
    assert "--subject" in found.notices[0]


def column(read, cells, **options):
    text = "firm;x\n" + "".join(f"F{n};{cell}\n" for n, cell in enumerate(cells))
    found = read("t.csv", text, subject="firm", **options)
    return [found.cells.get((f"F{n}", "x")) for n in range(len(cells))], found.failed


@seeded
@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(
        ["%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%y", "%-m/%-d/%Y", "%d-%b-%y", "%F %T", "%y-%m-%d"]
    ),
)
def test_dates_are_read_right_or_asked_about(read, days, form):
    values, failed = column(read, [f"{datetime.fromisoformat(str(day)):{form}}" for day in days])
    assert values == list(map(str, days)) or (not any(values) and "--date-order" in failed[0].cause)


@seeded
@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=4),
    st.integers(0, 3),
    st.sampled_from([(" ", ","), ("\xa0", ","), (".", ","), (",", "."), ("", "."), ("", ","), ("'", ".")]),
)
def test_amounts_are_read_exactly_or_asked_about(read, wholes, places, marks):
    amounts = [Decimal(each).scaleb(-places) for each in wholes]
    written = [f"{each:,f}".translate({ord(","): marks[0], ord("."): marks[1]}) for each in amounts]
    values, failed = column(read, written)
    assert "--decimal" in failed[0].cause if failed else list(map(Decimal, values)) == amounts
    assert list(map(Decimal, column(read, written, decimal=marks[1])[0])) == amounts


@pytest.mark.parametrize(
    ("style", "value"),
    [
        ('#,##0" тыс. руб."', "1250000 RUB"),
        ('#,##0," тыс. руб."', "1250 RUB"),
        ("[$$-C09]#,##0", "1250 AUD"),
        ("#,##0.00\\ [$₽-419];[Red]-0", "1250 RUB"),
        ('0" шт."', "1250"),
    ],
)
def test_a_number_format_gives_its_whole_currency_and_a_merged_cell_each_of_its_rows(read, style, value):
    rows = [["deal", "sum"], ["A", (1250, style)], ["B"], ["Итого за март", 1]]
    found = read("t.xlsx", workbook(["B2:B3"], One=rows), subject="deal")
    assert found.cells == {("A", "sum"): value, ("B", "sum"): value}


def test_a_column_with_no_header_is_told_of_and_leaves_the_header_in_place(read):
    text = ",deal,rent\n0,A,100\n1,B,200\n"
    assert read("t.csv", text).texts[0] == "0; deal: A; rent: 100"
    assert "column 1 has no header" in read("t.csv", text, subject="deal").notices[0]


def test_json_keeps_what_lies_around_its_lists(read):
    record = {
        "deal": "A",
        "tenant": {"name": "B"},
        "tags": ["x", "y"],
        "messages": [{"id": 1, "date": "May"}],
    }
    assert read("t.json", json.dumps(record)).texts == [
        "id: 1; date: May",
        "deal: A; tenant.name: B; tags: x, y",
    ]


def test_a_mapping_or_policy_is_plain_utf8_and_never_guessed(tmp_path):
    file, text = tmp_path / "aura-map.toml", 'subject = "Договор"\n'
    file.write_text(text, encoding="utf-8-sig")
    assert plain_utf8(file) == text
    file.write_text(text, encoding="cp1251")
    with pytest.raises(Invalid, match="not UTF-8 at byte 11"):
        plain_utf8(file)
