"""`skillyard up`"""

import asyncio
import logging
import math
import sys
from dataclasses import replace
from typing import Annotated

from typer import Option

from skillyard_server.app.context import Context
from skillyard_server.app.systemd import notify_ready
from skillyard_server.cli.command import SERVER, command
from skillyard_skills.storage.private_files import make_output_private

log = logging.getLogger("skillyard")

_LINK_SECONDS = 600  # For a link that went to a log, which others may come to read.


@command(*SERVER, stopping_is_normal=True)
async def up(
    context: Context,
    override: Annotated[
        str, Option(metavar="REASON", help="Serve edits and new models that fail the gate.")
    ] = "",
) -> None:
    """Run the server, the executor and the console until stopped."""
    from skillyard_server.app.server import start_server  # Slow to import.

    log.setLevel(logging.INFO)
    make_output_private()
    context = replace(context, falls_back=True)
    async with start_server(context, override.strip()) as server:
        metrics = server.metrics_address and f", metrics on {server.metrics_address}"
        others = f"executor on {server.executor_address}{metrics}"
        link = server.console_link(math.inf if sys.stdout.isatty() else _LINK_SECONDS)
        mode = ", in shadow mode: reads run, and nothing is written" * context.settings.shadow
        ready = f"Skillyard is ready on {server.address} ({others}){mode}"
        print(f"{ready}\nThe console is at {link}", flush=True)
        notify_ready()
        await asyncio.Event().wait()
