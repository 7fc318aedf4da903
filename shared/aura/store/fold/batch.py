"""What the parts of the fold share while one transaction applies a run of commits."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import Any, NamedTuple

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from aura.domain.events import Event
from aura.domain.events.reality import ClaimAsserted
from aura.domain.knowledge.periods import ALWAYS, Period
from aura.domain.mind.backlog import NOTICE
from aura.log.layout import partition_of
from aura.store.database import Database

MAX_AUDIT_EVENT_BYTES = 512 * 1024


def _in_parts(items: list[dict[str, Any]]) -> list[bytes]:
    """Each part fits a NATS message, since one that did not would hold the stream up for ever."""
    if len(whole := to_json(items)) <= MAX_AUDIT_EVENT_BYTES:
        return [whole]
    if len(items) == 1:
        return [to_json([{"id": items[0].get("id")}])]
    return _in_parts(items[: len(items) // 2]) + _in_parts(items[len(items) // 2 :])


def listed(ids: Iterable[object]) -> str:
    """Hashes, ids or numbers as an array's literal, which costs a tenth of what adapting a list does."""
    return "{" + to_json(list(ids)).decode()[1:-1] + "}"


class Stamp(NamedTuple):
    position: int
    cortex: str
    recorded_at: datetime


class Concern(NamedTuple):
    """A stretch of one belief's timeline that a commit may have changed."""

    mention: str
    predicate: str
    mode: str
    period: Period = ALWAYS
    added: str | None = None  # the claim, where its arrival is all that has happened


class SlotKey(NamedTuple):
    mention: str
    predicate: str
    mode: str


@dataclass
class Batch:
    db: Database
    doomed_keys: list[str] = field(default_factory=list)
    new_claims: list[tuple[Stamp, ClaimAsserted]] = field(default_factory=list)
    settled: set[str] = field(default_factory=set)  # those of them whose consequences are drawn already
    concerns: dict[Stamp, list[Concern]] = field(default_factory=lambda: defaultdict(list))
    regrouped: dict[Stamp, set[str]] = field(default_factory=lambda: defaultdict(set))
    unregistered: dict[str, list[Concern]] = field(default_factory=lambda: defaultdict(list))  # by cortex
    journal: dict[Stamp, dict[str, list[dict[str, Any]]]] = field(default_factory=dict)
    shifts: dict[Stamp, int] = field(default_factory=dict)  # each position less its sequence
    copies: set[Stamp] = field(default_factory=set)  # of commits that another installation made
    waking: set[str] = field(default_factory=set)
    acting: set[str] = field(default_factory=set)
    _ordinals: dict[tuple[str, Stamp], "count[int]"] = field(default_factory=lambda: defaultdict(count))

    def next_ordinal(self, table: str, stamp: Stamp) -> int:
        """A row's place in its commit. Other events may come between a commit's signals and claims."""
        return next(self._ordinals[table, stamp])

    def unsettled(self) -> list[tuple[Stamp, ClaimAsserted]]:
        return [each for each in self.new_claims if each[1].id not in self.settled]

    def note(self, stamp: Stamp, name: str, item: dict[str, Any]) -> None:
        self.journal.setdefault(stamp, {}).setdefault(name, []).append(item)

    async def write_journal(self) -> None:
        rows = []
        for stamp, events in self.journal.items():
            parts = [(name, part) for name, items in events.items() for part in _in_parts(items)]
            partition = None if stamp in self.copies else partition_of(stamp.cortex)
            place = (*stamp, partition, self.shifts[stamp])
            rows += [(*place, ordinal, name, items.decode()) for ordinal, (name, items) in enumerate(parts)]
        columns = (*Stamp._fields, "partition", "shift", "ordinal", "name", "items")
        await self.db.copy_rows("journal", columns, rows)

    async def remark(self, stamp: Stamp, about: str, event: Event, **details: object) -> None:
        await self.db.insert(
            "remarks",
            about=about,
            cortex=stamp.cortex,
            position=stamp.position,
            event=event.name,
            by=getattr(event, "by", ""),
            reason=event.content and event.content.reason,
            details=Jsonb(details),
            sources=list(event.sources),
        )

    async def link(self, stamp: Stamp, dependent: str, relation: str, premises: Iterable[str | None]) -> None:
        if premises := [each for each in premises if each]:
            await self.db.run(
                """WITH linked AS (
                       INSERT INTO links SELECT %s, %s, premise, %s, (SELECT slot FROM claims
                       WHERE id = premise)
                       FROM unnest(%s::text[]) premise ON CONFLICT DO NOTHING RETURNING slot)
                   UPDATE slots SET watched = true WHERE slot IN (SELECT slot FROM linked) AND NOT watched""",
                [dependent, relation, stamp.position, premises],
            )

    async def recheck_actions(self, stamp: Stamp) -> None:
        await self.db.run(
            """UPDATE actions SET touched = greatest(touched, %s)
               WHERE cortex = %s AND state IN ('proposed', 'awaiting_approval', 'authorized')""",
            [stamp.position, stamp.cortex],
        )
        self.acting.add(stamp.cortex)

    async def notify(self, stamp: Stamp, kind: str, about: str) -> None:
        """Put a notice in the inbox, which wakes the cortex."""
        notice = f"ntc_{stamp.position}_{kind}_{about}"
        await self.db.insert(
            "inbox",
            id=notice,
            cortex=stamp.cortex,
            position=stamp.position,
            kind=kind,
            about=about,
            priority=NOTICE,
        )
        self.waking.add(stamp.cortex)
