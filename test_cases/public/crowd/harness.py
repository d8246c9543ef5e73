"""What runs beside the student's code.

Sparse matrices cannot travel to and from the grader, so they are converted here. The rest lets
question 3 be judged on simple scenes when an earlier function has a mistake.
"""

import inspect

import numpy as np
from scipy import sparse


def constraints(function, *arguments):
    """Call a function for (A, b), and return a sparse A as its shape and entries."""
    answer = function(*arguments)
    if not isinstance(answer, tuple | list) or len(answer) != 2 or not sparse.issparse(answer[0]):
        return answer
    A = answer[0].tocoo()
    return {"shape": A.shape, "rows": A.row, "columns": A.col, "values": A.data}, answer[1]


def project(function, desired, weights, A, b):
    return function(desired, weights, sparse.csr_matrix(A), b)


def contact_pressures(function, A, forces):
    return function(sparse.csr_matrix(A), forces)


def no_rows(positions, *arguments, **keywords):
    return sparse.csr_matrix((0, np.size(positions))), np.empty(0)


def no_pressures(A, forces):
    return np.zeros(A.shape[1] // 2)


def with_longer_reach(function, extra):
    def longer(*arguments, **keywords):
        call = inspect.signature(function).bind(*arguments, **keywords)
        if "reach" in call.arguments:
            call.arguments["reach"] += extra
        return function(*call.args, **call.kwargs)

    return longer


def meet_one_row(desired, weights, A, b):
    """Meet the row that is broken most. That is a projection only for one contact of equals."""
    rows, v, forces = sparse.csr_matrix(A).toarray(), np.ravel(desired), np.zeros(len(b))
    if len(b):
        lengths = np.linalg.norm(rows, axis=1)
        lacks = (b - rows @ v) / lengths
        worst = lacks.argmax()
        forces[worst] = max(lacks[worst], 0) / lengths[worst]
    return (v + forces @ rows).reshape(-1, 2), forces
