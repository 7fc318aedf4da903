"""What a tick has read in a signal, or inferred from other claims: loads what the gate needs, and asks it."""

from dataclasses import replace
from datetime import timedelta

from aura.commands.citations import check_supersedes
from aura.domain.access import ANY
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.documents import DocumentRead
from aura.domain.events.reality import ClaimAsserted
from aura.domain.intake import ClaimSource, asserted
from aura.domain.knowledge.entities import mention_of
from aura.domain.knowledge.frames import frame_of
from aura.domain.knowledge.gate import THIS_DOCUMENT, SignalText, admitted, may_read
from aura.domain.knowledge.periods import FOREVER, Period
from aura.domain.knowledge.quotes import span_of
from aura.domain.mind.proposals import ClaimProposal, DocumentProposal
from aura.domain.names import OWN_ORIGIN, RESERVED_ORIGINS
from aura.domain.signals import ClaimInput, Subject
from aura.errors import Conflict, Forbidden, Invalid
from aura.language.dates import parse_moment
from aura.language.text import normal
from aura.store.knowledge import Knowledge
from aura.store.queries import beliefs, documents
from aura.store.queries.claim_ids import any_chosen_by_a_person, corrected_twin
from aura.store.queries.claims import claims_by_id
from aura.store.queries.documents import ReadingRow, StoredText
from aura.store.queries.signals import signal_id
from aura.store.reality import Matter, mode_group
from aura.view.subjects import subjects_of

AMENDS = "amends"
SHORTEST_COPIED_QUOTE = 25


_IDENTITY = {
    "signal",
    "subject",
    "predicate",
    "readings",
    "valid_from",
    "valid_to",
    "negated",
    "mode",
    "premises",
}


def signal_text(stored: StoredText) -> SignalText:
    source = ClaimSource(stored.id, stored.origin, stored.occurred_at, stored.received_at)
    return SignalText(source, stored.name, stored.text, stored.speaker, stored.thread)


async def revived(known: Knowledge, claim: str) -> str:
    """A reading that was withdrawn and is made again needs an id of its own."""
    while await documents.is_withdrawn(known, claim):
        claim = known.namer.id("clm", claim)
    return claim


class Readings:
    """Those of one tick. `origins` are the ones that its author may speak for."""

    def __init__(
        self, known: Knowledge, charter: CharterState, tick: str, by: str, origins: tuple[str, ...]
    ) -> None:
        self._known, self._charter, self._tick, self._by, self._origins = known, charter, tick, by, origins
        self._signals: dict[str, tuple[StoredText, SignalText]] = {}
        self._earlier: dict[str, list[ReadingRow]] = {}
        self._framed_now: set[str] = set()

    async def _signal(self, name: str) -> tuple[StoredText, SignalText]:
        known = self._known
        if (found := await signal_id(known, name)) not in self._signals:
            if not (stored := await documents.stored_text(known, found)):
                raise Invalid(
                    f"signal: cortex {known.cortex} holds no signal {name[:200]!r} with a text to quote"
                )
            if stored.echo:
                raise Invalid("signal: is the cortex's own output, which is never evidence")
            if not may_read(self._origins, stored.origin, stored.sent_by == self._by):
                raise Forbidden(
                    f"signal: this token may read only for {', '.join(self._origins) or 'itself'}"
                )
            document = (await documents.of_signals(known, [stored.id])).get(stored.id)
            self._signals[stored.id] = stored, _framed(signal_text(stored), document)
            self._earlier[stored.id] = await documents.readings_of(known, [stored.id])
        return self._signals[str(found)]

    async def document(self, proposal: DocumentProposal) -> list[Event]:
        namer, (stored, text) = self._known.namer, await self._signal(proposal.signal)
        if stored.id in self._framed_now:
            raise Conflict("this tick has already said what that document is")
        if proposal.amends and ANY not in self._origins:
            raise Forbidden(
                "amends: an addendum overrules another origin, so it takes a token with no limit on origins"
            )
        frame, origin = (
            frame_of(proposal, text.outline, stored.origin, stored.thread or stored.name),
            namer.origin(stored.origin),
        )
        stated_at = stored.occurred_at
        if frame.date:
            # A file edited in place keeps its date, and the later version is still the later word.
            day = parse_moment(frame.date, self._charter.zone)[0]
            stated_at = day + timedelta(
                microseconds=await documents.earlier_versions(self._known, stored.id, origin, day)
            )
        event = DocumentRead(
            id=stored.id,
            tick=self._tick,
            about=mention_of(frame.about, namer),
            origin=origin,
            stated_at=min(stated_at, stored.received_at),
            content=frame,
            sources=(stored.id,),
        )
        self._framed_now.add(stored.id)
        self._signals[stored.id] = stored, (text := _framed(text, event))
        if not frame.amends:
            return [event]
        tie = ClaimInput(
            subject=Subject(**frame.subject.model_dump()),
            predicate=AMENDS
            if self._charter.type_of(AMENDS) in (None, "entity")
            else RESERVED_ORIGINS + AMENDS,
            value=frame.amends.model_dump(),
            valid_from=frame.date,
        )
        return [
            event,
            await self._named(asserted(tie, "", text.source, frame.spans["amends"], self._charter, namer)),
        ]

    async def claim(self, proposal: ClaimProposal, premise_sources: tuple[str, ...]) -> ClaimAsserted:
        known = self._known
        if proposal.signal is None:
            claim = _inferred(known, self._charter, proposal).model_copy(update={"sources": premise_sources})
        else:
            claim = await self._quoted(proposal, *await self._signal(proposal.signal))
        await check_supersedes(known, claim)
        await _respect_corrections(known, claim)
        return await self._named(claim, dated=bool(proposal.valid_from or proposal.valid_to))

    async def _quoted(self, proposal: ClaimProposal, stored: StoredText, text: SignalText) -> ClaimAsserted:
        known, span = self._known, span_of(proposal.quote or text.text, proposal.start, text.text)
        if not (
            text.frame
            and proposal.subject.name in (THIS_DOCUMENT, text.frame.about.name, text.frame.subject.name)
        ):
            around = "\n".join([text.thread or "", text.text[:500], text.near((span[0], span[0]))])
            found = await subjects_of(
                known, around, [(stored.id, stored.thread_id)] if stored.thread_id else []
            )
            text = text.with_names(found.aliases)
        currency = None
        if proposal.mode in ("promised", "planned") and self._charter.type_of(proposal.predicate) == "money":
            currency = await beliefs.sole_currency(known, proposal.subject.name, proposal.predicate)
        claim = admitted(proposal, text, self._charter, known.namer, currency)
        await _refuse_a_copy(known, claim, text.text[slice(*span)])
        return claim

    async def _named(self, claim: ClaimAsserted, dated: bool = True) -> ClaimAsserted:
        """The same reading gets the same id, whichever tick or model arrives at it."""
        identity = claim.model_dump_json(include=_IDENTITY, exclude={"valid_from"} if claim.undated else None)
        name = await self._twin(claim, dated) or await revived(
            self._known, self._known.namer.id("clm", identity)
        )
        return claim.model_copy(update={"id": name, "tick": self._tick, "provisional": True})

    async def _twin(self, claim: ClaimAsserted, dated: bool) -> str | None:
        """An earlier reading of a document that says the same under another spelling, or with its period."""
        if not (claim.signal and self._signals[claim.signal][1].frame):
            return None
        said = (claim.predicate, next(iter(claim.readings.values())), claim.negated, mode_group(claim.mode))
        period, exact = (
            (claim.valid_from, claim.valid_to or FOREVER),
            dated or claim.signal in self._framed_now,
        )
        for each in self._earlier[claim.signal]:
            same = (each.predicate, each.value_hash, each.negated, mode_group(each.mode)) == said
            same &= (each.provisional or each.settled) and not (each.revises and exact)
            same &= not exact or (each.valid_from, each.valid_to) == period
            if same and each.mention in (await _matter_of(self._known, claim)).mentions:
                return each.id
        return None


