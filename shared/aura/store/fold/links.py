"""Links the spellings of one document or firm as they arrive. A link is a merge, and is undone like one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from aura.domain.events.base import Reason
from aura.domain.events.reality import ClaimAsserted, EntitiesMerged, EntitiesUnmerged, LinkKey
from aura.domain.knowledge.contradictions import fingerprint
from aura.domain.knowledge.links import MAX_FAMILY, Pair, fewest_links, links
from aura.store.fold.batch import Batch, Stamp, listed
from aura.store.fold.review import entities_merged, entities_unmerged
from aura.store.reality import Reality

LINKER = "aura"
_WHY_LINKED = Reason(reason="They are two spellings of one number or name, and nothing tells them apart.")
_WHY_UNLINKED = Reason(reason="This spelling now fits more than one thing.")


class _Membership(NamedTuple):
    family: str
    mention: str
    recorded: bool
    family_size: int


class _LiveLink(NamedTuple):
    id: str
    mentions: list[str]  # the anchor, then the one attached to it


async def record_links(batch: Batch, claims: Sequence[tuple[Stamp, ClaimAsserted]]) -> None:
    first: dict[tuple[str, str], tuple[Stamp, LinkKey]] = {}
    for stamp, claim in claims:
        for mention, keys in claim.link_keys.items():
            for key in keys:
                first.setdefault((key.family, mention), (stamp, key))
    if not first:
        return
    # Rows past the limit of a family cannot matter, and a large one must not be read whole for each newcomer.
    known = await batch.db.tuples(
        _Membership,
        """SELECT family, mention, known, size FROM unnest(%s::text[], %s::text[]) new(family, mention),
            LATERAL (
               SELECT EXISTS (SELECT FROM link_keys k WHERE (k.family, k.mention) = (new.family,
                   new.mention)),
                      (SELECT count(*) FROM (SELECT FROM link_keys k
                          WHERE k.family = new.family LIMIT %s) each)
           ) found(known, size)""",
        [listed(family for family, _ in first), listed(mention for _, mention in first), MAX_FAMILY],
    )
    sizes = {row.family: row.family_size for row in known}
    for row in known:
        if row.recorded:
            del first[row.family, row.mention]
    await batch.db.copy(
        "link_keys",
        (
            {
                "family": family,
                "mention": mention,
                "position": stamp.position,
                "key": key.model_dump_json(exclude_defaults=True),
            }
            for (family, mention), (stamp, key) in first.items()
        ),
    )
    grown: dict[Stamp, set[str]] = defaultdict(set)
    for (family, _), (stamp, _) in first.items():
        sizes[family] += 1
        if 1 < sizes[family] <= MAX_FAMILY:
            grown[stamp].add(family)
    for stamp in sorted(grown):
        for family in sorted(grown[stamp]):
            await _relink(batch, stamp, family)


async def _relink(batch: Batch, stamp: Stamp, family: str) -> None:
    db = batch.db
    members = await Reality(db, stamp.cortex, stamp.position, folding=True).family(family)
    found = links(members)
    live = await db.tuples(
        _LiveLink,
        "SELECT id, mentions FROM merges WHERE family = %s AND undone IS NULL ORDER BY id",
        [family],
    )
    kept: list[Pair] = []
    for link, (anchor, attached) in live:
        if (min(anchor, attached), max(anchor, attached)) in found.sure:
            kept.append((anchor, attached))
        else:
            undone = EntitiesUnmerged(id=link, by=LINKER, content=_WHY_UNLINKED)
            await entities_unmerged(batch, stamp, undone)
            await db.run("UPDATE merges SET lapsed = true WHERE id = %s", [link])
            batch.note(stamp, undone.name, undone.audit())
    for pair in fewest_links(members, found.sure, kept):
        link = f"mrg_{fingerprint([*pair, family, str(stamp.position)])}"
        made = EntitiesMerged(id=link, mentions=pair, by=LINKER, content=_WHY_LINKED)
        await entities_merged(batch, stamp, made)
        await db.run("UPDATE merges SET family = %s WHERE id = %s", [family, link])
        batch.note(stamp, made.name, made.audit())
    for one, other in sorted(found.doubtful):
        await db.insert(
            "doubtful_links", cortex=stamp.cortex, position=stamp.position, first=one, second=other
        )
