"""The public sets of documents, and how a reading of each is marked."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from aura import api
from aura.errors import Invalid
from aura.language.dates import parse_day

CUAD_PREDICATES = ("party", "signed_date", "governing_law")
_LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation co company llc llp lp ltd limited plc ag ab sa gmbh nv bv".split()  # noqa: SIM905
)

Row = dict[str, Any]
Fact = tuple[str, str]


def rows_of(path: Path, part: str) -> list[Row]:
    return [row for row in map(json.loads, path.read_text("utf-8").splitlines()) if row["part"] == part]


def fact(predicate: str, value: str) -> Fact:
    """Case, punctuation and legal forms aside; "the State of Texas" is "Texas"."""
    if predicate == "signed_date":
        with suppress(Invalid):
            return predicate, parse_day(value).text
    words = re.findall(r"\w+", value.lower().replace(".", ""))
    text = " ".join(each for each in words if each not in _LEGAL_FORMS)
    return predicate, re.sub(r"^(the )?((laws? of )?(the )?(state|commonwealth|province) of )?", "", text)


class Score(NamedTuple):
    right: int = 0
    claimed: int = 0
    labelled: int = 0

    @classmethod
    def of(cls, row: Row, found: Iterable[Sequence[str]]) -> "Score":
        labels = {fact(each["predicate"], each["value"]) for each in row["facts"]}
        facts = {fact(*each) for each in found if each[0] in CUAD_PREDICATES}
        return cls(len(labels & facts), len(facts), len(labels))

    @classmethod
    def total(cls, scores: Iterable["Score"]) -> "Score":
        return cls(*map(sum, zip(*scores, strict=True)))

    def __str__(self) -> str:
        return (
            f"F1 {2 * self.right / max(1, self.claimed + self.labelled):.3f}, "
            f"precision {self.right}/{self.claimed}, recall {self.right}/{self.labelled}"
        )


def is_right(row: Row, claims: Sequence[api.Claim]) -> bool:
    """A claim's quote overlaps the labelled clause and its value lies in it; with no clause, no claim."""
    claims, clause = [each for each in claims if each.predicate == row["asked"]], row["clause"]
    if clause is None:
        return not claims
    return any(
        " ".join(str(claim.value).split()) in " ".join(clause["quote"].split())
        and any(each.start < clause["end"] and clause["start"] < each.end for each in claim.evidence)
        for claim in claims
    )
