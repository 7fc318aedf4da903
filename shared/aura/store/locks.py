"""Shares work among replicas. A lock goes with its holder's connection, so a kill frees it at once.

Locks only save effort. What keeps two replicas from both committing is the guard on the log.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import psycopg
from psycopg import AsyncConnection

RETRY_SECONDS = 0.2


class Locks:
    def __init__(self, info: str) -> None:
        self._info = info
        self._connection: AsyncConnection | None = None
        self._connecting = asyncio.Lock()
        self._held: set[str] = set()  # PostgreSQL would give a lock to its holder again

    @asynccontextmanager
    async def holding(self, name: str) -> AsyncIterator[None]:
        """Waits for the lock."""
        while True:
            async with self.trying(name) as taken:
                if taken and name not in self._held:
                    self._held.add(name)
                    try:
                        yield
                    finally:
                        self._held.remove(name)
                    return
            await asyncio.sleep(RETRY_SECONDS)

    @asynccontextmanager
    async def trying(self, name: str) -> AsyncIterator[bool]:
        async with self._connecting:
            if self._connection is None or self._connection.closed:
                self._connection = await AsyncConnection.connect(self._info, autocommit=True)
            connection = self._connection
        cursor = await connection.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [name])
        taken = await cursor.fetchone() == (True,)
        try:
            yield taken
        finally:
            if taken:
                with suppress(psycopg.OperationalError):
                    await connection.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()
