"""Names of cortexes, and the opaque ids that stand for content in the log."""

import hashlib
import re
import secrets
from functools import lru_cache

from aura.errors import Invalid
from aura.language.text import normal

INSTALLATION = "_installation"  # holds keys and tokens; no user's cortex can have this name
DEFAULT_CORTEX = "default"
RESERVED_ORIGINS = "aura:"
OWN_ORIGIN = "aura:cortex"  # of the claims that it infers

_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def is_plain(name: str) -> bool:
    return _PLAIN_NAME.fullmatch(name) is not None


def plain(name: str, what: str = "cortex") -> str:
    """A name that is safe inside a NATS subject and a Cedar literal."""
    if not is_plain(name):
        raise Invalid(
            f"{name[:80]!a} cannot name a {what}: use 1 to 64 Latin letters, digits, '-' or '_', "
            "starting with a letter or digit"
        )
    return name


def fresh_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


class Namer:
    """Keyed hashes for one cortex: the same content gives the same id, and the id reveals nothing."""

    def __init__(self, secret: bytes, cortex: str | None) -> None:
        """With no cortex named, the secret is already a cortex's own key."""
        self.key = hashlib.blake2b(cortex.encode(), key=secret, digest_size=32).digest() if cortex else secret
        self._keyed = hashlib.blake2b(key=self.key, digest_size=12)

    def hash(self, *parts: str) -> str:
        # Cleaned text holds no NUL, so the separator cannot be forged.
        digest = self._keyed.copy()
        digest.update("\0".join(parts).encode(errors="surrogatepass"))
        return digest.hexdigest()

    def id(self, prefix: str, *parts: str) -> str:
        return f"{prefix}_{self.hash(prefix, *parts)}"

    def signal(self, name: str) -> str:
        return self.id("sig", name)

    def predicate(self, name: str) -> str:
        return _of_name(self.key, "predicate", name)

    def origin(self, name: str) -> str:
        return _of_name(self.key, "origin", name)


@lru_cache(maxsize=1024)
def _of_name(key: bytes, kind: str, name: str) -> str:
    """The same few predicates and origins come again and again."""
    return Namer(key, None).hash(kind, normal(name))
