"""Where people are told of what waits."""

from datetime import datetime

from aura.api.base import Answer


class Channel(Answer):
    id: str
    service: str
    url: str  # with its passwords and tokens hidden
    content: bool
    gather_seconds: float
    added_by: str
    sent: int
    sent_at: datetime | None
    failing: str | None  # why the last notice did not go out
    failing_code: str | None = None
