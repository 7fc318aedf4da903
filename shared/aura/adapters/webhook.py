"""POSTs the action as JSON, signed as Standard Webhooks specifies."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

import httpx
from standardwebhooks.webhooks import Webhook as Signer

from aura import tracing
from aura.adapters.base import MOST_REPLY_CHARACTERS, Adapter, Effect, Outcome, SecretName, Url
from aura.adapters.web import TRY_LATER, first_bytes, http_client

_REPLY_SECONDS = 5


class Webhook(Adapter):
    url: Url
    secret: SecretName | None = None  # signs the request
    token: SecretName | None = None  # is sent as a bearer token

    async def run(self, effect: Effect) -> Outcome:
        body, now = effect._body(), datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": effect.id,
            "webhook-id": effect.id,
            "webhook-timestamp": str(int(now.timestamp())),
        }
        if trace := tracing.current():
            headers["traceparent"] = trace
        if self.token:
            headers["Authorization"] = bearer = f"Bearer {effect.secret(self.token)}"
            if not (bearer.isascii() and bearer.isprintable()):
                return Outcome("failed", f"the secret {self.token} cannot be sent in a header")
        if self.secret:
            key = effect.secret(self.secret)
            try:
                headers["webhook-signature"] = Signer(key).sign(effect.id, now, body.decode())
            except Exception:
                return Outcome("failed", f"the secret {self.secret} is not 'whsec_' followed by base64")
        try:
            async with (
                http_client(through_proxies=True) as client,
                client.stream("POST", str(self.url), content=body, headers=headers) as response,
            ):
                reply = b""
                with suppress(httpx.HTTPError, TimeoutError):  # the status has already told what happened
                    reply = await asyncio.wait_for(
                        first_bytes(response, 2 * MOST_REPLY_CHARACTERS), _REPLY_SECONDS
                    )
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            return Outcome(
                "failed", f"the receiver could not be reached ({type(error).__name__})", passing=True
            )
        except httpx.HTTPError as error:
            return Outcome(
                "unknown", f"the request went out and no answer came ({type(error).__name__})", passing=True
            )
        status, said = response.status_code, reply.decode(errors="replace")
        summary = f"the receiver answered HTTP {status}"
        if response.is_success:
            return Outcome("succeeded", summary, said)
        if response.is_client_error or status in (*TRY_LATER, 301, 307, 308):
            return Outcome("failed", summary, said, passing=status in TRY_LATER)
        # A server that broke, a proxy that gave up and a "see other" may each follow the effect.
        return Outcome("unknown", summary, said, passing=response.is_server_error)
