"""Encrypts each row under the token or id that names it, which the journal does not hold."""

import hmac
import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from skillyard_skills.access.tokens import hashed

_NONCE_BYTES = 12


class Seal:
    """`secret` is the hash of a token or an id. Format 1 kept that, so its rows can be sealed."""

    def __init__(self, key: bytes, secret: str) -> None:
        self.row = hashed(secret)
        """The row's primary key."""
        self._cipher = AESGCM(hmac.digest(key, f"cipher {secret}".encode(), "sha256"))
        self._salt = hmac.digest(key, f"digest {secret}".encode(), "sha256")

    def digest(self, text: str) -> str:
        """A plain hash would give a short value away to anyone who tries them all."""
        return hmac.digest(self._salt, text.encode(errors="surrogatepass"), "sha256").hex()

    def close(self, plain: bytes) -> bytes:
        """What is empty stays so."""
        nonce = os.urandom(_NONCE_BYTES)
        return plain and nonce + self._cipher.encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        """Raises InvalidTag if the row is damaged."""
        return sealed and self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
