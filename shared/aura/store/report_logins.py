"""Logins to PostgreSQL for BI tools. Each sees the views of one cortex, and no table."""

import hashlib
from importlib.resources import files

from psycopg import sql

from aura.store.database import Database

MAX_CONNECTIONS = 5
QUERY_SECONDS = 120

_VIEWS = files("aura.store").joinpath("reports.sql").read_text(encoding="utf-8")
_ONE_AT_A_TIME = "SELECT pg_advisory_xact_lock(hashtextextended('report logins', 0))"


def _login(cortex: str) -> str:
    return f"aura_reports_{hashlib.sha256(cortex.encode()).hexdigest()[:12]}"


async def create(db: Database, cortex: str, password: str) -> str:
    """Makes the cortex's login, or gives it a new password. Returns its name."""
    name = _login(cortex)
    async with db.transaction() as own:
        await own.run(f"{_ONE_AT_A_TIME}; {_VIEWS}")
        verb = "ALTER" if await own.exists("SELECT FROM pg_roles WHERE rolname = %s", [name]) else "CREATE"
        await own.run(
            f"""{verb} ROLE {name} LOGIN CONNECTION LIMIT {MAX_CONNECTIONS}
                    PASSWORD {sql.Literal(password).as_string()};
                ALTER ROLE {name} SET search_path = reports;
                ALTER ROLE {name} SET statement_timeout = '{QUERY_SECONDS}s';
                GRANT USAGE ON SCHEMA reports TO {name};
                GRANT SELECT ON reports.timeline, reports.beliefs, reports.claims TO {name}"""
        )
        await own.insert("reports._logins", login=name, cortex=cortex)
    return name


async def revoke(db: Database, cortex: str) -> bool:
    """Sessions that are still open see no more rows."""
    name = _login(cortex)
    async with db.transaction() as own:
        await own.run(_ONE_AT_A_TIME)
        if not await own.exists("SELECT FROM pg_roles WHERE rolname = %s AND rolcanlogin", [name]):
            return False
        await own.run(f"ALTER ROLE {name} NOLOGIN")
        await own.run("DELETE FROM reports._logins WHERE login = %s", [name])
    return True
