"""One time limit, shared by all the RPCs of a request."""

import time

from skillyard.errors import DeadlineExceededError

DEFAULT_TIMEOUT = 30.0


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """Seconds until the deadline. Past it, raises, so that nothing more is sent."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise DeadlineExceededError(f"the request took more than {self._seconds:g} s")
        return left
