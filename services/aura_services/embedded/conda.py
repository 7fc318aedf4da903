"""Programs from conda-forge, each in a prefix of its own in the cache."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from aura.errors import Unavailable
from aura_services.admin.atomic_files import SHARED, write_durably
from aura_services.embedded.cache import cache_dir, cache_folder, locked, scratch
from aura_services.embedded.progress import working

_INSTALL_SECONDS = 1800
# A prefix has its own path written into its files, so it cannot be built aside and renamed.
# This marker, written last, is what makes the installation atomic.
_MARKER = ".complete"


def installed_prefix(name: str) -> Path | None:
    prefix = cache_dir() / "programs" / name
    return prefix if (prefix / _MARKER).exists() else None


def conda_prefix(name: str, specs: Sequence[str], title: str) -> Path:
    """The prefix that holds `specs`, installed on first use."""
    if prefix := installed_prefix(name):
        return prefix
    with locked(name):
        if prefix := installed_prefix(name):
            return prefix
        prefix = cache_folder("programs") / name
        shutil.rmtree(prefix, ignore_errors=True)
        with scratch(name) as downloads, working(f"Fetching {title} from conda-forge"):
            if failure := _install(prefix, downloads, specs):
                raise Unavailable(
                    f"Could not fetch {title} from conda-forge: {failure} "
                    f"Check the network, the proxy settings and the free space in {cache_dir()}."
                )
        write_durably(prefix / _MARKER, "\n".join(specs), SHARED)
        return prefix


def _install(prefix: Path, downloads: Path, specs: Sequence[str]) -> str | None:
    """Why the installation failed, if it did.

    It runs in a process of its own, which can have its own umask and takes rattler's native
    threads with it, away from a supervisor that is about to fork.
    """
    argv = [sys.executable, "-P", "-m", "aura_services.embedded.conda_install", prefix, downloads, *specs]
    try:
        done = subprocess.run(
            [str(part) for part in argv],
            capture_output=True,
            text=True,
            errors="replace",
            umask=0o022,
            timeout=_INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"it took more than {_INSTALL_SECONDS} s."
    if done.returncode == 0:
        return None
    return " ".join(done.stderr.split())[-600:].rstrip(".") + "."
