"""Sparse matrices cannot travel to and from the grader, so they are converted here."""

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
