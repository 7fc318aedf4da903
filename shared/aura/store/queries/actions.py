"""Actions, with every step that they have taken."""

from aura.domain.actions.states import STATES
from aura.domain.answers import Action, Page
from aura.errors import NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on

_ACTIONS = """
SELECT * FROM (
    SELECT id, operation, digest, arguments, reason, premises, proposed_by, tick, position, seen, coalesce(
        (SELECT substr(event, length('action.') + 1) FROM remarks
        WHERE about = a.id AND position <= %(position)s
         AND event = ANY(%(steps)s) ORDER BY position DESC LIMIT 1), 'proposed') AS state
    FROM actions a WHERE cortex = %(cortex)s AND position <= %(position)s
) each WHERE {which} ORDER BY position {order}, id OFFSET %(offset)s LIMIT %(limit)s
"""


async def _actions(
    known: Knowledge, which: str, part: Slice, order: str = "", **parameters: object
) -> list[Action]:
    steps = [f"action.{state}" for state in STATES]
    found = await known.db.all(
        Action,
        _ACTIONS.format(which=which, order=order),
        known.bind(steps=steps, **part.bind(), **parameters),
    )
    for each in found:
        each.steps = await remarks_on(known, [each.id])
        each.flags = await known.premise_flags(each.premises)
        each.premises_confirmed = await known.premises_confirmed(each.premises)
    return found


async def action(known: Knowledge, action_id: str) -> Action:
    found = await _actions(known, "id = %(id)s", Slice(), id=action_id)
    if not found:
        raise NotFound(f"there is no action {action_id[:80]!a} in cortex {known.cortex}")
    return found[0]


async def actions(
    known: Knowledge, state: str | None, part: Slice, latest_first: bool = False
) -> Page[Action]:
    return part.page(
        await _actions(known, "state = coalesce(%(state)s, state)", part, "DESC" * latest_first, state=state),
        known.position,
    )
