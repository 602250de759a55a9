"""The Skillyard SDK: a sentence becomes one typed call, or a question, or a refusal."""

from skillyard.client import AsyncClient
from skillyard.errors import (
    AccessError,
    AnswerLostError,
    ConfirmationError,
    ConflictError,
    DeadlineExceededError,
    InvalidRequestError,
    NotFoundError,
    OverloadedError,
    SkillyardError,
    TemporaryError,
    UnavailableError,
)
from skillyard.fake import FakeBackend, FakeSkill
from skillyard.result import Command, Result
from skillyard.sync_client import Client
from skillyard.transport.backend import Backend
from skillyard.transport.channels import Tls

__all__ = [
    "AccessError",
    "AnswerLostError",
    "AsyncClient",
    "Backend",
    "Client",
    "Command",
    "ConfirmationError",
    "ConflictError",
    "DeadlineExceededError",
    "FakeBackend",
    "FakeSkill",
    "InvalidRequestError",
    "NotFoundError",
    "OverloadedError",
    "Result",
    "SkillyardError",
    "TemporaryError",
    "Tls",
    "UnavailableError",
]
