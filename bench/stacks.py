"""A fresh embedded stack for a benchmark, with fsync on."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aura import Cortex
from aura.settings import Settings
from aura_services.local.stack import Stack


@contextmanager
def fresh_cortex(model: str | None = "none") -> Iterator[Cortex]:
    """With no model named, the one that the environment names."""
    with tempfile.TemporaryDirectory(prefix="aura-bench-") as folder:
        settings = Settings(home=Path(folder), port=0, **({"model": model} if model else {}))
        with Stack(settings).running() as stack:
            os.environ.update(stack.state.client)
            with Cortex() as cortex:
                yield cortex
