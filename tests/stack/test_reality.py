from datetime import timedelta

import pytest

from tests.harness.phrases import believed, eventually, everything, pointed, read, refused, state


def firm(name, inn):
    return {"name": name, "ids": {"inn": inn}}


def test_near_names_and_namesakes_are_four_entities_and_the_bare_name_is_ambiguous(cortex):
    for subject in ("Договор 41/26", "Договор 47/26", firm("Вереск", "0111"), firm("Вереск", "0222")):
        state(cortex, "crm", subject, "note", str(subject))
    assert (len(list(cortex.entities())), list(cortex.suggestions())) == (4, [])
    with refused(409, "ambiguous.*inn:0[12]{3}.*inn:0[12]{3}") as caught:
        cortex.belief("Вереск", "note")
    for candidate in caught.value.problem["candidates"]:
        assert believed(cortex, candidate["id"], "note") == believed(
            cortex, f"inn:{candidate['ids']['inn'][0]}", "note"
        )


def test_one_tax_id_makes_three_spellings_one_entity_and_without_it_they_are_suggested(stack, cortex):
    spellings, unsure = ["ООО «Брусника»", "Брусника, ООО", "Brusnika LLC"], stack.cortex()
    for name in spellings:
        state(cortex, "crm", firm(name, "0123456789"), "note", name)
        state(unsure, "crm", name, "note", name)
    (entity,) = cortex.entities()
    assert (entity.aliases, entity.ids) == (spellings, {"inn": ["0123456789"]})
    assert believed(cortex, "brusnika llc", "note") == ("held", spellings)
    assert (len(list(unsure.entities())), len(list(unsure.suggestions()))) == (3, 3)


def test_an_id_that_joins_two_names_brings_their_disagreement_to_light(cortex):
    cortex.declare_predicate("director", "one")
    state(cortex, "crm", "Брусника", "director", "Lada", "2026-01-01")
    state(cortex, "registry", firm("Brusnika LLC", "1"), "director", "Mark", "2026-01-01")
    assert not list(cortex.contradictions())
    state(cortex, "registry", firm("Брусника", "1"), "city", "Tver")
    assert [each.state for each in cortex.contradictions()] == ["open"]


def test_two_names_of_one_entity_are_one_value(cortex):
    cortex.declare_predicate("tenant", "one", type="entity")
    state(cortex, "crm", "Lease 17", "tenant", "Брусника", "2026-01-01")
    state(cortex, "contract", "Lease 17", "tenant", "Brusnika LLC", "2026-01-02")
    assert believed(cortex, "Lease 17", "tenant")[0] == "disputed"
    cortex.merge(["Брусника", "Brusnika LLC"], "one firm")
    assert believed(cortex, "Lease 17", "tenant") == ("held", ["Брусника"])
    assert [each.state for each in cortex.contradictions()] == ["lapsed"]


def test_five_letters_with_new_bank_details_are_one_contradiction_with_the_contract(cortex):
    cortex.declare_predicate("account", "one", protected=True)
    contract = state(cortex, "contract", "Veresk", "account", "111", "2026-01-01")
    for number in range(1, 6):
        state(
            cortex,
            f"mail:{number % 3}",
            "Veresk",
            "account",
            "999",
            f"2026-05-0{number}",
            supersedes=[contract],
        )
    assert believed(cortex, "Veresk", "account") == ("disputed", ["111", "999"])
    (contradiction,) = cortex.contradictions()
    cortex.resolve(contradiction.id, contract, "Confirmed by phone.")
    assert [each.status for each in cortex.timeline("Veresk", "account")] == ["held"]
    resolved = cortex.contradiction(contradiction.id)
    assert (resolved.state, resolved.resolution.by, resolved.resolution.reason) == (
        "resolved",
        "admin",
        "Confirmed by phone.",
    )
    assert resolved.claims == contradiction.claims


