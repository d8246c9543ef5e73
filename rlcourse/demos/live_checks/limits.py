"""How much of a student's work a demo checks. A run that checks nothing imports no more."""

from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rlcourse.demos.live_checks.learner import UpdateCheck

# How many of a student's updates are checked. Checking one takes longer than making it.
CHECKED_IF_SHOWN, CHECKED_IF_NOT = 100_000, 2000


def most_checked(options: Namespace, shown: bool) -> int:
    """Return how many updates to check. A run with -q spends no time on that."""
    if shown:
        return CHECKED_IF_SHOWN
    return 0 if options.display == "none" else CHECKED_IF_NOT


def check_updates(
    agent: Any, options: Namespace, shown: bool
) -> "AbstractContextManager[UpdateCheck | None]":
    """Check a learner's updates during a `with` block, which ends by printing the verdict."""
    limit = most_checked(options, shown)
    provided = type(agent).__module__.startswith("rlcourse.")
    if not limit or provided or not hasattr(agent, "observeTransition"):
        return nullcontext()
    from rlcourse.demos.live_checks.learner import (
        UpdateCheck,  # a quiet run starts faster without it
    )

    return UpdateCheck(agent, limit)
