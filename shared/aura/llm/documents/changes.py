"""Asks what each clause of an addendum does to the contract, and from when."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from pydantic import TypeAdapter

from aura.domain.inputs import validated
from aura.domain.knowledge.frames import change_of, cited_clauses
from aura.domain.knowledge.text_values import CLAUSE_REFERENCE, PARSED_TYPES, values_in
from aura.domain.mind.proposals import ChangeProposal, Declined
from aura.errors import Invalid
from aura.language.outline import Outline, is_within
from aura.language.spans import Span, find_full_dates, sentences
from aura.language.spans.span import blanked
from aura.language.spelling import quoted
from aura.language.text import shortened
from aura.llm.documents.excerpts import Excerpt
from aura.llm.documents.questions import QuestionResult
from aura.llm.schemas import NULL, Said, Schema, choice, list_of, pointed_at, record

SHOWN_CHARACTERS = 400
MAX_DATED_SENTENCES = 3

_CHANGE = TypeAdapter(ChangeProposal)
_ACTIONS = {"restated": "replace", "words swapped": "edit", "words removed": "edit", "deleted": "delete"}
_QUOTED = re.compile(
    r"«((?:[^«»]|«[^«»]*»)*)»|“((?:[^“”]|“[^“”]*”)*)”|\"([^\"]*)\"|(?<!\w)[‘']([^‘’'\n]+)[’'](?!\w)"
)
_NEXT_INSTRUCTION = re.compile(
    r"(?:[,;](?: and| и| а)?| and| и) (?=(?:in |в )?(?:(?:под)?пункт|п\.|clause|section|article))", re.I
)
# This only decides which sentences are shown first.
_TAKES_EFFECT = re.compile(r"effect|force|appl|силу|действ|распростран|примен", re.I)


def instructions(outline: Outline, after: int) -> Iterator[tuple[Span, list[str]]]:
    """Each stretch past the preamble that names clauses, with any new wording, and their numbers."""
    text = outline.text
    unquoted = blanked(text, (each.span() for each in _QUOTED.finditer(text, after))).replace("\0", "x")
    citing = [
        (each, numbers)
        for each in sentences(unquoted, 2000)
        if each.end > after and (numbers := cited_clauses(each.text))
    ]
    done = 0
    for index, (sentence, numbers) in enumerate(citing):
        if sentence.start < done:
            continue
        ends = [
            clause.start
            for clause in outline.clauses
            if clause.start >= sentence.end
            and unquoted[clause.start] == text[clause.start]
            and not any(is_within(clause.number, number) for number in numbers)
        ]
        if not unquoted[sentence.start : sentence.end].rstrip("x. ").endswith(":") or not ends:
            ends += [each.start for each, _ in citing[index + 1 : index + 2]]
        done = min(ends, default=len(text))
        # "In clause 2 replace…, and in clause 3…" is two instructions.
        colon = unquoted.find(":", sentence.start, sentence.end)
        starts = [sentence.start]
        for border in _NEXT_INSTRUCTION.finditer(
            unquoted, sentence.start, sentence.end if colon < 0 else colon
        ):
            cited = list(CLAUSE_REFERENCE.finditer(unquoted, starts[-1], border.start()))
            if cited and unquoted[cited[-1].end() : border.start()].strip(". "):
                starts.append(border.end())
        for start, end in pairwise([*starts, done]):
            span = Span.of(text, start, start + len(text[start:end].rstrip()))
            yield (
                span,
                numbers if len(starts) == 1 else cited_clauses(unquoted[start : min(end, sentence.end)]),
            )


class ChangeQuestion:
    def __init__(self, span: Span, numbers: Sequence[str], outline: Outline) -> None:
        self._outline = outline
        self._span, self._numbers = span, list(dict.fromkeys(numbers))
        self._quoted = [next(filter(None, each.groups()), "") for each in _QUOTED.finditer(span.text)]
        self._short = {" ".join(each.split()): each for each in self._quoted if 0 < len(each) <= 200}
        self._in_quotes = bool(self._quoted)
        if not self._in_quotes:  # "replace 6 with 4"
            figures = (each.span.text for kind in PARSED_TYPES for each in values_in(span.text, kind))
            self._short = {each: each for each in sorted(figures, key=span.text.rfind)}
        self.text = shortened(" ".join(span.text.split()), SHOWN_CHARACTERS)

    def schema(self) -> Schema:
        # A swap takes two quotations, and a removal one.
        edits = ["words removed"] * self._in_quotes + ["words swapped"] * (len(self._short) > 1)
        fields = {"change": choice(["restated", *edits, "deleted", "none"])}
        if len(self._numbers) > 1:
            fields["clauses"] = list_of(choice(self._numbers), len(self._numbers))
        if len(self._short) > 1:
            fields |= {"old": choice(self._short, NULL), "new": choice(self._short, NULL)}
        return record(**fields)

    def read(self, answer: Said) -> QuestionResult:
        if answer.get("change") in ("none", None):
            return QuestionResult([], [])
        if not (action := _ACTIONS.get(str(answer["change"]))):
            raise Invalid(f"change: must be one of {', '.join(_ACTIONS)}, none.")
        old, new = (pointed_at(self._short, answer.get(field)) for field in ("old", "new"))
        if answer["change"] == "words removed":
            old, new = old or next(iter(self._short.values()), None), None
        if action == "edit" and not old:
            raise Invalid(f"the words that are swapped in clause {self._numbers[0]} could not be told.")
        if action == "replace":
            old, new = (
                None,
                self._span.text.partition(":")[2].strip() or max(self._quoted, key=len, default=None),
            )
        said = answer.get("clauses")
        change = {
            "action": action,
            "quote": self._span.text,
            "start": self._span.start,
            "old": old,
            "new": new,
        }
        chosen = [each for each in self._numbers if not isinstance(said, list) or each in said]
        changes = [change | {"clause": each} for each in chosen]
        for each in changes:
            change_of(validated(_CHANGE, each), self._outline)
        left = [each for each in self._quoted if each not in (old, new) and any(map(str.isdigit, each))]
        unread = [
            f"clause {self._numbers[0]} has more swapped words than were read: {quoted(each)}."
            for each in left
        ]
        return QuestionResult(
            changes, [Declined(change, each, "change") for each in unread[: action == "edit"]]
        )


class EffectiveQuestion:
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        dated = [each for each in excerpts if not each.row and find_full_dates(each.span.text)]
        self._excerpts = sorted(dated, key=lambda each: not _TAKES_EFFECT.search(each.shown))[
            :MAX_DATED_SENTENCES
        ]
        self.text = "\n".join(each.shown for each in self._excerpts)

    @cached_property
    def dates(self) -> dict[str, str]:
        found = (each for excerpt in self._excerpts for each in excerpt.values("date"))
        return {" ".join(each.span.text.split()): each.value for each in found}

    def schema(self) -> Schema:
        return record(takes_effect=choice(self.dates, NULL))

    def read(self, answer: Said) -> QuestionResult:
        day = pointed_at(self.dates, answer.get("takes_effect"))
        if answer.get("takes_effect") and not day:
            raise Invalid("takes_effect: is not one of the dates shown.")
        return QuestionResult([{"effective": day}] if day else [], [])
