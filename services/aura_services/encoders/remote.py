"""An embedder behind an OpenAI-compatible endpoint."""

from collections.abc import Callable, Sequence
from http import HTTPStatus

import httpx
import numpy as np
from numpy.typing import NDArray

from aura.errors import Invalid, Unavailable
from aura_services.encoders.embedding import TextEmbedder

REQUESTS_AT_ONCE = 4
TIMEOUT_SECONDS = 60
_BAD_TEXT = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_HARMLESS_TEXT = "text"


class _TextRefused(Unavailable):
    pass


def embedder(url: str, model: str, key: Callable[[], str | None], prefixes: tuple[str, str]) -> TextEmbedder:
    http = httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS)

    def asked(texts: Sequence[str]) -> NDArray[np.float32]:
        try:
            headers = {"Authorization": f"Bearer {token}"} if (token := key()) else {}
            reply = http.post(
                "embeddings", json={"model": model, "input": texts, **encoding}, headers=headers
            )
        except Invalid as error:
            raise Unavailable(error.detail) from None
        except httpx.HTTPError as error:
            raise Unavailable(f"the embedder did not answer: {error or type(error).__name__}") from None
        if not reply.is_success:
            # Not its body, which may quote the text: an erasure cannot reach a log file.
            failure = _TextRefused if reply.status_code in _BAD_TEXT else Unavailable
            raise failure(f"the embedder answered HTTP {reply.status_code}")
        try:
            found = {each.get("index", n): each["embedding"] for n, each in enumerate(reply.json()["data"])}
            return np.array([found[n] for n in range(len(texts))], np.float32)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Unavailable("the embedder's answer does not hold a vector for each text") from None

    def takes(*texts: str) -> bool:
        try:
            asked(texts)
        except _TextRefused:
            return False
        return True

    # Yandex needs the encoding named, and takes one text at a time. Voyage refuses the encoding's name.
    encoding = {"encoding_format": "float"}
    if not takes(_HARMLESS_TEXT):
        encoding = {}
        asked([_HARMLESS_TEXT])
    one_at_a_time = not takes(_HARMLESS_TEXT, _HARMLESS_TEXT)

    def vectors(texts: Sequence[str]) -> NDArray[np.float32]:
        if one_at_a_time and len(texts) > 1:
            return np.concatenate([vectors([text]) for text in texts])
        try:
            return asked(texts)
        except _TextRefused:
            if len(texts) > 1:
                half = len(texts) // 2
                return np.concatenate([vectors(texts[:half]), vectors(texts[half:])])
            # An endpoint that refuses everything is out of order, and no text is to blame.
            return np.zeros_like(asked([_HARMLESS_TEXT]))

    return TextEmbedder(vectors, f"{url.rstrip('/')} {model}", prefixes, REQUESTS_AT_ONCE)
