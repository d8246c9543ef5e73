"""A crowd leaves a grid, one move a step, and no two agents ever share a cell."""
