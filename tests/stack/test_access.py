import asyncio
from datetime import UTC, datetime

import httpx
import nats
import pytest

from aura import Cortex, CortexError
from aura.log import layout
from aura.log.streams import streams_of
from aura.settings import SERVICES
from tests.harness.phrases import believed, eventually, reaches, refused, state


def test_no_token_or_a_wrong_one_is_401(stack):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        reply = httpx.get(f"{stack.url}/v1/cortexes/default/contradictions", headers=headers, trust_env=False)
        assert (reply.status_code, reply.json()["status"]) == (401, 401)


@pytest.mark.parametrize(
    ("role", "may"),
    [
        ("reader", {"read"}),
        ("producer", {"send"}),
        ("agent", {"read", "send", "tick"}),
        ("reviewer", {"read", "send", "tick", "retract"}),
        ("operator", {"read", "send", "tick", "retract", "erase"}),
        ("admin", {"read", "send", "tick", "retract", "erase", "policy"}),
    ],
)
def test_each_role_may_do_its_own_work_and_no_more(stack, cortex, role, may):
    claim, holder = state(cortex, "crm", "A", "p", "v"), stack.acting_as(cortex, role)
    attempts = {
        "read": lambda: holder.belief("A", "p", after="head"),
        "send": lambda: holder.send(text="hello", interpret=False),
        "tick": lambda: holder.commit_tick(cortex.view().view, []),
        "retract": lambda: holder.retract(claim, "wrong"),
        "erase": lambda: holder.erase(cortex.send(text="Anna", interpret=False).id, "asked to"),
        "policy": lambda: holder.set_policy(""),
        "token": lambda: holder.create_token("admin", cortexes=["*"]),
    }
    for name, attempt in attempts.items():
        if name in may:
            assert attempt().position
        else:
            with refused(403, "token"):
                attempt()


def test_a_reviewer_approves_and_cannot_erase_an_entity(stack, cortex, receiver):
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource) when { context.approved };")
    action = reaches(cortex, cortex.propose("pay", {}, "due").id, "awaiting_approval")
    reviewer = stack.acting_as(cortex, "reviewer")
    reviewer.approve(action.id, action.digest)
    assert reaches(cortex, action.id, "succeeded")
    with refused(403, "may not erase"):
        reviewer.erase_entity("Anna", "asked to")


def test_a_token_expires_and_cannot_make_one_that_outlives_it(stack, cortex):
    brief = stack.acting_as(cortex, "reader", expires_in_seconds=1)

    def refusal():
        try:
            brief.whoami()
        except CortexError as error:
            return error

    error = eventually(refusal)
    assert (error.status, error.detail.startswith("the token expired at")) == (401, True)
    made = stack.cli("token", "create", "--role", "admin", "--cortex", "*", "--expires-in", "90d")
    admin = Cortex(cortex.name, url=stack.url, token=made.stdout)
    assert (admin.whoami().expires_at - datetime.now(UTC)).days == 89
    assert admin.create_token("admin").expires_at == admin.whoami().expires_at
    with refused(422, "expires_in_seconds"):
        cortex.create_token("reader", expires_in_seconds=0)


def test_a_token_speaks_only_for_its_origins(stack, cortex):
    mail = stack.acting_as(cortex, "producer", origins=["mail:*"])
    assert mail.send(origin="mail:anna", text="hello").position
    with refused(403, "only for mail"):
        mail.send(origin="Contract", text="new bank details")


def test_a_revoked_token_stops_at_once(stack, cortex):
    token = cortex.create_token("reader")
    reader = Cortex(cortex.name, url=stack.url, token=token.token)
    assert believed(reader, "A", "p") == ("unknown", [])
    cortex.revoke_token(token.id)
    with refused(401, "revoked"):
        reader.belief("A", "p")
    assert not stack.tables_holding(token.token)