@pytest.mark.parametrize("how", ["correct", "supersede"])
def test_a_persons_correction_outlives_a_new_reading_and_flags_what_rested_on_the_error(cortex, model, how):
    cortex.declare_predicate("price", "one", type="number")
    text = "Deal 5 costs 84000 by the scan."
    reading = {"claims": [pointed("s1", "Deal 5", "price", "84000")]}
    model.script(
        cortex, reading | {"notes": [{"kind": "goal", "text": "Collect the price", "premises": ["s1"]}]}
    )
    (wrong,) = read(cortex, text, id="scan", origin="scan", occurred_at="2026-01-01").claims
    model.script(cortex, lambda call: reading if "s1: Deal" in call.view else {"claims": []})
    if how == "correct":
        cortex.correct(wrong, "48 000", "The digits are swapped.")
    else:
        state(cortex, "anna", "Deal 5", "price", "48000", valid_from="2026-01-01", supersedes=[wrong])
    eventually(lambda: any("now superseded" in call.view for call in model.calls(cortex)))
    assert [each.flags for each in cortex.items()] == [["premise_superseded"]]

    cortex.retry("scan")
    read(cortex, text, id="scan-copy", origin="another-scan")
    eventually(lambda: cortex.signal("scan").status == "interpreted")
    assert believed(cortex, "Deal 5", "price") == ("held", ["48000"])
    assert "has been corrected" in list(cortex.ticks())[-1].refusals[0]["reason"]


def test_a_promise_to_pay_is_not_a_payment(cortex):
    state(cortex, "mail:anna", "Invoice 7", "paid", "yes", mode="promised")
    assert believed(cortex, "Invoice 7", "paid") == ("unknown", [])
    assert believed(cortex, "Invoice 7", "paid", mode="promised") == ("held", ["yes"])


def test_a_declaration_takes_effect_from_its_position_on(cortex):
    state(cortex, "contract", "Deal", "price", "480 000,00 руб.", "2026-01-01")
    state(cortex, "crm", "Deal", "price", "480000 RUB", "2026-01-02")
    undeclared = cortex.position
    as_text = cortex.declare_predicate("price", "one").position
    cortex.declare_predicate("price", "one", type="money")
    assert believed(cortex, "Deal", "price", known_at=undeclared) == (
        "held",
        ["480 000,00 руб.", "480000 RUB"],
    )
    assert believed(cortex, "Deal", "price", known_at=as_text)[0] == "disputed"
    assert believed(cortex, "Deal", "price") == ("held", [{"amount": "480000", "currency": "RUB"}])
    assert [each.state for each in cortex.contradictions(known_at=as_text)] == ["open"]
    assert [each.state for each in cortex.contradictions()] == ["lapsed"]


@pytest.mark.parametrize(
    ("type", "said", "served"),
    [
        ("number", "1 250 000,50", "1250000.5"),
        ("date", "март 2026", "2026-03"),
        ("date", "2019", "2019"),
        ("boolean", "да", True),
    ],
)
def test_values_come_back_typed_and_dates_keep_their_precision(cortex, type, said, served):
    cortex.declare_predicate("p", "one", type=type)
    claim = state(cortex, "crm", "A", "p", said, valid_from="2025")
    assert believed(cortex, "A", "p") == ("held", [served])
    assert cortex.claim(claim).valid_from_precision == "year"


@pytest.mark.parametrize(
    ("type", "said"), [("number", "1,234"), ("date", "03/04/2026"), ("money", "92,505 руб.")]
)
def test_an_ambiguous_value_is_refused_with_the_cause(cortex, type, said):
    cortex.declare_predicate("p", "one", type=type)
    with refused(422, r"claims\[0\].value.*ambiguous"):
        state(cortex, "crm", "A", "p", said)


def test_a_date_alone_is_midnight_in_the_cortexs_zone_and_the_future_ranks_as_now(stack):
    cortex = stack.cortex(timezone="Europe/Moscow")
    cortex.declare_predicate("p", "one")
    state(cortex, "crm", "A", "p", "from the future", "2090-01-01", valid_from="2026-04-01")
    state(cortex, "crm", "A", "p", "said after it", valid_from="2026-04-01")
    assert believed(cortex, "A", "p", valid_at="2026-03-31T21:00:00Z") == ("held", ["said after it"])
    assert believed(cortex, "A", "p", valid_at="2026-03-31T20:59:59Z") == ("unknown", [])


