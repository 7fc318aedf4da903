"""What people call an origin."""

import re

from aura.api import Place
from aura.domain.names import OWN_ORIGIN, RESERVED_ORIGINS

PERSON = f"{RESERVED_ORIGINS}person:"  # the origin of a correction, before the person's name

_ADDRESS_MARK = re.compile(r"#[0-9a-f]{6}$")
_MADE_UP_ID = re.compile(rf"[a-z]+[_-][0-9a-f]{{20,}}|{RESERVED_ORIGINS}")


def corrector(origin: str) -> str | None:
    return origin.removeprefix(PERSON) if origin.startswith(PERSON) else None


def is_made_up(signal: str) -> bool:
    """Whether a signal's id came from the cortex, and so tells a person nothing."""
    return _MADE_UP_ID.match(signal) is not None


def origin_label(origin: str, speaker: str | None, place: Place | None, sent_by: str | None) -> str:
    """An origin that a user named stays as it is. Two origins may have one label."""
    channel, _, name = origin.partition(":")
    file = place and (place.part or place.name)
    match channel:
        case "aura":
            return "AURA Cortex" if origin == OWN_ORIGIN else name.partition(":")[2] or name
        case "file" | "table" if _ADDRESS_MARK.search(name):
            return file or _ADDRESS_MARK.sub("", name)
        case "mail" if name:
            # Anyone can write any name before an address.
            return f"{speaker} <{name}>" if speaker and speaker != name else name
        case "telegram" | "whatsapp" if name:
            return f"{speaker or name} ({'Telegram' if channel == 'telegram' else 'WhatsApp'})"
        case "chat" | "bank" if name:
            return (file if channel == "bank" else speaker) or name
        case "signal" if name:
            return speaker or file or (sent_by if is_made_up(name) else None) or name
    return origin
