"""A thin typed face on psycopg: one statement at a time from a pool, or many on one connection."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, TypeVar

import psycopg
from psycopg import AsyncConnection
from psycopg.conninfo import make_conninfo
from psycopg.rows import class_row
from psycopg_pool import AsyncConnectionPool

from aura.deadlines import reading_cortex
from aura.errors import Unavailable
from aura.store.shares import Shares

SCHEMA = "aura"
POOL_SIZE = 8
CONNECT_SECONDS = 10
FEW_ROWS = 2  # for so few, a prepared INSERT costs less than starting a COPY

Parameters = Sequence[Any] | Mapping[str, Any] | None
R = TypeVar("R")
K = TypeVar("K")
N = TypeVar("N", bound=NamedTuple)


def conninfo(url: str, user: str, password: str, schema: str = SCHEMA) -> str:
    # Tables grow from nothing faster than their statistics, and every query here has an index to use.
    options = f"-c search_path={schema},public -c timezone=UTC -c enable_seqscan=off -c jit=off"
    # Without this, an index scan that meets a filter ends before it has enough vectors.
    options += " -c hnsw.iterative_scan=relaxed_order -c hnsw.ef_search=100 -c hnsw.scan_mem_multiplier=8"
    # A replica whose machine is gone closes nothing, and must lose its locks all the same.
    options += " -c tcp_keepalives_idle=4 -c tcp_keepalives_interval=2 -c tcp_keepalives_count=3"
    return make_conninfo(url, user=user, password=password, options=options, connect_timeout=CONNECT_SECONDS)


class Database:
    def __init__(self, source: AsyncConnectionPool | AsyncConnection) -> None:
        self._source = source
        self._shares = Shares(POOL_SIZE)

    @classmethod
    async def pooled(cls, info: str) -> "Database":
        pool = AsyncConnectionPool(
            info,
            min_size=1,
            max_size=POOL_SIZE,
            timeout=CONNECT_SECONDS,
            open=False,
            kwargs={"autocommit": True},
        )
        await pool.open()
        return cls(pool)

    @classmethod
    @asynccontextmanager
    async def session(cls, info: str) -> AsyncIterator["Database"]:
        async with await AsyncConnection.connect(info, autocommit=True) as connection:
            yield cls(connection)

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[AsyncConnection]:
        if isinstance(self._source, AsyncConnection):
            yield self._source
            return
        if cortex := reading_cortex():
            await self._shares.take(cortex)
        try:
            async with self._source.connection() as connection:
                yield connection
        except psycopg.OperationalError as error:
            # After a restart the other pooled connections are dead too; don't fail once for each.
            await asyncio.shield(self._source.check())
            raise Unavailable(f"PostgreSQL is not answering: {str(error).splitlines()[0]}") from error
        except psycopg.errors.UndefinedTable as error:
            raise Unavailable("the projections do not exist yet; the projector builds them") from error
        finally:
            if cortex:
                self._shares.give_back(cortex)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator["Database"]:
        async with self._connection() as connection, connection.transaction():
            yield Database(connection)

    async def run(self, sql: str, parameters: Parameters = None) -> int:
        async with self._connection() as connection:
            return (await connection.execute(sql, parameters)).rowcount

    async def _fetch(self, sql: str, parameters: Parameters, binary: bool = False) -> list[tuple[Any, ...]]:
        async with self._connection() as connection:
            return await (await connection.execute(sql, parameters, binary=binary)).fetchall()

    async def tuples(
        self, kind: type[N], sql: str, parameters: Parameters = None, *, binary: bool = False
    ) -> list[N]:
        """Fills the fields in column order, which is quicker than `all`. `binary` suits long byte strings."""
        return list(map(kind._make, await self._fetch(sql, parameters, binary)))

    async def built(self, build: Callable[[Any], R], sql: str, parameters: Parameters = None) -> list[R]:
        """For a type that holds another, and so takes more than the columns in order."""
        return list(map(build, await self._fetch(sql, parameters, True)))

    async def mapping(
        self, key: type[K], value: type[R], sql: str, parameters: Parameters = None
    ) -> dict[K, R]:
        """The second column by the first. `key` and `value` are for the type checker, and convert nothing."""
        return dict(await self._fetch(sql, parameters))

    async def column(self, sql: str, parameters: Parameters = None) -> list[Any]:
        return [row[0] for row in await self._fetch(sql, parameters)]

    async def value(self, sql: str, parameters: Parameters = None) -> Any:
        return next(iter(await self.column(sql, parameters)), None)

    async def all(self, kind: type[R], sql: str, parameters: Parameters = None) -> list[R]:
        """Fills the fields by column name."""
        async with self._connection() as connection, connection.cursor(row_factory=class_row(kind)) as cursor:
            return await (await cursor.execute(sql, parameters)).fetchall()

    async def first(self, kind: type[R], sql: str, parameters: Parameters = None) -> R | None:
        return next(iter(await self.all(kind, sql, parameters)), None)

    async def exists(self, sql: str, parameters: Parameters = None) -> bool:
        return bool(await self._fetch(sql, parameters))

    async def insert(self, table: str, /, **row: object) -> int:
        """Keeps the first row for a key, as the fold keeps the first event for an id."""
        columns, marks = ", ".join(f'"{name}"' for name in row), ", ".join(["%s"] * len(row))
        return await self.run(
            f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON CONFLICT DO NOTHING", [*row.values()]
        )

    async def copy(self, table: str, rows: Iterable[Mapping[str, object]]) -> None:
        if rows := list(rows):
            await self.copy_rows(table, list(rows[0]), [tuple(row.values()) for row in rows])

    async def copy_rows(self, table: str, names: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        columns = ", ".join(f'"{name}"' for name in names)
        if len(rows) > FEW_ROWS:
            async with (
                self._connection() as connection,
                connection.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy,
            ):
                for row in rows:
                    await copy.write_row(row)
        elif rows:
            marks = ", ".join([f"({', '.join(['%s'] * len(names))})"] * len(rows))
            await self.run(
                f"INSERT INTO {table} ({columns}) VALUES {marks}", [each for row in rows for each in row]
            )

    async def close(self) -> None:
        await self._source.close()
