"""HTTP to the gateway."""

import json
import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from typing import Any, TypeVar

import httpx

from aura.client.calls import Call
from aura.errors import AuraError, Unavailable
from aura.home import Home

C = TypeVar("C", httpx.Client, httpx.AsyncClient)

_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")


class CortexError(AuraError):
    """A refusal or a failure: `status` is its HTTP status, `detail` its cause,
    `code` the cause's stable name, `problem` the whole document.
    """

    def __init__(self, status: int, detail: str, problem: dict[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.problem = problem or {}
        self.code: str | None = self.problem.get("code")


def as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal | str | int):
        return str(value)
    raise TypeError(f"{type(value).__name__} cannot be sent as JSON")


class Gateway:
    """Where the gateway is, and what its answers and silences mean."""

    def __init__(self, url: str | None, token: str | None) -> None:
        url, token = url or os.environ.get("AURA_URL"), token or os.environ.get("AURA_TOKEN")
        self._authority = os.environ.get("AURA_TLS_CA")
        if not url:
            try:
                local = Home().running().client
            except Unavailable as error:
                raise CortexError(503, f"{error.detail}, or set AURA_URL and AURA_TOKEN") from None
            url, token = local["AURA_URL"], token or local["AURA_TOKEN"]
            self._authority = self._authority or local.get("AURA_TLS_CA")
        if not token:
            raise CortexError(401, f"a token is needed for {url}; set AURA_TOKEN")
        self.url, self.token = url, token.strip()

    def client(self, kind: type[C], **more: Any) -> C:
        try:
            return kind(
                base_url=self.url,
                headers={
                    "Authorization": f"Bearer {self.token}",
                    "Accept-Language": os.environ.get("AURA_LANGUAGE") or "en",
                },
                trust_env=not _LOOPBACK.fullmatch(httpx.URL(self.url).host),
                verify=self._trust(),
                **more,
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise CortexError(422, f"AURA_URL or AURA_TOKEN is malformed: {error}") from None

    def _trust(self) -> ssl.SSLContext | bool:
        if not self.url.lower().startswith("https"):
            return False  # loading the certificates takes longer than a request
        try:
            trust = ssl.create_default_context(cafile=self._authority or None)
            trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the file may be the server's own chain
            return trust
        except OSError as error:
            raise CortexError(422, f"AURA_TLS_CA: cannot be read: {error}") from None

    @contextmanager
    def answering(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise CortexError(503, f"the gateway at {self.url} did not answer: {cause}") from None

    def accepted(self, response: httpx.Response) -> httpx.Response:
        if response.is_success:
            return response
        try:
            problem = response.json()
            raise CortexError(response.status_code, problem["detail"], problem)
        except (ValueError, KeyError, TypeError):
            raise CortexError(
                response.status_code, f"{self.url} answered {response.status_code}: {response.text[:200]}"
            ) from None


def as_request(call: Call[Any]) -> dict[str, Any]:
    return {
        "method": call.method,
        "url": call.path,
        "content": None if call.body is None else json.dumps(call.body, default=as_text),
        "params": {
            name: value if isinstance(value, list) else as_text(value)
            for name, value in call.query.items()
            if value is not None
        },
        "timeout": call.seconds,
    }
