"""The lines with which a mailer introduces an earlier letter inside a body: who wrote it, and when."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple

from dateutil import parser

from aura.domain.files import DateOrder
from aura.files.file_dates import Digits
from aura.files.mail_lines import BodyLine

_FORWARDED = re.compile(
    r"[-—\s*]*(?:(?:begin )?forwarded message(?: from (?P<who>.+?) -+)?|weitergeleitete nachricht"
    r"|message transféré|(?:начало )?пере(?:сылаем|адресованн|сланн|направленн)\w+ (?:сообщени|письм)\w+)"
    r"[-—:\s*]*",
    re.IGNORECASE,
)
FORWARD_ENDS = re.compile(
    r"[-—\s]*(end (of )?forwarded message|(конец|завершение) пере\w+ (сообщения|письма))[-—\s]*", re.I
)
_ORIGINAL = re.compile(
    r"\s*-{2,} ?(original message|(исходное|оригинальное) сообщение|ursprüngliche nachricht) ?-{2,}", re.I
)
_RULE = re.compile(r"\s*_{10,}\s*")
_FIELD = re.compile(
    r"\s*\*?(?:(?P<from>from|от|от кого|von)|(?P<sent>sent|отправлено|gesendet)|(?P<date>date|дата|datum)"
    r"|(?P<subject>subject|тема|betreff)|(?P<to>to|кому|an)|(?P<cc>cc|копия)"
    r"|(?P<other>bcc|reply-to|importance|attachments|organization|важность|вложения|организация|ответ на))"
    r" ?:\*?[\s|]*",
    re.IGNORECASE,
)
_WHO_WROTE = re.compile(
    r"(\bwrote|\bwrites|пишет|писал\(?а?\)?[^:]*|\d\d:\d\d.*@[^:]*|<\S+@\S+>)\s*:$", re.IGNORECASE
)
_UP_TO_CLOCK = re.compile(r".*\d:\d\d(?::\d\d)?(?:\s?[ap]m\b)?(?:\s(?:GMT|UTC)?[+-]\d\d:?\d\d)?", re.I)
_UP_TO_YEAR = re.compile(r"[^<@]*\b(?:19|20)\d\d\b(?: г\.)?")
_VERB = re.compile(r"^[\s,]*(?:от|пользователь)?\s|\s*(?:wrote|writes|пишет|(?:на)?писал\(?а?\)?)?\s*:$")
_MONTHS = {
    "янв": "Jan", "фев": "Feb", "мар": "Mar", "апр": "Apr", "ма[йя]": "May", "июн": "Jun",
    "июл": "Jul", "авг": "Aug", "сен": "Sep", "окт": "Oct", "ноя": "Nov", "дек": "Dec",
}  # fmt: skip
_HOURS_EAST = {
    "MSK": 3, "EET": 2, "EEST": 3, "CET": 1, "CEST": 2, "BST": 1,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_MAX_HEADING_LINES = 80


class Heading(NamedTuple):
    start: int
    end: int
    # "doubtful" may as well be a ticket: it has a "From" and a "Date", but no address or subject.
    kind: Literal["forward", "earlier", "doubtful"]
    author: str = ""
    date: str = ""
    subject: str = ""


def _next_words(lines: Sequence[BodyLine], at: int) -> int:
    while at < len(lines) and not lines[at].text.strip():
        at += 1
    return at


def _fields(lines: Sequence[BodyLine], start: int) -> tuple[dict[str, str], int]:
    fields, name, end = dict[str, str](), "", start
    for at in range(start, min(len(lines), start + _MAX_HEADING_LINES)):
        if not (text := lines[at].text.strip()):
            continue
        if found := _FIELD.match(text):
            name = str(found.lastgroup)
            if name in fields and name != "other":
                break
            fields[name] = text[found.end() :]
        elif name and at == end and _runs_on(fields[name], lines[at + 1 : at + 4]):
            fields[name] += f" {text}"
        else:
            break
        end = at + 1
    return fields, end


def _runs_on(value: str, following: Sequence[BodyLine]) -> bool:
    for line in following:
        if not line.text.strip():
            break
        if _FIELD.match(line.text):
            return True
    return value.endswith((",", ";", "<"))


def citation_at(lines: Sequence[BodyLine], at: int) -> Heading | None:
    """As in "On 9 March 2026, Oleg wrote:", which may be wrapped."""
    text, end = lines[at].text.strip(), at + 1
    if not text.endswith(":") and end < len(lines) and lines[end].depth == lines[at].depth:
        rest = lines[end].text.strip()
        if re.match(r"(On |\w\w, \d|\d\d?[. ]).*\d{4}", text) and not re.search(r"\d{4}", rest):
            text, end = f"{text} {rest}", end + 1
    if not (text.endswith(":") and (lines[at].cites or _WHO_WROTE.search(text[-300:]))):
        return None
    when = _UP_TO_CLOCK.match(text[:300]) or _UP_TO_YEAR.match(text[:300])
    author = _VERB.sub("", text[when.end() if when else 0 :][:300]).strip(" ,")
    return Heading(at, end, "earlier", author, when[0] if when else "")


def heading_at(lines: Sequence[BodyLine], at: int) -> Heading | None:
    """A mailer's dividing line, a block of "From:" and "Sent:", or both."""
    text = lines[at].text[:300].replace("\xa0", " ")
    forward, original = _FORWARDED.fullmatch(text.strip()), _ORIGINAL.match(text)
    divided = forward or original or _RULE.fullmatch(text)
    if not (divided or ((first := _FIELD.match(text)) and first.lastgroup == "from")):
        return None
    start = _next_words(lines, at + 1) if divided else at
    fields, end = _fields(lines, start)
    author, date = fields.get("from", ""), fields.get("sent") or fields.get("date", "")
    if not (forward or original):
        if not (author and (date or ("@" in author and "subject" in fields))):
            return None
        sure = "@" in author or "subject" in fields or "sent" in fields
        return Heading(at, end, "earlier" if sure else "doubtful", author, date, fields.get("subject", ""))
    if not fields and start < len(lines) and (cited := citation_at(lines, start)):
        author, date, end = cited.author, cited.date, cited.end
    author = author or (forward and forward["who"]) or ""
    return Heading(at, end, "forward" if forward else "earlier", author, date, fields.get("subject", ""))


