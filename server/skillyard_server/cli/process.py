"""Runs a command to its end: signals, exit status, and one line for each error that we know."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Coroutine
from typing import Any, NoReturn

from skillyard.errors import SkillyardError
from skillyard_server.cli.extras import missing_extra
from skillyard_server.cli.terminal import StatusLine, status
from skillyard_server.labels import RowsError
from skillyard_server.models.hub import ModelError
from skillyard_skills.executor.serving import ListenError
from skillyard_skills.pack import PackError

_EXPECTED = (SkillyardError, PackError, ModelError, RowsError, ListenError)


async def run(
    command: Coroutine[Any, Any, int | None], *, stopping_is_normal: bool, error_status: int
) -> NoReturn:
    logging.getLogger("skillyard").addHandler(StatusLine())
    task, received = asyncio.create_task(command), []

    def stop(number: int) -> None:
        received.append(number)
        task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup
            asyncio.get_running_loop().add_signal_handler(number, stop, number)
    try:
        code = await task or 0
    except asyncio.CancelledError:
        code = 0 if stopping_is_normal else 128 + received[0]
    except BrokenPipeError:
        code = 128 + signal.SIGPIPE
    except _EXPECTED as error:
        for fault in error.faults if isinstance(error, PackError) else [str(error)]:
            status.say(f"skillyard: {' '.join(fault.split())}")
        code = error_status
    except ModuleNotFoundError as error:
        status.say(missing_extra(error))
        code = error_status
    except UnicodeEncodeError:
        status.say("skillyard: an argument is not valid Unicode")
        code = error_status
    status.close()
    sys.stderr.flush()
    # A normal exit would wait for a thread that is loading a model or reading input.
    os._exit(code)
