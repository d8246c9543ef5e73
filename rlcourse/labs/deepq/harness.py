"""The part of the Deep Q checks that runs beside your network. It knows no expected value."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Real
from typing import Any

import numpy as np

from rlcourse.classic import nn

# A node as plain data: its class, where its parents stand in the list, its data if it has no
# parents or is the last, and its number if it is a Parameter.
Record = tuple[str, list[int], Any, int | None]


class Inspector:
    """Describes nodes to the judge. A Parameter has the same number wherever it turns up."""

    def __init__(self) -> None:
        self._numbers: dict[nn.Node, int] = {}

    def constant(self, data: nn.Matrix) -> nn.Constant:
        return nn.Constant(data.copy())

    def number(self, node: object) -> int | None:
        if not isinstance(node, nn.Parameter):
            return None
        return self._numbers.setdefault(node, len(self._numbers))

    def numbers(self, nodes: list[object]) -> list[int | None]:
        return [self.number(node) for node in nodes]

    def graph(self, last: object) -> list[Record]:
        """Describe a node and all that it was made from. Anything else gives an empty list."""
        nodes = nn.ancestors(last) if isinstance(last, nn.Node) else []
        records = []
        for node in nodes:
            kind = next(cls for cls in type(node).__mro__ if cls.__module__ == nn.__name__)
            parents = [nodes.index(parent) for parent in node.parents]
            data = node.data if node is last or not parents else None
            records.append((kind.__name__, parents, data, self.number(node)))
        return records

    def step(self, network: Any, states: nn.Matrix, targets: nn.Matrix) -> list[int | None]:
        """Call gradient_update. Return each Parameter that it updated, with None for each loss."""
        seen: list[object] = []
        with _watching(nn.Parameter, "update", seen), _watching(nn.Loss, "__init__", seen):
            network.gradient_update(self.constant(states), self.constant(targets))
        return self.numbers(seen)


@contextmanager
def _watching(cls: type, method: str, seen: list[object]) -> Iterator[None]:
    """Note each object whose method is called."""
    original = getattr(cls, method)

    def noting(self: object, *args: Any, **keywords: Any) -> Any:
        seen.append(self)
        return original(self, *args, **keywords)

    setattr(cls, method, noting)
    try:
        yield
    finally:
        setattr(cls, method, original)


def set_rate(network: Any, rate: float) -> None:
    """Replace the learning rate. Some keep theirs as a negative number, so its sign stays."""
    own = getattr(network, "learning_rate", None)
    with suppress(AttributeError):  # a property may have no setter
        network.learning_rate = -rate if isinstance(own, Real) and own < 0 else rate


def train(network: Any, states: nn.Matrix, targets: nn.Matrix, steps: int, enough: float) -> None:
    """Train as the Pacman agent does, until the mean squared error is small enough."""
    for _ in range(steps):
        predictions = network.run(nn.Constant(states.copy())).data
        errors = targets - predictions
        if np.mean(errors**2) < enough:
            return
        near_targets = predictions + errors.clip(-1, 1)
        network.gradient_update(nn.Constant(states.copy()), nn.Constant(near_targets))
