"""For your own tests: a scripted model, and the pytest fixtures `aura_cortex` and `aura_model`."""

from aura.testing.model import ScriptedModel

__all__ = ["ScriptedModel"]
