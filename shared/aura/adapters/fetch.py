"""Reads a web page from an allowed host. The page returns as a signal."""

import asyncio
import socket
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar

import httpx
from pydantic import Field, IPvAnyNetwork

from aura.adapters.base import Adapter, Effect, FetchedPage, Outcome
from aura.adapters.web import TRY_LATER, first_bytes, http_client
from aura.domain.actions.addresses import address_is_allowed, host_is_allowed
from aura.errors import Invalid
from aura.files.encodings import declared_charset, decoded
from aura.files.markup import visible_text

MOST_REDIRECTS = 5
_READABLE = ("text/", "application/json", "application/xml", "application/xhtml+xml")


class Fetch(Adapter):
    hosts: list[str] = Field(min_length=1)
    private_networks: list[IPvAnyNetwork] = []
    max_bytes: int = Field(default=1_000_000, ge=1, le=4_000_000)

    read_only: ClassVar[bool] = True
    arguments: ClassVar[dict[str, Any]] = {
        "type": "object",
        "properties": {"url": {"type": "string"}},
        "required": ["url"],
        "additionalProperties": False,
    }

    async def run(self, effect: Effect) -> Outcome:
        try:
            url = httpx.URL(str(effect.arguments.get("url")))
            for _ in range(MOST_REDIRECTS + 1):
                if isinstance(reached := await self._get(url), Outcome):
                    return reached
                url = reached
            raise Invalid(f"there are more than {MOST_REDIRECTS} redirects")
        except (Invalid, httpx.InvalidURL, UnicodeError) as refusal:
            return Outcome("failed", "the page was not read", str(refusal))
        except (httpx.HTTPError, OSError) as error:
            return Outcome("failed", f"the host did not answer ({type(error).__name__})", passing=True)

    async def _address_of(self, url: httpx.URL) -> str:
        host = url.raw_host.decode()
        if url.userinfo or not any(
            host_is_allowed(url.scheme, name, url.port, self.hosts) for name in (host, url.host)
        ):
            raise Invalid(f"{url.scheme}://{url.netloc.decode()} is not among the operation's hosts")
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = [str(each[4][0]) for each in found]
        if not all(address_is_allowed(each, self.private_networks) for each in addresses):
            raise Invalid(f"{host} has an address that is not public, and not in private_networks")
        return min(addresses, key=lambda each: ":" in each)

    async def _get(self, url: httpx.URL) -> Outcome | httpx.URL:
        # To the very address that was checked, since a second look-up could answer otherwise.
        pinned = url.copy_with(host=await self._address_of(url))
        named: dict[str, Any] = {
            "headers": {"Host": url.netloc.decode()},
            "extensions": {"sni_hostname": url.raw_host.decode()},
        }
        async with (
            http_client(through_proxies=False) as client,
            client.stream("GET", pinned, **named) as response,
        ):
            if response.has_redirect_location:
                return url.join(response.headers["location"])
            if not response.is_success:
                return Outcome(
                    "failed",
                    f"the host answered HTTP {response.status_code}",
                    passing=response.status_code in TRY_LATER,
                )
            kind = response.headers.get("content-type", "text/plain").lower()
            if (
                not kind.startswith(_READABLE)
                or response.headers.get("content-encoding", "identity") != "identity"
            ):
                raise Invalid(f"it is not plain text, HTML, XML or JSON, but {kind[:80]}, or is compressed")
            body = await first_bytes(response, self.max_bytes)
        if len(body) > self.max_bytes:
            raise Invalid(f"it is over {self.max_bytes:,} bytes")
        text = decoded(body, response.charset_encoding or declared_charset(body))
        if not (text := visible_text(text) if "html" in kind else text.strip()):
            raise Invalid("it holds no text")
        metadata = {"url": str(url), "fetched_at": datetime.now(UTC).isoformat()}
        page = FetchedPage(f"web:{url.host}", text, _last_modified(response), metadata)
        return Outcome("succeeded", f"the page has {len(body):,} bytes", _document=page)


def _last_modified(response: httpx.Response) -> datetime | None:
    with suppress(ValueError):
        moment = parsedate_to_datetime(response.headers.get("last-modified", ""))
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        return moment if moment.year > 1970 and moment < datetime.now(UTC) else None
    return None
