import math

import pytest

from aura.domain.ranking import Weights
from aura.language.token_estimate import tokens_in
from aura.store.postings import key
from tests.harness.phrases import believed, found, refused, say, state


@pytest.mark.parametrize("query", ["счет", "договоры аренда", "елочного двора"])
def test_russian_is_found_in_any_case_and_with_or_without_yo(cortex, query):
    say(cortex, {"text": "Счёт по договору аренды выставлен ООО «Ёлочный двор»"}, {"text": "Иное письмо"})
    assert found(cortex, query) == ["0"]


def test_a_rare_word_outweighs_a_common_one_and_later_text_changes_no_past_ranking(cortex):
    say(cortex, {"text": "The guarantor signed."}, *[{"text": "Lease, lease, lease."}] * 5)
    then, ranking = cortex.position, cortex.search("lease guarantor")
    cortex.send_many([{"text": "A guarantor.", "interpret": False}] * 30)
    assert (ranking.items[0].signal, cortex.search("lease guarantor", known_at=then)) == ("0", ranking)


def test_a_month_in_the_query_is_understood_and_an_invoice_number_is_no_year(cortex):
    say(cortex, *({"text": "Обещали скидку", "occurred_at": f"2025-0{month}-10"} for month in (4, 5, 6)))
    hits = cortex.search("что обещали в мае 2025")
    assert (hits.dates, hits.items[0].signal, cortex.search("счёт 2031").dates) == (["2025-05"], "1", [])


def test_an_answer_is_found_through_its_question_and_its_speaker(cortex):
    turns = [("Lada", "Which floor is the office on?"), ("Mark", "The third."), ("Lada", "Thanks.")]
    say(cortex, *({"thread": "chat", "speaker": speaker, "text": text} for speaker, text in turns))
    assert (found(cortex, "office floor"), found(cortex, "Mark")[0]) == (["0", "1", "2"], "1")


def test_neighbours_and_the_speaker_count_only_where_they_should(cortex):
    say(
        cortex,
        {"thread": "a", "speaker": "Mark", "text": "The parking, Lada?"},
        {"thread": "b", "speaker": "Lada", "text": "The parking, Mark?"},
        {"thread": "a", "speaker": "Oleg", "text": "Underground."},
    )
    assert (found(cortex, "Mark parking"), found(cortex, "Lada parking")) == (
        ["0", "1", "2"],
        ["1", "0", "2"],
    )
    assert found(cortex, "underground") == ["2", "0"]
    assert found(cortex, "underground", without=["neighbours"]) == ["2"]


def test_punctuation_in_a_query_is_plain_text(cortex):
    odd = "R&D (этап 2): 50% | O'Neil \\"
    say(cortex, {"text": f"Budget of {odd}"}, {"text": "Иное письмо"})
    assert found(cortex, odd) == ["0"]
    for query in (
        "\\",
        "%",
        "' & !(:*",
        "%(cortex)s {0}",
        " ",
        "🙂",
        "31.02.2026",
        "9999-12-31",
        "0001-01-01",
    ):
        assert found(cortex, query) == [], query


def test_a_contract_number_outranks_its_look_alikes(cortex):
    say(cortex, *({"text": f"Договор № {number}"} for number in ("41/26", "26/41", "47/26")))
    assert found(cortex, "договор 41/26") == ["0", "1", "2"]


def claims(cortex, query, **options):
    return {hit.id for hit in cortex.search(query, kind="claim", **options).items}


def test_the_graph_finds_a_claim_two_hops_away_at_both_times_and_in_its_own_cortex(stack, cortex):
    for predicate in ("tenant", "director"):
        cortex.declare_predicate(predicate, "one", type="entity")
    tenant = state(cortex, "contract", "Lease 17", "tenant", "Veresk", "2026-01-01")
    lada, mark = (state(cortex, "crm", name, "phone", "555", "2026-01-01") for name in ("Lada", "Mark"))
    then = cortex.position
    first = state(cortex, "registry", "Veresk", "director", "Lada", "2026-01-01")
    second = state(cortex, "registry", "Veresk", "director", "Mark", "2026-04-01")
    assert claims(cortex, "Lease 17", valid_at="2026-02-01") == {tenant, first, lada}
    assert claims(cortex, "Lease 17", valid_at="2026-05-01") == {tenant, second, mark}
    assert (
        claims(cortex, "Lease 17", known_at=then) == claims(cortex, "Lease 17", without="graph") == {tenant}
    )
    other = stack.cortex()
    own = state(other, "contract", "Lease 17", "tenant", {"name": "Veresk"}, "2026-01-01")
    assert claims(other, "Lease 17") == {own}
    cortex.retract(tenant, "wrong")
    assert claims(cortex, "Lease 17") == set()


