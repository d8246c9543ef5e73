"""Stored values: what the solution gave to the checks that ask for it."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.judge.job import Job
from autograder.model.assignment import STORED_VALUES, read_values
from autograder.support.errors import GraderFault
from autograder.support.files import write_atomically
from autograder.worker import wire

PUBLIC_SEED = "public"
ROUNDING = 1e-8  # by this much, the same arithmetic may differ between two machines


class StoredValues:
    """The expected.json of one folder of checks. It holds only for the seed that made it."""

    def __init__(self, text: str, seed: str, folder: Path, *, record: bool = False) -> None:
        self._path, self.seed, self._record = folder / STORED_VALUES, seed, record
        self._saved: dict[str, Any] = {}
        self.checks: set[str] = set()  # that have values, whichever seed those were stored for
        with suppress(ValueError):  # then the values count as out of date
            saved = json.loads(text)
            self.checks = {key.partition(": ")[0] for key in saved["values"]}
            if saved["seed"] == seed:
                self._saved = saved["values"]
        self._values = {} if record else self._saved

    @classmethod
    def of(cls, job: Job, *, hidden: bool) -> "StoredValues":
        """Return the values of a job's public checks, or of its hidden ones."""
        assignment = job.assignment
        if not hidden:
            text = read_values(assignment.public)
            return cls(text, PUBLIC_SEED, assignment.public, record=job.record)
        folder = Path(job.record_in) if job.record_in else assignment.hidden
        return cls(assignment.hidden_values(), assignment.hidden_seed(), folder, record=job.records)

    @property
    def are_current(self) -> bool:
        return bool(self._saved)

    def covers(self, check: str) -> bool:
        """Tell whether values of this check have been stored, or are being stored now."""
        return self._record or check.partition(": ")[0] in self.checks

    def look_up(self, check: str, label: str, actual: Any) -> Any:
        """Return what the reference gave at this point. While recording, that is `actual`."""
        key = f"{check}: {label}"
        if self._record:
            new = wire.to_plain(actual, _not_plain)
            is_current = key in self._saved and _agree(_decode(self._saved[key]), _decode(new))
            self._values[key] = self._saved[key] if is_current else new
        if key not in self._values:
            raise GraderFault(f"{self._path} is out of date; the `generate` command rewrites it.")
        return _decode(self._values[key])

    def save(self) -> None:
        if not self._record:
            return
        if not self._values:
            self._path.unlink(missing_ok=True)
            return
        if self._values == self._saved:
            return
        # One line for each value keeps the file's history readable.
        lines = ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in self._values.items())
        text = f'{{"format": 1, "seed": {json.dumps(self.seed)}, "values": {{\n{lines}\n}}}}\n'
        write_atomically(self._path, text.encode())


def _decode(plain: Any) -> Any:
    return wire.decoder(_not_plain)(json.dumps(plain).encode())


def _agree(old: Any, new: Any) -> bool:
    """Tell whether two values differ by no more than rounding."""
    if type(old) is not type(new):
        return False
    if hasattr(old, "tolist"):  # a numpy array
        return bool(old.dtype == new.dtype) and _agree(old.tolist(), new.tolist())
    if isinstance(old, dict):
        return _agree(list(old.items()), list(new.items()))
    if isinstance(old, list | tuple):
        return len(old) == len(new) and all(map(_agree, old, new))
    if isinstance(old, float):
        return math.isclose(old, new, rel_tol=ROUNDING, abs_tol=ROUNDING)
    return bool(old == new)


def _not_plain(value: object) -> NoReturn:
    raise GraderFault(f"Only plain data can be stored, not {value!r}.")
