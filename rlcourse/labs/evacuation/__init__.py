"""The evacuation lab: a crowd leaves a grid, and no two agents ever share a cell."""
