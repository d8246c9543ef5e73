"""Checks of agents that plan.

An agent's values are judged one step at a time, each step on the agent's own values before it.

worlds.py       small random MDPs, in which each difficulty can be left out
planners.py     making agents, and reading their values, and judging one backup of theirs
iterations.py   checks of batch and cyclic value iteration
sweeping.py     following the queue of prioritized sweeping
queries.py      checks of the Q-values and the policy
routes.py       judging a discount, a noise and a living reward by the route that they lead to
"""
