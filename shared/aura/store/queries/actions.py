"""Actions, with every step that they have taken."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from aura.api import Action, Counted
from aura.domain.actions.repeats import Twin
from aura.domain.actions.states import PENDING, STATES, decisions_open
from aura.domain.events.actions import ActionApproved
from aura.domain.knowledge.claim_status import flags
from aura.errors import NotFound
from aura.language.spelling import folded
from aura.store.database import Database
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on

MOST_POLLED = 1000  # actions of one kind, at one look

_ACTIONS = """
SELECT * FROM (
    SELECT id, operation, digest, arguments, reason, premises, proposed_by, tick, position, seen, coalesce(
        (SELECT substr(event, length('action.') + 1) FROM remarks
        WHERE about = a.id AND position <= %(position)s
         AND event = ANY(%(steps)s) ORDER BY position DESC LIMIT 1), 'proposed') AS state
    FROM actions a WHERE cortex = %(cortex)s AND position <= %(position)s
) each WHERE {which} ORDER BY position {order}, id OFFSET %(offset)s LIMIT %(limit)s
"""

_FILTERED = """state = coalesce(%(state)s, state) AND operation = coalesce(%(operation)s, operation)
    AND (%(words)s = '' OR strpos(
        translate(lower(concat_ws(' ', reason, arguments, proposed_by)), 'ё', 'е'), %(words)s) > 0)"""
_STEPS = [f"action.{state}" for state in STATES]


class ActionFilter(NamedTuple):
    state: str | None = None
    operation: str | None = None
    words: str = ""  # in its reason, its arguments or its proposer's name

    def bind(self) -> dict[str, object]:
        return self._asdict() | {"words": folded(self.words.strip())}


async def _actions(
    known: Knowledge, which: str, part: Slice, order: str = "", **parameters: object
) -> list[Action]:
    found = await known.db.all(
        Action,
        _ACTIONS.format(which=which, order=order),
        known.bind(steps=_STEPS, **part.bind(), **parameters),
    )
    for each in found:
        each.steps = await remarks_on(known, [each.id])
        each.flags = await known.premise_flags(each.premises)
        each.premises_confirmed = await known.premises_confirmed(each.premises)
        await _add_particulars(known, each)
    return found


async def _add_particulars(known: Knowledge, action: Action) -> None:
    details = {name: value for step in action.steps for name, value in step.details.items()}
    if action.state in PENDING and "expires_at" in details:
        action.expires_at = datetime.fromisoformat(details["expires_at"])
    action.replaced_by = details.get("replaced_by")
    action.decisions = decisions_open(action.state, any(s.event == ActionApproved.name for s in action.steps))
    for premise in action.premises if action.flags else ():
        if own := flags(await known.troubles_of(premise)):
            action.troubled_premises[premise] = list(own)


async def action(known: Knowledge, action_id: str) -> Action:
    found = await _actions(known, "id = %(id)s", Slice(), id=action_id)
    if not found:
        raise NotFound(f"there is no action {action_id[:80]!a} in cortex {known.cortex}")
    return found[0]


async def sources_of(known: Knowledge, action_id: str) -> list[str]:
    return await known.db.column("SELECT unnest(sources) FROM actions WHERE id = %s", [action_id])


async def count(known: Knowledge, asked: ActionFilter) -> int:
    sql = f"SELECT count(*) FROM ({_ACTIONS.format(which=_FILTERED, order='')}) listed"
    return int(await known.db.value(sql, known.bind(steps=_STEPS, offset=0, limit=None, **asked.bind())))


async def actions(
    known: Knowledge, asked: ActionFilter, part: Slice, latest_first: bool = False
) -> Counted[Action]:
    found = await _actions(known, _FILTERED, part, "DESC" * latest_first, **asked.bind())
    return part.counted(found, known.position, await count(known, asked))


# One that has yet to start counts in every period, since it may start in any.
_OTHERS = """
SELECT coalesce(arguments, reserved) FROM actions WHERE cortex = %(cortex)s AND id <> %(id)s
  AND (operation = ANY(%(operations)s) OR cardinality(%(operations)s::text[]) = 0)
  AND (state IN ('authorized', 'started') OR reserved IS NOT NULL
  AND state IN ('proposed', 'awaiting_approval')
       OR state IN ('succeeded', 'unknown') AND started_at > %(since)s)
