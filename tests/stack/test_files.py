import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from aura import CortexError
from tests.harness.documents import pdf
from tests.harness.installation import AURA
from tests.harness.phrases import believed, eventually

AGENCY = Path(__file__).parents[2] / "examples" / "agency"
DAY = 86_400


@pytest.fixture
def ingest(cortex, tmp_path):
    def ingest(name, data, days_ago=0, by=cortex, **options):
        path = tmp_path / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        os.utime(path, (time.time() - days_ago * DAY,) * 2)
        return by.ingest(path, interpret=False, **options)

    return ingest


def history(cortex, subject, predicate):
    return [each.values[0].value for each in cortex.timeline(subject, predicate) if each.values]


def test_the_example_folder_just_works_and_is_safe_to_run_again(stack, cortex):
    def run(*more):
        return json.loads(stack.cli("ingest", AGENCY, "--json", *more, cortex=cortex).stdout)

    planned = run("--dry-run")
    assert planned["ticks"] > 0 and not list(cortex.signals(after="head"))
    assert not cortex.describe().predicates
    first, again = run("--no-interpret"), run("--no-interpret")
    assert (first["failed"], again["new"], again["known"]) == ([], 0, first["new"] + first["known"])
    belief = cortex.belief("Договор 41/26", "rent", valid_at="2026-04-15", after="head")
    places = {
        (each.name, each.line or each.row)
        for side in belief.values
        for each in [side.claims[0].evidence[0].place]
    }
    assert (belief.status, places) == ("disputed", {("deals-2026-04-06.csv", 3), ("invoices.xlsx", 2)})


def test_a_later_export_revises_only_changed_cells_even_back_to_an_earlier_value(cortex, ingest):
    first = "deal,rent,floor\nA,100,1\nB,200,2\n"
    assert ingest("week1.csv", first, 14, subject="deal").claims == 4
    filtered = ingest("week2.csv", "Deal;Floor;Rent\nA;1;150,00\n", 7, subject="deal")
    assert (filtered.claims, believed(cortex, "B", "rent")) == (1, ("held", ["200"]))
    copy = ingest("backup.csv", first, subject="deal")
    assert copy.new == 0 and "--as-of" in copy.notices[0].text
    assert ingest("week1.csv", first, 14, subject="deal").new == 0
    assert ingest("week3.csv", first, subject="deal").claims == 1
    assert history(cortex, "A", "rent") == ["100", "150", "100"]
    assert len(cortex.belief("A", "floor").values[0].claims) == 1


def test_a_file_overwritten_in_place_goes_back_and_forth(cortex, ingest):
    for rent in (1, 2, 1, 2):
        assert ingest("export.csv", f"deal,rent\nA,{rent}\n", subject="deal").claims == 1
    assert history(cortex, "A", "rent") == ["1", "2", "1", "2"]


def test_an_older_export_that_comes_late_adds_only_history(cortex, ingest):
    for day, rent in (("01", 1), ("20", 1), ("10", 2)):
        ingest(f"deals-2026-03-{day}.csv", f"deal,rent,day\nA,{rent},d{day}\n", subject="deal")
    assert history(cortex, "A", "rent") == ["1", "2", "1"]
    ingest("deals-2026-03-25.csv", "deal,rent,day\nA,2,d25\n", subject="deal")
    assert believed(cortex, "A", "rent") == ("held", ["2"])


def test_dated_rows_are_revised_by_their_dates(cortex, ingest):
    dated = {"subject": "deal", "valid_from": "since"}
    ingest("a.csv", "deal,since,rent\nA,2026-03-01,1\nA,2026-01-01,1\nB,2026-01-01,5\n", **dated)
    later = ingest("b.csv", "deal,since,rent\nA,2026-03-01,1\nA,2026-02-01,2\nB,2026-02-01,5\n", **dated)
    assert (later.claims, later.known, history(cortex, "A", "rent")) == (1, 2, ["1", "2", "1"])


def test_a_persons_correction_outlives_the_next_export(cortex, ingest):
    ingest("a.csv", "deal,rent\nA,84000\nB,1\n", 2, subject="deal")
    cortex.correct(cortex.belief("A", "rent").values[0].claims[0].id, "48000", "a slip")
    assert ingest("b.csv", "deal,rent\nA,84000\nB,2\n", subject="deal").claims == 1
    assert believed(cortex, "A", "rent") == ("held", ["48000"])


