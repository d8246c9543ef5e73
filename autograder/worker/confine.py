"""Confining the workers and their parent on Linux, and proving that it worked.

full   Landlock guards the files, and seccomp the rest.
user   A separate user guards the files, where Landlock is missing; seccomp guards the rest.
none   Only the limits on memory, file size and CPU time.
"""

import ctypes
import errno
import fcntl
import math
import os
import pwd
import resource
import signal
import socket
import sys
import termios
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.worker.setup import SYSTEM_FILES, Setup, library_path

BINDINGS = ("pyseccomp", "py_landlock")  # either may be missing, or fail to load

_PR_SET_PDEATHSIG = 1
_MAX_OPEN_FILES = 256
# The judge limits the memory that is really used. This limit on addresses is only a backstop, and
# leaves room for the stacks of a few hundred threads, which are mostly never touched.
_SPARE_ADDRESSES = 4 * 2**30


_CLONE_THREAD = 0x10000

# The system calls that confined code may make. Every other one fails with EPERM.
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


class Confiner:
    """Built in the parent. It confines that process first, and then each worker further."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._user = pwd.getpwnam(setup.run_as) if setup.run_as else None
        self._libc = ctypes.CDLL(None)
        self._sizes = os.open("/proc/self/statm", os.O_RDONLY)  # /proc is closed to us later
        self._filters: Any = None
        self._files: Any = None
        # The bindings raise all sorts of errors where the kernel or libseccomp falls short.
        with suppress(Exception):
            self._filters = _parent_filter(), _worker_filter()
        with suppress(Exception):
            self._files = _file_rules(setup)
        self.level = self._best_level()

    def confine_parent(self) -> None:
        """Confine this process for good, or raise. It can still fork."""
        if self.level == "full" and self._files is None:
            raise RuntimeError("Landlock is not available")
        if self.level != "none" and self._filters is None:
            raise RuntimeError("libseccomp is not available")
        with suppress(OSError):  # if the machine runs out of memory, the judge must outlive us
            Path("/proc/self/oom_score_adj").write_text("1000")
        _limit(resource.RLIMIT_FSIZE, self._setup.scratch_bytes)
        _limit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
        _limit(resource.RLIMIT_CORE, 0)
        if self.level == "full":
            self._files.apply()
        if self._user:
            os.setgroups([])
            os.setgid(self._user.pw_gid)
            os.setuid(self._user.pw_uid)
        self._libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # setuid clears it, so it comes after
        if self.level != "none":
            self._filters[0].load()

    def confine_worker(self, cpu_seconds: float) -> None:
        """Confine this child of a confined parent for good, or raise."""
        in_use = int(os.pread(self._sizes, 100, 0).split()[0]) * resource.getpagesize()
        os.close(self._sizes)
        _limit(resource.RLIMIT_AS, in_use + self._setup.memory_bytes + _SPARE_ADDRESSES)
        _limit(resource.RLIMIT_CPU, math.ceil(cpu_seconds) + 5)  # in case the judge is stopped
        self._libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if self.level != "none":
            self._filters[1].load()
            self._prove_confined()

    def _best_level(self) -> str:
        """Return the strongest level that holds in a trial process.

        With a separate user, one of them must: otherwise this exits, and says what is wrong.
        """
        for level in ("full", "user") if self._user else ("full",):
            if (pid := os.fork()) == 0:
                self._try(level)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            if status == 0:
                return level
            if status == -signal.SIGKILL:
                sys.exit("The trial of the confinement was killed from outside.")
        if self._user:
            sys.exit(f"Student code cannot run confined as the user {self._user.pw_name}.")
        return "none"

    def _try(self, level: str) -> NoReturn:
        try:
            self.level = level
            secrets = self._secret_files() if self._user else []
            self.confine_parent()
            self.confine_worker(cpu_seconds=10)
            if self._user:
                self._prove_permissions(secrets)
            os._exit(0)
        except Exception as error:
            if self._user:
                print(f"At the level {level!r}: {error}", file=sys.stderr, flush=True)
        finally:
            os._exit(1)

    def _prove_confined(self) -> None:
        attempts: dict[str, Callable[[], object]] = {
            "read the judge's files": lambda: os.open(self._setup.canary, os.O_RDONLY),
            "write the judge's files": lambda: os.open(self._setup.canary, os.O_WRONLY),
            "open a socket": lambda: socket.socket(socket.AF_UNIX),
            "signal its parent": lambda: os.kill(os.getppid(), 0),
            "start a process": lambda: os.fork() or os._exit(0),
        }
        for description, attempt in attempts.items():
            with suppress(PermissionError):
                attempt()
                raise RuntimeError(f"confinement does not hold: the worker can {description}")

    def _secret_files(self) -> list[Path]:
        places = map(Path, self._setup.off_limits)
        return [path for place in places for path in (place, *place.rglob("*")) if path.is_file()]

    def _prove_permissions(self, secrets: list[Path]) -> None:
        """A user's reach depends on the modes of files, which can be too open or too closed."""
        for path in secrets:
            with suppress(PermissionError):
                os.open(path, os.O_RDONLY)
                raise RuntimeError(f"the user can read {path}; take that right away")
        # A sound `import` would fail, and the student would be blamed for it.
        for folder in (*library_path(), *self._setup.library, self._setup.scratch):
            if not folder.endswith(".zip") and not os.access(folder, os.R_OK | os.X_OK):
                raise RuntimeError(f"the user cannot read {folder}, which student code needs")


def _limit(kind: int, value: int) -> None:
    with suppress(ValueError):  # the system's own limit is lower already
        resource.setrlimit(kind, (value, value))


def _file_rules(setup: Setup) -> Any:
    """Return Landlock's rules, ready to `apply()`. Only scratch can be written."""
    from py_landlock import AccessFs, Landlock

    read = AccessFs.READ_FILE | AccessFs.READ_DIR
    write = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    make = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REFER
    remove = AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
    readable = (*SYSTEM_FILES, *library_path(), f"{sys.base_prefix}/lib", *setup.library)
    off_limits = {Path(path).resolve() for path in setup.off_limits}
    around_secrets = {folder for path in off_limits for folder in path.parents}

    def parts_allowed(path: Path) -> Iterator[Path]:
        """Landlock can only allow, so a folder with a secret in it is allowed piece by piece."""
        if path in off_limits:
            return
        if path not in around_secrets:
            yield path
            return
        for child in path.iterdir():
            if not child.is_symlink():
                yield from parts_allowed(child)

    rules = Landlock(strict=False)
    for root in {Path(path).resolve() for path in readable}:
        if root.is_dir():
            rules.add_path_rule(root, access=AccessFs.READ_DIR)
        if root.exists():
            rules.add_path_rule(*parts_allowed(root), access=AccessFs.READ_FILE)
    rules.add_path_rule("/dev/null", access=AccessFs.READ_FILE | write)
    return rules.add_path_rule(setup.scratch, access=read | write | make | remove)


def _parent_filter() -> Any:
    """Return a seccomp filter, ready to `load()`, that lets a process fork but run no program."""
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    allowed = SyscallFilter(ERRNO(errno.EPERM))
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


def _worker_filter() -> Any:
    """Return the filter that takes away what only the parent needs. Threads are still allowed."""
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    denied = SyscallFilter(ALLOW)
    for name in _FOR_THE_PARENT:
        denied.add_rule(ERRNO(errno.EPERM), name)
    denied.add_rule(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
    denied.add_rule(ERRNO(errno.EPERM), "prlimit64", Arg(2, NE, 0))
    return denied
