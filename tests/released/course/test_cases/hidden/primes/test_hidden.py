"""The hidden checks: public ones again, whose `rng` now draws from the seed in hidden.toml."""

from test_public import test_mean_of_any_list, test_spread_of_any_list
