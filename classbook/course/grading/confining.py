"""Confining a student's process on Linux, with no need of root.

Landlock, or else bubblewrap, decides which files it may open. A seccomp filter takes away
sockets, signals and the ways out of its process group, so one kill ends all that it started.
"""

import ctypes
import errno
import os
import platform
import site
import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

METHODS = LANDLOCK, BUBBLEWRAP = "Landlock", "bubblewrap"
UNCONFINED = (
    "Students' code will run unconfined, and can read and change your files, the key among them. "
    "Confining it needs Linux on x86-64 or Arm64, with Landlock (5.13 or later) or bubblewrap."
)
HERE = Path(__file__).parent
PACKAGE = HERE.parents[1]
SYSTEM = (
    "/usr /bin /lib /lib64 /etc/ld.so.cache /etc/alternatives /etc/localtime /etc/fonts "
    "/etc/mime.types /sys/devices/system /sys/fs/cgroup"
)
KERNELS_OWN = "/dev/urandom /dev/zero /proc/self /proc/cpuinfo /proc/meminfo"

# From linux/landlock.h. Each version of the interface knows more kinds of access, a bit for each.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
KINDS_OF_ACCESS = {1: 13, 2: 14}  # later versions have TRUNCATE too, which is the fifteenth
# From linux/prctl.h, linux/audit.h, and each machine's table of system calls.
SET_DUMPABLE, SET_SECCOMP, SET_NO_NEW_PRIVS = 4, 22, 38
MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06  # BPF's operations
ALLOW, ERROR, ALL_BITS = 0x7FFF0000, 0x50000, 2**32 - 1
REFUSED = {
    "socket, io_uring_setup": ([41, 425], [198, 425]),
    "kill and its kin": ([62, 129, 200, 234, 297, 424], [129, 130, 131, 138, 240, 424]),
    "ptrace, truncate, openat2": ([101, 76, 437], [117, 45, 437]),
}
IGNORED = {  # these do nothing and report success, so that copying a file still works
    "setsid, setpgid": ([112, 109], [157, 154]),
    "chmod, chown": ([90, 91, 268, 452, 92, 93, 94, 260], [52, 53, 452, 54, 55]),
    "utime": ([132, 235, 261, 280], [88]),
    "setxattr": ([188, 189, 190, 463], [5, 6, 7, 463]),
    "removexattr": ([197, 198, 199, 466], [14, 15, 16, 466]),
}
# A call's numbers; which argument; the bits of it to look at; and the test that refuses them.
REFUSED_IF = {
    "a socketpair that is no stream": (([53], [199]), 1, 0xF, IF_AT_LEAST, 2),
    "another process's prlimit": (([302], [261]), 0, ALL_BITS, IF_AT_LEAST, 1),
    "signals by F_SETOWN": (([72], [25]), 1, ALL_BITS, IF_EQUAL, 8),
    "signals by F_SETOWN_EX": (([72], [25]), 1, ALL_BITS, IF_EQUAL, 15),
    "signals by FIOSETOWN or SIOCSPGRP": (([16], [29]), 1, ALL_BITS - 3, IF_EQUAL, 0x8900),
    "O_RDONLY | O_TRUNC, which Landlock once allowed": (([2], []), 1, 0x203, IF_EQUAL, 0x200),
    "the same by openat": (([257], [56]), 2, 0x203, IF_EQUAL, 0x200),
}


def _call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    if (result := getattr(ctypes.CDLL(None, use_errno=True), function)(*words)) < 0:
        raise OSError(ctypes.get_errno(), f"{function} failed")
    return result


@cache
def method() -> str:
    """Return the first that works on this machine, or "" if neither does."""
    if sys.platform == "linux" and platform.machine() in MACHINES and sys.maxsize > 2**32:
        for name in METHODS:
            before = bubblewrap([], [], None) if name == BUBBLEWRAP else []
            with suppress(OSError, subprocess.CalledProcessError):
                trial = [*before, sys.executable, "-I", __file__, name]
                subprocess.run(trial, capture_output=True, check=True)
                return name
    return ""


def _readable(folders: Iterable[Path]) -> list[Path]:
    """Return Python, its libraries and these folders. A checkout of classbook is no library."""
    libraries = set(map(os.path.abspath, sys.path)) - {os.getcwd(), str(PACKAGE.parent)}
    paths = [*SYSTEM.split(), sys.prefix, sys.base_prefix, site.getusersitepackages(), *libraries]
    paths += os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    return sorted({Path(path) for path in (*paths, *map(str, folders)) if os.path.exists(path)})


