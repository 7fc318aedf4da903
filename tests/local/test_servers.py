import os
import signal
import stat

import psycopg
import pytest

from aura.errors import Unavailable
from aura_services.embedded.nats import nats_child
from aura_services.embedded.ports import free_port
from aura_services.embedded.postgres import postgres_child
from aura_services.embedded.programs import nats_server


@pytest.fixture
def home(tmp_path):
    private = tmp_path / "мой дом"
    private.mkdir(mode=0o700)
    return private


@pytest.fixture
def start_postgres(home, supervisor):
    port = free_port()

    def connect(password="pass word"):
        return psycopg.connect(
            host="127.0.0.1", port=port, user="aura", password=password, dbname="postgres", autocommit=True
        )

    def start():
        supervisor.start(postgres_child(home / "postgres", port, "pass word", home / "postgres.log"))
        supervisor.wait_ready("postgres", 60)
        return connect

    return start


def test_postgres_runs_under_a_private_directory_with_its_extensions(home, start_postgres):
    connect = start_postgres()
    with connect() as db:
        for extension in ("vector", "btree_gist", "pg_trgm"):
            db.execute(f"CREATE EXTENSION {extension}")
        assert db.execute("SELECT to_tsvector('russian', 'АРЕНДЫ')::text").fetchone() == ("'аренд':1",)
        assert db.execute("SHOW listen_addresses").fetchone() == ("127.0.0.1",)
        assert db.execute("SHOW unix_socket_directories").fetchone() == ("",)
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        connect("wrong")


def test_postgres_comes_back_with_its_rows_after_a_kill_in_mid_query(start_postgres, supervisor, until, gone):
    connect = start_postgres()
    with connect() as db:
        db.execute("CREATE TABLE kept AS SELECT 17 AS lease")
    busy = connect()
    backend = busy.info.backend_pid
    busy.pgconn.send_query(b"DO $$ BEGIN LOOP END LOOP; END $$")
    with connect() as db:
        active = "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND state = 'active'"
        until(lambda: db.execute(active, [backend]).fetchone())
    killed = supervisor.pids()["postgres"]
    os.kill(killed, signal.SIGKILL)
    until(lambda: gone(killed) and gone(backend) and answers(connect), meanwhile=supervisor.revive)
    busy.close()
    with connect() as db:
        assert db.execute("SELECT lease FROM kept").fetchone() == (17,)


def answers(connect):
    try:
        connect().close()
    except psycopg.OperationalError:
        return False
    return True


def test_postgres_starts_over_what_a_power_cut_left(home, start_postgres, supervisor):
    (home / "postgres.partial").mkdir()
    (home / "postgres.partial" / "PG_VERSION").write_text("18\n")
    start_postgres()
    supervisor.stop()
    (home / "postgres" / "postmaster.pid").touch()
    start_postgres()


def test_nats_is_ready_when_it_greets(home, supervisor):
    port = free_port()
    (home / "nats.conf").write_text(f"port: {port}\n")
    child = nats_child(home / "nats.conf", port, home / "nats.log")
    assert not child.ready()
    supervisor.start(child)
    supervisor.wait_ready("nats", 60)


def test_a_named_nats_server_that_is_too_old_is_refused(tmp_path, monkeypatch):
    old = tmp_path / "nats-server"
    old.write_text("#!/bin/sh\necho nats-server: v2.9.10\n")
    old.chmod(0o755)
    monkeypatch.setenv("AURA_NATS_SERVER", str(old))
    with pytest.raises(Unavailable, match=r"AURA_NATS_SERVER.*2\.10 or newer"):
        nats_server()
