"""Text as it is stored and compared."""

import hashlib
import json
import re
import unicodedata
from typing import Any

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_QUOTES = re.compile('["«»“”„‟‹›]')
_SAME_LETTER = str.maketrans({"ё": "е", "’": "'", "‐": "-", "–": "-", "—": "-", "\u200b": None, "\xad": None})
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def clean(text: str) -> str:
    """Replace what PostgreSQL and UTF-8 cannot hold. One character for one, so offsets stay true."""
    return UNSTORABLE.sub("\ufffd", text)


def clean_json(value: Any) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list):
        return [clean_json(each) for each in value]
    if isinstance(value, dict):
        return {clean(key): clean_json(each) for key, each in value.items()}
    return value


def normal(name: str) -> str:
    """The form in which two spellings are exactly one name: case, ё, quotes and spacing aside."""
    if name.isascii():
        return " ".join(name.lower().replace('"', " ").split())
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_SAME_LETTER)
    return " ".join(_QUOTES.sub(" ", folded).split())


def canonical(value: object) -> str:
    return _CANONICAL.encode(value)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def content_id(*parts: object) -> str:
    return hashlib.sha256(clean(canonical(parts)).encode()).hexdigest()[:20]
