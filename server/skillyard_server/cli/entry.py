"""The `skillyard` program. The bare install has it too, so this imports nothing from an extra."""

import gc
import signal
import sys

from skillyard_server.cli.extras import missing_extra


def main() -> None:
    # Starting makes many objects and little garbage, and a request makes few cycles.
    gc.set_threshold(50_000)
    try:
        from skillyard_server.cli.main import program

        app = program("".join(sys.argv[1:2]))
    except ModuleNotFoundError as error:
        sys.exit(missing_extra(error))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    app(prog_name="skillyard")
