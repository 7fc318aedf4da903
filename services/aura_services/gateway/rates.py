"""How many requests one token may make of one gateway."""

import math
import time

from aura.domain.events.installation import TokenIssued
from aura.errors import TooMany

BURST_SECONDS = 10


class Rates:
    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._busy_until: dict[str, float] = {}

    def spend(self, token: TokenIssued) -> None:
        if not self._per_second or token.role == "admin":
            return
        now = time.monotonic()
        until = max(self._busy_until.get(token.id, now), now)
        if (early := until - now - BURST_SECONDS) >= 0:
            raise TooMany(
                f"this token is over its {self._per_second:g} requests a second (AURA_RATE_LIMIT); "
                "slow down, or send signals in lists",
                retry_after=math.floor(early) + 1,
            )
        self._busy_until[token.id] = until + 1 / self._per_second
