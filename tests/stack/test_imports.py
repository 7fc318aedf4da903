"""Imports are remembered, listed with what became of them, and can be undone."""

import pytest

from tests.harness.documents import zipped
from tests.harness.phrases import believed
from tests.harness.scans import printed, scanned


@pytest.fixture
def upload(http, cortex):
    def upload(name, data, **options):
        reply = http.post("/files", params={"name": name, "interpret": False, **options}, content=data)
        cortex.position = reply.raise_for_status().json()["position"]
        return reply.json()

    return upload


def claim_from(cortex, signal, value):
    claim = {"subject": "Lease 17", "predicate": "rent", "value": value, "quote": f"rent is {value}"}
    assert cortex.commit_tick(cortex.view().view, [{"kind": "claim", "signal": signal.id, **claim}]).accepted


def test_next_weeks_export_needs_no_settings(cortex, upload):
    upload("week1.csv", "deal,signed\nA,03/04/26\n", subject="deal", date_order="mdy")
    assert upload("other.csv", "Signed;Deal\n05/06/26;B\n")["claims"] == 1
    assert believed(cortex, "B", "signed") == ("held", ["2026-05-06"])


def test_an_import_with_the_wrong_day_order_is_undone_and_made_again(stack, cortex, upload):
    table = "deal,signed,rent\nA,03/04/26,100\nB,05/05/26,200\n"
    first = upload("deals.csv", table, subject="deal", date_order="mdy")
    assert "Retracted 4 claims" in stack.cli("undo", "deals.csv", cortex=cortex).stdout
    assert cortex.belief("A", "signed", after="head").status == "unknown"
    assert cortex.belief("A", "rent", known_at=first["position"]).status == "held"
    assert cortex.file(first["file"]).state == "undone"
    assert "ambiguous" in upload("deals.csv", table)["failed"][0]["cause"]
    assert upload("deals.csv", table, subject="deal", date_order="dmy")["claims"] == 4
    assert believed(cortex, "A", "signed") == ("held", ["2026-04-03"])
    assert believed(cortex, "B", "rent") == ("held", ["200"])
    assert [each.state for each in cortex.files()] == ["read"]
    assert (cortex.undo_import(first["file"]).retracted, cortex.undo_import(first["file"]).retracted) == (
        4,
        0,
    )


def test_what_a_later_export_also_says_goes_only_with_both(cortex, upload):
    old = upload("week1.csv", "deal,rent\nA,1\nB,2\n", subject="deal")["file"]
    new = upload("week2.csv", "deal,rent\nA,1\nC,3\n")["file"]
    assert cortex.undo_import(old).kept == 1
    assert [believed(cortex, each, "rent")[0] for each in "ABC"] == ["held", "unknown", "held"]
    cortex.undo_import(new)
    assert [believed(cortex, each, "rent")[0] for each in "ABC"] == ["unknown"] * 3


def test_undoing_a_document_retracts_what_was_read_in_it_and_nothing_more_is_read(cortex, upload):
    file = upload("lease.txt", "Under Lease 17 the rent is 900 EUR.")["file"]
    claim_from(cortex, signal := next(cortex.signals()), "900 EUR")
    assert cortex.undo_import(file).retracted == 1
    with pytest.raises(AssertionError):
        claim_from(cortex, signal, "900 EUR")
    assert upload("lease.txt", "Under Lease 17 the rent is 900 EUR.")["new"] == 1


def test_the_same_name_again_is_a_new_version_whichever_face_sent_it(cortex, upload, tmp_path):
    cortex.declare_predicate("rent", "one", type="money")
    (tmp_path / "lease.txt").write_text("Under Lease 17 the rent is 900 EUR.")
    cortex.ingest(tmp_path / "lease.txt", interpret=False)
    upload("lease.txt", "Under Lease 17 the rent is 950 EUR.")
    for signal, rent in zip(list(cortex.signals()), ("900 EUR", "950 EUR"), strict=True):
        claim_from(cortex, signal, rent)
    assert believed(cortex, "Lease 17", "rent") == ("held", [{"amount": "950", "currency": "EUR"}])
    assert [each.version for each in cortex.files()] == [1, 2]


def test_a_file_that_was_not_read_or_half_read_is_kept_and_says_so(cortex, upload, tmp_path):
    broken = upload("lease.pdf", "%PDF-1.4 and no more")["file"]
    upload("deals.csv", "deal,rent\nA,1\nB,2,3\n", subject="deal")
    listed = [(each.state, each.failed[0].cause) for each in cortex.files()]
    assert listed == [
        ("failed", "it is damaged, or is no PDF"),
        ("partial", "it has 3 cells, and the header has 2"),
    ]
    cortex.original(broken, tmp_path / "back")
    assert (tmp_path / "back").read_text() == "%PDF-1.4 and no more"


def test_each_folder_of_an_archive_has_its_own_mapping(cortex, upload):
    members = {"aura-map.toml": 'subject = "deal"', "a/deals.csv": "deal,rent\nA,1"}
    members |= {"b/aura-map.toml": 'subject = "firm"', "b/c/firms.csv": "firm,city\nOak,Bath"}
    assert upload("all.zip", zipped(members))["claims"] == 2
    assert believed(cortex, "Oak", "city") == ("held", ["Bath"])


def test_evidence_from_a_scan_is_marked_with_its_page(cortex, upload):
    page, _ = next(printed("Under Lease 17 the rent is 900 EUR."))
    upload("scan.pdf", scanned(page.crop((0, 0, 1654, 400))))
    claim_from(cortex, next(cortex.signals()), "900 EUR")
    place = cortex.belief("Lease 17", "rent").values[0].claims[0].evidence[0].place
    assert (place.page, place.ocr) == (1, True)


def test_another_day_order_for_an_imported_file_points_to_undo(cortex, upload):
    def advice(order):
        report = upload("deals.csv", "deal,signed\nA,03/04/26\n", subject="deal", date_order=order)
        return [each["text"] for each in report["notices"] if "aura undo" in each["text"]]

    assert not advice("mdy")
    file = next(cortex.files()).id
    assert file in advice("dmy")[0]
    cortex.undo_import(file)
    assert not advice("mdy")


def test_evidence_names_the_line_of_its_quote_and_why_names_the_file(stack, cortex, upload):
    upload("lease.md", "\n# Lease 17\n\n<!-- old\ndraft -->\nThe rent is 900 EUR.")
    claim_from(cortex, next(cortex.signals()), "900 EUR")
    upload("deals.csv", 'deal,note,floor\nA,"two\nlines",3\n', subject="deal")
    rent, floor = (
        cortex.belief(*each).values[0].claims[0] for each in (("Lease 17", "rent"), ("A", "floor"))
    )
    assert (rent.evidence[0].place.line, floor.evidence[0].place.line) == (6, 2)
    assert "deals.csv, line 2" in stack.cli("why", floor.id, cortex=cortex).stdout


def test_an_entitys_heading_shows_no_internal_ids(stack, cortex):
    ids = {"aura_date": "2026-01-12", "aura_parties": "elm; oak", "crm": "77"}
    cortex.send(claims=[{"subject": {"name": "Lease 17", "ids": ids}, "predicate": "floor", "value": 2}])
    cortex.entity("Lease 17")
    assert stack.cli("entity", "Lease 17", cortex=cortex).stdout.startswith(
        "Lease 17 (dated 2026-01-12; crm:77)"
    )
