"""Lists an API's operations as tools, and works out what the tools file says of the API."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError

from skillyard_server.agents.definitions import Json
from skillyard_server.agents.offers import Offers
from skillyard_server.agents.openapi.description import (
    Description,
    Listed,
    UnservableError,
    is_url,
    list_in,
    object_in,
    read_description,
    text_in,
)
from skillyard_server.agents.openapi.merging import refreshed
from skillyard_server.agents.openapi.tools import tool_of
from skillyard_skills.pack import PackError
from skillyard_skills.pack.mounts import api_of
from skillyard_skills.pack.operations import OPERATION, Operation


def api_offers(name: str, stated: Json, path: Path) -> Offers:
    """Completes `stated`, the API's entry in the tools file at `path`."""
    description = read_description(text_in(stated, "openapi"), path.parent)
    notes = [*_settle_url(stated, description)]
    if "credentials" not in stated and (credentials := [*_credentials(name, description)]):
        stated["credentials"] = credentials
    api, tools, left_out, unchosen = api_of(name, stated, path), list[Json](), [], []
    operations = [*description.operations()]
    if not operations:
        raise PackError(path, name, "its description has no operation")
    if idle := [p for p in api.only if not any(_matches(p, listed) for listed in operations)]:
        tags = sorted({str(tag) for each in operations for tag in list_in(each.own, "tags")})
        cause = f"no tag, path or name matches {idle[0]!r}. The tags are: {', '.join(tags)}"
        raise PackError(path, name, cause)
    for listed, unique in zip(operations, _names(operations), strict=True):
        if api.only and not any(_matches(pattern, listed) for pattern in api.only):
            unchosen.append((listed.method, listed.path))
            continue
        try:
            tool = {"name": unique} | tool_of(listed, description, name, api)
            Operation.model_validate(tool[OPERATION])
            tools.append(tool)
        except UnservableError as error:
            left_out.append(f"{listed} of {name}: {error}")
        except ValidationError as error:
            left_out.append(f"{listed} of {name}: {PackError.from_validation(error)}")
    notes.append(f"{name}: {len(tools)} operations at {_without_login(api.url)}.")
    if acting := ", ".join(tool["name"] for tool in tools if tool[OPERATION].get("acts")):
        notes.append(f"These GETs seem to change something, and are confirmed: {acting}.")
    if ways := ", or ".join(" and ".join(each.variables) for each in api.credentials):
        notes.append(f"To sign in to {name}, start the server with {ways}.")
    return Offers(tools, refreshed, left_out, notes, unchosen)


def _matches(pattern: str, listed: Listed) -> bool:
    names = (listed.name, listed.path, str(listed), *map(str, list_in(listed.own, "tags")))
    return any(fnmatchcase(name.lower(), pattern.lower()) for name in names)


def _names(operations: list[Listed]) -> list[str]:
    """No two alike, whichever are chosen."""
    taken: dict[str, None] = {}
    for listed in operations:
        name, number = listed.name, 1
        while name in taken:
            name = f"{listed.name}_{(number := number + 1)}"
        taken[name] = None
    return list(taken)


def _settle_url(stated: Json, description: Description) -> Iterator[str]:
    """A description never chooses the host: credentials and writes would go where it says."""
    server = description.server
    if not (url := text_in(stated, "url")):
        like = f" Its description says {server}." if server else ""
        raise PackError(f"give --url, the address that the API's paths follow.{like}")
    with_path = re.sub("^[a-z]+://[^/]*", "", server).rstrip("/")
    if is_url(url) and not urlsplit(url).path and re.fullmatch(r"(/[\w.~-]+)+", with_path):
        if description.is_swagger:
            stated["url"] = url + with_path
        else:
            yield f"The description's server ends in {with_path}. If yours does, add it to --url."


def _without_login(url: str) -> str:
    return re.sub("//[^/]*@", "//", url)


def _credentials(api: str, description: Description) -> Iterator[Json]:
    """Each variable starts with the API's name, so a description cannot ask for another secret."""
    document = description.document
    schemes = object_in(document, "securityDefinitions") or object_in(
        object_in(document, "components"), "securitySchemes"
    )
    keys = [name for name in schemes if text_in(schemes[name], "type") == "apiKey"]
    prefix = _variable(api) or "API"
    kinds = {(text_in(s, "scheme") or text_in(s, "type")).lower() for s in schemes.values()}
    for scheme in keys:
        where, name = text_in(schemes[scheme], "in"), text_in(schemes[scheme], "name")
        if where in ("header", "query", "cookie") and re.fullmatch(r"[\w.-]+", name, re.ASCII):
            suffix = f"_{_variable(name) or keys.index(scheme)}" * (len(keys) > 1)
            yield {"kind": where, "name": name, "variables": [f"{prefix}_KEY{suffix}"]}
    if kinds & {"bearer", "oauth2", "openidconnect"}:
        yield {"kind": "bearer", "variables": [f"{prefix}_TOKEN"]}
    if "basic" in kinds:
        yield {"kind": "basic", "variables": [f"{prefix}_USER", f"{prefix}_PASSWORD"]}


def _variable(name: str) -> str:
    return re.sub("[^A-Z0-9]+", "_", name.upper()).strip("_").lstrip("0123456789")