def test_each_kind_decays_at_its_own_pace(cortex):
    kinds = ["profile", "regulation", "market", "task"]
    say(
        cortex, *({"id": kind, "kind": kind, "text": "Prices", "occurred_at": "2026-01-01"} for kind in kinds)
    )
    hits = cortex.search("prices", valid_at="2026-04-01T00:00:00Z").items
    assert [hit.signal for hit in hits] == kinds
    expected = [1, math.exp(-90 / 3652.5), math.exp(-1), 0]
    assert [hit.parts["recency"] for hit in hits] == pytest.approx(expected, abs=1e-3)


def test_decay_lowers_a_claim_until_it_is_confirmed_and_changes_no_belief(cortex):
    cortex.declare_predicate("founder", "one", kind="profile")
    cortex.declare_predicate("price", "one", kind="market")
    founder = state(cortex, "crm", "Veresk", "founder", "Lada", "2020-01-01")
    price = state(cortex, "crm", "Veresk", "price", "90", "2020-01-01")

    def recencies():
        return [(hit.id, hit.parts["recency"]) for hit in cortex.search("Veresk").items]

    assert recencies() == [(founder, 1), (price, 0)]
    assert believed(cortex, "Veresk", "price") == ("held", ["90"])
    confirmation = state(cortex, "shop", "Veresk", "price", "90")
    assert dict(recencies()) == {founder: 1, confirmation: 1}


def test_importance_orders_equal_matches_and_the_parts_add_up_to_the_score(cortex):
    claim = {"subject": "Boiler", "predicate": "state", "value": "leaks"}
    signals = [{"importance": 1}, {"importance": 0}, {}]
    say(cortex, *({"text": "The boiler leaks.", "claims": [claim], **each} for each in signals))
    weights = cortex.weights().weights
    assert weights == Weights().model_dump()
    alpha, beta, gamma = (weights.pop(name) for name in ("alpha", "beta", "gamma"))
    assert found(cortex, "boiler", kind="passage") == ["0", "2", "1"]
    assert found(cortex, "boiler", kind="claim") == ["0"]
    for hit in cortex.search("boiler").items:
        parts = hit.parts
        mean = sum(weight * parts.get(name, 0) for name, weight in weights.items()) / sum(weights.values())
        score = alpha * mean + beta * parts["recency"] + gamma * parts["importance"]
        assert (parts["similarity"], hit.score) == pytest.approx((mean, score), abs=1e-5)


@pytest.mark.parametrize("change", [{"kind": "task"}, {"importance": 0}, {"importance": None}])
def test_an_id_keeps_the_kind_and_importance_that_it_came_with(cortex, change):
    signal = {"id": "a", "text": "Prices", "interpret": False, "kind": "profile", "importance": 1}
    cortex.send(**signal)
    assert cortex.send(**signal | {"importance": 1.0}).duplicate
    with refused(409, "different body"):
        cortex.send(**signal | change)
    assert [hit.parts["importance"] for hit in cortex.search("prices").items] == [1]


def test_a_budget_takes_the_best_hits_that_fit(cortex):
    say(cortex, {"text": "Boiler " * 100, "importance": 1}, *[{"text": "The boiler leaks."}] * 15)
    each = tokens_in("The boiler leaks.")
    for budget, count in ((each - 1, 0), (3 * each + 1, 3), (12 * each, 12)):
        hits = cortex.search("boiler", budget=budget)
        assert ([hit.text for hit in hits.items], hits.tokens) == (
            ["The boiler leaks."] * count,
            count * each,
        )
    assert found(cortex, "boiler", budget=1000, k=1) == ["0"]


def test_erasure_takes_its_words_out_of_the_index_and_the_marks(stack, cortex):
    claim = {"subject": "Okapi", "predicate": "code", "value": "qx7731"}
    say(cortex, {"text": "Passport qx7731", "speaker": "Zed", "claims": [claim]}, {"text": "Passport office"})
    cortex.mark("whose is qx7731", cortex.search("qx7731").items[0].id)
    then = cortex.position
    places = [("passage", "qx7731"), ("claim", "qx7731"), ("speaker", "zed"), ("passage", "zed")]

    def rows():
        keys = [key(cortex.name, *each) for each in places]
        return len(stack.sql("SELECT 1 FROM aura.postings WHERE term = ANY(%s)", [keys]))

    assert rows() == len(places)
    cortex.erase("0", "asked to")
    assert found(cortex, "passport qx7731") == found(cortex, "passport qx7731", known_at=then) == ["1"]
    assert (rows(), stack.tables_holding("qx7731")) == (0, [])


