"""The PostgreSQL server itself: whether it is up, and its read-only role."""

import psycopg
from psycopg import sql

from aura.store.database import SCHEMA, Database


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
