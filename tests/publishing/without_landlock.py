"""Run a command on what looks like a kernel with no Landlock: `without_landlock.py COMMAND...`."""

import errno
import os
import sys

import pyseccomp

LANDLOCK_CALLS = (444, 445, 446)  # the same numbers on every architecture

if __name__ == "__main__":
    kernel = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in LANDLOCK_CALLS:
        kernel.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
    kernel.load()
    os.execvp(sys.argv[1], sys.argv[1:])