def test_a_contradiction_that_no_rule_sees_is_reported_then_resolved_or_lapses(cortex):
    closed, open_for_business, busy = (state(cortex, f"origin {n}", "Veresk", f"p{n}", "v") for n in range(3))
    first, second = (
        cortex.report([closed, other], "A closed firm does not trade.").id
        for other in (open_for_business, busy)
    )
    assert [each.report.reason for each in cortex.contradictions(state="open")] == [
        "A closed firm does not trade."
    ] * 2
    cortex.retract(busy, "another firm")
    cortex.resolve(first, closed, "The registry is right.")
    assert [cortex.contradiction(each).state for each in (first, second)] == ["resolved", "lapsed"]
    assert believed(cortex, "Veresk", "p1") == ("unknown", [])
    assert len(cortex.contradiction(second).sides) == 2
    with refused(409, "not open"):
        cortex.resolve(first, closed, "again")


def test_neighbours_and_paths_as_of_any_time(cortex):
    for predicate in ("tenant", "director"):
        cortex.declare_predicate(predicate, "one", type="entity")
    state(cortex, "contract", "Lease 17", "tenant", "Veresk", "2026-01-01")
    then = cortex.position
    state(cortex, "registry", "Veresk", "director", "Lada", "2026-01-01")
    state(cortex, "registry", "Veresk", "director", "Mark", "2026-04-01")

    def names(graph):
        return [each.name for each in graph.entities]

    assert names(cortex.path("Lada", "Lease 17", valid_at="2026-02-01")) == ["Lada", "Veresk", "Lease 17"]
    assert names(cortex.path("Lada", "Lease 17", valid_at="2026-05-01")) == []
    assert sorted(names(cortex.graph("Lease 17", depth=2))) == ["Lease 17", "Mark", "Veresk"]
    assert names(cortex.graph("Lease 17", depth=2, known_at=then)) == ["Lease 17", "Veresk"]


def test_trouble_travels_up_a_chain_of_claims(cortex):
    base = cortex.send(id="act", claims=[{"subject": "Act 3", "predicate": "signed", "value": "yes"}]).claims[
        0
    ]
    proposals = [
        {
            "kind": "claim",
            "subject": "Deal 3",
            "predicate": "stage",
            "value": "delivered",
            "premises": [base],
        },
        {"kind": "goal", "text": "Send the invoice", "premises": ["#0"]},
    ]
    inferred, goal = cortex.commit_tick(cortex.view().view, proposals).accepted
    assert (cortex.claim(inferred).mode, [each.id for each in cortex.impact("act").nodes]) == (
        "inferred",
        ["act", base, inferred, goal],
    )
    then = cortex.position
    cortex.retract(base, "a draft")
    flags = {each.id: each.flags for each in cortex.why(goal).nodes if each.flags}
    assert flags == {
        goal: ["premise_retracted"],
        inferred: ["unconfirmed", "premise_retracted"],
        base: ["retracted"],
    }
    assert [each.flags for each in cortex.why(goal, known_at=then).nodes if each.flags] == [["unconfirmed"]]


@pytest.fixture
def lease(cortex):
    """Returns the position when only the contract was known."""
    cortex.declare_predicate("rent", "one")
    claim = {"subject": "Lease 17", "predicate": "rent", "valid_from": "2026-01-01"}
    cortex.send(
        origin="contract",
        occurred_at="2025-12-20",
        text="The rent is 2400.",
        claims=[claim | {"value": "2400"}],
    )
    return cortex.position


def amend(cortex):
    claim = {"subject": "Lease 17", "predicate": "rent", "value": "2100", "valid_from": "2026-02-01"}
    addendum = cortex.send(
        origin="contract", occurred_at="2026-03-20", text="The rent is <b>2100</b> | [x](y).", claims=[claim]
    )
    state(cortex, "crm", "Lease 17", "rent", "2250", "2026-04-02", valid_from="2026-04-01")
    return addendum.claims[0]


