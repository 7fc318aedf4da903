"""Events by which search learns: people's marks, and the weights fitted to them."""

from aura.domain.events.base import CHARTER, Event, Reason, Record
from aura.domain.ranking import Weights


class Query(Record):
    query: str


class HitMarked(Event, name="hit.marked"):
    id: str  # the hit's
    useful: bool
    by: str
    content: Query | None


class WeightsProposed(Event, name="weights.proposed"):
    topics = (CHARTER,)
    id: str
    weights: Weights
    replaces: str | None  # those in force when these were fitted; None for the built-in ones
    examples: int
    held_out: tuple[float, float]  # the quality of those in force, and of these
    by: str


class WeightsApproved(Event, name="weights.approved"):
    topics = (CHARTER,)
    id: str
    weights: Weights
    by: str


class WeightsRolledBack(Event, name="weights.rolled_back"):
    topics = (CHARTER,)
    id: str
    weights: Weights | None  # those in force from now; None for the built-in ones
    by: str
    content: Reason
