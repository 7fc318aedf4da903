"""What the adapters that speak HTTP share."""

import ssl
from functools import cache

import httpx

CONNECT_SECONDS = 10
TRY_LATER = (408, 429, 503)


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # slow to load, so loaded once


def http_client(through_proxies: bool) -> httpx.AsyncClient:
    """A new one for each try:
    a kept connection that the receiver has closed would make the outcome unknown.
    """
    return httpx.AsyncClient(
        verify=_trust(),
        trust_env=through_proxies,
        timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        headers={"Accept-Encoding": "identity", "User-Agent": "aura-cortex"},
    )


async def first_bytes(response: httpx.Response, most: int) -> bytes:
    """Stops reading soon after `most`, so a longer result shows that there was more."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > most:
            break
    return bytes(body)
