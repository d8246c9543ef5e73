"""Hidden checks, and fixtures that replace the public ones, go here.

Every public check that uses `rng` already runs again, on data from the seed in hidden.toml.
"""
