"""Files, and the report of an import."""

from datetime import datetime
from typing import Any

from aura.api.base import Answer, Place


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


class Failure(Answer):
    place: Place
    cause: str


class Notice(Answer):
    place: Place
    text: str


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
    position: int = 0
