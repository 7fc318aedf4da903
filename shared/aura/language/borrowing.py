"""Whether one text has taken a number or an address from others."""

import re
from collections.abc import Iterable

_FIGURE = re.compile(r"\d+(?:[ \u00a0\u202f,.]\d{3}(?!\d))*")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]*@[\w.-]*\w|(?:https?://|www\.)[\w./-]*\w")


def _details(texts: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for text in texts:
        found.update(re.sub(r"\D", "", each) for each in _FIGURE.findall(text))
        found.update(_ADDRESS.findall(text.lower()))
    return found


def takes_details(text: str, sources: Iterable[str], others: Iterable[str]) -> bool:
    """Whether the text has one that is in `sources` and not in `others`. Digits may be grouped anyhow."""
    return bool(_details([text]) & _details(sources) - _details(others))