def _framed(text: SignalText, document: DocumentRead | None) -> SignalText:
    if document is None:
        return text
    return replace(text, frame=document.content, source=replace(text.source, occurred_at=document.stated_at))


def _inferred(known: Knowledge, charter: CharterState, proposal: ClaimProposal) -> ClaimAsserted:
    if not proposal.premises:
        raise Invalid("a claim needs evidence: a signal and a quote from it, or premises")
    if proposal.quote or proposal.also or proposal.derived:
        raise Invalid("signal: is needed to say where the quote is from")
    source = ClaimSource(None, OWN_ORIGIN, known.valid_at, known.valid_at)
    mode = "inferred" if proposal.mode == "stated" else proposal.mode
    return asserted(proposal.model_copy(update={"mode": mode}), "", source, None, charter, known.namer)


async def _matter_of(known: Knowledge, claim: ClaimAsserted) -> Matter:
    mentions = await known.would_join(claim.subject, claim.link_keys.get(claim.subject.id, ()))
    return Matter(tuple(mentions), claim.predicate, mode_group(claim.mode))


async def _refuse_a_copy(known: Knowledge, claim: ClaimAsserted, quote: str) -> None:
    """Whoever repeats another origin's very words, as a recalled quote does, is no second source."""
    matter = await _matter_of(known, claim)
    words = (await known.ledger(matter, Period.at(claim.valid_from))).history.at(claim.valid_from).words
    same = [
        w.id
        for w in words
        if w.origin != claim.origin and w.value in claim.readings.values() and w.negated == claim.negated
    ]
    for earlier in (await claims_by_id(known, same[:20])).values():
        for evidence in earlier.evidence:
            copied = normal(evidence.quote).rstrip(".")
            if len(copied) >= SHORTEST_COPIED_QUOTE and copied in normal(quote):
                raise Conflict(f"quote: repeats the words of claim {earlier.id}, so it is no new evidence")


async def _respect_corrections(known: Knowledge, claim: ClaimAsserted) -> None:
    if claim.supersedes and await any_chosen_by_a_person(known, claim.supersedes):
        raise Conflict("supersedes: a person decided for that claim, and only a person may decide against it")
    if corrected := await corrected_twin(known, await _matter_of(known, claim), claim):
        raise Conflict(f"this was said before, as claim {corrected}, and that has been corrected")
