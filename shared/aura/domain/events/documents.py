"""The event that records a document's frame: what it is, of when, between whom, and what it amends."""

from typing import Any, Literal

from pydantic import AwareDatetime

from aura.domain.events.base import MIND, Event, Record
from aura.domain.events.reality import Mention, Spelling


class Party(Record):
    spelling: Spelling
    span: tuple[int, int]
    called: tuple[str, ...] = ()  # its defined terms


class ClauseChange(Record):
    """What one clause of an addendum does to a clause of the contract."""

    clause: str
    action: Literal["replace", "edit", "delete"]
    span: tuple[int, int]
    label: str | None = None  # the addendum's own clause
    effective: str | None = None  # where it has a date of its own
    old: str | None = None
    new: str | None = None


class Frame(Record):
    subject: Spelling
    origin: str
    title: str | None = None
    number: str | None = None
    date: str | None = None
    parties: tuple[Party, ...] = ()
    amends: Spelling | None = None
    effective: str | None = None
    changes: tuple[ClauseChange, ...] = ()
    spans: dict[str, tuple[int, int]] = {}  # of the title, number, date, amends and effective

    @property
    def about(self) -> Spelling:
        """The usual subject of its terms."""
        return self.amends or self.subject

    def start_at(self, offset: int) -> str | None:
        """From when the term that stands at this place in the text holds, unless it says so itself."""
        own = (each.effective for each in self.changes if each.span[0] <= offset < each.span[1])
        return next(own, None) or self.effective or self.date


class DocumentRead(Event, name="document.read"):
    topics = (MIND,)
    id: str  # its signal's
    tick: str
    about: Mention
    origin: str
    stated_at: AwareDatetime
    content: Frame | None

    def audit(self) -> dict[str, Any]:
        return {"id": self.id}
