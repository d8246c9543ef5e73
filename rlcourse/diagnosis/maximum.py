"""The mistakes in finding the largest Q-value, which learners and planners make alike."""

from autograder.failures import Cause

HIGH_START = Cause(
    "high-start",
    "The code fails on low values. Most often, the search for the largest value starts from a"
    " number that is too high.",
)
WORST_ACTION = Cause("worst-action", "This is the action with the smallest Q-value.")
ALWAYS_FIRST_ACTION = Cause("always-first-action", "The first action is always chosen.")
ALWAYS_LAST_ACTION = Cause("always-last-action", "The last action is always chosen.")
