"""The tokens, of which only hashes are kept."""

import re
import time
from collections.abc import Mapping, Sequence

from google.protobuf.timestamp_pb2 import Timestamp

from skillyard.errors import ConflictError, InvalidRequestError, NotFoundError
from skillyard.steps.limits import check_scope
from skillyard_protos.status import Cause
from skillyard_protos.v1.access_pb2 import Token
from skillyard_server.registry.store import Registry
from skillyard_skills.access.credentials import LONGEST, SHORTEST, sealed
from skillyard_skills.access.tokens import Principal, hashed, new_token

_NAME = re.compile(r"\w[\w.@-]{0,127}")
_CREDENTIAL = re.compile(r"\w{1,64}")
_MAX_CREDENTIALS = 20


class Tokens:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._table = registry, registry.database.tables["tokens"]
        self._valid = self._table.c.revoked.is_(None)

    def principals(self) -> dict[str, Principal]:
        """By the hash of each valid token."""
        with self._registry.database.reading() as db:
            rows = db.execute(self._table.select()).all()
        return {
            row.hash: Principal(row.name, tuple(row.roles), row.scope or {}, row.credentials or {})
            for row in rows
            if not row.revoked
        }

    def listed(self) -> list[Token]:
        with self._registry.database.reading() as db:
            rows = db.execute(self._table.select().order_by(self._table.c.created)).all()
        return [
            Token(
                name=row.name,
                roles=row.roles,
                scope=row.scope,
                credentials=sorted(row.credentials or {}),
                create_time=Timestamp(seconds=int(row.created)),
                revoke_time=Timestamp(seconds=int(row.revoked)) if row.revoked else None,
            )
            for row in rows
        ]

    def create(
        self,
        author: str,
        name: str,
        roles: Sequence[str],
        scope: Mapping[str, str] | None = None,
        credentials: Mapping[str, str] | None = None,
    ) -> str:
        check_scope(scope := dict(scope or {}))
        _check_credentials(credentials := dict(credentials or {}))
        for word in (name, *roles):
            if not _NAME.fullmatch(word):
                raise InvalidRequestError(
                    f"{word!r} is not a name: use up to 128 letters, digits and . _ - @"
                )
        secret, roles = new_token(), sorted(set(roles))
        with self._registry.changing(author) as change:
            same = self._table.select().where(self._valid, self._table.c.name == name)
            if change.db.execute(same).first():
                raise ConflictError(f"{name} has a token already; revoke it first")
            row = dict(
                hash=hashed(secret), name=name, roles=roles, scope=scope, created=time.time()
            )
            row["credentials"] = sealed(secret, credentials)
            change.db.execute(self._table.insert().values(row))
            change.log("grant", ": ".join(filter(None, [name, ", ".join(roles)])))
            change.set()
        return secret

    def revoke(self, author: str, name: str) -> None:
        with self._registry.changing(author) as change:
            own = self._table.update().where(self._valid, self._table.c.name == name)
            if not change.db.execute(own.values(revoked=time.time(), credentials=None)).rowcount:
                raise NotFoundError(f"{name!r} has no valid token", Cause.NOT_FOUND)
            change.log("revoke", name)
            change.set()


def _check_credentials(credentials: Mapping[str, str]) -> None:
    """No message quotes a value, or a faulty name, which may be a value in the wrong place."""
    if len(credentials) > _MAX_CREDENTIALS:
        raise InvalidRequestError(f"a token has at most {_MAX_CREDENTIALS} credentials")
    for name, value in credentials.items():
        if not _CREDENTIAL.fullmatch(name):
            raise InvalidRequestError("a credential's name is up to 64 letters, digits and _")
        if not (len(value.strip()) >= SHORTEST and len(value) <= LONGEST):
            raise InvalidRequestError(
                f"the credential {name} must have {SHORTEST} to {LONGEST} characters; a shorter "
                "one could not be told from other words, and kept out of replies"
            )
