"""Connections for `multiprocessing.Manager`, made of named pipes in the scratch folder.

A manager normally uses Unix sockets, through which code could reach any service of the machine.
"""

import os
from multiprocessing import connection
from pathlib import Path
from typing import Any
from uuid import uuid4

NAME_BYTES = 32  # A client's pair of pipes has a name of this length.


def use_in_place_of_sockets() -> None:
    """Have `multiprocessing` connect by named pipes, as confined code may open no socket."""
    connection.SocketListener = Listener  # type: ignore[attr-defined]
    connection.SocketClient = connect  # type: ignore[attr-defined]


class TwoPipes(connection.Connection):
    """A connection that reads from one pipe and writes to another."""

    def __init__(self, reading: int, writing: int) -> None:
        super().__init__(reading)
        self.writer = connection.Connection(writing, readable=False)

    def _send_bytes(self, message: bytes) -> None:
        self.writer.send_bytes(message)

    def close(self) -> None:
        super().close()
        self.writer.close()


class Listener:
    """The server's end. Each client writes the name of its pipes to the pipe at the address."""

    def __init__(self, address: str, *_: Any) -> None:
        self._address = address
        os.mkfifo(address)
        # With both directions open, this does not wait for a client, and a read never sees an end.
        self.requests = os.open(address, os.O_RDWR)

    def accept(self) -> TwoPipes:
        up, down = _pipes(self._address, os.read(self.requests, NAME_BYTES).decode())
        return TwoPipes(os.open(up, os.O_RDONLY), os.open(down, os.O_WRONLY))

    def close(self) -> None:
        os.close(self.requests)


def connect(address: str) -> TwoPipes:
    """Return a client's connection to the listener at this address."""
    name = uuid4().hex
    up, down = _pipes(address, name)
    os.mkfifo(up)
    os.mkfifo(down)
    with open(os.open(address, os.O_WRONLY | os.O_NONBLOCK), "wb") as requests:
        requests.write(name.encode())
    # Each open waits until the server opens the other end, so the order is that of `accept`.
    writing = os.open(up, os.O_WRONLY)
    reading = os.open(down, os.O_RDONLY)
    up.unlink()
    down.unlink()
    return TwoPipes(reading, writing)


def _pipes(address: str, name: str) -> tuple[Path, Path]:
    return Path(f"{address}-{name}-up"), Path(f"{address}-{name}-down")
