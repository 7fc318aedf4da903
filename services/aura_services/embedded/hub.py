"""Files from the model hub, read as streams so that weights are converted while they arrive."""

import hashlib
import os
import re
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import httpx

from aura.errors import Unavailable

_CHUNK_BYTES = 2**20
_ATTEMPTS_WITHOUT_PROGRESS = 4
_SILENCE_SECONDS = 120


class NotOnHub(Unavailable):
    """The hub has no such file, or none for us."""


@dataclass(frozen=True)
class HubFile:
    title: str
    url: str
    size: int
    sha256: str | None
    token: str | None = field(repr=False)

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def chunks(self) -> Generator[bytes, None, None]:
        """The whole file, resumed where a connection breaks. Raises at the end if it came damaged."""
        digest, received, attempts = hashlib.sha256(), 0, 0
        while received < self.size:
            cause = "the connection closed early"
            try:
                for chunk in self._chunks_from(received):
                    digest.update(chunk)
                    received, attempts = received + len(chunk), 0
                    yield chunk
            except (OSError, HTTPException) as error:
                cause = str(error) or type(error).__name__
            if received < self.size:
                if (attempts := attempts + 1) >= _ATTEMPTS_WITHOUT_PROGRESS:
                    raise Unavailable(f"the download of {self.title} broke off ({cause})")
                time.sleep(attempts - 1)
        if self.sha256 and digest.hexdigest() != self.sha256:
            raise Unavailable(f"{self.title} arrived damaged: its checksum is not the hub's")

    def _chunks_from(self, offset: int) -> Generator[bytes, None, None]:
        request = Request(self.url, headers={"Range": f"bytes={offset}-"} if offset else {})
        request.add_header("User-Agent", "aura-cortex")
        if self.token:  # for the hub alone, not for the storage host that it redirects to
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        # urllib spends much less processor time on a gigabyte than httpx, whose certificates we keep.
        with urlopen(request, timeout=_SILENCE_SECONDS, context=httpx.create_ssl_context()) as reply:
            if offset and reply.status != HTTPStatus.PARTIAL_CONTENT:
                raise Unavailable(f"the download of {self.title} broke off, and the hub cannot resume it")
            while chunk := reply.read(_CHUNK_BYTES):
                yield chunk


def find(repo: str, filename: str) -> HubFile:
    """Look a file up, honouring the hub client's own settings, such as HF_ENDPOINT and HF_TOKEN."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read once, on import
    import huggingface_hub

    url = huggingface_hub.hf_hub_url(repo, filename, endpoint=os.environ.get("HF_ENDPOINT"))
    host = urlsplit(url).netloc
    try:
        about = huggingface_hub.get_hf_file_metadata(url, timeout=30)
    except Exception as error:  # which HTTP library raises it depends on the client's version
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"refused it (HTTP {status})" if status else f"could not be reached ({error})"
        absent = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
        raise (NotOnHub if absent else Unavailable)(f"{host} {cause}") from error
    if not about.size:
        raise Unavailable(f"{host} gave no size for {filename}")
    # Only large files are tagged with their SHA-256.
    sha256 = about.etag if re.fullmatch(r"[0-9a-f]{64}", about.etag or "") else None
    return HubFile(f"{repo}/{filename}", url, about.size, sha256, huggingface_hub.get_token())
