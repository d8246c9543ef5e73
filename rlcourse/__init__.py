"""An autograded reinforcement-learning course."""

from autograder.withheld import explain_missing_modules

explain_missing_modules()
