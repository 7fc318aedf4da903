"""The arguments of an outgoing letter, and the thread that it joins."""

import re
from typing import Any

from aura.api import Signal
from aura.errors import Invalid

MAX_COPIES = 50
MAX_ATTACHMENTS = 20
MAX_ATTACHED_BYTES = 20 * 2**20  # of one letter, before encoding

# A policy that was written for `to` alone does not look at these, so an operation's schema must name them.
OPT_IN_ARGUMENTS = ("cc", "attachments", "in_reply_to")


def _strings(most: int, description: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "maxItems": most, "description": description}


LETTER_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        **{name: {"type": "string"} for name in ("to", "subject", "body")},
        "cc": _strings(MAX_COPIES, "addresses"),
        "attachments": _strings(MAX_ATTACHMENTS, "ids of stored files"),
        "in_reply_to": {"type": "string", "description": "a letter's signal id, or its <Message-ID>"},
    },
    "required": ["to", "subject", "body"],
    "additionalProperties": False,
}

_MESSAGE_ID = re.compile(r"<(?!.*=\?)[!-;=?-~]{1,900}>")


def is_message_id(text: str) -> bool:
    """Printable ASCII with no space and no encoded word, so it stays one id in a header."""
    return _MESSAGE_ID.fullmatch(text) is not None


def references_for(answered: Signal) -> list[str]:
    """The Message-IDs of the thread's first letter and of this one."""
    if answered.status == "erased":
        raise Invalid("that letter was erased")
    own = re.search(r"<[^<>]+>", str((answered.metadata or {}).get("message-id", "")))
    if not own or not is_message_id(own[0]):
        raise Invalid("that signal is not a letter with a usable Message-ID")
    thread = answered.thread or ""
    first = f"<{thread.removeprefix('mail:')}>"
    is_known = thread.startswith("mail:") and is_message_id(first) and first != own[0]
    return [first, own[0]] if is_known else [own[0]]
