"""TimeQA as extraction: the paragraphs that hold answers go in, and the answers should come out as claims."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aura import api
from aura.domain.knowledge.support import mentioned

# Each page is about one Wikidata property. These are its English label and the type of its values.
PREDICATES = {
    "P6": ("head of government", "entity"),
    "P35": ("head of state", "entity"),
    "P40": ("child", "entity"),
    "P54": ("member of sports team", "entity"),
    "P97": ("noble title", "text"),
    "P106": ("occupation", "text"),
    "P127": ("owned by", "entity"),
    "P150": ("contains the administrative territorial entity", "entity"),
    "P466": ("occupant", "entity"),
    "P559": ("terminus", "entity"),
    "P734": ("family name", "text"),
    "P937": ("work location", "entity"),
    "P1308": ("officeholder", "entity"),
    "P1366": ("replaced by", "entity"),
    "P2561": ("name", "text"),
    "P4791": ("commanded by", "entity"),
    "P5096": ("member of the crew of", "entity"),
}
_YEAR = re.compile(r"\b(?:1[0-9]{3}|20[0-9]{2}|[89][0-9]{2})\b")


class Answer(NamedTuple):
    text: str
    year: int | None  # the first that its question asks about

    def named_by(self, claim: api.Claim) -> bool:
        """The workers marked spans, so a name may come with more or fewer of its words."""
        value = str(claim.value.get("name") if isinstance(claim.value, dict) else claim.value)
        return not claim.negated and (mentioned(value, self.text) or mentioned(self.text, value))

    def dated_by(self, claim: api.Claim) -> bool:
        return self.named_by(claim) and not claim.valid_from_inferred and claim.valid_from.year == self.year


class Page(NamedTuple):
    title: str
    predicate: str
    type: str
    paragraphs: list[str]
    answers: list[Answer]


def pages(path: Path) -> Iterator[Page]:
    for page in json.loads(path.read_text(encoding="utf-8")):
        marked = [
            (question, span) for question, spans in page["questions"] for span in spans if span["answer"]
        ]
        yield Page(
            page["link"].removeprefix("/wiki/").replace("_", " ").partition(" (")[0],
            *PREDICATES.get(page["type"], (page["type"], "text")),
            [page["paras"][number] for number in sorted({span["para"] for _, span in marked})],
            list(dict.fromkeys(Answer(span["answer"], _year_asked(question)) for question, span in marked)),
        )


def _year_asked(question: str) -> int | None:
    """A question may also describe its subject by a year; the period that it asks about opens with "from"."""
    if opening := re.search(rf"\b(?:from|between) (?:\w+ )?({_YEAR.pattern})", question, re.I):
        return int(opening[1])
    years = _YEAR.findall(question)
    return int(years[-1]) if years else None
