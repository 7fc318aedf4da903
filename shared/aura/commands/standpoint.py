"""Turns a read's `after`, `known_at` and `valid_at` into the knowledge that it is answered from."""

from datetime import datetime
from zoneinfo import ZoneInfo

from aura.core import Core
from aura.domain.inputs import at_field
from aura.errors import Invalid
from aura.language.dates import parse_moment
from aura.store.knowledge import Knowledge
from aura.store.queries import commits

HEAD = "head"
_MAX_POSITION_DIGITS = 18


def _as_position(text: str, field: str) -> int | None:
    if not (text.isascii() and text.isdigit()):
        return None
    if len(text) > _MAX_POSITION_DIGITS:
        raise Invalid(f"{field}: is past the end of the log")
    return int(text)


def _with_offset(text: str) -> str:
    """An unescaped '+03:00' in a query string arrives as ' 03:00'."""
    return f"{text[:-6]}+{text[-5:]}" if "T" in text[:11] and text[-6:-5] == " " else text


async def position_at(core: Core, cortex: str, known_at: str, field: str = "known_at") -> int:
    """Waits for the projections, since an answer about the past must not depend on their lag."""
    position = _as_position(known_at, field)
    if position is not None:
        with at_field(field):
            await core.progress.reach(cortex, position)
        return position
    moment = await _in_the_zone_of_its_time(core, cortex, known_at, field)
    if not await commits.any_after(core.db, cortex, moment):
        await core.progress.wait(cortex, await core.reader.head(cortex))
    return await commits.position_at(core.db, cortex, moment)


async def _in_the_zone_of_its_time(core: Core, cortex: str, text: str, field: str) -> datetime:
    """So that a later change of the cortex's zone changes no answer about the past."""
    for zone, until in await commits.time_zones(core.db, cortex):
        moment = moment_of(text, ZoneInfo(zone), field)
        if until is None or moment < until:
            return moment
    return moment_of(text, (await core.charter(cortex)).zone, field)


async def standpoint(
    core: Core,
    cortex: str,
    after: str | None = None,
    known_at: str | None = None,
    valid_at: str | None = None,
) -> Knowledge:
    zone = (await core.charter(cortex)).zone
    wanted = await core.reader.head(cortex) if after == HEAD else _as_position(after or "0", "after")
    if wanted is None:
        raise Invalid(f"after: must be a position, or '{HEAD}'")
    checkpoint, floor, position = await commits.reach(core.db, cortex)
    if checkpoint < max(core.reader.trust.stays.now(cortex).sequence_for(wanted), floor):
        with at_field("after"):
            await core.progress.reach(cortex, wanted)
        position = await commits.latest_position(core.db, cortex)
    if known_at:
        position = await position_at(core, cortex, known_at)
    known = Knowledge(core.db, cortex, position, core.namer(cortex), core.now(), zone, core.aids)
    if known_at:
        # A date alone meant midnight in the zone of that time, and must go on meaning it.
        known = await known.as_seen(position, known.valid_at)
    if valid_at:
        known = known.as_of(position, moment_of(valid_at, known.zone, "valid_at"))
    return known


def moment_of(text: str, zone: ZoneInfo, field: str) -> datetime:
    with at_field(field):
        return parse_moment(_with_offset(text), zone)[0]