def test_evidence_names_its_page_and_the_original_is_kept(stack, cortex, ingest, tmp_path, model):
    data = pdf("Lease 17 is made today.", "The rent is 2,100 EUR.")
    report = ingest("lease.pdf", data)
    assert ingest("renamed.pdf", data).new == 0
    cortex.original(report.file, tmp_path / "back.pdf")
    assert (tmp_path / "back.pdf").read_bytes() == data
    (signal,) = cortex.signals()
    claim = {
        "subject": "Lease 17",
        "predicate": "rent",
        "value": "2,100 EUR",
        "quote": "The rent is 2,100 EUR",
    }
    cortex.commit_tick(cortex.view().view, [{"kind": "claim", "signal": signal.id, **claim}])
    place = cortex.belief("Lease 17", "rent").values[0].claims[0].evidence[0].place
    assert (place.file, place.name, place.page) == (report.file, "lease.pdf", 2)
    assert "lease.pdf, стр. 2" in cortex.dossier("Lease 17", language="ru")
    with pytest.raises(CortexError, match="no file"):
        stack.cortex().original(report.file, tmp_path / "other.pdf")


def test_erasing_a_message_destroys_every_original_that_holds_it(stack, cortex, ingest, tmp_path):
    lines = [
        f"25.04.26, 09:1{n} - Олег: {word}\n" for n, word in enumerate(["quokka", "two", "three", "four"])
    ]
    reports = [ingest(f"chat{n}.txt", "".join(lines[:n])) for n in (2, 3)]
    assert (reports[1].new, reports[1].known) == (1, 2)
    cortex.erase(next(cortex.signals()).id, "asked to")
    reports.append(ingest("chat4.txt", "".join(lines)))
    for report in reports:
        with pytest.raises(CortexError, match="destroyed"):
            cortex.original(report.file, tmp_path / "back")
    assert [each.text for each in cortex.signals()] == [None, "two", "three", "four"]
    assert not stack.tables_holding("quokka")
    cortex.erase(reports[1].file, "the whole file")
    assert [each.text for each in cortex.signals()] == [None, "two", None, "four"]


def test_an_interrupted_import_resumes(cortex, http, ingest):
    text = "deal,rent\n" + "".join(f"D{n},{n}\n" for n in range(4000))
    query, lines = {"name": "big.csv", "subject": "deal"}, {"Accept": "application/x-ndjson"}
    with http.stream("POST", "/files", params=query, content=text, headers=lines):
        eventually(lambda: cortex.belief("D0", "rent").values)
    report = ingest("big.csv", text, subject="deal")
    assert report.new > 0 and report.known > 0 and report.new + report.known == 4000
    assert sum(len(each.claims) for each in cortex.signals()) == 4000


def test_a_token_keeps_its_limits_in_an_upload(stack, cortex, ingest):
    producer = stack.acting_as(cortex, "producer", origins=["crm"])
    table = {"name": "a.csv", "data": "deal,rent\nA,1\n", "by": producer, "subject": "deal"}
    assert "may speak only for crm" in ingest(**table, origin="contract").failed[0].cause
    assert "not declared" in ingest(**table, origin="crm").failed[0].cause
    cortex.declare_predicate("rent", "one")
    assert ingest(**table, origin="crm").claims == 1


def test_a_bad_file_stops_no_other_and_sets_the_exit_status(stack, cortex, tmp_path):
    for name, data in {"a.pdf": "no", "b.doc": "x", "c.txt": "Fine.", "d.gif": "x", "~$e.docx": "x"}.items():
        (tmp_path / name).write_text(data)
    done = stack.cli("ingest", tmp_path, tmp_path / "gone.txt", "--no-interpret", cortex=cortex, check=False)
    assert done.returncode == 1
    for part in ("1 new, 0 already known, 3 failed", "is no .doc file", "No such file", "Skipped 1"):
        assert part in done.stdout


def test_watch_follows_a_folder(stack, cortex, tmp_path):
    env = os.environ | {"AURA_URL": stack.url, "AURA_TOKEN": stack.root.admin_token}
    command = [*AURA, "ingest", tmp_path, "--watch", "--json", "--no-interpret", "-c", cortex.name]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as watcher:
        try:
            for name in ("lease-17.md", "copy.md"):
                shutil.copy(AGENCY / "contracts" / "lease-17.md", tmp_path / name)
                assert json.loads(watcher.stdout.readline())["new"] == (name != "copy.md")
        finally:
            watcher.terminate()


def test_a_file_renamed_to_fit_the_mapping_is_read_again_and_an_earlier_start_is_told_of(ingest, tmp_path):
    (mapping := tmp_path / "map.toml").write_text('files = "deals*"\nsubject = "deal"\nvalid_from = "since"')
    text = "deal,since,rent\nA,2026-03-01,100\n"
    assert [ingest(name, text, map=mapping).claims for name in ("export.csv", "deals1.csv")] == [0, 1]
    assert (
        "aura retract"
        in ingest("deals2.csv", "deal,since,rent\nA,2026-02-01,120\n", map=mapping).notices[0].text
    )
