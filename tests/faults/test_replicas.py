import asyncio
import json
import os
import signal

import httpx
import nats
import pytest

from aura_services.runtime.health import HEALTHY, answers
from tests.harness.installation import installed
from tests.harness.phrases import believed, eventually, state


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    services = ["ingest", "projector", "gateway"]
    with installed(tmp_path_factory.mktemp("replicas"), services, AURA_STALL_SECONDS="3") as own:
        yield own


def body(value, subject="A"):
    return json.dumps({"claims": [{"subject": subject, "predicate": "p", "value": str(value)}]}).encode()


def test_health_fails_while_work_waits_for_a_live_but_stuck_service(stack):
    def health():
        return httpx.get(stack.url + HEALTHY, trust_env=False, timeout=30)

    cortex, pid = stack.cortex(), stack.supervisor.pids()["projector"]
    cortex.audit()
    assert health().status_code == 200
    os.kill(pid, signal.SIGSTOP)
    try:
        state(cortex, "crm", "A", "p", "v")
        eventually(lambda: "the projector has not moved" in health().text, pause_seconds=0.3)
        assert (health().status_code, answers(stack.port)) == (503, True)
        assert "\naura_lag 0.0" not in httpx.get(f"{stack.url}/metrics", trust_env=False).text
    finally:
        os.kill(pid, signal.SIGCONT)
    eventually(lambda: health().status_code == 200 and answers(stack.health_ports["projector"], HEALTHY))


async def test_a_flooded_cortex_is_overtaken_and_replicas_finish_what_dead_ones_held(stack):
    flooded, quiet, flood = stack.cortex(), stack.cortex(), 6000
    client = await nats.connect(stack.client_nats_url)
    stack.kill("ingest")
    for start in range(0, flood, 500):
        await asyncio.gather(
            *(
                client.jetstream().publish(f"aura.signals.{flooded.name}", body(n, f"D{n}"), 60)
                for n in range(start, start + 500)
            )
        )
    for subject, data in (
        (quiet.name, body("first")),
        (quiet.name, b"junk"),
        *[(quiet.name, b'{"text": "It has no id.", "interpret": false}')] * 20,
        (f"{quiet.name}.crm", body("then")),
    ):
        await client.jetstream().publish(f"aura.signals.{subject}", data)
    for name in ("ingest", "ingest-2", "projector-2"):
        stack.start(name.removesuffix("-2"), name, wait=False)
    eventually(lambda: believed(quiet, "A", "p") == ("held", ["first", "then"]))
    for name in ("ingest", "projector"):
        stack.kill(name)
    eventually(lambda: not (now := quiet.status()).backlog["ingest"] and not now.lag, 120)
    await client.close()
    ((stored, ahead),) = stack.sql(
        """SELECT count(*), count(*) FILTER (
               WHERE position < (SELECT max(position) FROM aura.signals WHERE cortex = %s))
           FROM aura.signals WHERE cortex = %s""",
        [quiet.name, flooded.name],
    )
    assert stored == flood and ahead < flood / 2
    assert (len(list(quiet.signals())), len(list(quiet.rejections()))) == (22, 1)
