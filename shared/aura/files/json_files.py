"""JSON and JSON Lines: signals, chats, or the rows of a table. Lists are read an element at a time."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from decimal import Decimal
from functools import partial
from typing import Any, TextIO

import ijson

from aura.domain.files import MAX_COLUMNS
from aura.domain.inputs import MAX_NESTING, read_json
from aura.domain.signals import SignalInput
from aura.errors import Invalid
from aura.files import documents, telegram
from aura.files.cells import Exact
from aura.files.dialogues import dialogue, is_message
from aura.files.encodings import lines_of
from aura.files.findings import Findings, Format, FoundSignal, ReadFailure, Source, Where, content_id
from aura.files.tables import Grid, Line, tables

Records = Callable[[], Iterator[tuple[int, Any]]]


class _Utf8:
    def __init__(self, file: TextIO) -> None:
        self._file = file

    def read(self, size: int) -> bytes:
        return self._file.read(size).encode(errors="replace")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return read_json(str(value)) if isinstance(value, Decimal) else value


def _outline(file: TextIO) -> tuple[dict[str, Any], list[str]]:
    """The plain values outside lists of objects, by their paths; and the outermost such lists."""
    heading, lists, open_ = dict[str, Any](), list[str](), list[str]()
    for path, event, value in ijson.parse(_Utf8(file)):
        if event in ("start_map", "start_array"):
            if event == "start_map" and open_[-1:] == ["start_array"] and open_.count("start_array") == 1:
                lists += [path] * (path not in lists[-1:])
            open_.append(event)
            if len(open_) > MAX_NESTING:
                raise Invalid(f"it is nested deeper than {MAX_NESTING} levels")
        elif event in ("end_map", "end_array"):
            open_.pop()
        elif event == "map_key":
            heading |= {value: None} if open_ == ["start_map"] else {}
        elif "start_array" not in open_ and open_:
            heading[path] = _plain(value)
        elif open_.count("start_array") == 1 and open_[-1] == "start_array" != open_[0]:
            key = path.removesuffix(".item")
            heading[key] = [*(heading.get(key) or ()), _plain(value)]
        if max(len(heading), len(lists)) > MAX_COLUMNS:
            raise Invalid(f"its outermost object has over {MAX_COLUMNS:,} keys; write the records as a list")
    return heading, lists


def json_file(source: Source) -> Findings:
    if source.letter:
        yield from documents.text(source)
        return
    encoding = source.encoding

    def under(path: str) -> Iterator[tuple[int, Any]]:
        with source.path.open(encoding=encoding) as file:
            yield from enumerate(map(_plain, ijson.items(_Utf8(file), path)), 1)

    try:
        with source.path.open(encoding=encoding) as file:
            heading, lists = _outline(file)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        if "trailing garbage" in str(error) and isinstance(next(_lines(source, encoding))[1], dict):
            yield from json_lines(source)
            return
        raise Invalid(f"not valid JSON: {' '.join(str(error).split())[:160]}") from None
    rest = {key: value for key, value in heading.items() if value is not None}
    first = next(under("messages.item"))[1] if "messages.item" in lists else None
    if "chats.list.item" in lists:
        yield Format("Telegram")
        for _, chat in (each for path in ("chats", "left_chats") for each in under(f"{path}.list.item")):
            yield from telegram.messages(source, chat, chat.get("messages", ()))
    elif isinstance(first, dict) and {"id", "date", "type"} <= first.keys() and _is_telegram(first):
        yield Format("Telegram")
        yield from telegram.messages(source, heading, (each for _, each in under("messages.item")))
    elif is_message(first):
        yield from _records(source, partial(under, "messages.item"), "row")
    elif heading and (not lists or _is_signal({key.partition(".")[0]: None for key in heading})):
        yield from _records(source, partial(under, ""), "row")
    elif len(lists) == 1 and (not rest or not _is_row(next(under(lists[0]))[1])):
        yield from _records(source, partial(under, lists[0]), "row")
    elif lists:
        yield Format("JSON records")
        sheets = (
            _grid(source.at(sheet=each.removesuffix(".item")), partial(under, each), "row") for each in lists
        )
        around = [_grid(source.where, lambda: iter([(1, rest)]), "row")] if rest else []
        yield from tables(source, [*sheets, *around])
    else:
        raise Invalid("it holds no object: expected signals, messages or records")


def _is_telegram(message: dict[str, Any]) -> bool:
    return "role" not in message and not message.keys().isdisjoint(("text", "from_id", "actor_id"))


def _lines(source: Source, encoding: str) -> Iterator[tuple[int, Any]]:
    with source.path.open(encoding=encoding) as file:
        for number, line in enumerate(lines_of(file), 1):
            if line := line.strip().lstrip("\ufeff"):
                try:
                    yield number, read_json(line)
                except Invalid as error:
                    yield number, error


def json_lines(source: Source) -> Findings:
    encoding = source.encoding
    with source.path.open(encoding=encoding) as file:
        opening = file.read(1000).split()
    if not opening:
        raise Invalid("it is empty")
    if source.letter:  # a stranger's file must not choose its own origin
        return documents.text(source)
    if opening[0].startswith("["):
        return json_file(source)
    return _records(source, partial(_lines, source, encoding), "line")


def _is_signal(record: dict[str, Any]) -> bool:
    return "claims" in record or ("text" in record and record.keys() <= SignalInput.model_fields.keys())


def _is_row(record: Any) -> bool:
    return isinstance(record, dict) and not (_is_signal(record) or is_message(record) or "messages" in record)


def _records(source: Source, records: Records, unit: str) -> Findings:
    first = next((each for _, each in records() if isinstance(each, dict)), None)
    if first is None or _is_signal(first):
        yield Format("signals in JSON")
        yield from _signals(source, records, unit)
    elif is_message(first):
        yield Format("a message list")
        unit = "message" if unit == "row" else unit
        yield from dialogue(source, ((source.at(**{unit: number}), each) for number, each in records()))
    elif isinstance(first.get("messages"), list) and any(map(is_message, first["messages"])):
        yield Format("message lists")
        for number, record in records():
            where = source.at(**{unit: number})
            if isinstance(record, dict) and isinstance(said := record.get("messages"), list):
                yield from dialogue(
                    source, ((where | {"message": n}, each) for n, each in enumerate(said, 1))
                )
            else:
                yield ReadFailure(where, _fault(record) or "it has no list of messages")
    else:
        yield Format("JSON records")
        yield from tables(source, [_grid(source.where, records, unit)])


def _fault(record: object) -> str | None:
    if isinstance(record, Invalid):
        return record.detail
    return None if isinstance(record, dict) else "expected a JSON object"


def _signals(source: Source, records: Records, unit: str) -> Findings:
    with closing(sqlite3.connect("")) as seen:  # on disk, so that memory stays flat
        seen.execute("CREATE TABLE seen (content text PRIMARY KEY, times int) WITHOUT ROWID")
        for number, signal in records():
            where = source.at(**{unit: number})
            if fault := _fault(signal):
                yield ReadFailure(where, fault)
                continue
            signal["origin"] = signal.get("origin") or source.options.origin
            if unnamed := signal.get("id") is None:
                # The same line twice in a file is two messages.
                (times,) = seen.execute(
                    "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 "
                    "RETURNING times",
                    [content := content_id(signal)],
                ).fetchone()
                signal["id"] = f"line-{content}-{times}"
            yield FoundSignal(where, signal, unnamed)


def _flat(record: dict[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and value.keys() == {"amount", "currency"}:
            yield above + key, f"{value['amount']} {value['currency']}"
        elif isinstance(value, dict):
            yield from _flat(value, f"{above}{key}.")
        else:
            yield above + key, _cell(value)


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and not any(isinstance(each, dict | list) for each in value):
        return ", ".join(map(_cell, value))
    text = json.dumps(value, ensure_ascii=False)
    return text if isinstance(value, bool | list) else Exact(text)


def _grid(where: Where, records: Records, unit: str) -> Grid:
    def lines() -> Iterator[Line]:
        keys: dict[str, None] = {}
        for _, record in records():
            keys |= {} if _fault(record) else dict.fromkeys(dict(_flat(record)))
            if len(keys) > MAX_COLUMNS:
                break
        yield Line(0, list(keys))
        for number, record in records():
            cells = {} if (fault := _fault(record)) else dict(_flat(record))
            yield Line(number, [cells.get(key, "") for key in keys], fault)

    return Grid(where, lines(), unit, header_first=True, decimal=".")
