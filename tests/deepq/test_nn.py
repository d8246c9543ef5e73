"""The library `nn`, against formulas and finite differences."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlcourse.classic import nn

SIZES = st.integers(1, 4)


@settings(max_examples=25)
@given(st.integers(0, 999), SIZES, SIZES, SIZES, st.sampled_from([0, 1]))
def test_gradients_agree_with_finite_differences(seed, batch, n, m, which):
    np.random.seed(seed)
    x, labels = nn.Constant(np.random.randn(batch, n)), nn.Constant(np.eye(m)[[0] * batch])
    parameters = w, b, v, u = [nn.Parameter(*s) for s in ((n, m), (1, m), (1, m), (n, 1))]

    def loss():
        hidden = nn.ReLU(nn.AddBias(nn.Linear(x, w), b))
        scores = nn.Add(nn.Add(hidden, hidden), nn.Linear(x, w))
        square = nn.SquareLoss(nn.DotProduct(scores, v), nn.Linear(x, u))
        return (nn.SoftmaxLoss(scores, labels), square)[which]

    for parameter, gradient in zip(parameters, nn.gradients(loss(), parameters), strict=True):
        for place in np.ndindex(parameter.data.shape):
            before = nn.as_scalar(loss())
            parameter.data[place] += 1e-7
            slope = (nn.as_scalar(loss()) - before) / 1e-7
            parameter.data[place] -= 1e-7
            assert gradient.data[place] == pytest.approx(slope, abs=1e-4, rel=1e-4)


def test_the_square_loss_is_half_the_mean_over_all_entries():
    loss = nn.SquareLoss(nn.Constant([[1, 2], [3, 4]]), nn.Constant([[1, 0], [3, 0]]))
    assert nn.as_scalar(loss) == (4 + 16) / 2 / 4


def test_a_parameter_starts_at_the_classic_scale():
    np.random.seed(0)
    data = nn.Parameter(100, 500).data
    assert (data.min(), data.max()) == pytest.approx((-0.1, 0.1), rel=1e-3)


def test_update_adds_the_product():
    parameter = nn.Parameter(1, 2)
    before = parameter.data.copy()
    parameter.update(nn.Constant([[1, -2]]), -0.5)
    assert parameter.data - before == pytest.approx(np.array([[-0.5, 1]]))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda w: nn.Linear(w, w), "needs batch x n and n x m, but got 2 x 3 and 2 x 3"),
        (lambda w: nn.ReLU(w.data), "takes only nodes, but got a ndarray"),
        (lambda w: nn.ReLU(nn.Constant([1, 2])), "needs matrices, but got 2"),
        (lambda w: nn.Constant(w), "is a node already"),
        (lambda w: nn.Parameter(2, 1.5), "two whole numbers"),
        (lambda w: nn.gradients(w, [w]), "takes a loss node first"),
        (lambda w: nn.gradients(nn.SquareLoss(w, w), [[w]]), "a list of nodes, not of list"),
        (lambda w: w.update(nn.Constant([[1]]), 1), "has another shape"),
        (lambda w: w.update(w, float("nan")), "try a lower learning rate"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    with pytest.raises((TypeError, ValueError, FloatingPointError), match=message):
        mistake(nn.Parameter(2, 3))
