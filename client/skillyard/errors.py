"""One error tree, ordered by what the caller can do next."""

from collections.abc import Sequence

from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1.skill_pb2 import ArgumentProblem


class SkillyardError(Exception):
    """The base of every error that the SDK raises."""

    default_cause = Cause.INTERNAL

    def __init__(
        self,
        message: str,
        cause: Cause | None = None,
        *,
        problems: Sequence[ArgumentProblem] = (),
        retry_after: float = 0.0,
    ) -> None:
        super().__init__(message)
        self.refusal = Refusal(cause or self.default_cause, message, problems, retry_after)


class InvalidRequestError(SkillyardError):
    """Nothing ran. Change the request."""

    default_cause = Cause.INVALID_REQUEST

    @property
    def problems(self) -> Sequence[ArgumentProblem]:
        return self.refusal.problems


class NotFoundError(InvalidRequestError):
    """There is no such skill, release, trace, approval, job or file."""

    default_cause = Cause.UNKNOWN_SKILL


class ConfirmationError(InvalidRequestError):
    """The confirmation is missing, has lapsed, or is for another call. Ask again."""

    default_cause = Cause.CONFIRMATION_INVALID


class AccessError(InvalidRequestError):
    """The token is missing, unknown or revoked, or the caller may not do this."""

    default_cause = Cause.NOT_ALLOWED


class ConflictError(InvalidRequestError):
    """Someone else changed the same thing first. Look at their change, then try again."""

    default_cause = Cause.CONFLICT


class TemporaryError(SkillyardError):
    """Nothing was changed. The same request may succeed later."""

    default_cause = Cause.UNAVAILABLE


class UnavailableError(TemporaryError):
    """The server or its executor cannot be reached, or is not ready."""


class OverloadedError(TemporaryError):
    """The server's queue is full."""

    default_cause = Cause.OVERLOADED

    @property
    def retry_after(self) -> float:
        """Seconds to wait before trying again."""
        return self.refusal.retry_after


class DeadlineExceededError(TemporaryError):
    """The time ran out before any call was sent to a skill."""

    default_cause = Cause.DEADLINE_EXCEEDED


class AnswerLostError(SkillyardError):
    """A call was sent and no answer came. Do not repeat a write before someone has checked.

    Backends raise it. The clients turn it into a result whose outcome says so.
    """

    default_cause = Cause.OUTCOME_UNKNOWN


_BY_CAUSE: dict[Cause, type[SkillyardError]] = {
    Cause.INVALID_REQUEST: InvalidRequestError,
    Cause.INVALID_ARGUMENTS: InvalidRequestError,
    Cause.NOT_ALLOWED: AccessError,
    Cause.UNAUTHENTICATED: AccessError,
    Cause.CONFLICT: ConflictError,
    Cause.NOT_FOUND: NotFoundError,
    Cause.STORAGE_FAILED: UnavailableError,
    Cause.SKILL_NOT_BOUND: InvalidRequestError,
    Cause.UNKNOWN_SKILL: NotFoundError,
    Cause.UNKNOWN_RELEASE: NotFoundError,
    Cause.CONFIRMATION_REQUIRED: ConfirmationError,
    Cause.CONFIRMATION_INVALID: ConfirmationError,
    Cause.OVERLOADED: OverloadedError,
    Cause.UNAVAILABLE: UnavailableError,
    Cause.DEADLINE_EXCEEDED: DeadlineExceededError,
    Cause.OUTCOME_UNKNOWN: AnswerLostError,
}


def error_for(refusal: Refusal) -> SkillyardError:
    return _BY_CAUSE.get(refusal.cause, SkillyardError)(
        refusal.message, refusal.cause, problems=refusal.problems, retry_after=refusal.retry_after
    )
