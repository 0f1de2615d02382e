"""Rotating w changes no L2 penalty, so many tangled columns can be turned into plain ones.

Start and end times become their sum and their difference. More columns than rows become as many as
the rows, since the best w is a combination of the rows.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import qr

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import fits_in_memory, triangle
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.objective import Objective


def can_rotate(objective: Objective, columns: Array) -> bool:
    """Whether the penalty is L2 alone, and there is room for a few dense copies of the columns."""
    is_ridge = not objective.penalty.l1.any() and objective.penalty.l2[columns + 1].all()
    return bool(is_ridge and fits_in_memory(4 * len(objective.weight), len(columns)))


def rotate(
    objective: Objective, theta: Array, columns: Array
) -> tuple[Objective, Array, Callable[[Array], Array]]:
    """The same problem with these columns rotated, θ in its terms, and the way back."""
    (n_scores, size), design = objective.shape, objective.design
    others, l2 = np.setdiff1d(np.arange(size - 1), columns), objective.penalty.l2[1:size]
    # QR keeps the digits of small entries best if the large ones come first.
    columns = columns[np.argsort(-design.largest()[columns])]
    X, unit = design.columns(columns).whole()[:, 1:], np.sqrt(l2[columns, None])
    weight = objective.row_curvature(theta).sum(axis=0) + 1e-30 * objective.weight
    X -= (centre := np.average(X, 0, weight * design.shrinkage(design.typical_sizes(), 1) ** 2))
    A = np.sqrt(weight[:, None]) * X / unit.T
    Q = qr((triangle(A) if len(A) > len(columns) else A).T, mode="economic", pivoting=True)[0]
    join = sparse.hstack if sparse.issparse(design.X) else np.hstack
    Z = join([design.columns(others).X, X @ (Q / unit)])
    strengths = np.append(l2[others], np.ones(Q.shape[1]))
    turned = Objective(Z, objective.likelihood.y, 0, strengths, objective.weight)

    def back(thetas: Array) -> Array:
        new = thetas.reshape(-1, turned.shape[1])
        old = np.empty((len(new), size))
        old[:, others + 1] = new[:, 1 : len(others) + 1]
        old[:, columns + 1] = new[:, len(others) + 1 :] @ (Q / unit).T
        old[:, 0] = new[:, 0] - old[:, columns + 1] @ centre
        return old.reshape(*thetas.shape[:-1], -1)

    blocks = theta.reshape(n_scores, size)
    w = blocks[:, columns + 1]
    start = np.column_stack([blocks[:, 0] + w @ centre, blocks[:, others + 1], w @ (Q * unit)])
    return in_slabs(turned), start.ravel(), back