def _secrets(private: Iterable[Path]) -> list[Path]:
    """An installed classbook lies among the libraries, and has solutions in it."""
    paths = [*private, PACKAGE, PACKAGE.parent / "__pycache__"]
    return sorted({path.resolve() for path in paths if path.exists()})


def bubblewrap(folders: Sequence[Path], private: Sequence[Path], scratch: str | None) -> list[str]:
    """Return what goes before the worker's command."""
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--chdir", "/"]
    for path in _readable(folders):
        command += ["--ro-bind", str(path), str(path)]
        for secret in _secrets(private):
            if path.resolve() in (secret, *secret.parents):
                place = str(path / secret.relative_to(path.resolve()))
                command += (
                    ["--tmpfs", place] if secret.is_dir() else ["--ro-bind", os.devnull, place]
                )
    for path in (HERE, HERE.parent / "checking"):
        command += ["--ro-bind", str(path), str(path)]
    return [*command, *(["--bind", scratch, scratch] if scratch else []), "--remount-ro", "/"]


def landlock_rules(folders: Sequence[Path], private: Sequence[Path]) -> list[tuple[str, int]]:
    """Landlock can only allow. So where a folder holds a secret, all else in it is named."""
    secrets = _secrets(private)
    holders = {folder for secret in secrets for folder in secret.parents}

    def around(path: Path) -> Iterator[tuple[str, int]]:
        if path in holders:
            yield str(path), READ_DIR
            for child in path.iterdir():
                if child.exists() and not (child.is_symlink() and child.resolve() in holders):
                    yield from around(child.resolve())
        elif path not in secrets:
            yield str(path), EXECUTE | READ_FILE | READ_DIR * path.is_dir()

    rules = [rule for path in _readable(folders) for rule in around(path.resolve())]
    rules += [(path, READ_FILE) for path in KERNELS_OWN.split() if os.path.exists(path)]
    return [*dict(rules).items(), (os.devnull, READ_FILE | WRITE_FILE)]


def confine(rules: Sequence[tuple[str, int]], scratch: str) -> None:
    """Confine this process and all that it starts. Under bubblewrap, there are no `rules`."""
    _call("prctl", SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if rules:
        version = _call("syscall", CREATE_RULESET, None, 0, 1)
        everything = 2 ** KINDS_OF_ACCESS.get(version, 15) - 1
        ruleset = _call("syscall", CREATE_RULESET, struct.pack("Q", everything), 8, 0)
        for path, access in (*rules, (scratch, everything)):
            with suppress(FileNotFoundError):
                place = os.open(path, os.O_PATH)
                _call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", access, place), 0)
                os.close(place)
        _call("syscall", RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)
    if os.geteuid() == 0:  # root gives up its powers, and so cannot raise its limits
        _call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))
    program = ctypes.create_string_buffer(_filter(platform.machine()))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(program))
    _call("prctl", SET_SECCOMP, 2, header, 0, 0)


def shield() -> None:
    """Keep other processes of this user out of this one's memory and open files."""
    _call("prctl", SET_DUMPABLE, 0, 0, 0, 0)


def _filter(machine: str) -> bytes:
    """Return a BPF program. A step is an operation, how far to jump if true and if false, and a
    constant. Calls in another machine's numbering, such as x32's, are refused."""
    refuse, column = (RETURN, 0, 0, ERROR | errno.EPERM), list(MACHINES).index(machine)
    steps = [(LOAD, 0, 0, 4), (IF_EQUAL, 1, 0, MACHINES[machine]), refuse]
    steps += [load_number := (LOAD, 0, 0, 0), (IF_AT_LEAST, 0, 1, 2**30), refuse]
    for table, answer in ((REFUSED, refuse), (IGNORED, (RETURN, 0, 0, ERROR))):
        for number in (number for numbers in table.values() for number in numbers[column]):
            steps += [(IF_EQUAL, 0, 1, number), answer]
    for numbers, argument, bits, test, value in REFUSED_IF.values():
        for number in numbers[column]:
            steps += [(IF_EQUAL, 0, 5, number), (LOAD, 0, 0, 16 + 8 * argument), (AND, 0, 0, bits)]
            steps += [(test, 0, 1, value), refuse, load_number]
    return b"".join(struct.pack("HBBI", *step) for step in (*steps, (RETURN, 0, 0, ALLOW)))


if __name__ == "__main__":  # the trial that `method` makes
    confine([(os.devnull, READ_FILE)] * (sys.argv[1] == LANDLOCK), os.curdir)
