"""The seccomp filter: the system calls that a student's process may not make.

It takes away sockets, signals and the ways out of the process group, so one kill ends all that the
process started. It also closes the ways to change a file that Landlock does not watch.
"""

import errno
import struct

# From linux/audit.h. Each call below has a list of numbers for each of these machines, in turn.
MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# These are BPF's operations.
LOAD = 0x20
AND = 0x54
IF_EQUAL = 0x15
IF_AT_LEAST = 0x35
RETURN = 0x06
# These are the filter's answers, from linux/seccomp.h.
ALLOW = 0x7FFF0000
ERROR = 0x50000
FIRST_X32_CALL = 2**30  # The x32 interface numbers its calls from here.

# These are masks and values of the calls' arguments. They are the same on both machines.
ALL_BITS = 2**32 - 1
SOCKET_TYPE = 0xF
SOCK_DGRAM = 2  # Only SOCK_STREAM is lower.
F_SETOWN = 8
F_SETOWN_EX = 15
# FIOSETOWN is 0x8901 and SIOCSPGRP is 0x8902. One test takes both by ignoring the two lowest bits,
# and so takes the harmless FIOGETOWN too.
OWNER_IOCTLS = 0x8900
ALL_BUT_TWO_BITS = ALL_BITS - 3
ACCESS_MODE = 3  # These two bits are 0 for O_RDONLY.
O_TRUNC = 0x200
MODE_AND_TRUNC = ACCESS_MODE | O_TRUNC

REFUSED = {
    "socket, io_uring_setup": ([41, 425], [198, 425]),
    "kill, tkill, tgkill, pidfd_send_signal": ([62, 200, 234, 424], [129, 130, 131, 424]),
    "rt_sigqueueinfo, rt_tgsigqueueinfo": ([129, 297], [138, 240]),
    "ptrace, truncate, openat2": ([101, 76, 437], [117, 45, 437]),
    # The supervisor cannot count this memory, and most of it outlives the process.
    "shmget, semget, msgget": ([29, 64, 68], [194, 190, 186]),
    "shmat, mq_open, memfd_create, memfd_secret": ([30, 240, 319, 447], [196, 180, 279, 447]),
}
# These calls do nothing, and report success.
IGNORED = {
    # A child that asks for a group of its own still starts, but stays in the student's group.
    "setsid, setpgid": ([112, 109], [157, 154]),
    # Copying a file sets its mode, times and attributes, and must not fail for that.
    "chmod, chown": ([90, 91, 268, 452, 92, 93, 94, 260], [52, 53, 452, 54, 55]),
    "utime": ([132, 235, 261, 280], [88]),
    "setxattr": ([188, 189, 190, 463], [5, 6, 7, 463]),
    "removexattr": ([197, 198, 199, 466], [14, 15, 16, 466]),
}
# Each entry has a call's numbers, the place of an argument, the bits of it to look at, and the
# test and value by which those bits are refused.
REFUSED_IF = {
    "a socketpair that is no stream": (([53], [199]), 1, SOCKET_TYPE, IF_AT_LEAST, SOCK_DGRAM),
    "another process's prlimit": (([302], [261]), 0, ALL_BITS, IF_AT_LEAST, 1),
    "signals by F_SETOWN": (([72], [25]), 1, ALL_BITS, IF_EQUAL, F_SETOWN),
    "signals by F_SETOWN_EX": (([72], [25]), 1, ALL_BITS, IF_EQUAL, F_SETOWN_EX),
    "signals by FIOSETOWN or SIOCSPGRP": (
        ([16], [29]),
        1,
        ALL_BUT_TWO_BITS,
        IF_EQUAL,
        OWNER_IOCTLS,
    ),
    # Before its third version, Landlock lets O_TRUNC empty a file that is not opened for writing.
    # Access mode 3 opens it for neither reading nor writing, so Landlock checks nothing at all.
    "open with O_RDONLY | O_TRUNC": (([2], []), 1, MODE_AND_TRUNC, IF_EQUAL, O_TRUNC),
    "openat with O_RDONLY | O_TRUNC": (([257], [56]), 2, MODE_AND_TRUNC, IF_EQUAL, O_TRUNC),
    "open with access mode 3": (([2], []), 1, ACCESS_MODE, IF_EQUAL, 3),
    "openat with access mode 3": (([257], [56]), 2, ACCESS_MODE, IF_EQUAL, 3),
}


def _program(machine: str) -> bytes:
    """Return the filter as a BPF program.

    A step is an operation, how far to jump if true and if false, and a constant. Calls in another
    machine's numbering, such as x32's, are refused.
    """
    # LOAD reads a record of the call. Its number is at byte 0, the machine at byte 4, and the
    # arguments from byte 16, with 8 bytes each. An ERROR whose code is 0 reports success.
    column = list(MACHINES).index(machine)
    refuse = (RETURN, 0, 0, ERROR | errno.EPERM)
    ignore = (RETURN, 0, 0, ERROR)
    load_number = (LOAD, 0, 0, 0)
    steps = [(LOAD, 0, 0, 4), (IF_EQUAL, 1, 0, MACHINES[machine]), refuse]
    steps += [load_number, (IF_AT_LEAST, 0, 1, FIRST_X32_CALL), refuse]
    for table, answer in ((REFUSED, refuse), (IGNORED, ignore)):
        for number in (number for numbers in table.values() for number in numbers[column]):
            steps += [(IF_EQUAL, 0, 1, number), answer]
    for numbers, argument, bits, test, value in REFUSED_IF.values():
        for number in numbers[column]:
            steps += [(IF_EQUAL, 0, 5, number), (LOAD, 0, 0, 16 + 8 * argument), (AND, 0, 0, bits)]
            steps += [(test, 0, 1, value), refuse, load_number]
    steps.append((RETURN, 0, 0, ALLOW))
    return b"".join(struct.pack("HBBI", *step) for step in steps)


PROGRAMS = {machine: _program(machine) for machine in MACHINES}
