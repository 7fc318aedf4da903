"""What a small model is offered and shown, and what becomes of its answers."""

from datetime import UTC, datetime
from typing import Any

import jsonschema
import pytest

from aura.domain.charter import Charter, PredicateDeclaration
from aura.domain.events.mind import ViewRecord
from aura.domain.names import Namer
from aura.errors import Invalid
from aura.llm.naming import find_names
from aura.llm.offer import Offer
from aura.llm.prompt import tick_messages
from aura.recall.blocks import Passage
from aura.recall.view import View

WRITTEN = datetime(2025, 3, 12, 10, tzinfo=UTC)
PREDICATES = {
    "fee": {"type": "money", "description": "гонорар"},
    "deadline": {"type": "date"},
    "owner": {"type": "entity"},
}


def offer(text: str, predicates: dict[str, Any] = PREDICATES, speaker: str | None = None, known=()) -> Offer:
    charter = Charter()
    for name, declared in predicates.items():
        declaration = PredicateDeclaration(cardinality="one", **declared)
        charter.declare_predicate(name, declaration, "test", Namer(b"key", "test"))
    passage = Passage("sig", "note", "mail", speaker, None, None, None, WRITTEN, len(text), text, 0, text)
    lines = [f"s{number}: {each.text}" for number, each in enumerate(passage.sentences(), 1)]
    shown = [
        "# Identity",
        "You keep orders.",
        "# Working state",
        "i1 goal: Get paid",
        "# New signals",
        *lines,
    ]
    record = ViewRecord.model_construct(
        items=[f"predicate:{each.id}" for each in charter.predicates.values()]
    )
    return Offer(View(record, "\n".join(shown), [passage], [], {}, known), charter, small=True)


def allows(offered: Offer, form: dict[str, Any]) -> bool:
    return jsonschema.Draft202012Validator(offered.schema()).is_valid({"claims": [form]})


def proposed(offered: Offer, form: dict[str, Any]) -> list[Any]:
    assert allows(offered, form)
    return [proposal for _, proposal in offered.extraction.proposals([form])]


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("Under Order 5 the carrier is Kite & Sons Ltd.", ["Order 5", "Kite & Sons Ltd"]),
        ("По договору поставки № 8/25 платит ООО «Луч».", ["договор поставки № 8/25", "ООО «Луч»"]),
        ("Ключи от гаража 12 забрал Лев Орлов.", ["гараж 12", "Лев Орлов"]),
        ("Прошло 12 дней, вес 40 кг.", []),
        ("I'll see to order 7 at Anna's desk.", ["order 7", "Anna"]),
    ],
)
def test_names_are_found_and_numbered_things_are_put_in_the_nominative(sentence, names):
    assert [name.text for name in find_names(sentence, [])] == names


def test_the_model_says_what_each_value_is_and_the_quote_is_the_sentence_as_written():
    text = "Гонорар по заказу 5 с 1 по 30 апреля — 90 тыс. руб."
    period = {"from": "1 April 2025", "until": "30 April 2025"}
    (claim,) = proposed(offer(text), {"90000 RUB, fee?": {"of": "заказ 5", **period}})
    assert (claim["quote"], claim["subject"], claim["value"]) == (text, "заказ 5", "90000 RUB")
    assert (claim["valid_from"], claim["valid_to"]) == ("2025-04-01", "2025-05-01")


def test_the_model_may_find_no_fact_in_a_value():
    assert proposed(offer("The fee for Order 5 is 90 EUR."), {"90 EUR, fee?": None}) == []


def test_a_date_bounds_a_period_only_as_its_preposition_allows():
    offered = offer("The fee for Order 5 is 90 EUR until 9 May 2025.", {"fee": {"type": "money"}})
    assert allows(offered, {"90 EUR, fee?": {"is": "fee", "of": "Order 5", "until": "9 May 2025"}})
    assert not allows(offered, {"90 EUR, fee?": {"is": "fee", "of": "Order 5", "from": "9 May 2025"}})


def test_the_amount_that_a_change_leaves_behind_is_not_offered():
    assert allows(
        offer("The fee for Order 5 rises from 80 EUR to 90 EUR."), {"90 EUR, fee?": {"of": "Order 5"}}
    )


def test_a_hint_rules_no_predicate_out():
    offered = offer("The fee for Order 5 is 90 EUR.", {"fee": {"type": "money"}, "fine": {"type": "money"}})
    assert allows(offered, {"90 EUR, fee?": {"is": "fine", "of": "Order 5"}})


def test_a_date_taken_for_a_value_bounds_no_other_claim():
    offered = offer("The fee for Order 5 is 90 EUR, deadline on 9 May 2025.")
    fee, deadline = proposed(
        offered,
        {
            "90 EUR, fee?": {"is": "fee", "of": "Order 5", "from": "9 May 2025"},
            "9 May 2025, deadline?": {"is": "deadline", "of": "Order 5"},
        },
    )
    assert (fee["valid_from"], deadline["value"]) == (None, "2025-05-09")


def test_an_amount_in_roubles_ends_its_sentence_unless_a_party_follows():
    assert len(offer("Гонорар — 500 руб. Срок — завтра.").view.sentences) == 2
    assert len(offer("Аванс 500 руб. Покупатель вносит сразу.").view.sentences) == 1


def test_a_promise_counts_from_the_day_it_was_written():
    offered = offer("Заказ 5 соберём завтра", speaker="Анна")
    (claim,) = proposed(
        offered, {"tomorrow, unrelated": {"is": "deadline", "of": "заказ 5", "mode": "promised"}}
    )
    assert (claim["value"], claim["mode"]) == ("2025-03-13", "promised")


def test_a_question_offers_nothing_to_claim():
    assert offer("Is the fee for Order 5 really 90 EUR?").extraction.schema()["maxItems"] == 0


def test_a_known_name_is_offered_as_the_cortex_spells_it():
    offered = offer("Гонорар Анны Орловой — 500 руб.", {"fee": PREDICATES["fee"]}, known=["Анна Орлова"])
    assert allows(offered, {"500 RUB, fee?": {"is": "fee", "of": "Анна Орлова"}})


def test_a_fact_said_twice_is_one_proposal():
    fact = {"is": "owner", "value": "Kite Inc", "of": "Lot 4"}
    offered = offer("Kite Inc bought Lot 4 from Orion Ltd.")
    assert len(offered.extraction.proposals([{"s1": [fact, fact]}])) == 1


def test_with_no_predicates_the_model_names_them():
    (claim,) = proposed(
        offer("Order 5 costs 90 EUR.", {}), {"90 EUR, which?": {"is": "price", "of": "Order 5"}}
    )
    assert (claim["predicate"], claim["value"]) == ("price", "90 EUR")


@pytest.mark.parametrize(
    "form",
    [
        {"900 EUR": {"is": "fee", "of": "Order 5"}},
        {"90 EUR, fee?": {"is": "fee", "of": "Order 6"}},
        {"90 EUR, fee?": "fee"},
    ],
)
def test_an_endpoint_that_ignores_the_schema_is_refused(form):
    ((_, refusal),) = offer("The fee for Order 5 is 90 EUR.").extraction.proposals([form])
    assert isinstance(refusal, Invalid)


def test_the_prompt_keeps_identity_and_working_state_and_glosses_the_sentences():
    shown = tick_messages(offer("Гонорар по заказу 5 — 90 тыс. руб. с 01.04.2025"))[-1]["content"]
    assert "You keep orders." in shown and "i1 goal: Get paid" in shown
    assert "fee по заказ 5 — 90000 RUB from 1 April 2025" in shown
