"""A cortex moves between two real installations."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import nats
import pytest

from aura import Cortex, CortexError
from aura.commands import channels
from aura.domain.events.base import FACTS
from aura.domain.events.reality import SignalRejected
from aura.domain.stays import Moving
from aura.log.layout import LOG, subject_of
from aura_services.admin.installation import secrets_file
from tests.harness.installation import aura, installed
from tests.harness.peers import Receiver, serving
from tests.harness.phrases import believed, eventually, everything, found, reaches, refused, state

_NAMES = count()


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("here")) as own:
        yield own


@pytest.fixture(scope="module")
def there(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("there")) as own:
        yield own


@pytest.fixture
def cortex(here):
    made = reached(here, f"mover{next(_NAMES)}")
    made.configure()
    return made


def reached(installation, name):
    return Cortex(name, url=installation.url, token=installation.root.admin_token)


def move(source, target, name, *options, fault=None, check=True):
    to = ["--to", secrets_file(target.folder / "secrets", "root")]
    to += ["--to-nats", target.nats_url, "--to-postgres", target.postgres_url]
    env = source.environment("provision") | source.settings | ({"AURA_FAULT": fault} if fault else {})
    done = aura("move", name, *to, *options, env=env, check=check and not fault)
    assert not fault or done.returncode == -signal.SIGKILL, done.stdout + done.stderr
    return done


def exported(cortex, path):
    cortex.export(path)
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def verified(installation, *options):
    report = json.loads(installation.cli("verify", "--json", *options).stdout)
    assert report["ok"] and not report["quarantined"], report
    return report


def is_called_moving(installation, name):
    return any(f"{name} is being moved" in each for each in reached(installation, name).status().troubles)


async def keys_held(installation, name):
    async with installation.core("root") as core:
        commits = [await core.reader.check(each) async for each in core.broker.scan(LOG, subject_of(name))]
        return [
            each.key for one in commits for each in one.events if each.key and await core.keys.find(each.key)
        ]


async def test_a_cortex_keeps_its_answers_and_proofs_among_others_and_on_its_way_back(
    here, there, cortex, tmp_path
):
    native, neighbour = there.cortex(), here.cortex()
    for number in range(12):  # so that both installations have given out the same positions
        state(native, "crm", "N", "p", number)
    cortex.declare_predicate("rent", "one", type="number")
    state(cortex, "crm", "Lease 9", "rent", 100, "2026-01-01")
    early = cortex.position
    state(neighbour, "crm", "Neighbour", "p", "stays behind")
    state(cortex, "bank", "Lease 9", "rent", 200, "2026-01-01")
    cortex.send(id="secret", text="Anna Berg lives in Turku.", interpret=False)
    cortex.send(id="later", text="Boris Lind lives in Oulu.", interpret=False)
    cortex.send(id="long", text="A long text. " * 60_000, interpret=False)
    claims = [{"subject": "Carla Voss", "predicate": "city", "value": "Vaasa"}]
    repeated = cortex.send(id="claims", claims=claims)
    (tmp_path / "note.txt").write_text("The original note.")
    file = cortex.ingest(tmp_path / "note.txt").file
    cortex.erase("secret", "asked")
    for number in range(40):  # and so that the target's stream is the shorter
        state(neighbour, "crm", "Neighbour", "q", number)
    here.cli("seal", tmp_path / "seals.json")
    lines, sealed = exported(cortex, tmp_path / "here.jsonl"), verified(here)["sealed_to"][cortex.name]
    last = max(line.get("position", 0) for line in lines)
    past = {at: everything(cortex, known_at=at) for at in (early, early + 1, last)}
    audit, natives = cortex.audit(since=0), everything(native)

    position = json.loads(move(here, there, cortex.name, "--json").stdout)["position"]

    moved = reached(there, cortex.name)
    assert exported(moved, tmp_path / "there.jsonl") == lines
    assert {at: everything(moved, known_at=at) for at in past} == past
    assert moved.audit(since=0) == audit and everything(native) == natives
    assert verified(there, "--seal", tmp_path / "seals.json")["sealed_to"][cortex.name] == sealed
    moved.original(file, tmp_path / "copy.txt")
    assert (tmp_path / "copy.txt").read_text() == "The original note."
    assert not there.tables_holding("Turku")
    again = moved.send(id="claims", claims=claims)
    assert (again.duplicate, again.position, again.claims) == (True, repeated.position, repeated.claims)

    with refused(404, "has moved to another installation"):
        cortex.belief("Lease 9", "rent")
    with refused(404, "has moved to another installation"):
        cortex.configure()
    assert not here.tables_holding("Oulu") and not await keys_held(here, cortex.name)
    assert believed(neighbour, "Neighbour", "p") == ("held", ["stays behind"])
    assert cortex.name not in verified(here, "--seal", tmp_path / "seals.json")["sealed_to"]

    client = await nats.connect(there.client_nats_url)
    published = await client.jetstream().subscribe(f"aura.audit.{cortex.name}.>", stream="AURA_AUDIT")
    erasure = moved.erase("later", "asked")
    assert erasure.position > position
    assert json.loads((await published.next_msg(60)).data)["data"]["position"] == erasure.position
    await client.close()
    moved.erase_entity("Carla Voss", "asked")
    moved.declare_predicate("fee", "one")
    state(moved, "bank", "Lease 9", "rent", 100, "2026-02-01", valid_from="2026-01-01")
    assert believed(moved, "Lease 9", "rent") == ("held", ["100"])
    there.cli("rebuild")
    assert not there.tables_holding("Oulu") and not there.tables_holding("Vaasa")
    there.cli("seal", tmp_path / "second.json")
    lines = exported(moved, tmp_path / "there.jsonl")

    move(there, here, cortex.name)

    home = reached(here, cortex.name)
    assert exported(home, tmp_path / "here.jsonl") == lines
    assert state(home, "crm", "Lease 9", "fee", 5) and home.position > moved.position
    assert found(home, "original note") and not here.tables_holding("Oulu")
    for seals in ("seals.json", "second.json"):
        verified(here, "--seal", tmp_path / seals)
    verified(there, "--seal", tmp_path / "second.json")


async def test_a_move_that_is_killed_after_each_step_finishes_and_loses_no_signal(here, there, cortex):
    name, producer = cortex.name, await nats.connect(here.client_nats_url)
    state(cortex, "crm", "A", "p", "before")
    channel = cortex.add_channel("json://127.0.0.1:9/never").id
    async with here.core("root") as core:
        mark = await channels.told_to(core, name, (await channels.live(core, name))[channel])
        mark.value = mark.value.model_copy(update={"sent": 7})
        await mark.save()

    move(here, there, name, fault="after_move_step:1")
    state(cortex, "crm", "A", "p", "while the target waits")
    move(here, there, name, fault="after_move_step:1")
    with refused(503, "is being moved"):
        state(cortex, "crm", "A", "p", "refused")
    queued = {"origin": "crm", "claims": [{"subject": "B", "predicate": "p", "value": "queued"}]}
    await producer.jetstream().publish(f"aura.signals.{name}", json.dumps(queued).encode())
    for fault in ("after_keys_copied:1", "after_move_step:1", "after_commit_copied:2"):
        move(here, there, name, fault=fault)
        assert len(believed(cortex, "A", "p")[1]) == 2
        with refused(503, "is being moved"):
            reached(there, name).belief("A", "p")
    for fault in (
        "after_move_step:1",
        "after_signals_taken:1",
        "after_move_step:1",
        "after_keys_destroyed:1",
    ):
        move(here, there, name, fault=fault)
    move(here, there, name)
    move(here, there, name)

    moved = reached(there, name)
    assert sorted(believed(moved, "A", "p", after="head")[1]) == ["before", "while the target waits"]
    assert believed(moved, "B", "p") == ("held", ["queued"]) and len(list(moved.signals())) == 3
    assert moved.channels()[0].sent == 7
    await producer.jetstream().publish(f"aura.signals.{name}", b'{"text": "to the old address"}')
    await producer.close()
    (rejection,) = eventually(lambda: list(reached(here, "default").rejections()))
    assert "has moved" in rejection.cause and "old address" in rejection.body
    verified(here)
    verified(there)


def test_each_signal_that_got_a_receipt_during_a_move_arrives(here, there, cortex):
    def produce(producer):
        own, kept = reached(here, cortex.name), {}
        for number in count():
            try:
                receipt = own.send(id=f"{producer}-{number}", text="Hello.", interpret=False)
            except CortexError as refusal:
                assert "move" in refusal.detail
                return kept
            kept[receipt.id] = receipt.position

    with ThreadPoolExecutor() as pool:
        producers = pool.map(produce, range(3))
        move(here, there, cortex.name)
        receipts = {id: position for kept in producers for id, position in kept.items()}
    arrived = {each.id: each.position for each in reached(there, cortex.name).signals()}
    assert receipts and arrived == receipts


async def test_a_commit_that_lands_after_the_close_is_void_and_a_cancelled_move_reopens(here, there, cortex):
    state(cortex, "crm", "Kept Ltd", "p", "kept")
    assert "no move of" in move(here, there, cortex.name, "--cancel", check=False).stderr
    async with here.core("ingest") as late:
        await late.charter(cortex.name)
        move(here, there, cortex.name, fault="after_commit_copied:2")
        with pytest.raises(Moving):
            await late.writer.append(
                cortex.name, FACTS, [SignalRejected(id="rej_1", cause="late", content=None)]
            )
    assert is_called_moving(here, cortex.name) and is_called_moving(there, cortex.name)

    move(here, there, cortex.name, "--cancel")

    assert not (is_called_moving(here, cortex.name) or is_called_moving(there, cortex.name))
    state(cortex, "crm", "Kept Ltd", "q", "open again")
    assert not list(cortex.rejections()) and not there.tables_holding("Kept Ltd")
    assert not await keys_held(there, cortex.name)
    move(here, there, cortex.name)
    assert believed(reached(there, cortex.name), "Kept Ltd", "q") == ("held", ["open again"])
    assert not (is_called_moving(here, cortex.name) or is_called_moving(there, cortex.name))
    assert "has moved to another installation" in here.cli("doctor", cortex=cortex, check=False).stdout
    verified(here)
    verified(there)


def test_no_action_is_carried_out_by_both_sides(here, there, cortex):
    receiver, release = Receiver(), threading.Event()
    with serving(receiver.answer) as url:
        cortex.declare_operation("pay", adapter="webhook", url=url, idempotent=True, timeout_seconds=200)
        cortex.set_policy("permit (principal, action, resource);")
        done = reaches(cortex, cortex.propose("pay", {"n": 1}, "due").id, "succeeded")
        receiver.reply = lambda: (release.wait(200), (200, {}))[1]
        running = cortex.propose("pay", {"n": 2}, "due")
        eventually(lambda: len(receiver.requests) == 2)
        receiver.reply = lambda: (200, {})
        cortex.pause("for the test")
        waiting = reaches(cortex, cortex.propose("pay", {"n": 3}, "due").id, "authorized")
        try:
            move(here, there, cortex.name)
        finally:
            release.set()

        moved = reached(there, cortex.name)
        moved.resume()
        reaches(moved, waiting.id, "succeeded")
        assert "another installation" in reaches(moved, running.id, "unknown").steps[-1].reason
    assert [key for key, _ in receiver.requests] == [done.id, running.id, waiting.id]


def test_a_move_takes_the_place_of_an_unused_default_and_of_no_cortex_in_use(here, there, cortex, tmp_path):
    rival = reached(there, cortex.name)
    rival.configure()
    state(rival, "crm", "A", "p", "its own")
    assert "of its own, which is in use" in move(here, there, cortex.name, check=False).stderr
    assert "names this installation" in move(here, here, cortex.name, check=False).stderr
    assert "there is no cortex nobody" in move(here, there, "nobody", check=False).stderr
    for to, cause in ((tmp_path, "is not running"), (tmp_path / "none", "there is no")):
        assert cause in here.cli("move", cortex.name, "--to", to, holder="provision", check=False).stderr
    assert state(rival, "crm", "A", "p", "more") and state(cortex, "crm", "A", "p", "more")

    default = reached(here, "default")
    default.configure(identity="The one that moves.")
    first = state(default, "crm", "A", "p", "first")
    assert reached(there, "default").describe().settings["identity"] == ""
    move(here, there, "default")

    moved = reached(there, "default")
    state(moved, "crm", "A", "p", "first", negated=True, supersedes=[first])
    assert believed(moved, "A", "p") == ("held", [])
    assert moved.describe().settings["identity"] == "The one that moves."
    here.cli("provision", holder="provision")
    verified(here)
    verified(there)
