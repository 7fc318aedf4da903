"""The PostgreSQL server itself: whether it is up and fit, and its read-only role."""

import re
from typing import NamedTuple

import psycopg
from psycopg import sql

from aura.errors import Invalid
from aura.store.database import SCHEMA, Database

MIN_POSTGRES, MIN_PGVECTOR = 16, (0, 8)
_NO_POOLER = (
    "AURA_POSTGRES_URL seems to lead to a connection pooler: {cause}. AURA keeps locks and settings in its "
    "sessions, so connect it to PostgreSQL directly"
)


class ServerFacts(NamedTuple):
    version: int
    pgvector: str | None  # the installed version, or else the one that would be installed
    search_path: str
    backend: int


def unfitness(facts: ServerFacts, greeted_by: int) -> str | None:
    """`greeted_by` is the process id given at connection. A pooler makes one up."""
    if facts.version < MIN_POSTGRES:
        return f"PostgreSQL is version {facts.version}, and AURA needs {MIN_POSTGRES} or newer"
    wanted = f"AURA needs pgvector {'.'.join(map(str, MIN_PGVECTOR))} or newer"
    if facts.pgvector is None:
        return f"PostgreSQL has no pgvector extension; {wanted}"
    if tuple(map(int, re.findall(r"\d+", facts.pgvector)[:2])) < MIN_PGVECTOR:
        return f"pgvector is {facts.pgvector}, and {wanted}; install it, then ALTER EXTENSION vector UPDATE"
    if not facts.search_path.startswith(SCHEMA):
        return _NO_POOLER.format(cause="the settings given at connection were dropped")
    if facts.backend != greeted_by:
        return _NO_POOLER.format(cause="another process answered than the one that took the connection")
    return None


async def require_fit_server(info: str) -> None:
    """A server that is down passes: services start without it, and wait for it."""
    try:
        async with await psycopg.AsyncConnection.connect(info, autocommit=True) as connection:
            (facts,) = await Database(connection).tuples(
                ServerFacts,
                """SELECT current_setting('server_version_num')::int / 10000,
                          (SELECT coalesce(installed_version, default_version) FROM pg_available_extensions
                           WHERE name = 'vector'), current_setting('search_path'), pg_backend_pid()""",
            )
            cause = unfitness(facts, connection.info.backend_pid)
    except psycopg.OperationalError as error:
        refused = "unsupported startup parameter" in str(error)
        cause = _NO_POOLER.format(cause="it refused the settings given at connection") if refused else None
    if cause:
        raise Invalid(cause)


def answers(host: str, port: int, user: str, password: str) -> bool:
    try:
        with psycopg.connect(
            host=host,
            port=port,
            user=user,
            password=password,
            dbname="postgres",
            sslmode="disable",
            gssencmode="disable",
            connect_timeout=2,
        ) as connection:
            return connection.execute("SELECT 1").fetchone() == (1,)
    except psycopg.OperationalError:
        return False


async def create_reader(db: Database, name: str, password: str) -> None:
    exists = await db.value("SELECT 1 FROM pg_roles WHERE rolname = %s", [name])
    role = f"{'ALTER' if exists else 'CREATE'} ROLE {name} LOGIN PASSWORD {sql.Literal(password).as_string()}"
    await db.run(
        f"{role}; GRANT pg_read_all_data TO {name}; ALTER ROLE {name} SET search_path = {SCHEMA}, public"
    )
