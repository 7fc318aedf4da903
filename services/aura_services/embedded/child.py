"""A process of the embedded stack: what to run, and how it is spawned."""

import ctypes
import os
import pwd
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aura.errors import Unavailable

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Child:
    name: str
    argv: Sequence[str | Path]
    env: Mapping[str, str]
    """Added to the inherited environment, from which the parent's AURA_* variables are dropped."""
    log: Path
    ready: Callable[[], bool] = lambda: True
    cwd: Path | None = None
    """Entered before becoming `user`, who needs no access to its ancestors."""
    user: str | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    orphan_signal: signal.Signals = signal.SIGKILL
    """Sent by Linux when the supervisor dies. Nobody is left to insist, so it has to be final."""
    before_start: Callable[[], None] = lambda: None
    """Runs before each start, to clear what a killed predecessor left outside its process group."""


def spawn(child: Child) -> subprocess.Popen[bytes]:
    """Start `child` in a process group of its own. It lives no longer than the calling *thread*."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AURA_")}
    try:
        child.before_start()
        child.log.parent.mkdir(parents=True, exist_ok=True)
        with child.log.open("ab") as log:
            return subprocess.Popen(
                child.argv,
                env={**inherited, **child.env},
                cwd=child.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=_die_with_parent(child.orphan_signal),
                **as_user(child.user),
            )
    except (OSError, subprocess.SubprocessError) as error:
        raise Unavailable(
            f"Could not start {child.name}: {error}. Check that {child.argv[0]} can be run "
            f"and that {child.log} can be written."
        ) from error


def as_user(user: str | None) -> dict[str, Any]:
    """The arguments of `subprocess` that drop root's user and all its groups."""
    if user is None:
        return {}
    account = pwd.getpwnam(user)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _die_with_parent(orphan_signal: signal.Signals) -> Callable[[], None] | None:
    if sys.platform != "linux":
        return None
    # Looked up before the fork: after it, the loader's lock may belong to a thread that is gone.
    prctl = ctypes.CDLL(None).prctl
    number, parent = ctypes.c_ulong(orphan_signal), os.getpid()

    def arm() -> None:
        # A change of user clears this setting; subprocess calls us after that change.
        prctl(_PR_SET_PDEATHSIG, number)
        if os.getppid() != parent:
            os._exit(1)

    return arm
