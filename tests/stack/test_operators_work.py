"""What the console's screens ask of the gateway, through the client and the command line."""

import json

import pytest

from tests.harness.phrases import believed, reaches, refused, state
from tests.harness.portfolio import money, with_leases

LEASE = "LEASE No. 7\n\nDated 1 May 2026.\n\n1. The rent is 900 EUR.\n\n2. The deposit is 1,800 EUR."
ADDENDUM = "ADDENDUM No. 1 to Lease No. 7\n\nDated 1 July 2026.\n\n1. The rent is 950 EUR."


@pytest.fixture
def cli(stack, cortex):
    def run(*arguments, readable):
        assert readable in stack.cli(*arguments, cortex=cortex).stdout

    return run


def read_lease(cortex):
    """The rent is read, and the deposit is refused."""
    cortex.configure(daily_ticks=0)
    cortex.load_predicates("contracts")
    cortex.send(id="lease/7", origin="contract", text=LEASE)
    about = {"kind": "claim", "signal": "lease/7", "subject": "this document"}
    proposals = [
        {"kind": "document", "signal": "lease/7", "title": "LEASE", "number": "7", "date": "2026-05-01"},
        about | {"predicate": "rent", "value": "900 EUR", "quote": "The rent is 900 EUR"},
        about | {"predicate": "deposit", "value": "2800 EUR", "quote": "The deposit is 1,800 EUR"},
    ]
    assert len(cortex.commit_tick(cortex.view().view, proposals).rejected) == 1


def test_a_document_is_checked_fact_by_fact(stack, cortex, cli):
    read_lease(cortex)
    anna = stack.acting_as(cortex, "reviewer", name="Anna")
    (listed,) = cortex.documents(unchecked=True)
    assert (listed.id, listed.facts, listed.unconfirmed, listed.refused) == ("lease/7", 1, 1, 1)
    assert cortex.overview().documents == 1
    cli("documents", "--name", "lease", readable="1 unconfirmed, 1 refused")

    with refused(422, "does not occur"):
        anna.add_fact("lease/7", "The deposit is 5 EUR", "deposit", "5 EUR")
    with refused(403, "may not decide"):
        stack.acting_as(cortex, "agent").add_fact("lease/7", "1,800 EUR", "deposit", "1800 EUR")
    with refused(403, "may read only for crm"):
        stack.acting_as(cortex, "reviewer", origins=["crm"]).add_fact("lease/7", "1,800", "deposit", "1 EUR")
    anna.add_fact("lease/7", "1,800 EUR", "deposit", "1800 EUR")
    with refused(409, "already has that fact"):
        anna.add_fact("lease/7", "1,800 EUR", "deposit", "1800 EUR")
    found = anna.review("lease/7")
    rent, deposit = found.facts
    assert (rent.state, deposit.state, deposit.decision.by) == ("unconfirmed", "confirmed", "Anna")
    assert (deposit.claim.origin, deposit.claim.valid_from) == ("contract", rent.claim.valid_from)
    assert believed(anna, found.subject, "deposit") == ("held", [money(1800)])
    assert not list(anna.refusals())

    first = anna.correct(rent.claim.id, "990 EUR", "Misread.").id
    second = anna.correct_dates(first, "From June.", valid_from="2026-06-01").id
    rent = anna.review("lease/7", limit=1).facts[0]
    assert (rent.state, rent.correction.id) == ("corrected", second)
    assert believed(anna, found.subject, "rent", valid_at="2026-05-15") == ("unknown", [])
    assert (list(anna.documents(unchecked=True)), anna.overview().documents) == ([], 0)
    assert anna.review("lease/7", known_at=cortex.position).facts[0].state == "unconfirmed"
    cli("add-fact", "lease/7", "signed_date", "2026-05-01", "--quote", "1 May 2026", readable="Added")
    cli("review", "lease/7", readable="3 facts")
    cli("overview", readable="0  documents to check")


