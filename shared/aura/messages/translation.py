"""Gives an English message, new or stored long ago, its code and its wording in the reader's language."""

import ast
import re
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple

from aura.messages.templates import WRAPPER, Template, fitting, is_quoted, russian_words

Language = Literal["en", "ru"]

MAX_MESSAGE_CHARACTERS = 20_000
MAX_LOOKUPS = 40  # for one message, with all that is nested in it

_HOLE = re.compile(r"\{(\d)(?::(word|cause))?\}")
_FIELD = re.compile(r"([^'\":]{1,200}+): ")
_NEXT_IN_A_LIST = re.compile(r"; (?=[\w.\[\]-]{1,200}+: |cannot )")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+")
# What a library raised, as in "(PdfStreamError: Stream has ended unexpectedly)".
_LIBRARY_ERROR = re.compile(r" \((?:[A-Z][a-z]*+[A-Z]\w*+|Exception|[Ee]rror)[:()]")
_ENDS_IN_A_LIBRARY_ERROR = ("file_damaged", "message_malformed")


class Message(NamedTuple):
    code: str | None  # None if the catalogue does not know it
    text: str


def translated(english: str, language: Language) -> Message:
    """What the catalogue does not know stays whole, and in English."""
    found = _Reading().of(english) if len(english) <= MAX_MESSAGE_CHARACTERS else None
    if found is None:
        return Message(None, english)
    if language == "ru":
        return found
    if found.code in _ENDS_IN_A_LIBRARY_ERROR and (error := _LIBRARY_ERROR.search(english)):
        return Message(found.code, english[: error.start()])
    return Message(found.code, english)


class _Reading:
    def __init__(self) -> None:
        self._lookups = 0

    def of(self, text: str) -> Message | None:
        self._lookups += 1
        if self._lookups > MAX_LOOKUPS:
            return None
        text = text.removesuffix(".")
        return (
            self._as_list(text)
            or self._by_template(text, open_start=False)
            or self._after_a_field(text)
            or self._by_template(text, open_start=True)
        )

    def _as_list(self, text: str) -> Message | None:
        """Several fields' faults, or several folders' troubles. The code is the first one's."""
        if not 1 < len(parts := _NEXT_IN_A_LIST.split(text)) <= MAX_LOOKUPS // 4:
            return None
        found = [each for part in parts if (each := self.of(part))]
        if len(found) < len(parts):
            return None
        return Message(found[0].code, " ".join(each.text for each in found))

    def _after_a_field(self, text: str) -> Message | None:
        if (field := _FIELD.match(text)) and (found := self.of(text[field.end() :])):
            return Message(found.code, f"{field[1]}: {found.text}")
        return None

    def _by_template(self, text: str, open_start: bool) -> Message | None:
        filled = (self._filled(template, parts) for template, parts in fitting(text, open_start))
        return next(filter(None, filled), None)

    def _filled(self, template: Template, parts: list[str]) -> Message | None:
        codes = []

        def fill(hole: re.Match[str]) -> str:
            part = parts[int(hole[1])]
            if hole[2] == "cause":
                cause = self.of(part) or Message(None, part)
                codes.append(cause.code)
                return cause.text
            return _in_russian_words(part) if hole[2] else _in_russian_marks(part)

        text = _HOLE.sub(fill, template.russian)
        if template.code != WRAPPER:
            return Message(template.code, text)
        # One that begins with its cause has too few words of its own to be known by them.
        return Message(codes[0], text) if codes[0] or template.pieces[0] else None


def _in_russian_marks(part: str) -> str:
    if _GROUPED_NUMBER.fullmatch(part):
        return part.replace(",", "\u00a0")
    if is_quoted(part):
        with suppress(SyntaxError, ValueError):
            if (words := ast.literal_eval(part)).isprintable():
                return f"«{words}»"
    return part


@cache
def _known_words() -> re.Pattern[str]:
    longest_first = sorted(russian_words(), key=len, reverse=True)
    return re.compile(rf"(?<![\w'./-])(?:{'|'.join(map(re.escape, longest_first))})(?![\w'/-]|\.\w)")


def _in_russian_words(part: str) -> str:
    if is_quoted(part) and part[1:-1] in russian_words():
        return f"«{russian_words()[part[1:-1]]}»"
    return _known_words().sub(lambda word: russian_words()[word[0]], part).strip()
