"""Reads a file that must be UTF-8."""

from pathlib import Path

from aura.errors import Invalid


def plain_utf8(path: Path) -> str:
    """For policies and mappings, whose encoding is never guessed."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid(f"{path.name} is not UTF-8 at byte {error.start}; save it as UTF-8") from None
