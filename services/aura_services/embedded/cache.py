"""Where downloaded programs and models live, outside any one installation."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aura.errors import Unavailable


def cache_dir() -> Path:
    if named := os.environ.get("AURA_CACHE"):
        return Path(named).expanduser().resolve()
    if os.geteuid() == 0:
        # PostgreSQL refuses to run as root, and the user that it runs as cannot enter root's home.
        return Path("/var/cache/aura")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "aura"


def cache_folder(name: str) -> Path:
    """A folder of the cache, made if it is missing."""
    folder = cache_dir() / name
    try:
        for level in [*reversed(folder.parents), folder]:
            if not level.exists():
                level.mkdir(exist_ok=True)
                level.chmod(0o755)  # whatever the umask, PostgreSQL's user must reach its programs
    except OSError as error:
        raise _unwritable(error) from error
    return folder


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Let one process at a time fetch `name`. Look again inside: another may have just finished."""
    from filelock import FileLock, Timeout

    from aura_services.embedded.progress import working

    lock = FileLock(cache_folder("locks") / f"{name}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        with working(f"Waiting for another process to fetch {name}"):
            lock.acquire()
    except OSError as error:
        raise _unwritable(error) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def scratch(name: str) -> Iterator[Path]:
    """An empty folder on the cache's file system, from which a finished file moves in by a rename.

    Hold `locked(name)`. The path is fixed, so that what a killed run left is cleared by the next.
    """
    folder = cache_folder("partial") / name
    shutil.rmtree(folder, ignore_errors=True)
    try:
        yield cache_folder(f"partial/{name}")
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _unwritable(error: OSError) -> Unavailable:
    return Unavailable(
        f"Cannot write to the download cache {cache_dir()}: {error.strerror}. "
        "Set AURA_CACHE to a directory that you can write to."
    )
