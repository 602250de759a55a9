"""Limits and retries for sending many rows to a server that other callers may be filling."""

from tenacity import RetryCallState, retry, retry_if_exception_type, stop_after_attempt

from skillyard import OverloadedError

ROWS_AT_ONCE = 128
ROW_TIMEOUT = 600.0  # A row may wait behind all the others in flight, on a CPU.


def _hinted_pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return max(error.retry_after if isinstance(error, OverloadedError) else 0, 0.1)


retry_when_overloaded = retry(
    retry=retry_if_exception_type(OverloadedError),
    wait=_hinted_pause,
    stop=stop_after_attempt(50),
    reraise=True,
)
