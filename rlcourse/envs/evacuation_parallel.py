"""The public name of the evacuation lab's PettingZoo environment."""

from pkgutil import resolve_name

# By name, as Gymnasium finds the other environments: the labs import this package.
ParallelEvacuationEnv = resolve_name("rlcourse.labs.evacuation.parallel_env:ParallelEvacuationEnv")
