"""The checks that every proposal passes, whichever model made it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar, cast

from aura.commands import actions, review
from aura.commands.citations import cited, sources_of
from aura.commands.readings import claim_from
from aura.domain.charter import Charter
from aura.domain.dates import parse_moment
from aura.domain.errors import Conflict, Invalid
from aura.domain.events import Event
from aura.domain.events.base import Reason
from aura.domain.events.mind import ItemClosed, ItemContent, ItemOpened, ViewRecord
from aura.domain.events.reality import ClaimAsserted
from aura.domain.inputs import at_field
from aura.domain.names import fresh_id
from aura.domain.proposals import (
    ActionProposal,
    ClaimProposal,
    CloseProposal,
    ContradictionProposal,
    ItemProposal,
    Proposal,
    WakeProposal,
)
from aura.store.knowledge import Knowledge
from aura.store.queries import mind

P = TypeVar("P", bound=ClaimProposal | ItemProposal | ActionProposal)


class Checks:
    """Turns one tick's proposals into events, in order. A premise '#2' is the claim that proposal 2 made."""

    def __init__(self, known: Knowledge, charter: Charter, view: ViewRecord, tick: str, by: str) -> None:
        self._known = known
        self._charter = charter
        self._view = view
        self._tick = tick
        self._by = by
        self._read = tuple(each.id for each in view.deliveries if each.id.startswith("sig_"))
        self._claims: dict[str, ClaimAsserted] = {}
        self._made: set[Any] = set()

    async def event_for(self, index: int, proposal: Proposal) -> Event:
        match proposal:
            case ClaimProposal():
                proposal, sources = await self._grounded(proposal)
                claim = await claim_from(self._known, self._charter, proposal, self._tick, sources)
                self._claims[f"#{index}"] = claim
                return claim
            case ItemProposal():
                proposal, sources = await self._grounded(proposal)
                return await self._item(proposal.kind, proposal.text, None, proposal.premises, sources)
            case WakeProposal():
                return await self._item("wake", proposal.text, self._wake_time(proposal.at), [], ())
            case CloseProposal():
                return await self._closing(proposal)
            case ActionProposal():
                return await self._action((await self._grounded(proposal))[0])
            case ContradictionProposal():
                return await review.reported(self._known, proposal, self._by)

    async def _grounded(self, proposal: P) -> tuple[P, tuple[str, ...]]:
        own = [self._claims[each] for each in proposal.premises if each in self._claims]
        if refused := [
            each for each in proposal.premises if each.startswith("#") and each not in self._claims
        ]:
            raise Invalid(f"premises: {refused[0]} is not a claim that this tick had accepted by then")
        older = await cited(
            self._known, [each for each in proposal.premises if each not in self._claims], "premises"
        )
        sources = {*sources_of(older), *(source for claim in own for source in claim.sources)}
        premises = list(dict.fromkeys([each.id for each in older] + [each.id for each in own]))
        return cast(P, proposal.model_copy(update={"premises": premises})), tuple(sorted(sources))

    def _once(self, what: str, *identity: object) -> None:
        if identity in self._made:
            raise Conflict(f"this tick has already proposed the same {what}")
        self._made.add(identity)

    def _wake_time(self, at: str) -> datetime:
        with at_field("at"):
            asked, _ = parse_moment(at, self._charter.zone)
        return max(asked, self._known.valid_at + timedelta(seconds=self._charter.settings.min_wake_seconds))

    async def _item(
        self, kind: Any, text: str, due: datetime | None, premises: Sequence[str], sources: Sequence[str]
    ) -> ItemOpened:
        self._once(kind, kind, text, due)
        twin = await self._known.db.value(
            """SELECT id FROM items WHERE cortex = %s AND closed IS NULL AND kind = %s AND text = %s
               AND due IS NOT DISTINCT FROM %s""",
            [self._known.cortex, kind, text, due],
        )
        if twin:
            raise Conflict(f"the same {kind} is already open")
        return ItemOpened(
            id=fresh_id("itm"),
            kind=kind,
            by=self._by,
            tick=self._tick,
            due=due,
            premises=tuple(premises),
            content=ItemContent(text=text),
            sources=tuple(dict.fromkeys((*self._read, *sources))),
        )

    async def _closing(self, proposal: CloseProposal) -> ItemClosed:
        item = (await mind.items_by_id(self._known, [proposal.item])).get(proposal.item)
        if item is None or item.state != "open":
            raise Invalid(f"item: {proposal.item[:80]!r} is not an open item of working state")
        self._once("closing", item.id)
        return ItemClosed(
            id=item.id,
            by=self._by,
            tick=self._tick,
            content=Reason(reason=proposal.reason),
            sources=self._read,
        )

    async def _action(self, proposal: ActionProposal) -> Event:
        event = actions.proposed(proposal, self._by, self._view.position, self._charter, self._known.namer)
        self._once("action", event.digest)
        # An outcome wakes the model, which must not answer it by doing the same thing again.
        twin = await self._known.db.value(
            """SELECT state FROM actions a WHERE digest = %s AND (
                   state IN ('proposed', 'awaiting_approval', 'authorized', 'started', 'unknown')
                   OR state = 'succeeded' AND EXISTS (SELECT FROM signals
                   WHERE id = ANY(%s) AND action = a.id))""",
            [event.digest, list(self._read)],
        )
        if twin:
            raise Conflict(f"the same action is already {twin}")
        return event.model_copy(update={"tick": self._tick, "sources": self._read})
