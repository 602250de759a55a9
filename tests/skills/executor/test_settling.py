import math
import time

from skillyard_skills.executor.at_most_once import settled


async def test_a_call_that_lapses_during_a_slow_look_is_not_said_to_be_running():
    lapse, delays = time.monotonic() + 0.3, [0, 0.4]

    def look():
        running = max(0, lapse - time.monotonic())
        time.sleep(delays.pop(0) if delays else 0)
        return "unknown", running

    assert await settled(look, math.inf) == ("unknown", False)
