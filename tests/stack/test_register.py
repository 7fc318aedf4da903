import base64
import csv
import io
import json
from datetime import datetime

import openpyxl
import psycopg
import pytest

from tests.harness.phrases import refused, state
from tests.harness.portfolio import money, with_leases


@pytest.fixture(scope="module")
def leases(stack):
    with stack.cortex(timezone="Europe/Moscow") as made:
        yield with_leases(made)


def subjects(table):
    return [row.subject[-1] for row in table.items]


@pytest.mark.parametrize(
    ("where", "order_by", "wanted"),
    [
        (["end_date>=2027-01-01", "end_date<=2027-03"], "end_date", "412"),
        (["end_date=2027"], "-end_date", "214"),
        (["tenant=acme ltd", "rent>150 EUR"], (), "2"),
        (["tenant!=Acme Ltd"], (), "45"),
        (["tenant~bir"], "-subject", "54"),
        (["rent>=450 EUR"], (), "4"),
        (["subject=Lease 3"], (), "3"),
        ([], "area", "21"),
        (["tenant='; DROP TABLE cells; -- %s"], (), ""),
    ],
)
def test_rows_are_filtered_and_sorted_by_typed_values(leases, where, order_by, wanted):
    table = leases.register("area" if order_by == "area" else "tenant", where=where, order_by=order_by)
    assert ("".join(subjects(table)), table.total) == (wanted, len(wanted))


def test_each_cell_has_its_status_and_its_quotes_and_pages_join_up(leases):
    first = leases.register("rent,tenant", limit=3)
    rows = [*first.items, *leases.register("rent,tenant", limit=3, cursor=first.next).items]
    assert [row.cells["rent"].status for row in rows] == ["held", "held", "held", "disputed", "unknown"]
    assert [side.claims[0].evidence[0].signal for side in rows[3].cells["rent"].values] in (
        ["contract/Lease 4", "crm/Lease 4"],
        ["crm/Lease 4", "contract/Lease 4"],
    )


def test_sums_are_exact_keep_currencies_apart_and_count_what_they_leave_out(leases):
    def groups(**times):
        found = leases.register(group_by="tenant", sum="rent", **times).items
        return [(each.key, each.count, each.sums["rent"], each.disputed, each.unknown) for each in found]

    acme = ("Acme Ltd", 3, [money("300.3"), money(5000, "RUB")], 0, 0)
    assert groups() == [acme, ("Birch Ltd", 2, [], 1, 1)]
    assert (
        groups(valid_at="2026-03-01")
        == groups(known_at=leases.signal("contract/Lease 5").position)
        == [acme, ("Birch Ltd", 2, [money(400)], 0, 1)]
    )


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"columns": "rnet"}, "no predicate .rnet"),
        ({"where": "rent"}, "is no condition"),
        ({"where": "end_date>soon"}, "where: end_date"),
        ({"where": "tenant>A"}, "has no order"),
        ({"sum": "tenant"}, "sum: tenant holds"),
    ],
)
def test_a_bad_query_says_what_is_wrong(leases, asked, cause):
    with refused(422, cause):
        leases.register(**asked)


def test_files_hold_every_row_both_times_and_text_as_text(stack, cortex, tmp_path):
    cortex.configure(timezone="Europe/Moscow")
    with_leases(cortex)
    cortex.send_many(
        [
            {"claims": [{"subject": f"=1+{n}", "predicate": "area", "value": -n, "valid_from": "2026"}]}
            for n in range(600)
        ]
    )
    stack.cli(
        "register",
        "rent",
        "area",
        "end_date",
        "--valid-at",
        "2026-07-01",
        "-o",
        tmp_path / "r.xlsx",
        cortex=cortex,
    )
    head, *cells = openpyxl.load_workbook(tmp_path / "r.xlsx").active.iter_rows()
    rows = {
        row[0].value: dict(zip([each.value for each in head], [each.value for each in row], strict=True))
        for row in cells
    }
    assert (len(rows), {row[0].data_type for row in cells}) == (605, {"s"})
    assert [rows["Lease 1"][each] for each in ("rent", "rent currency", "end_date", "valid at")] == [
        100.1,
        "EUR",
        datetime.fromisoformat("2027-02-28"),
        "2026-07-01 00:00:00+03:00",
    ]
    assert (rows["Lease 4"]["rent status"], "450 EUR" in rows["Lease 4"]["rent"]) == ("disputed", True)
    lines = list(
        csv.reader(io.StringIO(cortex.register_file("csv", "area", order_by="area").decode("utf-8-sig")))
    )
    assert (len(lines), lines[1][:3]) == (603, ["'=1+599", "-599", "held"])
    assert b"Birch Ltd,held,2,,,1,1" in cortex.register_file("csv", group_by="tenant", sum="rent")


