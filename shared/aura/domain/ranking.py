"""How hits are ranked: α·similarity + β·exp(−Δt/τ) + γ·importance."""

import math
from collections.abc import Mapping
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict

Kind = Literal["profile", "regulation", "market", "task"]
Channel = Literal["words", "neighbours", "thread", "speaker", "date", "vector", "graph"]
CHANNELS: tuple[Channel, ...] = get_args(Channel)

_DAY_SECONDS = 86_400
DECAY_SECONDS: dict[str, float] = {
    "profile": math.inf,
    "regulation": 3652.5 * _DAY_SECONDS,
    "market": 90 * _DAY_SECONDS,
    "task": 3600,
}
USUAL_KIND = "regulation"  # contracts and letters stay relevant for years
USUAL_IMPORTANCE = 0.5
# So that a score does not move from one second to the next.
RECENCY_DIGITS = 3


class Weights(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    alpha: float = 0.8
    beta: float = 0.1
    gamma: float = 0.1

    words: float = 1.0
    neighbours: float = 1.0
    thread: float = 0.4
    speaker: float = 0.2
    date: float = 0.5
    vector: float = 0.4
    graph: float = 0.8

    def similarity(self, parts: Mapping[str, Any]) -> Any:
        """The weighted mean of the channels. Parts are numbers from 0 to 1, or arrays of them."""
        total = sum(getattr(self, channel) for channel in CHANNELS)
        return sum(getattr(self, each) / total * parts[each] for each in CHANNELS if each in parts)

    def score(self, parts: Mapping[str, Any]) -> Any:
        similarity = parts["similarity"] if "similarity" in parts else self.similarity(parts)
        return self.alpha * similarity + self.beta * parts["recency"] + self.gamma * parts["importance"]


def recency(age_seconds: float, kind: str | None) -> float:
    return round(math.exp(-max(age_seconds, 0) / DECAY_SECONDS[kind or USUAL_KIND]), RECENCY_DIGITS)
