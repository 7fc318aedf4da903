from datetime import UTC, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from aura.domain.files import ReadOptions, RememberedTable
from aura.files import dispatch
from aura.files.findings import FileNotice, FoundTable, Rows, Source

FIRST = "deal;due;rent\nA;03/04/2026;1,234\n"
SETTINGS = {"subject": "deal", "date_order": "mdy", "decimal": "point", "origin": "crm"}


@pytest.fixture
def ingest(tmp_path):
    """Remembers each table that it reads, as the cortex does."""
    remembered = []

    def ingest(name, text, letter=None, **options):
        (path := tmp_path / name).write_text(text)
        given = ReadOptions(**options)
        source = Source(
            path, name, name, datetime.now(UTC), given, ZoneInfo("UTC"), {}, {}, letter, [*remembered]
        )
        found = list(dispatch.read(source))
        tables = [each for each in found if isinstance(each, FoundTable)]
        remembered[:0] = [RememberedTable(headers=each.headers, name=name, map=each.map) for each in tables]
        rows = [item for each in found if isinstance(each, Rows) for item in each.items]
        return SimpleNamespace(
            maps=[each.map for each in tables],
            values={each["predicate"]: each["value"] for row in rows for each in row.signal["claims"]},
            notices=" ".join(each.text for each in found if isinstance(each, FileNotice)),
        )

    return ingest


def test_what_the_file_settled_is_remembered_with_the_map(ingest):
    (used,) = ingest("a.csv", "deal;due;rent\nA;25/04/2026;1,5\n", subject="deal", origin="crm").maps
    assert (used.subject, used.origin, used.date_order, used.decimal) == ("deal", "crm", "dmy", ",")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("other.csv", "RENT;Deal;due\n2,500;A;05/06/2026\n"),
        ("week2.csv", "deal;due;rent;new\nA;05/06/2026;2,500;\n"),
    ],
)
def test_next_weeks_export_needs_no_settings(ingest, name, text):
    ingest("week1.csv", FIRST, **SETTINGS)
    found = ingest(name, text)
    assert found.values == {"due": "2026-05-06", "rent": "2500"}
    assert found.maps[0].origin == "crm" and "as 'week1.csv' was before" in found.notices


def test_another_table_or_a_letters_attachment_stays_text(ingest):
    ingest("week1.csv", FIRST, map='subject = "deal"\ncolumns.rent = "rent"', decimal="point")
    assert not ingest("other.csv", "deal;rent;city\nA;5;Tver\n").maps
    assert not ingest("week2.csv", "deal;debt\nA;5\n").maps
    assert not ingest("week1.csv", FIRST, letter={"origin": "mail:a@b.example"}).maps


def test_flags_given_now_win(ingest):
    ingest("week1.csv", FIRST, **SETTINGS)
    found = ingest("week2.csv", FIRST, date_order="dmy", decimal="comma", origin="erp")
    assert (found.values, found.maps[0].origin) == ({"due": "2026-04-03", "rent": "1.234"}, "erp")


@pytest.mark.parametrize("again", [{}, {"subject": "deal"}])
def test_a_remembered_order_settles_only_what_the_file_leaves_open(ingest, again):
    ingest("week1.csv", FIRST, **SETTINGS)
    ingest("week2.csv", "deal;due;rent\nA;2026-01-05;7\n", **again)
    assert ingest("week3.csv", FIRST, **again).values == {"due": "2026-03-04", "rent": "1234"}
    found = ingest("week4.csv", "deal;due;rent\n0;25/04/2026;7,5\nA;03/04/2026;1,234\n", **again)
    assert found.values == {"due": "2026-04-03", "rent": "1.234"}
    assert "this file shows 'dmy'" in found.notices and "this file shows ','" in found.notices
