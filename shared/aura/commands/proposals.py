"""The checks that every proposal passes, whichever model made it."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from aura.commands import actions, items, review
from aura.commands.citations import cited, sources_of
from aura.commands.readings import Readings
from aura.domain.access import ANY
from aura.domain.actions.repeats import refuse_a_repeat
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.mind import Refusal
from aura.domain.events.reality import ClaimAsserted
from aura.domain.mind.proposals import (
    ActionProposal,
    ClaimProposal,
    CloseProposal,
    ContradictionProposal,
    Declined,
    DocumentProposal,
    ItemProposal,
    Proposal,
    read_proposal,
)
from aura.domain.names import OWN_ORIGIN
from aura.errors import AuraError, Conflict, Invalid, Unavailable
from aura.language.text import canonical
from aura.store.knowledge import Knowledge
from aura.store.queries.actions import twins
from aura.view.attribution import sources_of_words
from aura.view.view import RenderedView

P = TypeVar("P", bound=ClaimProposal | ItemProposal | CloseProposal | ActionProposal)
_OWN_WORDS = {"text", "reason", "arguments", "debtor", "creditor", "when"}


class Checks:
    """Turns one tick's proposals into events, in order. A premise '#2' is the claim that proposal 2 made."""

    def __init__(
        self,
        known: Knowledge,
        charter: CharterState,
        view: RenderedView,
        tick: str,
        by: str,
        origins: tuple[str, ...] = (ANY,),
    ) -> None:
        self._known = known
        self._charter = charter
        self._view = view.record
        self._blocks = view.blocks
        self._tick = tick
        self._by = by
        self._readings = Readings(known, charter, tick, by, origins)
        self._read = tuple(each.id for each in view.record.deliveries if each.id.startswith("sig_"))
        self._claims: dict[str, ClaimAsserted] = {}
        self._made: set[Any] = set()
        self._count = 0
        self.accepted: list[str] = []
        self.events: dict[tuple[str, str], Event] = {}
        self.refusals: list[Refusal] = []
        # The refusals that another try might mend, unlike a repeat or what a person has overruled.
        self.mistakes: dict[int, Declined] = {}

    async def take(self, proposals: Sequence[object]) -> None:
        """Each is checked alone, so one that is refused sinks no other."""
        for index, proposal in enumerate(proposals, self._count):
            self._count += 1
            if isinstance(proposal, Declined):
                self._refuse(index, proposal, mistake=True)
                continue
            try:
                made = await self._events_for(index, read_proposal(proposal))
            except Unavailable:
                raise
            except AuraError as refusal:
                said = proposal if isinstance(proposal, dict) else {}
                predicate, signal = (
                    each if isinstance(each := said.get(key), str) else None
                    for key in ("predicate", "signal")
                )
                self._refuse(
                    index, Declined(proposal, refusal.detail, predicate, signal), isinstance(refusal, Invalid)
                )
                continue
            self.accepted.append(made[0].audit()["id"])
            for event in made:
                self.events.setdefault((event.name, event.audit()["id"]), event)

    def _refuse(self, index: int, declined: Declined, mistake: bool) -> None:
        self.refusals.append(Refusal(index=index, reason=declined.reason, proposal=declined.said))
        if mistake:
            self.mistakes[index] = declined

    async def _events_for(self, index: int, proposal: Proposal) -> list[Event]:
        """The first is the thing proposed."""
        if isinstance(proposal, DocumentProposal):
            return await self._readings.document(proposal)
        if isinstance(proposal, ContradictionProposal):
            return [await review.reported(self._known, proposal, self._by)]
        proposal, sources = await self._grounded(proposal)
        words = canonical(list(proposal.model_dump(include=_OWN_WORDS).values()))
        author = items.Author(
            self._by,
            self._tick,
            sources_of_words(words, self._blocks, sources, self._read),
            self._view.position,
        )
        match proposal:
            case ClaimProposal():
                claim = await self._readings.claim(proposal, sources)
                self._claims[f"#{index}"] = claim
                return [claim]
            case ActionProposal():
                return [await self._action(proposal, author.sources)]
            case CloseProposal():
                inferred = [
                    claim.id
                    for claim in self._claims.values()
                    if claim.origin == self._known.namer.origin(OWN_ORIGIN)
                ]
                closed = await items.closed(self._known, proposal.item, proposal, author, inferred)
                self._once("closing", closed.id)
                return [closed]
        events = await items.opened(self._known, self._charter, proposal, author)
        self._once(proposal.kind, proposal.model_dump_json())
        return events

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

    async def _action(self, proposal: ActionProposal, sources: tuple[str, ...]) -> Event:
        event = actions.proposed(proposal, self._by, self._view.position, self._charter, self._known.namer)
        self._once("action", event.digest)
        refuse_a_repeat(await twins(self._known, event.digest, self._read))
        return event.model_copy(update={"tick": self._tick, "sources": sources})