def name_in(author: str) -> str:
    """Of `Oleg <o@example.com>`, `Oleg [mailto:o@example.com]`, or a bare address."""
    name = re.split(r"<|\[mailto:", author)[0].strip("\"'* ")
    address = re.search(r"[^\s<>:\[\"]+@[^\s<>\]\"]+", author[:300])
    return name or (address[0].lower() if address else "")


def moment_in(date: str, zone: tzinfo, order: DateOrder | None) -> datetime | None:
    """None unless it names one day beyond doubt."""
    text = date[:100].lower()
    for russian, english in _MONTHS.items():
        text = re.sub(rf"\b{russian}[а-я]*\.?", english, text)
    text = re.sub(r"[а-яё]+\.?|\b(?:on|at)\b|\(.*?\)|(?:gmt|utc)(?=[+-])|,", " ", text)
    if (found := re.search(r"\b\d{1,4}([./-])\d\d?\1\d{2,4}", text)) and (digits := Digits.of(found[0])):
        days = digits.readings()
        order = "dmy" if digits.mark == "." else order
        fitting = {days[order]} if order in days and order else set(days.values())
        if len(fitting) != 1:
            return None
        text = text.replace(found[0], f"{fitting.pop():%d %b %Y}")

    def zone_of(name: str | None, offset: int | None) -> tzinfo:
        if offset is None and name and name not in _HOURS_EAST:
            raise ValueError(name)
        seconds = 3600 * _HOURS_EAST[name] if offset is None and name else offset
        return zone if seconds is None else timezone(timedelta(seconds=seconds))

    try:
        one, other = (
            parser.parse(
                text.upper(), default=datetime(year, year % 10, year % 10, tzinfo=zone), tzinfos=zone_of
            )
            for year in (2001, 2002)
        )
        return one if one == other else None  # they differ where a part is missing
    except (ValueError, OverflowError):
        return None
