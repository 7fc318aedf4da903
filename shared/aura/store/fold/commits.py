"""Applies a run of commits, in order, inside one transaction."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from aura.domain import events
from aura.domain.events import Event
from aura.domain.events.base import MIND
from aura.domain.names import INSTALLATION, is_plain
from aura.domain.stays import Stay
from aura.log.broker import Stored
from aura.log.chain import Chain
from aura.log.envelope import NoCommit
from aura.log.layout import address_of
from aura.log.reader import Entry, LogCommit
from aura.store.database import Database
from aura.store.fold import (
    actions,
    erasure,
    files,
    indexing,
    items,
    mind,
    readings,
    register,
    review,
    signals,
)
from aura.store.fold.batch import Batch, Stamp, listed
from aura.store.fold.concerns import gather_concerns
from aura.store.fold.disputes import reconcile


class Opened(NamedTuple):
    stored: Stored
    commit: LogCommit | NoCommit
    stay: Stay


# Events that are not here change no table of their own; the journal still records them.
_HANDLERS: dict[type[Event], Callable[[Batch, Stamp, Any], Awaitable[None]]] = {
    events.reality.SignalRejected: signals.signal_rejected,
    events.reality.SignalErased: erasure.signal_erased,
    events.reality.ContentErased: erasure.content_erased,
    events.reality.ClaimRetracted: review.claim_retracted,
    events.reality.ClaimReinstated: review.claim_reinstated,
    events.reality.ContradictionReported: review.contradiction_reported,
    events.reality.ContradictionResolved: review.contradiction_resolved,
    events.reality.EntitiesMerged: review.entities_merged,
    events.reality.EntitiesUnmerged: review.entities_unmerged,
    events.reality.EntitiesDistinguished: review.entities_distinguished,
    events.reality.ClaimConfirmed: readings.claim_confirmed,
    events.reality.ClaimWithdrawn: readings.claim_withdrawn,
    events.reality.ClaimSuperseded: readings.claim_superseded,
    events.documents.DocumentRead: readings.document_read,
    events.mind.RefusalDismissed: readings.refusal_dismissed,
    events.files.FileStored: files.file_stored,
    events.files.FileRepeats: files.file_repeats,
    events.files.FileRead: files.file_read,
    events.files.ImportStarted: files.import_started,
    events.files.ImportEnded: files.import_ended,
    events.files.ImportUndone: files.import_undone,
    events.files.TableMapped: files.table_mapped,
    events.files.TableExported: files.table_exported,
    events.installation.ChainSealed: review.chain_sealed,
    events.charter.CortexConfigured: review.cortex_configured,
    events.charter.PredicateDeclared: review.predicate_declared,
    events.charter.OperationDeclared: review.operation_declared,
    events.recall.HitMarked: indexing.hit_marked,
    events.recall.WeightsApproved: indexing.weights_changed,
    events.recall.WeightsRolledBack: indexing.weights_changed,
    events.mind.TickAttempted: mind.tick_attempted,
    events.mind.TickFailed: mind.tick_failed,
    events.mind.TickCommitted: mind.tick_committed,
    events.mind.SignalParked: mind.signal_parked,
    events.mind.SignalRetried: mind.signal_retried,
    events.mind.ReflectionDue: mind.reflection_due,
    events.mind.ItemAccepted: items.item_accepted,
    events.mind.ItemOpened: items.item_opened,
    events.mind.ItemClosed: items.item_closed,
    events.mind.PaymentTied: items.payment_tied,
    events.mind.PaymentAssigned: items.payment_assigned,
    events.mind.WakeFired: items.wake_fired,
    events.charter.PolicySet: actions.policy_set,
    events.charter.EffectsPaused: actions.effects_paused,
    events.charter.EffectsResumed: actions.effects_resumed,
    events.actions.LimitReserved: actions.limit_reserved,
    events.actions.ActionProposed: actions.action_proposed,
    **{
        kind: actions.action_stepped
        for kind in events.EVENT_TYPES.values()
        if issubclass(kind, events.actions.ActionStep)
    },
}


class _TopicEnd(NamedTuple):
    cortex: str
    topic: str
    last_hash: str | None  # of the cortex's chain, if it has begun
    recorded_at: datetime | None
    position: int | None
    copies: list[str]  # the ids in this run that an earlier commit has


class Fold:
    def __init__(self, db: Database) -> None:
        self.batch = Batch(db)
        self._stamps: list[Stamp] = []
        self._entries: list[Entry] = []

    async def apply(self, run: Sequence[Opened]) -> None:
        batch, commits = self.batch, await self._chained(run)
        for stamp, commit in commits:
            if commit.topic == MIND:  # it may be about a notice that an earlier commit of this run raises
                await self._settle()
            for entry in commit.entries:
                await self._apply(stamp, entry)
        await self._settle()
        await register.refresh(batch, {stamp.cortex: stamp.position for stamp, _ in commits})
        await batch.write_journal()

    async def _settle(self) -> None:
        """Draw the consequences of the commits so far. Each read names its position, so this can wait."""
        batch = self.batch
        await self._flush()
        await gather_concerns(batch)
        for stamp in sorted(batch.concerns):
            await reconcile(batch, stamp, batch.concerns[stamp])
        await items.fire_watches(batch)
        register.note_changes(batch)
        for settled in (batch.new_claims, batch.settled, batch.concerns, batch.regrouped):
            settled.clear()

    async def _apply(self, stamp: Stamp, entry: Entry) -> None:
        if isinstance(entry.event, events.reality.SignalReceived | events.reality.ClaimAsserted):
            self._stamps.append(stamp)
            self._entries.append(entry)
            return
        await self._flush()
        ((event, _),), _ = await erasure.admitted(self.batch, [stamp], [entry])
        self.batch.note(stamp, event.name, event.audit())
        if handler := _HANDLERS.get(type(event)):
            await handler(self.batch, stamp, event)

    async def _flush(self) -> None:
        if self._entries:
            await signals.record_signals(self.batch, self._stamps, self._entries)
            self._stamps, self._entries = [], []

    async def _chained(self, run: Sequence[Opened]) -> list[tuple[Stamp, LogCommit]]:
        chains = await self._chains([commit for _, commit, _ in run if isinstance(commit, LogCommit)])
        kept, rows = [], []
        for stored, commit, stay in run:
            try:
                if isinstance(commit, NoCommit):
                    raise commit
                chain = chains[commit.cortex]
                chain.extend(commit)
            except NoCommit as cause:
                await self._quarantine(stored, stay, str(cause))
                continue
            stamp = Stamp(commit.position, commit.cortex, chain.recorded_at)
            kept.append((stamp, commit))
            shift = self.batch.shifts[stamp] = commit.position - stored.position
            if stay.is_copy(stored.position):
                self.batch.copies.add(stamp)
            rows.append((*stamp, shift, commit.id, commit.topic, chain.hash))
        await self.batch.db.copy_rows("commits", (*Stamp._fields, "shift", "id", "topic", "chain"), rows)
        return kept

    async def _chains(self, commits: Sequence[LogCommit]) -> dict[str, Chain]:
        """As much of each cortex's chain as these commits will consult."""
        db, chains = self.batch.db, {}
        topics = list({(commit.cortex, commit.topic) for commit in commits})
        rows = await db.tuples(
            _TopicEnd,
            """SELECT own.cortex, own.topic, last.chain, last.recorded_at,
                      (SELECT max(position) FROM commits WHERE cortex = own.cortex AND topic = own.topic),
                      ARRAY(SELECT id FROM commits WHERE id = ANY(%s::text[]))
               FROM unnest(%s::text[], %s::text[]) own(cortex, topic) LEFT JOIN LATERAL (
                   SELECT * FROM commits WHERE cortex = own.cortex ORDER BY recorded_at DESC
                   LIMIT 1) last ON true""",
            [
                listed(commit.id for commit in commits),
                [each[0] for each in topics],
                [each[1] for each in topics],
            ],
        )
        for cortex, topic, last_hash, recorded_at, position, copies in rows:
            if cortex not in chains:
                chains[cortex] = (
                    Chain(last_hash, recorded_at, ids=set(copies)) if last_hash and recorded_at else Chain()
                )
            chains[cortex].topics[topic] = position or 0
        return chains

    async def _quarantine(self, stored: Stored, stay: Stay, cause: str) -> None:
        subject = ascii(stored.subject)[1:-1][:300]
        await self.batch.db.insert("quarantine", position=stored.position, subject=subject, cause=cause)
        address = address_of(stored.subject)
        named = address and (is_plain(address.cortex) or address.cortex == INSTALLATION)
        if address and named and stay.takes(stored.position):
            stamp = Stamp(stored.position + stay.shift, address.cortex, stored.time)
            self.batch.shifts[stamp] = stay.shift
            self.batch.note(stamp, "commit.quarantined", {"subject": subject, "cause": cause})
