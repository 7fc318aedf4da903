"""Decisions that must hold when people race, or a process dies."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from aura import CortexError
from tests.harness.phrases import believed, eventually, pointed, reaches, read, refused, state

ROUNDS = 5


@pytest.fixture
def people(stack, cortex):
    cortex.declare_predicate("rent", "one")
    with (
        stack.acting_as(cortex, "operator", name="anna") as anna,
        stack.acting_as(cortex, "operator", name="boris") as boris,
    ):
        yield anna, boris


def one_winner(by_anna, by_boris):
    """Runs both at once, and gives 0 or 1 for the one that won."""
    start = Barrier(2)

    def outcome(decide):
        start.wait()
        try:
            decide()
        except CortexError as error:
            return error

    with ThreadPoolExecutor(2) as pool:
        errors = list(pool.map(outcome, [by_anna, by_boris]))
    assert errors.count(None) == 1, errors
    winner = errors.index(None)
    assert errors[1 - winner].status == 409 and ("anna", "boris")[winner] in str(errors[1 - winner])
    return winner


def rents(cortex, subject, *values):
    return [state(cortex, f"origin{each}", subject, "rent", each, "2026-01-01") for each in values]


@pytest.mark.parametrize("lease", [f"Lease {n}" for n in range(ROUNDS)])
def test_of_two_people_who_choose_opposite_sides_one_wins(cortex, people, lease):
    (anna, boris), sides = people, rents(cortex, lease, "1", "2")
    found = next(cortex.contradictions(state="open")).id
    winner = one_winner(
        lambda: anna.resolve(found, sides[0], "a"), lambda: boris.resolve(found, sides[1], "b")
    )
    assert believed(people[winner], lease, "rent") == ("held", [str(winner + 1)])


def test_a_reported_contradiction_keeps_the_winner_and_what_agrees_with_it(cortex, people):
    anna, boris = people
    signed = [state(cortex, origin, "Lease 5", "status", "signed") for origin in ("crm", "mail")]
    lost = state(cortex, "chat", "Deal 5", "stage", "lost")
    found = cortex.report([*signed, lost], "A lost deal has no lease.").id
    winner = one_winner(lambda: anna.resolve(found, signed[0], "a"), lambda: boris.resolve(found, lost, "b"))
    assert [people[winner].claim(each).retracted for each in (*signed, lost)] == [
        winner == 1,
        winner == 1,
        winner == 0,
    ]


def test_a_claim_is_corrected_once(cortex, people):
    (anna, boris), (claim,) = people, rents(cortex, "Lease 5", "1")
    winner = one_winner(lambda: anna.correct(claim, "2", "a"), lambda: boris.correct(claim, "3", "b"))
    assert believed(people[winner], "Lease 5", "rent") == ("held", [str(winner + 2)])


def test_a_reported_contradiction_that_lapsed_returns_with_its_side(cortex):
    sides = [
        state(cortex, "crm", "Lease 5", "status", "signed"),
        state(cortex, "crm", "Deal 5", "stage", "lost"),
    ]
    found = cortex.report(sides, "A lost deal has no lease.").id
    cortex.retract(sides[0], "A slip.")
    assert cortex.contradiction(found).state == "lapsed"
    cortex.reinstate(sides[0], "It was right.")
    assert cortex.contradiction(found).state == "open"


def test_an_item_is_closed_once(cortex, people):
    (anna, boris), goal = people, cortex.add_item("goal", "Let the flat.").id
    winner = one_winner(
        lambda: anna.close_item(goal, "a", outcome="achieved"),
        lambda: boris.close_item(goal, "b", outcome="failed"),
    )
    assert people[winner].item(goal).outcome == ("achieved", "failed")[winner]


def test_a_retracted_claim_cannot_be_confirmed(cortex, people):
    (anna, boris), (claim,) = people, rents(cortex, "Lease 5", "1")
    anna.retract(claim, "Another lease.")
    with refused(409, "retracted by anna"):
        boris.confirm(claim)


def test_a_side_that_the_person_has_not_seen_stays_open(cortex, people):
    seen = rents(cortex, "Lease 5", "1", "2")
    found = next(cortex.contradictions()).id
    (later,) = rents(cortex, "Lease 5", "3")
    people[0].resolve(found, seen[0], "It is signed.", sides=seen)
    assert set(people[0].contradiction(found).claims) == {seen[0], later}
    assert believed(people[0], "Lease 5", "rent")[0] == "disputed"
    with refused(409, "anna has decided"):
        people[1].resolve(found, seen[1], "No.", sides=seen)


def test_a_retraction_can_be_undone_and_the_past_stays_as_it_was(stack, cortex, people):
    first, _ = rents(cortex, "Lease 5", "1", "2")
    goal = cortex.add_item("goal", "Collect it.", premises=[first]).id
    retracted = cortex.retract(first, "A slip.").position
    stack.cli("reinstate", first, "--reason", "It was right.", cortex=cortex)
    cortex.send(text="A later write, which reads wait for.", interpret=False)
    assert believed(cortex, "Lease 5", "rent")[0] == "disputed"
    assert believed(cortex, "Lease 5", "rent", known_at=retracted) == ("held", ["2"])
    assert [each.state for each in cortex.contradictions()] == ["open"]
    assert cortex.item(goal).flags == ["premise_disputed"]
    assert "reinstated" in [each.kind for each in cortex.changes(since=retracted)]
    cortex.retract(first, "It was a slip after all.")
    assert believed(cortex, "Lease 5", "rent") == ("held", ["2"])


def test_accepting_a_merge_is_one_commit(cortex):
    for name in ("Brusnika", "Veresk"):
        state(cortex, "crm", name, "city", "Tver")
    proposal = {"kind": "merge", "text": "One firm", "entities": ["Brusnika", "Veresk"]}
    (item,) = cortex.commit_tick(cortex.view().view, [proposal]).accepted
    position = cortex.accept(item).position
    (entity,) = cortex.entities()
    steps = [*cortex.item(item).steps, *cortex.entity(entity.id).merges]
    assert {each.event for each in steps if each.position == position} == {
        "item.accepted",
        "item.closed",
        "entities.merged",
    }


def test_a_list_of_signals_is_one_commit_however_large(cortex, http):
    signals = [{"text": f"{n} " + "word " * 1000, "interpret": False} for n in range(200)]
    receipts = http.post("/signals", json=signals).raise_for_status().json()
    assert len(receipts) == 200 and len({each["position"] for each in receipts}) == 1


def test_an_outage_between_two_tries_does_not_end_an_action(stack, cortex, receiver):
    def fail_with_the_projector():
        receiver.reply = lambda: (200, {})
        stack.kill("projector")
        cortex.send(text="A write that nobody folds.", interpret=False)
        stack.sql("UPDATE aura.checkpoints SET stopped = 'a fault'")
        return 503, {}

    receiver.reply = fail_with_the_projector
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource);")
    action = cortex.propose("pay", {}, "due").id
    try:
        eventually(lambda: "waiting out an outage" in (stack.folder / "action-adapters.log").read_text())
    finally:
        stack.sql("UPDATE aura.checkpoints SET stopped = NULL")
        stack.start("projector")
    reaches(cortex, action, "succeeded")
    assert len(receiver.requests) == 2


def test_a_letter_with_more_than_the_adapter_can_send_is_refused(cortex):
    cortex.declare_operation(
        "mail", adapter="email", host="127.0.0.1", sender="a@example.com", schema={"type": "object"}
    )
    letter = {"to": "b@example.com", "subject": "Rent", "body": "It is due."}
    with refused(422, "would leave out attachments, cc"):
        cortex.propose("mail", letter | {"cc": "c@example.com", "attachments": ["lease.pdf"]}, "due")


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("A polite reminder about 17/25.", True),
        ("17/25 should pay 2100.", False),
        ("17/25: ask ab@x.org", False),
    ],
)
def test_erasing_an_entity_spares_a_letter_about_another_unless_it_took_a_detail(
    cortex, model, receiver, body, kept
):
    cortex.declare_operation("write", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource);")
    state(cortex, "crm", "17/25", "city", "Tver")
    letter = {"operation": "write", "arguments": {"body": body}, "reason": "A reminder.", "premises": []}
    model.script(
        cortex,
        lambda call: (
            {"claims": [pointed("s1", "42/26", "rent", "2,100")], "actions": [letter]}
            if "s1: The rent" in call.view
            else {"claims": []}
        ),
    )
    read(cortex, "The rent under 42/26 is 2,100, as a polite reminder from ab@x.org.")
    action = reaches(cortex, next(cortex.actions()).id, "succeeded").id
    eventually(lambda: len(list(cortex.ticks())) == 2)
    assert (action not in {each.id for each in cortex.preview_erasure(subject="42/26").items}) == kept
    assert action not in {each.id for each in cortex.preview_erasure(subject="42/26", keep=[action]).items}
    cortex.erase_entity("42/26", "A request.")
    assert (cortex.action(action).arguments == {"body": body}) == kept
    assert any("succeeded" in (each.text or "") for each in cortex.signals()) == kept
