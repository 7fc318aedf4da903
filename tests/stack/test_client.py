import inspect
import os
import subprocess
import sys
from itertools import islice

import pytest

from aura import AsyncCortex, Cortex, CortexError
from tests.harness.phrases import state
from tests.harness.servers import PROJECT

FLOOR = {"subject": "Lease 9", "predicate": "floor", "value": 3}


def python(*arguments, **env):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | env, cwd=PROJECT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_importing_the_client_loads_no_server_code():
    loaded = python("-c", "import sys; from aura import AsyncCortex, Cortex; print(*sys.modules)").split()
    assert not {
        "aura.core",
        "aura.log",
        "aura.store",
        "aura_services",
        "fastapi",
        "nats",
        "psycopg",
        "numpy",
    } & {*loaded}


async def test_the_async_client_has_every_method_and_reads_its_own_writes(stack, cortex, tmp_path):
    assert {each for each in dir(Cortex) if each[0] != "_"} == {
        each for each in dir(AsyncCortex) if each[0] != "_"
    }
    assert list(inspect.signature(cortex.belief).parameters)[:2] == ["subject", "predicate"]
    async with AsyncCortex(cortex.name, url=stack.url, token=stack.root.admin_token) as own:
        await own.send_many([{"claims": [FLOOR | {"subject": f"Lease {n}"}]} for n in range(120)])
        assert (await own.belief("Lease 119", "floor")).values[0].value == "3"
        assert len([each async for each in own.entities()]) == 120
        since = own.position
        (tmp_path / "a.txt").write_text("Hello.")
        assert (await own.ingest(tmp_path / "a.txt", interpret=False)).new == 1
        assert (await anext(own.subscribe(since))).events[0].name == "file.stored"
        with pytest.raises(CortexError, match="no claim"):
            await own.claim("clm_none")


def test_a_subscription_starts_now_and_resumes_from_a_position(stack, cortex):
    cortex.send(claims=[FLOOR])
    following = cortex.subscribe()
    sent = [cortex.send(claims=[FLOOR]).position for _ in range(3)]
    first = next(following)
    assert (first.position, [each.name for each in first.events]) == (
        sent[0],
        ["signal.received", "claim.asserted"],
    )
    resumed = cortex.subscribe(since=first.position)
    stack.kill("gateway")
    stack.start("gateway", wait=False)
    assert [each.position for each in islice(resumed, 2)] == sent[1:]


def test_history_shows_each_change_in_what_was_known(cortex):
    cortex.declare_predicate("rent", "one")
    state(cortex, "contract", "Lease 9", "rent", "100", valid_from="2026-01-01")
    wrong = state(cortex, "crm", "Lease 9", "rent", "120", valid_from="2026-06-01")
    cortex.retract(wrong, "a slip")
    (history,) = cortex.history("Lease 9")
    held, disputed = ("held", ["100"]), ("disputed", ["100", "120"])
    eras = [[(band.status, sorted(band.values)) for band in era.bands] for era in history.eras]
    assert eras == [[held], [held, disputed], [held]]


def test_the_examples_run(stack, cortex):
    env = {"AURA_URL": stack.url, "AURA_TOKEN": stack.root.admin_token, "AURA_CORTEX": cortex.name}
    assert "claim.asserted" in python("examples/nats_producer.py", AURA_NATS_URL=stack.client_nats_url, **env)
    cortex.configure(daily_ticks=0)  # leaves the thinking to the agent
    assert python("examples/own_agent.py", **env) == "accepted 1, refused 0\nWho holds the spare keys?\n"
    assert "1 passed" in python(
        "-m", "pytest", "-q", "-p", "no:cacheprovider", "examples/test_with_fixtures.py"
    )


def test_a_misspelt_argument_is_refused(cortex):
    with pytest.raises(TypeError, match=r"no argument 'validat'.*valid_at"):
        cortex.belief("A", "p", validat="2026-03-01")
    with pytest.raises(TypeError, match="no argument 'status'"):
        list(cortex.actions(status="rejected"))
    with pytest.raises(TypeError, match="no argument 'dryrun'"):
        cortex.ingest(__file__, dryrun=True)
