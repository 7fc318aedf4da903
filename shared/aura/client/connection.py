"""HTTP to the gateway."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any, BinaryIO

import httpx

from aura.domain.errors import AuraError, Unavailable
from aura.home import Home

TIMEOUT_SECONDS = 150  # the gateway itself gives up on a position after 120


class CortexError(AuraError):
    """A refusal or a failure: `status` is its HTTP status, `detail` its cause,
    `problem` the whole document.
    """

    def __init__(self, status: int, detail: str, problem: dict[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.problem = problem or {}


def as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal | str | int):
        return str(value)
    raise TypeError(f"{type(value).__name__} cannot be sent as JSON")


def _params(query: dict[str, Any]) -> dict[str, str]:
    return {name: as_text(value) for name, value in query.items() if value is not None}


class Connection:
    def __init__(self, url: str | None, token: str | None) -> None:
        url, token = url or os.environ.get("AURA_URL"), token or os.environ.get("AURA_TOKEN")
        if not url:
            try:
                local = Home().running().client
            except Unavailable as error:
                raise CortexError(503, f"{error.detail}, or set AURA_URL and AURA_TOKEN") from None
            url, token = local["AURA_URL"], token or local["AURA_TOKEN"]
        if not token:
            raise CortexError(401, f"a token is needed for {url}; set AURA_TOKEN")
        self._url = url
        try:
            loopback = httpx.URL(url).host in ("127.0.0.1", "localhost", "::1")
            self._http = httpx.Client(
                base_url=url,
                headers={"Authorization": f"Bearer {token.strip()}"},
                trust_env=not loopback,
                verify=url.startswith("https"),  # loading the certificates takes longer than a request
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise CortexError(422, f"AURA_URL or AURA_TOKEN is malformed: {error}") from None

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        query: dict[str, Any] | None = None,
        seconds: float = TIMEOUT_SECONDS,
    ) -> httpx.Response:
        content = None if body is None else json.dumps(body, default=as_text)
        try:
            response = self._http.request(
                method, path, content=content, params=_params(query or {}), timeout=seconds
            )
        except httpx.HTTPError as error:
            raise self._silence(error) from None
        if response.is_success:
            return response
        raise self._refusal(response)

    @contextmanager
    def streamed(
        self, method: str, path: str, query: dict[str, Any], file: BinaryIO | None = None
    ) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(
                method,
                path,
                content=file and iter(partial(file.read, 2**20), b""),
                params=_params(query),
                headers={"Accept": "application/x-ndjson, */*"},
                timeout=TIMEOUT_SECONDS,
            ) as response:
                if not response.is_success:
                    response.read()
                    raise self._refusal(response)
                yield response
        except httpx.HTTPError as error:
            raise self._silence(error) from None

    def _silence(self, error: Exception) -> CortexError:
        return CortexError(503, f"the gateway at {self._url} did not answer: {error or type(error).__name__}")

    def _refusal(self, response: httpx.Response) -> CortexError:
        try:
            problem = response.json()
            return CortexError(response.status_code, problem["detail"], problem)
        except (ValueError, KeyError, TypeError):
            return CortexError(
                response.status_code, f"{self._url} answered {response.status_code}: {response.text[:200]}"
            )

    def close(self) -> None:
        self._http.close()