def test_a_view_recalls_older_text_and_nothing_of_another_cortex(stack):
    ours, theirs = stack.cortex(daily_ticks=0), stack.cortex(daily_ticks=0)
    for cortex, text in ((ours, "Veresk has a discount of 15%."), (theirs, "Veresk moved to Tver.")):
        say(cortex, {"text": text})
        cortex.send(text="What discount does Veresk get?")
    assert "discount of 15%" in ours.view(budget=2000).text
    view = theirs.view(budget=2000)
    assert ("Tver" in view.text, "15%" in view.text) == (True, False)
    theirs.commit_tick(view.view, [])
    export = stack.cli("export", "experience", cortex=theirs).stdout
    assert ("Tver" in export, "15%" in export) == (True, False)
    passage = ours.search("discount").items[0].id
    assert {each.cortex for each in theirs.audit(since=0)} == {theirs.name}
    with refused(404, "no passage or claim"):
        theirs.mark("discount", passage)


def test_the_command_explains_its_hits_and_names_an_unknown_channel(stack, cortex):
    say(cortex, {"text": "The boiler leaks.", "speaker": "Lada"})
    assert found(cortex, "boiler") == ["0"]
    shown = stack.cli("search", "boiler", "--explain", cortex=cortex).stdout
    assert "Lada: The boiler leaks." in shown and "words 1" in shown
    with refused(422, "'colour' is none of words"):
        cortex.search("boiler", without=["colour"])


def test_the_graph_lifts_a_passage_only_while_its_claim_is_believed(cortex):
    cortex.declare_predicate("rent", "one")
    for year, rent in (("2025", "100"), ("2026", "200")):
        claim = {"subject": "Lease 17", "predicate": "rent", "value": rent}
        cortex.send(id=year, origin="contract", occurred_at=year, text=f"It costs {rent}.", claims=[claim])
    for year in ("2025", "2026"):
        assert found(cortex, "Lease 17", kind="passage", valid_at=f"{year}-06-01") == [year]


def test_repeats_of_a_fact_are_one_hit(cortex):
    claim = {"subject": "Acme", "predicate": "phone", "value": "555-0100"}
    say(cortex, {"text": "Acme has moved."}, *({"origin": f"o{n}", "claims": [claim]} for n in range(15)))
    assert sorted(hit.kind for hit in cortex.search("Acme phone").items) == ["claim", "passage"]


def test_a_query_means_the_last_such_month_a_whole_range_and_a_date_as_a_whole(cortex):
    say(cortex, *({"text": "A call.", "occurred_at": f"2025-0{month}-12"} for month in (1, 3, 5, 7)))
    cortex.send(id="invoice", text="Invoice 12 of 2025.", occurred_at="2025-09-01", interpret=False)
    assert cortex.search("что обещали в мае", valid_at="2025-12-25").dates == ["2025-05"]
    assert cortex.search("what is due in May", valid_at="2025-12-25").dates == ["2026-05"]
    for query in ("from January to June 2025", "с января по июнь 2025"):
        assert sorted(found(cortex, query)) == ["0", "1", "2"]
    assert found(cortex, "what happened on 12 May 2025") == ["2"]


def test_a_retracted_claim_backdates_no_passage_and_a_later_date_gets_a_notice(cortex):
    claim = {"subject": "Depot", "predicate": "holds", "value": "zebras", "valid_from": "2020"}
    (stated,) = cortex.send(text="It held zebras.", claims=[claim]).claims
    assert found(cortex, "zebras", valid_at="2021-01-01", kind="passage")
    assert "valid_at" in cortex.search("zebras in June 2022", valid_at="2021-01-01").notices[0]
    cortex.retract(stated, "wrong")
    assert not found(cortex, "zebras", valid_at="2021-01-01")


def test_claims_keep_their_order_where_other_events_part_them_in_one_commit(cortex):
    say(cortex, {"text": "Lease 17 has an oak door, a pine floor and a slate roof."})
    door, floor, roof = (
        {
            "kind": "claim",
            "signal": "0",
            "subject": "Lease 17",
            "predicate": part,
            "value": value,
            "quote": value,
        }
        for part, value in (("door", "oak"), ("floor", "pine"), ("roof", "slate"))
    )
    proposals = [door, floor, {"kind": "goal", "text": "Renew it"}, roof]
    accepted = cortex.commit_tick(cortex.view(after="head").view, proposals).accepted
    assert cortex.signal("0", after="head").claims == [accepted[each] for each in (0, 1, 3)]
    assert accepted[3] in [hit.id for hit in cortex.search("slate roof").items]
