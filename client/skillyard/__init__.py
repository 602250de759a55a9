"""The Skillyard SDK: a sentence becomes one typed call, or a question, or a refusal."""

from skillyard.backend import Backend
from skillyard.client import AsyncClient
from skillyard.errors import (
    AnswerLostError,
    ConfirmationError,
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

__all__ = [
    "AnswerLostError",
    "AsyncClient",
    "Backend",
    "Client",
    "Command",
    "ConfirmationError",
    "DeadlineExceededError",
    "FakeBackend",
    "FakeSkill",
    "InvalidRequestError",
    "NotFoundError",
    "OverloadedError",
    "Result",
    "SkillyardError",
    "TemporaryError",
    "UnavailableError",
]
