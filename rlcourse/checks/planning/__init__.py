"""Checks of agents that plan. None of them holds a planner for an MDP.

An agent's values are judged one step at a time, each step on the agent's own values before it.

backup.py     the arithmetic of one backup, and the named mistakes; plain numbers only
worlds.py     small MDPs, in which each difficulty can be left out
planners.py   asking an agent for values, Q-values and a policy, and judging them
sweeping.py   following the queue of prioritized sweeping
routes.py     judging a discount, a noise and a living reward by the route that they lead to
"""
