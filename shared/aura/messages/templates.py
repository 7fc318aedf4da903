"""The catalogue of messages. An entry is `code.en` and `code.ru`; `code-variant` shares a code.

The English has `{}` wherever the message varies. The Russian takes those parts by number: `{0}` as it
is, `{0:word}` through words.toml, and `{0:cause}` as a message of its own. A `wrapper` has the code of
its cause.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

WRAPPER = "wrapper"

_QUOTED = re.compile(r"'(?:[^'\\]|\\.)*+'|\"(?:[^\"\\]|\\.)*+\"")


@dataclass(frozen=True)
class Template:
    name: str
    file: str
    pieces: tuple[str, ...]  # of the English, between its holes, less the final stop
    russian: str

    @property
    def code(self) -> str:
        return self.name.partition("-")[0]

    def parts_of(self, text: str) -> list[str] | None:
        """What fills its holes, if it fits. One pass from left to right, so no text can make it slow."""
        if len(self.pieces) == 1:
            return [] if text == self.pieces[0] else None
        first, *middle, last = self.pieces
        if not (text.startswith(first) and text.endswith(last)):
            return None
        parts, at, end = [], len(first), len(text) - len(last)
        for piece in middle:
            if (found := text.find(piece, _past_a_quote(text, at), end)) < 0:
                return None
            parts.append(text[at:found])
            at = found + len(piece)
        return [*parts, text[at:end]] if at <= end else None


def _past_a_quote(text: str, start: int) -> int:
    """A user's words in quotation marks may hold any template's."""
    return quoted.end() if (quoted := _QUOTED.match(text, start)) else start


def is_quoted(text: str) -> bool:
    return _QUOTED.fullmatch(text) is not None


@cache
def templates() -> list[Template]:
    """Those with the most words of their own come first."""
    found = [
        Template(name, file.name, tuple(entry["en"].removesuffix(".").split("{}")), entry["ru"])
        for file in files("aura.messages").joinpath("catalogue").iterdir()
        for name, entry in tomllib.loads(file.read_text(encoding="utf-8")).items()
    ]
    return sorted(found, key=lambda each: (-sum(map(len, each.pieces)), each.name))


@cache
def _by_initial() -> dict[str, list[Template]]:
    found = defaultdict(list)
    for each in templates():
        found[each.pieces[0][:1]].append(each)
    return dict(found)


def fitting(text: str, open_start: bool) -> Iterator[tuple[Template, list[str]]]:
    """With `open_start`, among the templates that begin with a hole; otherwise among the others."""
    for each in _by_initial().get("" if open_start else text[:1] or " ", ()):
        if (parts := each.parts_of(text)) is not None:
            yield each, parts


@cache
def russian_words() -> dict[str, str]:
    return tomllib.loads(files("aura.messages").joinpath("words.toml").read_text(encoding="utf-8"))
