"""The judge's lines to the fork server and to a workers' parent, which worker/forking.py runs."""

import json
import os
import signal
import socket
import subprocess
from contextlib import suppress
from functools import cached_property
from tempfile import TemporaryFile
from typing import Any

from autograder.model.results import Confinement
from autograder.sandbox.machine import MachineTrouble
from autograder.sandbox.processes import read_log, start_python
from autograder.worker.setup import Imports, Setup

ANSWER_SECONDS = 300


class ForkServer:
    """Starts parents. Any fork of the process that made it can use it too."""

    def __init__(self, imports: Imports) -> None:
        self.log = TemporaryFile(buffering=0)  # noqa: SIM115 (closed by close)
        self._socket, theirs = _new_line()
        with theirs:
            self._process = start_python(
                imports,
                cwd="/",
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=self.log,
                start_new_session=True,  # Ctrl-C is for the judge alone
            )

    def start_parent(self, log: int) -> socket.socket:
        """Return the line to a new parent, without waiting until that has started."""
        ours, theirs = _new_line()
        with theirs:
            _send(self._socket, ["fork"], theirs.fileno(), log)
        return ours

    def wait_for(self, parent: int) -> int:
        """Return a parent's exit status. The system kills it if the server is lost."""
        ours, theirs = _new_line()
        with ours:
            with theirs:
                _send(self._socket, ["wait", parent], theirs.fileno())
            answer = _receive(ours)
        return json.loads(answer)[0] if answer else -signal.SIGKILL

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._socket.close()
        self.log.close()


class Parent:
    """Starts the workers of one submission."""

    def __init__(self, server: ForkServer, setup: Setup) -> None:
        self._server = server
        self.log = TemporaryFile(buffering=0)  # noqa: SIM115 (closed by close)
        self.socket = server.start_parent(self.log.fileno())
        self._greeting: tuple[int, Confinement] | None = None
        _send(self.socket, setup)

    @property
    def pid(self) -> int:
        return self._wait_until_ready()[0]

    @property
    def confinement(self) -> Confinement:
        return self._wait_until_ready()[1]

    def ask(self, command: list[Any], *streams: int) -> Any:
        self.tell(command, *streams)
        return self.hear()

    def tell(self, command: list[Any], *streams: int) -> None:
        self._wait_until_ready()
        _send(self.socket, command, *streams)

    def hear(self) -> Any:
        if message := _receive(self.socket):
            return json.loads(message)
        logs = read_log(self._server.log) + read_log(self.log)
        raise MachineTrouble(f"The workers' parent process has ended.\n{logs}")

    def has_crashed(self) -> bool:
        """Tell whether it has ended by itself. Ask only when it has answered or hung up."""
        return not self.socket.recv(1, socket.MSG_PEEK) and self._exit_status != -signal.SIGKILL

    def close(self) -> None:
        """End it, with its workers. One that is not ready yet has none, and ends by itself."""
        with self.socket, self.log:
            if self._greeting:
                with suppress(ProcessLookupError):
                    os.killpg(self.pid, signal.SIGKILL)
                _ = self._exit_status

    @cached_property
    def _exit_status(self) -> int:
        return self._server.wait_for(self.pid)

    def _wait_until_ready(self) -> tuple[int, Confinement]:
        if self._greeting is None:
            self._greeting = tuple(self.hear())
        return self._greeting


def _new_line() -> tuple[socket.socket, socket.socket]:
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    ours.settimeout(ANSWER_SECONDS)
    return ours, theirs


def _send(line: socket.socket, message: object, *streams: int) -> None:
    with suppress(ConnectionError):  # then no answer will come
        socket.send_fds(line, [json.dumps(message).encode()], streams)


def _receive(line: socket.socket) -> bytes:
    """Return a message, or nothing if the other side is lost."""
    with suppress(ConnectionError, TimeoutError):
        return line.recv(1024)
    return b""
