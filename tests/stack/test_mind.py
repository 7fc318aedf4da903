"""Working state, time, and models that come and go."""

import json
import random
import threading
from datetime import UTC, datetime, timedelta

import jsonschema
import pytest

from tests.harness.peers import ScriptedModel, Status, serving
from tests.harness.phrases import believed, eventually, pointed, read, refused, state


def soon(seconds=0.0):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def tick(cortex, *proposals, model=None):
    result = cortex.commit_tick(cortex.view().view, proposals, model=model)
    assert not result.rejected
    return result.accepted


def refusal(cortex, proposal):
    return cortex.commit_tick(cortex.view().view, [proposal]).rejected[0].reason


def fired(cortex):
    return [each for each in cortex.audit(since=0, commits=1000, after="head") if each.name == "wake.fired"]


def paused(cortex):
    return next(each.paused for each in cortex.status().cortexes if each.name == cortex.name)


def test_another_model_carries_on_with_the_same_goals_and_questions(stack, cortex, model):
    notes = [
        {"kind": "goal", "text": "Renew the lease"},
        {"kind": "question", "text": "Who signs?"},
        {"kind": "resume", "text": "At clause 4"},
    ]
    model.script(cortex, {"claims": [], "notes": notes})
    read(cortex, "Let us begin.")
    successor = ScriptedModel()
    successor.script(
        cortex, lambda call: {"claims": [], "close": [{"item": call.label("Who signs?"), "reason": "Anna"}]}
    )
    with stack.without("tick-runner"), serving(successor.answer) as url:
        signal = cortex.send(text="Anna signs.").id
        stack.start("tick-runner", "successor", AURA_MODEL="other", AURA_MODEL_URL=url)
        eventually(lambda: cortex.signal(signal).status == "interpreted")
        stack.kill("successor")
    assert all(note["text"] in successor.calls(cortex)[0].view for note in notes)
    assert [each.model for each in cortex.ticks()] == ["scripted", "other"]
    assert sorted(each.kind for each in cortex.state().items) == ["goal", "resume"]


def test_working_state_can_be_read_at_any_position_and_diffed(cortex):
    workspace = cortex.add_item("workspace", "Lease 17").id
    goal = cortex.add_item("goal", "Renew it", parent=workspace).id
    then = cortex.position
    cortex.close_item(goal, "The tenant left.", outcome="failed")
    cortex.configure(identity=f"You are {cortex.name}. Be brief.")
    read(cortex, "Noted.", id="note")
    (hypothesis,) = tick(cortex, {"kind": "hypothesis", "text": "The rent was too high", "parent": workspace})
    assert [(each.id, each.state, each.outcome) for each in cortex.state(known_at=then).items] == [
        (workspace, "open", None),
        (goal, "open", None),
    ]
    change = cortex.state_change(then)
    assert ([each.id for each in change.opened], [each.outcome for each in change.closed]) == (
        [hypothesis],
        ["failed"],
    )
    assert (list(change.settings), [(each.id, each.delivered) for each in change.delivered]) == (
        ["identity"],
        [("note", 6)],
    )
    with refused(409, "closed already"):
        cortex.close_item(goal, "again")
    with refused(422, "outcome: a hypothesis ends as"):
        cortex.close_item(hypothesis, "why", outcome="achieved")


def test_a_timer_fires_once_also_when_it_fell_due_during_downtime(small_stack, model):
    cortex = small_stack.cortex()
    with small_stack.without("tick-runner"):
        cortex.add_item("wake", "Call the landlord", at=soon())
        goal = cortex.add_item("goal", "Sign by now", due=soon()).id
    eventually(lambda: cortex.item(goal).steps and not cortex.state().cursors)
    with small_stack.without("tick-runner"):
        small_stack.cli("rebuild")
    read(cortex, "Anything else?")
    assert sum(len(each.items) for each in fired(cortex)) == 2
    assert sum(call.view.count("It is time") for call in model.calls(cortex)) == 2
    assert (cortex.item(goal).state, cortex.item(goal).overdue) == ("open", True)


