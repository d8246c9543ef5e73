"""What the control and policy labs share: curves over their bands."""

import json

import numpy as np
import pytest

from rlcourse.display.charts import chart_picture
from rlcourse.display.scene import Band, Chart, Series
from rlcourse.display.shapes import Line, Polygon
from rlcourse.labs.control import studies as control
from rlcourse.labs.policy import studies as policy
from rlcourse.labs.studies import Method, Results, Run, smoothed


@pytest.mark.parametrize("lab", [control, policy])
def test_every_method_has_a_band_from_many_more_runs_than_its_figure(lab):
    stored = json.loads(lab.BANDS.read_bytes())["studies"]
    for study in lab.STUDIES:
        assert list(stored[study.name]) == [method.label for method in study.methods]
        assert all(band["runs"] >= 9 * study.runs for band in stored[study.name].values())


def test_smoothing_keeps_the_spike_at_step_11_and_uses_the_last_step():
    spikes = np.isin(np.arange(1, 1001), (11, 1000))
    means = smoothed(spikes.astype(float))
    assert np.flatnonzero(means).tolist() == [10, len(means) - 1]
    assert means[10] == 1


def test_a_collapsed_run_is_counted_but_not_averaged():
    runs = iter([Run([[0]], [-10, -20]), Run([], [], "collapsed"), Run([[0]], [-30, -22])])
    method = Method("mine", lambda lab, rng: next(runs), [(-17, 2), (-12, 1)])
    results = Results(policy.STUDIES[0]._replace(methods=[method]))
    for _ in range(3):
        results.add_run(None, seed=0)
    assert [(score.mean, score.in_band) for score in results.scores()] == [
        (-20, True),
        (-21, False),
    ]
    assert list(results.remarks()) == ["mine, left out of the mean in 3 runs: collapsed (1)"]


def test_what_lies_beyond_a_fixed_axis_is_drawn_on_its_edge():
    def drawn(low):
        band = Band([1, 2], [low, -50], [0, 0], "blue")
        chart = Chart("", [Series("", [low, -20])], bands=[band], y_range=(-100, 0))
        return [s for s in chart_picture(chart).shapes if isinstance(s, Line | Polygon)]

    assert drawn(-5000) == drawn(-100) != drawn(-99)
