"""What a call to a model can come to. Apart from the endpoint, whose client is slow to load."""

from typing import Any, NamedTuple

from aura.domain.events.mind import Usage

Message = dict[str, str]


class Outage(Exception):
    """The endpoint is at fault. Nothing is parked for it."""

    def __init__(self, cause: str, pause_seconds: float = 0) -> None:
        super().__init__(cause)
        self.pause_seconds = pause_seconds


class BadReply(Exception):
    """The endpoint works, and made nothing usable of this view."""


class Completion(NamedTuple):
    text: str
    cut_off: bool
    usage: Usage
    request: dict[str, Any]  # as it was sent
