"""A course that lasts: its own folder, and one term after another."""
