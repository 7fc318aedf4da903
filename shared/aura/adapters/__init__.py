"""What an adapter is written against. These four names are public; the submodules are not."""

from aura.adapters.base import Adapter, Effect, Outcome, SecretName

__all__ = ["Adapter", "Effect", "Outcome", "SecretName"]
