"""One program out of a Debian package, with no root and no change to the machine's own apt state."""

import os
import platform
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from aura.errors import Unavailable

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_STEP_SECONDS = 600


def unpack_program(name: str, work: Path, usable: Callable[[Path], bool]) -> Path:
    """The newest `usable` build of the program in the package `name`, unpacked under `work`."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise Unavailable("this machine has no apt")
    failures = []
    for number, source in enumerate(_sources(work)):
        try:
            root = _unpack(name, source, work / str(number))
        except Unavailable as error:
            failures.append(error.detail)
            continue
        for program in (root / "usr/sbin" / name, root / "usr/bin" / name):
            if usable(program):
                return program
        failures.append(f"the build in `{source}` is too old or does not run here")
    raise Unavailable("; ".join(dict.fromkeys(failures)) or "apt names no mirror of the distribution")


def _sources(work: Path) -> list[str]:
    """Lines for a sources list, newest release first, on the mirrors that the machine already uses."""
    try:
        system = platform.freedesktop_os_release()
    except OSError:
        system = {}
    own = {system.get("VERSION_CODENAME"), system.get("UBUNTU_CODENAME"), system.get("DEBIAN_CODENAME")}
    own |= {"oldstable", "stable", "testing", "unstable", "sid"}
    listing = _run(
        ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"],
        work,
    )
    targets = [fields for line in listing.splitlines() if len(fields := line.split()) == 3]
    mirrors = {uri: release for uri, release, component in targets if release in own and component == "main"}
    if "ubuntu" in f"{system.get('ID')} {system.get('ID_LIKE')}":
        return [f"deb {uri} {release} universe" for uri, release in mirrors.items()]
    signed_by = f"[signed-by={_KEYRING}] " if _KEYRING.exists() else ""
    return [f"deb {signed_by}{uri} {suite} main" for suite in ("testing", "stable") for uri in mirrors]


def _unpack(name: str, source: str, work: Path) -> Path:
    for folder in ("lists/partial", "archives/partial", "none"):
        (work / folder).mkdir(parents=True)
    (work / "status").touch()
    (work / "sources.list").write_text(source + "\n")
    # Read after the machine's configuration, so its proxy and keys still apply. Its hooks must not.
    (work / "apt.conf").write_text(f"""
        #clear APT::Update;
        Dir::Etc::SourceList "{work}/sources.list";
        Dir::Etc::SourceParts "{work}/none";
        Dir::Etc::Preferences "{work}/status";
        Dir::Etc::PreferencesParts "{work}/none";
        Dir::State::Lists "{work}/lists";
        Dir::State::Status "{work}/status";
        Dir::Cache "{work}";
        APT::Default-Release "";
        APT::Update::Error-Mode "any";
        APT::Get::AllowUnauthenticated "false";
        Acquire::AllowInsecureRepositories "false";
        Acquire::Languages "none";
        Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
        Acquire::IndexTargets::deb::Contents-deb::DefaultEnabled "false";
    """)
    apt = ["apt-get", "-qq", "-c", str(work / "apt.conf")]
    _run([*apt, "update"], work)
    _run([*apt, "download", name], work)
    _run(["dpkg-deb", "-x", str(next(work.glob("*.deb"))), "root"], work)
    return work / "root"


def _run(argv: list[str], cwd: Path) -> str:
    try:
        done = subprocess.run(
            argv,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_STEP_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{argv[0]} took more than {_STEP_SECONDS} s") from None
    if done.returncode != 0:
        raise Unavailable(f"{argv[0]} said: {' '.join(done.stderr.split())[-300:]}")
    return done.stdout
