"""How fast the queue has been getting through its tokens."""

_NEWEST_WEIGHT = 0.2


class Pace:
    """Timed from the event loop, so the time that a busy loop loses between batches counts too."""

    def __init__(self) -> None:
        self._seconds = self._tokens = 0.0
        self._started, self._running = 0.0, 0

    def start(self, tokens: int, now: float) -> None:
        self._started, self._running = now, tokens

    def finish(self, now: float, *, typical: bool) -> None:
        """A batch that failed, or that nobody wanted any more, is not `typical`."""
        if typical and self._running:
            self._seconds += _NEWEST_WEIGHT * (now - self._started - self._seconds)
            self._tokens += _NEWEST_WEIGHT * (self._running - self._tokens)
        self._running = 0

    def seconds_for(self, tokens: int, now: float) -> float:
        """Until the running batch and `tokens` more are done. 0 before the first batch."""
        each = self._seconds / self._tokens if self._tokens else 0.0
        return max(self._running * each - (now - self._started), 0.0) + tokens * each