"""


class PastAction(NamedTuple):
    id: str
    position: int
    cedar: str | None  # the policy that was in force when it was proposed


class ActionKey(NamedTuple):
    cortex: str
    id: str


class PendingAction(NamedTuple):
    cortex: str
    id: str
    touched: int  # when something last happened that the authorizer must look at
    expired: bool
    in_turn: bool


async def with_their_policies(known: Knowledge, last: int) -> list[PastAction]:
    latest = await known.db.all(
        PastAction,
        """SELECT id, position, (SELECT cedar FROM policies WHERE cortex = a.cortex AND position < a.position
                                 ORDER BY position DESC LIMIT 1)
           FROM actions a WHERE cortex = %s AND arguments IS NOT NULL ORDER BY position DESC, id LIMIT %s""",
        [known.cortex, last],
    )
    return latest[::-1]


async def counted_arguments(
    known: Knowledge, action_id: str, operations: Sequence[str], since: datetime
) -> list[dict[str, Any] | None]:
    """Of the other actions that count towards a limit."""
    return await known.db.column(_OTHERS, known.bind(id=action_id, operations=list(operations), since=since))


async def twins(known: Knowledge, digest: str, read: Sequence[str]) -> list[Twin]:
    """Earlier actions with this digest. `read` has the signals of the tick."""
    return await known.db.all(
        Twin,
        """SELECT coalesce((SELECT substr(event, length('action.') + 1) FROM remarks WHERE about = a.id
                            AND position <= %(position)s ORDER BY position DESC LIMIT 1), 'proposed') AS step,
                  EXISTS (SELECT FROM signals WHERE id = ANY(%(read)s) AND action = a.id) AS outcome_in_view
           FROM actions a WHERE digest = %(digest)s AND position <= %(position)s""",
        known.bind(digest=digest, read=list(read)),
    )


def _oldest_of_each_cortex(states: str) -> str:
    """One step down the index for each cortex, however long its queue."""
    return f"""
    WITH RECURSIVE busy(cortex) AS (
        SELECT min(cortex) FROM actions WHERE {states}
        UNION ALL SELECT (SELECT min(cortex) FROM actions WHERE {states} AND cortex > busy.cortex)
        FROM busy WHERE cortex IS NOT NULL)
    SELECT a.* FROM busy, LATERAL (
        SELECT * FROM actions WHERE cortex = busy.cortex AND {states}
        ORDER BY position LIMIT {MOST_POLLED}) a"""


async def pending(db: Database, now: datetime, after: str) -> list[PendingAction]:
    """The undecided, the expired, those last touched, and a turn of all the others: those after an id."""
    waiting = "SELECT *, {} AS in_turn FROM actions WHERE state IN ('awaiting_approval', 'authorized')"
    return await db.all(
        PendingAction,
        f"""SELECT cortex, id, touched, coalesce(expires_at <= %(now)s, false) AS expired,
                   bool_or(in_turn) AS in_turn FROM (
               SELECT *, false AS in_turn FROM ({_oldest_of_each_cortex("state = 'proposed'")}) a
               UNION ALL ({waiting.format("false")} AND expires_at <= %(now)s
                          ORDER BY expires_at LIMIT {MOST_POLLED})
               UNION ALL ({waiting.format("false")} ORDER BY touched DESC LIMIT {MOST_POLLED})
               UNION ALL ({waiting.format("true")} AND id > %(after)s ORDER BY id LIMIT {MOST_POLLED})) a
           GROUP BY cortex, id, touched, expires_at, position ORDER BY position""",
        {"now": now, "after": after},
    )


async def ready_to_run(db: Database) -> list[ActionKey]:
    return await db.all(
        ActionKey,
        f"""SELECT cortex, id FROM ({_oldest_of_each_cortex("state IN ('authorized', 'started')")}) a
            WHERE NOT EXISTS (SELECT FROM pauses WHERE cortex = a.cortex) ORDER BY position""",
    )


async def in_states(known: Knowledge, states: Iterable[str]) -> list[str]:
    sql = "SELECT id FROM actions WHERE cortex = %s AND state = ANY(%s) ORDER BY position"
    return await known.db.column(sql, [known.cortex, list(states)])


async def counts_by_state(db: Database) -> dict[str, int]:
    return await db.mapping(str, int, "SELECT state, count(*) FROM actions GROUP BY state")
