import asyncio
import base64
from datetime import UTC, datetime, timedelta

import pytest
from nats.js.errors import APIError

from aura.domain.events.actions import ActionAuthorized
from aura.log import layout
from aura.log.broker import Overtaken
from aura.log.envelope import framed
from aura.log.signing import Signer
from aura.log.writer import Guard
from tests.harness.installation import installed
from tests.harness.phrases import believed, eventually, everything, pointed, reaches, read, refused, state


@pytest.fixture(scope="module")
def stack(small_stack):
    return small_stack


async def messages(core, stream, subject):
    return [each async for each in (await core.broker.holding(stream)).scan(stream, subject)]


async def test_the_log_holds_no_content_in_the_clear(stack, cortex):
    claim = {
        "subject": {"name": "Zebrafirm", "ids": {"inn": "5550001112"}},
        "predicate": "zebrapredicate",
        "value": "zebravalue",
    }
    cortex.send(id="zebraid", origin="zebraorigin", thread="zebrathread", text="zebratext", claims=[claim])
    async with stack.core("projector") as core:
        stored = b"".join(
            each.data for each in await messages(core, layout.LOG, layout.subject_of(cortex.name))
        )
    assert b"claim.asserted" in stored
    for secret in (b"ebra", b"5550001112", base64.b64encode(b"zebratext")):
        assert secret not in stored


async def test_even_the_root_user_cannot_delete_from_the_log(stack):
    async with stack.core("root") as core:
        for attempt in (
            core.broker.jetstream.delete_msg(layout.LOG, 1),
            core.broker.jetstream.purge_stream(layout.LOG),
        ):
            with pytest.raises(APIError):
                await attempt


async def test_erasing_one_signal_leaves_all_else_intact_and_outlives_a_rebuild(stack, cortex, model):
    cortex.declare_predicate("rent", "one")
    state(cortex, "contract", "Lease 17", "rent", "2400", "2026-01-01")
    claims = [
        pointed("s1", "Lease 17", "rent", "7771"),
        pointed("s2", "Quagga Ltd", "role", "guarantor"),
        pointed("s2", "Quagga Ltd", "x", "5"),
    ]
    model.script(cortex, {"claims": claims, "notes": [{"kind": "goal", "text": "Ask Quagga"}]})
    body = {
        "id": "quagga-1",
        "origin": "mail:quagga",
        "occurred_at": "2026-02-01",
        "text": "Lease 17 is 7771. Quagga Ltd is the guarantor.",
    }
    read(cortex, **body)
    state(cortex, "crm", "Lease 17", "manager", "Lada", "2026-03-01")
    before = cortex.position
    assert believed(cortex, "Lease 17", "rent")[0] == "disputed"
    assert len(stack.tables_holding("quagga")) >= 5

    cortex.configure(daily_ticks=0)  # or the scripted model, told of its lost goal, would set it again
    cortex.erase("quagga-1", "the sender asked")
    answers = everything(cortex)
    for _ in ("as projected", "as rebuilt"):
        assert everything(cortex) == answers
        assert not stack.tables_holding("quagga")
        assert (
            believed(cortex, "Lease 17", "rent", known_at=before)
            == believed(cortex, "Lease 17", "rent")
            == ("held", ["2400"])
        )
        assert believed(cortex, "Lease 17", "manager") == ("held", ["Lada"])
        assert [each.state for each in cortex.contradictions()] == ["lapsed"]
        assert (cortex.signal("quagga-1").status, cortex.send(**body).duplicate) == ("erased", True)
        stack.cli("rebuild")
    async with stack.core("projector") as core:
        commits = [
            await core.reader.open(each)
            for each in await messages(core, layout.LOG, layout.subject_of(cortex.name))
        ]
        assert "quagga" not in repr(commits).lower()
        blocks = [
            each.subject
            for each in await messages(core, layout.KEYS, "aura.keys.block.*")
            if each.data[:9] != b'{"stream"'
        ]
    assert len(blocks) == len(set(blocks)), "no older version of a block of keys is left"
    assert "no faults" in stack.cli("verify", "--log-only").stdout


