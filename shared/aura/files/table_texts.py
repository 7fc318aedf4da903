"""A table's words as signals that can be searched and cost no tick."""

from collections.abc import Callable
from typing import Any

from aura.files.file_dates import date_in_name
from aura.files.findings import Source, content_id, label


def text_signal(source: Source) -> Callable[[str, str, str], dict[str, Any]]:
    """Makes a signal from its kind, what tells it from others of the same origin, and its text."""
    said = source.letter or {
        "origin": source.options.origin or f"file:{label(source.name)}#{content_id(source.address)[:6]}",
        "occurred_at": source.options.as_of or date_in_name(source.name) or source.modified.isoformat(),
    }
    by = content_id(source.letter["origin"] if source.letter else source.options.origin)[:6]
    return lambda kind, key, text: {"id": f"{kind}-{by}{key}", **said, "text": text, "interpret": False}
