"""Expected values kept as data beside the checks, so that no solution has to ship with them."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.errors import GraderFault
from autograder.files import write_atomically
from autograder.worker import wire

FILE_NAME = "expected.json"
ROUNDING = 1e-8  # by this much, the same arithmetic may differ between two machines


class StoredValues:
    """The expected.json of one folder of checks. It holds only for the seed that made it."""

    def __init__(self, folder: Path, seed: str, *, record: bool) -> None:
        self._path, self._seed, self._record = folder / FILE_NAME, seed, record
        self._saved: dict[str, Any] = {}
        self._keys: list[str] = []  # whichever seed they were stored for
        with suppress(FileNotFoundError, ValueError):  # then the values count as out of date
            saved = json.loads(self._path.read_bytes())
            self._keys = list(saved["values"])
            if saved["seed"] == seed:
                self._saved = saved["values"]
        self._values = {} if record else self._saved

    def covers(self, check: str) -> bool:
        """Tell whether values of this check have been stored, or are being stored now."""
        return self._record or any(key.startswith(f"{check}: ") for key in self._keys)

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
        if not self._values:
            self._path.unlink(missing_ok=True)
            return
        if self._values == self._saved:
            return
        # One line for each value keeps the file's history readable.
        lines = ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in self._values.items())
        text = f'{{"format": 1, "seed": {json.dumps(self._seed)}, "values": {{\n{lines}\n}}}}\n'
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
