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

LANDLOCK, BUBBLEWRAP = "Landlock", "bubblewrap"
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
REFUSED = {
    "socket, socketpair, io_uring_setup": ([41, 53, 425], [198, 199, 425]),
    "kill and its kin": ([62, 129, 200, 234, 297, 424], [129, 130, 131, 138, 240, 424]),
    "ptrace, truncate": ([101, 76], [117, 45]),
}
IGNORED = {  # these do nothing and report success, so that copying a file still works
    "setsid, setpgid": ([112, 109], [157, 154]),
    "chmod, chown": ([90, 91, 268, 452, 92, 93, 94, 260], [52, 53, 452, 54, 55]),
    "utime": ([132, 235, 261, 280], [88]),
    "setxattr, removexattr": (
        [188, 189, 190, 463, 197, 198, 199, 466],
        [5, 6, 7, 463, 14, 15, 16, 466],
    ),
}


def _call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    if (result := getattr(ctypes.CDLL(None, use_errno=True), function)(*words)) < 0:
        raise OSError(ctypes.get_errno(), f"{function} failed")
    return result


def _landlock_version() -> int:
    return _call("syscall", CREATE_RULESET, None, 0, 1)


@cache
def method() -> str:
    """Return what this machine offers, or "" if it has neither."""
    if sys.platform == "linux" and platform.machine() in MACHINES and sys.maxsize > 2**32:
        with suppress(OSError):
            _landlock_version()
            return LANDLOCK
        with suppress(OSError):
            trial = [*bubblewrap([], [], None), sys.executable, "-c", ""]
            return BUBBLEWRAP * (subprocess.run(trial, capture_output=True).returncode == 0)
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
        everything = 2 ** KINDS_OF_ACCESS.get(_landlock_version(), 15) - 1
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
    load, if_equal, if_at_least, give = 0x20, 0x15, 0x35, 0x06
    allow, error, column = 0x7FFF0000, 0x50000, list(MACHINES).index(machine)
    refuse = give, 0, 0, error | errno.EPERM
    steps = [(load, 0, 0, 4), (if_equal, 1, 0, MACHINES[machine]), refuse]
    steps += [(load, 0, 0, 0), (if_at_least, 0, 1, 2**30), refuse]
    for table, answer in ((REFUSED, refuse), (IGNORED, (give, 0, 0, error))):
        for number in (number for numbers in table.values() for number in numbers[column]):
            steps += [(if_equal, 0, 1, number), answer]
    return b"".join(struct.pack("HBBI", *step) for step in (*steps, (give, 0, 0, allow)))
