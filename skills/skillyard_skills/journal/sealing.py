"""Encrypts each row under the token or id that names it, which the journal does not hold."""

import contextlib
import hmac
import os
from collections.abc import Sequence

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from skillyard_skills.access.tokens import hashed

_NONCE_BYTES = 12


class Seal:
    """`secret` is the hash of a token or an id. Format 1 kept that, so its rows can be sealed.

    The first of `keys` seals. An older or a restored row may be under any of them.
    """

    def __init__(self, keys: Sequence[bytes], secret: str) -> None:
        self.row = hashed(secret)
        """The row's primary key."""
        self._keys, self._secret = keys, secret

    def digest(self, text: str) -> str:
        """A plain hash would give a short value away to anyone who tries them all."""
        return self._digest(self._keys[0], text)

    def matches(self, digest: str | None, text: str) -> bool:
        return any(digest == self._digest(key, text) for key in self._keys)

    def encrypt(self, plain: bytes) -> bytes:
        """What is empty stays so."""
        nonce = os.urandom(_NONCE_BYTES)
        return plain and nonce + self._cipher(self._keys[0]).encrypt(nonce, plain, None)

    def decrypt(self, sealed: bytes) -> bytes:
        """Raises InvalidTag if the row is damaged, or under another key."""
        if not sealed:
            return sealed
        for key in self._keys:
            with contextlib.suppress(InvalidTag):
                return self._cipher(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        raise InvalidTag

    def _cipher(self, key: bytes) -> AESGCM:
        return AESGCM(hmac.digest(key, f"cipher {self._secret}".encode(), "sha256"))

    def _digest(self, key: bytes, text: str) -> str:
        salt = hmac.digest(key, f"digest {self._secret}".encode(), "sha256")
        return hmac.digest(salt, text.encode(errors="surrogatepass"), "sha256").hex()
