"""Expected values kept as data beside the checks, so that no solution has to ship with them."""

import json
from pathlib import Path
from typing import Any, NoReturn

from autograder.errors import GraderFault
from autograder.files import write_atomically
from autograder.worker import wire

FILE_NAME = "expected.json"


class StoredValues:
    """The expected.json of one folder of checks. It holds only for the seed that made it."""

    def __init__(self, folder: Path, seed: str, *, record: bool) -> None:
        self._path, self._seed, self._record = folder / FILE_NAME, seed, record
        self._values: dict[str, Any] = {}
        if not record and self._path.is_file():
            saved = json.loads(self._path.read_bytes())
            if saved["seed"] == seed:
                self._values = saved["values"]

    def look_up(self, key: str, actual: Any) -> Any:
        """Return the reference's value for `key`. While recording, `actual` is that value."""
        if self._record:
            self._values[key] = wire.to_plain(actual, _not_plain)
        if key not in self._values:
            raise GraderFault(f"{self._path} is out of date; the `generate` command rewrites it.")
        return wire.decoder(_not_plain)(json.dumps(self._values[key]).encode())

    def save(self) -> None:
        if not self._values:
            self._path.unlink(missing_ok=True)
            return
        # One line for each value keeps the file's history readable.
        lines = ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in self._values.items())
        text = f'{{"format": 1, "seed": {json.dumps(self._seed)}, "values": {{\n{lines}\n}}}}\n'
        write_atomically(self._path, text.encode())


def _not_plain(value: object) -> NoReturn:
    raise GraderFault(f"Only plain data can be stored, not {value!r}.")
