import pytest

from tests.harness.documents import workbook


@pytest.fixture(params=["csv", "xlsx"])
def table(request, read):
    """Reads rows, written with semicolons, as a CSV file and as a workbook."""

    def table(text, **options):
        if request.param == "csv":
            return read("t.csv", text, **options)
        rows = [
            [int(each) if each.isdecimal() else each or None for each in line.split(";")]
            for line in text.splitlines()
        ]
        return read("t.xlsx", workbook(One=rows), **options)

    return table


def told(found, words):
    return any(words in each for each in found.notices)


@pytest.mark.parametrize(
    "header",
    [
        "Договор;Начислено;;Оплачено;\n;Аренда;Услуги;Аренда;Услуги",
        "Отчёт за март\n;Начислено;;Оплачено;\nДоговор;Аренда;Услуги;Аренда;Услуги",
        "Договор;Начислено;Начислено;Оплачено;Оплачено\nДоговор;Аренда;Услуги;Аренда;Услуги",
        "Договор;Начислено;;Оплачено;\n;Аренда;Услуги;Аренда;Услуги\n1;2;3;4;5",
    ],
)
def test_an_upper_header_stays_with_its_columns(table, header):
    text = f"{header}\nА-1;150;9;100;0\nА-2;82;4;82;4\n"
    cells = table(text, subject="Договор").cells
    assert {name: value for (deal, name), value in cells.items() if deal == "А-1"} == {
        "начислено аренда": "150",
        "начислено услуги": "9",
        "оплачено аренда": "100",
        "оплачено услуги": "0",
    }
    assert len(cells) == 8
    assert table(text).texts[-1] == (
        "Договор: А-2; Начислено Аренда: 82; Начислено Услуги: 4; Оплачено Аренда: 82; Оплачено Услуги: 4"
    )


def test_a_merged_header_ends_where_its_cell_does_and_a_merged_title_is_none(read):
    rows = [["Отчёт"], [None, "Плата"], ["Договор", "Аренда", "Услуги", "Город"], ["А-1", 1, 2, "Тверь"]]
    found = read("t.xlsx", workbook(["A1:D1", "B2:C2"], One=rows), subject="Договор")
    assert list(found.types) == ["плата аренда", "плата услуги", "город"]


@pytest.mark.parametrize(
    "text",
    [
        "Договор;Плата\nА-1;150\nА-2;82\n\nДоговор;Долг\nА-7;50\n",
        "Договор;Плата\nА-1;150\nА-2;82\nДоговор;Долг\nА-7;50\n",
        "Договор;Плата\nА-1;150\nА-2;82\nИтого;232\n\nДолжники\nДолг;Договор\n50;А-7\n",
        "Договор;Плата;;Договор;Долг\nА-1;150;;А-7;50\nА-2;82;;;\n",
        "Договор;Плата;;;\nА-1;150;;Договор;Долг\nА-2;82;;А-7;50\n",
    ],
)
def test_each_table_on_a_sheet_has_its_own_header(table, text):
    found = table(text, subject="Договор")
    assert found.cells == {("А-1", "плата"): "150", ("А-2", "плата"): "82", ("А-7", "долг"): "50"}
    assert told(found, "2 tables") and not found.failed
    assert any("Договор: А-7" in each and "Долг: 50" in each for each in table(text).texts)


def test_tables_of_two_years_stay_apart(table):
    found = table("Договор;2025\nА-1;100\nА-2;300\n\nДоговор;2026\nА-1;500\n", subject="Договор")
    assert found.cells == {("А-1", "2025"): "100", ("А-2", "2025"): "300", ("А-1", "2026"): "500"}


@pytest.mark.parametrize(
    "text",
    [
        "Договор;Плата\nА-1;150\n\nСотрудник;Оклад\nИван;70\n",
        "Договор;Плата\nА-1;150\nСотрудник;Оклад\nИван;70\n",
        "Договор;Плата;;Сотрудник;Оклад\nА-1;150;;Иван;70\n",
    ],
)
def test_a_table_about_something_else_is_kept_as_text(table, text):
    found = table(text, subject="Договор")
    assert found.cells == {("А-1", "плата"): "150"}
    assert "Сотрудник: Иван; Оклад: 70" in found.texts


def test_a_row_that_may_be_a_header_is_told_of(table):
    assert told(table("Договор;Плата\nА-1;150\nЗал;Места\nБольшой;70\n"), "header of another table")


