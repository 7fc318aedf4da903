"""Events of the channels through which people are told of what waits."""

from aura.domain.events.base import CHANNELS, Event, Record


class ChannelSettings(Record):
    url: str  # for Apprise; `${NAME}` stands for a secret
    service: str
    shown_url: str
    with_content: bool
    gather_seconds: float


class ChannelAdded(Event, name="channel.added"):
    """It replaces a channel with the same id."""

    topics = (CHANNELS,)
    id: str
    since: int  # it is told of what happens after this position
    by: str
    content: ChannelSettings


class ChannelRemoved(Event, name="channel.removed"):
    topics = (CHANNELS,)
    id: str
    by: str
