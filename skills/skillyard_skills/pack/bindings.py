"""What pack.yaml may bind a skill to."""

import json
from typing import Annotated, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    StringConstraints,
    model_validator,
)

from skillyard_skills.pack.document import Document, Text
from skillyard_skills.pack.placeholders import names_the_caller

HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]+$")]
Verb = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda v: str(v).upper())
]
_Word = Annotated[
    str, BeforeValidator(lambda v: json.dumps(v) if isinstance(v, int | float) else v)
]
# Objects and lists, in which each text is an expression.
Tree = JsonValue


class AnswerRules(Document):
    """Expressions over the answer's `status` and `body`."""

    done_when: Text | None = None
    refusal: Text | None = None


class HttpBinding(AnswerRules):
    method: Verb
    url: Text
    headers: dict[HeaderName, Text] = {}
    body: Tree = None
    pages: bool = True
    result: dict[Text, Text] = {}

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @property
    def is_multipart(self) -> bool:
        stated = {(name.lower(), value.lower()) for name, value in self.headers.items()}
        return ("content-type", "multipart/form-data") in stated


class GrpcBinding(Document):
    target: Text
    method: Text | None = None
    """An RPC in the pack's .proto files; by default the card's own."""
    metadata: dict[HeaderName, Text] = {}
    tls: bool = False


class McpServer(BaseModel):
    """As MCP clients' configuration files have it. Text may hold `${NAME}` or `${env:NAME}`."""

    command: str | None = None
    args: list[_Word] = []
    env: dict[str, _Word] = {}
    cwd: str | None = None
    url: str | None = Field(
        default=None, validation_alias=AliasChoices("url", "serverUrl", "httpUrl")
    )
    headers: dict[HeaderName, str] = {}
    disabled: bool = False
    disabled_tools: list[str] = Field(default=[], validation_alias="disabledTools")

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a URL")
        shared = [self.url or "", *self.args, *self.env.values()]
        if any(map(names_the_caller, shared)) or (self.command and self.personal_headers):
            raise ValueError("only the `headers` of a server at a URL can name the caller")
        return self

    @property
    def personal_headers(self) -> dict[str, str]:
        return {name: text for name, text in self.headers.items() if names_the_caller(text)}


class McpBinding(Document):
    server: McpServer
    tool: Text

    @property
    def disabled(self) -> bool:
        return self.server.disabled or self.tool in self.server.disabled_tools


class Binding(Document):
    python: Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)*:\w+$")] | None = None
    http: HttpBinding | None = None
    grpc: GrpcBinding | None = None
    mcp: McpBinding | None = None

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if sum(map(bool, (self.python, self.http, self.grpc, self.mcp))) != 1:
            raise ValueError("give exactly one of `python`, `http`, `grpc` and `mcp`")
        return self
