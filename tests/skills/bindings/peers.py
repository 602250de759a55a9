"""Systems that misbehave below the level at which a server library would let them."""

import contextlib
import socket
import socketserver
import threading
import time


@contextlib.contextmanager
def tcp_server(serve):
    """Yields its address. `serve(connection)` has a thread of its own for each."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError):
                serve(self.request)

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def drip(connection, start):
    """Until the other side hangs up."""
    connection.sendall(start)
    while True:
        connection.sendall(b" ")
        time.sleep(0.05)


class Relay:
    """`serve` passes bytes to and from a port. Those of a `muted` connection go nowhere."""

    def __init__(self, port):
        self.port, self.connections, self.muted = port, [], []

    def serve(self, near):
        self.connections.append(near)

        def copy(source, sink):
            with contextlib.suppress(OSError):
                while data := source.recv(65536):
                    if near not in self.muted:
                        sink.sendall(data)

        with socket.create_connection(("127.0.0.1", self.port)) as far:
            threading.Thread(target=copy, args=[far, near], daemon=True).start()
            copy(near, far)
