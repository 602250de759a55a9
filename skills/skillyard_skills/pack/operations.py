"""What a tools file says of an HTTP API, and of each operation that was mounted from it."""

import re
from typing import Any, Literal

from pydantic import ConfigDict, Field, model_validator

from skillyard_skills.pack.bindings import AnswerRules, Binding, HeaderName, Tree
from skillyard_skills.pack.document import Document, Text

APIS, OPERATION = "apis", "x-openapi"
FORM, MULTIPART, JSON = (
    "application/x-www-form-urlencoded", "multipart/form-data", "application/json"
)  # fmt: skip
SECRET_NAME = re.compile(
    r"(?i)authorization|cookie|(api.?|x-)key|secret|passw|(?<!page)(?<!next)token$"
)


class Credential(Document):
    """It is sent if its environment variables are set."""

    kind: Literal["bearer", "basic", "header", "query", "cookie"]
    name: Text = "Authorization"
    variables: list[Text] = Field(min_length=1, max_length=2)
    """For `basic`, those of the user and the password."""


class Api(AnswerRules):
    """`url` and `headers` may hold `${VARIABLE}`, and `headers` also the caller's placeholders."""

    openapi: Text
    """The description: a URL, or a file relative to the tools file."""
    url: Text
    only: list[Text] = []
    headers: dict[HeaderName, Text] = {}
    credentials: list[Credential] = []


class Place(Document):
    """Where in the request an argument goes."""

    model_config = ConfigDict(validate_by_name=True)

    where: Literal["path", "query", "header", "cookie", "body", "whole body"] = Field(alias="in")
    name: str = ""
    """The system's name for it, if that is not the argument's."""
    style: Literal["", ",", " ", "|", "\t", "deep", "json"] = ""
    """How a list or an object is written. By default, a query repeats the parameter."""

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, place: Any) -> Any:
        return {"in": place} if isinstance(place, str) else place


class Operation(Document):
    api: Text
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
    path: Text = Field(pattern="^/")
    acts: bool = False
    """Whether it is a GET whose name says that it changes something."""
    places: dict[str, Place] = {}
    required: list[str] = []
    first_page: dict[str, int] = {}
    """Paging arguments that are sent when a call leaves them out."""
    copies: dict[str, str] = {}
    """For a field of the body that repeats one of the path, the argument that it defaults to."""
    sends: Text | None = None
    """The body's media type."""
    accepts: Text = JSON
    listed: dict[str, str] = {}
    """A digest of each part as the description had it, to tell its changes from the owner's."""
    shelved: bool = False
    """Whether `mount` has disabled it, and so enables it when it is listed again."""

    @property
    def reads(self) -> bool:
        return self.method == "GET" and not self.acts


class OperationBinding(Binding):
    """Only a tools file has one. A release holds its `values` and `rules`, and not the rest."""

    api: Api
    operation: Operation
    values: dict[str, Tree] = {}
    rules: AnswerRules = AnswerRules()

    @model_validator(mode="after")
    def _is_one(self) -> Any:
        return self
