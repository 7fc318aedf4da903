"""A cortex's channels, what each has been told, and when its next notice is due."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import ClassVar

from eventsourcing.domain import event
from pydantic import BaseModel, Field

from aura.domain.aggregate import LogAggregate
from aura.domain.events.notices import ChannelAdded, ChannelRemoved, ChannelSettings
from aura.domain.inputs import Identifier, Input
from aura.domain.knowledge.periods import BEGINNING
from aura.domain.retries import retry_pause
from aura.errors import Invalid, NotFound

MAX_CHANNELS = 20  # of one cortex


class ChannelRequest(Input):
    url: Identifier = Field(description="An Apprise URL. `${NAME}` stands for the value of a secret.")
    content: bool = Field(False, description="Whether notices may hold names, values and texts.")
    gather_seconds: float = Field(30, ge=1, le=86_400, description="How long news is gathered into one.")


class Channels(LogAggregate):
    def __init__(self) -> None:
        self.live: dict[str, ChannelAdded] = {}

    def get(self, id: str) -> ChannelAdded:
        if id not in self.live:
            raise NotFound(f"there is no channel {id[:80]!a}; `aura notify list` shows them")
        return self.live[id]

    def add(self, id: str, settings: ChannelSettings, head: int, by: str) -> None:
        if id not in self.live and len(self.live) >= MAX_CHANNELS:
            raise Invalid(f"a cortex has at most {MAX_CHANNELS} channels; remove one first")
        since = self.live[id].since if id in self.live else head
        self.record(ChannelAdded(id=id, since=since, by=by, content=settings))

    def remove(self, id: str, by: str) -> None:
        self.record(ChannelRemoved(id=self.get(id).id, by=by))

    @event("Added")
    def _added(self, fact: ChannelAdded) -> None:
        self.live = {**self.live, fact.id: fact}

    @event("Removed")
    def _removed(self, fact: ChannelRemoved) -> None:
        self.live = {id: each for id, each in self.live.items() if id != fact.id}

    handlers: ClassVar = {ChannelAdded: "_added", ChannelRemoved: "_removed"}


class Told(BaseModel):
    """What a channel knows. It moves only after a notice has gone out, so a failure loses nothing."""

    since: int = 0  # the channel's own; one that was removed and added again starts afresh
    position: int = 0
    at: datetime = BEGINNING  # approvals that were about to expire by then have been named
    pauses: frozenset[str] = frozenset()
    gathering_since: datetime | None = None
    sent: int = 0
    sent_at: datetime | None = None
    failures: int = 0  # in a row
    failing: str | None = None

    def under(self, channel: ChannelAdded) -> "Told":
        return self if self.since == channel.since else Told(since=channel.since, position=channel.since)

    def is_due(self, gather_seconds: float, now: datetime) -> bool:
        wait = retry_pause(timedelta(seconds=gather_seconds), self.failures)
        return self.gathering_since is not None and now >= self.gathering_since + wait

    def saw(self, has_news: bool, position: int, pauses: Collection[str], now: datetime) -> "Told":
        """A pause that has ended is forgotten, so that the next one is news."""
        return self.model_copy(
            update={
                "pauses": self.pauses.intersection(pauses),
                "position": self.position if has_news else position,
                "gathering_since": (self.gathering_since or now) if has_news else None,
            }
        )

    def delivered(self, position: int, pauses: Collection[str], now: datetime) -> "Told":
        return Told(
            since=self.since,
            position=position,
            at=now,
            pauses=frozenset(pauses),
            sent=self.sent + 1,
            sent_at=now,
        )

    def failed(self, cause: str, now: datetime) -> "Told":
        return self.model_copy(
            update={"failures": self.failures + 1, "failing": cause, "gathering_since": now}
        )
