"""What a reader is given, and what it finds."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from aura.domain.files import MAX_WHOLE_BYTES, ReadOptions, RememberedTable, TableMap, size_text
from aura.domain.knowledge.values import ValueType
from aura.errors import Invalid, Unavailable
from aura.language.text import clean, shortened
from aura.language.text import content_id as content_id

Where = dict[str, Any]  # fields of a Place


class FoundSignal(NamedTuple):
    where: Where
    signal: dict[str, Any]
    named_by_content: bool = True


class ReadFailure(NamedTuple):
    where: Where
    cause: str


class FileNotice(NamedTuple):
    where: Where
    text: str


class Format(NamedTuple):
    name: str


class ReadProgress(NamedTuple):
    share: float


class FoundColumn(NamedTuple):
    header: str
    predicate: str
    type: ValueType
    cardinality: Literal["one", "many", "each"]
    description: str | None


class FoundTable(NamedTuple):
    """The `Rows` that follow are of this table."""

    where: Where
    name: str
    modified: datetime
    origin: str | None
    subject: str
    headers: list[str]
    columns: list[FoundColumn]
    map: TableMap | None = None  # to remember: how it was read, with the day order and mark that were settled


class TableOpening(NamedTuple):
    """For a preview: a table's headers and first rows, before anything else of it."""

    where: Where
    headers: list[str]
    rows: list[tuple[Where, list[str]]]
    map: TableMap | None


class Rows(NamedTuple):
    """All that a table says of one subject from one date. Their signals lack an id, origin and time."""

    items: list[FoundSignal]
    alone: bool  # the table has no other date for the subject


def _tesseract_on_path() -> Path:
    if not (found := shutil.which("tesseract")):
        raise Unavailable("there is no tesseract on the PATH")
    return Path(found)


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    address: str  # tells it from files of the same name elsewhere
    modified: datetime
    options: ReadOptions
    zone: ZoneInfo
    types: Mapping[str, ValueType]  # of the declared predicates
    where: Where = field(default_factory=dict)
    letter: dict[str, Any] | None = None  # of an attachment: its letter's origin, time, speaker and thread
    remembered: Sequence[RememberedTable] = ()  # the latest first
    tesseract: Callable[[], Path] = _tesseract_on_path  # asked at first need
    declared_charset: str | None = None  # of an attachment
    previewed: bool = False  # whether each table's opening is wanted
    encoding: str = "utf-8"  # of a kind that is text throughout, once it is settled

    def at(self, **more: object) -> Where:
        return self.where | more

    def inner(self, path: Path, name: str, **changes: Any) -> Self:
        name = clean(name)
        part = f"{self.where['part']}/{name}" if "part" in self.where else name
        where = self.at(**changes.pop("where", {}), part=part)
        own = name.replace("\\", "/").rpartition("/")[2]
        return replace(self, path=path, name=own, address=f"{self.address}/{name}", where=where, **changes)

    def whole(self) -> bytes:
        self.require_modest()
        return self.path.read_bytes()

    def require_modest(self) -> None:
        if self.path.stat().st_size > MAX_WHOLE_BYTES:
            raise Invalid(f"it is over {size_text(MAX_WHOLE_BYTES)}, the limit for its format; split it")


# A Source among the findings is a file inside this one, to be read in its turn.
Finding = FoundSignal | ReadFailure | FileNotice | Format | ReadProgress | TableOpening | FoundTable | Rows
Findings = Iterator[Finding | Source]


def label(text: object) -> str:
    """Fit to be a speaker, an origin or a thread."""
    return shortened(" ".join(str(text).split()), 200)
