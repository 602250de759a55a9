"""`skillyard token`, `backup` and `restore`"""

import os
import re
import sys
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty
from typer import Argument, Option

from skillyard import InvalidRequestError
from skillyard.transport.owner import owner_token
from skillyard_protos.v1 import access_pb2 as pb
from skillyard_protos.v1.registry_pb2 import BackupRequest
from skillyard_server.app.context import Context
from skillyard_server.app.restoring import restore_site
from skillyard_server.cli.command import command
from skillyard_server.cli.flags import Scope, scope_of
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.output import show, table, when
from skillyard_server.cli.terminal import status

token = typer.Typer(name="token", help="Issue and revoke tokens.", no_args_is_help=True)

Name = Annotated[str, Argument(help="Who holds it.")]


@token.command()
@operation
async def create(
    operator: Operator,
    name: Name,
    role: Annotated[list[str] | None, Option(help="editor, admin, or one that cards name.")] = None,
    scope: Scope = None,
    credential: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="The holder's secret for a system. Its value is read from the variable "
            "CREDENTIAL_NAME, or else asked for, or read as a line of standard input.",
        ),
    ] = None,
) -> None:
    """Print a new token, once."""
    request = pb.CreateTokenRequest(name=name, roles=role, scope=scope_of(scope))
    request.credentials.update({each: _credential(each) for each in credential or ()})
    made = await operator.call(request)
    status.say("Keep it now: it cannot be shown again. Commands read it from SKILLYARD_TOKEN.")
    operator.show(made, made.secret)


def _credential(name: str) -> str:
    """Never from the command line, which other users and the shell's history can read."""
    if not re.fullmatch(r"\w+", name):
        raise InvalidRequestError("--credential takes only a name; its value is then asked for")
    if (value := os.environ.get(variable := f"CREDENTIAL_{name.upper()}")) is None:
        asking = sys.stdin.isatty()
        value = getpass(f"{name}: ") if asking else sys.stdin.readline().rstrip("\r\n")
    if not value:
        raise InvalidRequestError(
            f"no value for {name}: set {variable}, or give it on standard input"
        )
    if re.search("[\ud800-\udfff]", value):
        raise InvalidRequestError(f"the credential {name} is not UTF-8")
    return value


@token.command()
@command("target", "config")
async def owner(context: Context) -> None:
    """Print a token for your own running server. It is valid until that server stops."""
    target = context.target or context.settings.address
    if not (found := owner_token(target)):
        raise InvalidRequestError(f"no server of yours listens at {target}")
    show(found)


@token.command("list")
@operation
async def list_tokens(operator: Operator) -> None:
    """List who holds a token, and who did."""
    listed = await operator.call(pb.ListTokensRequest())
    rows = (
        (
            t.name,
            ", ".join(t.roles),
            when(t.create_time),
            when(t.revoke_time) * t.HasField("revoke_time"),
            ", ".join(map("=".join, sorted(t.scope.items()))),
            ", ".join(t.credentials),
        )
        for t in listed.tokens
    )
    empty = "No token has been issued."
    headings = ["Name", "Roles", "Created", "Revoked", "Scope", "Credentials"]
    operator.show(listed, table(headings, rows, empty))


@token.command()
@operation
async def revoke(operator: Operator, name: Name) -> None:
    """Revoke a token. When this returns, no server or executor accepts it."""
    operator.show(await operator.call(pb.RevokeTokenRequest(name=name)), f"Revoked {name}'s token.")


@operation
async def backup(operator: Operator, file: Annotated[Path, Argument(help="A new file.")]) -> None:
    """Copy the registry, with tables, tokens and feedback, and the journal. A server may run."""
    _save(file, (await operator.call(BackupRequest())).content)
    operator.show(Empty(), f"Wrote {file}.")


@operation
async def restore(
    operator: Operator,
    file: Annotated[Path, Argument(help="A backup.")],
    keep_tokens: Annotated[
        bool, Option("--keep-tokens", help="Keep its tokens where nothing is known of them.")
    ] = False,
) -> None:
    """Put a backup in the registry's place. The server must be stopped.

    Revoked tokens stay so, and the journal only gains what it lacks.
    """
    if operator.context.target:
        raise InvalidRequestError("restore works on the data folder, with the server stopped")
    said = restore_site(
        operator.context.settings, operator.site_name, file, keep_tokens=keep_tokens
    )
    operator.show(Empty(), said)


def _save(file: Path, content: bytes) -> None:
    try:
        file.touch(0o600, exist_ok=False)
    except OSError as error:
        raise InvalidRequestError(f"{file}: {error.strerror}") from error
    try:
        with file.open("wb") as out:
            out.write(content)
            out.flush()
            os.fsync(out.fileno())
    except OSError as error:
        file.unlink()  # Half a backup is worse than none.
        raise InvalidRequestError(f"{file}: {error.strerror}") from error
