"""The messages of a tick. All before the view is the same every time, so a prefix cache serves it."""

import re
from functools import cache
from importlib.resources import files

from aura.llm.calls import Message
from aura.llm.glossing import glossed
from aura.llm.offer import Offer


@cache
def _turns(name: str) -> tuple[Message, ...]:
    text = files("aura.llm").joinpath("prompts", f"{name}.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^== (system|user|assistant)\n", text, flags=re.M)
    return tuple(
        {"role": role, "content": content.strip()}
        for role, content in zip(parts[::2], parts[1::2], strict=True)
    )


def messages(name: str, view: str) -> list[Message]:
    return [*_turns(name), {"role": "user", "content": view}]


def tick_messages(offer: Offer) -> list[Message]:
    if not offer.small:
        return messages("full", offer.view.text)
    *examples, view = messages("small", _for_small(offer))
    # The last example only teaches what an action rests on.
    return [*(examples if offer.view.shown("operation") else examples[:-2]), view]


def _for_small(offer: Offer) -> str:
    """The view with its sentences glossed. Users' text never starts a line, so it cannot pose as one."""
    extraction = offer.extraction
    predicates = [each.content for each in extraction.predicates]

    def sentence(line: re.Match[str]) -> str:
        return f"{line[1]}: {glossed(extraction.findings[line[1]], predicates)}"

    state, heading, signals = offer.view.text.partition("# New signals\n")
    if not offer.view.shown("operation"):  # only an action can need the time, and each token is slow to read
        state = re.sub(r"^Today is .*\n", "", state, flags=re.M)
    return state + heading + re.sub(r"^(s\d+): .*", sentence, signals, flags=re.M)
