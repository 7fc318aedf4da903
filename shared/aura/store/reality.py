"""One cortex as known at one position: what both the fold and the reads give to the belief rule."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from aura.domain.events.reality import LinkKey, Mention
from aura.domain.knowledge.beliefs import ClaimHistory, Decision, Rule, Statement
from aura.domain.knowledge.claim_status import Trouble, supersessions
from aura.domain.knowledge.entities import entities, handles
from aura.domain.knowledge.links import MAX_FAMILY, Member, links
from aura.domain.knowledge.periods import Period
from aura.domain.knowledge.values import ValueType
from aura.store.database import Database

# Of the claim `c`, at the position of the read.
RETRACTED = "coalesce(c.retracted <= %(position)s OR c.was_retracted @> %(position)s::bigint, false)"

# The inner SELECT hides how many seeds there are, so PostgreSQL keeps one plan and makes none for each read.
_NEIGHBOURHOOD = """
WITH RECURSIVE near(id) AS (
    SELECT unnest((SELECT %(seeds)s::text[]))
    UNION
    SELECT step.id FROM near, LATERAL (
        SELECT handle FROM handles WHERE mention = near.id AND position <= %(position)s
        UNION ALL
        SELECT mention FROM handles WHERE handle = near.id AND position <= %(position)s
    ) step(id)
)
SELECT m.id, m.position, m.name_hash, m.id_hashes, m.name, m.ids, ARRAY(
    SELECT handle FROM handles WHERE mention = m.id AND handle LIKE 'mrg%%' AND position <= %(position)s
) AS merges
FROM mentions m WHERE m.id = ANY(ARRAY(SELECT id
FROM near)) AND m.position + 0 <= %(position)s AND m.cortex || '' = %(cortex)s
"""

STATEMENT = """c.id, c.origin_hash, coalesce(c.readings ->> %(type)s, c.value_hash), c.valid_from, c.valid_to,
       c.stated_at, c.undated, c.negated, c.provisional AND coalesce(c.confirmed > %(position)s, true),
       coalesce(c.confirmed <= %(position)s, false), c.slot, c.object, c.readings ->> 'text'"""

# Besides what overlaps the window, the rule needs each claim that could restate it (the same start)
# and, where some are undated, the open-ended statements that those might repeat.
_NEAR = f"""
FROM (
    SELECT near.valid_from FROM unnest(%(slots)s::bigint[]) own(slot), LATERAL (
        SELECT valid_from FROM claims
        WHERE slot = own.slot AND tstzrange(valid_from, valid_to) && tstzrange(%(start)s, %(end)s)
        OFFSET 0) near
    UNION
    SELECT valid_from FROM claims
    WHERE slot = ANY(%(slots)s::bigint[]) AND (undated OR valid_to = '9999-12-30 00:00Z')
      AND EXISTS (SELECT FROM slots WHERE slot = ANY(%(slots)s::bigint[]) AND undated)
) starts, unnest(%(slots)s::bigint[]) own(slot), LATERAL (
    SELECT * FROM claims WHERE valid_from = starts.valid_from AND slot + 0 = own.slot OFFSET 0) c
WHERE c.position <= %(position)s AND NOT {RETRACTED} AND {{unerased}}
"""
_STATEMENTS = f"SELECT {STATEMENT} {_NEAR}"

# Where all that an origin has said from one start is about the same closed period, and nobody has decided
# or has yet to confirm anything, only its last revision can stand or change what else does.
_LAST_REVISIONS = f"""
SELECT {STATEMENT} FROM (
    SELECT c.*, c.stated_at < max(c.stated_at) OVER own AS revised,
           min(c.valid_to) OVER own = max(c.valid_to) OVER own
           AND max(c.valid_to) OVER own < '9999-12-30 00:00Z'
           AND NOT bool_or(c.undated OR c.provisional OR c.object IS NOT NULL) OVER own AS plain
    {_NEAR} WINDOW own AS (PARTITION BY c.valid_from, c.origin_hash COLLATE "C")) c
