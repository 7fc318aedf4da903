"""A virtual environment for each peer, made on first use from its file in `requirements/`."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from aura_services.embedded.conda import conda_prefix

_REQUIREMENTS = Path(__file__).resolve().parent / "requirements"


def python_of(peer: str, venvs: Path) -> Path:
    venv, pins = venvs.resolve() / peer, _REQUIREMENTS / f"{peer}.txt"
    python = venv / "bin" / "python"
    # Written last, so an installation that was cut short, or has other pins, is made again.
    installed = venv / "installed.txt"
    if not installed.exists() or installed.read_bytes() != pins.read_bytes():
        print(f"Installing {peer} in {venv} ...", file=sys.stderr)
        _step(peer, sys.executable, "-m", "venv", "--clear", venv)
        _step(peer, python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "-r", pins)
        if peer == "mem0":
            _add_spacy_model(venv)
        shutil.copyfile(pins, installed)
    return python


def _step(peer: str, *argv: str | Path) -> None:
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"Could not install {peer}:\n{(done.stdout + done.stderr)[-4000:]}")


def _add_spacy_model(venv: Path) -> None:
    """mem0 lemmatises with this model for its keyword search. Its makers do not publish it for pip."""
    prefix = conda_prefix("spacy-english", ["spacy-model-en_core_web_sm 3.8.*"], "spaCy's English model")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))
    for folder in prefix.glob("lib/python*/site-packages/en_core_web_sm*"):
        shutil.copytree(folder, packages / folder.name, dirs_exist_ok=True)
