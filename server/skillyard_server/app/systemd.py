"""Tells systemd that the server is ready, as sd_notify(3) describes."""

import logging
import os
import socket

log = logging.getLogger("skillyard")


def notify_ready() -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    abstract = address.startswith("@")
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.sendto(b"READY=1", f"\0{address[1:]}" if abstract else address)
    except OSError as error:  # The variable may have been meant for a program that started us.
        log.warning("systemd cannot be told at %s: %s", address, error)
