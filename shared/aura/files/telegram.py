"""Telegram Desktop's exports, in JSON and in HTML."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from aura.files.findings import Findings, Format, FoundSignal, ReadFailure, Source, content_id, label
from aura.language.dates import parse_moment


def _item(source: Source, chat: object, number: int, sender: object, said: dict[str, Any]) -> FoundSignal:
    """An edited message has another id, so both wordings are kept."""
    signal = {
        "id": f"telegram-{label(chat)}-{number}-{content_id(' '.join(said['text'].split()))[:8]}",
        "origin": f"telegram:{label(sender)}",
        "thread": f"telegram:{label(chat)}",
        "echo": False,
    }
    return FoundSignal(source.at(message=number), signal | said)


def _words(text: Any) -> str:
    if isinstance(text, list):
        return "".join(map(_words, text))
    if isinstance(text, dict):
        return str(text.get("text", "")) + (f" ({text['href']})" if text.get("href") else "")
    return "" if text is None else str(text)


def messages(source: Source, chat: Mapping[str, Any], found: Iterable[Any]) -> Findings:
    for count, message in enumerate(found, 1):
        try:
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
                    **{key: message[key] for key in ("forwarded_from", "edited") if key in message},
                },
            }
            sender = message.get("from_id") or speaker
            yield _item(source, chat.get("id") or chat.get("name"), int(message["id"]), sender, said)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError) as error:
            yield ReadFailure(source.at(message=count), f"it is no Telegram message ({error!r:.200})")


def page_of_chat(source: Source, html: str) -> Findings:
    from bs4 import BeautifulSoup

    yield Format("Telegram in HTML")
    page = BeautifulSoup(html, "html.parser")
    for line_break in page.select("br"):
        line_break.replace_with("\n")
    title, speaker = page.select_one(".page_header .text"), "?"
    chat = label(title.get_text()) if title else source.name
    for message in page.select(".message.default"):
        if name := message.select_one(":scope > .body > .from_name"):
            speaker = label(next(name.stripped_strings, "?"))
        stamp, text = message.select_one(".date[title]"), message.select_one(".text")
        if stamp and text and (words := text.get_text().strip()):
            number = int(re.sub(r"\D", "", str(message["id"])))
            said = {"occurred_at": str(stamp["title"]).replace(" UTC", ""), "speaker": speaker, "text": words}
            yield _item(source, chat, number, speaker, said)
