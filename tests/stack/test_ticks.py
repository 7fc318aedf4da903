import json
import re
import threading
from datetime import UTC, datetime

import jsonschema
import pytest

from aura.language.token_estimate import tokens_in
from tests.harness.peers import CutOff, Status
from tests.harness.phrases import believed, eventually, pointed, read, refused, state

RENT = "From 1 February the rent of Lease 17 is 90,000 EUR."
RIGHT = pointed("s1", "Lease 17", "rent", "90,000 EUR", **{"from": "1 February"})


def refusals(cortex):
    return [each["reason"] for tick in cortex.ticks() for each in tick.refusals]


def test_the_model_points_at_spans_and_the_tick_is_one_call_and_one_commit(cortex, model):
    cortex.declare_predicate("rent", "one", type="money")
    reply = {"claims": [RIGHT | {"sentence": "s2", "replaces": None}]}
    reply |= {"more": [], "notes": [], "close": [], "contradictions": []}
    model.script(cortex, reply)
    state(cortex, "crm", "Lease 9", "rent", "5 EUR")
    signal = read(cortex, f"Hello. {RENT}", occurred_at="2026-03-20", origin="contract")
    (call,), (tick,), claim = model.calls(cortex), cortex.ticks(), cortex.claim(signal.claims[0])
    jsonschema.validate(reply, call.schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(reply | {"claims": [reply["claims"][0] | {"mode": "guessed"}]}, call.schema)
    assert (claim.value, claim.origin, claim.valid_from) == (
        {"amount": "90000", "currency": "EUR"},
        "contract",
        datetime(2026, 2, 1, tzinfo=UTC),
    )
    assert (claim.evidence[0].quote, claim.evidence[0].start) == (RENT, 7)
    assert (claim.position, tick.model, tick.usage["prompt_tokens"]) == (tick.position, "scripted", 100)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"value": {"other": "900,000 EUR"}}, "900000"),
        ({"subject": {"other": "Order 52"}}, "not named in the signal"),
        ({"from": {"other": "2024-03-04"}}, "not a date in the signal"),
        ({"predicate": "colour", "value": "green"}, "green"),
        ({"sentence": "s9"}, "not one of the new sentences"),
        ({"subject": "Lease 17\x00\ud800", "value": "\x00"}, "value"),
    ],
)
def test_what_the_signal_does_not_say_is_refused_and_shown_to_the_next_tick(cortex, model, change, reason):
    cortex.declare_predicate("rent", "one", type="money")
    model.script(cortex, {"claims": [RIGHT | change, RIGHT]})
    assert len(read(cortex, RENT).claims) == 1
    (said,) = refusals(cortex)
    assert reason in said
    read(cortex, "Thanks.")
    assert "Refused at the last tick" in model.calls(cortex)[-1].view


@pytest.mark.parametrize(
    ("zone", "said", "text", "word", "day"),
    [
        ("UTC", "2025-03-12T10:00:00Z", "оплатим завтра", "завтра", "2025-03-13"),
        ("Europe/Moscow", "2026-03-31T22:30:00Z", "подписали сегодня", "сегодня", "2026-04-01"),
    ],
)
def test_a_relative_date_counts_from_the_signals_own_time_and_zone(stack, model, zone, said, text, word, day):
    cortex = stack.cortex(timezone=zone)
    cortex.declare_predicate("when", "one", type="date")
    model.script(cortex, {"claims": [pointed("s1", "Анна", "when", word, mode="promised")]})
    read(cortex, text, occurred_at=said, speaker="Анна")
    assert believed(cortex, "Анна", "when", mode="promised") == ("held", [day])
    assert believed(cortex, "Анна", "when") == ("unknown", [])


@pytest.mark.parametrize(
    "wrapper",
    [
        "```json\n%s\n```",
        '<think>{"claims": []}?</think>%s',
        "Sure {here} it is: %s Done.",
        '{"type": "object", "properties": %s}',
    ],
)
def test_wrappers_round_a_reply_are_removed(cortex, model, wrapper):
    model.script(cortex, wrapper % json.dumps({"claims": [RIGHT]}))
    assert len(read(cortex, RENT).claims) == 1


@pytest.mark.parametrize(
    "reply",
    [
        CutOff(json.dumps({"claims": [RIGHT]})[:-20]),
        "{}",
        "I cannot help.",
        lambda call: call.schema,
        Status(500, "choked"),
    ],
)
def test_a_reply_that_cannot_be_used_parks_the_signal_visibly_until_it_is_retried(cortex, model, reply):
    model.script(cortex, reply)
    signal = read(cortex, RENT, status="parked")
    assert "model" in signal.cause
    assert (len(model.calls(cortex)), list(cortex.ticks())) == (5, [])
    model.script(cortex, {"claims": [RIGHT]})
    cortex.retry(signal.id)
    eventually(lambda: cortex.signal(signal.id).claims)


def test_an_outage_parks_nothing_and_the_backlog_shares_its_ticks(cortex, model):
    model.script(cortex, Status(429))
    cortex.send_many([{"text": f"Message {number}."} for number in range(500)])
    eventually(lambda: len(model.calls(cortex)) >= 3)
    assert "429" in next(each.paused for each in cortex.status().cortexes if each.name == cortex.name)
    model.script(cortex, {"claims": []})
    eventually(lambda: not list(cortex.signals(status="waiting")))
    assert len(list(cortex.signals(status="interpreted"))) == 500
    assert len(list(cortex.ticks())) < 50


