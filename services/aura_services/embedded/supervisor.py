"""Starts the processes of the embedded stack, restarts those that die, and stops them all."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from aura.errors import Unavailable
from aura_services.embedded.child import Child, spawn

__all__ = ["Child", "Supervisor"]

_POLL_SECONDS = 0.02
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 5.0
_STEADY_SECONDS = 10.0  # a child that lived this long was not in a crash loop
_TAIL_BYTES = 2000


@dataclass
class _Run:
    child: Child
    process: subprocess.Popen[bytes]
    started_at: float
    pause_seconds: float = 0.0
    ended: bool = False

    def alive(self) -> bool:
        if not self.ended and self.process.poll() is not None:
            self.kill()
        return not self.ended

    def kill(self) -> None:
        # Only once: when the group is empty, its number may be given to a stranger.
        if not self.ended:
            self.ended = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Supervisor:
    """May be used from several threads. `on_change` gets `pids()` each time that it changes."""

    def __init__(
        self, on_change: Callable[[dict[str, int]], None] | None = None, grace_seconds: float = 10.0
    ) -> None:
        self._on_change = on_change
        self._grace_seconds = grace_seconds
        self._runs: dict[str, _Run] = {}
        self._reported: dict[str, int] = {}
        self._lock = threading.RLock()
        # Linux ties a child to the thread that forked it, so one lasting thread forks them all.
        self._spawner = ThreadPoolExecutor(1, thread_name_prefix="spawner")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, child: Child) -> None:
        with self._lock:
            if child.name in self.pids():
                raise ValueError(f"{child.name} is already running; stop it first")
            self._runs[child.name] = _Run(child, self._spawn(child), time.monotonic())
            self._report()

    def wait_ready(self, name: str, timeout_seconds: float) -> None:
        deadline = time.monotonic() + timeout_seconds
        while True:
            run = self._runs[name]
            ready = run.child.ready()
            with self._lock:
                if not run.alive():
                    raise _not_ready(run.child, f"exited with status {run.process.returncode}")
            if ready:
                return
            if time.monotonic() >= deadline:
                raise _not_ready(run.child, f"was not ready after {timeout_seconds:g} s")
            time.sleep(_POLL_SECONDS)

    def is_ready(self, name: str) -> bool:
        return name in self.pids() and self._runs[name].child.ready()

    def pids(self) -> dict[str, int]:
        """The children that are running now."""
        with self._lock:
            return {name: run.process.pid for name, run in self._runs.items() if run.alive()}

    def revive(self) -> None:
        """Restart the dead children whose turn has come. Never waits: call it in a loop."""
        with self._lock:
            for run in self._runs.values():
                if not run.alive() and time.monotonic() >= run.started_at + run.pause_seconds:
                    self._restart(run)
            self._report()

    def stop_child(self, name: str) -> None:
        with self._lock:
            self._end(name)
            self._report()

    def stop(self) -> None:
        """Stop the children, last started first, so that each outlives those that need it."""
        with self._lock:
            for name in reversed(list(self._runs)):
                self._end(name)
            self._report()

    def _spawn(self, child: Child) -> subprocess.Popen[bytes]:
        return self._spawner.submit(spawn, child).result()

    def _restart(self, run: _Run) -> None:
        now = time.monotonic()
        steady = now - run.started_at >= _STEADY_SECONDS
        doubled = max(_FIRST_PAUSE_SECONDS, 2 * run.pause_seconds)
        run.pause_seconds = _FIRST_PAUSE_SECONDS if steady else min(doubled, _LONGEST_PAUSE_SECONDS)
        run.started_at = now
        _note(run.child.log, f"{run.child.name} exited with status {run.process.returncode}; restarting it")
        try:
            run.process, run.ended = self._spawn(run.child), False
        except Unavailable as error:
            _note(run.child.log, error.detail)  # one child that cannot start must not end the others

    def _end(self, name: str) -> None:
        run = self._runs.get(name)
        if run is not None and run.alive():
            run.process.send_signal(run.child.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                run.process.wait(self._grace_seconds)
            run.kill()
        self._runs.pop(name, None)

    def _report(self) -> None:
        if (pids := self.pids()) != self._reported:
            self._reported = pids
            if self._on_change:
                self._on_change(dict(pids))


def _note(log: Path, text: str) -> None:
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        file.write(f"supervisor: {text}\n")


def _not_ready(child: Child, what_happened: str) -> Unavailable:
    tail = ""
    with suppress(OSError), child.log.open("rb") as file:
        file.seek(max(0, child.log.stat().st_size - _TAIL_BYTES))
        tail = file.read().decode(errors="replace").strip()
    return Unavailable(f"{child.name} {what_happened}. See its log, {child.log}, which ends:\n{tail}")
