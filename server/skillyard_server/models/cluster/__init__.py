"""Model replicas on Ray Serve."""

import os

# Ray reads these as it is imported. grpc.aio works on one event loop a process, so Ray's router
# must share the server's; and SIGTERM is a request to drain, not a crash to print a stack for.
os.environ.setdefault("RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP", "0")
os.environ.setdefault("RAY_DISABLE_FAILURE_SIGNAL_HANDLER", "1")