WHERE NOT (revised AND plain) OR EXISTS (SELECT FROM decisions WHERE slot = ANY(%(slots)s::bigint[]))
"""


def mode_group(mode: str) -> str:
    """What is stated and what is inferred are believed together. Promises and plans stand apart."""
    return "stated" if mode == "inferred" else mode


def slot_of(mention: str, predicate: str, mode: str) -> int:
    digest = hashlib.blake2b(f"{mention} {predicate} {mode_group(mode)}".encode(), digest_size=8)
    return int.from_bytes(digest.digest(), signed=True)


@dataclass(frozen=True, slots=True)
class MentionRow:
    id: str
    position: int
    name_hash: str
    id_hashes: dict[str, str]
    name: str | None
    ids: dict[str, str] | None
    merges: list[str]


@dataclass(frozen=True, slots=True, eq=False)
class MentionGroup:
    mentions: tuple[MentionRow, ...]  # oldest first

    @property
    def id(self) -> str:
        return self.mentions[0].id

    @property
    def members(self) -> tuple[str, ...]:
        return tuple(mention.id for mention in self.mentions)

    @property
    def name(self) -> str | None:
        """None once all that named it is erased."""
        return next((mention.name for mention in self.mentions if mention.name), None)


class Matter(NamedTuple):
    """What one belief is about: an entity's mentions, a predicate and a mode."""

    mentions: tuple[str, ...]
    predicate: str
    mode: str

    @property
    def slots(self) -> list[int]:
        return [slot_of(mention, self.predicate, self.mode) for mention in self.mentions]


class Declaration(NamedTuple):
    rule: Rule = Rule()
    type: ValueType | None = None
    each: bool = False  # of things that happen: two equal claims are two


@dataclass(frozen=True, slots=True)
class Ledger:
    """Enough of a matter's claims to answer for a window of valid time."""

    history: ClaimHistory
    statements: dict[str, Statement]
    slots: dict[str, int]
    decided: bool = False  # some decision bears on them


@dataclass(frozen=True, slots=True)
class Placed:
    """Where a claim is, whatever has become of it."""

    id: str
    mention: str
    predicate: str
    mode: str
    valid_from: datetime
    valid_to: datetime
    undated: bool
    retracted: bool
    erased: bool
    sources: list[str]

    @property
    def period(self) -> Period:
        return Period(self.valid_from, self.valid_to)


class _MemberRow(NamedTuple):
    mention: str
    position: int
    key: object  # a LinkKey, as JSON
    id_hashes: dict[str, str]


class _DeclarationRow(NamedTuple):
    single: bool
    protected: bool
    type: ValueType
    each: bool


class _DecisionRow(NamedTuple):
    slot: int
    position: int
    winner: str
    loser: str
    made_by: str


class StatementRow(NamedTuple):
    id: str
    origin: str
    value: str
    valid_from: datetime
    valid_to: datetime
    stated_at: datetime
    undated: bool
    negated: bool
    provisional: bool
    confirmed: bool
    slot: int
    object: str | None  # the mention that is its value
    as_text: str | None  # the hash of its value read as text


