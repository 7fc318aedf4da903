"""The projections' version, when old and new code meet."""

import psycopg
import pytest

from aura.store.schema import VERSION
from tests.harness.installation import installed
from tests.harness.phrases import believed, eventually, state


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("upgrades"), ["gateway", "projector"]) as installation:
        yield installation


def label(stack):
    return stack.sql("SELECT obj_description('aura'::regnamespace, 'pg_namespace')")[0][0]


def test_older_tables_serve_reads_and_writes_until_their_replay_is_done(stack):
    cortex = stack.cortex()
    state(cortex, "crm", "Lease 5", "city", "Tver")
    believed(cortex, "Lease 5", "city")
    with psycopg.connect(stack.postgres_url, user="aura", password=stack.root.postgres_password) as replaying:
        replaying.execute("SELECT pg_advisory_lock(hashtextextended('replay', 0))")
        with stack.without("projector"):
            stack.sql(
                """DROP TABLE aura.link_keys; ALTER TABLE aura.claims DROP provisional, DROP was_retracted,
                   ADD gone int NOT NULL DEFAULT 0; ALTER TABLE aura.claims ALTER gone DROP DEFAULT;
                   COMMENT ON SCHEMA aura IS '0123456789abcdef'"""
            )
        eventually(lambda: label(stack) == f"version {VERSION} widened")
        state(cortex, "crm", "Lease 5", "city", "Omsk")
        assert believed(cortex, "Lease 5", "city") == ("held", ["Tver", "Omsk"])
    eventually(lambda: label(stack) == f"version {VERSION}")
    assert believed(cortex, "Lease 5", "city") == ("held", ["Tver", "Omsk"])
    assert "equal a replay" in stack.cli("verify").stdout


def test_older_code_neither_drops_nor_writes_newer_tables(stack):
    cortex, claims = stack.cortex(), "SELECT count(*) FROM aura.claims"
    before = stack.sql(claims)
    stack.sql(f"COMMENT ON SCHEMA aura IS 'version {VERSION + 1}'")
    state(cortex, "crm", "Lease 5", "city", "Tver")
    eventually(
        lambda: "fold" in (log := (stack.folder / "projector.log").read_text()) and "upgrade it" in log
    )
    for command, holder in (("rebuild", "projector"), ("provision", "provision")):
        assert "upgrade it" in stack.cli(command, holder=holder, check=False).stderr
    assert (label(stack), stack.sql(claims)) == (f"version {VERSION + 1}", before)
