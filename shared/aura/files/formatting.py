"""How the stored text shows formatting that changes meaning. Every format's reader writes it this way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

STRUCK = "it holds struck-out text, which was left out"
HIDDEN = "it holds hidden text, which was left out"
TRACKED = "it holds unaccepted tracked changes, and was read as if they were accepted"

CHECKED, UNCHECKED = "☒", "☐"

_RAISED = str.maketrans("0123456789+-=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_BETWEEN_FIGURES = re.compile(r"(?<=\d) *[\n\t]\s*(?=\d)")
_HEADING_MARK = re.compile("(?m)^# ")
_WORDS = re.compile(r"[^\W\d]{3}|\d{4}")


def raised(text: str) -> str:
    """A note's mark or an index, in digits that cannot join the number before it. Raised prose stays."""
    return f" {text} " if _WORDS.search(text) else text.translate(_RAISED)


def lowered(text: str) -> str:
    return f" {text} " if _WORDS.search(text) else text.translate(_LOWERED)


def row_text(cells: Sequence[str]) -> str:
    """A table's row. A bar inside a cell becomes a broken bar, and figures on two lines stay two."""
    return " | ".join(" ".join(_BETWEEN_FIGURES.sub("; ", cell).replace("|", "¦").split()) for cell in cells)


def table_row(cells: Sequence[str]) -> str:
    """With its line's end. A row of one cell is only a frame, and keeps its paragraphs."""
    if len(cells) == 1:
        return f"{cells[0].strip()}\n"
    return row_text([_HEADING_MARK.sub("", cell) for cell in cells]) + "\n"


def tidy(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n\n", text).strip()


class Look(NamedTuple):
    """Of a run of text."""

    struck: bool = False
    hidden: bool = False
    shift: Literal["raised", "lowered"] | None = None


class Comment(NamedTuple):
    author: str | None
    text: str
    about: str = ""  # the words that it is attached to


@dataclass
class Asides:
    """What a reader finds beside a document's text."""

    notices: dict[str, None] = field(default_factory=dict)  # an ordered set
    comments: list[Comment] = field(default_factory=list)

    def notice(self, *texts: str) -> None:
        self.notices |= dict.fromkeys(texts)

    def shown(self, text: str, look: Look) -> str:
        if look.hidden or look.struck:
            if text.strip():
                self.notice(HIDDEN if look.hidden else STRUCK)
            return ""
        return raised(text) if look.shift == "raised" else lowered(text) if look.shift else text
