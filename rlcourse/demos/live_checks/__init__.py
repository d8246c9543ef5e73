"""Checking a student's agent while a demo runs.

learner, updates, choosing   judging a learner
planning                     judging a planner
limits, tally                how much is judged, and the verdict
"""
