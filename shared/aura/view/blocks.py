"""The pieces that a view is made of, and the one that delivers a signal's text."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from aura.domain.events.mind import Delivery
from aura.language.spans import Span, sentences
from aura.language.text import canonical, shortened
from aura.store.knowledge import Knowledge
from aura.store.queries import passages

# What changes least comes first, so that a model's prefix cache can serve it.
Section = Literal[
    "Identity",
    "Standing rules",
    "Predicates",
    "Operations",
    "Working state",
    "Actions so far",
    "Open contradictions",
    "Known",
    "Recalled",
    "Left out",
    "For reflection",
    "The document",
    "Earlier in the thread",
    "You asked for",
    "Refused at the last tick",
    "Notices",
    "New signals",
]


@dataclass(frozen=True, slots=True)
class Passage:
    """The stretch of a signal that a view delivers."""

    signal: str
    name: str
    origin: str
    speaker: str | None
    thread: str | None
    thread_id: str | None
    action: str | None
    occurred_at: datetime
    length: int
    opening: str
    start: int
    text: str
    cut: int = 0

    def sentences(self) -> list[Span]:
        return [
            Span(each.start + self.start, each.end + self.start, each.text) for each in sentences(self.text)
        ]


class Block(NamedTuple):
    section: Section
    text: str
    sources: frozenset[str] = frozenset()  # the signals whose content shows in the text
    body: str | None = None  # the text without its heading, where it has one


def one_line(text: str, longest: int = 2000) -> str:
    """Users' text never starts a line of the view, so it cannot pose as a section."""
    return shortened(" ".join(text.split()), longest)


async def passage_of(known: Knowledge, delivery: Delivery) -> Passage | None:
    found = await passages.stretch(known, delivery)
    return found and Passage(**found._asdict(), start=delivery.start, cut=delivery.cut)


def passage_block(known: Knowledge, passage: Passage, first_label: int | None) -> Block:
    """With a label, numbered sentences for a model to point at. With none, the text for an agent to quote."""
    about = [f"written {passage.occurred_at.astimezone(known.zone).date()}"]
    if not passage.origin.startswith("signal:"):  # a default origin only repeats the id
        about.insert(0, f"from {passage.origin}")
    about += [
        f"{label} {value}"
        for label, value in (("speaker", passage.speaker), ("thread", passage.thread))
        if value
    ]
    if passage.start:
        about.append(f'continues the text that begins "{passage.opening}"')
    heading = one_line(", ".join(about), passage.cut or 2000)
    if first_label is None:
        name = passage.signal if passage.cut or not passage.name.isprintable() else passage.name
        lines = [
            f"Signal id {canonical(name)}, {heading}:",
            *(f"> {line}" for line in passage.text.splitlines()),
        ]
    else:
        numbered = enumerate(passage.sentences(), first_label)
        lines = [f"Signal {heading}:", *(f"s{label}: {one_line(each.text)}" for label, each in numbered)]
    return Block("New signals", "\n".join(lines), frozenset([passage.signal]), "\n".join(lines[1:]))