@pytest.mark.parametrize(
    "text",
    [
        "Фирма;Плата;;Долг;Пени\nЛипа;1;;2;3\nКлён;7;;8;9\n",
        "Фирма;Плата\nЛипа;1\nДуб;2\n\nВереск;по запросу\nКлён;7\n",
        "Фирма;Плата;;Валюта;Долг\nЛипа;1;;EUR;3\nКлён;7;;USD;9\n",
        "Фирма;Плата\n;-\nЛипа;1\nКлён;7\n",
        "Фирма;Плата\nЛипа;1\nФирма;Плата\nКлён;7\n",
        "Клиент;ООО Вереск\nПериод;март\n\nДата;Фирма;Плата\n01.03.2026;Липа;1\n02.03.2026;Клён;7\n",
    ],
)
def test_empty_rows_and_columns_and_page_headers_do_not_cut_a_table(table, text):
    found = table(text, subject="Фирма")
    assert (found.cells["Липа", "плата"], found.cells["Клён", "плата"]) == ("1", "7")
    assert not told(found, "tables") and not found.failed


@pytest.mark.parametrize(
    "text",
    [
        "ООО Вереск\nИП Сомов\nАО Пристань",
        "a;0\nb;1",
        "А-1;150;01.02.2026\nА-2;82;03.02.2026",
        "А-1;да\nА-2;нет",
    ],
)
def test_a_table_with_no_header_keeps_its_first_row(table, text):
    assert table(text).texts == text.replace(";", "; ").splitlines()


def test_a_first_row_that_may_be_data_is_kept_and_told_of(table):
    found = table("Вереск;Москва\nЛипа;Тверь\n")
    assert "Вереск; Москва" in found.texts and told(found, "taken for the header")


def test_years_may_name_columns(table):
    assert table("Зал;2025;2026\nБольшой;100;200\n").texts == ["Зал: Большой; 2025: 100; 2026: 200"]


def test_a_row_of_units_applies_to_its_columns(table):
    text = "Договор;Плата;Залог;Площадь;Город\n;тыс. руб.;руб.;м²;\nА-1;150,5;900;45;Тверь\n"
    found = table(text, subject="Договор")
    assert list(found.cells.values()) == ["150500 RUB", "900 RUB", "45", "Тверь"]
    assert [each["quote"] for each in found.claims[::2]] == ["Плата: 150,5 тыс. руб.", "Площадь: 45 м²"]
    assert table(text).texts == found.texts


def test_a_unit_is_never_applied_against_the_cell_or_the_mapping(table):
    text = "Договор;Плата\n;тыс. руб.\nА-1;150\nА-2;500 EUR\n"
    found = table(text, subject="Договор")
    assert found.cells == {("А-1", "плата"): "150000 RUB"} and "unit of its own" in found.failed[0].cause
    assert not table(text, map='subject = "Договор"\ncolumns."Плата".currency = "EUR"').cells


def test_money_takes_the_scale_in_its_header_and_a_titles_scale_is_told_of(table):
    mapping = 'subject = "Договор"\ncolumns."Плата, тыс." = { predicate = "rent", currency = "RUB" }'
    assert table("Договор;Плата, тыс.\nА-1;150\n", map=mapping).cells == {("А-1", "rent"): "150000 RUB"}
    assert told(table("Отчёт, тыс. руб.\nДоговор;Плата\nА-1;150\n", subject="Договор"), "names a scale")


def test_excels_day_numbers_are_dates_only_in_a_column_of_dates(table):
    text = "Договор;С;Дата оплаты;Плата\nА-1;46100;46101;46102\nА-2;01.04.2026;46102;46103\n"
    found = table(text, subject="Договор", valid_from="С")
    assert [each["valid_from"] for each in found.claims[::2]] == ["2026-03-19", "2026-04-01"]
    assert (found.cells["А-1", "дата оплаты"], found.cells["А-1", "плата"]) == ("2026-03-20", "46102")
    assert told(found, "46100 is 2026-03-19")


def test_a_notes_mark_is_no_digit_of_an_amount(table):
    found = table("deal;rent;fee\nA;4500¹;EUR 90²\nB;300,5;EUR 10\nC;10³;\n", subject="deal")
    assert (found.cells["A", "rent"], found.cells["A", "fee"]) == ("4500", "90 EUR")
    assert "raised digits" in found.failed[0].cause
