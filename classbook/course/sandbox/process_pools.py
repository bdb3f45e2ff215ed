"""Letting a student's code use `multiprocessing` in the sandbox, as it can at home.

A pool needs semaphores and shared memory, which Python keeps in /dev/shm, and it ends its workers
by signals. Confinement forbids both: every process on the machine shares /dev/shm, and before
Linux 6.12 nothing can limit signals to a process's own children. So the shared memory is made
private, and the supervisor sends the signals.
"""

import _multiprocessing
import _posixshmem
import ctypes
import errno
import mmap
import multiprocessing
import os
import signal
import socket
import struct
import tempfile
from multiprocessing import heap
from pathlib import Path
from typing import Any, NamedTuple

from . import named_pipes

CORES = 2  # The code is told of this many, so that a pool's size is the same on any machine.
MESSAGE = struct.Struct("ii?")  # These are the fields of a SignalMessage.
SEMAPHORE_BYTES = 64  # This is room for a sem_t, which has 32.


class SignalMessage(NamedTuple):
    """A request for the supervisor to send a signal, or a report of a child's death by one."""

    pid: int
    number: int
    is_death: bool


def make_alike_everywhere() -> None:
    """Hide the machine's number of cores, and its way of starting processes.

    A process that is spawned, and not forked, would import the grader's script as its main module.
    """
    os.cpu_count = lambda: CORES
    os.process_cpu_count = os.cpu_count  # type: ignore[attr-defined]
    multiprocessing.set_start_method("fork", force=True)
    multiprocessing.set_start_method = lambda *_, **__: None
    contexts = multiprocessing.context._concrete_contexts  # type: ignore[attr-defined]
    for name in contexts:
        contexts[name] = multiprocessing.context.ForkContext()
        contexts[name]._name = name  # Some of a pool's options are refused under the name "fork".


def adapt_to_confinement(folder: Path, supervisor: socket.socket) -> None:
    """Replace what uses /dev/shm, a socket or a signal, in this process and its forks."""
    _use_unnamed_semaphores()
    _keep_shared_memory_in(folder)
    named_pipes.use_in_place_of_sockets()
    _route_signals_through(supervisor)


def _route_signals_through(supervisor: socket.socket) -> None:
    real_waitpid = os.waitpid
    real_getpgid = os.getpgid

    def tell(message: SignalMessage) -> None:
        supervisor.sendall(MESSAGE.pack(*message))
        supervisor.recv(1)  # The supervisor answers once it has acted.

    def kill(pid: int, number: int) -> None:
        if pid <= 0 or real_getpgid(pid) != real_getpgid(0):
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
        tell(SignalMessage(pid, number, is_death=False))

    def waitpid(pid: int, options: int) -> tuple[int, int]:
        child, status = real_waitpid(pid, options)
        if child and os.WIFSIGNALED(status):  # Only a parent learns how its child has died.
            tell(SignalMessage(child, os.WTERMSIG(status), is_death=True))
        return child, status

    os.kill = kill  # type: ignore[assignment]
    # A child cannot leave the group for one of its own, so it stands for the group it asked for.
    os.getpgid = lambda pid: pid or real_getpgid(0)  # type: ignore[assignment]
    os.killpg = kill  # type: ignore[assignment]
    os.waitpid = waitpid  # type: ignore[assignment]
    signal.raise_signal = lambda number: kill(os.getpid(), number)  # type: ignore[assignment]


def _use_unnamed_semaphores() -> None:
    """Put each semaphore in anonymous shared memory, which only forks of this process have."""
    named: Any = _multiprocessing.SemLock
    libc = ctypes.CDLL(None)
    pages = []  # A semaphore may be in use in any fork, so its page is never given back.

    class SemLock:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, maximum: int, *_: Any) -> Any:
            pages.append(mmap.mmap(-1, SEMAPHORE_BYTES))
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            libc.sem_init(ctypes.c_void_p(address), 1, value)  # 1 shares it between processes.
            return named._rebuild(address, kind, maximum, None)

    _multiprocessing.SemLock = SemLock  # type: ignore[misc, assignment]


def _keep_shared_memory_in(folder: Path) -> None:
    def place(name: str) -> Path:
        return folder / f".shared-{name.lstrip('/')}"

    def shm_open(name: str, flags: int, mode: int = 0o600) -> int:
        return os.open(place(name), flags, mode)

    _posixshmem.shm_open = shm_open  # type: ignore[assignment]
    _posixshmem.shm_unlink = lambda name: place(name).unlink()  # type: ignore[assignment]
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    tempfile.tempdir = str(folder)
