"""Payments that wait to be tied to a contract."""

from typing import NamedTuple

from aura.api import Page, UntiedPayment
from aura.domain.knowledge.payments import contracts_named, is_contract
from aura.store.database import Database
from aura.store.knowledge import Knowledge
from aura.store.queries import entities
from aura.store.queries.claims import claims_by_id
from aura.store.queries.paging import Slice
from aura.store.reality import RETRACTED, MentionGroup
from aura.store.stored_json import StoredClaimContent

_UNTIED = f"""
SELECT c.id, (SELECT coalesce(string_agg(content ->> 'value', '; ' ORDER BY ordinal), '') FROM claims
              WHERE signal = c.signal AND content ->> 'type' = 'text')
FROM payments p JOIN claims c ON c.id = p.claim
WHERE p.cortex = %(cortex)s AND (decided IS NULL OR decided > %(position)s) AND p.position <= %(position)s
AND c.content IS NOT NULL AND NOT {RETRACTED} ORDER BY p.position, c.ordinal OFFSET %(offset)s LIMIT %(limit)s
"""


class Untied(NamedTuple):
    claim: str
    purpose: str


class Named(NamedTuple):
    contracts: list[MentionGroup]
    all_known: bool


class PaymentRow(NamedTuple):
    signal: str
    tie: str | None
    decided: int | None
    content: StoredClaimContent


async def waiting(known: Knowledge, part: Slice) -> list[Untied]:
    return await known.db.tuples(Untied, _UNTIED, known.bind(**part.bind()))


async def count_untied(known: Knowledge) -> int:
    sql = f"SELECT count(*) FROM ({_UNTIED}) each"
    return int(await known.db.value(sql, known.bind(offset=0, limit=None)))


async def named_in(known: Knowledge, purpose: str) -> Named:
    ways, sure = contracts_named(purpose)
    found, all_known = dict[str, MentionGroup](), True
    for place, spellings in enumerate(ways):
        own: list[MentionGroup] = []
        for spelling in spellings:
            own = own or [
                each
                for each in await entities.fitting(known, spelling)
                if any(is_contract(mention.name or "") for mention in each.mentions)
            ]
        found |= {each.id: each for each in own}
        all_known &= bool(own) or place >= sure
    return Named(list(found.values()), all_known)


async def untied(known: Knowledge, part: Slice) -> Page[UntiedPayment]:
    page = part.page(await waiting(known, part), known.position)
    claims = await claims_by_id(known, [each.claim for each in page.items])
    found = [
        UntiedPayment(
            id=claim,
            claim=claims[claim],
            purpose=purpose,
            candidates=list(map(entities.named, (await named_in(known, purpose)).contracts)),
        )
        for claim, purpose in page.items
    ]
    return Page(items=found, next=page.next)


async def payment(known: Knowledge, claim: str) -> PaymentRow | None:
    return await known.db.first(
        PaymentRow,
        """SELECT signal, tie, decided, content FROM payments p JOIN claims c ON c.id = p.claim
           WHERE claim = %s AND p.cortex = %s""",
        [claim, known.cortex],
    )


async def cortexes_with_work(db: Database) -> dict[str, int]:
    """Those with open schedules or untied payments, each with its last position."""
    return await db.mapping(
        str,
        int,
        """SELECT cortex, (SELECT max(position) FROM commits WHERE cortex = c.cortex)
           FROM (SELECT DISTINCT cortex FROM cortexes) c
           WHERE EXISTS (SELECT FROM payments WHERE cortex = c.cortex AND decided IS NULL OFFSET 0)
           OR EXISTS (SELECT FROM items WHERE cortex = c.cortex AND scheduled AND closed IS NULL
                      AND accepted IS NOT NULL OFFSET 0)""",
    )
