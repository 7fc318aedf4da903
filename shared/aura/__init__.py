"""AURA Cortex. The public Python API is what this module, `aura.adapters` and `aura.testing` export."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aura.client.connection import CortexError
    from aura.client.cortex import AsyncCortex, Cortex

__all__ = ["AsyncCortex", "Cortex", "CortexError"]


def __getattr__(name: str) -> object:
    # On use, so that the services, which import this package too, do not load the client.
    if name in __all__:
        from aura.client import cortex

        return getattr(cortex, name)
    raise AttributeError(f"module 'aura' has no attribute {name!r}")
