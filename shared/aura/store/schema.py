"""Creates the projections' tables."""

import hashlib
from importlib.resources import files

from aura.log.broker import Broker
from aura.log.layout import LOG, PARTITIONS, partition_subjects
from aura.store.database import Database

TABLES = files("aura.store").joinpath("schema.sql").read_text(encoding="utf-8")
VERSION = hashlib.sha256(TABLES.encode()).hexdigest()[:16]
EXTENSIONS = ("vector", "btree_gist", "pg_trgm")


async def is_current(db: Database, schema: str) -> bool:
    version = await db.value(
        "SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace"
        " WHERE nspname = %s AND to_regclass(nspname || '.checkpoints') IS NOT NULL",
        [schema],
    )
    return bool(version == VERSION)


async def create_tables(db: Database, broker: Broker, schema: str, unless_current: bool = False) -> None:
    """Start the schema again from nothing. `db` must have it first on its search path."""
    async with db.transaction() as transaction:
        await transaction.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"create {schema}"])
        if unless_current and await is_current(transaction, schema):
            return
        for extension in EXTENSIONS:
            await transaction.run(f"CREATE EXTENSION IF NOT EXISTS {extension} SCHEMA public")
        await transaction.run(f"DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}")
        await transaction.run(f"{TABLES}\nCOMMENT ON SCHEMA {schema} IS '{VERSION}'")
        for partition in range(PARTITIONS):
            head = await broker.last(LOG, partition_subjects(partition))
            floor = head.position if head else 0
            await transaction.insert("checkpoints", partition=partition, position=0, floor=floor)
