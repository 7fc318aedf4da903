"""Files as signals. Ids come from content, so reading a file again, or a copy of it, adds nothing."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from aura.domain.errors import Invalid
from aura.domain.inputs import read_json, validated
from aura.domain.signals import SIGNAL
from aura.domain.text import canonical, clean
from aura.readers.encodings import decoded

MAX_FILE_BYTES = 256 * 2**20


class Read(NamedTuple):
    place: str
    signal: dict[str, Any]
    named_by_content: bool


class Unread(NamedTuple):
    place: str
    cause: str


def _content_id(*parts: object) -> str:
    return hashlib.sha256(clean(canonical(parts)).encode()).hexdigest()[:20]


def _document(path: Path, text: str, origin: str | None) -> Iterator[Read | Unread]:
    if not (text := text.strip()):
        raise Invalid("it is empty")
    signal = {
        "id": f"file-{_content_id(origin, text)}",
        "origin": origin,
        "text": text,
        "metadata": {"file": clean(path.name)},
    }
    yield Read(str(path), signal, named_by_content=True)


def _json_lines(path: Path, text: str, origin: str | None) -> Iterator[Read | Unread]:
    if not text.strip():
        raise Invalid("it is empty")
    if text.lstrip().startswith("["):
        raise Invalid(
            "it holds a JSON array; JSON Lines has one signal on each line, with no brackets or commas"
        )
    seen = Counter[str]()
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        try:
            signal = read_json(line)
            validated(SIGNAL, signal)
        except Invalid as error:
            yield Unread(f"{path}:{number}", error.detail)
            continue
        signal["origin"], unnamed = signal.get("origin") or origin, signal.get("id") is None
        if unnamed:
            # The same line twice in a file is two messages.
            seen[content := _content_id(signal)] += 1
            signal["id"] = f"line-{content}-{seen[content]}"
        yield Read(f"{path}:{number}", signal, unnamed)


_READERS: dict[str, Callable[[Path, str, str | None], Iterator[Read | Unread]]] = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown"), _document),
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
}


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            found = (each for each in path.rglob("*") if not each.is_dir())
            yield from sorted(
                each
                for each in found
                if not any(part.startswith(".") for part in each.relative_to(path).parts)
            )
        else:
            yield path


def read_file(path: Path, origin: str | None) -> Iterator[Read | Unread]:
    try:
        size, reader = path.stat().st_size, _READERS.get(path.suffix.lower())
        if reader is None:
            raise Invalid(f"this kind of file is not read; those that are end in {', '.join(_READERS)}")
        if size > MAX_FILE_BYTES:
            raise Invalid(f"it is over {MAX_FILE_BYTES // 2**20} MiB; split it")
        yield from reader(path, decoded(path.read_bytes()), origin)
    except Invalid as error:
        yield Unread(str(path), error.detail)
    except OSError as error:
        yield Unread(str(path), error.strerror or str(error))
