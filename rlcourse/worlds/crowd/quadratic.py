"""Solving a sparse quadratic program, with the interior-point solver PIQP."""

from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np
import piqp
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[np.float64]


class SolverFailed(RuntimeError):
    """The solver found no answer. The message says why."""


class Infeasible(SolverFailed):
    """No point meets all the constraints."""


def solve_qp(P: Any, q: Array, A: Any, b: Array, tolerance: float = 1e-10) -> tuple[Array, Array]:
    """Minimise  x @ P @ x / 2 + q @ x  subject to  A @ x >= b.

    P and A are sparse or dense matrices, and A may have no rows. `tolerance` is how far from the
    minimum, as a share of it, the objective may end.

    Return x, and one multiplier for each row of A. The multipliers are 0 or more, and satisfy
    P @ x + q = A.T @ multipliers.
    """
    P, A = _by_columns(P), _by_columns(A)
    A.sum_duplicates()
    q, b = np.asarray(q, dtype=float), np.asarray(b, dtype=float)
    if (P.shape, q.shape, A.shape, b.ndim) != ((q.size, q.size), (q.size,), (b.size, q.size), 1):
        raise ValueError(
            "P, q, A and b need the shapes (n, n), (n,), (m, n) and (m,),"
            f" not {P.shape}, {q.shape}, {A.shape} and {b.shape}"
        )
    if not np.isfinite(np.concatenate([P.data, q, A.data, b])).all():
        raise SolverFailed("the problem holds NaN or infinity")

    # Rows of length 1 give the solver's tolerances one meaning, however the caller scaled them.
    lengths = np.sqrt(np.bincount(A.indices, A.data**2, len(b)))
    lengths[lengths == 0] = 1
    A.data = A.data / lengths[A.indices]

    solver = piqp.SparseSolver()
    solver.settings.kkt_solver = piqp.KKTSolver.sparse_ldlt_ineq_cond
    solver.settings.preconditioner_iter = 0
    solver.settings.eps_abs = 1e-8
    solver.settings.eps_duality_gap_abs = 1e-10
    solver.settings.eps_duality_gap_rel = tolerance
    solver.setup(P, q, None, None, A, b / lengths, None)
    status = solver.solve()
    if status == piqp.PIQP_PRIMAL_INFEASIBLE:
        raise Infeasible("the constraints contradict each other")
    if status != piqp.PIQP_SOLVED:
        raise SolverFailed(f"the solver ended with {status.name}")
    return np.array(solver.result.x), solver.result.z_l / lengths


def _by_columns(matrix: Any) -> Any:
    """Return a new CSC matrix of floats.

    Making a scipy matrix takes as long as solving a small problem, so this makes as few as it can.
    """
    if sparse.issparse(matrix) and matrix.dtype == float:
        if matrix.format == "csr":
            return matrix.tocsc()
        rows, columns = matrix.shape[0], matrix.shape[-1]
        if matrix.format == "dia" and matrix.offsets.tolist() == [0] and rows == columns:
            diagonal = copy(_identity(rows))
            diagonal.data = matrix.diagonal().copy()
            return diagonal
    return sparse.csc_matrix(matrix, dtype=float)


@lru_cache(maxsize=256)
def _identity(size: int) -> Any:
    return sparse.identity(size, format="csc")