def test_no_answer_about_the_past_changes(cortex, lease):
    def answers(known_at):
        times = {"known_at": known_at, "valid_at": "2026-05-01"}
        claim = cortex.belief("Lease 17", "rent", **times).values[0].claims[0].id
        reads = [cortex.why(claim, **times), cortex.impact(claim, **times), cortex.search("rent", **times)]
        return (
            everything(cortex, **times),
            reads,
            cortex.view(**times).text,
            cortex.dossier("Lease 17", **times),
        )

    before, recorded_at = answers(lease), next(cortex.signals()).recorded_at
    addendum = amend(cortex)
    cortex.resolve(next(cortex.contradictions()).id, addendum, "signed")
    state(cortex, "crm", "Аренда 17", "rent", "1")
    cortex.merge(["Lease 17", "Аренда 17"], "the same")
    cortex.retract(next(cortex.signals()).claims[0], "wrong")
    cortex.configure(timezone="Asia/Tokyo", identity="Somebody else.")
    assert answers(lease) == answers(recorded_at) == before
    assert believed(cortex, "Lease 17", "rent", known_at=recorded_at - timedelta(microseconds=1)) == (
        "unknown",
        [],
    )


def test_search_gives_what_held_at_the_time_asked(cortex, lease):
    amend(cortex)
    for valid_at, rent, passages in (("2026-01-15", "2400", 1), ("2026-02-15", "2100", 2)):
        assert [
            rent in each.text for each in cortex.search("rents", kind="claim", valid_at=valid_at).items
        ] == [True]
        assert (
            len(cortex.search("R&D (rent): 50% | O'Neil \\", kind="passage", valid_at=valid_at).items)
            == passages
        )


def test_changes_tell_what_was_learnt_corrected_and_disputed(cortex, lease):
    addendum = amend(cortex)
    disputed = cortex.position
    state(cortex, "crm", "Lease 18", "rent", "900")
    cortex.resolve(next(cortex.contradictions()).id, addendum, "signed")
    changes = list(cortex.changes(lease, known_at=disputed))
    assert [(each.kind, [old.value for old in each.replaces]) for each in changes] == [
        ("corrected", ["2400"]),
        ("learnt", []),
        ("disputed", []),
    ]
    assert [(each.kind, each.reason) for each in cortex.changes(disputed, subject="Lease 17")] == [
        ("resolved", "signed")
    ]


def test_a_long_list_comes_in_pages_that_later_writes_do_not_shift(cortex, http):
    cortex.send_many([{"claims": [{"subject": f"Deal {n}", "predicate": "p", "value": n}]} for n in range(5)])
    first = http.get("/changes", params={"limit": 3, "after": cortex.position}).json()
    state(cortex, "crm", "Late", "p", "v")
    second = http.get(
        "/changes", params={"limit": 3, "cursor": first["next"], "after": cortex.position}
    ).json()
    assert [each["claims"][0]["value"] for each in first["items"] + second["items"]] == list("01234")
    assert second["next"] is None


def test_a_dossier_holds_facts_disputes_decisions_and_quotes_as_plain_text(cortex, lease, receiver):
    addendum = amend(cortex)
    cortex.declare_operation("refund", adapter="webhook", url=receiver.url)
    action = cortex.propose("refund", {}, "February was overpaid.", premises=[addendum]).id
    eventually(lambda: cortex.action(action).steps)
    cortex.resolve(next(cortex.contradictions()).id, addendum, "The addendum is signed.")
    cortex.retract(state(cortex, "crm", "Lease 17", "floor", "3"), "A typo.")
    html, markdown = (cortex.dossier("Lease 17", format=each, language="ru") for each in ("html", "markdown"))
    for words in (
        "Досье",
        "The rent is 2400.",
        "2250",
        "The addendum is signed.",
        "February was overpaid.",
        "A typo.",
    ):
        assert words in html
        assert words in markdown
    assert "&lt;b&gt;2100&lt;/b&gt;" in html
    assert "http" not in html.replace("http_", "")
    assert r"\<b\>2100\</b\> \| \[x\](y)" in markdown


def test_a_correction_holds_just_where_the_wrong_claim_did(cortex):
    cortex.declare_predicate("price", "one")
    state(cortex, "crm", "Deal", "price", "84000", "2026-01-01")
    repeat = state(cortex, "crm", "Deal", "price", "84000", "2026-03-01")
    state(cortex, "crm", "Deal", "price", "90000", "2026-06-01", valid_from="2026-07-01")
    right = cortex.correct(repeat, "48000", "The digits are swapped.").id
    state(cortex, "crm", "Deal", "price", "84000", "2026-08-01", valid_from="2026-01-01")
    timeline = [
        (each.start.month, each.status, each.values[0].value) for each in cortex.timeline("Deal", "price")
    ]
    assert timeline == [(1, "held", "48000"), (7, "held", "90000")]
    assert cortex.claim(right).origin == "aura:person:admin"
    inferred = {
        "kind": "claim",
        "subject": "Deal",
        "predicate": "price",
        "value": "84000",
        "premises": [repeat],
    }
    assert "has been corrected" in cortex.commit_tick(cortex.view().view, [inferred]).rejected[0].reason