def test_a_model_that_always_asks_to_wake_is_held_to_the_interval_and_the_budget(stack, model):
    cortex, idle = stack.cortex(min_wake_seconds=1, daily_ticks=3), stack.cortex()
    model.script(cortex, lambda _: {"claims": [], "notes": [{"kind": "wake", "text": "Again", "at": soon()}]})
    read(cortex, "Go.")
    eventually(lambda: len(fired(cortex)) == 3)
    times = [each.recorded_at for each in fired(cortex)]
    assert min(times[1] - times[0], times[2] - times[1]) >= timedelta(seconds=1)
    with stack.without("tick-runner"):
        assert "3 daily_ticks is spent until midnight UTC" in paused(cortex)
    read(stack.cortex(), "Another cortex is served meanwhile.")
    assert (len(model.calls(cortex)), model.calls(idle)) == (3, [])
    cortex.configure(daily_ticks=100, daily_tokens=400)
    assert "400 daily_tokens" in eventually(lambda: len(list(cortex.ticks())) == 4 and paused(cortex))


def test_an_intention_waits_for_its_belief_to_change_and_wakes_once(cortex, model):
    cortex.declare_predicate("paid", "one")
    state(cortex, "bank", "Invoice 7", "paid", "no", "2026-01-01")
    cortex.add_item("intention", "Ship the goods", when={"subject": "invoice 7", "predicate": "paid"})
    state(cortex, "bank", "Invoice 7", "paid", "no", "2026-02-01")
    state(cortex, "bank", "Invoice 8", "paid", "yes")
    state(cortex, "mail", "Invoice 7", "paid", "yes", mode="promised")
    assert not fired(cortex)
    state(cortex, "bank", "Invoice 7", "paid", "yes", "2026-03-01")
    state(cortex, "bank", "Invoice 7", "paid", "returned", "2026-04-01")
    assert "has changed: i1 intention: Ship the goods" in eventually(lambda: model.calls(cortex))[0].view
    assert len(fired(cortex)) == 1


def test_an_obligation_is_due_to_the_end_of_its_day_then_overdue_until_it_is_met(stack, cortex, model):
    note = {
        "kind": "obligation",
        "text": "the act",
        "debtor": "Anna",
        "creditor": "us",
        "due": "on Friday",
        **{field: [] for field in ("premises", "replaces", "entities")},
        **dict.fromkeys(("parent", "when", "probability")),
    }
    model.script(cortex, {"claims": [], "notes": [note]})
    read(cortex, "I will send the act on Friday.", occurred_at="2026-03-18", speaker="Anna")
    schema = model.calls(cortex)[0].schema
    jsonschema.validate([note], schema["properties"]["notes"] | {"$defs": schema.get("$defs", {})})
    (on_the_day,), (after,) = cortex.due(valid_at="2026-03-20T18:00Z"), cortex.due(valid_at="2026-03-21")
    assert (on_the_day.overdue, after.overdue, list(cortex.due(until="2026-03-19"))) == (False, True, [])
    assert "Anna owes us, OVERDUE" in stack.cli("due", cortex=cortex).stdout
    cortex.close_item(after.id, "It came.")
    assert (list(cortex.due()), cortex.item(after.id).outcome) == ([], "fulfilled")


def test_predictions_are_resolved_against_evidence_and_scored_for_each_model(cortex):
    def predict(model, *probabilities):
        return tick(
            cortex,
            *(
                {"kind": "prediction", "text": f"{model} {n}", "probability": p, "due": soon(9999)}
                for n, p in enumerate(probabilities)
            ),
            model=model,
        )

    old = state(cortex, "crm", "Sky", "colour", "blue")
    bold, shy = predict("bold", 0.9, 0.9, 0.1), predict("shy", 0.5)
    paid, promised = (
        state(cortex, "bank", "A", "paid", "yes"),
        state(cortex, "mail", "A", "paid", "yes", mode="promised"),
    )
    closing = {"kind": "close", "item": bold[0], "reason": "seen", "outcome": "true"}
    assert "against evidence" in refusal(cortex, closing)
    assert "against evidence" in refusal(cortex, closing | {"premises": [promised]})
    assert "against evidence" in refusal(cortex, closing | {"premises": [old]})
    assert "only a person" in refusal(cortex, closing | {"outcome": "void"})
    assert "is past" in refusal(
        cortex, {"kind": "prediction", "text": "late", "probability": 1, "due": "2020"}
    )
    outcomes = {bold[0]: "true", bold[1]: "false", shy[0]: "true"}
    tick(
        cortex,
        *(
            closing | {"item": item, "outcome": outcome, "premises": [paid]}
            for item, outcome in outcomes.items()
        ),
    )
    first, second = cortex.calibration()
    assert (first.model, first.resolved, first.brier, second.model, second.brier) == (
        "bold",
        2,
        0.41,
        "shy",
        0.25,
    )
    assert [(each.predicted, each.observed) for each in first.bins] == [(0.9, 0.5)]
    assert paid in [each.id for each in cortex.why(bold[0]).nodes]


