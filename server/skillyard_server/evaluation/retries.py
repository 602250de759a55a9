"""Limits and retries for sending many rows to a server that other callers may be filling."""

from tenacity import RetryCallState, retry, retry_if_exception_type, stop_after_attempt

from skillyard import OverloadedError
from skillyard_server.settings import Settings

ROW_TIMEOUT = 600.0  # A row may wait behind all the others in flight, on a CPU.


def rows_at_once(settings: Settings) -> int:
    """Few for a language model, which may be on a CPU: a row that waited too long for it would go
    on without it."""
    return 16 if settings.model else 128


def _hinted_pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return max(error.retry_after if isinstance(error, OverloadedError) else 0, 0.1)


retry_when_overloaded = retry(
    retry=retry_if_exception_type(OverloadedError),
    wait=_hinted_pause,
    stop=stop_after_attempt(50),
    reraise=True,
)
