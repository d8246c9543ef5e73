"""The sparse solver beside QuantEcon's DiscreteDP, and alone on a million states.

    python -m pip install quantecon
    python benchmarks/bellman.py [--side 300] [--large 1000]

The world is an open floor with noise 0.2 and discount 0.99. Both get the same sparse arrays and
must come within 1e-6 of V*. Our time includes ordering the states. QuantEcon's leaves out building
its model and compiling its loops, and it gets the loosest stopping rule that is accurate enough.
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from rlcourse.solvers.floor_mdp import floor_mdp, open_floor
from rlcourse.solvers.mdp import FiniteMDP, Values
from rlcourse.solvers.mdp_planning import q_values, solve

SLIP, DISCOUNT, ACCURACY = 0.1, 0.99, 1e-6
EPSILONS = (1e-3, 1e-4, 1e-5, 2e-6, 1e-6)  # QuantEcon's stopping rules, the loosest first
EVALUATION_SWEEPS = (10, 20, 50, 100)
ROUNDS = 3


def timed(work: Callable[[], Values]) -> tuple[float, Values]:
    start = time.process_time()
    values = work()
    return time.process_time() - start, values


def error_bound(mdp: FiniteMDP, values: Values) -> float:
    """Bound the distance to V* by the Bellman equation, whoever computed the values."""
    return float(np.abs(q_values(mdp, values).max(axis=1) - values).max() / (1 - mdp.discount))


def peer_model(mdp: FiniteMDP) -> Any:
    """QuantEcon wants rows that sum to 1, so a terminal state leads to itself."""
    from quantecon.markov import DiscreteDP

    pairs = np.arange(mdp.rewards.size)
    states, actions = np.divmod(pairs, mdp.n_actions)
    ends = mdp.endings().ravel() > 0.5
    loops = sparse.csr_array(
        (np.ones(ends.sum()), (pairs[ends], states[ends])), mdp.transitions.shape
    )
    rows = sparse.csr_matrix(mdp.transitions + loops)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return DiscreteDP(mdp.rewards.ravel(), rows, mdp.discount, states, actions)


def peer_methods(mdp: FiniteMDP, exact: Values) -> dict[str, Callable[[], Values]]:
    """Return each of QuantEcon's iterative methods, tuned to be just accurate enough."""
    model = peer_model(mdp)

    def run(**options: Any) -> Values:
        values: Values = model.solve(max_iter=100_000, **options).v
        return values

    settings: dict[str, dict[str, Any]] = {"value iteration": {"method": "vi"}}
    settings |= {f"modified PI, k={k}": {"method": "mpi", "k": k} for k in EVALUATION_SWEEPS}
    methods: dict[str, Callable[[], Values]] = {}
    for name, options in settings.items():
        tuned = (partial(run, epsilon=epsilon, **options) for epsilon in EPSILONS)
        methods[f"QuantEcon {name}"] = next(m for m in tuned if abs(m() - exact).max() <= ACCURACY)
    return methods


def side_by_side(side: int) -> None:
    mdp = floor_mdp(open_floor(side), SLIP, DISCOUNT)
    exact = solve(mdp, 1e-10).values
    print(f"{side}x{side}: V*(0, 0) = {exact[0]:.6f}, to within {error_bound(mdp, exact):.0e}")
    methods = {"rlcourse solve": lambda: solve(mdp, ACCURACY).values, **peer_methods(mdp, exact)}
    rounds = [{name: timed(method) for name, method in methods.items()} for _ in range(ROUNDS)]
    seconds = {name: min(each[name][0] for each in rounds) for name in methods}
    for name, (_, values) in rounds[0].items():
        print(f"  {name:<32}{seconds[name]:6.2f} s   error {abs(values - exact).max():.0e}")
    ours = seconds.pop("rlcourse solve")
    print(f"  {min(seconds.values()) / ours:.2f} times as fast as QuantEcon's best")


def alone(side: int) -> None:
    mdp = floor_mdp(open_floor(side), SLIP, DISCOUNT)
    seconds, values = timed(lambda: solve(mdp, ACCURACY).values)
    unit = 1e6 if sys.platform == "darwin" else 1e3
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    print(
        f"{side}x{side}: {seconds:.1f} s, error below {error_bound(mdp, values):.0e},"
        f" peak memory {megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--side", type=int, default=300, help="0 leaves out the comparison")
    parser.add_argument("--large", type=int, default=1000, help="0 leaves out the large grid")
    options = parser.parse_args()
    if options.large and options.side:  # in a process of its own, so that the peak is its own
        command = [sys.executable, __file__, "--side=0", f"--large={options.large}"]
        subprocess.run(command, check=True)
    elif options.large:
        alone(options.large)
    if options.side:
        side_by_side(options.side)


if __name__ == "__main__":
    main()
