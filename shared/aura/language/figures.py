"""Whether one text has taken a number from others."""

import re
from collections.abc import Iterable

_FIGURE = re.compile(r"\d+(?:[ \u00a0\u202f,.]\d{3}(?!\d))*")


def _figures(texts: Iterable[str]) -> set[str]:
    return {re.sub(r"\D", "", each) for text in texts for each in _FIGURE.findall(text)}


def takes_figures(text: str, sources: Iterable[str], others: Iterable[str]) -> bool:
    """Whether the text has a number that one of `sources` has, however grouped, and none of `others`."""
    return bool(_figures([text]) & _figures(sources) - _figures(others))
