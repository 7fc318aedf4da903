"""What `aura verify` finds, and what a backup keeps."""

import io
import json
import subprocess
import tarfile
from pathlib import Path

import pytest

from aura import Cortex
from aura.log import layout, verification
from aura.log.reader import Reader
from aura.log.seals import KeptSeals
from aura.log.signing import Signer
from tests.harness.installation import AURA, aura, installed
from tests.harness.phrases import believed, eventually, everything, reaches, state

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("history"), ["projector", "gateway"]) as own:
        yield own


class Rewritten:
    """The log as it would read had someone with the server's disk changed it."""

    def __init__(self, broker, messages):
        self._broker, self._messages = broker, messages

    def __getattr__(self, name):
        return getattr(self._broker, name)

    async def end_of(self, _):
        return self._messages[-1].position

    async def scan(self, stream, subject, after=0):
        for each in self._messages:
            if each.position > after and subject in ("aura.log.>", each.subject):
                yield each


async def test_any_changed_removed_or_moved_commit_is_found_and_so_is_a_cut_tail(stack, tmp_path):
    cortex = stack.cortex()
    for value in "abc":
        state(cortex, "crm", "A", "p", value)
    stack.cli("seal", tmp_path / "seals.json")
    assert "exists" in stack.cli("seal", tmp_path / "seals.json", check=False).stderr
    kept = KeptSeals.read(tmp_path / "seals.json")
    async with stack.core("projector") as core:
        log = [each async for each in core.broker.scan(layout.LOG, "aura.log.>")]

        async def faults(messages, kept=None):
            broker = Rewritten(core.broker, messages)
            reader = Reader(broker, core.keys, core.root_key)
            return " ".join((await verification.verify(broker, reader, core.root_key, kept)).faults)

        def renumbered(messages):
            return [each._replace(position=number) for number, each in enumerate(messages, 1)]

        assert not await faults(log, kept)
        sealed = [n for n, each in enumerate(log) if not each.subject.endswith("seals")]
        for n in sealed:
            one, before, after = log[n], log[:n], log[n + 1 :]
            assert await faults([*before, one._replace(data=one.data.replace(b'"id"', b'"Id"')), *after])
            assert "missing" in await faults(before + after)
            assert await faults(renumbered(before + after), kept)
            assert await faults(renumbered([*before, after[0], one, *after[1:]]), kept)
        n = sealed[-2]
        late = log[n]._replace(time=log[-1].time)
        for changed in ([late, log[n + 1]], [log[n + 1], log[n]], [log[n + 1]]):
            assert "does not match its seal" in await faults(renumbered(log[:n] + changed + log[n + 2 :]))
        assert not await faults(log[:n]), "without a seal kept elsewhere, a cut tail cannot be seen"
        assert "the log was cut" in await faults(log[:n], kept)


def test_edited_projections_are_found_and_a_killed_rebuild_harms_nothing(stack):
    cortex = stack.cortex()
    cortex.send_many([{"claims": [{"subject": f"D{n}", "predicate": "p", "value": n}]} for n in range(1000)])
    cortex.audit(commits=1)
    stack.sql("UPDATE aura.claims SET valid_from = '1999-01-01' WHERE number = 7")
    done = stack.cli("verify", check=False)
    assert done.returncode == 1 and "the table claims differs" in done.stdout

    with subprocess.Popen([*AURA, "rebuild"], env=stack.environment("projector")) as rebuild:
        eventually(lambda: stack.sql("SELECT to_regclass('aura_next.claims')")[0][0], pause_seconds=0.005)
        rebuild.kill()
    assert believed(cortex, "D5", "p") == ("held", ["5"])
    eventually(lambda: not stack.sql("SELECT FROM pg_namespace WHERE nspname = 'aura_next'"))
    with subprocess.Popen([*AURA, "rebuild"], env=stack.environment("projector")) as rebuild:
        while rebuild.poll() is None:
            assert believed(cortex, "D5", "p") == ("held", ["5"])
    assert rebuild.returncode == 0 and "equal a replay" in stack.cli("verify").stdout