def test_a_fact_added_in_an_addendum_replaces_the_contracts_term(cortex):
    read_lease(cortex)
    cortex.send(id="addendum", origin="addendum", text=ADDENDUM)
    frame = {"title": "ADDENDUM", "number": "1", "date": "2026-07-01", "amends": "Lease No. 7"}
    cortex.commit_tick(cortex.view().view, [{"kind": "document", "signal": "addendum", **frame}])
    cortex.add_fact("addendum", "The rent is 950 EUR", "rent", "950 EUR")
    assert believed(cortex, "Lease 7", "rent", valid_at="2026-06-15") == ("held", [money(900)])
    assert believed(cortex, "Lease 7", "rent", valid_at="2026-07-15") == ("held", [money(950)])


def test_corrected_dates_leave_nothing_of_the_wrong_period(cortex, http, cli):
    cortex.declare_predicate("rent", "one")
    for said in ("2026-01-01", "2026-02-01"):
        claim = state(cortex, "crm", "Lease 9", "rent", "100", said, valid_from="2026-03-01")
    assert http.post(f"/claims/{claim}/correct", json={"reason": "Why not."}).status_code == 422
    with refused(422, "must be after"):
        cortex.correct_dates(claim, "Backwards.", valid_to="2026-02-01")
    moved = cortex.correct_dates(claim, "April only.", valid_from="2026-04-01", valid_to="2026-05-01").id

    def held():
        days = ("2026-03-15", "2026-04-15", "2026-05-15")
        return [believed(cortex, "Lease 9", "rent", valid_at=day, after="head")[1] for day in days]

    assert held() == [[], ["100"], []]
    cli("correct-dates", moved, "--open-ended", "--reason", "It goes on.", readable="Corrected")
    assert held() == [[], ["100"], ["100"]]


def test_approvals_are_counted_filtered_and_edited(stack, cortex, http, receiver, cli):
    cortex.declare_predicate("rent", "one")
    premise, _ = (state(cortex, each, "Lease 9", "rent", each, valid_from="2026-01-01") for each in "ab")
    for name in ("pay", "write"):
        cortex.declare_operation(name, adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource) when { context.approved };")
    ids = [cortex.propose("pay", {"to": f"Ёлка {n}"}, "Due.", premises=[premise]).id for n in range(3)]
    ids.append(cortex.propose("write", {}, "A reminder.").id)
    first, *_ = [reaches(cortex, each, "awaiting_approval") for each in ids]
    assert (first.troubled_premises, first.decisions[0]) == ({premise: ["disputed"]}, "approve")
    assert first.expires_at > first.steps[0].recorded_at
    page = http.get("/actions", params={"operation": "pay", "offset": 2, "limit": 1}).json()
    assert (page["total"], [each["id"] for each in page["items"]], page["next"]) == (3, ids[2:3], None)
    assert [each.id for each in cortex.actions(q="елка 1")] == ids[1:2]

    anna, boris = (stack.acting_as(cortex, "reviewer", name=name) for name in ("Anna", "Boris"))
    with refused(422, "has already"):
        anna.revise(first.id, {"to": "Ёлка 0"}, "The same.")
    revised = reaches(anna, anna.revise(first.id, {"to": "Birch"}, "Another payee.").id, "awaiting_approval")
    assert (revised.premises, anna.action(first.id).replaced_by) == ([premise], revised.id)
    with refused(409, "is rejected"):
        boris.revise(first.id, {"to": "Acme"}, "Too late.")
    with refused(403, "another person"):
        anna.approve(revised.id, revised.digest)
    cortex.pause("Month end.")
    boris.approve(revised.id, revised.digest)
    assert reaches(boris, revised.id, "authorized").decisions == ["withdraw"]
    with refused(409, "Boris has just approved"):
        anna.revise(revised.id, {"to": "Acme"}, "Too late.")
    cli("revise", ids[1], json.dumps({"to": "Acme"}), "--reason", "Acme.", readable="Proposed")
    assert len(list(cortex.actions(after="head"))) == 6


