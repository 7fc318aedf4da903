"""Which declared predicates the words around a value resemble. A hint rules nothing out."""

import re
from collections.abc import Sequence

from aura.domain.events.charter import PredicateContent
from aura.language.endings import stems
from aura.language.spans import Span
from aura.language.text import normal
from aura.llm.findings import Findings
from aura.llm.glossing import mentions

_WORD = re.compile(r"[^\W\d_]{3,}")
_EMPTY_WORDS = frozenset(
    {"the", "who", "when", "what", "for", "and", "are", "has", "кто", "что", "когда", "для"}
)
_ROOT_LETTERS = 4
_CLAUSE_BORDER = re.compile(r"[,;] | (?:and|и) ")


def likeliest(text: str, predicates: Sequence[PredicateContent]) -> list[str]:
    """Those whose name and description share the most with the text; none if none shares a word."""
    present = set(_WORD.findall(normal(text)))

    def score(predicate: PredicateContent) -> int:
        words = set(_WORD.findall(normal(f"{predicate.name} {predicate.description}"))) - _EMPTY_WORDS
        shared = sum(any(_akin(word, other) for other in words) for word in present)
        return shared + any(mentions(text, predicate))

    scores = {predicate.name: score(predicate) for predicate in predicates}
    return [name for name, each in scores.items() if each and each == max(scores.values())]


def words_around(found: Findings, value: Span) -> str:
    """The value's clause."""
    before, after = found.sentence.text[: value.start], found.sentence.text[value.end :]
    return f"{_CLAUSE_BORDER.split(before)[-1]} {_CLAUSE_BORDER.split(after)[0]}"


def _akin(first: str, second: str) -> bool:
    return first[:_ROOT_LETTERS] == second[:_ROOT_LETTERS] or not stems(first).isdisjoint(stems(second))
