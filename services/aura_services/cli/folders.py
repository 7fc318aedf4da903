"""The files under some paths, once or as they change."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aura.files.file_dates import date_in_name
from aura.files.kinds import MAP_NAME, is_document, is_litter

WATCH_SECONDS = 1.0


class FoundFile(NamedTuple):
    path: Path
    map: Path | None = None  # the nearest mapping file in the folder that was named
    skipped: bool = False


def _walk(folder: Path, mapping: Path | None, above: frozenset[Path]) -> Iterator[FoundFile]:
    if (real := folder.resolve()) in above:  # a link leads back
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield FoundFile(folder)  # opening it gives the cause
        return
    mapping = folder / MAP_NAME if folder / MAP_NAME in entries else mapping
    for path in entries:
        if is_litter(path.name) or path == mapping:
            continue
        if path.is_dir():
            yield from _walk(path, mapping, above | {real})
        else:
            yield FoundFile(path, mapping, skipped=not is_document(path.name))


def _state(path: Path | None) -> tuple[int, int]:
    with suppress(OSError):
        if path:
            stat = os.stat(path)  # noqa: PTH116
            return stat.st_mtime_ns, stat.st_size
    return 0, 0


def _age(found: FoundFile) -> str:
    return date_in_name(found.path.name) or time.strftime(
        "%F %T", time.gmtime(_state(found.path)[0] // 10**9)
    )


def files_under(paths: Sequence[Path]) -> list[FoundFile]:
    """A folder's oldest file comes first, so that each export revises the one before it."""
    found = []
    for path in paths:
        if path.is_dir():
            found += sorted(
                _walk(path, None, frozenset()), key=lambda each: (_age(each), _state(each.path)[0])
            )
        else:
            beside = path.with_name(MAP_NAME)
            found.append(FoundFile(path, beside if beside.is_file() else None))
    return found


class FolderWatch:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._seen: dict[FoundFile, object] = {}
        self._read: dict[FoundFile, object] = {}

    def changed(self) -> list[FoundFile]:
        """Waits for files that are new or changed, and have stopped growing."""
        while True:
            before = self._seen
            self._seen = {each: (_state(each.path), _state(each.map)) for each in files_under(self._paths)}
            settled = [
                each for each, now in self._seen.items() if now == before.get(each) != self._read.get(each)
            ]
            if settled:
                return settled
            time.sleep(WATCH_SECONDS)

    def done(self, files: Sequence[FoundFile]) -> None:
        self._read |= {each: self._seen[each] for each in files}
