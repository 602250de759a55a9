"""Who a caller is. The server and the executor each ask, and get the same answer."""

import hashlib
import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from skillyard_protos.status import Cause
from skillyard_skills.access.credentials import opened
from skillyard_skills.access.refusal import RefusedError

ADMIN, EDITOR = "admin", "editor"


@dataclass(frozen=True)
class Identity:
    """Who one call is made for. All but the name and the roles come from the token alone."""

    name: str = ""
    roles: Collection[str] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    token: str = ""
    """The token's name; empty for the owner."""
    token_hash: str = ""
    """Its key in the keyring. A token that is issued again under the same name has another."""
    token_roles: Collection[str] = ()
    """All of them, of which a request may state fewer."""

    @property
    def names(self) -> dict[str, Any]:
        """As a flow's expressions see the caller."""
        roles, attributes = list(self.roles), dict(self.attributes)
        return {"caller": self.name, "caller_roles": roles, "caller_attributes": attributes}


@dataclass(frozen=True)
class Principal:
    """Without a name it is the owner, who is believed about the caller and roles it acts for."""

    name: str = ""
    roles: tuple[str, ...] = ()
    scope: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Its holder's attributes. They settle names, and a card's `restrict` holds calls to them."""
    sealed: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """Its holder's credentials, which only the token opens."""

    def caller(self, stated: str) -> str:
        """A principal may speak for many people, and never for another principal's."""
        return "/".join(filter(None, [self.name, stated]))

    def speaks_for(self, caller: str) -> bool:
        return not self.name or self.name in (caller, caller.partition("/")[0])

    def roles_for(self, stated: Collection[str]) -> Collection[str]:
        if not self.name:
            return stated
        return [role for role in self.roles if role in stated] if stated else self.roles

    def may(self, role: str) -> bool:
        """For operating the server. On a card, `admin` is a role like any other."""
        return not self.name or role in self.roles or ADMIN in self.roles


OWNER, ANONYMOUS = Principal(), Principal("(anonymous)")  # No token's name has brackets.
NO_TOKEN = ""


@dataclass(frozen=True)
class Keyring:
    principals: Mapping[str, Principal] | None = None
    """By the hash of each valid token, or NO_TOKEN. None where only the owner can call at all:
    inside a process, or through a private socket."""

    def principal(self, authorization: str) -> Principal:
        """Raises RefusedError."""
        if self.principals is None:
            return OWNER
        if not authorization and NO_TOKEN in self.principals:
            return self.principals[NO_TOKEN]
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and (principal := self.principals.get(hashed(token.strip()))):
            return principal
        missing = "a token is needed, which the server's owner makes with `skillyard token create`"
        cause = "the token is unknown or revoked" if authorization else missing
        raise RefusedError(Cause.UNAUTHENTICATED, f"{cause}; nothing ran")

    def identity(self, authorization: str, caller: str, roles: Collection[str] = ()) -> Identity:
        """`caller` and `roles` are what the request states. Raises RefusedError."""
        principal = self.principal(authorization)
        name, held = principal.caller(caller), principal.roles_for(roles)
        token = authorization.partition(" ")[2].strip()
        credentials, key = opened(token, principal.sealed), hashed(token) if token else NO_TOKEN
        return Identity(
            name, held, principal.scope, credentials, principal.name, key, principal.roles
        )

    def check_still_valid(self, earlier: Identity) -> None:
        """For a call that runs after its request. Raises RefusedError if the token is gone."""
        if earlier.token and self.principals is None:
            message = f"only a server knows whether {earlier.token} still has a token"
        elif earlier.token and earlier.token_hash not in (self.principals or ()):
            message = f"the token {earlier.token} was revoked"
        else:
            return
        raise RefusedError(Cause.NOT_ALLOWED, f"{message}; nothing ran")


def new_token() -> str:
    return f"sky_{secrets.token_urlsafe(32)}"


def hashed(token: str) -> str:
    """Tokens are long and random, so a quick hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
