"""`aura up` as a user meets it."""

import json
import os
import signal
import socket
from contextlib import suppress

import psutil
import psycopg
import pytest

from aura import Cortex, CortexError
from aura.settings import SERVICES
from tests.harness.installation import aura
from tests.harness.phrases import believed, eventually, read, state


@pytest.fixture
def home(tmp_path):
    env = {"AURA_HOME": str(tmp_path / "дом with spaces"), "AURA_MODEL": "none"}
    yield env
    aura("down", env=env)


def client(env):
    found = json.loads(aura("env", "--json", env=env).stdout)
    return found, Cortex(url=found["AURA_URL"], token=found["AURA_TOKEN"])


def processes(env):
    return json.loads(aura("status", "--json", env=env).stdout)["processes"]


def test_it_gives_way_to_a_taken_port_revives_what_dies_and_keeps_its_data(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        aura("up", "--detach", env=home | {"AURA_PORT": str(port)})
    found, cortex = client(home)
    assert not found["AURA_URL"].endswith(f":{port}")
    pids = processes(home)
    assert set(pids) == {*SERVICES, "nats", "postgres"}
    listening = [
        each.laddr.ip
        for pid in pids.values()
        for each in psutil.Process(pid).net_connections()
        if each.status == "LISTEN"
    ]
    assert set(listening) == {"127.0.0.1"}

    state(cortex, "crm", "A", "p", "before")
    for name in ("nats", "postgres", "gateway"):
        os.kill(pids[name], signal.SIGKILL)

    def works_again():
        with suppress(CortexError):
            cortex.send(id="after", claims=[{"subject": "A", "predicate": "p", "value": "after"}])
            return believed(cortex, "A", "p") == ("held", ["before", "after"])

    eventually(works_again)
    with psycopg.connect(found["AURA_POSTGRES_URL"]) as reader:
        assert reader.execute("SELECT count(*) FROM claims").fetchone() == (2,)
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.execute("DELETE FROM claims")

    pids = processes(home)
    aura("down", env=home)
    assert not [name for name, pid in pids.items() if psutil.pid_exists(pid)]
    assert "not running" in aura("belief", "A", "p", env=home, check=False).stderr
    aura("up", "--detach", env=home)
    assert believed(client(home)[1], "A", "p") == ("held", ["before", "after"])


def test_a_model_with_no_url_is_refused_before_anything_starts(home):
    done = aura("up", "--detach", env=home | {"AURA_MODEL": "some-model"}, check=False)
    assert done.returncode == 1
    assert "AURA_MODEL_URL" in done.stderr


def test_a_real_model_ticks(home):
    small = "HuggingFaceTB/SmolLM2-135M-Instruct"
    assert (
        "starter model"
        in aura("up", "--detach", env=home | {"AURA_MODEL": "local", "AURA_LOCAL_MODEL": small}).stdout
    )
    _, cortex = client(home)
    cortex.declare_predicate("rent", "one", type="money")
    read(cortex, "The rent under Lease 17 is 2,400 EUR from 1 January 2026.", occurred_at="2025-12-20")
    (tick,) = cortex.ticks()
    assert "135m" in tick.model.lower()
    assert tick.usage["completion_tokens"] > 0
    assert isinstance(json.loads(tick.reply)["claims"], list)
    assert "2,400 EUR" in json.dumps(cortex.tick(tick.id).calls[0]["request"]["response_format"])
    # So small a model may miss the fact, but it cannot put in one that the text does not hold.
    for claim in tick.accepted:
        assert cortex.claim(claim).value == {"amount": "2400", "currency": "EUR"}
