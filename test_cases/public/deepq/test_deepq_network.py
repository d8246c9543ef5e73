"""The network's settings, its shapes, and what it is built from."""

import numpy as np
from networks import CUT

from autograder.expect import is_number, show
from autograder.failures import Cause, Failure, StudentError, situation
from autograder.prerequisites import needs
from rlcourse.classic import nn

MOST = {"batch_size": 10_000, "numTrainingGames": 1_000_000}


def test_network_can_be_made(network):
    """DeepQNetwork(state_dim, action_dim) makes a network."""


@needs("network_can_be_made")
def test_training_settings(network):
    """The network has a learning rate, a batch size and a number of training games."""
    rate = network.attribute("learning_rate")
    if not is_number(rate) or rate == 0:
        raise Failure(expected="learning_rate is a number, and not 0", actual=show(rate))
    for name, most in MOST.items():
        value = network.attribute(name)
        if type(value) is not int or not 1 <= value <= most:
            actual = repr(value) if is_number(value) else show(value)
            raise Failure(expected=f"{name} is an int from 1 to {most:,}", actual=actual)


@needs("network_can_be_made")
def test_q_value_for_each_action(network, rng):
    """run gives a row for each state, and a column for each action."""
    for rows in (1, rng.randint(2, 4), rng.randint(6, 8)):
        states = network.states(rng, rows)
        graph = network.run(states)
        others = network.run(network.states(rng, rows))
        inputs = zip(graph.constants, others.constants, strict=False)
        if all(np.array_equal(first.data, second.data) for first, second in inputs):
            raise Failure("The Q-values do not depend on the states.")


@needs("q_value_for_each_action")
def test_any_number_of_inputs(network, rng):
    """The network's sizes follow state_dim and action_dim."""
    sizes = (rng.randint(60, 90), rng.randint(6, 9))
    other = network.afresh(sizes)
    cause = Cause(
        "fixed-layer-size",
        "A size is written as a number, in place of `state_dim` or `action_dim`.",
    )
    with situation(f"The grader made DeepQNetwork{sizes}.", cause, explains=StudentError):
        other.run(other.states(rng))


@needs("q_value_for_each_action")
def test_weights_are_kept(network, rng):
    """run uses the same weights every time, and changes nothing."""
    states = network.states(rng)
    first, second = network.run(states), network.run(states)
    story = "The grader called run twice on the same states."
    if first.parameters.keys() != second.parameters.keys():
        raise Failure(
            f"{story} The second call used other Parameters.",
            cause=Cause(
                "parameter-made-in-run",
                "A Parameter is made in `run`, so what it learns is lost. Make it in `__init__`.",
            ),
        )
    if not np.allclose(first.last.data, second.last.data):
        raise Failure(story, expected="the same Q-values", actual="other Q-values")


@needs("weights_are_kept")
def test_parameters_are_listed(network, rng):
    """self.parameters lists each Parameter that run uses, once."""
    graph, numbers = network.run(network.states(rng)), network.listed()
    for place, number in enumerate(numbers):
        entry = f"self.parameters[{place}]"
        if number is None:
            raise Failure(f"{entry} is not a Parameter. The list must hold nothing else.")
        if number in numbers[:place]:
            raise Failure(f"{entry} is in the list twice.")
        if number not in graph.parameters:
            cause = CUT if len(graph.constants) == 1 and _starts_midway(graph, network) else ""
            raise Failure(f"The result of run was not made from {entry}.", cause=cause)
    for number, parameter in graph.parameters.items():
        if number not in numbers:
            raise Failure(f"run uses a {parameter} that is not in self.parameters.")


def _starts_midway(graph, network):
    return graph.constants[0].data.shape[1] != network.sizes[0]


@needs("q_value_for_each_action")
def test_networks_are_separate(network, rng):
    """Each network has Parameters of its own."""
    states, other = network.states(rng), network.sibling()
    story = "The grader made two networks, as the agent does."
    with situation(story):
        shared = network.run(states).parameters.keys() & other.run(states).parameters.keys()
    if shared:
        raise Failure(
            f"{story} They use the same Parameter.",
            cause=Cause(
                "networks-share-weights",
                "The weights belong to the class or the module, and not to `self`.",
            ),
        )


@needs("q_value_for_each_action")
def test_q_values_of_either_sign(network, rng):
    """A Q-value can be negative."""
    if _is_never_negative(network.run(network.states(rng)).last):
        raise Failure(
            "No Q-value can be below 0, but a step into a ghost is worth about -10.",
            cause=Cause("relu-on-output", "There is a ReLU after the last layer."),
        )


def _is_never_negative(node):
    if isinstance(node, nn.Add):
        return all(map(_is_never_negative, node.parents))
    return isinstance(node, nn.ReLU)


@needs("q_value_for_each_action")
def test_has_a_hidden_layer(network, rng):
    """There is a ReLU between two layers."""
    last = network.run(network.states(rng)).last
    for layer in filter(_is_layer, nn.ancestors(last)):
        for node in nn.ancestors(layer):
            if isinstance(node, nn.ReLU) and any(map(_is_layer, nn.ancestors(node))):
                return
    layers = sum(map(_is_layer, nn.ancestors(last)))
    raise Failure(
        f"The graph of run has {layers} Linear, and no ReLU between two of them.",
        cause=Cause("no-relu", "Layers with no ReLU between them compute no more than one.")
        if layers > 1
        else "",
    )


@needs("q_value_for_each_action", after=["parameters_are_listed"])
def test_layers_have_biases(network, rng, passed):
    """Each layer has a bias."""
    graph = network.run(network.states(rng))
    unused = 0 if passed("parameters_are_listed") else _count_unused(network, graph)
    ends = [node.parents[0] for node in nn.ancestors(graph.last) if isinstance(node, nn.ReLU)]
    without_bias = []
    for nodes in map(_since_last_relu, [*ends, graph.last]):
        if not any(map(_adds_bias, nodes)):
            without_bias += filter(_is_layer, nodes)
    # A bias that is listed and never added has cost points already.
    if len(set(without_bias)) > unused:
        raise Failure(
            f"The layer with the weights {without_bias[0].parents[1]} adds no Parameter.",
            expected="x · W + b",
            actual="x · W",
            cause=Cause(
                "no-bias", "A layer needs `nn.AddBias` after `nn.Linear`, before any ReLU."
            ),
        )


def _count_unused(network, graph):
    try:
        return len(set(network.listed()) - {None, *graph.parameters})
    except Failure:
        return 0


def _since_last_relu(last):
    """Return the nodes that make one linear function, for which one bias is enough."""
    nodes = [last]
    for node in nodes:
        if not isinstance(node, nn.ReLU):
            nodes += [parent for parent in node.parents if parent not in nodes]
    return nodes


def _adds_bias(node):
    if isinstance(node, nn.AddBias):
        return any(isinstance(each, nn.Parameter) for each in nn.ancestors(node.parents[1]))
    # The weights of an input that is always 1 are a bias too.
    return _is_layer(node) and (node.parents[0].data == 1).all(axis=0).any()


def _is_layer(node):
    return isinstance(node, nn.Linear) and isinstance(node.parents[1], nn.Parameter)
