"""An item on its way through the queue, and the future that its caller awaits."""

import asyncio
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Request(asyncio.Future[Result], Generic[Item, Result]):
    """Being a future, it can be answered only once."""

    def __init__(
        self,
        item: Item,
        arrived: float,
        deadline: float,
        on_cancel: Callable[["Request[Item, Result]"], None],
    ) -> None:
        super().__init__()
        self.item = item
        self.arrived = arrived  # Seconds on the monotonic clock, as is the deadline.
        self.deadline = deadline
        self.has_run = False
        self._on_cancel = on_cancel

    def cancel(self, msg: Any = None) -> bool:
        # A done callback would come a loop turn late, and the place would be held until then.
        cancelled = super().cancel(msg)
        if cancelled:
            self._on_cancel(self)
        return cancelled

    def is_wanted(self, now: float) -> bool:
        """Safe on the worker thread, and right even if a busy loop is late with the timer."""
        return not self.done() and now < self.deadline
