"""The catalogue of messages keeps step with the source, and no text confuses it."""

import re

import pytest
from pydantic import BaseModel, Field, TypeAdapter

from aura.domain.inputs import validated
from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.language.money import parse_money
from aura.messages import translation
from aura.messages.templates import templates
from aura.messages.translation import translated
from tests.harness.messages import source_texts

HOW = """Edit shared/aura/messages/catalogue/*.toml. An entry is two lines, with {} where the message varies:
    claim_not_found.en = "there is no claim {} in cortex {}"
    claim_not_found.ru = "Утверждение {0} не найдено."
"""
MIN_LETTERS = 8  # with fewer, a text only joins other messages


@pytest.fixture(scope="module")
def texts():
    return [
        each for each in source_texts() if len(re.findall("[a-z]", each.text)) >= MIN_LETTERS or each.is_whole
    ]


def english(template):
    return "{}".join(template.pieces)


def as_pattern(text):
    return re.compile(".*".join(map(re.escape, text.split("{}"))), re.S)


def test_each_message_in_the_source_has_an_entry(texts):
    entries = [english(each) for each in templates()]

    def has_entry(found):
        if any(translated(field + found.text.replace("{}", "x"), "ru").code for field in ("", "x: ")):
            return True
        pattern = as_pattern(found.text if found.is_whole else found.text.removeprefix("{}: "))
        return any(map(pattern.fullmatch if found.is_whole else pattern.search, entries))

    wanted = [each for each in texts if each.is_whole or each.is_sentence]
    assert len(wanted) > 400
    missing = [f"{each.where}: {each.text}" for each in wanted if not has_entry(each)]
    assert not missing, "These have no code and no Russian:\n{}\n{}".format("\n".join(missing), HOW)


def test_each_entry_has_a_message_in_the_source(texts):
    """Every word of its English must stand in the source's texts that fit it, or that it is made of."""
    words_of = re.compile("[A-Za-z]{3,}").findall
    pieces = [
        (set(words_of(each.text)), [p.strip(" .,;:") for p in each.text.split("{}")], each.text)
        for each in texts
    ]
    short = {word for each in source_texts() if len(each.text.split()) <= 3 for word in words_of(each.text)}
    stale = []
    for template in templates():
        if template.file == "libraries.toml" or template.name.endswith("-earlier"):
            continue
        entry = english(template)
        pattern, own = as_pattern(entry), set(words_of(entry))
        fitting = [
            words
            for words, parts, text in pieces
            if not words.isdisjoint(own) and (all(part in entry for part in parts) or pattern.match(text))
        ]
        if own and (not fitting or own - set().union(*fitting) - short):
            stale.append(f"{template.file}: {template.name}: {entry}")
    advice = "If logs may hold the old wording, keep it too, under a name that ends in -earlier."
    assert not stale, "No message fits these:\n{}\n{}{}".format("\n".join(stale), HOW, advice)


def test_each_entry_is_found_by_its_own_message_and_reads_as_russian():
    assert len({each.name for each in templates()}) == len(templates())
    for each in templates():
        filler = "it is empty" if ":cause}" in each.russian else "7"
        found = translated(english(each).replace("{}", filler), "ru")
        assert found.code == ("file_empty" if each.code == "wrapper" else each.code), each.name
        assert re.search("[а-я]", found.text), each.name
        assert not re.search(r"[{}]|--[a-z]", found.text), each.name
        if each.file in ("files.toml", "tables.toml", "mail.toml"):
            assert "`aura" not in found.text, each.name


@pytest.mark.parametrize(
    ("message", "code", "russian"),
    [
        (
            "signal [2]: claims[0].value: '31.02.2026' is not in the calendar. Write it like 2026. "
            "None of the list was stored.",
            "bad_date",
            "Сигнал [2]: claims[0].value: Даты «31.02.2026» нет в календаре. "
            "Ни один сигнал из списка не сохранён.",
        ),
        ("there is no claim '\\u044f' in cortex a", "claim_not_found", "Утверждение «я» не найдено."),
        ("Сумма, руб: '1,2,3' is no amount", "cell_not_amount", "Сумма, руб: «1,2,3» — не сумма."),
        ("the file is over 2 GiB; split it", "file_too_large", "Файл больше 2 ГиБ. Разделите его на части."),
        (
            "it holds hidden text, which was left out (B2, C3 and more)",
            "hidden_text",
            "Скрытый текст пропущен. Где: B2, C3 и другие.",
        ),
        (
            "its premise clm_1 has since been retracted and disputed",
            "premise_changed",
            "Основание действия изменилось: оно отозвано и оспорено.",
        ),
        ("something new: {0}", None, "something new: {0}"),
    ],
)
def test_a_message_is_translated_with_all_that_is_nested_in_it(message, code, russian):
    assert translated(message, "ru") == (code, russian)
    assert translated(message, "en") == (code, message)


def test_a_librarys_error_is_shown_in_neither_language():
    stored = "it is damaged, or is no .pdf file (PdfStreamError: Stream has ended (early))"
    assert translated(stored, "en") == ("file_damaged", "it is damaged, or is no .pdf file")
    assert "Error" not in translated(stored, "ru").text


def test_each_of_several_faults_of_a_request_is_translated():
    class Body(BaseModel):
        name: str = Field(max_length=2)
        note: str = Field(max_length=3)
        count: int
        must: list[int]

    with pytest.raises(Invalid) as refusal:
        validated(TypeAdapter(Body), {"name": "abc", "note": "abcd", "count": "x"})
    assert translated(refusal.value.detail, "ru") == (
        "too_long",
        "name: Слишком длинный текст (предел знаков — 2). note: Слишком длинный текст (предел знаков — 3). "
        "count: Ожидается целое число. must: Обязательное поле.",
    )


@pytest.mark.parametrize(
    "typed", ["x is not a number. Write it like y", "a: it is empty", "{0} {1:cause}", "a; b: c"]
)
@pytest.mark.parametrize(("parse", "code"), [(parse_day, "bad_date"), (parse_money, "bad_money")])
def test_what_a_user_typed_changes_no_code_and_stays_as_it_is(typed, parse, code):
    with pytest.raises(Invalid) as refusal:
        parse(typed)
    found = translated(f"value: {refusal.value.detail}", "ru")
    assert found.code == code
    assert f"«{typed}»" in found.text


@pytest.mark.parametrize(
    "unit", ["a: ", "a; b: ", "needs OCR: ", "x (", "'", " is not ", "page 1 was not read: "]
)
def test_the_work_on_one_message_is_bounded(unit, monkeypatch):
    looked_up, fitting = [], translation.fitting
    monkeypatch.setattr(translation, "fitting", lambda *asked: looked_up.append(asked) or fitting(*asked))
    for length in (translation.MAX_MESSAGE_CHARACTERS - 1, 10**6):
        text = unit * (length // len(unit)) + ")"
        assert translated(text, "en").text == text
    assert len(looked_up) <= 2 * translation.MAX_LOOKUPS
