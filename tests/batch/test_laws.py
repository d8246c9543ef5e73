"""No sequence of steps breaks a law. benchmarks/laws.py tries many more."""

import pytest
from support.laws import try_laws
from support.old_faults import FAULTS, put_back


@pytest.mark.parametrize("seed", [0, 1])
def test_the_laws_hold_in_a_messy_term(seed):
    assert try_laws(terms=12, seed=seed)["grades checked"] > 100


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_the_laws_catch_an_old_fault(fault):
    with put_back(fault), pytest.raises(AssertionError, match=r"law|slip day"):
        try_laws(terms=400, seed=0)
