"""How the stored text shows formatting that changes meaning. Every format's reader writes it this way."""

import re
from collections.abc import Sequence

STRUCK = "it holds struck-out text, which was left out"
HIDDEN = "it holds hidden text, which was left out"
TRACKED = "it holds unaccepted tracked changes, and was read as if they were accepted"

CHECKED, UNCHECKED = "☒", "☐"

_RAISED = str.maketrans("0123456789+-=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WORDS = re.compile(r"[^\W\d]{3}|\d{4}")


def raised(text: str) -> str:
    """A note's mark or an index, in digits that cannot join the number before it. Raised prose stays."""
    return f" {text} " if _WORDS.search(text) else text.translate(_RAISED)


def lowered(text: str) -> str:
    return f" {text} " if _WORDS.search(text) else text.translate(_LOWERED)


def row_text(cells: Sequence[str]) -> str:
    """A table's row. A bar inside a cell becomes a broken bar."""
    return " | ".join(" ".join(cell.replace("|", "¦").split()) for cell in cells)
