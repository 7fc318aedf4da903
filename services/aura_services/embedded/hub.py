"""Files from the model hub, through `huggingface_hub`. Errors are clauses; the caller names the model."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

import huggingface_hub
from huggingface_hub import constants

from aura.errors import Unavailable

# Not through the environment, which the client reads only once, on whichever import comes first.
constants.HF_HUB_DISABLE_TELEMETRY = True
constants.HF_HUB_DISABLE_XET = True  # Xet keeps files of its own outside AURA_CACHE


class NotOnHub(Unavailable):
    """The hub has no such file, or none for us."""


@dataclass(frozen=True)
class HubFile:
    repo: str
    name: str
    size_bytes: int
    sha256: str | None

    def download(self, target: Path, advance: Callable[[int], None] = lambda count: None) -> Path:
        """Write the file to `target`, and leave nothing else behind. `advance` is told of bytes received."""
        bar: Any = lambda **_: nullcontext(SimpleNamespace(update=advance))  # noqa: E731
        with TemporaryDirectory(dir=target.parent) as folder:  # the client adds its own records to it
            try:
                path = huggingface_hub.hf_hub_download(
                    self.repo, self.name, local_dir=folder, endpoint=_endpoint(), token=False, tqdm_class=bar
                )
            except Exception as error:  # which HTTP library raises it depends on the client's version
                if isinstance(error, OSError) and error.errno:  # our disk, not the hub
                    raise
                raise Unavailable(f"the download of {self.name} failed: {_explain(error)}") from error
            self._verify(Path(path))
            return Path(path).replace(target)

    def _verify(self, path: Path) -> None:
        """The client checks only the size."""
        with path.open("rb") as file:
            if self.sha256 and hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                raise Unavailable(f"{self.name} arrived damaged: its checksum is not the hub's")


def find(repo: str, name: str) -> HubFile:
    url = huggingface_hub.hf_hub_url(repo, name, endpoint=_endpoint())
    try:
        about = huggingface_hub.get_hf_file_metadata(url, token=False, timeout=30)
    except Exception as error:
        absent = _status(error) in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
        raise (NotOnHub if absent else Unavailable)(_explain(error)) from error
    if not about.size:
        raise Unavailable(f"{urlsplit(url).netloc} gave no size for {name}")
    # Only large files are tagged with their SHA-256.
    sha256 = about.etag if re.fullmatch(r"[0-9a-f]{64}", about.etag or "") else None
    return HubFile(repo, name, about.size, sha256)


def _endpoint() -> str:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or constants.ENDPOINT


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _explain(error: Exception) -> str:
    host, status = urlsplit(_endpoint()).netloc, _status(error)
    return f"{host} refused it (HTTP {status})" if status else f"{host} could not be reached ({error})"
