"""Messages between a worker and its supervisor.

`multiprocessing.connection` would do, but takes a twentieth of a short run to import, and copies
each message twice more, which shows where the members of an archive pass through it.
"""

import pickle
import socket
from collections.abc import Iterable
from selectors import EVENT_READ, DefaultSelector
from typing import Any

_LENGTH_SIZE = 8


class Channel(socket.socket):
    """One end of a pair of sockets. Receiving raises EOFError once the other end is closed."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(fileno=descriptor)
        self.setblocking(True)  # Whatever default timeout the caller has set.

    def send_bytes(self, message: bytes) -> None:
        self.sendall(len(message).to_bytes(_LENGTH_SIZE))
        self.sendall(message)

    def receive_bytes(self) -> bytes:
        return self._exactly(int.from_bytes(self._exactly(_LENGTH_SIZE)))

    def receive_object(self) -> Any:
        return pickle.loads(self.receive_bytes())

    def pour(self, value: object) -> None:
        """Send large bytes with no copy. Nothing may follow until the other end has answered."""
        with self.makefile("wb") as stream:
            pickle.dump(value, stream)

    def receive_poured(self) -> Any:
        with self.makefile("rb") as stream:
            try:
                return pickle.load(stream)
            except pickle.UnpicklingError:  # The sender ended half way.
                raise EOFError from None

    def _exactly(self, size: int) -> bytes:
        parts = []
        while size:  # Only a signal cuts a part short.
            if not (part := self.recv(size, socket.MSG_WAITALL)):
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)


def channel_pair() -> tuple[Channel, Channel]:
    ours, theirs = socket.socketpair()
    return Channel(ours.detach()), Channel(theirs.detach())


def readable(channels: Iterable[Channel], timeout: float) -> list[Channel]:
    """Those that have a message or have ended, as soon as any has."""
    with DefaultSelector() as selector:
        for channel in channels:
            selector.register(channel, EVENT_READ, channel)
        return [key.data for key, _ in selector.select(timeout)]
