"""No demo accuses code that the grader accepts: every correct variant of an agent is run."""

import pytest
from support.scenes import COURSE, show

from autograder.authoring.variants import read_variants
from autograder.model.assignment import Assignment
from rlcourse.demos.student_code import class_names

# A living reward makes many errors and Q-values tie, and many of them negative.
DEMOS = {
    "QLearningAgent": ["gridworld -a q -k 6 -r -0.1", "crawler -k 100 --delay 0"],
    "PacmanQAgent": ["pacman -p PacmanQAgent -x 5 -n 6 -m 20 -l smallGrid"],
    "ApproximateQAgent": [
        "pacman -p ApproximateQAgent -a extractor=SimpleExtractor -x 2 -n 3 -m 15 -l smallGrid"
    ],
    "ValueIterationAgent": ["gridworld -a value -i 4 -r -0.1 -k 0"],
    "AsynchronousValueIterationAgent": ["gridworld -a asynchvalue -i 14 -r -0.1 -k 0"],
    "PrioritizedSweepingValueIterationAgent": ["gridworld -a priosweepvalue -i 16 -r -1 -k 0"],
}


def correct_variants():
    for assignment in Assignment.load_all(COURSE):
        for variant in read_variants(assignment).correct:
            file = variant.file or assignment.manifest.files[0]
            classes = class_names(assignment.solutions / file)
            if calls := [call for name in classes for call in DEMOS.get(name, ())]:
                yield pytest.param(assignment, variant, calls, id=variant.name)


@pytest.mark.slow
@pytest.mark.parametrize(("assignment", "variant", "calls"), list(correct_variants()))
def test_a_correct_variant_is_not_accused(assignment, variant, calls, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.breakpointhook", lambda: None)
    variant.write(assignment, tmp_path)
    for call in calls:
        verdict = show(call, tmp_path, most=1).last.verdict
        assert verdict.right is not False, f"{call}: {verdict.title}\n{verdict.text}"
