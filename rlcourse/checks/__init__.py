"""The kit from which the assignments build their checks. It runs in the judge, never in a worker.

learner.py    the adapter through which the kit talks to any kind of agent
updates.py    checks of an update rule
choices.py    checks of greedy choice, ties and exploration
classic.py    the adapter for agents with the classic API
linear.py     the same for agents that learn weights
functions.py  checks of a function that returns numbers, with no formula in the check
training.py   checks that train an agent for real
answers.py    finding an answer in analysis.py
planning/     checks of agents that plan, and of parameters

The arithmetic of an update or a backup, and its named mistakes, are in `rlcourse.diagnosis`.
"""
