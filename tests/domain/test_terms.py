import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aura.language.terms import LONGEST_TERM, is_latin, terms
from tests.harness.reference import seeded

PIECES = [
    *"019 \n-/.,'&%\\|«»№ёЁйİß²\0\u0301\u00a0\u202f",
    *("the ", "Lease", "n't", "'s", "договор", "000", "租赁", "สัญญา", "किराया", "عَقد", "x" * 70),
]
prose = st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.text()
words = st.text("abcdeinst", min_size=1, max_size=9) | st.text("абвгдеёийя", min_size=1, max_size=9)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("счета", "СЧЁТ"),
        ("договор", "догово\u0301рами"),
        ("день", "пять дней"),
        ("paying", "She paid."),
        ("O'Neil", "O’Neil’s lease"),
        ("r&d", "(R&D)"),
        ("41/26", "Договор №41/26 от 1 мая"),
        ("41-26", "Contract 41/26."),
        ("41", "Contract 41/26."),
        ("ап-2026/17", "по договору АП\u20112026/17"),
        ("1250000", "1\u00a0250\u00a0000,50 руб."),
        ("1250000", "$1,250,000.50"),
        ("cafe zurich", "Café Zürich"),
        ("istanbul", "İSTANBUL"),
        ("strasse", "Straße"),
        ("租赁", "我们签了租赁合同"),
        ("abc", "与ABC公司"),
        ("契約", "賃貸契約を結んだ"),
        ("계약", "계약을 체결했다"),
        ("สัญญา", "ทำสัญญาเช่า"),
        ("किराया", "मकान का किराया।"),
        ("عقد", "عَقْد الإيجار"),
        ("συμβόλαιο", "ΤΑ ΣΥΜΒΟΛΑΙΑ"),
        ("The Who", "the who"),
    ],
)
def test_a_text_holds_every_term_of_a_query_that_should_find_it(query, text):
    assert set() < set(terms(query)) <= set(terms(text))


@pytest.mark.parametrize(
    ("one", "other"), [("41/26", "47/26"), ("41/26", "26/41"), ("1.5", "15"), ("007", "7")]
)
def test_what_differs_has_a_term_of_its_own(one, other):
    assert set(terms(one)) - set(terms(other))


def test_common_words_count_only_where_there_is_nothing_else():
    assert (terms("what is the rent"), terms("what is it"), terms("?! …")) == (
        ["rent"],
        ["what", "is", "it"],
        [],
    )


@seeded(400)
@given(prose)
def test_any_text_gives_short_terms_however_its_accents_are_encoded(text):
    assert all(0 < len(term) <= LONGEST_TERM and " " not in term for term in terms(text))
    assert terms(unicodedata.normalize("NFD", text)) == terms(text)


@seeded(200)
@given(st.lists(words, max_size=6).map(" ".join))
def test_case_yo_and_punctuation_around_words_change_nothing(text):
    assert terms(f"«{text.upper().replace('Ё', 'Е').replace(' ', '), (')}»?") == terms(text)


@seeded(200)
@given(st.integers(1000, 10**12), st.sampled_from(", \u00a0\u202f"))
def test_an_amount_is_found_however_its_thousands_are_set_off(amount, mark):
    assert str(amount) in terms(f"paid {amount:,} EUR".replace(",", mark))


@pytest.mark.parametrize(
    ("text", "latin"), [("Zürich — 5 €", True), ("41/26", True), ("Acme платит", False), ("租赁", False)]
)
def test_only_letters_decide_whether_a_text_is_latin(text, latin):
    assert is_latin(text) == latin


def test_a_russian_name_has_the_same_terms_in_each_case():
    assert terms("Алексей Смирнов") == terms("Алексея Смирнова") == terms("Алексеем Смирновым")
    assert terms("Сергей Иванов") == terms("Сергею Иванову")
