"""The student's network, as the Deep Q checks see it.

Whatever the network computes comes back as a graph of nodes. The judge builds that graph again from
its own `nn`, so it can work out exact gradients for a network of any design.
"""

import random
from dataclasses import dataclass

import numpy as np

from autograder.expect import NO_RETURN, array, is_number, shaped, show
from autograder.failures import Cause, Failure, situation
from rlcourse.classic import nn

HARNESS = "rlcourse.labs.deepq.harness"
STATE_DIM, ACTION_DIM = 53, 5  # as on smallGrid
FUNCTIONS = ("Add", "AddBias", "DotProduct", "Linear", "ReLU", "SoftmaxLoss", "SquareLoss")
MAX_NODES = 500
MAX_PRODUCTS = 50_000_000

CUT = Cause(
    "gradient-cut",
    "A Constant is made from a node's `.data`, so no gradient can flow back through it.",
)


def matrix(rng: random.Random, rows: int, columns: int, size: float = 1.0):
    return np.random.default_rng(rng.getrandbits(64)).uniform(-size, size, (rows, columns))


@dataclass
class Graph:
    last: nn.Node
    parameters: dict[int, nn.Parameter]  # by a number that is the same in every graph

    @property
    def constants(self):
        return [node for node in nn.ancestors(self.last) if isinstance(node, nn.Constant)]

    def expect_made_from(self, output):
        """Fail unless this is a loss whose gradient reaches each Parameter of `output`."""
        if not isinstance(self.last, nn.Loss) or self.parameters.keys() != output.parameters.keys():
            raise Failure(
                "The loss was not made from the Parameters that run uses.",
                cause=CUT if self.parameters.keys() < output.parameters.keys() else "",
            )


class Network:
    def __init__(self, student, model, inspector, sizes=(STATE_DIM, ACTION_DIM)):
        self.student, self.model, self.inspector = student, model, inspector
        self.sizes = sizes
        with situation(f"The grader made DeepQNetwork{sizes}."):
            self.remote = model.DeepQNetwork(*sizes)

    def sibling(self):
        """Return a second network of the same class, as the agent makes."""
        return Network(self.student, self.model, self.inspector, self.sizes)

    def afresh(self, sizes=(STATE_DIM, ACTION_DIM)):
        """Return a network from a new load of the file, so that it shares nothing with this one."""
        return Network(self.student, self.student.load("model"), self.inspector, sizes)

    def attribute(self, name):
        if not self.student.has(self.remote, name):
            raise Failure(f"The network has no attribute `{name}`.")
        return getattr(self.remote, name)

    def rate(self):
        """Return learning_rate without its sign, or None if it is not a number."""
        rate = self.remote.learning_rate if self.student.has(self.remote, "learning_rate") else None
        return abs(rate) if is_number(rate) else None

    def set_rate(self, rate):
        self.student.library(HARNESS).set_rate(self.remote, rate)

    def listed(self):
        """Return the number of each Parameter in self.parameters, and None for anything else."""
        listed = self.attribute("parameters")
        if not isinstance(listed, list | tuple):
            raise Failure(expected="self.parameters is a list", actual=show(listed))
        return shaped(self.inspector.numbers(listed), list[int | None], "self.parameters")

    def states(self, rng, rows=6):
        return matrix(rng, rows, self.sizes[0])

    def run(self, states):
        """Return the graph of the states' Q-values."""
        wanted = (len(states), self.sizes[1])
        with situation(f"The grader called run on states of {nn.format_shape(states.shape)}."):
            graph = self._graph(self.remote.run(self.inspector.constant(states)), "run")
            if (shape := graph.last.data.shape) != wanted:
                is_other_width = len(shape) == 2 and shape[0] == len(states)
                raise Failure(
                    expected=f"Q-values of {nn.format_shape(wanted)}",
                    actual=nn.format_shape(shape),
                    cause=Cause("output-size", "The last layer needs `action_dim` outputs.")
                    if is_other_width
                    else "",
                )
            if not graph.parameters:
                is_worked_out = isinstance(graph.last, nn.Constant) and graph.last.data.any()
                raise Failure(
                    "The Q-values depend on no Parameter, so they cannot be learned.",
                    cause=CUT if is_worked_out else "",
                )
        return graph

    def loss(self, states, targets):
        """Return the graph of the loss."""
        arguments = map(self.inspector.constant, (states, targets))
        graph = self._graph(self.remote.get_loss(*arguments), "get_loss")
        if graph.last.data.shape != ():
            raise Failure(expected="get_loss returns a loss node", actual=repr(graph.last))
        return graph

    def _graph(self, result, method):
        shape = list[tuple[str, list[int], object, int | None]]
        records = shaped(self.inspector.graph(result), shape, "The graph")
        if records:
            return _rebuilt(records)
        cause = NO_RETURN if result is None else ""
        if is_number(result) or isinstance(result, np.ndarray):
            cause = Cause(
                "numbers-for-node", "Return the node itself: its plain numbers have no gradient."
            )
        actual = "an array" if isinstance(result, np.ndarray) else show(result)
        raise Failure(expected=f"{method} returns a node", actual=actual, cause=cause)


def _rebuilt(records):
    nodes, parameters, products = [], {}, 0
    for kind, places, data, number in records:
        try:
            parents = [nodes[place] for place in places]
            products += len(parents[0].data) * parents[-1].data.size if parents else 0
            if len(records) > MAX_NODES or products > MAX_PRODUCTS:
                raise Failure("The network is larger than the handout allows.")
            nodes.append(_node(kind, parents, data))
        except (IndexError, TypeError, ValueError):
            raise Failure("The nodes do not fit together as nn makes them.") from None
        if kind == "Parameter":
            parameters[number] = nodes[-1]
    reported = array(records[-1][2], nodes[-1].data.shape, "The result")
    if not np.allclose(reported, nodes[-1].data):
        raise Failure(
            "The result is not what its nodes compute.",
            cause=Cause(
                "node-data-changed",
                "A node's `.data` is changed by hand, which the gradients know nothing of.",
            ),
        )
    return Graph(nodes[-1], parameters)


def _node(kind, parents, data):
    if kind in FUNCTIONS:
        return getattr(nn, kind)(*parents)
    if kind not in ("Constant", "Parameter"):
        raise Failure("The network has a class of node of its own. Use only those of nn.")
    node = nn.Parameter(1, 1) if kind == "Parameter" else nn.Constant(0)
    node.data = array(data, np.shape(data), f"A {kind}")
    return node
