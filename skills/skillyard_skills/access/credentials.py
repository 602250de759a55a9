"""A token's credentials, encrypted under the token itself, of which only a hash is stored."""

import base64
import hmac
import os
from collections.abc import Mapping

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from skillyard_protos.status import Cause
from skillyard_skills.access.refusal import RefusedError

SHORTEST, LONGEST = 6, 8192
"""In characters. A shorter one could not be told from other words, and so not kept from a reply."""
_NONCE_BYTES = 12


def sealed(token: str, credentials: Mapping[str, str]) -> dict[str, str]:
    def one(name: str, value: str) -> str:
        nonce = os.urandom(_NONCE_BYTES)
        secret = _cipher(token).encrypt(nonce, value.encode(), name.encode())
        return base64.b64encode(nonce + secret).decode()

    return {name: one(name, value) for name, value in credentials.items()}


def opened(token: str, credentials: Mapping[str, str]) -> dict[str, str]:
    """Raises RefusedError."""

    def one(name: str, text: str) -> str:
        try:
            raw = base64.b64decode(text)
            plain = _cipher(token).decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], name.encode())
        except (InvalidTag, ValueError):
            message = f"the token's credential {name} is damaged; issue the token again"
            raise RefusedError(Cause.UNAUTHENTICATED, f"{message}; nothing ran") from None
        return plain.decode()

    return {name: one(name, text) for name, text in credentials.items()}


def _cipher(token: str) -> AESGCM:
    """The token is the message: as a long key, HMAC would first turn it into the stored hash."""
    return AESGCM(hmac.digest(b"skillyard credentials", token.encode(), "sha256"))
