"""What code finds in a document's text: durations, references, clauses, tables and parties."""

from datetime import date

import pytest

from aura.domain.knowledge.frames import cited_clauses, frame_of, is_document, is_spoken
from aura.domain.knowledge.parties import parties_of
from aura.domain.knowledge.text_values import cell_values
from aura.domain.knowledge.values import parse_value
from aura.domain.mind.proposals import DocumentProposal
from aura.errors import Invalid
from aura.language.durations import find_durations, parse_duration
from aura.language.names import find_names
from aura.language.outline import Outline
from aura.language.references import find_references, parse_reference
from aura.llm.documents.changes import instructions
from aura.llm.documents.schedules import row_periods
from aura.llm.documents.tick import _is_a_list


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("three (3) years, or a 90-day notice", ["3 years", "90 days"]),
        ("за 45 (сорок пять) календарных дней", ["45 days"]),
        ("в течение 10 (десяти) рабочих дней", ["10 business days"]),
        ("one hundred and twenty days; одиннадцать месяцев", ["120 days", "11 months"]),
        ("thirty (60) days", []),
        ("с 1 февраля 2026 года, 1.5 years, the 5 day of each month", []),
    ],
)
def test_a_duration_is_found_unless_it_is_in_doubt(text, expected):
    assert [each.text for _, each in find_durations(text)] == expected


def test_equal_lengths_are_one_value_and_a_month_is_no_number_of_days():
    def key(words):
        return parse_value(words, "duration").key

    assert key("1 год") == key("twelve months") == key("P1Y") and key("2 weeks") == key("14 days")
    assert len({key("1 month"), key("30 days"), key("30 business days")}) == 3
    with pytest.raises(Invalid, match="45 days"):
        key("45")


@pytest.mark.parametrize(
    ("first", "term", "last"),
    [
        ("2024-04-01", "3 years", "2027-03-31"),
        ("2026-01-31", "1 month", "2026-02-28"),
        ("2026-01-01", "10 days", "2026-01-10"),
    ],
)
def test_a_term_ends_on_the_day_before_its_anniversary(first, term, last):
    assert parse_duration(term).last_day(date.fromisoformat(first)).isoformat() == last


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Платим по договору поставки № 8/25 от 01.02.2026 и счёту 14.",
            ["Договор поставки № 8/25", "Счёт 14"],
        ),
        ("as in the Master Supply Agreement dated May 1, 2019", ["Master Supply Agreement"]),
        ("Договор действует ещё 5 лет. The lease ends in 2027.", []),
    ],
)
def test_a_document_is_referred_to_by_its_number_or_its_date(text, names):
    assert [each.name for _, each in find_references(text)] == names


@pytest.mark.parametrize("name", ["Счёт по договору 41/26", "Rent under Lease 17", "Room 5", "Lease"])
def test_a_name_that_only_mentions_a_document_is_not_that_document(name):
    assert parse_reference(name) is None


def test_names_are_found_with_no_list_of_nouns():
    found = find_names("The carrier Kite & Sons Ltd left the keys of garage 12 with ООО «Луч».")
    assert {each.text for each in found} == {"garage 12", "Kite & Sons Ltd", "ООО «Луч»"}


def test_each_place_in_a_text_has_its_clause():
    text = (
        "# Lease\nPreamble.\n1. RENT\n1.1. It is 1.5 times the fee in clause 2.2. Paid monthly. "
        "1.2. In advance.\n"
        "(a) By bank.\n**2.1** Late.\nSCHEDULE\n1. Year | 2026\n2. Year | 2027"
    )
    words = ("Preamble", "Paid", "advance", "bank", "Late", "2027")
    assert [Outline(text).label_at(text.index(each)) for each in words] == [
        "Lease",
        "1.1",
        "1.2",
        "1.2(a)",
        "2.1",
        "SCHEDULE",
    ]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Year | Rent (EUR)\n1 | 6,700", ["6700 EUR"]),
        ("| Год | Плата, тыс. руб. |\n|---|---|\n| 1 | 60,5 |", ["60500 RUB"]),
        ("Term | Value\nRent, USD | 900", ["900 USD"]),
        ("Year | Rent\n1 | 6,700", []),
    ],
)
def test_a_cell_takes_its_currency_and_scale_from_its_header(text, amounts):
    (table,) = Outline(text).tables
    assert [each.value for each in cell_values(table, table.rows[0], 1, "money")] == amounts


def test_a_party_gets_only_its_own_defined_term_and_tax_id():
    text = (
        "ООО «Луч», именуемое в дальнейшем «Продавец», и ИП Ким О. В. "
        "(далее — Покупатель) заключили договор.\n\n"
        "ООО «Луч» | ИП Ким О. В.\n | ИНН 771900112233\n\nООО «Луч», ИНН/КПП 0123456789/770101001"
    )
    seller, buyer = parties_of(["ооо луч", "ИП Ким О. В.", "Продавец"], text)
    assert (seller.spelling.name, seller.called, seller.spelling.ids) == (
        "ООО «Луч»",
        ("Продавец",),
        {"inn": "0123456789"},
    )
    assert (buyer.called, buyer.spelling.ids) == (("Покупатель",), {"inn": "771900112233"})
    with pytest.raises(Invalid, match="not in the document"):
        parties_of(["ООО «Свет»"], text)


