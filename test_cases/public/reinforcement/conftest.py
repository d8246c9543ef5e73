"""What the planning checks ask for by name.

A mistake costs points once. After its check has failed, the worlds leave out what it trips on.
"""

import pytest
from difficulties import WORKAROUNDS

from rlcourse.checks.planning.planners import Planners
from rlcourse.checks.planning.worlds import Worlds

FILE = "valueIterationAgents"


@pytest.fixture
def batch(student):
    return Planners(student, FILE, "ValueIterationAgent")


@pytest.fixture
def cyclic(student):
    return Planners(student, FILE, "AsynchronousValueIterationAgent")


@pytest.fixture
def sweeping(student):
    return Planners(student, FILE, "PrioritizedSweepingValueIterationAgent")


@pytest.fixture
def worlds(passed, failure_of):
    """The hardest kind of world that the first checks found no fault in."""
    failure = failure_of("backup_rule")
    return Worlds(
        noisy=passed("uncertain_outcomes"),
        loops=passed("batch_iterations"),
        slack=0.0 if passed("exact_values") else 0.05,
        **WORKAROUNDS.get(failure and failure.cause, {}),
    )
