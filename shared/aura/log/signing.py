"""Ed25519 signatures over a commit and the subject that it was written for."""

import base64
from functools import lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey


def _signed_bytes(subject: str, commit: bytes) -> bytes:
    return b"aura commit\n" + subject.encode() + b"\n" + commit


class Signer:
    def __init__(self, seed: str) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))
        self.public = self._key.public_key().public_bytes_raw().hex()

    def sign(self, subject: str, commit: bytes) -> str:
        return base64.b64encode(self._key.sign(_signed_bytes(subject, commit))).decode()


@lru_cache(maxsize=256)
def _public_key(public: str) -> Ed25519PublicKey:
    return Ed25519PublicKey.from_public_bytes(bytes.fromhex(public))


def signed_by(public: str, signature: str, subject: str, commit: bytes) -> bool:
    try:
        _public_key(public).verify(base64.b64decode(signature), _signed_bytes(subject, commit))
    except (InvalidSignature, ValueError):
        return False
    return True
