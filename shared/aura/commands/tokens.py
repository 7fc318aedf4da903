"""Issuing, checking and revoking tokens. They are read from the log, never from the projections."""

import hmac
import secrets
from datetime import datetime

from aura.api import Token, Written
from aura.core import Core
from aura.domain.access import TokenRequest, require_unexpired, token_digest
from aura.domain.events.base import TOKENS
from aura.domain.events.installation import TokenIssued
from aura.domain.names import INSTALLATION
from aura.errors import Unauthenticated


def new_token() -> str:
    return f"aura_{secrets.token_urlsafe(32)}"


def _described(token: TokenIssued) -> Token:
    return Token(
        id=token.id,
        name=token.principal,
        role=token.role,
        cortexes=list(token.cortexes),
        origins=list(token.origins),
        expires_at=token.expires_at,
    )


async def authenticate(core: Core, token: str) -> TokenIssued:
    found = (await core.tokens.load(INSTALLATION, TOKENS)).live.get(token_digest(token))
    if found is None:
        raise Unauthenticated("the token is unknown or revoked; `aura token create` makes one")
    require_unexpired(found, core.now())
    return found


async def issue(
    core: Core,
    request: TokenRequest,
    by: str,
    token: str | None = None,
    issuer_expires_at: datetime | None = None,
) -> Token:
    secret, expires_at = token or new_token(), request.expiry(core.now(), issuer_expires_at)
    position = await core.tokens.change(
        INSTALLATION, TOKENS, lambda tokens: tokens.issue(secret, request, by, expires_at)
    )
    issued = (await core.tokens.load(INSTALLATION, TOKENS)).live[token_digest(secret)]
    return _described(issued).model_copy(update={"token": secret, "position": position})


async def revoke(core: Core, token_id: str, by: str) -> Written:
    position = await core.tokens.change(INSTALLATION, TOKENS, lambda tokens: tokens.revoke(token_id, by))
    return Written(id=token_id, position=position)


async def live(core: Core) -> list[Token]:
    """Expired ones too, until they are revoked, so that an admin sees whose has run out."""
    return [_described(token) for token in (await core.tokens.load(INSTALLATION, TOKENS)).live.values()]


def feed_key(core: Core, token: TokenIssued, cortex: str) -> str:
    """Opens the cortex's calendar and nothing else, for as long as the token lives."""
    seal = hmac.digest(core.namer(cortex).key, f"feed {token.digest}".encode(), "sha256")
    return f"{token.id}.{seal.hex()[:40]}"


async def holder_of_feed(core: Core, key: str, cortex: str) -> TokenIssued:
    await core.reader.head(cortex)  # for its key, if it has just moved in
    for token in (await core.tokens.load(INSTALLATION, TOKENS)).live.values():
        if token.id == key.partition(".")[0] and hmac.compare_digest(
            key.encode(errors="replace"), feed_key(core, token, cortex).encode()
        ):
            require_unexpired(token, core.now())
            return token
    raise Unauthenticated(
        "this calendar's link is unknown, or its token was revoked; `aura calendar` makes one"
    )
