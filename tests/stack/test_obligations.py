import httpx
import icalendar
import psycopg
import pytest

from tests.harness.phrases import eventually, refused, state
from tests.harness.portfolio import money, with_leases
from tests.readers import test_bank_statements as bank

STATEMENT = """Date,Payer,Amount,Purpose
2026-03-04,Acme Ltd,50.05 EUR,Rent under Lease 1
2026-03-04,Acme Ltd,50.05 EUR,Rent under Lease 1
2026-03-05,Acme Ltd,200.20 EUR,"Rent, Lease 2 and Lease 3"
2026-03-06,Cedar Ltd,70 EUR,Rent under Lease 77
"""
MAP = """[[table]]
files = "*.csv"
origin = "bank"
subject = "Payer"
valid_from = "Date"
columns = { Amount = "payment", Purpose = { predicate = "purpose", cardinality = "many" } }
"""


@pytest.fixture
def leases(cortex):
    cortex.configure(daily_ticks=0, timezone="Europe/Moscow")
    return with_leases(cortex)


def statement(stack, cortex, folder, name="march.csv", more=""):
    (folder / name).write_text(STATEMENT + more)
    (folder / "aura-map.toml").write_text(MAP)
    stack.cli("ingest", folder / name, cortex=cortex)


def rent_of(cortex, lease, **more):
    fields = {
        "repeat": "FREQ=MONTHLY;BYMONTHDAY=5",
        "start": "2026-02-01",
        "debtor": "Acme",
        "creditor": "us",
        **more,
    }
    beliefs = {
        name: {"subject": lease, "predicate": each}
        for name, each in (("amount_from", "rent"), ("settled_by", "payment"))
    }
    return cortex.add_item("obligation", "Pay the rent", **beliefs | fields).id


def march(cortex):
    return {
        each.subject[-1]: each.status for each in cortex.due(since="2026-03", until="2026-03", after="head")
    }


def test_a_statement_settles_the_contracts_that_it_names_and_the_rest_waits_for_a_person(
    stack, leases, tmp_path
):
    assert leases.track_rents("2026-03-01").no_payment_day == [f"Lease {n}" for n in range(1, 5)]
    assert [leases.track_rents("2026-03-01", day=5).tracked for _ in range(2)] == [4, 0]
    statement(stack, leases, tmp_path)
    statement(stack, leases, tmp_path, "march-again.csv", "2026-03-09,Birch Ltd,399 EUR,lease 4\n")
    assert march(leases) == {"1": "paid", "2": "overdue", "3": "overdue", "4": "overdue"}
    assert len(leases.belief("Lease 1", "payment").values) == 2
    assert leases.register(sum="payment").items[0].sums == {"payment": [money("769.3")]}
    with psycopg.connect(stack.cli("sql-login", cortex=leases).stdout.strip()) as db:
        total = db.execute("SELECT sum(number)::text FROM beliefs WHERE predicate = 'payment'")
        assert total.fetchone() == ("769.30",)
    two, unknown = leases.untied_payments()
    assert ([each.name for each in two.candidates], unknown.candidates) == (["Lease 2", "Lease 3"], [])

    leases.tie_payment(two.id, "Lease 2")
    with refused(409, "admin has decided"):
        leases.tie_payment(two.id, "Lease 3")
    assert march(leases)["2"] == "paid"
    leases.retract(two.id, "the bank took it back")
    assert march(leases)["2"] == "overdue"

    state(leases, "contract", "Lease 77", "rent", "70 EUR")
    eventually(lambda: not list(leases.untied_payments(after="head")))
    assert (
        leases.belief("Lease 77", "payment", after="head").values[0].claims[0].evidence[0].place.name
        == "march.csv"
    )


def test_a_payment_with_no_purpose_waits_for_a_person(stack, leases, tmp_path):
    statement(stack, leases, tmp_path, more="2026-03-07,Birch Ltd,400 EUR,\n")
    waiting = leases.untied_payments(after="head")
    assert [each.claim.value for each in waiting if not each.purpose] == [money(400)]


def test_each_rent_is_tracked_from_its_own_start_even_if_it_has_ended_or_is_yet_to_begin(cortex):
    cortex.configure(daily_ticks=0, timezone="Europe/Moscow")
    cortex.load_predicates("contracts")
    state(cortex, "crm", "Ended", "rent", "1 EUR", valid_from="2025-01-01", valid_to="2026-03-01")
    state(cortex, "crm", "Short", "rent", "2 EUR", valid_from="2026-04-01", valid_to="2026-06-01")
    state(cortex, "crm", "Later", "rent", "3 EUR", valid_from="2026-08-01")
    state(cortex, "crm", "Future", "rent", "4 EUR", valid_from="2090-01-01")
    state(cortex, "crm", "Undated", "rent", "5 EUR")
    state(cortex, "crm", "Started", "rent", "6 EUR", valid_from="2026-01-20")
    state(cortex, "crm", "Started", "start_date", "2026-07-15", valid_from="2026-01-20")
    assert cortex.track_rents("2026-03-01", day=10).tracked == 5
    months = {}
    for each in cortex.due(until="2026-08", after="head"):
        months.setdefault(each.subject, []).append(each.due.month)
    assert months == {"Undated": [3, 4, 5, 6, 7, 8], "Short": [4, 5], "Started": [7, 8], "Later": [8]}