def test_two_that_look_alike_are_never_suggested_again(cortex, cli):
    names = ["Brusnika LLC", "ООО Брусника"]
    for name in names:
        state(cortex, "crm", name, "city", "Tver")
    cortex.configure(daily_ticks=0)
    assert len(list(cortex.suggestions())) == 1
    before = cortex.position
    cli("distinguish", *names, "--reason", "Different owners.", readable="Recorded")
    assert not list(cortex.suggestions(after="head"))
    assert len(list(cortex.suggestions(known_at=before))) == 1
    with refused(409, "already decided"):
        cortex.distinguish(*names[::-1], "Again.")
    merge = {"kind": "merge", "text": "One firm?", "entities": names}
    assert "different entities" in cortex.commit_tick(cortex.view().view, [merge]).rejected[0].reason
    cortex.unmerge(cortex.merge(names, "One after all.").id, "No, two.")
    decided = [(each.kind, each.names, bool(each.undoing)) for each in cortex.name_decisions()]
    assert decided == [("merged", names, True), ("distinguished", names, False)]
    cli("name-decisions", readable="undone by")


def test_a_saved_view_is_the_whole_teams(stack, cortex, cli):
    with_leases(cortex)
    cortex.save_view("Acme / 2027", ["rent"], where=["tenant=Acme Ltd", "end_date=2027"])
    with refused(422, "no condition"):
        cortex.save_view("Broken", where="rent")
    reader = stack.acting_as(cortex, "reader")
    (view,) = reader.saved_views()
    assert reader.register(view.columns, where=view.where, after="head").total == 2
    with refused(403, "may not decide"):
        reader.remove_view(view.name)
    assert "a saved view" in cortex.preview_erasure(subject="Acme Ltd").beyond_reach
    cli("saved-view", "set", "acme / 2027", "--group-by", "tenant", readable="Saved")
    cli("saved-view", "list", readable="--group-by tenant")
    cli("saved-view", "remove", view.name, readable="Removed")
    assert not list(reader.saved_views())


def test_what_is_owed_adds_up_by_month_and_items_come_by_their_deadlines(cortex, cli):
    with_leases(cortex).track_rents("2026-05-01", day=5)
    state(cortex, "bank", "Lease 1", "payment", "100.10 EUR", valid_from="2026-05-04")
    may, june = cortex.due_by_month(until="2026-06", valid_at="2026-06-01")
    assert (may.amount, may.paid) == ([money("700.3"), money(5000, "RUB")], [money("100.1")])
    assert (may.count, may.overdue, may.outstanding[0]) == (4, 3, money("600.2"))
    assert (june.overdue, june.disputed) == (0, 1)
    cli("due-by-month", "--until", "2026-05", readable="outstanding 600.2 EUR + 5000 RUB")
    for day in ("2027-03-01", "2027-01-01"):
        cortex.add_item("obligation", day, debtor="Acme", creditor="Birch", due=day)
    cortex.add_item("goal", "Renew.", due="2026-01-01")
    assert [each.text for each in cortex.items(group="obligations", order="due")][:2] == [
        "2027-01-01",
        "2027-03-01",
    ]


def test_a_table_is_previewed_as_it_will_be_read_and_its_failures_are_paged(cortex, tmp_path, cli):
    path = tmp_path / "deals.csv"
    rows = [f"Deal {n};03.04.26;{'1 234,50' if n < 10 else 'many'}" for n in range(160)]
    path.write_text("\n".join(["Deal;From;Rent", *rows]))
    (plain,) = cortex.ingest(path, dry_run=True).previews
    assert (plain.headers, plain.map, len(plain.rows)) == (["Deal", "From", "Rent"], None, 8)
    mapping = tmp_path / "map.toml"
    mapping.write_text('subject = "Deal"\nvalid_from = "From"\ncolumns.Rent = {currency = "RUB"}')
    row = cortex.ingest(path, dry_run=True, map=mapping, date_order="dmy").previews[0].rows[0]
    assert (row.cells[2], row.valid_from) == ("1 234,50", "2026-04-03")
    assert (row.subject, row.values) == ("Deal 0", {"Rent": money("1234.5", "RUB")})
    file = cortex.ingest(path, map=mapping, date_order="dmy").file
    assert [each.place.line for each in cortex.file_failures(file)] == list(range(12, 162))
    assert [len(each.failed) for each in cortex.files(name="DEALS")] == [100]
    assert not list(cortex.files(name="other"))
    cli("failures", file, readable="deals.csv, 161: ")
    cli("failures", file, "--notices", readable="None.")
