import os
import signal
import socket
import subprocess
import sys
import threading

import pytest

from aura.errors import Unavailable
from aura_services.embedded.ports import free_port
from aura_services.embedded.supervisor import Child, Supervisor

IDLE = "while :; do sleep 0.05; done"


def shell(folder, script, name="child", env=None):
    """A child that is ready once its script has printed `up`."""
    log = folder / f"{name}.log"
    return Child(name, ["sh", "-c", script], env or {}, log, lambda: "up" in log.read_text(), cwd=folder)


def test_a_killed_child_is_restarted_and_its_leftovers_are_ended(tmp_path, until, gone):
    changes = []
    with Supervisor(changes.append) as supervisor:
        supervisor.start(shell(tmp_path, "sleep 600 & echo $! >> leftovers; echo up; wait"))
        supervisor.wait_ready("child", 30)
        first, leftover = supervisor.pids()["child"], int((tmp_path / "leftovers").read_text())
        os.kill(first, signal.SIGKILL)
        until(lambda: not supervisor.pids())
        supervisor.revive()
        second = supervisor.pids()["child"]
        until(lambda: gone(leftover))
    assert changes == [{"child": first}, {"child": second}, {}]
    assert gone(second)


def test_a_child_in_a_crash_loop_is_restarted_after_a_pause(tmp_path, supervisor, until, monkeypatch):
    monkeypatch.setattr("aura_services.embedded.supervisor._FIRST_PAUSE_SECONDS", 600)
    monkeypatch.setattr("aura_services.embedded.supervisor._LONGEST_PAUSE_SECONDS", 600)
    supervisor.start(shell(tmp_path, "echo run >> runs"))
    for _ in range(5):
        until(lambda: not supervisor.pids())
        supervisor.revive()
    assert (tmp_path / "runs").read_text().split() == ["run", "run"]


def test_children_stop_in_reverse_order(tmp_path, supervisor):
    for name in ("first", "second"):
        supervisor.start(shell(tmp_path, f"trap 'echo {name} >> order; exit' TERM; echo up; {IDLE}", name))
        supervisor.wait_ready(name, 30)
    supervisor.stop()
    assert (tmp_path / "order").read_text().split() == ["second", "first"]


def test_a_child_that_will_not_stop_is_killed_and_stays_stopped(tmp_path, gone):
    with Supervisor(grace_seconds=0.1) as supervisor:
        supervisor.start(shell(tmp_path, f"trap '' TERM; echo up; {IDLE}"))
        supervisor.wait_ready("child", 30)
        pid = supervisor.pids()["child"]
        supervisor.stop_child("child")
        supervisor.revive()
        assert gone(pid)
        assert supervisor.pids() == {}


@pytest.mark.parametrize(
    ("script", "seconds", "cause"), [("exit 3", 30, "exited with status 3"), (IDLE, 0, "was not ready")]
)
def test_a_child_that_does_not_get_ready_is_reported_with_its_log(
    tmp_path, supervisor, until, script, seconds, cause
):
    child = shell(tmp_path, f"echo no disk; {script}")
    supervisor.start(child)
    until(child.log.read_text)
    with pytest.raises(Unavailable, match=f"(?s){cause}.*no disk"):
        supervisor.wait_ready("child", seconds)


def test_a_child_gets_only_the_settings_meant_for_it(tmp_path, supervisor, monkeypatch):
    monkeypatch.setenv("AURA_MODEL_KEY", "secret")
    monkeypatch.setenv("OTHER", "kept")
    child = shell(tmp_path, f'echo "$AURA_MODEL_KEY/$AURA_OWN/$OTHER" up; {IDLE}', env={"AURA_OWN": "given"})
    supervisor.start(child)
    supervisor.wait_ready("child", 30)
    assert child.log.read_text() == "/given/kept up\n"


def test_a_child_outlives_the_thread_that_started_it(tmp_path, supervisor):
    child = shell(tmp_path, f"until [ -e go ]; do sleep 0.05; done; echo up; {IDLE}")
    thread = threading.Thread(target=supervisor.start, args=[child])
    thread.start()
    thread.join()
    (tmp_path / "go").touch()
    supervisor.wait_ready("child", 30)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a child when its parent dies")
def test_children_do_not_outlive_a_killed_supervisor(tmp_path, until, gone):
    script = """
import os, pathlib, sys
from aura_services.embedded.supervisor import Child, Supervisor
supervisor = Supervisor(lambda pids: print(pids["child"], flush=True))
user = "nobody" if os.geteuid() == 0 else None
supervisor.start(Child("child", ["/bin/sleep", "600"], {}, pathlib.Path(sys.argv[1]), user=user))
sys.stdin.read()
"""
    argv = [sys.executable, "-c", script, tmp_path / "log"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    until(lambda: gone(pid))


def test_a_taken_port_gives_way_to_a_free_one():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        assert free_port(port) != port
    assert free_port(port) == port
