"""A loopback relay in front of a test's Postgres, which can spoil one message."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), _Passage)
        self.port, self.server_port = self.server_address[1], server_port
        self.faults = {}
        self.struck, self.release, self.is_over = (threading.Event() for _ in range(3))

    def spoil(self, marker, fault):
        """The next bytes from a client that hold `marker` go to `fault`."""
        self.faults[marker] = fault


def lost(relay, client, server, before, rest):
    """They never arrive."""


def unheard(relay, client, server, before, rest):
    """They arrive, and the answer doesn't."""
    server.sendall(before + rest)
    server.recv(1)


def late(relay, client, server, before, rest):
    """The client gives up on them. They arrive when the test says so."""
    client.shutdown(socket.SHUT_RDWR)
    relay.release.wait(60)
    unheard(relay, client, server, before, rest)


def halted(relay, client, server, before, rest):
    """They stop at the marker, as if the sender had frozen."""
    server.sendall(before)
    relay.release.wait(60)


class _Passage(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", relay.server_port)) as server,
        ):
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 20)):
                    return
                if source is client and self._spoils(data, server):
                    return
                (server if source is client else client).sendall(data)

    def _spoils(self, data, server):
        relay = self.server
        marker = next((marker for marker in list(relay.faults) if marker in data), None)
        if marker:
            fault, at = relay.faults.pop(marker), data.index(marker)
            relay.struck.set()
            fault(relay, self.request, server, data[:at], data[at:])
            relay.is_over.set()
        return bool(marker)


@contextmanager
def relay_to(server_port):
    with Relay(server_port) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.release.set()
            relay.shutdown()
