"""stubs.json: the fingerprints of the stubs as last written, which tell a stub from real work."""

import hashlib
from collections.abc import Mapping
from typing import Literal

import msgspec

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.results import write_json

FILE_NAME = "stubs.json"


class Ledger(msgspec.Struct, frozen=True):
    format: Literal[1] = 1
    stubs: dict[str, str] = {}

    def is_stub(self, name: str, text: str) -> bool:
        return _fingerprint(text) == self.stubs.get(name)


def read_ledger(assignment: Assignment) -> Ledger:
    path = assignment.public / FILE_NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=Ledger) if path.is_file() else Ledger()
    except msgspec.MsgspecError as error:
        raise UsageError(f"{path} is damaged, so restore it or delete it: {error}") from None


def write_ledger(assignment: Assignment, stubs: Mapping[str, str]) -> None:
    ledger = Ledger(stubs={name: _fingerprint(text) for name, text in stubs.items()})
    write_json(assignment.public / FILE_NAME, ledger)


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
