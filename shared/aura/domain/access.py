"""Tokens and roles."""

import hashlib
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import Annotated, ClassVar, Literal

from eventsourcing.domain import event
from pydantic import AfterValidator, Field

from aura.domain.aggregate import LogAggregate
from aura.domain.events.installation import Role, TokenIssued, TokenRevoked
from aura.domain.inputs import Input, Name
from aura.domain.names import fresh_id, plain
from aura.errors import Forbidden, NotFound, Unauthenticated
from aura.language.text import normal

Right = Literal["read", "send", "propose", "decide", "erase", "administer"]

MODEL = "model"  # the principal of the tick-runner's model
ANY = "*"
MAX_TOKEN_SECONDS = 3650 * 86_400

_RIGHTS: dict[Role, tuple[Right, ...]] = {
    "reader": ("read",),
    "producer": ("send",),
    "agent": ("read", "send", "propose"),
    "reviewer": ("read", "send", "propose", "decide"),
    "operator": ("read", "send", "propose", "decide", "erase"),
    "admin": ("read", "send", "propose", "decide", "erase", "administer"),
}


def _not_the_model(name: str) -> str:
    if name == MODEL:
        raise ValueError(f"'{MODEL}' is the name of the cortex's own model")
    return name


class TokenRequest(Input):
    role: Role
    cortexes: list[Annotated[str, AfterValidator(lambda name: name if name == ANY else plain(name))]] = Field(
        default=[ANY], min_length=1, max_length=1000
    )
    origins: list[Name] = Field(default=[ANY], max_length=100)
    name: Annotated[Name, AfterValidator(_not_the_model)] | None = None
    expires_in_seconds: float | None = Field(None, ge=1, le=MAX_TOKEN_SECONDS, description="Default: never.")

    def expiry(self, now: datetime, issuers: datetime | None) -> datetime | None:
        """No token outlives the one that made it, or an admin could renew their own."""
        asked = now + timedelta(seconds=self.expires_in_seconds) if self.expires_in_seconds else None
        return min(filter(None, (asked, issuers)), default=None)


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def require_unexpired(token: TokenIssued, now: datetime) -> None:
    if token.expires_at and token.expires_at <= now:
        raise Unauthenticated(
            f"the token expired at {token.expires_at:%Y-%m-%d %H:%M} UTC; ask an admin for a new one"
        )


def reaches(token: TokenIssued, cortex: str) -> bool:
    return ANY in token.cortexes or cortex in token.cortexes


def rights_of(token: TokenIssued) -> tuple[Right, ...]:
    return _RIGHTS[token.role]


def roles_with(right: Right) -> list[Role]:
    return [role for role, rights in _RIGHTS.items() if right in rights]


def require(token: TokenIssued, right: Right, cortex: str = ANY) -> None:
    if not reaches(token, cortex):
        wanted = "the whole installation" if cortex == ANY else f"cortex {cortex}"
        raise Forbidden(f"this token is for {', '.join(token.cortexes)}, not for {wanted}")
    if right not in _RIGHTS[token.role]:
        able = " or ".join(roles_with(right))
        raise Forbidden(f"a token of role {token.role} may not {right}; that takes the role {able}")


def may_speak_for(allowed: tuple[str, ...], origin: str) -> bool:
    return ANY in allowed or any(fnmatchcase(normal(origin), normal(each)) for each in allowed)


def require_origin(allowed: tuple[str, ...], origin: str) -> None:
    if not may_speak_for(allowed, origin):
        raise Forbidden(f"origin: this sender may speak only for {', '.join(allowed) or 'itself'}")


class Tokens(LogAggregate):
    def __init__(self) -> None:
        self.live: dict[str, TokenIssued] = {}
        self.revoked: frozenset[str] = frozenset()

    def issue(self, token: str, request: TokenRequest, by: str, expires_at: datetime | None) -> TokenIssued:
        token_id = fresh_id("tok")
        issued = TokenIssued(
            id=token_id,
            digest=token_digest(token),
            principal=request.name or f"{request.role}-{token_id[-8:]}",
            role=request.role,
            cortexes=tuple(request.cortexes),
            origins=tuple(request.origins),
            expires_at=expires_at,
            by=by,
        )
        self.record(issued)
        return issued

    def revoke(self, token_id: str, by: str) -> None:
        if all(token.id != token_id for token in self.live.values()):
            raise NotFound(f"no live token has the id {token_id!a}; `aura token list` shows them")
        self.record(TokenRevoked(id=token_id, by=by))

    @event("TokenIssued")
    def _token_issued(self, fact: TokenIssued) -> None:
        self.live = {**self.live, fact.digest: fact}

    @event("TokenRevoked")
    def _token_revoked(self, fact: TokenRevoked) -> None:
        self.revoked |= {digest for digest, token in self.live.items() if token.id == fact.id}
        self.live = {digest: token for digest, token in self.live.items() if token.id != fact.id}

    handlers: ClassVar = {
        TokenIssued: "_token_issued",
        TokenRevoked: "_token_revoked",
    }
