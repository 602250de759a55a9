"""The `skillyard` program. The bare install has it too, so this imports nothing from an extra."""

import gc
import signal
import sys

from skillyard_server.cli.extras import missing_extra


def main() -> None:
    wanted = "".join(sys.argv[1:2])
    # Starting makes many objects and little garbage, and a request makes few cycles.
    # `ask` is little more than a start, and usually ends before its first collection.
    gc.set_threshold(500_000 if wanted == "ask" else 50_000)
    try:
        from skillyard_server.cli.main import program

        app = program(wanted)
    except ModuleNotFoundError as error:
        sys.exit(missing_extra(error))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    app(prog_name="skillyard")
