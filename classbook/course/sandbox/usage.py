"""What a student's processes use between them.

The kernel's own limits are for one process, and leave out shared memory. Limits on a group need
root. So the supervisor measures the group in /proc. On macOS, which has none, it finds nothing.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

MAX_PROCESSES = 64
MAX_WRITTEN_BYTES = 2**28  # The scratch folder holds the named shared memory, and may be in RAM.
MAX_WRITTEN_FILES = 10_000
CLOCK_TICKS = os.sysconf("SC_CLK_TCK")
PROC = Path("/proc")


class Usage:
    """The use of one process group, which was forked from this process, and of its folder.

    The group takes turns with its checker, so it is not waiting while the checker runs.
    """

    def __init__(self, leader: int, checker: int, folder: Path, memory_mb: float) -> None:
        self.leader = leader
        self.checker = checker
        self.folder = folder
        self.memory_mb = memory_mb
        self.files_before, self.bytes_before = _folder_size(folder)

    def has_ended(self) -> bool:
        """Say whether the group's leader has died."""
        return _stat(self.leader)[:1] == ["Z"]

    def states(self) -> set[str]:
        """Return the processes' states, such as R for one that runs or is ready to."""
        return {state for pid in (*self._members(), self.checker) for state in _stat(pid)[:1]}

    def cpu_seconds(self) -> float:
        """Return the CPU time of the group's processes, and of those that they have waited for."""
        # These fields are utime, stime, cutime and cstime; see `man 5 proc`.
        ticks = [int(field) for pid in self._members() for field in _stat(pid)[11:15]]
        return sum(ticks) / CLOCK_TICKS

    def excess(self) -> str:
        """Return the limit that the group has passed, in a sentence, or ""."""
        members = self._members()
        if len(members) > MAX_PROCESSES:
            return f"The code starts more than {MAX_PROCESSES} processes, which is the limit."
        if self._uses_too_much_memory(members):
            return f"The code asks for more memory than the limit allows, {self.memory_mb:g} MB."
        files, size = _folder_size(self.folder)
        if files - self.files_before > MAX_WRITTEN_FILES:
            return f"The code writes more than {MAX_WRITTEN_FILES:,} files, which is the limit."
        if size - self.bytes_before > MAX_WRITTEN_BYTES:
            return f"The code writes more than {MAX_WRITTEN_BYTES >> 20} MB, which is the limit."
        return ""

    def _members(self) -> list[int]:
        members = []
        for name in os.listdir(PROC) if PROC.exists() else ():
            with suppress(ProcessLookupError, PermissionError):
                if name.isdigit() and os.getpgid(int(name)) == self.leader:
                    members.append(int(name))
        return members

    def _uses_too_much_memory(self, members: list[int]) -> bool:
        """Compare what the group adds to this process's memory with the limit.

        Forks share most of their pages. The resident size counts a page in each process that has
        it, and is quick to read. The proportional size divides it among them, and is slow.
        """
        allowed = _resident_mb(os.getpid()) + self.memory_mb
        if sum(map(_resident_mb, members)) <= allowed:
            return False
        return sum(map(_proportional_mb, [os.getpid(), *members])) > allowed


def _stat(pid: int) -> list[str]:
    """Return the fields of a process's stat file that follow its name, from its state on."""
    return _read(pid, "stat").rpartition(")")[2].split()


def _resident_mb(pid: int) -> float:
    return _sum_mb(_read(pid, "status"), "RssAnon|RssShmem|VmSwap")


def _proportional_mb(pid: int) -> float:
    """A process that hides its proportional size is charged its resident size."""
    return _sum_mb(_read(pid, "smaps_rollup"), "Pss_Anon|Pss_Shmem|SwapPss") or _resident_mb(pid)


def _sum_mb(text: str, names: str) -> float:
    return sum(map(int, re.findall(rf"(?m)^(?:{names}):\s+(\d+) kB", text))) / 1024


def _read(pid: int, name: str) -> str:
    try:
        return (PROC / str(pid) / name).read_text("latin-1")
    except OSError:  # The process may have ended just now.
        return ""


def _folder_size(folder: Path) -> tuple[int, int]:
    """Return the number of entries under a folder, and the bytes that they take."""
    entries = 0
    size = 0
    with suppress(RecursionError):
        for parent, folders, files in os.walk(folder):
            entries += len(folders) + len(files)
            for name in files:
                with suppress(OSError):
                    size += 512 * os.lstat(os.path.join(parent, name)).st_blocks
    return entries, size
