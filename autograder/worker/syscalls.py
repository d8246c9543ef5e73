"""The system calls that confined code may make. Every other one fails with EPERM.

The workers' parent gets the first filter. A worker inherits that, and adds the second.
"""

import errno
import fcntl
import os
import termios
from typing import Any

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

_CLONE_THREAD = 0x10000

_HARMLESS = (
    # Files. Which ones can be opened is for Landlock, or the worker's own user, to decide.
    "read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 ftruncate pipe pipe2",
    "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat",
    "getdents getdents64 getcwd chdir unlink unlinkat rename renameat renameat2",
    "mkdir mkdirat rmdir fchdir",
    # Memory
    "brk mmap munmap mremap mprotect madvise mbind",
    # Threads and the worker's own signal handlers
    "futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity getcpu",
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group",
    # Time
    "clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep",
    "select pselect6 poll ppoll pause alarm setitimer",
    # Facts about itself
    "getpid getppid gettid getuid geteuid getgid getegid getrusage getrlimit getrandom",
    "uname sysinfo",
)
# Landlock does not guard these, and copying a file or opening a database needs them. They do
# nothing and report success.
_IGNORED = ("chmod", "fchmod", "fchmodat", "utimensat", "flock", "fsync", "fdatasync")
_FOR_THE_PARENT = ("recvmsg", "sendto", "wait4", "prctl", "seccomp")


def parent_filter() -> Any:
    """Return a seccomp filter, ready to `load()`, that lets a process fork but run no program."""
    allowed = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    for name in (*" ".join(_HARMLESS).split(), *_FOR_THE_PARENT):
        allowed.add_rule(ALLOW, name)
    for name in _IGNORED:
        allowed.add_rule(ERRNO(0), name)
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        allowed.add_rule(ERRNO(0), "fcntl", Arg(1, EQ, command))

    # clone3 hides its flags from the worker's filter, so libc is sent back to clone.
    allowed.add_rule(ALLOW, "clone")
    allowed.add_rule(ERRNO(errno.ENOSYS), "clone3")

    # Early Landlock lets a file that is opened only for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allowed.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allowed.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))

    # Other uses of these three reach other processes: F_SETOWN, for one, signals them.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allowed.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX):
        allowed.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    allowed.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    return allowed


def worker_filter() -> Any:
    """Return the filter that takes away what only the parent needs. Threads are still allowed."""
    denied = pyseccomp.SyscallFilter(ALLOW)
    for name in _FOR_THE_PARENT:
        denied.add_rule(ERRNO(errno.EPERM), name)
    denied.add_rule(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
    denied.add_rule(ERRNO(errno.EPERM), "prlimit64", Arg(2, NE, 0))
    return denied
