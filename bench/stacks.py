"""A fresh embedded stack for a benchmark, with fsync on."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aura import Cortex
from aura.settings import Settings
from aura_services.admin.installation import read_root, secrets_file
from aura_services.embedded.stack import Stack


@contextmanager
def fresh_stack(**settings: object) -> Iterator[Stack]:
    """While it runs, `Cortex(name)` reaches it."""
    with (
        tempfile.TemporaryDirectory(prefix="aura-bench-") as folder,
        Stack(Settings(home=Path(folder), port=0, **settings)).running() as stack,
    ):
        os.environ.update(stack.state.client)
        yield stack


@contextmanager
def fresh_cortex(model: str | None = "none") -> Iterator[Cortex]:
    """With no model named, the one that the environment names. It has no embedder."""
    with fresh_stack(embedder="none", **({"model": model} if model else {})), Cortex() as cortex:
        yield cortex


def superuser_url(stack: Stack) -> str:
    password = read_root(secrets_file(stack.home.secrets, "root")).postgres_password
    return stack.state.services["postgres_url"].replace("//", f"//aura:{password}@")
