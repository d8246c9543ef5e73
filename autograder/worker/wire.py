"""The plain data that passes between judge and worker: length-prefixed JSON, never pickle.

Numbers, strings, lists, tuples, sets, dicts and numeric arrays travel by value. Any other object
stays where it is and travels as a reference.
"""

import base64
import json
import numbers
import sys
from collections.abc import Callable, Iterable
from typing import IO, Any

Refer = Callable[[Any], Any]

SCALARS = (str, int, float, type(None))

_HEADER_BYTES = 4
_COLLECTIONS = {"tuple": tuple, "frozenset": frozenset, "set": set}


class TooLarge(ValueError):
    """A message passes the size limit."""


def dumps(value: Any, refer: Refer) -> bytes:
    """Encode a value. `refer` gives the reference for an object that is not plain data."""
    return json.dumps(to_plain(value, refer)).encode()


def decoder(resolve: Refer) -> Callable[[bytes], Any]:
    """Return the inverse of `dumps`. `resolve` gives the object that a reference stands for."""

    def revive(tagged: dict[str, Any]) -> Any:
        ((tag, content),) = tagged.items()
        if tag == "ref":
            return resolve(content)
        if tag == "array":
            return _to_array(*content)
        return dict(content) if tag == "dict" else _COLLECTIONS[tag](content)

    decode = json.JSONDecoder(object_hook=revive).decode
    return lambda data: decode(data.decode())


def frame(data: bytes) -> bytes:
    return len(data).to_bytes(_HEADER_BYTES, "big") + data


def send(stream: IO[bytes], data: bytes) -> None:
    stream.write(frame(data))
    stream.flush()


def receive(stream: IO[bytes], limit: float = float("inf")) -> bytes:
    """Read one message, or raise EOFError if the other side has gone."""
    header = stream.read(_HEADER_BYTES)
    size = int.from_bytes(header, "big")
    if size > limit:
        raise TooLarge
    data = stream.read(size)
    if len(header) < _HEADER_BYTES or len(data) < size:
        raise EOFError
    return data


def to_plain(value: Any, refer: Refer) -> Any:
    if isinstance(value, SCALARS):
        return value
    if isinstance(value, list):
        return _plain_items(value, refer)
    if isinstance(value, dict):
        return {"dict": [_plain_items(pair, refer) for pair in value.items()]}
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {tag: _plain_items(value, refer)}
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        if value.ndim == 0 or value.dtype.kind not in "biuf":
            return to_plain(float(value) if value.dtype.kind == "f" else value.tolist(), refer)
        return {"array": [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]}
    # As Decimal. The first test spares a slow one for each class that a student's file makes anew.
    is_number = hasattr(type(value), "__float__") and isinstance(value, numbers.Number)
    if is_number and not isinstance(value, complex):
        return float(value)
    return {"ref": refer(value)}


def _plain_items(items: Iterable[Any], refer: Refer) -> list[Any]:
    return [item if isinstance(item, SCALARS) else to_plain(item, refer) for item in items]


def _to_array(dtype: str, shape: list[int], content: str) -> Any:
    import numpy as np

    if np.dtype(dtype).kind not in "biuf":
        raise ValueError("only arrays of numbers travel")
    return np.frombuffer(base64.b64decode(content), dtype).reshape(shape).copy()
