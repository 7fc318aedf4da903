"""WhatsApp exports, from Android and iOS."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any, NamedTuple, TextIO

from aura.domain.files import DateOrder
from aura.errors import Invalid
from aura.files.encodings import lines_of, share_read
from aura.files.file_dates import DayOrder, Digits, clock_of, day_of
from aura.files.findings import (
    FileNotice,
    Findings,
    Format,
    FoundSignal,
    ReadFailure,
    ReadProgress,
    Source,
    content_id,
    label,
)
from aura.files.formatting import STRUCK
from aura.files.forwards import NO_AUTHOR, UNKNOWN_AUTHOR
from aura.files.whatsapp_notices import is_notice, tells_of_a_deed

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2068\u2069\ufeff"
_STAMP = r"([\d./-]{5,11}),?\s(\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?)"
_OPENING = re.compile(rf"[{_DIRECTION_MARKS}]*(?:\[{_STAMP}\]\s|{_STAMP}\s[-–]\s)")
_AFTER_NAME = re.compile(":[ \xa0\u202f]")
_NO_WORDS = re.compile(
    r"<[^<>]*(omitted|attached|медиа|прикреплено)[^<>]*>|null|This message was deleted"
    r"|You deleted this message|Данное сообщение удалено|Вы удалили данное сообщение"
    r"|\S+\.(jpg|webp|opus|mp4) \((file attached|файл добавлен)\)",
    re.IGNORECASE,
)
# iOS puts a direction sign before its notices, and before its stand-ins for pictures.
_APPS_OWN = re.compile(
    r"\u200e(<[^<>\n]*>|.*(omitted|отсутствует|end-to-end encrypted|сквозным шифрованием).*)"
)
_EDITED = re.compile(r"\s*<(This message was edited|Сообщение изменено)>$")
_MARKED_BUT_SENT = re.compile(r"\u200e(location|poll|местоположение|геопозиция|опрос):", re.IGNORECASE)
_FORWARD = r"(?:Forwarded(?: many times| message)?|Переслано(?: много раз)?|Пересланное сообщение)"
_FORWARDED = re.compile(rf"\u200e?(?:[\[<]{_FORWARD}[\]>]:?\s*|{_FORWARD}:?\n(?=\s*\S))|\u200e{_FORWARD}:? ")
# Code, between backticks, is shown as it was typed.
_STRUCK = re.compile(
    r"(```.*?```|`[^`\n]+`)|(?<![^\W_])(?<![~/])~[^\s~](?:[^~\n]*[^\s~])?~(?![^\W_]|~) ?", re.S
)
_UNKNOWN_NOTICE = "a line that WhatsApp marks as its own was left out, though its wording is not known"
_UNMARKED = dict.fromkeys(map(ord, _DIRECTION_MARKS))


class Message(NamedTuple):
    line: int
    day: str
    clock: time
    rest: str
    from_ios: bool


def _opened(line: str, number: int) -> Message | None:
    if not (found := _OPENING.match(line)):
        return None
    day, clock = found[1] or found[3], clock_of(found[2] or found[4])
    rest = _AFTER_NAME.sub(": ", line[found.end() :], 1)
    return Message(number, day, clock, rest, bool(found[1])) if clock and Digits.of(day) else None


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
    spoken = sum(": " in each.rest[:80] for each in stamped)
    rest = [each.rest.translate(_UNMARKED) for each in stamped if ": " not in each.rest[:80]]
    notices = sum(is_notice("", each) for each in rest)
    if notices:  # beside one that is beyond doubt, "Oleg left" is one too
        notices = sum(is_notice("", each) or tells_of_a_deed(each) for each in rest)
    return bool(lines[0]) and 3 * (spoken + notices) >= len(stamped)


class _Words(NamedTuple):
    sender: str
    text: str
    forwarded: bool = False
    notice: str | None = None


def _words(message: Message) -> _Words:
    """The text is empty where no person said anything."""
    sender, colon, said = message.rest.partition(": ")
    if not colon or "\n" in sender:
        return _Words("", "")
    sender = label(sender.translate(_UNMARKED).strip("~ \u202f")) or "?"
    forwarded = _FORWARDED.match(said)
    said = _APPS_OWN.sub("", said[forwarded.end() if forwarded else 0 :])
    text = _EDITED.sub("", said.translate(_UNMARKED).strip())
    if not text or _NO_WORDS.fullmatch(text) or is_notice(sender, text.lstrip("~\u202f ")):
        return _Words(sender, "")
    if message.from_ios and said.startswith("\u200e") and not _MARKED_BUT_SENT.match(said):
        if tells_of_a_deed(text.partition("\n")[0]):
            return _Words(sender, "")
        if text[0].isalpha():  # the sign also stands before a mention or a telephone number
            return _Words(sender, "", notice=_UNKNOWN_NOTICE)
    kept = _STRUCK.sub(lambda found: found[1] or "", text).strip()
    if kept == text:
        return _Words(sender, text, bool(forwarded))
    return _Words(sender, kept if kept.strip("*_ ") else "", bool(forwarded), STRUCK)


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
            speaker, text, forwarded, notice = _words(message)
            for each in filter(None, [notice, NO_AUTHOR if forwarded and text else None]):
                yield FileNotice(where, each)
            if not text:
                continue
            if not (day := day_of(digits, order)):
                yield ReadFailure(
                    where, f"{message.day} is no date{f' in the order {order}' if order else ''}"
                )
                continue
            if day != today:
                today, seen = day, Counter()
            name = content_id(str(day), f"{message.clock:%H:%M}", speaker, text)
            seen[name] += 1
            thread = thread or f"whatsapp:{name[:12]}"
            signal: dict[str, Any] = {
                "id": f"whatsapp-{name}-{seen[name]}",
                "origin": f"whatsapp:{speaker}",
                "occurred_at": datetime.combine(day, message.clock, source.zone).isoformat(),
                "thread": thread,
                "speaker": speaker,
                "echo": False,
                "text": text,
            }
            if forwarded:
                signal |= {"speaker": UNKNOWN_AUTHOR, "metadata": {"forwarded_by": speaker}}
            yield FoundSignal(where, signal)
            if number % 200 == 0:
                yield ReadProgress(share_read(file))
    if today is None:
        raise Invalid("it is a chat with no message that can be read")
