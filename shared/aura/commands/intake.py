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
from aura.domain.signals import SignalInput
from aura.errors import AuraError, Conflict, Invalid, Unavailable
from aura.language.text import normal
from aura.log.rounds import Rounds
from aura.store.queries.signals import first_copies

REMEMBERED_SIGNALS = 100_000
LOOKUP_SECONDS = 2
SIGNALS_IN_A_ROW = 16  # then other cortexes' requests get the processor
LIGHT_CLAIMS, LIGHT_CHARACTERS = 16, 16_000  # a heavier signal would hold up those that it went in with


class _Writing(NamedTuple):
    positions: "asyncio.Future[list[int]]"
    number: int


class _First(NamedTuple):
    """The body that has an id, and where it is or will be."""

    digest: str
    position: int | _Writing


class Checked(NamedTuple):
    id: str
    digest: str
    name: str
    claims: list[str]
    events: list[Event]
    position: int = 0  # of the first copy, where this one is known to be a duplicate and so has no events

    def receipt(self, position: int, duplicate: bool) -> Receipt:
        return Receipt(id=self.name, position=position, duplicate=duplicate, claims=self.claims)


class _Single(NamedTuple):
    arrival: Arrival
    origins: tuple[str, ...]


def _cites(signal: SignalInput) -> bool:
    return any(claim.supersedes or claim.premises for claim in signal.claims)


class Intake:
    def __init__(self, core: Core) -> None:
        self._core = core
        # Covers the moments before a signal is projected. Only a courtesy: the fold keeps the first anyway.
        self._recent: OrderedDict[str, _First] = OrderedDict()
        self._pace = Pace(core.progress)
        self._lookups = Rounds[str, list[str], dict[str, _First]](self._look_up)
        self._singles = Rounds[str, _Single, dict[int, Receipt | AuraError]](self._accept_together)

    async def accept(self, cortex: str, arrival: Arrival, origins: tuple[str, ...]) -> Receipt:
        """One signal. Those that are sent at about the same time share every step."""
        single, signal = _Single(arrival, origins), arrival.signal
        if len(signal.claims) > LIGHT_CLAIMS or len(signal.text or "") > LIGHT_CHARACTERS or _cites(signal):
            results = await self._accept_together(cortex, [single], paced=True)
        else:
            results = await self._singles.join(cortex, single)
        if isinstance(result := results[id(single)], AuraError):
            raise result
        return result

    async def _accept_together(
        self, cortex: str, singles: list[_Single], paced: bool = False
    ) -> dict[int, Receipt | AuraError]:
        """Each result is under the `id` of its request."""
        results = await self.check(
            cortex, [each.arrival for each in singles], [each.origins for each in singles]
        )
        checked = [each for each in results if isinstance(each, Checked)]
        receipts = iter(await self.append(cortex, checked, paced=paced))
        return {
            id(single): next(receipts) if isinstance(result, Checked) else result
            for single, result in zip(singles, results, strict=True)
        }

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
        named = [each for each, arrival in zip(ids, arrivals, strict=True) if not arrival.is_new]
        projected = await self._lookups.join(cortex, named) if named else {}
        digests: dict[str, str] = {}
        results: list[Checked | AuraError] = []
        for signal_id, arrival, allowed in zip(ids, arrivals, origins, strict=True):
            if len(results) % SIGNALS_IN_A_ROW == SIGNALS_IN_A_ROW - 1:
                await asyncio.sleep(0)
            try:
                first = projected.get(signal_id) or self._recent.get(signal_id)
                checked = _checked(arrival, signal_id, allowed, first, charter, namer)
                if checked.events and _cites(arrival.signal):
                    await self._check_citations(cortex, checked.events)
                if digests.setdefault(signal_id, checked.digest) != checked.digest:
                    raise _taken(arrival.name)
                results.append(checked)
            except Unavailable:
                raise
            except AuraError as refusal:
                results.append(refusal)
        return results

    async def _check_citations(self, cortex: str, events: Sequence[Event]) -> None:
        claims = [each for each in events if isinstance(each, ClaimAsserted)]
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

    async def append(
        self, cortex: str, signals: Sequence[Checked], whole: bool = False, paced: bool = True
    ) -> list[Receipt]:
        """Returns once every signal is durable. With `whole`, a crash keeps all of them or none."""
        written: asyncio.Future[list[int]] = asyncio.get_running_loop().create_future()
        places, new = list[tuple[int | _Writing, bool]](), list[Checked]()
        for signal in signals:
            first = self._recent.get(signal.id) if signal.events else _First(signal.digest, signal.position)
            if first and first.digest == signal.digest:
                places.append((first.position, True))
            else:
                first = self._recent[signal.id] = _First(signal.digest, _Writing(written, len(new)))
                places.append((first.position, False))
                new.append(signal)
        if new:  # shielded: others may be waiting for these positions when this caller goes away
            await asyncio.shield(self._write(cortex, new, written, whole, paced))
        return [
            signal.receipt(
                at if isinstance(at, int) else (await asyncio.shield(at.positions))[at.number], duplicate
            )
            for signal, (at, duplicate) in zip(signals, places, strict=True)
        ]

    async def _write(
        self, cortex: str, new: list[Checked], written: "asyncio.Future[list[int]]", whole: bool, paced: bool
    ) -> None:
        try:
            units = [signal.events for signal in new]
            if whole:
                units = [list(chain.from_iterable(units))]
            positions = await self._pace.write(
                cortex, sum(map(len, units)) * paced, lambda: self._core.writer.append_shared(cortex, units)
            )
        except Exception as error:
            for signal in new:
                self._recent.pop(signal.id, None)
            written.set_exception(error)
            written.exception()
            raise
        written.set_result(positions * len(new) if whole else positions)
        for signal, position in zip(new, written.result(), strict=True):
            self._recent[signal.id] = _First(signal.digest, position)
        while len(self._recent) > REMEMBERED_SIGNALS:
            self._recent.popitem(last=False)


def _checked(
    arrival: Arrival,
    signal_id: str,
    origins: tuple[str, ...],
    first: _First | None,
    charter: CharterState,
    namer: Namer,
) -> Checked:
    signal = arrival.signal
    for field, value in (("origin", signal.origin), ("id", signal.id)):
        if value and normal(value).startswith(RESERVED_ORIGINS):
            raise Invalid(f"{field}: those that start with '{RESERVED_ORIGINS}' are the cortex's own")
    if signal.origin:
        require_origin(origins, signal.origin)
    digest = body_digest(signal, namer)
    if first and first.digest != digest:
        raise _taken(arrival.name)
    if first and isinstance(first.position, int):
        return Checked(
            signal_id, digest, arrival.name, claim_ids(signal, signal_id, namer), [], first.position
        )
    received, claims = recorded(arrival, digest, charter, namer)
    return Checked(signal_id, digest, arrival.name, [claim.id for claim in claims], [received, *claims])


def _taken(name: str) -> Conflict:
    cause = "id: another signal with a different body already has it"
    return Conflict(f"{cause} ({name[:200]!r}); give this one an id of its own", cause=cause)