class Reality:
    def __init__(self, db: Database, cortex: str, position: int, folding: bool = False) -> None:
        self.db = db
        self.cortex = cortex
        self.position = position
        # A read never sees what was erased. The fold must, or a replay would decide otherwise.
        self._folding = folding
        self._unerased = "coalesce(c.erased > %(position)s, true)" if folding else "c.content IS NOT NULL"
        self._entities: dict[str, MentionGroup] = {}
        self._declarations: dict[str, Declaration] = {}

    def as_of(self, position: int) -> "Reality":
        return Reality(self.db, self.cortex, position, self._folding)

    def bind(self, **parameters: Any) -> dict[str, Any]:
        return {"cortex": self.cortex, "position": self.position, **parameters}

    async def neighbourhood(self, seeds: Iterable[str]) -> list[MentionRow]:
        """Every mention that the given mentions or handles are, or ever were, linked to."""
        return await self.db.all(MentionRow, _NEIGHBOURHOOD, self.bind(seeds=list(seeds)))

    async def entities(self, seeds: Iterable[str]) -> dict[str, MentionGroup]:
        """The entity of each mention near the seeds, by mention."""
        if unknown := [seed for seed in seeds if seed not in self._entities]:
            rows = {row.id: row for row in await self.neighbourhood(unknown)}
            for group in await self._grouped(list(rows.values())):
                members = sorted((rows[each] for each in group), key=lambda row: (row.position, row.id))
                self._entities.update(dict.fromkeys(group, MentionGroup(tuple(members))))
        return self._entities

    async def family(self, family: str) -> list[Member]:
        """The spellings that may be one thing, less those whose link a person has undone."""
        rows = await self.db.tuples(
            _MemberRow,
            """SELECT mention, k.position, key, id_hashes FROM link_keys k JOIN mentions m ON m.id = k.mention
               WHERE family = %(family)s AND k.position <= %(position)s AND NOT EXISTS (
                   SELECT FROM handles h JOIN merges g ON g.id = h.handle WHERE h.mention = k.mention
                   AND g.family IS NOT NULL AND mentions[2] = k.mention AND undone <= %(position)s
                       AND NOT lapsed)
               ORDER BY k.position, mention LIMIT %(most)s""",
            self.bind(family=family, most=MAX_FAMILY),
        )
        return [
            Member(mention, position, LinkKey.model_validate(key), ids)
            for mention, position, key, ids in rows
        ]

    async def would_join(self, mention: Mention, keys: Sequence[LinkKey] = ()) -> set[str]:
        """The mentions that this one, known or not, is one entity with."""
        linked = []
        rows = await self.neighbourhood(handles(mention))
        for key in keys if all(row.id != mention.id for row in rows) else ():
            newcomer = Member(mention.id, self.position + 1, key, mention.ids)
            linked += [
                each for each in links([*await self.family(key.family), newcomer]).sure if mention.id in each
            ]
        if linked:
            rows = await self.neighbourhood([*handles(mention), *(each for pair in linked for each in pair)])
        groups = await self._grouped(rows, [mention], linked)
        return next(group for group in groups if mention.id in group)

    async def _grouped(
        self,
        rows: Sequence[MentionRow],
        newcomers: Sequence[Mention] = (),
        linked: Sequence[Sequence[str]] = (),
    ) -> list[set[str]]:
        merges = []
        if merge_ids := [merge for row in rows for merge in row.merges]:
            merges = await self.db.column(
                "SELECT mentions FROM merges WHERE id = ANY(%s) AND coalesce(undone > %s, true)",
                [merge_ids, self.position],
            )
        mentions = [Mention(id=row.id, name=row.name_hash, ids=row.id_hashes) for row in rows]
        return entities([*mentions, *newcomers], [*merges, *linked])

    async def entity(self, mention: str) -> MentionGroup:
        return (await self.entities([mention]))[mention]

    async def declaration(self, predicate: str) -> Declaration:
        if predicate not in self._declarations:
            rows = await self.db.tuples(
                _DeclarationRow,
                "SELECT cardinality = 'one', protected, type, cardinality = 'each' FROM predicates"
                " WHERE id = %s AND position <= %s ORDER BY position DESC LIMIT 1",
                [predicate, self.position],
            )
            self._declarations[predicate] = (
                Declaration(Rule(rows[0].single, rows[0].protected), *rows[0][2:]) if rows else Declaration()
            )
        return self._declarations[predicate]

    async def matter_of(self, claim: Placed) -> Matter:
        return Matter((await self.entity(claim.mention)).members, claim.predicate, claim.mode)

    async def placed(self, claims: Iterable[str]) -> dict[str, Placed]:
        rows = await self.db.all(
            Placed,
            f"""SELECT c.id, s.mention, s.predicate, s.mode, c.valid_from, c.valid_to, c.undated,
                       {RETRACTED} AS retracted,
                       NOT {self._unerased} AS erased,
                       coalesce(c.sources, array_remove(ARRAY[c.signal], NULL)) AS sources
                FROM claims c JOIN slots s USING (slot)
                WHERE c.id = ANY(%(ids)s) AND c.cortex || '' = %(cortex)s
                  AND c.position + 0 <= %(position)s""",
            self.bind(ids=list(claims)),
        )
        return {row.id: row for row in rows}

    async def ledger(self, matter: Matter, window: Period, revised: bool = True) -> Ledger:
        """Without `revised` it gives the same beliefs, but may lack claims that no longer bear on them."""
        declared, slots = await self.declaration(matter.predicate), matter.slots
        sql = _STATEMENTS if revised or not declared.rule.single else _LAST_REVISIONS
        rows = await self.db.tuples(
            StatementRow,
            sql.format(unerased=self._unerased),
            self.bind(slots=slots, type=declared.type or "", start=window.start, end=window.end),
        )
        decided = await self.decisions(slots) if len(rows) > 1 else {}
        return await self.ledger_of(declared, rows, [each for own in decided.values() for each in own])

    async def decisions(self, slots: Sequence[int]) -> dict[int, list[Decision]]:
        found = defaultdict(list)
        for row in await self.db.tuples(
            _DecisionRow,
            """SELECT slot, position, winner, loser, made_by FROM decisions
               WHERE slot = ANY(%s::bigint[]) AND position <= %s""",
            [slots, self.position],
        ):
            corrects = row.made_by == "correction"
            found[row.slot].append(
                Decision(row.position, row.winner, row.loser, corrects or row.made_by == "person", corrects)
            )
        return found

    async def ledger_of(
        self, declared: Declaration, rows: Sequence[StatementRow], decisions: Sequence[Decision]
    ) -> Ledger:
        if declared.each:
            values = {row.id: row.id for row in rows}
        else:
            values = await self._entity_values(rows) if declared.type in (None, "entity") else {}
        statements = {
            row.id: Statement(
                row.id,
                row.origin,
                values.get(row.id, row.value),
                Period(row.valid_from, row.valid_to),
                row.stated_at,
                row.undated,
                row.negated,
                row.provisional,
                row.confirmed,
            )
            for row in rows
        }
        history = ClaimHistory(statements.values(), decisions, declared.rule)
        return Ledger(history, statements, {row.id: row.slot for row in rows}, bool(decisions))

    async def _entity_values(self, rows: Sequence[StatementRow]) -> dict[str, str]:
        """Two names of one entity are one value. So is that name as plain text, from before a declaration."""
        named = [(row.id, row.object, row.as_text) for row in rows if row.object]
        found = await self.entities(mention for _, mention, _ in named)
        by_text = {text: found[mention].id for _, mention, text in sorted(named) if text}
        as_text = {row.id: by_text[row.as_text] for row in rows if row.as_text in by_text}
        return as_text | {id: found[mention].id for id, mention, _ in named}

    async def troubles(self, claim: str, now: datetime) -> set[Trouble]:
        placed = (await self.placed([claim])).get(claim)
        if placed is None or placed.erased:
            return {Trouble("erased")}
        if placed.retracted:
            return {Trouble("retracted")}
        history = (await self.ledger(await self.matter_of(placed), placed.period)).history
        contradictions = await self.db.column(
            """SELECT contradiction FROM disputes WHERE claims && %(claims)s::text[]
               AND opened <= %(position)s AND coalesce(closed > %(position)s, true)""",
            self.bind(claims=[claim, *(each.id for each in history.in_place_of(claim))]),
        )
        disputed = {Trouble("disputed", each) for each in contradictions}
        return disputed | supersessions(history, claim, placed.period, now)
