"""The servers of the embedded stack, and the OCR program: found, or fetched once into the cache."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from aura.errors import Unavailable
from aura_services.embedded.cache import cache_dir, cache_folder, locked, scratch
from aura_services.embedded.conda import conda_prefix, installed_prefix
from aura_services.embedded.debian import unpack_program
from aura_services.embedded.progress import working

# Older servers have no `sync_interval`, and so can lose writes that they acknowledged.
_OLDEST_NATS = (2, 10)
POSTGRES = "postgresql-18"


def postgres_bin() -> Path:
    """The bin directory of PostgreSQL 18 with pgvector, btree_gist and pg_trgm."""
    return conda_prefix(POSTGRES, ["postgresql 18.*", "pgvector >=0.8"], "PostgreSQL") / "bin"


def ollama() -> Path:
    return conda_prefix("ollama", ["ollama >=0.12,<0.30 cpu*"], "Ollama") / "bin" / "ollama"


def tesseract() -> Path:
    """One on the PATH will do if it knows both languages."""
    if found := shutil.which("tesseract"):
        with suppress(OSError, subprocess.TimeoutExpired):
            languages = subprocess.run(
                [found, "--list-langs"], capture_output=True, timeout=30
            ).stdout.split()
            if b"rus" in languages and b"eng" in languages:
                return Path(found).absolute()
    return conda_prefix("tesseract", ["tesseract 5.*"], "Tesseract") / "bin" / "tesseract"


def nats_at_hand() -> Path | None:
    if named := os.environ.get("AURA_NATS_SERVER"):
        program = Path(shutil.which(named) or named).expanduser().absolute()
        if not _is_recent_nats(program):
            raise Unavailable(
                f"AURA_NATS_SERVER names {program}, which does not run as nats-server 2.10 or newer. "
                "Point it at one that does, or unset it to have one fetched."
            )
        return program
    if (found := shutil.which("nats-server")) and _is_recent_nats(Path(found)):
        return Path(found).absolute()
    return _cached_nats()


def nats_server() -> Path:
    if found := nats_at_hand():
        return found
    with locked("nats"):
        return _cached_nats() or _fetch_nats()


def _cached_nats() -> Path | None:
    if prefix := installed_prefix("nats-server"):
        return prefix / "bin" / "nats-server"
    from_debian = cache_dir() / "programs" / "debian" / "nats-server"
    return from_debian if from_debian.exists() else None


def _fetch_nats() -> Path:
    try:
        return conda_prefix("nats-server", ["nats-server >=2.10"], "NATS") / "bin" / "nats-server"
    except Unavailable as error:
        from_conda = error.detail
    with scratch("nats") as work, working("Fetching NATS from the distribution's packages instead"):
        try:
            program = unpack_program("nats-server", work, _is_recent_nats)
        except Unavailable as error:
            raise Unavailable(
                "No nats-server 2.10 or newer could be fetched. Install one, and put it on PATH or name it "
                f"in AURA_NATS_SERVER.\n{from_conda}\nCould not fetch it with apt: {error.detail}"
            ) from error
        return program.replace(cache_folder("programs/debian") / "nats-server")


def _is_recent_nats(program: Path) -> bool:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"nats-server\D*(\d+)\.(\d+)", said)
    return version is not None and (int(version[1]), int(version[2])) >= _OLDEST_NATS
