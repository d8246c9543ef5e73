"""A small library for neural networks, which you import as `nn`.

A computation is a graph of nodes. Each node holds its result as a numpy array, `node.data`, and
remembers the nodes that it was made from. `gradients` follows those links back from a loss.

Apart from a loss, which is one number, all data is a matrix. A batch has a row for each example.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


class Node:
    """A value in a computation."""

    data: Matrix
    parents: Sequence["Node"] = ()

    def backward(self, gradient: Matrix) -> list[Matrix]:
        """Given the gradient of the loss at this node, return it at each parent: the chain rule."""
        return []

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {format_shape(self.data.shape)}>"


class Constant(Node):
    """Numbers that are not learned, such as inputs, targets and gradients."""

    def __init__(self, data: Any) -> None:
        if isinstance(data, Node):
            raise TypeError(f"nn.Constant takes an array, but {data} is a node already")
        self.data = np.asarray(data, dtype=float)


class Parameter(Node):
    """A matrix that is learned. It starts random, at a scale that suits its shape."""

    def __init__(self, rows: int, columns: int) -> None:
        if not all(isinstance(size, int | np.integer) and size > 0 for size in (rows, columns)):
            raise ValueError(f"nn.Parameter takes two whole numbers above 0, not {rows, columns}")
        limit = np.sqrt(6 / (rows + columns))
        self.data = np.random.uniform(-limit, limit, (rows, columns))

    def update(self, direction: Node, multiplier: float) -> None:
        """Add `multiplier` times `direction` to the numbers."""
        if not isinstance(direction, Node) or isinstance(multiplier, Node):
            raise TypeError("update takes a node first, and a number second")
        if direction.data.shape != self.data.shape:
            raise ValueError(f"{self} cannot be updated by {direction}, which has another shape")
        self.data += multiplier * direction.data
        if not np.isfinite(self.data).all():
            raise FloatingPointError("a weight is no longer finite; try a lower learning rate")


class FunctionNode(Node):
    """A node that is worked out from other nodes."""

    def __init__(self, *parents: Node) -> None:
        self.parents = parents
        for parent in parents:
            if not isinstance(parent, Node):
                kind = type(parent).__name__
                raise TypeError(f"nn.{type(self).__name__} takes only nodes, but got a {kind}")
        self.require(all(parent.data.ndim == 2 for parent in parents), "matrices")

    def require(self, shapes_fit: bool, wanted: str) -> None:
        if not shapes_fit:
            shapes = " and ".join(format_shape(parent.data.shape) for parent in self.parents)
            raise ValueError(f"nn.{type(self).__name__} needs {wanted}, but got {shapes}")


class Linear(FunctionNode):
    """The matrix product of features (batch x n) and weights (n x m). It is batch x m."""

    def __init__(self, features: Node, weights: Node) -> None:
        super().__init__(features, weights)
        self.require(features.data.shape[1] == weights.data.shape[0], "batch x n and n x m")
        self.data = features.data @ weights.data

    def backward(self, gradient: Matrix) -> list[Matrix]:
        features, weights = self.parents
        return [gradient @ weights.data.T, features.data.T @ gradient]


class DotProduct(FunctionNode):
    """The dot product of each row of features (batch x n) with weights (1 x n). It is batch x 1."""

    def __init__(self, features: Node, weights: Node) -> None:
        super().__init__(features, weights)
        self.require(weights.data.shape == (1, features.data.shape[1]), "batch x n and 1 x n")
        self.data = features.data @ weights.data.T

    def backward(self, gradient: Matrix) -> list[Matrix]:
        features, weights = self.parents
        return [gradient @ weights.data, gradient.T @ features.data]


class AddBias(FunctionNode):
    """Features (batch x n), with a bias (1 x n) added to each row."""

    def __init__(self, features: Node, bias: Node) -> None:
        super().__init__(features, bias)
        self.require(bias.data.shape == (1, features.data.shape[1]), "batch x n and 1 x n")
        self.data = features.data + bias.data

    def backward(self, gradient: Matrix) -> list[Matrix]:
        return [gradient, gradient.sum(axis=0, keepdims=True)]


class Add(FunctionNode):
    """The sum of two matrices of the same shape."""

    def __init__(self, a: Node, b: Node) -> None:
        super().__init__(a, b)
        self.require(a.data.shape == b.data.shape, "two matrices of the same shape")
        self.data = a.data + b.data

    def backward(self, gradient: Matrix) -> list[Matrix]:
        return [gradient, gradient]


class ReLU(FunctionNode):
    """A matrix with 0 in place of each negative number."""

    def __init__(self, features: Node) -> None:
        super().__init__(features)
        self.data = np.maximum(features.data, 0)

    def backward(self, gradient: Matrix) -> list[Matrix]:
        return [gradient * (self.data > 0)]


class Loss(FunctionNode):
    """One number that says how far a prediction is from its target."""

    is_used = False  # whether `gradients` has been given it

    def __init__(self, prediction: Node, target: Node) -> None:
        super().__init__(prediction, target)
        self.require(prediction.data.shape == target.data.shape, "two matrices of the same shape")


class SquareLoss(Loss):
    """The mean of (a - b)^2 / 2, over all entries of two matrices of the same shape."""

    def __init__(self, a: Node, b: Node) -> None:
        super().__init__(a, b)
        self._error = a.data - b.data
        self.data = np.mean(self._error**2 / 2)  # type: ignore[assignment]

    def backward(self, gradient: Matrix) -> list[Matrix]:
        slope = gradient * self._error / self._error.size
        return [slope, -slope]


class SoftmaxLoss(Loss):
    """For classifying: the mean cross-entropy of scores and labels, whose rows each add up to 1."""

    def __init__(self, scores: Node, labels: Node) -> None:
        super().__init__(scores, labels)
        if (labels.data < 0).any() or not np.allclose(labels.data.sum(axis=1), 1):
            raise ValueError("nn.SoftmaxLoss is for classifying: its labels must be probabilities")
        shifted = scores.data - scores.data.max(axis=1, keepdims=True)  # so that exp stays small
        self._log_chances = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        self.data = -np.sum(labels.data * self._log_chances) / len(labels.data)

    def backward(self, gradient: Matrix) -> list[Matrix]:
        labels = self.parents[1].data
        share = gradient / len(labels)
        return [share * (np.exp(self._log_chances) - labels), -share * self._log_chances]


def gradients(loss: Node, parameters: Iterable[Node]) -> list[Constant]:
    """Return the gradient of the loss for each parameter, in their order.

    A loss serves only once, because it no longer fits the parameters after they are updated.
    """
    if not isinstance(loss, Loss):
        raise TypeError(f"nn.gradients takes a loss node first, not a {type(loss).__name__}")
    if loss.is_used:
        raise ValueError("this loss has been used; ask for all its gradients in one call")
    loss.is_used = True

    found: dict[Node, Matrix] = {loss: np.ones(())}
    for node in reversed(ancestors(loss)):
        for parent, gradient in zip(node.parents, node.backward(found[node]), strict=True):
            found[parent] = found[parent] + gradient if parent in found else gradient

    results = []
    for parameter in parameters:
        if not isinstance(parameter, Node):
            raise TypeError(
                f"nn.gradients takes a list of nodes, not of {type(parameter).__name__}"
            )
        gradient = found[parameter] if parameter in found else np.zeros_like(parameter.data)
        results.append(Constant(gradient))
    return results


def ancestors(last: Node) -> list[Node]:
    """Return a node and all that it was made from. Each comes after its parents."""
    ordered: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in ordered:
            for parent in node.parents:
                visit(parent)
            ordered[node] = None

    visit(last)
    return list(ordered)


def as_scalar(node: Node) -> float:
    """Return the number in a node that holds only one, such as a loss."""
    return float(node.data.item())


def format_shape(shape: Sequence[int]) -> str:
    return " x ".join(map(str, shape)) or "one number"
