"""Asks what each clause of an addendum does to the contract, and from when."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from aura.domain.knowledge.frames import cited_clauses
from aura.errors import Invalid
from aura.language.outline import Outline, is_within
from aura.language.spans import Span, find_full_dates, sentences
from aura.language.spans.span import blanked
from aura.language.text import shortened
from aura.llm.documents.excerpts import Excerpt
from aura.llm.documents.questions import Outcome
from aura.llm.schemas import NULL, Said, Schema, choice, list_of, pointed_at, record

SHOWN_CHARACTERS = 400
MAX_DATED_SENTENCES = 3

_ACTIONS = {"restated": "replace", "words swapped": "edit", "words removed": "edit", "deleted": "delete"}
_QUOTED = re.compile(
    r"«((?:[^«»]|«[^«»]*»)*)»|“((?:[^“”]|“[^“”]*”)*)”|\"([^\"]*)\"|(?<!\w)[‘']([^‘’'\n]+)[’'](?!\w)"
)
# This only decides which sentences are shown first.
_TAKES_EFFECT = re.compile(r"effect|force|appl|силу|действ|распростран|примен", re.I)


def instructions(outline: Outline, after: int) -> Iterator[tuple[Span, list[str]]]:
    """Each stretch past the preamble that names clauses, with their numbers and any new wording that follows."""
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
        yield (
            Span.of(text, sentence.start, sentence.start + len(text[sentence.start : done].rstrip())),
            numbers,
        )


class ChangeQuestion:
    def __init__(self, span: Span, numbers: Sequence[str]) -> None:
        self._span, self._numbers = span, list(dict.fromkeys(numbers))
        self._quoted = [next(filter(None, each.groups()), "") for each in _QUOTED.finditer(span.text)]
        self._short = {" ".join(each.split()): each for each in self._quoted if 0 < len(each) <= 200}
        self.text = shortened(" ".join(span.text.split()), SHOWN_CHARACTERS)

    def schema(self) -> Schema:
        # A swap takes two quotations, and a removal one.
        edits = ["words removed", "words swapped"][: len(self._short)]
        fields = {"change": choice(["restated", *edits, "deleted", "none"])}
        if len(self._numbers) > 1:
            fields["clauses"] = list_of(choice(self._numbers), len(self._numbers))
        if len(self._short) > 1:
            fields |= {"old": choice(self._short, NULL), "new": choice(self._short, NULL)}
        return record(**fields)

    def read(self, answer: Said) -> Outcome:
        if answer.get("change") in ("none", None):
            return Outcome([], [])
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
        return Outcome([change | {"clause": each} for each in chosen], [])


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

    def read(self, answer: Said) -> Outcome:
        day = pointed_at(self.dates, answer.get("takes_effect"))
        if answer.get("takes_effect") and not day:
            raise Invalid("takes_effect: is not one of the dates shown.")
        return Outcome([{"effective": day}] if day else [], [])
