"""Finds what may be a name in a sentence: a person, a firm, or a numbered thing such as "договор № 5"."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aura.language.references import find_references
from aura.language.spans import Span
from aura.language.spans.span import blanked
from aura.language.terms import COMMON

_NUMBER = r"(?:[A-ZА-Я]{1,4}-?)?\d(?:[\w/-]*\w)?(?![.,]?\d|\w| ?%)"
_NUMBERED = re.compile(rf"\b(?P<noun>[^\W\d_]{{3,}}) (?:(?:№|#|[Nn]o\.) ?)?{_NUMBER}")
_WORD = r"[A-ZА-ЯЁÀ-Þ][\w&'’-]*"
_QUOTED = re.compile(r"(?:\b[A-ZА-ЯЁ]{2,4} )?«[^»\n\0]{1,60}»|\b[А-ЯЁ]{2,4} [\"“][^\"”\n\0]{1,60}[\"”]")
_CAPITALISED = re.compile(rf"(?<![\w-]){_WORD}(?: (?:(?:&|de|van|von|bin) )?{_WORD}){{0,4}}")


class Name(NamedTuple):
    span: Span
    text: str  # as a claim should spell it


def find_names(sentence: str, taken: Iterable[Span] = ()) -> list[Name]:
    """The likeliest first. `taken` are the sentence's dates and amounts."""
    found = [Name(span, each.name) for span, each in find_references(sentence) if each.number]
    rest = blanked(sentence, ((span.start, span.end) for span in taken))
    for finder in (_quoted, _numbered, _capitalised):
        rest = blanked(rest, ((name.span.start, name.span.end) for name in found))
        found += [Name(Span.of(sentence, start, end), sentence[start:end]) for start, end in finder(rest)]
    return found


def _quoted(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _QUOTED.finditer(text))


def _numbered(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _NUMBERED.finditer(text) if match["noun"].lower() not in COMMON)


def _capitalised(text: str) -> Iterator[tuple[int, int]]:
    for match in _CAPITALISED.finditer(text):
        words = re.sub(r"['’](?:s|ll|m|ve)$", "", match[0]).split(" ")
        start, end = match.start(), match.start() + len(" ".join(words))
        while words and words[0].lower() in COMMON:
            start += len(words.pop(0)) + 1
        if end - start > 1:
            yield start, end
