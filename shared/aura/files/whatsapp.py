"""WhatsApp exports, from Android and iOS."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import NamedTuple, TextIO

from aura.domain.files import DateOrder
from aura.errors import Invalid
from aura.files.encodings import lines_of, share_read
from aura.files.file_dates import DayOrder, Digits, clock_of, day_of
from aura.files.findings import (
    Findings,
    Format,
    FoundSignal,
    ReadFailure,
    ReadProgress,
    Source,
    content_id,
    label,
)

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2068\u2069\ufeff"
_STAMP = r"([\d./-]{5,11}),?\s(\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?)"
_OPENING = re.compile(rf"[{_DIRECTION_MARKS}]*(?:\[{_STAMP}\]\s|{_STAMP}\s[-–]\s)")
_NO_WORDS = re.compile(
    r"<[^<>]*(omitted|attached|медиа|прикреплено)[^<>]*>|null|This message was deleted"
    r"|You deleted this message|Данное сообщение удалено|Вы удалили данное сообщение",
    re.IGNORECASE,
)
# iOS puts a direction sign before its notices, and before its stand-ins for pictures.
_APPS_OWN = re.compile(
    r"\u200e(<[^<>\n]*>|.*(omitted|отсутствует|end-to-end encrypted|сквозным шифрованием).*)"
)
_EDITED = re.compile(r"\s*<(This message was edited|Сообщение изменено)>$")
_UNMARKED = dict.fromkeys(map(ord, _DIRECTION_MARKS))


class Message(NamedTuple):
    line: int
    day: str
    clock: time
    rest: str


def _opened(line: str, number: int) -> Message | None:
    if not (found := _OPENING.match(line)):
        return None
    day, clock = found[1] or found[3], clock_of(found[2] or found[4])
    return Message(number, day, clock, line[found.end() :]) if clock and Digits.of(day) else None


def _messages(file: TextIO) -> Iterator[tuple[Message, Digits]]:
    def whole(message: Message, more: list[str]) -> tuple[Message, Digits]:
        digits = Digits.of(message.day)
        assert digits
        return message._replace(rest="".join([message.rest, *more])), digits

    last, more, style = None, list[str](), None
    for number, line in enumerate(lines_of(file), 1):
        # A message pasted into another has the other system's stamp.
        bracketed = line.lstrip(_DIRECTION_MARKS).startswith("[")
        if style in (None, bracketed) and (opened := _opened(line, number)):
            style = bracketed
            if last:
                yield whole(last, more)
            last, more = opened, []
        else:
            more.append(line)
    if last:
        yield whole(last, more)


def is_chat(source: Source, encoding: str) -> bool:
    """A diary has stamps too, but no speakers."""
    with source.path.open(encoding=encoding) as file:
        lines = [_opened(line, 0) for line in file.read(20_000).strip().split("\n")]
    stamped = list(filter(None, lines))
    return bool(lines[0]) and 3 * sum(": " in each.rest[:80] for each in stamped) >= len(stamped)


def _order(file: TextIO) -> DateOrder | None:
    """A chat runs forwards, so an order in which it steps back by more than a day does not fit."""
    order, latest = DayOrder(), dict[DateOrder, date]()
    forwards: set[DateOrder] = {"dmy", "mdy", "ymd"}
    for message, digits in _messages(file):
        order.see(digits, message.day, message.line)
        for name, day in digits.readings().items():
            if (latest.get(name, day) - day).days > 1:
                forwards.discard(name)
            latest[name] = day
    return order.settled("line", forwards)


def chat(source: Source, encoding: str) -> Findings:
    yield Format(f"WhatsApp in {encoding}")
    with source.path.open(encoding=encoding) as file:
        order = source.options.date_order or _order(file)
        file.seek(0)
        thread, today, seen = None, None, Counter[str]()
        for number, (message, digits) in enumerate(_messages(file), 1):
            where = source.at(message=number, line=message.line)
            speaker, colon, said = message.rest.partition(": ")
            text = _EDITED.sub("", _APPS_OWN.sub("", said).translate(_UNMARKED).strip())
            if not colon or "\n" in speaker or not text or _NO_WORDS.fullmatch(text):
                continue
            if not (day := day_of(digits, order)):
                yield ReadFailure(
                    where, f"{message.day} is no date{f' in the order {order}' if order else ''}"
                )
                continue
            if day != today:
                today, seen = day, Counter()
            speaker = label(speaker.translate(_UNMARKED).strip("~ \u202f")) or "?"
            name = content_id(str(day), f"{message.clock:%H:%M}", speaker, text)
            seen[name] += 1
            thread = thread or f"whatsapp:{name[:12]}"
            signal = {
                "id": f"whatsapp-{name}-{seen[name]}",
                "origin": f"whatsapp:{speaker}",
                "occurred_at": datetime.combine(day, message.clock, source.zone).isoformat(),
                "thread": thread,
                "speaker": speaker,
                "echo": False,
                "text": text,
            }
            yield FoundSignal(where, signal)
            if number % 200 == 0:
                yield ReadProgress(share_read(file))
    if today is None:
        raise Invalid("it is a chat with no message that can be read")
