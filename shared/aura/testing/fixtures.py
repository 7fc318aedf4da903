"""The pytest plugin. It loads with every pytest run, so it imports little until a fixture is used."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from aura.testing.model import ScriptedModel

if TYPE_CHECKING:
    from aura import Cortex


@pytest.fixture(scope="session")
def _aura_endpoint() -> Iterator[ScriptedModel]:
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="session")
def aura_stack(
    tmp_path_factory: pytest.TempPathFactory, _aura_endpoint: ScriptedModel
) -> Iterator[dict[str, str]]:
    """What `aura env` prints for a real stack of its own, with the scripted model and no embedder."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("AURA_")}
    env |= {name: os.environ[name] for name in ("AURA_CACHE", "AURA_NATS_SERVER") if name in os.environ}
    env |= {
        "AURA_HOME": str(tmp_path_factory.mktemp("aura")),
        "AURA_PORT": "0",
        "AURA_MODEL": "scripted",
        "AURA_MODEL_URL": _aura_endpoint.url,
        "AURA_EMBEDDER": "none",
    }

    def aura(*arguments: str) -> str:
        done = subprocess.run(
            [sys.executable, "-m", "aura_services", *arguments], env=env, capture_output=True
        )
        if done.returncode:
            pytest.fail(f"aura {arguments[0]} failed: {done.stderr.decode()}", pytrace=False)
        return done.stdout.decode()

    try:
        aura("up", "--detach")
        yield json.loads(aura("env", "--json"))
    finally:
        aura("down")


@pytest.fixture
def aura_model(_aura_endpoint: ScriptedModel) -> Iterator[ScriptedModel]:
    """The stack's model, with an empty script."""
    yield _aura_endpoint
    _aura_endpoint.reset()


@pytest.fixture
def aura_cortex(aura_stack: dict[str, str]) -> "Iterator[Cortex]":
    """A new, empty cortex, with the admin's token."""
    from aura import Cortex

    name = f"test-{secrets.token_hex(6)}"
    with Cortex(name, url=aura_stack["AURA_URL"], token=aura_stack["AURA_TOKEN"]) as cortex:
        cortex.configure()
        yield cortex
