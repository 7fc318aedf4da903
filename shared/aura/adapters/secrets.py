"""Looks secrets up at the moment of the effect, and keeps them out of all that is recorded of it."""

import base64
import html
import json
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote


class MissingSecret(Exception):
    pass


def _spellings(value: str) -> set[str]:
    in_json = json.dumps(value)[1:-1]
    in_base64 = base64.b64encode(value.encode()).decode().rstrip("=")
    escaped = (in_json.replace("/", "\\/"), in_json.replace("+", "\\u002B"), in_json.replace("=", "\\u003d"))
    return {
        value,
        in_json,
        *escaped,
        in_base64,
        quote(value),
        quote(value, safe=""),
        html.escape(value),
        repr(value)[1:-1],
    }


class Vault:
    """A cortex's own file comes first, then the variable AURA_SECRET_<NAME>, which every cortex may use."""

    def __init__(self, folder: Path | None, cortex: str) -> None:
        self._folder = folder and folder / cortex
        self._given: dict[str, str] = {}

    def get(self, name: str) -> str:
        value = os.environ.get(f"AURA_SECRET_{name}")
        if self._folder and name.replace("_", "").isalnum():
            with suppress(FileNotFoundError):
                value = (self._folder / name).read_text(encoding="utf-8").strip()
        if not value:
            raise MissingSecret(
                f"the secret {name} is not set; use `aura secret set {name}` or AURA_SECRET_{name}"
            )
        self._given[name] = value
        return value

    def scrubbed(self, text: str) -> str:
        """A receiver, or a library's error, may repeat what it was sent."""
        for name, value in self._given.items():
            for spelling in sorted(_spellings(value), key=len, reverse=True):
                text = text.replace(spelling, f"[{name}]")
        return text
