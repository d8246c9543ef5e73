"""A process that does a lab's jobs with its own copy of the student's file. See cores.py.

It is a fresh interpreter on every system. Pickles pass over its standard input and output.
"""

import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from types import ModuleType
from typing import IO, Any, NamedTuple

from autograder.support.garbage import collect_garbage_rarely
from rlcourse.demos.student_code import StudentCode
from rlcourse.labs.kept_state import StateWatch

MOST_PRINTED = 100_000  # characters that are kept of a chunk; with more, the program does it

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as helper; helper.serve()"
_SEARCH_PATH = list(sys.path)  # as it is before a student's folder joins it


class Report(NamedTuple):
    answers: list[Any]
    printed: list[tuple[str, str]]  # the name of a stream, and a text
    has_kept_state: (
        bool  # the student's files have remembered something, from these or earlier jobs
    )

    def print(self) -> None:
        for stream, text in self.printed:
            getattr(sys, stream).write(text)


def pack(jobs: Sequence[Callable[[], Any]], code: StudentCode) -> bytes:
    """Pickle jobs. A module in them is a student's file, which the helper will load."""

    def by_path(module: ModuleType) -> tuple[Any, ...]:
        return _load, (code, str(module.__file__))

    packed = io.BytesIO()
    pickler = pickle.Pickler(packed)
    pickler.dispatch_table = {ModuleType: by_path}
    pickler.dump((jobs, code))
    return packed.getvalue()


class Helper:
    """The process starts with its first jobs, and ends with the `with` block."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.is_killed = False
        self._lock = Lock()

    def __enter__(self) -> "Helper":
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()
        if self._process:
            with suppress(OSError):
                self._process.communicate()  # which closes the pipes

    def run(self, packed: bytes) -> Report | None:
        """Do packed jobs. Return None if they, or the process, have failed in any way."""
        try:
            process = self._started()
            assert process.stdin and process.stdout
            _send(packed, process.stdin)
            report: Report | None = pickle.load(process.stdout)
        except Exception:
            self.kill()
            return None
        return report

    def kill(self) -> None:
        """End the process. Any thread may call this."""
        with self._lock:
            self.is_killed = True
            if self._process:
                self._process.kill()

    def _started(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self.is_killed:
                raise ChildProcessError
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, *_SEARCH_PATH],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            return self._process


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


# The rest runs in the helper.


class _Recording:
    """What the student's code prints."""

    def __init__(self) -> None:
        self.texts: list[tuple[str, str]] = []
        self.length = 0

    def clear(self) -> None:
        self.texts, self.length = [], 0


class _RecordedStream(io.TextIOBase):
    def __init__(self, name: str, recording: _Recording) -> None:
        self._name, self._recording = name, recording

    def write(self, text: str) -> int:
        self._recording.length += len(text)
        if self._recording.length <= MOST_PRINTED:
            self._recording.texts.append((self._name, text))
        return len(text)


def is_helper() -> bool:
    """Tell whether what is printed here appears only later, which is no use for progress."""
    return isinstance(sys.stderr, _RecordedStream)


def serve() -> None:
    """Answer each chunk of jobs, until the program ends."""
    collect_garbage_rarely()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1):  # so that the student's code cannot disturb the pipes
        os.dup2(nowhere, standard)
    recording, state = _Recording(), StateWatch()
    sys.stdout, sys.stderr = (_RecordedStream(name, recording) for name in ("stdout", "stderr"))
    chunks: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests, chunks), daemon=True).start()
    while True:
        _send(_run(chunks.get(), recording, state), replies)


def _listen(requests: IO[bytes], chunks: "SimpleQueue[bytes]") -> None:
    """End the helper when the program ends, even if that is killed while a job never returns."""
    try:
        while True:
            chunks.put(pickle.load(requests))
    finally:
        os._exit(0)


def _run(packed: bytes, recording: _Recording, state: StateWatch) -> Report | None:
    try:
        jobs, code = pickle.loads(packed)
        recording.clear()  # the program has shown what the file prints as it loads
        state.has_changed(code)
        answers = [job() for job in jobs]
        report = Report(answers, recording.texts, state.has_changed(code))
    except Exception:
        return None
    return report if recording.length <= MOST_PRINTED else None


_loaded: dict[str, ModuleType] = {}


def _load(code: StudentCode, file: str) -> ModuleType:
    if file not in _loaded:
        _loaded[file] = code.load_path(Path(file))
    return _loaded[file]
