"""Creates the projections' tables, and tells whether this code may use the ones that it finds."""

from importlib.resources import files

from aura.errors import Unavailable
from aura.log.broker import Broker
from aura.log.layout import LOG, PARTITIONS, partition_subjects
from aura.store.database import SCHEMA, Database

# Raise it with every change to schema.sql, or to what the fold writes. A test holds it to that.
VERSION = 2
TABLES = files("aura.store").joinpath("schema.sql").read_text(encoding="utf-8")
EXTENSIONS = ("vector", "btree_gist", "pg_trgm")
SWAP_LOCK = "hashtextextended('swap', 0)"

_TEMPLATE = f"{SCHEMA}_template"
_CURRENT = f"version {VERSION}"
_WIDENED = f"version {VERSION} widened"  # has this version's columns, and rows that an older fold wrote

_DIFFERENCES = """
WITH columns AS (
    SELECT n.nspname AS schema, c.relname AS relation, a.attname AS name, a.attnotnull AS required,
           format_type(a.atttypid, a.atttypmod) AS type, pg_get_expr(d.adbin, d.adrelid) AS usual
    FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
    WHERE c.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped),
wanted AS (SELECT * FROM columns WHERE schema = %(template)s),
live AS (SELECT * FROM columns WHERE schema = %(live)s)
SELECT DISTINCT format('CREATE TABLE %%I.%%I (LIKE %%I.%%2$I INCLUDING ALL)',
                       %(live)s::text, relation, schema)
FROM wanted WHERE relation NOT IN (SELECT relation FROM live)
UNION ALL
SELECT format('ALTER TABLE %%I.%%I ADD %%I %%s DEFAULT %%s', %(live)s::text, relation, name, type, coalesce(
    usual, CASE WHEN required AND type = 'boolean' THEN 'false' WHEN required AND type ~ 'int$|^integer'
    THEN '0' ELSE 'NULL' END))
FROM wanted WHERE relation IN (SELECT relation FROM live)
AND (relation, name) NOT IN (SELECT relation, name FROM live)
UNION ALL
SELECT format('ALTER TABLE %%I.%%I ALTER %%I DROP NOT NULL', schema, relation, name) FROM live
WHERE required AND relation IN (SELECT relation FROM wanted)
AND (relation, name) NOT IN (SELECT relation, name FROM wanted)
"""


async def _label(db: Database, schema: str) -> str | None:
    """None where there are no tables. Raises if they are newer than this code."""
    label: str | None = await db.value(
        "SELECT coalesce(obj_description(oid, 'pg_namespace'), '') FROM pg_namespace"
        " WHERE nspname = %s AND to_regclass(nspname || '.checkpoints') IS NOT NULL",
        [schema],
    )
    # Version 1 is labelled with a hash.
    if label and label.startswith("version ") and (version := int(label.split()[1])) > VERSION:
        raise Unavailable(f"the projections are of version {version} and this code has {VERSION}; upgrade it")
    return label


async def refuse_newer(db: Database) -> None:
    await _label(db, SCHEMA)


async def is_current(db: Database, schema: str = SCHEMA) -> bool:
    return await _label(db, schema) == _CURRENT


async def is_readable(db: Database) -> bool:
    return await _label(db, SCHEMA) in (_CURRENT, _WIDENED)


async def create_tables(db: Database, broker: Broker, schema: str) -> None:
    """Start the schema again from nothing. `db` must have it first on its search path."""
    async with db.transaction() as transaction:
        await transaction.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"create {schema}"])
        for extension in EXTENSIONS:
            await transaction.run(f"CREATE EXTENSION IF NOT EXISTS {extension} SCHEMA public")
        await transaction.run(f"DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}")
        await transaction.run(f"{TABLES}\nCOMMENT ON SCHEMA {schema} IS '{_CURRENT}'")
        for partition in range(PARTITIONS):
            head = await broker.last(LOG, partition_subjects(partition))
            floor = head.position if head else 0
            await transaction.insert("checkpoints", partition=partition, position=0, floor=floor)


async def prepare_tables(db: Database, broker: Broker) -> None:
    """Makes the live tables if there are none. Older ones are widened, to serve until a replay."""
    async with db.transaction() as transaction:
        await transaction.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"create {SCHEMA}"])
        if (label := await _label(transaction, SCHEMA)) is None:
            await create_tables(transaction, broker, SCHEMA)
        elif label not in (_CURRENT, _WIDENED):
            await _widen(transaction)


async def _widen(db: Database) -> None:
    await db.run(f"SELECT pg_advisory_xact_lock({SWAP_LOCK})")
    await db.run(f"CREATE SCHEMA {_TEMPLATE}; SET LOCAL search_path = {_TEMPLATE}, public; {TABLES}")
    for statement in await db.column(_DIFFERENCES, {"template": _TEMPLATE, "live": SCHEMA}):
        await db.run(statement)
    await db.run(f"DROP SCHEMA {_TEMPLATE} CASCADE; COMMENT ON SCHEMA {SCHEMA} IS '{_WIDENED}'")
