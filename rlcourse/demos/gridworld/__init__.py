"""The Gridworld demo."""