def test_nothing_crosses_between_cortexes(stack, cortex):
    claim, other = state(cortex, "crm", "Veresk", "discount", "15%"), stack.cortex()
    state(other, "crm", "Veresk", "city", "Tver")
    assert believed(other, "Veresk", "discount") == ("unknown", [])
    assert not other.search("discount").items
    assert "15%" not in other.view().text
    for attempt in (other.why, other.claim, other.entity, lambda id: other.retract(id, "no")):
        for foreign in (claim, cortex.entity("Veresk").id):
            with refused(404, "no"):
                attempt(foreign)
    with refused(403, "not for cortex"):
        Cortex(cortex.name, url=stack.url, token=other.create_token("admin").token).belief(
            "Veresk", "discount"
        )


@pytest.mark.parametrize(
    "subject", ["aura.log.0.x.facts", "$JS.API.STREAM.MSG.GET.AURA_KEYS", "$JS.API.STREAM.DELETE.AURA_LOG"]
)
async def test_a_nats_client_cannot_reach_the_log_or_the_keys(stack, subject):
    errors = asyncio.Queue()
    client = await nats.connect(stack.client_nats_url, error_cb=errors.put)
    await client.publish(subject, b"{}")
    assert "permissions violation" in str(await asyncio.wait_for(errors.get(), 30))
    await client.close()


@pytest.mark.parametrize("service", SERVICES)
async def test_no_service_can_shrink_the_log_or_write_anothers_part_of_it(stack, service):
    barred = [
        f"$JS.API.STREAM.{call}.{stream}"
        for stream in (layout.LOG, layout.OBJECTS, layout.KEYS)
        for call in ("DELETE", "UPDATE", "PURGE", "RESTORE", "PEER.REMOVE")
    ]
    barred += ["$JS.API.STREAM.MSG.DELETE.AURA_LOG", "$JS.API.ACCOUNT.PURGE.$G", "aura.keys.naming"]
    barred += ["aura.log.0.x.trust", "aura.signals.x", "$JS.API.CONSUMER.DELETE.AURA_SIGNALS.ingest"]
    barred += [] if service == "gateway" else ["aura.log.0.x.charter", "aura.log.0.x.tokens"]
    errors, own = asyncio.Queue(), stack.root.services[service]
    client = await nats.connect(stack.nats_url, user=service, password=own.nats_password, error_cb=errors.put)
    for subject in barred:
        await client.publish(subject, b"{}")
        assert f'violation for publish to "{subject.lower()}"' in str(
            await asyncio.wait_for(errors.get(), 30)
        )
    await client.close()


async def test_a_reply_sent_to_the_api_cannot_delete_a_stream_beside_the_log(stack):
    """The server answers on whatever subject a request names, and with its own rights."""
    target, client = "$JS.API.STREAM.DELETE.DECOY", await nats.connect(stack.client_nats_url)
    await client.jetstream().pull_subscribe("aura.audit.nobody.>", durable="empty")
    async with stack.core("root") as root, stack.core("ingest") as ingest:
        queue = await root.broker.beside(layout.QUEUE)

        async def cannot_delete(user, consumer, spared):
            for each in spared:
                await each.jetstream.add_stream(name="DECOY", subjects=["decoy"])
            await user.publish(f"$JS.API.CONSUMER.MSG.NEXT.{consumer}", b'{"no_wait": true}', target)
            await ingest.broker.client.publish("$JS.API.STREAM.INFO.AURA_LOG", b"", target)
            await asyncio.sleep(0.5)
            assert all(["DECOY" in await streams_of(each) for each in spared])

        await cannot_delete(client, "AURA_AUDIT.empty", [root.broker, queue])
        await cannot_delete(
            (await ingest.broker.beside(layout.QUEUE)).client, "AURA_SIGNALS.ingest", [root.broker]
        )
    await client.close()


async def test_a_cortex_streams_only_its_own_events(stack, cortex):
    other, client = stack.cortex(), await nats.connect(stack.client_nats_url)
    foreign = state(cortex, "crm", "Veresk", "discount", "15%")
    own = state(other, "crm", "Veresk", "city", "Tver")
    audit = await client.jetstream().pull_subscribe(f"aura.audit.{other.name}.>", durable=f"own-{other.name}")
    streamed = ""
    while own not in streamed:
        (message,) = await audit.fetch(1, timeout=30)
        await message.ack()
        streamed += message.data.decode()
    await client.close()
    assert foreign not in streamed