def test_a_new_wording_belongs_to_the_instruction_before_it():
    text = (
        "1. Clause 3.1 shall read:\n3.1 The rent is 900 EUR, subject to clause 9.\n"
        "2. Пункты 7.1 и 7.2 исключить.\n3. Clause 5 shall read “See clause 6.”\n4. Nothing else changes."
    )
    found = list(instructions(Outline(text), 0))
    assert [numbers for _, numbers in found] == [["3.1"], ["7.1", "7.2"], ["5"]]
    assert found[0][0].text.endswith("clause 9.") and found[2][0].text.endswith("6.”")


@pytest.mark.parametrize("border", ["\t\t", " | ", "      "])
def test_parties_side_by_side_each_get_the_tax_id_of_their_own_column(border):
    text = f"ООО «Кама» (далее — ООО «К»){border}Сафин Р. Р.\n\nИНН 1655001122{border}ИНН 165500334455"
    ids = [each.spelling.ids["inn"] for each in parties_of(["ООО «Кама»", "Сафин Р. Р."], text)]
    assert ids == ["1655001122", "165500334455"]


def test_a_range_of_clauses_names_each():
    assert cited_clauses("Пункты 3.2–3.4 и 5.1; clauses 7-9") == ["3.2", "3.3", "3.4", "5.1", "7", "8", "9"]


def test_an_annex_numbers_its_clauses_apart():
    outline = Outline("1. Rent.\n2. Term.\nAnnex 2\n1. Parking.")
    assert [each.number for each in outline.clauses] == ["1", "2", "Annex 2, 1"]


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("Период | Плата | Оплатить до\nс 01.03.2026 | 1 | 10.03.2026", [("2026-03-01", None)]),
        (
            "№ | Срок | Плата\n1 | до 31.08.2026 | 1\n2 | до 31.12.2026 | 2",
            [(None, "2026-09-01"), ("2026-09-01", "2027-01-01")],
        ),
        ("Month | Due | Rent\nMarch 2026 | 5 March 2026 | 1\nTotal | | 1", [("2026-03", "2026-04-01")]),
        ("Период | Плата\n01.03.2026 – 31.08.2026 | 1", [("2026-03-01", "2026-09-01")]),
    ],
)
def test_a_rows_period_goes_by_its_headers_and_prepositions(text, periods):
    found = row_periods(Outline(text).tables[0])
    assert [(each.get("valid_from"), each.get("valid_to")) for _, each in found] == periods


def test_a_message_is_no_document_however_long():
    assert is_document("word " * 200, spoken=False) and not is_document("word " * 200, spoken=True)
    assert not is_document("word " * 180, spoken=False)
    assert is_document("1. One.\n2. " + "word " * 170, spoken=False)
    assert is_document("ADDENDUM\n1. One.\n2. Two.", spoken=False)
    assert not is_document("The rent under Lease 9 is 5 EUR.\nThanks.", spoken=False)


def test_non_breaking_spaces_change_no_heading_or_clause_number():
    text = "# Office lease\n\n  3.1. The rent is 100 EUR.\n\n## Schedule 2\n\nIt is paid monthly."
    assert Outline(text.replace(" ", "\xa0")).clauses == Outline(text).clauses != []


def test_a_contract_that_lost_its_line_breaks_is_not_taken_for_notes_on_several():
    notes = "Lease 17 is paid. Lease 41/26 is late, and they have promised to pay on Friday."
    contract = "Lease 17 is made today. Subject of the Agreement 1.1. The room is let. 1.2. It is dry."
    assert _is_a_list(notes) and not _is_a_list(contract) and not _is_a_list(contract.partition(" 1.2")[0])


@pytest.mark.parametrize(
    ("title", "rest", "amended"),
    [
        ("ADDENDUM No. 1 to the Office Lease No. 17", " dated 12 January 2026", "Office Lease No. 17"),
        ("ADDENDUM", " No. 1 to the Office Lease No. 17", "Office Lease No. 17"),
        ("ДОПОЛНИТЕЛЬНОЕ СОГЛАШЕНИЕ № 1", "\n\nк договору аренды № 41/26", "Договор аренды № 41/26"),
        ("ADDENDUM No. 1", "\nThe keys go to the Lease No. 9 tenant.", None),
        ("ADDENDUM No. 2 to Addendum No. 1", "", None),
        ("Invoice No. 4 to the Office Lease No. 17", "", None),
    ],
)
def test_an_addendum_amends_what_its_title_names_though_the_model_names_nothing(title, rest, amended):
    proposal = DocumentProposal(kind="document", signal="s", title=title)
    frame = frame_of(proposal, Outline(f"{title}{rest}\n1. The rent rises."), "file", "untitled")
    assert (frame.amends and frame.amends.name) == amended


def test_an_attached_contract_is_a_document_in_an_old_format_or_as_a_photo():
    assert not any(is_spoken("Maya", f"lease.{each}") for each in ("doc", "odt", "RTF", "jpg", "tiff"))
    assert is_spoken("Maya", None) and is_spoken("Maya", "earlier.eml")
