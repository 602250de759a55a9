"""How a call is turned away before anything runs."""

from collections.abc import Sequence

from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1.skill_pb2 import ArgumentProblem


class RefusedError(Exception):
    def __init__(
        self, cause: Cause, message: str, problems: Sequence[ArgumentProblem] = ()
    ) -> None:
        super().__init__(message)
        self.refusal = Refusal(cause, message, problems)
