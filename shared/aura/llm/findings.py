"""What the parsers find in each new sentence: all that a model may point at."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Literal
from zoneinfo import ZoneInfo

from aura.domain.support import mentioned
from aura.language.dates import Day
from aura.language.money import Money
from aura.language.spans import Span, find_dates, find_money, find_numbers
from aura.llm.naming import Name, find_names
from aura.recall.blocks import Passage
from aura.recall.view import View

Bound = Literal["from", "until"]

_OPENS = re.compile(
    r"\b(?:from|since|between|as of|effective(?: on)?|(?:start|beginn|commenc)(?:ing|e?s)(?: on| in)?"
    r"|со?|между)\s+(?:the\s+)?\Z",
    re.I,
)
_CLOSES = re.compile(
    r"\b(?:until|till|through|up to|(?:end|expir)(?:ing|e?s)(?: on| in)?|до|по)\s+(?:the\s+)?\Z", re.I
)
_FIRST_PERSON = re.compile(r"\b(?:I|we|my|our|я|мы|мо[йяеёи]|наш\w{0,2}|меня|нас)\b", re.I)
_CHANGED_FROM = re.compile(r"\b(?:from|со?) \Z", re.I)
_CHANGED_TO = re.compile(r" (?:to|до) \W?\d")
_POINT = re.compile(r"\b(?:on|in|в)\s+\Z", re.I)
_RANGE = re.compile(r"\s*(?:[-–—]|to|and|и)\s*", re.I)


@dataclass(frozen=True)
class Findings:
    passage: Passage
    sentence: Span
    zone: ZoneInfo
    known: tuple[str, ...]  # the names of entities that the cortex already has

    @property
    def written(self) -> date:
        return self.passage.occurred_at.astimezone(self.zone).date()

    @property
    def stated_to(self) -> int:
        """Where the sentence stops stating: the last clause of a question only asks."""
        text = self.sentence.text
        return text.rfind(", ") + 1 if text.endswith("?") else len(text)

    @property
    def in_first_person(self) -> bool:
        return _FIRST_PERSON.search(self.sentence.text) is not None

    @property
    def speakers(self) -> list[str]:
        """Whom "I" or "we" stands for, if the sentence has either."""
        speaker = self.passage.speaker
        return [speaker] if speaker and self.in_first_person else []

    @cached_property
    def dates(self) -> list[tuple[Span, Day]]:
        return find_dates(self.sentence.text, self.passage.occurred_at, self.zone)

    @cached_property
    def amounts(self) -> list[tuple[Span, Money]]:
        return find_money(self.sentence.text)

    @cached_property
    def numbers(self) -> list[tuple[Span, Decimal]]:
        return find_numbers(self.sentence.text)

    @cached_property
    def counts(self) -> list[tuple[Span, Decimal]]:
        """The numbers that are no part of a name, an amount or a date."""
        taken = [*(span for span, _ in (*self.dates, *self.amounts)), *(name.span for name in self.names)]
        return [
            (span, number)
            for span, number in self.numbers
            if not any(other.start < span.end and span.start < other.end for other in taken)
        ]

    @cached_property
    def names(self) -> list[Name]:
        found = find_names(self.sentence.text, (span for span, _ in (*self.dates, *self.amounts)))
        return [name._replace(text=self._as_known(name.text)) for name in found]

    @cached_property
    def bounds(self) -> dict[Span, Bound]:
        """The dates that may open or close a period, by the words before them."""
        text, bounds = self.sentence.text, dict[Span, Bound]()
        for span, _ in self.dates:
            # The span of a weekday holds its preposition.
            before = (text[: span.start], text[: span.start] + span.text.partition(" ")[0] + " ")
            if any(map(_OPENS.search, before)):
                bounds[span] = "from"
            elif any(map(_CLOSES.search, before)):
                bounds[span] = "until"
        for (first, _), (last, _) in pairwise(self.dates):
            link = text[first.end : last.start]
            if _RANGE.fullmatch(link) and (first in bounds or not link.strip().isalpha()):
                bounds |= {first: "from", last: "until"}
        return bounds

    @cached_property
    def points(self) -> list[Span]:
        """The dates on which something happens, and so may begin: "took over on 3 May"."""
        text = self.sentence.text
        return [
            span for span, _ in self.dates if span not in self.bounds and _POINT.search(text, 0, span.start)
        ]

    def is_outgoing(self, span: Span) -> bool:
        """Whether a figure is the 80 of "from 80 to 90", of which the sentence's period does not speak."""
        text = self.sentence.text
        return bool(_CHANGED_FROM.search(text, 0, span.start) and _CHANGED_TO.match(text, span.end))

    def _as_known(self, name: str) -> str:
        """A known name in another grammatical case is offered as the cortex spells it."""
        same = [each for each in self.known if mentioned(each, name) and mentioned(name, each)]
        return same[0] if len(same) == 1 else name


def findings_of(view: View, zone: ZoneInfo) -> dict[str, Findings]:
    return {label: Findings(*each, zone, tuple(view.names)) for label, each in view.sentences.items()}
