"""A backup is one tar file: a manifest, the secrets, and JetStream's copy of each stream that matters."""

import hashlib
import io
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, ValidationError

from aura.core import Core
from aura.domain.events.base import ERASURES, TRUST
from aura.errors import Conflict, Invalid
from aura.log import layout
from aura.log.envelope import FORMAT
from aura.log.snapshots import copy_out
from aura_services.admin.atomic_files import replacing
from aura_services.admin.installation import RootSecrets

# In this order, each copy has all that the ones before it point to.
STREAMS = (layout.SIGNALS, layout.MARKS, layout.LOG, layout.KEYS, layout.OBJECTS)
MANIFEST = "manifest.json"
TRIES = 5


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    made_at: datetime
    root: RootSecrets
    streams: dict[str, dict[str, Any]] = {}
    sha256: dict[str, str] = {}

    @property
    def position(self) -> int:
        return int(self.streams[layout.LOG]["state"]["last_seq"])


def _add(archive: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = file.seek(0, io.SEEK_END), 0o600
    file.seek(0)
    archive.addfile(member, file)


def _sha256(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


async def back_up(core: Core, root: RootSecrets, path: Path) -> Manifest:
    """Of a running installation."""

    async def last_erasure() -> object:
        """A move, too, destroys keys."""
        return [await core.broker.last(layout.LOG, f"aura.log.*.*.{topic}") for topic in (ERASURES, TRUST)]

    with replacing(path) as file:
        for _ in range(TRIES):
            manifest, before = Manifest(format=FORMAT, made_at=core.now(), root=root), await last_erasure()
            file.seek(0)
            file.truncate()
            with tarfile.open(fileobj=file, mode="w") as archive:
                for stream in STREAMS:
                    with tempfile.TemporaryFile(dir=path.parent) as copy:
                        manifest.streams[stream] = await copy_out(
                            await core.broker.holding(stream), stream, copy
                        )
                        manifest.sha256[stream] = _sha256(copy)
                        _add(archive, stream, copy)
                _add(archive, MANIFEST, io.BytesIO(manifest.model_dump_json().encode()))
            # Otherwise the copy might lack a key, and also the erasure that explains it.
            if await last_erasure() == before:
                return manifest
        raise Conflict(f"something was erased during each of {TRIES} tries; back up at a quieter time")


@contextmanager
def opened(path: Path) -> Iterator[tuple[Manifest, dict[str, IO[bytes]]]]:
    """Checked whole before anything is done with it."""
    with path.open("rb") as file:
        try:
            archive = tarfile.TarFile(fileobj=file)
            files = {each.name: found for each in archive if (found := archive.extractfile(each))}
            text = files[MANIFEST].read()
            if (version := _Versioned.model_validate_json(text).format) > FORMAT:
                raise Invalid(f"{path} is in format {version} and this code reads {FORMAT}; upgrade it")
            manifest = Manifest.model_validate_json(text)
            for stream in STREAMS:
                if _sha256(files[stream]) != manifest.sha256[stream]:
                    raise Invalid(f"{path} is damaged: its copy of {stream} does not match its hash")
                files[stream].seek(0)
        except (tarfile.TarError, KeyError, ValidationError):
            raise Invalid(f"{path} is not a whole file that `aura backup` wrote") from None
        yield manifest, files
