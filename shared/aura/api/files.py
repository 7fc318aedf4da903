"""Files, and the report of an import."""

from datetime import datetime
from typing import Any, Literal

from aura.api.base import Answer, Place, Written


class Failure(Answer):
    place: Place
    cause: str
    code: str | None = None


class Notice(Answer):
    place: Place
    text: str
    code: str | None = None


class File(Answer):
    id: str
    name: str | None
    size: int
    sha256: str | None
    sent_by: str
    position: int
    recorded_at: datetime
    erased: bool
    refused: int = 0  # readings of it that wait for a person
    # Of its last import. `unfinished` is still being read or was cut off, and `partial` had failures.
    state: Literal["read", "partial", "failed", "unfinished", "undone"] = "read"
    version: int = 1  # among the files that came under its address
    format: str | None = None
    new: int = 0
    known: int = 0
    claims: int = 0
    failures: int = 0
    failed: list[Failure] = []  # the first 100
    notices: list[Notice] = []
    waiting: int = 0  # texts that the model has yet to read
    parked: int = 0  # texts that it could not read


class Undone(Written):
    retracted: int = 0  # claims
    kept: int = 0  # signals that another file holds too


class Column(Answer):
    header: str
    predicate: str
    type: str
    cardinality: str
    declared_now: bool


class Table(Answer):
    place: Place
    origin: str
    as_of: datetime
    subject: str
    columns: list[Column]


class PreviewRow(Answer):
    """A row as it stands in the file and, if it makes claims, as it will be read."""

    place: Place
    cells: list[str]
    subject: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None
    values: dict[str, Any] = {}  # by header


class TablePreview(Answer):
    place: Place
    headers: list[str]
    rows: list[PreviewRow]  # the first 8
    map: dict[str, Any] | None = None  # none where the rows are kept as text
    columns: list[Column] = []


class FileReport(Answer):
    name: str
    file: str | None = None
    format: str | None = None
    new: int = 0
    known: int = 0
    claims: int = 0
    ticks: int = 0  # about how many the model needs for the new texts
    failures: int = 0
    failed: list[Failure] = []
    notices: list[Notice] = []
    tables: list[Table] = []
    sample: list[dict[str, Any]] = []  # of a dry run: the first new signals
    previews: list[TablePreview] = []  # of a dry run: its first 20 tables
    more_tables: int = 0  # beyond those
    position: int = 0
