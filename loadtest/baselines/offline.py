"""Runs a module with the network closed to it: `python -m loadtest.baselines.offline MODULE`."""

import runpy
import sys

_NETWORK = {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}


def _refuse_network(event: str, arguments: tuple[object, ...]) -> None:
    if event in _NETWORK:
        raise PermissionError(f"a baseline may not use the network ({event})")


if __name__ == "__main__":
    sys.addaudithook(_refuse_network)
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
