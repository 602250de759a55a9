"""What pack.yaml may bind a skill to."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, StringConstraints, model_validator

from skillyard_skills.pack.document import Document, Text

HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]+$")]
Verb = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda v: str(v).upper())
]


class HttpBinding(Document):
    method: Verb
    url: Text
    headers: dict[HeaderName, Text] = {}
    # Expressions over the answer's `status` and `body`.
    done_when: Text | None = None
    refusal: Text | None = None
    result: dict[Text, Text] = {}

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")


class GrpcBinding(Document):
    target: Text
    method: Text | None = None
    """An RPC in the pack's .proto files; by default the card's own."""
    metadata: dict[HeaderName, Text] = {}
    tls: bool = False


class McpServer(BaseModel):
    """As MCP clients' configuration files have it. Text may hold `${VARIABLE}`."""

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[HeaderName, str] = {}

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a URL")
        return self


class McpBinding(Document):
    server: McpServer
    tool: Text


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
