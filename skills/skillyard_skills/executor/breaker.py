"""A circuit breaker: stops calling a skill that keeps failing, and tries it again later."""

from collections.abc import Callable

from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_skills.pack.schema import BreakerRule


class Breaker:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._rule = BreakerRule()
        self._clock = clock
        self._failures = 0
        self._opened: float | None = None
        self._on_trial = False

    @property
    def state(self) -> pb.BreakerState.ValueType:
        if self._opened is None:
            return pb.BREAKER_STATE_CLOSED
        # A clock that was set back ends the pause, where it would otherwise prolong it.
        paused = 0 <= self._clock() - self._opened < self._rule.seconds
        return pb.BREAKER_STATE_OPEN if paused else pb.BREAKER_STATE_HALF_OPEN

    def admit(self, rule: BreakerRule) -> pb.BreakerState.ValueType:
        """The state that a call meets. Unless it is open, the call runs and is then `record`ed."""
        self._rule = rule
        if self._on_trial:
            return pb.BREAKER_STATE_OPEN
        met = self.state
        self._on_trial = met == pb.BREAKER_STATE_HALF_OPEN
        return met

    def record(self, met: pb.BreakerState.ValueType, healthy: bool | None) -> None:
        """`healthy` is None for a call that never started, which shows nothing."""
        if met == pb.BREAKER_STATE_HALF_OPEN:
            self._on_trial = False
        elif self._opened is not None:
            return  # It was admitted before the breaker opened; only a trial closes it.
        if healthy:
            self._failures, self._opened = 0, None
        elif healthy is not None:
            self._failures += 1
            if self._failures >= self._rule.failures:
                self._opened = self._clock()
