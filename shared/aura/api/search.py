"""Hits, the weights that rank them, and answers to questions."""

from datetime import datetime
from typing import Literal

from aura.api.base import Answer, Page, Place
from aura.api.knowledge import Change, Contradiction, Evidence
from aura.api.mind import Occurrence
from aura.api.register import Query, Register


class Hit(Answer):
    kind: Literal["passage", "claim"]
    id: str
    signal: str | None
    text: str
    speaker: str | None
    said_at: datetime
    score: float
    parts: dict[str, float]
    unconfirmed: bool = False  # of a claim
    origin_label: str = ""
    place: Place | None = None
    start: int | None = None  # of a passage, in its signal's text
    matches: list[tuple[int, int]] = []  # the query's words in `text`, in code points
    flags: list[str] = []


class Hits(Page[Hit]):
    unembedded: int = 0
    dates: list[str] = []  # those understood in the query
    notices: list[str] = []
    tokens: int | None = None  # where a budget was given


class Tuning(Answer):
    """Qualities run from 0 to 1, and are measured on later history than the weights were fitted to."""

    verdict: Literal["proposed", "no_gain", "too_little_history"]
    id: str | None = None
    weights: dict[str, float] | None = None
    examples: int
    held_out: int = 0
    quality_in_force: float | None = None
    quality_fitted: float | None = None
    degraded: bool = False  # since their approval, those in force have done worse than the ones before
    advice: str
    position: int


class Ranking(Answer):
    id: str | None  # None for the built-in weights
    weights: dict[str, float]
    proposed: dict[str, dict[str, float]]  # those that can be approved


class Quote(Evidence):
    origin: str
    claim: str | None
    unconfirmed: bool = False
    origin_label: str = ""


class Reply(Answer):
    status: Literal["answered", "disputed", "no_evidence", "unanswered"]
    answer: str
    quotes: list[Quote] = []
    contradictions: list[Contradiction] = []
    partial: bool = False  # something may be missing from it; `notices` says what
    notices: list[str] = []
    query: Query | None = None  # of a question across contracts; its rows are in one of the next three
    table: Register | None = None
    due: list[Occurrence] = []
    changes: list[Change] = []
    unread: int
    valid_at: datetime
    position: int
