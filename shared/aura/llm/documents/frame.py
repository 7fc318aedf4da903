"""Asks what a document is: its title, number, date and parties, and what it amends."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

from aura.domain.knowledge.gate import SignalText
from aura.domain.knowledge.quotes import located, occurrences
from aura.domain.mind.proposals import Declined
from aura.errors import Invalid
from aura.language.outline import Outline
from aura.language.references import Reference, find_references, kind_of, parse_reference
from aura.language.spans import Span, find_full_dates
from aura.llm.documents.excerpts import Excerpt
from aura.llm.documents.questions import QuestionResult
from aura.llm.schemas import (
    NULL,
    Said,
    Schema,
    any_of,
    choice,
    list_of,
    pointed_at,
    record,
    short_text,
    words_of,
)

MAX_PARTIES = 8
MAX_NAME_CHARACTERS = 400
MIN_LIKENESS = 0.85
OPENING_REACH_CHARACTERS = 8000
CLOSING_REACH_CHARACTERS = 2500

# These only decide what is shown first.
_INTRODUCES = re.compile(
    r"\b(?:between|among|entered into|made|dated|hereinafter|undersigned|party [ab]"
    r"|именуем\w+|заключили|между)\b"
    r"|\b(?:Inc|LLC|Ltd|Limited|Corp|Corporation|ООО|[ЗОП]?АО|ИП)\b|\((?:the |this )?[\"“]",
    re.I,
)
_SIGNS = re.compile(r"\b(?:dated?|signed|executed|effective|as of|witness|дата|подписан\w*)\b", re.I)
_POINTS_BACK = re.compile(r"\b(?:к|to|amends)\s(?:the\s|that certain\s)?\Z", re.I)
_NUMBER = re.compile(
    r"(?:№|\bNo\b\.?|#|\bN(?= )|\bRef\b\.?)[ :]{0,3}((?:[^\W\d_]{1,6}[-/.]?){0,2}[0-9](?:[\w/.-]{0,40}\w)?)",
    re.I,
)


class FrameQuestion:
    def __init__(
        self,
        signal: SignalText,
        excerpts: Sequence[Excerpt],
        characters: int,
        small: bool,
        needs_parties: bool,
    ) -> None:
        """Unless the vocabulary `needs_parties`, a small model is asked for them only where some are
        introduced.
        """
        self._signal, self._whole, self._small = signal.name, signal.text, small
        self._accepted: Said = {}
        self._spans = _opening(excerpts, characters, signal.outline)
        # The known entities come first, where the opening spells them the same.
        self._known = [each for each in signal.names if each in self.text and not parse_reference(each)]
        self._with_parties = needs_parties or not small or _INTRODUCES.search(self.text) is not None

    @cached_property
    def text(self) -> str:
        lines = (re.sub(r"([-_.=*])\1{3,}", " ", each.text) for each in self._spans)
        return "\n".join(" ".join(each.lstrip("# ").split()) for each in lines)

    @cached_property
    def _dates(self) -> dict[str, str]:
        """The date in "addendum to the lease of 1 May" is the lease's."""
        text = self.text
        others = [span for span, _ in find_references(text) if _POINTS_BACK.search(text, 0, span.start)]
        return {
            " ".join(span.text.split()): day.text
            for span, day in find_full_dates(text)
            if day.precision == "day" and not any(each.start <= span.start < each.end for each in others)
        }

    @cached_property
    def _references(self) -> dict[str, Reference]:
        """Those to other documents. One that is the first to name any, and opens a line, is the title."""
        return {
            " ".join(span.text.split()): each
            for span, each in find_references(self.text)
            if each.kind != "addendum"
            and (kind_of(before := self.text[: span.start]) or before[-1:] not in "\n")
        }

    def schema(self) -> Schema:
        name = short_text(self._small)
        fields = {"title": any_of([name, NULL])}
        if self._dates:
            fields["date"] = choice(self._dates, NULL)
        if self._with_parties:
            fields["parties"] = list_of(choice(self._known, name), MAX_PARTIES)
        if self._references:
            fields["kind"] = choice(["contract", "addendum", "other"])
            fields["amends"] = choice(self._references, NULL)
        return record(**fields)

    def read(self, answer: Said) -> QuestionResult:
        refusals = []

        def found(field: str, said: object) -> Span | None:
            try:
                return located(words, self._whole) if (words := words_of(self._as_written(said))) else None
            except Invalid as refusal:
                refusals.append(Declined({field: said}, f"{field}: {refusal.detail}."))
                return None

        title, said = found("title", answer.get("title")), answer.get("parties")
        parties = [
            found("parties", each) for each in (said if isinstance(said, list) else [said])[:MAX_PARTIES]
        ]
        date = pointed_at(self._dates, answer.get("date"))
        if answer.get("date") and not date:
            refusals.append(
                Declined({"date": answer["date"]}, "date: is not one of the dates in the opening.")
            )
        number = self._number(title) if title else None
        amends = pointed_at({words: words for words in self._references}, answer.get("amends"))
        if amends and (
            answer.get("kind") != "addendum" or _is_itself(self._references[amends], title, number, date)
        ):
            amends = None
        proposal = {
            "kind": "document",
            "signal": self._signal,
            "title": title and title.text,
            "number": number,
            "date": date,
            "parties": [each.text for each in parties if each],
            "amends": amends,
        }
        # A second answer mends what was refused, and takes nothing back.
        self._accepted = proposal | {
            field: each for field, each in self._accepted.items() if each and field != "parties"
        }
        return QuestionResult([self._accepted], refusals)

    def _as_written(self, said: object) -> object:
        """A model often misspells a name, or adds a word to a title. The nearest words of the opening are
        meant.
        """
        wanted, words = words_of(said)[:MAX_NAME_CHARACTERS], self.text.split()
        if not wanted or next(occurrences(wanted, self._whole), None):
            return said
        count = len(wanted.split())
        runs = (" ".join(words[at : at + size]) for size in (count, count - 1) for at in range(len(words)))
        digits = re.findall(r"\d+", wanted)
        alike = [each for each in runs if re.findall(r"\d+", each) == digits]
        return next((each.rstrip(",;:") for each in get_close_matches(wanted, alike, 1, MIN_LIKENESS)), said)

    def _number(self, title: Span) -> str | None:
        """The one that follows the title, unless another document is named first."""
        for span, reference in find_references(self._whole[max(0, title.start - 80) : title.end + 120]):
            start = span.start + max(0, title.start - 80)
            if start < title.end and title.start < start + len(span.text) and reference.number:
                return reference.number
        after = self._whole[title.end : title.end + 80]
        found = _NUMBER.search(after)
        before = after[: found.start()] if found else ""
        alone = not before.strip() or (before.strip().islower() and not kind_of(before))
        return found[1] if found and alone else None


