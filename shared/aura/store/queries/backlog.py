"""Which waiting inputs a tick may take while others run, and how far a backlog has been read."""

from collections.abc import Collection
from typing import NamedTuple

from aura.api import ReadingProgress
from aura.domain.mind.backlog import (
    MAX_INPUTS_IN_ORDER,
    USUAL_TICK_CHARACTERS,
    USUAL_TICK_TOKENS,
    backlog_share,
    days_to_read,
    is_backlog,
)
from aura.domain.mind.budgets import DailyUse, over_budget
from aura.store.database import Database
from aura.store.knowledge import Knowledge
from aura.store.queries.items import Pending

TICKS_MEASURED = 50
_DAY_SECONDS = 86_400

_COLUMNS = "id, kind, length, cursor, attempts, thread, priority, position, ordinal"
_WAITING = "cortex = %(cortex)s AND state = 'waiting' AND position <= %(position)s"
_FREE = f"{_WAITING} AND id <> ALL(%(taken)s) AND coalesce(thread, id) <> ALL(%(taken)s)"


class Queued(NamedTuple):
    id: str
    kind: str
    length: int
    cursor: int
    attempts: int
    thread: str | None
    priority: int
    position: int
    ordinal: int

    @property
    def pending(self) -> Pending:
        return Pending(self.id, self.kind, self.length, self.cursor, self.attempts)

    @property
    def rank(self) -> tuple[int, int]:
        return self.priority, self.position


async def has_backlog(known: Knowledge) -> bool:
    sql = f"SELECT length - cursor FROM inbox WHERE {_WAITING} ORDER BY position, ordinal LIMIT %(most)s"
    left = await known.db.column(sql, known.bind(most=MAX_INPUTS_IN_ORDER + 1))
    return is_backlog(len(left), sum(left))


async def oldest(known: Knowledge, taken: Collection[str], most: int) -> list[Queued]:
    """`taken` holds the inputs that running ticks read, and their threads."""
    sql = f"SELECT {_COLUMNS} FROM inbox WHERE {_FREE} ORDER BY position, ordinal, id LIMIT %(most)s"
    return await known.db.tuples(Queued, sql, known.bind(taken=list(taken), most=most))


async def news(known: Knowledge, taken: Collection[str], least_priority: int, most: int) -> list[Queued]:
    """The most pressing input and its equals, the latest first. Its thread's unread messages go before it."""
    found = await known.db.tuples(
        Queued,
        f"""SELECT {_COLUMNS} FROM inbox WHERE {_FREE} AND priority > 0 AND priority >= %(least)s
            ORDER BY priority DESC, position DESC, ordinal LIMIT %(most)s""",
        known.bind(taken=list(taken), least=least_priority, most=most),
    )
    if not found or not (first := found[0]).thread:
        return [each for each in found if not each.thread and each.priority == found[0].priority]
    thread = await known.db.tuples(
        Queued,
        f"""SELECT {_COLUMNS} FROM inbox WHERE {_WAITING} AND thread = %(thread)s
            ORDER BY position, ordinal, id LIMIT %(most)s""",
        known.bind(thread=first.thread, most=most),
    )
    return [each._replace(priority=first.priority, position=first.position) for each in thread]


class _Figures(NamedTuple):
    waiting: int
    characters_left: int
    read: int
    ticks: int
    tokens: int
    characters: int
    seconds: float
    seconds_to_midnight: float


# Documents' first ticks deliver no characters, so the pace is that of whole recent ticks, not of any one.
_FIGURES = """
WITH queue AS (
    SELECT count(*) AS waiting, coalesce(sum(length - cursor), 0) AS characters, min(position) AS since
    FROM inbox WHERE cortex = %(cortex)s AND state = 'waiting'),
latest AS (
    SELECT recorded_at, usage, view FROM ticks t JOIN commits USING (cortex, position)
    WHERE t.cortex = %(cortex)s AND position > (SELECT since FROM queue)
    ORDER BY position DESC LIMIT %(most)s),
recent AS (
    SELECT recorded_at AS ended, recorded_at - make_interval(secs => (usage ->> 'seconds')::float8) AS began,
           (usage ->> 'prompt_tokens')::bigint + (usage ->> 'completion_tokens')::bigint AS tokens,
           (SELECT sum((each ->> 'end')::int - (each ->> 'start')::int)
            FROM jsonb_array_elements(view -> 'deliveries') each) AS characters
    FROM latest WHERE recorded_at > (SELECT max(recorded_at) FROM latest) - interval '1 hour')
SELECT (SELECT waiting FROM queue), (SELECT characters FROM queue),
       (SELECT count(*) FROM inbox
        WHERE cortex = %(cortex)s AND done > (SELECT since FROM queue) AND state = 'interpreted'),
       count(*), coalesce(sum(tokens), 0)::bigint, coalesce(sum(characters), 0)::bigint,
       coalesce(extract(epoch FROM max(ended) - min(began)), 0)::float8,
       extract(epoch FROM (current_date + 1)::timestamptz - now())::float8
FROM recent
"""


async def progress(db: Database, today: DailyUse) -> ReadingProgress | None:
    """None unless there is a backlog."""
    (found,) = await db.tuples(_Figures, _FIGURES, {"cortex": today.cortex, "most": TICKS_MEASURED})
    if not is_backlog(found.waiting, found.characters_left):
        return None
    measured = found.characters > 0
    ticks = found.characters_left / (found.characters / found.ticks if measured else USUAL_TICK_CHARACTERS)
    days = days_to_read(ticks, found.tokens / found.ticks if measured else USUAL_TICK_TOKENS, today)
    seconds = found.characters_left * found.seconds / found.characters if measured else None
    if days and days > 1:
        seconds = max(seconds or 0, found.seconds_to_midnight + (days - 2) * _DAY_SECONDS)
    return ReadingProgress(
        read=found.read,
        total=found.read + found.waiting,
        seconds_left=round(seconds) if days and seconds is not None else None,
        days=days,
        waits_for_budget=bool(over_budget(backlog_share(today))),
    )
