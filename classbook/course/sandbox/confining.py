"""Confining a student's process on Linux, with no need of root.

Landlock, or else bubblewrap, decides which files it may open, and a seccomp filter which other
calls it may make. Where root has neither, the process can still run as a user who owns nothing.
"""

import ctypes
import os
import platform
import site
import stat
import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from .seccomp import MACHINES, PROGRAMS

LANDLOCK = "Landlock"
BUBBLEWRAP = "bubblewrap"
METHODS = (LANDLOCK, BUBBLEWRAP)
OTHER_USER = "another user"  # This changes the modes of files, so only the autograder asks for it.
NOBODY = 65534  # This is the ID of that user, and of their group.
CHECKERS_GROUP = 65533  # The checker is in this one too, and may read what is sealed.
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
CREATE_RULESET = 444
ADD_RULE = 445
RESTRICT_SELF = 446
ASK_VERSION = 1
RULE_PATH_BENEATH = 1
EXECUTE = 1
WRITE_FILE = 2
READ_FILE = 4
READ_DIR = 8
# Landlock's version 1 knows 13 kinds of access, and version 2 knows 14. Later ones add TRUNCATE.
KINDS_OF_ACCESS = {1: 13, 2: 14}
# From linux/prctl.h and linux/capability.h.
SET_DUMPABLE = 4
SET_SECCOMP = 22
SECCOMP_FILTER = 2
SET_NO_NEW_PRIVS = 38
CAPABILITIES_VERSION = 0x20080522
# From linux/sched.h and linux/mount.h.
NEW_USER_NAMESPACE = 0x10000000
NEW_MOUNT_NAMESPACE = 0x20000
BIND_MOUNT = 0x1000


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    if (result := getattr(_libc(), function)(*words)) < 0:
        raise OSError(ctypes.get_errno(), f"{function} failed")
    return result


@cache
def method() -> str:
    """Return the first that works on this machine, or "" if neither does."""
    if sys.platform == "linux" and platform.machine() in MACHINES and sys.maxsize > 2**32:
        for name in METHODS:
            if works(name):
                return name
    return ""