def _is_itself(reference: Reference, title: Span | None, number: str | None, date: str | None) -> bool:
    same = reference.number == number if reference.number else reference.day and reference.day.text == date
    return bool(same and title and kind_of(title.text) == reference.kind)


def _opening(excerpts: Sequence[Excerpt], characters: int, outline: Outline) -> list[Span]:
    """The first lines and the sentences that introduce the parties; with no date there, the signatures."""
    early = [
        each
        for each in excerpts
        if each.span.start < OPENING_REACH_CHARACTERS and any(map(str.isalpha, each.shown))
    ]
    body = next((each.start for each in outline.clauses if each.number), len(outline.text))

    def promise(excerpt: Excerpt) -> float:
        start = excerpt.sentence.start
        cues = len({each.lower() for each in _INTRODUCES.findall(excerpt.span.text)})
        titled = len(excerpt.shown) < 120 and start < min(body, 1000) and kind_of(excerpt.shown) is not None
        dated = bool(find_full_dates(excerpt.span.text))
        return (0.5 + min(cues, 4) + 3 * titled + dated) / (1 + start / 700) / (1 if start < body else 2)

    chosen: list[Span] = []
    ranked = sorted(early, key=lambda each: -promise(each))
    for excerpt in ranked:
        joined = _joined([*chosen, excerpt.span], outline.text)
        # Such as a party's name on a line of its own.
        early_line = len(excerpt.shown) < 80 and excerpt.span.start < min(body, 1200)
        likely = excerpt is early[0] or promise(excerpt) >= max(promise(ranked[0]) / 5, 0.5)
        if (early_line or likely) and sum(len(" ".join(each.text.split())) for each in joined) <= characters:
            chosen = joined
    if not any(find_full_dates(each.text) for each in chosen):
        closing = (each for each in excerpts if each.span.end > len(outline.text) - CLOSING_REACH_CHARACTERS)
        dated = [
            each.span
            for each in (*early, *closing)
            if _SIGNS.search(each.shown) and find_full_dates(each.shown)
        ]
        chosen = _joined([*chosen, *dated[:1], *dated[-1:]], outline.text)
    return chosen


def _joined(spans: Sequence[Span], text: str) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans, key=lambda each: each.start):
        if joined and span.start <= joined[-1].end + 1:
            joined[-1] = Span.of(text, joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined
