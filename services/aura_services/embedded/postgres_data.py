"""PostgreSQL's data directory: who owns it, and how it is created."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from aura.errors import Unavailable
from aura_services.embedded.child import as_user

SUPERUSER = "aura"

# Under plain C, full-text search does not know Cyrillic letters for letters.
_LOCALE = ["--locale=C", "--lc-ctype=en_US.UTF-8"] if sys.platform == "darwin" else ["--locale=C.UTF-8"]


def server_user() -> str | None:
    """Who runs the server in place of root, whom it refuses."""
    if os.geteuid() != 0:
        return None
    for name in ("postgres", "nobody", "daemon"):
        with suppress(KeyError):
            return pwd.getpwnam(name).pw_name
    raise Unavailable(
        "PostgreSQL cannot run as root, and this machine has no user postgres, nobody or daemon. "
        "Add one of them, or run as an ordinary user."
    )


def data_argument(data: Path, user: str | None) -> str:
    """How a process that starts in `data` should name it.

    PostgreSQL makes a relative path absolute and walks it from the top, which `user` may not be
    allowed to do. The kernel's link leads straight there, so no ancestor has to be opened up.
    """
    return "/proc/self/cwd" if user and sys.platform == "linux" else str(data)


def prepare(data: Path, programs: Path, user: str | None, password: str) -> None:
    try:
        if not (data / "PG_VERSION").exists():
            _create(data, programs, user, password)
        _hand_over(data, user)
    except OSError as error:
        raise Unavailable(
            f"Could not prepare PostgreSQL's data in {data}: {error}. "
            "Set AURA_HOME to a directory on a local disk that you can write to."
        ) from error


def _create(data: Path, programs: Path, user: str | None, password: str) -> None:
    if data.exists() and any(data.iterdir()):
        raise Unavailable(f"{data} holds files but no PostgreSQL cluster. Move it away and start again.")
    # Built aside and renamed, so that a crash never leaves half a cluster under the real name.
    draft = data.with_name(data.name + ".partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700, parents=True)
    _hand_over(draft, user)
    _initdb(draft, programs, user, password)
    draft.replace(data)


def _initdb(draft: Path, programs: Path, user: str | None, password: str) -> None:
    # A file with no name keeps the password out of both the process list and the file system.
    with tempfile.TemporaryFile() as secret:
        secret.write(password.encode() + b"\n")
        secret.seek(0)
        if user:
            os.fchown(secret.fileno(), pwd.getpwnam(user).pw_uid, -1)
        argv = [str(programs / "initdb"), "-D", data_argument(draft, user), "-U", SUPERUSER, *_LOCALE]
        argv += ["--encoding=UTF8", "--auth=scram-sha-256", f"--pwfile=/dev/fd/{secret.fileno()}"]
        try:
            done = subprocess.run(
                argv,
                cwd=draft,
                env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
                pass_fds=[secret.fileno()],
                capture_output=True,
                text=True,
                errors="replace",
                **as_user(user),
            )
        except PermissionError as error:
            raise Unavailable(
                f"The user {user or 'that you are'} cannot run PostgreSQL from {programs}. "
                "Set AURA_CACHE to a directory that every user can read and run programs from."
            ) from error
    if done.returncode != 0:
        raise Unavailable(
            f"PostgreSQL could not create its data in {draft}: {done.stderr.strip()[-1000:]}\n"
            "Check the free space there, or set AURA_HOME to a directory on another disk."
        )


def _hand_over(data: Path, user: str | None) -> None:
    """Give `data` to `user`; a copied or restored directory arrives owned by root."""
    if data.stat().st_mode & 0o077:
        data.chmod(0o700)
    if user is None:
        return
    account = pwd.getpwnam(user)
    if data.stat().st_uid != account.pw_uid:
        # The top goes last: its owner is the sign that the rest is done.
        for path in [*data.rglob("*"), data]:
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
