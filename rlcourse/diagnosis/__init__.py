"""Naming mistakes from plain numbers, for the checks and the demos alike.

td.py           the arithmetic of one temporal-difference update, and its mistakes
weights.py      the same for an agent that learns weights
backup.py       the same for one Bellman backup
maximum.py      the mistakes in finding the largest Q-value
grid_values.py  the optimal values of a Gridworld, from its geometry

These modules hold the handouts' formulas, so graded code can neither import nor read them.
"""
