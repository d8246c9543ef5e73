"""Deadlines, the penalty for late work, and slip days."""
