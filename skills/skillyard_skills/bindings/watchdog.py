"""`python watchdog.py PARENT_PID COMMAND...` runs a command that cannot outlive that process.

An MCP server should end when its input closes. One that hangs does not, and it has a session of
its own, so nothing else would end it once its client is gone. This leads that session.
"""

import contextlib
import os
import signal
import subprocess
import sys

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 1.0


def _has_ended(child: "subprocess.Popen[bytes]", within: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(within)
    return child.returncode is not None


def _main(parent: int, command: list[str]) -> None:
    child = subprocess.Popen(command)
    # Each pipe must close when the child's end does.
    os.close(0)
    os.close(1)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The child gets it too, and is waited for.
    while os.getppid() == parent:
        if _has_ended(child, _POLL_SECONDS):
            return
    for number in (signal.SIGTERM, signal.SIGKILL):
        _has_ended(child, _GRACE_SECONDS)
        os.killpg(os.getpid(), number)


if __name__ == "__main__":
    _main(int(sys.argv[1]), sys.argv[2:])
