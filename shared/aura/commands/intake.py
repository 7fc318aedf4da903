"""Accepts signals. Plain ones need nothing from the projections, so they go in while those lag."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from aura.api import Receipt
from aura.commands.citations import check_supersedes, cited
from aura.commands.pacing import Pace
from aura.core import Core
from aura.domain.access import require_origin
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.reality import ClaimAsserted
from aura.domain.inputs import at_field
from aura.domain.intake import Arrival, body_digest, claim_ids, recorded
from aura.domain.names import RESERVED_ORIGINS, Namer
from aura.errors import AuraError, Conflict, Invalid, Unavailable
from aura.language.text import normal
from aura.log.rounds import Rounds
from aura.store.queries.signals import first_copies

REMEMBERED_SIGNALS = 100_000
LOOKUP_SECONDS = 2
SIGNALS_IN_A_ROW = 16  # then other cortexes' requests get the processor


class _First(NamedTuple):
    """The body that has an id, and where it is or will be."""

    digest: str
    position: "int | asyncio.Future[int]"


class Checked(NamedTuple):
    id: str
    digest: str
    receipt: Receipt
    events: list[Event]


class Intake:
    def __init__(self, core: Core) -> None:
        self._core = core
        # Covers the moments before a signal is projected. Only a courtesy: the fold keeps the first anyway.
        self._recent: OrderedDict[str, _First] = OrderedDict()
        self._pace = Pace(core.progress)
        self._lookups = Rounds[str, list[str], dict[str, _First]](self._look_up)

    async def check(
        self,
        cortex: str,
        arrivals: Sequence[Arrival],
        origins: Sequence[tuple[str, ...]],
        charter: CharterState | None = None,
    ) -> list[Checked | AuraError]:
        """Each arrival's events, or the reason for refusing it. Nothing is written."""
        charter, namer = charter or await self._core.charter(cortex), self._core.namer(cortex)
        ids = [namer.signal(arrival.name) for arrival in arrivals]
        projected = await self._lookups.join(cortex, ids)
        digests: dict[str, str] = {}
        results: list[Checked | AuraError] = []
        for signal_id, arrival, allowed in zip(ids, arrivals, origins, strict=True):
            if len(results) % SIGNALS_IN_A_ROW == SIGNALS_IN_A_ROW - 1:
                await asyncio.sleep(0)
            try:
                first = projected.get(signal_id) or self._recent.get(signal_id)
                checked = await self._check(cortex, arrival, allowed, first, charter, namer)
                if digests.setdefault(signal_id, checked.digest) != checked.digest:
                    raise _taken(arrival.name)
                results.append(checked)
            except Unavailable:
                raise
            except AuraError as refusal:
                results.append(refusal)
        return results

    async def _check(
        self,
        cortex: str,
        arrival: Arrival,
        origins: tuple[str, ...],
        first: _First | None,
        charter: CharterState,
        namer: Namer,
    ) -> Checked:
        signal, signal_id = arrival.signal, namer.signal(arrival.name)
        for field, value in (("origin", signal.origin), ("id", signal.id)):
            if value and normal(value).startswith(RESERVED_ORIGINS):
                raise Invalid(f"{field}: those that start with '{RESERVED_ORIGINS}' are the cortex's own")
        if signal.origin:
            require_origin(origins, signal.origin)
        digest = body_digest(signal, namer)
        receipt = Receipt(
            id=arrival.name, position=0, duplicate=False, claims=claim_ids(signal, signal_id, namer)
        )
        if first and first.digest != digest:
            raise _taken(arrival.name)
        if first and isinstance(first.position, int):
            return Checked(
                signal_id,
                digest,
                receipt.model_copy(update={"position": first.position, "duplicate": True}),
                [],
            )
        received, claims = recorded(arrival, digest, charter, namer)
        await self._check_citations(cortex, claims)
        return Checked(signal_id, digest, receipt, [received, *claims])

    async def _check_citations(self, cortex: str, claims: Sequence[ClaimAsserted]) -> None:
        if any(claim.supersedes or claim.premises for claim in claims):
            known = await self._core.latest(cortex)
            for index, claim in enumerate(claims):
                with at_field(f"claims[{index}]"):
                    await check_supersedes(known, claim)
                    await cited(known, claim.premises, "premises")

    async def _look_up(self, _: str, asked: list[list[str]]) -> dict[str, _First]:
        ids = [id for each in asked for id in each]
        lookup = asyncio.ensure_future(first_copies(self._core.db, ids))
        lookup.add_done_callback(lambda done: done.cancelled() or done.exception())
        with suppress(Unavailable, TimeoutError):
            rows = await asyncio.wait_for(asyncio.shield(lookup), LOOKUP_SECONDS)
            return {signal_id: _First(digest, position) for signal_id, digest, position in rows}
        return {}

    async def append(self, cortex: str, signals: Sequence[Checked], whole: bool = False) -> list[Receipt]:
        """Returns once every signal is durable. With `whole`, a crash keeps all of them or none."""
        loop = asyncio.get_running_loop()
        firsts, new = [], {}
        for signal in signals:
            first = (
                _First(signal.digest, signal.receipt.position)
                if not signal.events
                else self._recent.get(signal.id)
            )
            if first is None or first.digest != signal.digest:
                position: asyncio.Future[int] = loop.create_future()
                first = self._recent[signal.id] = _First(signal.digest, position)
                new[position] = signal
            firsts.append(first)
        # Shielded: others may be waiting for these positions when this caller goes away.
        await asyncio.shield(self._write(cortex, new, whole))
        receipts = []
        for signal, first in zip(signals, firsts, strict=True):
            duplicate = isinstance(first.position, int) or new.get(first.position) is not signal
            at = first.position if isinstance(first.position, int) else await asyncio.shield(first.position)
            receipts.append(signal.receipt.model_copy(update={"position": at, "duplicate": duplicate}))
        return receipts

    async def _write(self, cortex: str, new: dict["asyncio.Future[int]", Checked], whole: bool) -> None:
        if not new:
            return
        try:
            units = [signal.events for signal in new.values()]
            if whole:
                units = [list(chain.from_iterable(units))]
            positions = await self._pace.write(
                cortex, sum(map(len, units)), lambda: self._core.writer.append_shared(cortex, units)
            )
        except Exception as error:
            for future, signal in new.items():
                self._recent.pop(signal.id, None)
                future.set_exception(error)
                future.exception()
            raise
        for (future, signal), position in zip(
            new.items(), positions * len(new) if whole else positions, strict=True
        ):
            future.set_result(position)
            self._recent[signal.id] = _First(signal.digest, position)
        while len(self._recent) > REMEMBERED_SIGNALS:
            self._recent.popitem(last=False)


def _taken(name: str) -> Conflict:
    cause = "id: another signal with a different body already has it"
    return Conflict(f"{cause} ({name[:200]!r}); give this one an id of its own", cause=cause)
