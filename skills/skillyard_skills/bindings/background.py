"""An event loop beside the worker threads, where a wait on another system can be cut short."""

import asyncio
import threading
from functools import cache


@cache
def background_loop(name: str) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=name, daemon=True).start()
    return loop