def test_a_tracked_rent_is_worded_in_the_language_of_its_parties(cortex):
    cortex.load_predicates("contracts")
    for lease, tenant in (("08/25", "ООО «Вереск»"), ("Büro 2", "Müller GmbH")):
        state(cortex, "crm", lease, "rent", "1 EUR", valid_from="2026-01-01")
        state(cortex, "crm", lease, "tenant", tenant, valid_from="2026-01-01")
    cortex.track_rents("2026-03-01", day=10)
    assert {each.text for each in cortex.items(after="head")} == {"Арендная плата: 08/25", "Rent: Büro 2"}


def test_a_1c_statement_settles_with_no_mapping_and_only_by_what_came_in(leases, tmp_path):
    state(leases, "contract", "Договор 41/26", "rent", "150000.50 RUB", valid_from="2026-01-01")
    rent_of(leases, "Договор 41/26", start="2026-04-01", until="2026-05-31")
    purpose = "НазначениеПлатежа=Аренда по договору 41/26"
    orders = [
        bank.payment(purpose=purpose),
        bank.payment(16, payer=bank.OURS, payee=bank.THEIRS, purpose=purpose),
    ]
    (tmp_path / "kl_to_1c.txt").write_bytes(bank.statement(*orders))
    leases.ingest(tmp_path / "kl_to_1c.txt")
    assert [each.status for each in leases.due(subject="41/26", after="head")] == ["paid", "overdue"]


def test_occurrences_follow_the_beliefs_and_what_people_say(leases):
    item = rent_of(leases, "Lease 1")
    state(leases, "contract", "Lease 1", "rent", "120 EUR", valid_from="2026-04-01")
    payment = state(leases, "bank", "Lease 1", "payment", "100.10 EUR", valid_from="2026-03-04")
    before = leases.position

    def seen(**times):
        return [(each.amount["amount"], each.status) for each in leases.due(until="2026-04", **times)]

    assert seen() == [("100.1", "paid"), ("100.1", "overdue"), ("120", "overdue")]
    assert seen(valid_at="2026-03-01") == [("100.1", "overdue"), ("100.1", "upcoming"), ("120", "upcoming")]
    leases.assign_payment(payment, f"{item}@2026-03-05")
    leases.close_item(f"{item}@2026-04-05", "a free month", outcome="waived")
    assert [status for _, status in seen()] == ["overdue", "paid", "closed"]
    assert seen(known_at=before)[0] == ("100.1", "paid")
    assert list(leases.due(until="2030"))[-1].id == f"{item}@2027-02-05"
    with refused(404, "does not fall due"):
        leases.close_item(f"{item}@2026-04-06", "no such day")
    with refused(422, "amount_from: tenant must hold money"):
        rent_of(leases, "Lease 1", amount_from={"subject": "Lease 1", "predicate": "tenant"})


def test_a_counted_deadline_moves_with_its_date_and_shows_in_the_calendar(stack, leases):
    stack.cli(
        "add",
        "obligation",
        "Give notice; or not",
        "--debtor",
        "Acme",
        "--creditor",
        "us",
        "--due-from",
        "Lease 1",
        "end_date",
        "--before",
        "45 days",
        cortex=leases,
    )
    reader = leases.create_token("reader")
    link = type(leases)(leases.name, url=stack.url, token=reader.token).calendar_link().url

    def event():
        answer = httpx.get(f"{link}&since=2026&until=2030&after=head", trust_env=False)
        (found,) = icalendar.Calendar.from_ical(answer.content).walk("VEVENT")
        return str(found["uid"]), str(found["summary"])[:19], str(found["dtstart"].dt)

    uid, *first = event()
    state(leases, "contract", "Lease 1", "end_date", "2027-08-31", valid_from="2026-06-01")
    assert (first, event()) == (["Give notice; or not", "2027-01-14"], (uid, first[0], "2027-07-17"))
    assert httpx.get(link.replace("due.ics", "due"), trust_env=False).status_code == 401
    leases.revoke_token(reader.id)
    assert httpx.get(link, trust_env=False).status_code == 401


def test_an_overdue_occurrence_and_a_new_goal_each_wake_the_cortex_once(cortex, model):
    with_leases(cortex)
    cortex.send_many(
        [{"claims": [{"subject": f"Deal {n}", "predicate": "area", "value": n}]} for n in range(30)]
    )
    item = rent_of(cortex, "Lease 2", until="2026-03-31")
    (call,) = eventually(lambda: model.calls(cortex))
    assert "200.2 EUR unpaid" in call.view
    assert "Lease 2, end_date: 2027-03-31" in call.view
    cortex.add_item("goal", "Renew Lease 3")
    eventually(lambda: len(list(cortex.ticks(after="head"))) == 2)
    assert "A new goal" in model.calls(cortex)[1].view
    assert "Lease 3, end_date" in model.calls(cortex)[1].view
    assert [step.details["days"] for step in cortex.item(item).steps] == [["2026-02-05", "2026-03-05"]]
