import re

import pytest

from tests.harness.phrases import state


@pytest.fixture
def answering(model):
    """Scripts the answer, citing each line of evidence that holds the words."""

    def script(words, answer):
        def reply(call):
            return {"evidence": re.findall(rf"^(e\d+):.*{words}", call.view, re.M), "answer": answer}

        model.script(None, reply)

    yield script
    model.script(None, {"claims": []})


@pytest.fixture
def lease(cortex):
    cortex.declare_predicate("rent", "one")
    positions = []
    for value, start in (("2400", "2026-01-01"), ("2100", "2026-02-01")):
        claim = {"subject": "Lease 17", "predicate": "rent", "value": value, "valid_from": start}
        positions.append(
            cortex.send(origin="contract", text=f"The rent of Lease 17 is {value}.", claims=[claim]).position
        )
    return positions


def test_an_answer_has_exact_quotes_takes_both_times_and_writes_nothing(
    stack, cortex, lease, answering, model
):
    answering("rent", "")
    for times, rent in (({}, "2100"), ({"valid_at": "2026-01-15"}, "2400"), ({"known_at": lease[0]}, "2400")):
        reply = cortex.ask("What is the rent of Lease 17?", **times)
        assert (reply.status, [each.quote for each in reply.quotes]) == (
            "answered",
            [f"The rent of Lease 17 is {rent}."],
        )
    assert (
        "2400" in stack.cli("ask", "What was the rent of Lease 17 on 15 January 2026?", cortex=cortex).stdout
    )
    assert len(list(cortex.signals(after="head"))) == 2


@pytest.mark.parametrize(
    ("answer", "kept"),
    [("It is 2,100.", True), ("It is 21000.", False), ("Gromov", False), ("Acme pays it.", False)],
)
def test_an_answer_that_its_quotes_do_not_bear_out_gives_way_to_them(cortex, lease, answering, answer, kept):
    answering("rent", answer)
    reply = cortex.ask("What is the rent of Lease 17?")
    assert (reply.answer == answer, kept or "2100" in reply.answer) == (kept, True)


def test_a_disputed_answer_gives_both_sides_whichever_the_model_chose(cortex, lease, answering):
    state(cortex, "crm", "Lease 17", "rent", "2250", valid_from="2026-04-01")
    answering("2250", "2250")
    reply = cortex.ask("What is the rent of Lease 17?")
    assert (reply.status, {each.origin for each in reply.quotes}) == ("disputed", {"contract", "crm"})


def test_prose_that_no_claim_covers_can_answer(cortex, answering):
    text = "Добрый день. Ключи от склада у вахтёра."
    cortex.send(id="письмо", text=text, interpret=False)
    answering("вахтёра", "У вахтёра.")
    reply = cortex.ask("У кого ключ от склада?")
    assert (reply.answer, text[reply.quotes[0].start : reply.quotes[0].end]) == (
        "У вахтёра.",
        "Ключи от склада у вахтёра.",
    )


def test_a_firm_never_seen_has_no_evidence_and_the_unread_are_counted(cortex, lease, answering):
    cortex.configure(daily_ticks=0)
    cortex.send(text="Unread.")
    answering("rent", "2100")
    for question in ("What rent does Quagga pay?", "What is the rent of Lease 99?", "the rent of lease № 6?"):
        reply = cortex.ask(question)
        assert (reply.status, reply.unread, reply.quotes) == ("no_evidence", 1, [])


def test_a_date_in_a_name_is_not_asked_about_and_a_year_is_a_period(cortex, answering):
    cortex.declare_predicate("rent", "one")
    for value, start in (("2400", "2025-02-01"), ("2100", "2025-07-01")):
        state(cortex, "contract", "Договор 17/25 от 01.02.2025", "rent", value, valid_from=start)
    answering("rent", "")
    assert "2400" not in cortex.ask("Какая аренда по договору 17/25 от 01.02.2025?").answer
    answering("2400", "2400")
    reply = cortex.ask("Какая была аренда по договору 17/25 в 2025 году?")
    assert re.findall(r"rent: (\d+)", reply.answer) == ["2400", "2100"]