def test_a_restore_keeps_positions_and_times_and_starts_with_effects_paused(stack, tmp_path):
    cortex, backup = stack.cortex(), tmp_path / "aura.tar"
    cortex.declare_operation("pay", adapter="webhook", url="http://127.0.0.1:9/never")
    cortex.set_policy("permit (principal, action, resource);")
    state(cortex, "crm", "A", "p", "kept", "2026-01-01")
    cortex.send(id="long", text="A long text. " * 60_000, interpret=False)
    cortex.erase(cortex.send(text="Gone.", interpret=False).id, "asked")
    action = cortex.propose("pay", {}, "due")
    answers, audit = everything(cortex, known_at=action.position), cortex.audit(since=0)
    assert "root's secrets" in stack.cli("backup", backup, check=False).stderr
    stack.cli("backup", backup, holder="provision")
    assert backup.stat().st_mode & 0o077 == 0
    state(cortex, "crm", "A", "p", "later")
    stack.cli("seal", tmp_path / "seals.json")
    assert "a log here already" in stack.cli("restore", backup, holder="provision", check=False).stderr

    env = {
        "AURA_HOME": str(tmp_path / "home"),
        "AURA_MODEL": "none",
        "AURA_EMBEDDER": "none",
        "AURA_PORT": "0",
    }
    (tmp_path / "cut.tar").write_bytes(backup.read_bytes()[:-20_000])
    assert "not a whole file" in aura("restore", tmp_path / "cut.tar", env=env, check=False).stderr
    assert json.loads(aura("restore", backup, "--json", env=env).stdout)["unknown"] == [action.id]
    try:
        url = json.loads(aura("up", "--detach", "--json", env=env).stdout)["url"]
        again = Cortex(cortex.name, url=url, token=stack.root.admin_token)
        assert everything(again, known_at=action.position) == answers
        assert again.audit(since=0)[: len(audit)] == audit
        assert again.describe().effects_paused and again.action(action.id).state == "unknown"
        reaches(again, again.settle(action.id, "failed", "not on the statement").id, "failed")
        assert (
            "the kept seal" in aura("verify", "--seal", tmp_path / "seals.json", env=env, check=False).stdout
        )
    finally:
        aura("down", env=env)


@pytest.mark.parametrize("version", ["1", "2"])
async def test_a_store_of_each_format_opens_whole_and_a_newer_one_is_refused(tmp_path, version):
    with installed(tmp_path, ["projector", "gateway"], backup=FORMATS / version / "store.tar") as old:
        cortex = Cortex("agency", url=old.url, token=old.root.admin_token)
        for asked in json.loads((FORMATS / version / "answers.json").read_bytes()):
            with old.http(cortex) as http:
                assert holds(http.get(asked["path"], params=asked["query"]).json(), asked["answer"]), asked[
                    "path"
                ]
        assert "equal a replay" in old.cli("verify", "--seal", FORMATS / version / "seals.json").stdout

        async with old.core("root") as core:
            subject, root = layout.subject_of("_installation", "trust"), Signer(old.root.signing_key)
            commit = b'{"format":3}'
            frame = f'{{"signer":"{root.public}","signature":"{root.sign(subject, commit)}","commit":'
            await core.broker.publish(subject, frame.encode() + commit + b"}")
        for done in (
            old.cli("serve", "ingest", holder="ingest", check=False),
            old.cli("provision", holder="provision", check=False),
        ):
            assert "in format 3 and this code reads 2" in done.stderr
    with tarfile.open(tmp_path / "newer.tar", "w") as newer:
        member = tarfile.TarInfo("manifest.json")
        member.size = len(commit)
        newer.addfile(member, io.BytesIO(commit))
    done = aura("restore", tmp_path / "newer.tar", env={"AURA_HOME": str(tmp_path / "home")}, check=False)
    assert "in format 3 and this code reads 2" in done.stderr


def holds(answer, expected):
    """A later version may add fields."""
    if isinstance(expected, dict):
        return all(key in answer and holds(answer[key], each) for key, each in expected.items())
    if isinstance(expected, list):
        return len(answer) == len(expected) and all(map(holds, answer, expected))
    return answer == expected