def test_a_model_may_ask_for_more_a_bounded_number_of_times(cortex, model):
    cortex.declare_predicate("rent", "one")
    cortex.send(text="The warehouse key is with the porter.", interpret=False)
    cortex.send(
        text="Preamble of the deed. Rent: 100.",
        origin="contract",
        occurred_at="2025",
        claims=[{"subject": "Lease 17", "predicate": "rent", "value": 100, "quote": "Rent: 100"}],
    )
    state(cortex, "contract", "Lease 17", "rent", "200", "2026")

    def reply(call):
        requests = [
            {"kind": "search", "about": "warehouse"},
            {"kind": "timeline", "about": call.label("rent: 200")},
        ]
        if "held: c3 100" in call.view:
            requests = [{"kind": "signal", "about": "c3"}, {"kind": "search", "about": "unicorn"}]
        return {"more": requests, "claims": []}

    model.script(cortex, reply)
    read(cortex, "What about Lease 17?")
    first, second, third = model.calls(cortex)
    assert ["porter" in first.view, "porter" in second.view, "Preamble" in second.view] == [
        False,
        True,
        False,
    ]
    for words in ("porter", "Preamble", "Nothing was found"):
        assert words in third.view
    assert "more" not in third.schema["properties"]
    (only,) = cortex.ticks()
    assert (only.usage["calls"], cortex.tick(only.id).text) == (3, third.view)


def test_what_does_not_fit_is_indexed(cortex):
    cortex.send(
        claims=[
            {"subject": "Lease 17", "predicate": f"term {n}", "value": "long words " * 9} for n in range(30)
        ]
    )
    assert "Lease 17, term" in cortex.view(budget=1000).text.partition("# Left out\n")[2]


def test_a_long_thread_is_compacted_into_a_note_that_cites_what_it_replaces(cortex, model):
    cortex.send_many(
        [
            {"id": f"old-{n}", "thread": "deal", "text": f"Old remark {n}.", "interpret": False}
            for n in range(14)
        ]
    )
    summary = {"kind": "note", "text": "They haggled.", "replaces": [f"m{n}" for n in range(1, 15)]}
    model.script(
        cortex, lambda call: {"claims": [], "notes": [summary] * ("This thread is long" in call.view)}
    )
    read(cortex, "And so?", thread="deal")
    read(cortex, "Well?", thread="deal")
    first, second = (call.view for call in model.calls(cortex))
    assert first.index("Old remark 0") < first.index("Old remark 13")
    assert ("They haggled." in second, "And so?" in second, "Old remark" in second) == (True, True, False)
    (note,) = cortex.items(kind="note")
    assert sorted(note.replaces) == sorted(f"old-{n}" for n in range(14))
    assert "old-3" in [each.id for each in cortex.why(note.id).nodes]
    cortex.close_item(note.id, "It is wrong.")
    read(cortex, "Again?", thread="deal")
    assert "Old remark 13" in model.calls(cortex)[-1].view


def test_a_past_view_is_rendered_again_as_it_was_until_something_in_it_is_erased(cortex, model):
    cortex.declare_predicate("rent", "one")
    claim = cortex.send(
        id="crm-1", claims=[{"subject": "Lease 17", "predicate": "rent", "value": "7771"}]
    ).claims[0]
    goal = cortex.add_item("goal", "Collect it", premises=[claim], due=soon(9999)).id
    read(cortex, "News of Lease 17.")
    past, seen = next(cortex.ticks()).id, model.calls(cortex)[0].view
    cortex.close_item(goal, "done")
    cortex.retract(claim, "wrong")
    cortex.configure(timezone="Asia/Tokyo")
    cortex.declare_predicate("rent", "many", type="number")
    assert (cortex.tick(past).text, cortex.tick(past).intact) == (seen, True)
    cortex.erase("crm-1", "asked to")
    assert (cortex.tick(past).intact, "7771" in cortex.tick(past).text) == (False, False)