async def test_dropping_postgresql_loses_nothing_and_repeats_nothing(stack, cortex, model, receiver):
    model.script(
        cortex,
        lambda call: {"claims": [pointed("s1", "Lease 17", "rent", "2400")] if "2400." in call.view else []},
    )
    (claim,) = read(cortex, "The rent of Lease 17 is 2400.", occurred_at="2026-01-01").claims
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource);")
    reaches(cortex, cortex.propose("pay", {}, "due", premises=[claim]).id, "succeeded")
    eventually(lambda: len(list(cortex.ticks())) == 2)
    async with stack.core("root") as core:

        async def published():
            """All that is out, once a marker written now has gone out too."""
            marker = str(cortex.declare_predicate("marker", "one").position).encode()
            while True:
                found = await messages(core, layout.AUDIT, f"aura.audit.{cortex.name}.>")
                if b'"position": %s,' % marker in found[-1].data:
                    return [
                        each.position
                        for each in found
                        if "predicate" not in each.subject and "sealed" not in each.subject
                    ]
                await asyncio.sleep(0.03)

        answers, audit, calls = everything(cortex), await published(), len(model.calls(cortex))
        stack.sql("DROP SCHEMA aura CASCADE")
        eventually(lambda: stack.sql("SELECT to_regclass('aura.checkpoints')")[0][0])
        assert everything(cortex) == answers
        assert (await published(), len(model.calls(cortex)), len(receiver.requests)) == (audit, calls, 1)


async def test_what_no_certified_key_wrote_there_is_quarantined_and_has_no_effect(stack, cortex, receiver):
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource) when { context.approved };")
    action = reaches(cortex, cortex.propose("pay", {}, "due").id, "awaiting_approval")
    facts = layout.subject_of(cortex.name, "facts")
    async with stack.core("gateway") as core:
        real = (await messages(core, layout.LOG, facts))[0].data
        await core.broker.publish(facts, b"junk")
        await core.broker.publish(facts, real)
        await core.broker.publish(facts, real.replace(b'"pay"', b'"rob"'))
        await core.broker.publish(facts, framed(Signer("ab" * 32), facts, "stranger", None, b"[]"))
        later = datetime.now(UTC) + timedelta(days=1)
        forged = ActionAuthorized(
            id=action.id, by="authorizer", digest=action.digest, policy_version=1, expires_at=later
        )
        last = action.steps[-1].position
        await core.writer.append(cortex.name, action.id, [forged], Guard(last, last))
        with pytest.raises(Overtaken):
            await core.writer.append(cortex.name, action.id, [forged], Guard(last, last))
    causes = [
        each.items[0]["cause"]
        for each in cortex.audit(since=0, after="head")
        if each.name == "commit.quarantined"
    ]
    for cause, words in zip(
        causes, ["not a signed", "a copy", "signature", "not certified", "gateway may not write"], strict=True
    ):
        assert words in cause
    assert (cortex.action(action.id).state, receiver.requests) == ("awaiting_approval", [])
    stack.acting_as(cortex, "operator").approve(action.id, action.digest)
    reaches(cortex, action.id, "succeeded")


async def test_seals_prove_the_order_and_a_key_lost_without_erasure_stops_the_fold(tmp_path):
    with installed(tmp_path, ["projector", "gateway"], AURA_SEAL_SECONDS="0.2") as own:
        cortex = own.cortex()
        state(cortex, "crm", "A", "p", "v")
        eventually(
            lambda: any(
                each.name == "chain.sealed" and each.items[0]["position"] >= cortex.position
                for each in cortex.audit()
            )
        )
        assert f"{cortex.name}: order proven" in own.cli("verify").stdout
        async with own.core("root") as core:
            commit = await core.reader.open(
                await core.broker.last(layout.LOG, layout.subject_of(cortex.name, "facts"))
            )
            await core.keys.destroy([commit.entries[0].key])
            for command in ("rebuild", "verify"):
                done = own.cli(command, check=False)
                assert done.returncode == 1
                assert "no erasure explains it" in done.stdout + done.stderr
            assert believed(cortex, "A", "p") == ("held", ["v"]), (
                "a failed rebuild leaves the old projections"
            )

            subject, root = layout.subject_of(cortex.name, "facts"), Signer(own.root.signing_key)
            newer = framed(root, subject, "newer", None, b'[{"name":"claim.asserted","version":9,"data":{}}]')
            await core.broker.publish(subject, newer)
        with refused(503, "newer than this code"):
            cortex.belief("A", "p", after="head")
        assert list(cortex.status().stopped) == [layout.partition_of(cortex.name)]
        assert believed(own.cortex(), "A", "p") == ("unknown", []), "other partitions go on"


async def test_a_stray_reply_on_a_block_of_keys_harms_no_key(stack, cortex):
    for name in ("kept", "erased"):
        cortex.send(id=name, text=f"To be {name}.", interpret=False)
    async with stack.core("projector") as core:
        stored = await messages(core, layout.LOG, layout.subject_of(cortex.name, "facts"))
        block = (await core.reader.open(stored[0])).entries[0].key.partition(":")[0]
        await core.broker.publish(f"aura.keys.block.{block}", b'{"stream": "AURA_SIGNALS", "seq": 1}' * 500)
    cortex.signal(cortex.erase("erased", "asked to").id)
    async with stack.core("projector") as core:
        contents = [(await core.reader.open(each)).entries[0].event.content for each in stored]
    assert [each and each.text for each in contents] == ["To be kept.", None]
