"""A dry run's first rows of each table, as they stand and as they will be read."""

from contextlib import suppress
from typing import Any

from aura.api import Column, FileReport, Place, PreviewRow, TablePreview
from aura.domain.knowledge.values import ValueType, parse_value
from aura.errors import Invalid
from aura.files.findings import Finding, FoundSignal, FoundTable, Rows, TableOpening, Where
from aura.language.text import clean, clean_json, normal

MAX_PREVIEWS = 20


def _as_read(value: Any, kind: ValueType) -> Any:
    said = value["name"] if kind == "entity" else value
    with suppress(Invalid):  # the import reports it
        return parse_value(said, kind).data
    return said


class Previews:
    def __init__(self, report: FileReport, declared: set[str]) -> None:
        self._report, self._declared = report, declared
        self._shown: TablePreview | None = None
        self._table: FoundTable | None = None
        self._rows: list[tuple[Where, PreviewRow]] = []

    def see(self, found: Finding) -> None:
        match found:
            case TableOpening():
                self._open(found)
            case FoundTable() if self._shown and found.map:
                self._table, self._shown.map = found, found.map.model_dump(mode="json", exclude_defaults=True)
                self._shown.columns = [
                    Column(**each._asdict(), declared_now=normal(each.predicate) not in self._declared)
                    for each in found.columns
                ]
            case Rows() if self._table:
                for item in found.items:
                    for row in (row for where, row in self._rows if where == item.where):
                        _fill(row, item, self._table)

    def _place(self, where: Where) -> Place:
        return Place.model_validate({"name": self._report.name, **clean_json(where)})

    def _open(self, opening: TableOpening) -> None:
        self._shown, self._table = None, None
        if len(self._report.previews) == MAX_PREVIEWS:
            self._report.more_tables += 1
            return
        self._rows = [
            (where, PreviewRow(place=self._place(where), cells=list(map(clean, cells))))
            for where, cells in opening.rows
        ]
        self._shown = TablePreview(
            place=self._place(opening.where),
            headers=list(map(clean, opening.headers)),
            rows=[row for _, row in self._rows],
            map=opening.map and opening.map.model_dump(mode="json", exclude_defaults=True),
        )
        self._report.previews.append(self._shown)


def _fill(row: PreviewRow, item: FoundSignal, table: FoundTable) -> None:
    for claim in clean_json(item.signal["claims"]):
        row.subject, row.valid_from, row.valid_to = (
            claim["subject"]["name"],
            claim["valid_from"],
            claim["valid_to"],
        )
        for column in table.columns:
            if column.predicate == claim["predicate"] and claim["quote"].startswith(f"{column.header}: "):
                row.values[column.header] = _as_read(claim["value"], column.type)
