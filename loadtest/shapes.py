"""How the number of users changes over a run. Given to locust beside the locustfile."""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from locust import LoadTestShape, events

# From the share of the run that has passed, to the share of the users.
SHAPES: dict[str, Callable[[float], float]] = {
    "steady": lambda passed: 1.0,
    "ramp": lambda passed: (int(10 * passed) + 1) / 10,
    "spike": lambda passed: 1.0 if 0.4 <= passed < 0.6 else 0.2,
    "soak": lambda passed: 0.8,
}


@events.init_command_line_parser.add_listener  # type: ignore[untyped-decorator]
def _add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--shape", choices=SHAPES, default="ramp")


class Shape(LoadTestShape):
    use_common_options = True

    def tick(self) -> tuple[int, float] | None:
        assert self.runner
        options: Any = self.runner.environment.parsed_options
        if (passed := (time.perf_counter() - self.start_time) / options.run_time) >= 1:
            return None
        return max(round(options.num_users * SHAPES[options.shape](passed)), 1), options.num_users
