"""Letters that nobody stands behind: drafts, spam and deleted ones, as each mail program marks them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

Discarded = Literal["draft", "spam letter", "deleted letter"]

_FOLDERS: dict[Discarded, str] = {
    "draft": "drafts?|черновики?|unsent messages|outbox",
    "spam letter": "spam|junk(?: e-?mail| mail)?|bulk mail|спам|нежелательная почта",
    "deleted letter": "trash|bin|deleted(?: items| messages)?|корзина|удал[её]нные",
}
_EXPUNGED, _DELETED_ON_SERVER = 0x8, 0x200000  # of Thunderbird's two status words


def by_folder(names: Iterable[str]) -> Discarded | None:
    plain = [re.sub(r"^(\[\w+\]/|inbox[./]|[\\$])", "", each.strip().lower()) for each in names]
    return next(
        (kind for kind, words in _FOLDERS.items() if any(re.fullmatch(words, n) for n in plain)), None
    )


def _bits(value: str) -> int:
    return int(value, 16) if re.fullmatch("[0-9a-fA-F]{1,8}", value) else 0


def is_draft(header: Callable[[str], str]) -> bool:
    return header("x-unsent") == "1" or bool(header("x-mozilla-draft-info")) or "T" in header("x-status")


def discarded(header: Callable[[str], str]) -> Discarded | None:
    """`header` gives a header's decoded value, or an empty string."""
    labels = [each for name in ("x-gmail-labels", "x-folder") for each in next(csv.reader([header(name)]))]
    keywords = re.findall(r"[\w$]+", f"{header('x-keywords')} {header('x-mozilla-keys')}".lower())
    if kind := "draft" if is_draft(header) else by_folder([*labels, *keywords]):
        return kind
    if (
        any(re.fullmatch("[A-Z]*D[A-Z]*", header(name)) for name in ("status", "x-status"))
        or _bits(header("x-mozilla-status")) & _EXPUNGED
        or _bits(header("x-mozilla-status2")) & _DELETED_ON_SERVER
    ):
        return "deleted letter"
    if header("x-gmail-labels") or {"nonjunk", "notjunk", "$notjunk"} & set(keywords):
        return None  # where its owner keeps it outranks a filter on the way
    verdicts = (header(name) for name in ("x-spam-flag", "x-spam-status", "x-spam"))
    flagged = any(re.match(r"(yes|true)\b", each, re.IGNORECASE) for each in verdicts)
    scored = re.fullmatch("[5-9]", header("x-ms-exchange-organization-scl")) or header("x-yandex-spam") == "4"
    return "spam letter" if flagged or scored else None


def tally(counts: Counter[Discarded]) -> str:
    listed = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items())
    return f"left out as no evidence: {listed}"
