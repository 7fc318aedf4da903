"""ZIP archives. No name in one is ever used as a path."""

import posixpath
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile, ZipFile, ZipInfo
from zlib import error as ZlibError

from pydantic import TypeAdapter

from aura.domain.files import MAX_MAP_CHARACTERS, MAX_MEMBERS, MAX_UNPACKED_BYTES, ReadOptions, size_text
from aura.domain.inputs import validated
from aura.errors import Invalid
from aura.files.findings import Findings, Format, ReadFailure, ReadProgress, Source
from aura.files.kinds import MAP_NAME, is_document, is_litter

_HAS_PASSWORD, _NAMED_IN_UTF8 = 0x1, 0x800


def require_bounded(members: Sequence[ZipInfo], most_bytes: int = MAX_UNPACKED_BYTES) -> None:
    """By the stated sizes, beyond which `zipfile` never reads."""
    if len(members) > MAX_MEMBERS:
        raise Invalid(f"it holds over {MAX_MEMBERS:,} files; split it")
    if sum(each.file_size for each in members) > most_bytes:
        raise Invalid(f"it unpacks to over {size_text(most_bytes)}; split it")


def _name_of(member: ZipInfo) -> str:
    """With no flag, a name is in UTF-8 on a Mac and in the DOS code page on a Russian Windows."""
    name = member.filename.replace("\\", "/")
    if member.flag_bits & _NAMED_IN_UTF8:
        return name
    raw = name.encode("cp437", errors="replace")
    with suppress(UnicodeDecodeError):
        return raw.decode()
    return raw.decode("cp866")


def _with_nearest_map(inner: Source, name: str, package: ZipFile, maps: Mapping[str, ZipInfo]) -> Source:
    """A stranger's attachment does not choose how it is read, and --subject overrules a mapping."""
    folders = [folder for folder in maps if not folder or name.startswith(f"{folder}/")]
    if not folders or inner.letter or inner.options.subject:
        return inner
    with package.open(maps[max(folders, key=len)]) as file:
        data = file.read(4 * MAX_MAP_CHARACTERS)
    try:
        options = validated(
            TypeAdapter(ReadOptions), inner.options.model_dump() | {"map": data.decode("utf-8-sig")}
        )
    except UnicodeDecodeError:
        raise Invalid(f"{MAP_NAME} is not UTF-8; save it as UTF-8") from None
    return replace(inner, options=options)


def archive(source: Source) -> Findings:
    yield Format("ZIP")
    with ZipFile(source.path) as package:
        require_bounded(package.infolist())
        members = sorted(package.infolist(), key=lambda each: (each.date_time, each.filename))
        maps = {
            posixpath.dirname(name): each
            for each in members
            if posixpath.basename(name := _name_of(each)) == MAP_NAME
        }
        for number, member in enumerate(members):
            yield ReadProgress(number / len(members))
            name, modified = _name_of(member), source.modified
            if (
                member.is_dir()
                or posixpath.basename(name) == MAP_NAME
                or any(is_litter(part) for part in name.split("/") if part.strip("."))
            ):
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
                        inner = _with_nearest_map(inner, name, package, maps)
                        with package.open(member) as packed:
                            shutil.copyfileobj(packed, copy)
                except Invalid as error:
                    yield ReadFailure(inner.where, error.detail)
                    continue
                except (BadZipFile, ZlibError, NotImplementedError) as error:
                    yield ReadFailure(inner.where, f"it cannot be unpacked: {error}")
                    continue
                copy.flush()
                yield inner
