"""The reference agents with one thing changed."""

from support.lab_runs import edited_solution

UPDATE = "self.qValues[state, action] = old + self.alpha * (target - old)"
TABLE = "self.qValues: dict[tuple[State, Action], float] = {}"
NO_DISCOUNT = (
    "reward + self.discount * self.getValue(nextState)\n",
    "reward + self.getValue(nextState)\n",
)


def altered_agent(folder, old, new):
    """Write the altered qlearningAgents.py into `folder`, and return that."""
    return edited_solution(folder, "qlearningAgents.py", old, new)


def altered_planner(folder, old, new):
    """The same for valueIterationAgents.py."""
    return edited_solution(folder, "reinforcement/valueIterationAgents.py", old, new)
