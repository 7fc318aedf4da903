"""A short way for the commonest write: the first thing said on some matter, of an entity that is new.

Such a claim has no rival and nothing rests on it. So it disturbs no belief, and its row of the register
follows from the claim alone, with nothing read back from the tables.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from aura.domain.events.reality import ClaimAsserted
from aura.domain.knowledge.periods import FOREVER
from aura.domain.register.cells import as_declared, measure
from aura.language.text import canonical
from aura.store.cells import Cell
from aura.store.fold.batch import Batch, Stamp, listed
from aura.store.reality import Declaration, Reality

_CLAIMS = Cell._fields.index("claims")


class FirstClaim(NamedTuple):
    stamp: Stamp
    claim: ClaimAsserted
    name: str  # of its subject


def _is_plain(claim: ClaimAsserted) -> bool:
    special = claim.tick or claim.object or claim.negated or claim.by_person or claim.provisional
    return claim.mode == "stated" and not (special or claim.supersedes)


def _cell(first: FirstClaim, declared: Declaration) -> Cell | None:
    _, claim, name = first
    if not (content := claim.content) or not isinstance(content.said, str | int):
        return None  # the tables may spell a fraction or an object otherwise
    value, kind = as_declared(content.said, content.value, content.type, declared.type)
    reading = claim.readings.get(declared.type or "") or next(iter(claim.readings.values()))
    where = (claim.subject.id, claim.predicate, claim.valid_from, claim.valid_to or FOREVER)
    standing = (claim.id if declared.each else reading, False, False, False, 0, [claim.id])
    return Cell._make((*where, *standing, *measure(value, kind), canonical(value), name))


async def register_first_claims(batch: Batch, firsts: Sequence[FirstClaim]) -> None:
    """Call it once the links between spellings are made."""
    joined = set[str]().union(*batch.regrouped.values())
    together = defaultdict(list)
    for first in firsts:
        if first.claim.subject.id not in joined and _is_plain(first.claim):
            together[first.stamp.cortex, first.claim.predicate].append(first)
    rows, runs = [], []
    for (cortex, predicate), own in together.items():
        position = own[-1].stamp.position
        declared = await Reality(batch.db, cortex, position).declaration(predicate)
        cells = [cell for each in own if (cell := _cell(each, declared))]
        batch.settled.update(cell.claims[0] for cell in cells)
        rows += [(cortex, *cell[:_CLAIMS], listed(cell.claims), *cell[_CLAIMS + 1 :]) for cell in cells]
        runs += [(cortex, position, predicate, listed(cell.entity for cell in cells))] if cells else []
    await batch.db.copy_rows("cells", ("cortex", *Cell._fields), rows)
    await batch.db.copy_rows("cell_runs", ("cortex", "position", "predicate", "entities"), runs)
