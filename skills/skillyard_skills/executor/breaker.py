"""A circuit breaker: stops calling a skill that keeps failing, and tries it again later."""

from collections.abc import Callable
from enum import Enum, auto

from skillyard_skills.pack.schema import BreakerRule


class State(Enum):
    CLOSED = auto()
    OPEN = auto()
    HALF_OPEN = auto()


class Breaker:
    def __init__(self, rule: BreakerRule, clock: Callable[[], float]) -> None:
        self._rule = rule
        self._clock = clock
        self._failures = 0
        self._opened: float | None = None
        self._on_trial = False

    def admit(self) -> State:
        """The state that a call meets. Unless it is open, the call runs and is then `record`ed."""
        if self._opened is None:
            return State.CLOSED
        # A clock that was set back ends the pause, where it would otherwise prolong it.
        if self._on_trial or 0 <= self._clock() - self._opened < self._rule.seconds:
            return State.OPEN
        self._on_trial = True
        return State.HALF_OPEN

    def record(self, met: State, healthy: bool | None) -> None:
        """`healthy` is None for a call that never started, which shows nothing."""
        if met is State.HALF_OPEN:
            self._on_trial = False
        elif self._opened is not None:
            return  # It was admitted before the breaker opened; only a trial closes it.
        if healthy:
            self._failures, self._opened = 0, None
        elif healthy is not None:
            self._failures += 1
            if self._failures >= self._rule.failures:
                self._opened = self._clock()
