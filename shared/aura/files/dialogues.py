"""Message lists in OpenAI's shape: `role` and `content`."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from aura.files.findings import Findings, FoundSignal, ReadFailure, Source, Where, content_id, label

_INSTRUCTIONS = ("system", "developer")
_TIMES = ("occurred_at", "created_at", "timestamp", "create_time", "created")
_MILLISECONDS_FROM = 10**11


def is_message(record: object) -> bool:
    return isinstance(record, dict) and "role" in record and ("content" in record or "tool_calls" in record)


def _words(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_words, content)))
    if isinstance(content, dict):
        return _words(content.get("text"))
    return "" if content is None else str(content).strip()


def _time(message: dict[str, Any]) -> Any:
    given = next(filter(None, map(message.get, _TIMES)), None)
    if isinstance(given, int | float) and 0 < given < 1000 * _MILLISECONDS_FROM:
        return datetime.fromtimestamp(given / 1000 if given > _MILLISECONDS_FROM else given, UTC).isoformat()
    return given


def dialogue(source: Source, messages: Iterable[tuple[Where, Any]]) -> Findings:
    """A message's id comes from all before it, so a longer list adds only its new end."""
    so_far, thread = "", None
    for where, message in messages:
        if not is_message(message):
            yield ReadFailure(where, "a message needs a role and content")
            continue
        role, text = label(message["role"]).lower(), _words(message.get("content"))
        if role in _INSTRUCTIONS or not text:
            continue
        speaker = label(message.get("name") or role)
        so_far = content_id(so_far, speaker, text, _time(message))
        thread = thread or f"chat:{so_far[:12]}"
        signal = {
            "id": f"chat-{so_far}",
            "origin": f"chat:{speaker}",
            "occurred_at": _time(message) or source.options.as_of,
            "thread": thread,
            "speaker": speaker,
            "echo": role == "assistant",
            "text": text,
        }
        yield FoundSignal(where, signal)
