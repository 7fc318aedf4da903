"""Telegram Desktop's exports, in JSON and in HTML."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from aura.files.findings import (
    FileNotice,
    Findings,
    Format,
    FoundSignal,
    ReadFailure,
    Source,
    content_id,
    label,
)
from aura.files.formatting import STRUCK
from aura.files.forwards import NO_AUTHOR, UNKNOWN_AUTHOR
from aura.language.dates import parse_moment

if TYPE_CHECKING:
    from bs4 import Tag

_STRUCK, _QUOTES = "strikethrough", ("blockquote", "expandable_blockquote")
_STAMP = re.compile(r"\d\d\.\d\d\.\d{4} \d\d:\d\d:\d\d( UTC[+-]\d\d:\d\d)?")
_KEPT = ("forwarded_from", "edited", "reply_to_message_id")


def _item(source: Source, chat: object, number: int, sender: object, said: dict[str, Any]) -> FoundSignal:
    """An edited message has another id, so both wordings are kept."""
    signal = {
        "id": f"telegram-{label(chat)}-{number}-{content_id(' '.join(said['text'].split()))[:8]}",
        "origin": f"telegram:{label(sender)}",
        "thread": f"telegram:{label(chat)}",
        "echo": False,
    }
    return FoundSignal(source.at(message=number), signal | said)


def _as_quote(text: str) -> str:
    return "".join(f"> {line}\n" for line in text.strip().split("\n"))


def _words(text: Any) -> str:
    """Without what is struck out. What it quotes stands in lines that start with "> "."""
    if isinstance(text, dict):
        return str(text.get("text", "")) + (f" ({text['href']})" if text.get("href") else "")
    if not isinstance(text, list):
        return "" if text is None else str(text)
    words, before = "", None
    for piece in text:
        kind, more = piece.get("type") if isinstance(piece, dict) else None, _words(piece)
        if kind in _QUOTES:
            words += "\n" * (words[-1:] not in "\n") + _as_quote(more)
        elif kind != _STRUCK:
            doubled = (before == _STRUCK or before in _QUOTES) and words[-1:].isspace()
            words += more.removeprefix(words[-1]) if doubled else more
        before = kind
    return words


def _strikes_out(text: Any) -> bool:
    return isinstance(text, list) and any(isinstance(e, dict) and e.get("type") == _STRUCK for e in text)


def _forwarded(said: dict[str, Any], author: str) -> dict[str, Any]:
    """The origin stays the forwarder's, since anyone can take any name."""
    metadata = said.get("metadata", {}) | {"forwarded_by": said["speaker"]}
    return said | {"speaker": author or UNKNOWN_AUTHOR, "metadata": metadata}


def messages(source: Source, chat: Mapping[str, Any], found: Iterable[Any]) -> Findings:
    for count, message in enumerate(found, 1):
        try:
            if _strikes_out(message.get("text")):
                yield FileNotice(source.at(message=int(message["id"])), STRUCK)
            if message.get("type") == "service" or not (text := _words(message.get("text")).strip()):
                continue
            sent = message.get("date_unixtime")
            moment = (
                datetime.fromtimestamp(int(sent), UTC)
                if sent
                else parse_moment(message["date"], source.zone)[0]
            )
            speaker = label(message.get("from") or "") or "Deleted account"
            said = {
                "occurred_at": moment.isoformat(),
                "speaker": speaker,
                "text": text,
                "metadata": {
                    "chat": chat.get("name"),
                    **{key: message[key] for key in _KEPT if key in message},
                },
            }
            if "forwarded_from" in message:
                said = _forwarded(said, label(message["forwarded_from"] or ""))
                if not message["forwarded_from"]:
                    yield FileNotice(source.at(message=int(message["id"])), NO_AUTHOR)
            sender = message.get("from_id") or speaker
            yield _item(source, chat.get("id") or chat.get("name"), int(message["id"]), sender, said)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError) as error:
            yield ReadFailure(source.at(message=count), f"it is no Telegram message ({error!r:.200})")


def _pieces(text: "Tag") -> list[Any]:
    """As the JSON export has them."""
    for struck in text.select("s, del, strike"):
        if struck.find_parent("blockquote"):
            struck.clear()
    pieces: list[Any] = []
    for node in text.find_all(string=True):
        if quote := node.find_parent("blockquote"):
            if node is quote.find(string=True):
                pieces.append({"type": _QUOTES[0], "text": quote.get_text()})
        else:
            pieces.append({"type": _STRUCK} if node.find_parent(["s", "del", "strike"]) else str(node))
    return pieces


def page_of_chat(source: Source, html: str) -> Findings:
    from bs4 import BeautifulSoup

    yield Format("Telegram in HTML")
    page = BeautifulSoup(html, "html.parser")
    for line_break in page.select("br"):
        line_break.replace_with("\n")
    title, speaker, author = page.select_one(".page_header .text"), "?", ""
    chat = label(title.get_text()) if title else source.name
    for message in page.select(".message.default"):
        # A message that is joined to the one before it repeats neither name.
        if name := message.select_one(":scope > .body > .from_name"):
            speaker, author = label(next(name.stripped_strings, "?")), ""
        forward = message.select_one(".forwarded.body")
        if forward and (name := forward.select_one(":scope > .from_name")):
            author = label(name.find(string=True, recursive=False) or "")
        stamp, text = message.select_one(".date[title]"), message.select_one(".text")
        if not (stamp and text):
            continue
        number = int(re.sub(r"\D", "", str(message["id"])))
        if text.select_one("s, del, strike"):
            yield FileNotice(source.at(message=number), STRUCK)
        if not (words := _words(_pieces(text)).strip()):
            continue
        said = {"occurred_at": str(stamp["title"]).replace(" UTC", ""), "speaker": speaker, "text": words}
        if forward:
            said = _forwarded(said, author)
            date = forward.select_one(":scope > .from_name .date")
            if date and (written := _STAMP.fullmatch(str(date.get("title") or date.get_text()).strip())):
                said["occurred_at"] = written[0].replace(" UTC", "")
            if not author:
                yield FileNotice(source.at(message=number), NO_AUTHOR)
        yield _item(source, chat, number, speaker, said)
