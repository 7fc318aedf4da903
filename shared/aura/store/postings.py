"""The keyword index: for each term, the numbers of the texts that hold it, once for each occurrence.

A row covers a block of numbers, so a write touches little and a read gets a long list in few rows.
"""

import hashlib
import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from aura.store.database import Database

Field = Literal["passage", "speaker", "claim"]
Entry = tuple[str, Field, int, Sequence[str]]  # a cortex, a field, a text's number, and its terms

BLOCK = 1024
NUMBER = "<u4"
MOST_REPEATS = 8  # BM25 gives next to nothing for more


class TermBlock(NamedTuple):
    term: int
    numbers: bytes


class _PostingRow(NamedTuple):
    term: int
    block: int
    numbers: bytes


@lru_cache(maxsize=100_000)
def key(cortex: str, field: Field, term: str) -> int:
    digest = hashlib.blake2b(f"{cortex} {field} {term}".encode(errors="replace"), digest_size=8)
    return int.from_bytes(digest.digest(), signed=True)


def _by_row(entries: Iterable[Entry]) -> dict[tuple[int, int], list[int]]:
    rows: dict[tuple[int, int], list[int]] = defaultdict(list)
    for cortex, field, number, terms in entries:
        for term in terms:
            numbers = rows[key(cortex, field, term), number // BLOCK]
            if len(numbers) < MOST_REPEATS or numbers[-MOST_REPEATS] != number:
                numbers.append(number)
    return rows


def _packed(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _literal(items: Iterable[str]) -> str:
    """Of an array. Adapting a list costs more than PostgreSQL then takes to store it."""
    return "{" + ",".join(items) + "}"


async def add(db: Database, entries: Iterable[Entry]) -> None:
    """Entries come in the order of their numbers."""
    if rows := _by_row(entries):
        await db.run(
            """INSERT INTO postings AS p SELECT * FROM unnest(%s::bigint[], %s::int[], %s::bytea[])
               ON CONFLICT (term, block) DO UPDATE SET numbers = p.numbers || excluded.numbers""",
            [
                _literal(str(term) for term, _ in rows),
                _literal(str(block) for _, block in rows),
                _literal(rf"\\x{_packed(each).hex()}" for each in rows.values()),
            ],
        )


async def remove(db: Database, entries: Iterable[Entry]) -> None:
    if not (doomed := {row: set(numbers) for row, numbers in _by_row(entries).items()}):
        return
    rows = await db.tuples(
        _PostingRow,
        """DELETE FROM postings WHERE (term, block) IN (SELECT * FROM unnest(%s::bigint[], %s::int[]))
           RETURNING term, block, numbers""",
        [[row[0] for row in doomed], [row[1] for row in doomed]],
    )
    await db.copy(
        "postings",
        (
            {"term": term, "block": block, "numbers": _packed(kept)}
            for term, block, numbers in rows
            if (kept := [n for (n,) in struct.iter_unpack("<I", numbers) if n not in doomed[term, block]])
        ),
    )


async def blocks(db: Database, terms: list[int]) -> list[TermBlock]:
    """Each term's packed numbers, in order."""
    return await db.tuples(
        TermBlock,
        "SELECT term, numbers FROM postings WHERE term = ANY(%s::bigint[]) ORDER BY term, block",
        [terms],
        binary=True,
    )