def works(name: str) -> bool:
    """Say whether a process can confine itself by this method."""
    before = bubblewrap([], [], None) if name == BUBBLEWRAP else []
    code = (
        f"import sys; sys.path.append({str(HERE.parent)!r}); "
        f"from sandbox.confining import confine; confine({name!r}, [], None)"
    )
    try:
        subprocess.run(
            [*before, sys.executable, "-IB", "-c", code], capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def _readable(folders: Iterable[Path]) -> list[Path]:
    """Return Python, its libraries and these folders. A checkout of classbook is no library."""
    libraries = set(map(os.path.abspath, sys.path)) - {os.getcwd(), str(PACKAGE.parent)}
    paths = [*SYSTEM.split(), sys.prefix, sys.base_prefix, site.getusersitepackages(), *libraries]
    paths += os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    return sorted({Path(path) for path in (*paths, *map(str, folders)) if os.path.exists(path)})


def _secrets(private: Iterable[Path]) -> list[Path]:
    """Return the paths to hide, less any that lie inside another.

    An installed classbook is among them, as it lies among the libraries and has solutions in it.
    """
    paths = [*private, PACKAGE, PACKAGE.parent / "__pycache__"]
    secrets = {path.resolve() for path in paths if path.exists()}
    return sorted(path for path in secrets if secrets.isdisjoint(path.parents))


def bubblewrap(folders: Sequence[Path], private: Sequence[Path], scratch: str | None) -> list[str]:
    """Return what goes before the worker's command."""
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--chdir", "/"]
    in_memory = ["/dev", "/"]  # Each of these is a tmpfs, and /dev/shm is part of the first.
    secrets = _secrets(private)
    for path in _readable(folders):
        command += ["--ro-bind", str(path), str(path)]
        for secret in (each for each in secrets if each.is_relative_to(path.resolve())):
            place = str(path / secret.relative_to(path.resolve()))
            if secret.is_dir():
                command += ["--tmpfs", place]
                in_memory.append(place)
            else:
                command += ["--ro-bind", os.devnull, place]
    for path in (HERE, HERE.parent / "checking"):
        command += ["--ro-bind", str(path), str(path)]
    if scratch:
        command += ["--bind", scratch, scratch]
    for place in in_memory:  # This option does not reach the mounts below the one that it names.
        command += ["--remount-ro", place]
    return command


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
            yield str(path), EXECUTE | READ_FILE | (READ_DIR if path.is_dir() else 0)

    rules = [rule for path in _readable(folders) for rule in around(path.resolve())]
    rules += [(path, READ_FILE) for path in KERNELS_OWN.split() if os.path.exists(path)]
    return [*dict(rules).items(), (os.devnull, READ_FILE | WRITE_FILE)]


@contextmanager
def modes_for_other_user(folders: Sequence[Path], private: Sequence[Path]) -> Iterator[None]:
    """During the block, let the other user read Python and these folders, but nothing `private`."""
    before: dict[Path, int] = {}

    def change(path: Path, added: int = 0, removed: int = 0) -> None:
        mode = path.stat().st_mode
        if (wanted := (mode | added) & ~removed) != mode:
            before.setdefault(path, mode)
            path.chmod(wanted)

    try:
        for parent in {parent for path in _readable(folders) for parent in path.resolve().parents}:
            change(parent, added=stat.S_IXOTH)
        for path in (path for folder in folders for path in (folder, *folder.rglob("*"))):
            change(path, added=stat.S_IROTH | stat.S_IXOTH)
        for path in filter(Path.exists, private):
            change(path, removed=stat.S_IRWXG | stat.S_IRWXO)
        yield
    finally:
        for path, mode in before.items():
            path.chmod(mode)


def open_to_checker_alone(folders: Sequence[Path]) -> None:
    """Keep the other user out of these folders, unless it is in the checker's group."""
    for folder in folders:
        os.chown(folder, -1, CHECKERS_GROUP)
        folder.chmod(0o750)


def cover(covers: Mapping[str, str]) -> None:
    """Under bubblewrap, have this process alone see another folder at each of these paths."""
    _call("unshare", NEW_USER_NAMESPACE | NEW_MOUNT_NAMESPACE)
    for path, other in covers.items():
        _call("mount", os.fsencode(other), os.fsencode(path), None, BIND_MOUNT, None)
    _give_up_powers()  # With those of the new namespace, it could take the covers off.


def confine(
    name: str, rules: Sequence[tuple[str, int]], scratch: str | None, groups: Sequence[int] = ()
) -> None:
    """Confine this process and all that it starts, by the method of this name.

    The other user is in these `groups` besides their own.
    """
    _call("prctl", SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if name == LANDLOCK:
        _restrict_files(rules, scratch)
    if name == OTHER_USER:
        _become_nobody(scratch, groups)
    if os.geteuid() == 0:  # Root gives up its powers, and so cannot raise its limits.
        _give_up_powers()
    _call("prctl", SET_DUMPABLE, 1, 0, 0, 0)  # This lets the supervisor measure its memory.
    try:
        _restrict_calls()
    except (OSError, KeyError):
        if name != OTHER_USER:  # A container with no Landlock may well have no seccomp either.
            raise


def _give_up_powers() -> None:
    _call("capset", struct.pack("Ii", CAPABILITIES_VERSION, 0), bytes(24))


def _restrict_files(rules: Sequence[tuple[str, int]], scratch: str | None) -> None:
    version = _call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    everything = 2 ** KINDS_OF_ACCESS.get(version, 15) - 1
    ruleset = _call("syscall", CREATE_RULESET, struct.pack("Q", everything), 8, 0)
    for path, access in [*rules, (scratch, everything)] if scratch else rules:
        with suppress(FileNotFoundError):
            place = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", access, place)
            _call("syscall", ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0)
            os.close(place)
    _call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _become_nobody(scratch: str | None, groups: Sequence[int]) -> None:
    for path in [Path(scratch), *Path(scratch).rglob("*")] if scratch else ():
        # An earlier module of the student's may have left a link to any file here.
        if not path.is_symlink() and (path.is_dir() or path.stat().st_nlink == 1):
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
    os.setgroups(groups)
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def _restrict_calls() -> None:
    program = ctypes.create_string_buffer(PROGRAMS[platform.machine()])
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(program))
    _call("prctl", SET_SECCOMP, SECCOMP_FILTER, header, 0, 0)


def shield() -> None:
    """Keep other processes of this user out of this one's memory and open files."""
    _call("prctl", SET_DUMPABLE, 0, 0, 0, 0)
