"""Runs the stack until it is told to stop, in the foreground or behind the caller's back."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable

from aura.errors import Unavailable
from aura.home import Home
from aura_services.embedded.ports import LOOPBACK

STOP_SECONDS = 120
_READY = b"ready\n"


def run_until_stopped(when_ready: Callable[[], None], host: str) -> None:
    from aura.settings import Settings
    from aura_services.embedded.stack import Stack

    def stop(*_: object) -> None:
        for number in stoppers:
            signal.signal(number, signal.SIG_IGN)
        raise SystemExit(0)

    stoppers = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
    for number in stoppers:
        signal.signal(number, stop)
    with Stack(Settings.from_environment().model_copy(update={"host": host})).running():
        when_ready()
        while True:
            signal.pause()


def let_go() -> None:
    """Tell the caller that all is ready, and stop holding its terminal."""
    log = os.open(Home().logs / "supervisor.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(log, sys.stderr.fileno())
    os.write(sys.stdout.fileno(), _READY)
    os.dup2(log, sys.stdout.fileno())


def detach(host: str = LOOPBACK) -> bool:
    """Until it is ready the stack shares our stderr, so its progress bars and errors reach the user."""
    argv = [sys.executable, "-P", "-m", "aura_services", "up", "--detached", "--host", host]
    child = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True)
    assert child.stdout
    try:
        if _READY in child.stdout:
            return True
    except KeyboardInterrupt:
        child.terminate()
    child.wait()
    return False


def stop(home: Home) -> bool:
    """False if it was not running."""
    if not home.is_up():
        return False
    if pid := home.last_state().pid:
        os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + STOP_SECONDS
    while home.is_up():
        if time.monotonic() > deadline:
            raise Unavailable(f"the supervisor (pid {pid}) has not stopped; see {home.logs}")
        time.sleep(0.05)
    return True