def test_a_refused_key_pauses_with_a_clear_message(cortex, model):
    model.script(cortex, Status(401))
    signal = cortex.send(text=RENT).id
    assert "check AURA_MODEL_KEY" in eventually(lambda: cortex.signal(signal).cause)
    assert cortex.signal(signal).status == "waiting"


def test_a_long_text_is_read_once_over_several_ticks_and_stays_its_speakers(cortex, model):
    def reply(call):
        promised = "send the act" in call.view.partition("# New signals")[2]
        assert "speaker Anna" in call.view
        return {
            "claims": [pointed(call.label("send the act"), "Anna", "task", "send the act", mode="promised")]
            if promised
            else []
        }

    model.script(cortex, reply)
    text = (
        " ".join(f"Clause {number} says nothing new at all." for number in range(260))
        + " I will send the act on Friday"
    )
    signal = read(cortex, text, speaker="Anna")
    spans = [(each["start"], each["end"]) for tick in cortex.ticks() for each in tick.view["deliveries"]]
    assert len(spans) > 2
    assert [start for start, _ in spans] + [len(text)] == [0] + [end for _, end in spans]
    assert all(tokens_in(call.view) <= 1500 for call in model.calls(cortex))
    assert (cortex.claim(signal.claims[0]).subject, cortex.claim(signal.claims[0]).speaker) == (
        "Anna",
        "Anna",
    )


def test_too_long_shrinks_the_next_try(cortex, model):
    model.script(
        cortex,
        lambda call: (
            Status(400, "maximum context length exceeded") if tokens_in(call.view) > 450 else {"claims": []}
        ),
    )
    assert read(cortex, "One more plain sentence is here. " * 70).status == "interpreted"


def test_a_killed_tick_runner_is_resumed_and_the_signal_is_read_once(stack, cortex, model):
    killed = threading.Event()
    model.script(cortex, lambda _: killed.wait(60) and {"claims": [RIGHT]})
    signal = cortex.send(text=RENT).id
    eventually(lambda: model.calls(cortex))
    with stack.without("tick-runner"):
        killed.set()
    eventually(lambda: cortex.signal(signal).status == "interpreted")
    assert (len(list(cortex.ticks())), len(cortex.signal(signal).claims)) == (1, 1)


@pytest.mark.parametrize("budget", [60, 100, 200, 300, 1000])
def test_the_view_keeps_to_its_budget_shows_both_sides_or_neither_and_says_what_it_left_out(cortex, budget):
    cortex.declare_predicate("rent", "one")
    claims = [{"subject": f"Lease {n}", "predicate": "rent", "valid_from": "2026-01-01"} for n in range(40)]
    cortex.send_many(
        [
            {"origin": origin, "claims": [claim | {"value": origin}]}
            for claim in claims
            for origin in ("left", "right")
        ]
    )
    view = cortex.view(budget=budget)
    assert view.tokens == tokens_in(view.text) <= budget
    assert "Left out" in view.text
    assert sorted(re.findall(r"(Lease \d+), rent: left", view.text)) == sorted(
        re.findall(r"(Lease \d+), rent: right", view.text)
    )
    assert budget < 1000 or "rent: left" in view.text


def test_a_users_own_agent_goes_through_the_same_checks(cortex):
    cortex.send(id="letter", text=RENT, interpret=False)
    claim = {
        "kind": "claim",
        "signal": "letter",
        "subject": "Lease 17",
        "predicate": "rent",
        "quote": "90,000 EUR",
    }
    proposals = [
        claim | {"value": "90000 EUR"},
        claim | {"value": "900000 EUR"},
        claim | {"value": "1", "quote": "not there"},
        {"kind": "claim", "subject": "Lease 17", "predicate": "rent", "value": "1"},
        {"kind": "dance"},
        {"kind": "question", "text": "Who pays?"},
    ]
    view, other = cortex.view(), cortex.view()
    result = cortex.commit_tick(view.view, proposals)
    assert (len(result.accepted), [each.index for each in result.rejected]) == (2, [1, 2, 3, 4])
    assert "Who pays?" in cortex.view().text
    with refused(409, "another tick"):
        cortex.commit_tick(other.view, [])
    with refused(422, "view"):
        cortex.commit_tick("forged", [])


def test_a_300_page_contract_among_20000_claims_fits_a_small_view_part_by_part(stack):
    cortex = stack.cortex(daily_ticks=0)
    for first in (0, 10_000):
        cortex.send(
            claims=[
                {"subject": f"Deal {n // 10}", "predicate": f"term {n % 10}", "value": n}
                for n in range(first, first + 10_000)
            ]
        )
    cortex.send(
        id="contract",
        text=" ".join(f"Clause {n} binds the parties to Deal 42 as before." for n in range(12_000)),
    )
    delivered = [0]
    for _ in range(3):
        view = cortex.view(budget=6000)
        assert view.tokens <= 6000
        assert "Deal 42, term 3: 423" in view.text
        cortex.commit_tick(view.view, [])
        delivered.append(cortex.state().cursors[0].delivered)
    assert delivered == sorted(set(delivered))
