"""Grading a whole class, from the download to the gradebook."""
