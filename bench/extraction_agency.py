"""The agency texts, their two parts, and how a text's claims are held against its labels."""

import hashlib
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from aura import api
from aura.domain.knowledge.values import parse_value, show
from aura.language.endings import stems
from aura.language.text import normal

PARTS = ("tune", "held-out")
LANGUAGES = ("en", "ru")
AGENCY = tomllib.loads(Path(__file__).with_name("extraction_texts.toml").read_text(encoding="utf-8"))

SameName = Callable[[str, str], bool]


class Fact(NamedTuple):
    subject: str
    predicate: str
    value: str
    start: str | None
    end: str | None
    mode: str

    @classmethod
    def labelled(cls, label: dict[str, str]) -> "Fact":
        value = show(parse_value(label["value"], AGENCY["predicates"][label["predicate"]]["type"]))
        period = label.get("from"), label.get("to")
        return cls(label["subject"], label["predicate"], value, *period, label.get("mode", "stated"))

    @classmethod
    def claimed(cls, claim: api.Claim) -> "Fact":
        named = isinstance(claim.value, dict) and claim.value.get("name")
        return cls(
            claim.subject,
            claim.predicate,
            named or show(parse_value(claim.value, claim.type)),
            None if claim.valid_from_inferred else claim.valid_from.date().isoformat(),
            claim.valid_to.date().isoformat() if claim.valid_to else None,
            "denied" if claim.negated else claim.mode,
        )


def texts_of(part: str, language: str) -> list[dict[str, Any]]:
    """In the order of their hashes, so that nobody chooses the part of a text: the first half is `tune`."""
    texts = sorted(
        (each for each in AGENCY["texts"] if each["language"] == language),
        key=lambda each: hashlib.sha256(each["text"].encode()).digest(),
    )
    half = len(texts) // 2
    return texts[:half] if part == "tune" else texts[half:]


def one_entity(first: str, second: str) -> bool:
    """As the cortex itself identifies names."""
    return normal(first) == normal(second)


def same_words(first: str, second: str) -> bool:
    """Word for word, up to endings and punctuation: "договору № 7" is "договор 7"."""
    ours, theirs = (re.findall(r"[^\W_]+", normal(name.replace("№", " "))) for name in (first, second))
    return len(ours) == len(theirs) and all(stems(a) & stems(b) for a, b in zip(ours, theirs, strict=True))


def _same_statement(fact: Fact, label: Fact, same: SameName) -> bool:
    named = AGENCY["predicates"][label.predicate]["type"] == "entity"
    return (
        (fact.predicate, fact.mode) == (label.predicate, label.mode)
        and same(fact.subject, label.subject)
        and (same(fact.value, label.value) if named else fact.value == label.value)
    )


@dataclass(frozen=True)
class Marked:
    labels: Sequence[Fact]
    facts: Sequence[Fact]

    def right(self, same: SameName = same_words) -> int:
        """Labels that a claim equals. A label counts once, so a second claim of it is a wrong one."""
        return sum(
            any(
                _same_statement(fact, label, same) and (fact.start, fact.end) == (label.start, label.end)
                for fact in self.facts
            )
            for label in self.labels
        )

    def exact(self, same: SameName = same_words) -> bool:
        return self.right(same) == len(self.labels) == len(self.facts)

    def unsupported(self) -> int:
        """Claims that say what no label says. One that only leaves a date out is wrong, but is borne out."""
        return sum(
            not any(
                _same_statement(fact, label, same_words)
                and fact.start in (None, label.start)
                and fact.end in (None, label.end)
                for label in self.labels
            )
            for fact in self.facts
        )