def test_a_crowd_of_origins_is_one_contradiction_that_one_decision_settles(stack, cortex):
    cortex.declare_predicate("p", "one")
    claims = [
        {"subject": "A", "predicate": "p", "value": n % 2, "valid_from": f"{2020 - n}"} for n in range(300)
    ]
    cortex.send_many([{"claims": [claim]} for claim in claims[:280]])
    for claim in claims[280:]:
        cortex.send(claims=[claim])
    (contradiction,) = cortex.contradictions()
    assert stack.sql("SELECT count(*) FROM aura.disputes WHERE cortex = %s", [cortex.name])[0][0] <= 21
    cortex.resolve(contradiction.id, contradiction.claims[0], "checked")
    assert [each.state for each in cortex.contradictions()] == ["resolved"]
    assert max(len(each.model_dump_json()) for each in cortex.audit(commits=1)) < 1000


def test_an_unmerge_parts_a_contradiction_that_grew_while_merged(cortex):
    cortex.declare_predicate("p", "one")
    one, two, three = (state(cortex, f"o{n}", name, "p", n, "2026-01-01") for n, name in enumerate("AAB"))
    merge = cortex.merge(["A", "B"], "the same")
    four = state(cortex, "o4", "B", "p", 4, "2026-01-01")
    cortex.unmerge(merge.id, "not the same")
    assert [set(each.claims) for each in cortex.contradictions(state="open")] == [{one, two}, {three, four}]


def test_a_decision_that_settles_a_part_or_is_overturned_says_so(cortex):
    cortex.declare_predicate("p", "one")
    brief = state(cortex, "x", "A", "p", 1, "2026-01-01", valid_to="2026-03-01")
    second, third = (state(cortex, origin, "A", "p", origin, "2026-01-01") for origin in "yz")
    (found,) = cortex.contradictions()
    before = cortex.position
    cortex.resolve(found.id, brief, "until March")
    found, (change,) = cortex.contradiction(found.id), cortex.changes(before)
    assert (found.state, found.start.month, found.decisions[0].reason) == ("open", 3, "until March")
    assert (change.kind, len(change.claims)) == ("partly_resolved", 3)
    cortex.resolve(found.id, second, "after March")
    again = state(cortex, "z", "A", "p", "z", "2026-02-01", valid_from="2026-01-01", supersedes=[second])
    assert (cortex.contradiction(found.id).overturned_by, third in found.claims) == (again, True)


def test_a_later_zone_or_retry_changes_no_answer_about_the_past(cortex):
    signal = read(cortex, "Hello.")
    claim, then = cortex.claim(state(cortex, "crm", "A", "p", "v")), cortex.position
    cortex.configure(timezone="Asia/Tokyo")
    cortex.retry(signal.id)
    assert believed(cortex, "A", "p", known_at=claim.recorded_at.replace(tzinfo=None)) == ("held", ["v"])
    assert cortex.signal(signal.id, known_at=then).status == "interpreted"


def test_a_rebuild_does_not_raise_a_delivered_notice_again(small_stack, model):
    cortex = small_stack.cortex()
    claim = state(cortex, "crm", "A", "p", "v")
    cortex.add_item("goal", "Act on it", premises=[claim])
    cortex.retract(claim, "wrong")
    eventually(lambda: list(cortex.ticks()))
    small_stack.cli("rebuild")
    assert (cortex.state(after="head").cursors, len(model.calls(cortex))) == ([], 1)


def test_the_dossier_of_a_party_names_its_leases(cortex):
    state(cortex, "contract", "Lease 17", "tenant", {"name": "Veresk"})
    for form in ("html", "markdown"):
        assert "Lease 17, tenant" in cortex.dossier("Veresk", format=form)
