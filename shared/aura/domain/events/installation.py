"""Events about the installation and the log itself."""

from datetime import datetime
from typing import Literal

from aura.domain.events.base import SEALS, TOKENS, TRUST, Event

Role = Literal["reader", "producer", "agent", "reviewer", "operator", "admin"]


class KeyCertified(Event, name="key.certified"):
    topics = (TRUST,)
    key: str
    service: str
    events: tuple[str, ...]


class TokenIssued(Event, name="token.issued"):
    version = 2
    topics = (TOKENS,)
    id: str
    digest: str
    principal: str
    role: Role
    cortexes: tuple[str, ...]
    origins: tuple[str, ...]
    expires_at: datetime | None = None
    by: str


class TokenRevoked(Event, name="token.revoked"):
    topics = (TOKENS,)
    id: str
    by: str


class ChainSealed(Event, name="chain.sealed"):
    topics = (SEALS,)
    position: int
    chain: str
