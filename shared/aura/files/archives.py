"""ZIP archives. No name in one is ever used as a path."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile, ZipFile, ZipInfo
from zlib import error as ZlibError

from aura.domain.files import MAX_MEMBERS, MAX_UNPACKED_BYTES, size_text
from aura.errors import Invalid
from aura.files.findings import Findings, Format, ReadFailure, ReadProgress, Source
from aura.files.kinds import is_document, is_litter

_HAS_PASSWORD, _NAMED_IN_UTF8 = 0x1, 0x800


def require_bounded(members: Sequence[ZipInfo], most_bytes: int = MAX_UNPACKED_BYTES) -> None:
    """By the stated sizes, beyond which `zipfile` never reads."""
    if len(members) > MAX_MEMBERS:
        raise Invalid(f"it holds over {MAX_MEMBERS:,} files; split it")
    if sum(each.file_size for each in members) > most_bytes:
        raise Invalid(f"it unpacks to over {size_text(most_bytes)}; split it")


def _name_of(member: ZipInfo) -> str:
    """With no flag, a name is in UTF-8 on a Mac and in the DOS code page on a Russian Windows."""
    if member.flag_bits & _NAMED_IN_UTF8:
        return member.filename
    raw = member.filename.encode("cp437", errors="replace")
    with suppress(UnicodeDecodeError):
        return raw.decode()
    return raw.decode("cp866")


def archive(source: Source) -> Findings:
    yield Format("ZIP")
    with ZipFile(source.path) as package:
        require_bounded(package.infolist())
        members = sorted(package.infolist(), key=lambda each: (each.date_time, each.filename))
        for number, member in enumerate(members):
            yield ReadProgress(number / len(members))
            name, modified = _name_of(member), source.modified
            if member.is_dir() or any(is_litter(part) for part in name.split("/") if part.strip(".")):
                continue
            with suppress(ValueError):
                modified = datetime(*member.date_time, tzinfo=source.zone)
            with NamedTemporaryFile(dir=source.path.parent) as copy:
                inner = source.inner(Path(copy.name), name, modified=modified)
                if member.flag_bits & _HAS_PASSWORD:
                    yield ReadFailure(inner.where, "it has a password; unpack it first")
                    continue
                try:
                    if is_document(inner.name):
                        with package.open(member) as packed:
                            shutil.copyfileobj(packed, copy)
                except (BadZipFile, ZlibError, NotImplementedError) as error:
                    yield ReadFailure(inner.where, f"it cannot be unpacked: {error}")
                    continue
                copy.flush()
                yield inner