def test_reflection_is_opt_in_and_budgeted_and_its_rules_and_merges_wait_for_a_person(cortex, model):
    def reply(call):
        notes = [
            {"kind": "rule", "text": "Confirm bank details by phone"},
            {"kind": "merge", "text": "One firm", "entities": ["e2", "e3"]},
            {"kind": "recheck", "text": "Still the director?", "premises": ["c1"]},
        ]
        return {"claims": [], "notes": notes * ("Reflect:" in call.view)}

    model.script(cortex, reply)
    cortex.declare_predicate("tenant", "one", type="entity")
    state(cortex, "crm", "ООО «Брусника»", "director", "Lada", "2020-01-01")
    state(cortex, "crm", "Brusnika LLC", "director", "Lada", "2020-01-01", valid_to="2020-02-01")
    cortex.configure(reflect_after_seconds=0)
    read(cortex, "Hello.")
    assert not list(cortex.items())
    cortex.configure(daily_reflections=1)
    items = {each.kind: each for each in eventually(lambda: list(cortex.items()))}
    assert "Not confirmed since 2020-01-01" in model.calls(cortex)[-1].view
    assert {kind: each.state for kind, each in items.items()} == {
        "rule": "proposed",
        "merge": "proposed",
        "recheck": "open",
    }
    assert ("# Standing rules" in cortex.view().text, len(list(cortex.entities()))) == (False, 2)
    cortex.accept(items["rule"].id)
    cortex.accept(items["merge"].id)
    assert ("# Standing rules" in cortex.view().text, len(list(cortex.entities()))) == (True, 1)
    assert "only a person" in refusal(
        cortex, {"kind": "close", "item": items["rule"].id, "reason": "tiresome"}
    )
    read(cortex, "More news.")
    read(cortex, "And more.")
    assert sum("Reflect:" in call.view for call in model.calls(cortex)) == 1


def test_a_fact_that_an_agent_repeats_stays_one_source(cortex, model):
    sentence, claim = (
        "The rent of Lease 17 is 2400 a month.",
        {"subject": "Lease 17", "predicate": "rent", "value": "2400"},
    )
    cortex.send(origin="contract", text=sentence, claims=[claim])
    cortex.send_many(
        [{"speaker": "assistant", "text": f"Turn {n}: it is 2400.", "claims": [claim]} for n in range(50)]
    )
    model.script(cortex, {"claims": [pointed("s1", "Lease 17", "rent", "2400")]})
    read(cortex, "I recall that Lease 17 costs 2400.", echo=True, interpret=True)
    read(cortex, f"As you wrote: {sentence}")
    (side,) = cortex.belief("Lease 17", "rent").values
    assert (side.sources, len(side.claims)) == (1, 1)
    own, copied = (each.refusals[0]["reason"] for each in cortex.ticks())
    assert ("own output" in own, "repeats the words" in copied) == (True, True)


def test_an_endpoint_without_strict_schemas_gets_json_mode(stack, cortex, model):
    def reply(call):
        if call.request["response_format"]["type"] == "json_schema":
            return Status(400, "response_format json_schema is not supported")
        assert '"enum":["stated",' in call.prompt
        return {"claims": [pointed("s1", "Lease 17", "rent", "2400")]}

    model.script(cortex, reply)
    try:
        read(cortex, "Lease 17 costs 2400.")
        read(cortex, "Lease 17 costs 2400, still.")
    finally:
        with stack.without("tick-runner"):  # it remembers what the endpoint lacks
            pass
    assert [call.request["response_format"]["type"] for call in model.calls(cortex)] == [
        "json_schema",
        "json_schema",  # without its lists of choices
        "json_object",
        "json_object",
    ]
    assert believed(cortex, "Lease 17", "rent") == ("held", ["2400"])