def test_a_sql_login_sees_its_own_cortex_and_no_table(stack, leases, cortex):
    state(cortex, "contract", "Secret lease", "rent", "1")
    cortex.belief("Secret lease", "rent")
    stack.cli("sql-login", cortex=cortex)
    with psycopg.connect(stack.cli("sql-login", cortex=leases).stdout.strip(), autocommit=True) as db:
        held = """SELECT currency, sum(number)::text FROM beliefs
                  WHERE predicate = 'rent' AND status = 'held' GROUP BY 1 ORDER BY 1"""
        assert db.execute(held).fetchall() == [("EUR", "300.3"), ("RUB", "5000")]
        assert str(db.execute("SELECT max(day) FROM timeline").fetchone()[0]) == "2028-01-31"
        assert db.execute("SELECT count(DISTINCT subject) FROM claims").fetchone() == (5,)
        for table in ("aura.cells", "reports._logins"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                db.execute(f"SELECT * FROM {table}")
        stack.cli("sql-login", "--revoke", cortex=leases)
        assert db.execute("SELECT count(*) FROM beliefs").fetchone() == (0,)


def test_an_export_holds_every_commit_and_original_but_nothing_erased(stack, cortex, tmp_path):
    (tmp_path / "note.txt").write_text("The keys are with the porter.")
    cortex.ingest(tmp_path / "note.txt", interpret=False)
    cortex.send(id="gone", text="A private remark.", interpret=False)
    cortex.erase("gone", "asked to")
    stack.cli("export", "cortex", tmp_path / "all.jsonl", cortex=cortex)
    text = (tmp_path / "all.jsonl").read_text()
    _, *commits, original, end = map(json.loads, text.splitlines())
    assert base64.b64decode(original["base64"]) == b"The keys are with the porter."
    assert (end, "private" in text, "porter" in text) == (
        {"type": "end", "commits": len(commits), "originals": 1},
        False,
        True,
    )
    with refused(403, "admin"):
        stack.acting_as(cortex, "operator").export(tmp_path / "no.jsonl")


@pytest.fixture
def planning(model):
    def script(kind, *uses, column="none", by="none"):
        def reply(call):
            assert "Today: " in call.view
            phrases = call.schema["properties"]["phrases"]["properties"]
            return {
                "kind": kind,
                "phrases": dict(zip(phrases, uses, strict=True)),
                "column": column,
                "by": by,
            }

        model.script(None, reply)

    yield script
    model.script(None, {"claims": []})


def test_ask_runs_the_model_s_query_and_shows_it(stack, leases, planning):
    planning("list", "end_date")
    reply = leases.ask("Which leases end next quarter?", valid_at="2026-11-18")
    assert (reply.query.where, subjects(reply.table), reply.partial) == (
        ["end_date>=2027-01-01", "end_date<=2027-03-31"],
        ["1", "2", "4"],
        False,
    )
    planning("top", column="rent", by="highest")
    assert subjects(leases.ask("Which rent is the highest?", valid_at="2026-03-01").table) == ["4", "3"]
    planning("total", column="rent", by="tenant")
    shown = stack.cli("ask", "Какая общая аренда по арендаторам?", cortex=leases).stdout
    for words in (
        "Acme Ltd: rent 300.3 EUR + 5000 RUB",
        "aura register --group-by tenant --sum rent",
        "спорных 1",
    ):
        assert words in shown


@pytest.mark.parametrize(
    ("question", "uses", "column", "where"),
    [
        ("Which rents are above 400 EUR?", ["rent >"], "rent", ["rent>400 EUR"]),
        ("Which rents are above 400 EUR?", ["rent >="], "rent", []),
        ("Где аренда не менее 400 EUR?", ["rent >"], "rent", []),
        ("Which rents are not going above 400 EUR?", ["rent <="], "rent", ["rent<=400 EUR"]),
        ("What does Acme Ltd rent?", ["tenant"], "none", ["tenant=Acme Ltd"]),
        ("What does Acme Ltd rent?", ["landlord"], "none", []),
        ("Где Acme Ltd стала арендодателем?", ["landlord"], "none", ["landlord=Acme Ltd"]),
        ("Which expire in 2027?", ["as of"], "end_date", ["end_date>=2027-01-01", "end_date<=2027-12-31"]),
    ],
)
def test_the_model_cannot_choose_against_the_question_or_the_data(
    leases, planning, question, uses, column, where
):
    planning("list", *uses, column=column)
    reply = leases.ask(question)
    assert reply.query.where == where
    assert where or reply.partial


def test_ask_says_when_its_query_leaves_something_out(leases, planning):
    planning("list", "area >", "none")
    reply = leases.ask("Which are larger than 10 and managed by Olga?")
    assert (subjects(reply.table), reply.partial, len(reply.notices)) == (["1"], True, 2)
    assert "Olga" in reply.notices[1]


def test_ask_says_that_a_sum_of_payments_is_not_of_one_month_alone(leases, planning):
    planning("total", "as of", column="payment")
    reply = leases.ask("How much was paid in March 2026?")
    assert reply.partial and "every payment up to 2026-03-31" in reply.notices[0]


def test_what_changed_this_week_comes_from_changes(leases, planning):
    planning("changes", "as of")
    assert "disputed" in {each.kind for each in leases.ask("What changed in the last 7 days?").changes}
    assert leases.ask("What changed last year?").changes == []
