"""The question that a letter quotes is context, and no evidence until it is answered."""

from datetime import UTC, datetime

import pytest

from aura.domain.charter import CharterState
from aura.domain.intake import ClaimSource
from aura.domain.knowledge.gate import SignalText, admitted
from aura.domain.mind.proposals import ClaimProposal
from aura.domain.names import Namer
from aura.errors import Invalid

QUESTION = "Is the rent 1,900 EUR?"


def evidence(text, quote=QUESTION, value="1900 EUR", name="mail-1", **more):
    now, text = datetime(2026, 3, 10, tzinfo=UTC), f"Re: Lease 21\n\n{text}"
    signal = SignalText(ClaimSource("sig_1", "mail:vera@agency.example", now, now), name, text)
    said = {"kind": "claim", "subject": "Lease 21", "predicate": "rent", "value": value, "quote": quote}
    claim = admitted(ClaimProposal.model_validate(said | more), signal, CharterState(), Namer(b"k", "c"))
    return [text[start:end] for start, end in claim.more_spans]


@pytest.mark.parametrize("answer", ["Yes.", "Да, верно.", "[VL] Confirmed"])
def test_a_plain_yes_bears_the_question_out_and_joins_the_evidence(answer):
    assert evidence(f"> {QUESTION}\n\n{answer}\n\n> And the keys?\n\nNo.") == [answer]
    assert evidence(f"> {QUESTION}\n\n{answer}", quote=answer) == [f"> {QUESTION}"]


@pytest.mark.parametrize(
    "rest",
    ["", "\nNo.", "\nI will ask.", "\nYes, but not yet.", "\nYes, 1,950 EUR.", "> May we sublet?\n\nYes."],
)
def test_a_question_without_a_plain_yes_is_no_evidence(rest):
    with pytest.raises(Invalid, match="someone else's words"):
        evidence(f"> {QUESTION}\n{rest}")


def test_a_refused_amount_is_not_borne_out_by_quoting_the_refusal_too():
    text = f"> {QUESTION}\n\nNo, 1,950 EUR."
    with pytest.raises(Invalid, match="value"):
        evidence(text, quote=text)
    assert evidence(text, quote=text, value="1950 EUR") == []
    assert evidence(text, negated=True) == ["No, 1,950 EUR."]


def test_a_yes_answers_only_the_last_sentence():
    with pytest.raises(Invalid, match="someone else's words"):
        evidence("> The rent is 1,900 EUR. May we sublet?\n\nYes.", quote="The rent is 1,900 EUR.")


def test_an_attached_document_may_set_its_own_words_off():
    assert evidence("> The rent is 1,900 EUR.", quote="The rent is 1,900 EUR.", name="file-1") == []