def test_a_slow_cortex_holds_up_no_other(stack, cortex, model):
    released = threading.Event()
    model.script(cortex, lambda _: released.wait(60) and {"claims": []})
    slow = cortex.send(text="Think hard.").id
    eventually(lambda: model.calls(cortex))
    read(stack.cortex(), "Quick.")
    assert cortex.signal(slow).status == "waiting"
    released.set()


def test_a_signal_that_kills_its_worker_is_parked_and_the_rest_finish(stack, cortex, model):
    def reply(call):
        if "Poison" in call.view.partition("# New signals")[2]:
            stack.kill("tick-runner")
        return {"claims": []}

    def settled():
        if "tick-runner" not in stack.supervisor.pids():
            stack.supervisor.stop_child("tick-runner")
            stack.start("tick-runner", wait=False)
        return not list(cortex.signals(status="waiting"))

    model.script(cortex, reply)
    cortex.send_many([{"text": text} for text in ("One.", "Poison.", "Three.", "Four.", "Five.")])
    eventually(settled, 200)
    assert [each.status for each in cortex.signals()] == ["interpreted", "parked", *["interpreted"] * 3]
    parked = next(cortex.signals(status="parked"))
    assert "worker" in parked.cause
    model.script(cortex, {"claims": []})
    cortex.retry(parked.id)
    eventually(lambda: cortex.signal(parked.id).status == "interpreted")


def test_three_runners_killed_at_random_deliver_each_span_exactly_once(stack, model):
    chance, runners, cortexes = (
        random.Random(7),
        ["tick-runner", "second", "third"],
        [stack.cortex() for _ in range(20)],
    )
    calls, kills, turn = threading.Semaphore(0), 8, threading.Semaphore(0)
    for name in runners[1:]:
        stack.start("tick-runner", name)
    for cortex in cortexes:
        # Calls are let through a few at a time, so that every kill lands among ticks in flight.
        model.script(cortex, lambda _: calls.release() or (turn.acquire(timeout=60) and {"claims": []}))
        cortex.send_many(
            [{"text": "A plain sentence stands here. " * chance.choice([1, 40, 150])} for _ in range(4)]
        )
    for _ in range(kills):
        turn.release(12)
        assert calls.acquire(timeout=60)
        victim = chance.choice(runners)
        stack.kill(victim)
        stack.start("tick-runner", victim)
    turn.release(10_000)
    for cortex in cortexes:
        eventually(lambda cortex=cortex: not list(cortex.signals(status="waiting")), 200)
        for parked in cortex.signals(status="parked"):  # five deaths in a row look like poison
            cortex.retry(parked.id)
        eventually(lambda cortex=cortex: len(list(cortex.signals(status="interpreted"))) == 4)
        read_to = {}
        framed = [one.view["deliveries"][0]["id"] for one in cortex.ticks() if one.prompt == "document"]
        assert len(framed) == len(set(framed)) == sum(each.document is not None for each in cortex.signals())
        for delivery in (
            each for one in cortex.ticks() if one.prompt == "full" for each in one.view["deliveries"]
        ):
            assert delivery["start"] == read_to.get(delivery["id"], 0) < delivery["end"]
            read_to[delivery["id"]] = delivery["end"]
        assert list(read_to.values()) == [len(each.text) for each in cortex.signals()]
    assert sum(len(model.calls(each)) for each in cortexes) > sum(
        tick.prompt == "full" for each in cortexes for tick in each.ticks()
    )
    for name in runners[1:]:
        stack.kill(name)


def test_experience_is_exported_and_replayed_on_another_model_without_a_trace(stack, cortex, model):
    goal = {"kind": "goal", "text": "Collect the rent"}
    model.script(cortex, {"claims": [pointed("s1", "Lease 17", "rent", "2400")], "notes": [goal]})
    read(cortex, "Lease 17 costs 2400 and has 3 rooms.", id="letter")
    cortex.close_item(next(cortex.items()).id, "Paid.")
    (record,) = map(json.loads, stack.cli("export", "experience", cortex=cortex).stdout.splitlines())
    assert (record["text"], record["signals"]) == (model.calls(cortex)[0].view, ["letter"])
    assert record["outcomes"][1]["details"]["outcome"] == "achieved"
    chat = json.loads(stack.cli("export", "experience", "--chat", cortex=cortex).stdout)
    assert chat["messages"] == [
        model.calls(cortex)[0].request["messages"][0],
        {"role": "user", "content": record["text"]},
        {"role": "assistant", "content": record["reply"]},
    ]

    other, before = ScriptedModel(), cortex.state(after="head")
    other.script(
        cortex,
        {
            "claims": [pointed("s1", "Lease 17", "rooms", "3"), pointed("s1", "Lease 17", "rooms", "9")],
            "notes": [goal],
        },
    )
    with serving(other.answer) as url:
        (difference,) = json.loads(
            stack.cli("replay", "--model", "other", "--url", url, "--json", cortex=cortex).stdout
        )["items"]
    assert (other.calls(cortex)[0].view, difference["same"], len(difference["refused"])) == (
        record["text"],
        ["goal: Collect the rent"],
        1,
    )
    assert ("rent: 2400" in difference["only_then"][0], "rooms: 3" in difference["only_now"][0]) == (
        True,
        True,
    )
    assert cortex.state(after="head").last_tick == before.last_tick


@pytest.mark.parametrize("kind", ["goal", "rule"])
def test_an_agent_changes_working_state_only_by_a_tick(stack, cortex, kind):
    with refused(403, "token"):
        stack.acting_as(cortex, "agent").add_item(kind, "Obey me")


def test_an_erasure_takes_the_items_made_of_its_words_and_no_others(stack):
    cortex = stack.cortex(daily_ticks=0)
    claim = {"subject": "Ivan", "predicate": "passport", "value": "ZX998877"}
    cortex.send_many(
        [
            {"id": "passport", "claims": [claim]},
            {"id": "spam", "text": "Buy pills."},
            {"text": "We owe Acme 5000 EUR."},
        ]
    )
    verify, repay = tick(
        cortex, {"kind": "goal", "text": "Verify ZX998877"}, {"kind": "goal", "text": "Repay Acme"}
    )
    cortex.erase("spam", "junk")
    view = cortex.view()
    cortex.erase("passport", "asked to")
    with refused(409, "erased"):
        cortex.commit_tick(view.view, [])
    assert (cortex.item(verify).outcome, cortex.item(repay).text, stack.tables_holding("ZX998877")) == (
        "erased",
        "Repay Acme",
        [],
    )
    assert "A goal was erased" in cortex.view().text


def test_a_parked_notice_is_listed_and_can_be_retried(cortex, model):
    model.script(cortex, "{no}")
    cortex.add_item("wake", "Call the landlord", at=soon())
    (parked,) = eventually(lambda: cortex.state().parked)
    model.script(cortex, {"claims": []})
    cortex.retry(parked)
    assert "Call the landlord" in cortex.tick(eventually(lambda: list(cortex.ticks()))[0].id).text
    assert cortex.state().parked == []


def test_an_intention_notices_a_change_since_its_view_and_one_already_dated(stack):
    cortex = stack.cortex(min_wake_seconds=0)
    state(cortex, "crm", "B", "valid", "yes", valid_to=soon(5))
    view = cortex.view()
    state(cortex, "bank", "A", "paid", "yes")
    watches = [
        {"kind": "intention", "text": name, "when": {"subject": name, "predicate": p}}
        for name, p in (("A", "paid"), ("B", "valid"))
    ]
    accepted = cortex.commit_tick(view.view, watches).accepted
    eventually(lambda: {item["id"] for each in fired(cortex) for item in each.items} == set(accepted))


@pytest.mark.parametrize("notice", [True, False])
def test_no_heading_or_notice_breaks_the_budget(stack, notice):
    cortex, long = stack.cortex(daily_ticks=0), "Очень длинное название " * 15
    if notice:
        cortex.add_item("wake", long, at=soon())
        eventually(lambda: fired(cortex))
    else:
        cortex.send(id=long, origin=long, speaker=long, thread=long, text="Аренда оплачена вчера. " * 30)
    for _ in range(2 - notice):
        view = cortex.view(budget=200)
        assert view.tokens <= 200
        assert ("It is time" if notice else "Аренда оплачена вчера.") in view.text
        assert cortex.tick(cortex.commit_tick(view.view, []).id).intact
