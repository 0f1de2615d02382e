"""Columns that dwarf the penalty and are nearly dependent, so that a solver may miss a direction.

The search comes after the fit, since only rows that are not yet sure of their class can tell
columns apart. An end time of 0 in a few rows, all of one class, hides a duration as well as ever.
"""

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import factorise, pivoted_cholesky
from companion.models.precision import OUTLIER, safe_mean_square
from companion.solvers.conjugate_gradients import conjugate_gradients
from companion.solvers.design import Design
from companion.solvers.fast.screening import FEW
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.objective import Objective

TANGLED = 1e-6  # the others explain all but this share of such a column's sum of squares
INVOLVED = 1e-5  # a column with a smaller part in a dependence is taken to have none
MOST_COMPARED = 1500  # columns: with more, products with X are cheaper than a matrix of them all


def mean_squares(objective: Objective) -> Array:
    """Of each column of X."""
    return in_slabs(objective).over_slabs(lambda slab: slab.design.gram_diagonal(slab.weight))[1:]


def large_columns(objective: Objective, squares: Array | None) -> Array:
    """The columns whose mean ``squares`` dwarf the penalty. None says that there are none."""
    if squares is None:
        return np.arange(0)
    block, penalty = slice(1, objective.shape[1]), objective.penalty
    return np.flatnonzero(squares > safe_mean_square(penalty.l1[block], penalty.l2[block]))


def drowned_columns(objective: Objective, squares: Array | None) -> Array:
    """The large columns whose ordinary entries are lost beside an outlier."""
    if not len(large := large_columns(objective, squares)) or squares is None:
        return large
    return large[np.sqrt(squares[large]) > OUTLIER * objective.design.typical_sizes()[large]]


def apart_in_a_sample(objective: Objective, theta: Array, squares: Array) -> bool:
    """Whether a few rows are enough to show that the large columns are far from dependent."""
    large = large_columns(objective, squares)
    if not len(large):
        return True
    stride = len(objective.weight) // (64 + 2 * len(large))
    if not stride or len(large) > MOST_COMPARED:
        return False
    weight = objective.weight[::stride]
    sample = objective.rows(slice(None, None, stride), weight / weight.sum())
    design, sizes = sample.design.columns(large), np.sqrt(np.append(1, squares[large]))
    for curvature in sample.row_curvature(theta):
        # The sizes are those of the whole columns, which the sample may not do justice to.
        gram = design.gram(curvature) / sizes / sizes[:, None]
        if len(pivoted_cholesky(gram, TANGLED * max(curvature.sum(), 1e-4))[0].T) < len(gram):
            return False
    return True


def tangled_columns(objective: Objective, theta: Array, squares: Array | None) -> Array:
    """The large columns that are nearly dependent in some class's block of the Hessian at θ."""
    if squares is None or apart_in_a_sample(objective, theta, squares):
        return np.arange(0)
    return search(objective, theta)


def holding_up(objective: Objective, theta: Array) -> Array:
    """The same for an L1 fit that is slow, which columns 100 times smaller can bring about."""
    mild = search(objective, theta, magnified=100, most=MOST_COMPARED)
    return mild if len(mild) <= FEW else search(objective, theta)  # many are not worth the care


def search(objective: Objective, theta: Array, magnified: float = 1, most: int = 2**14) -> Array:
    """Look in all the rows. A column counts as large if it would be so ``magnified``."""
    found = np.arange(0)
    # A zero that the L1 term holds with ease takes no part.
    is_free = (theta != 0) | (abs(objective.gradient(theta)) >= 0.9 * objective.penalty.l1)
    outline = objective.shape[0] * objective.hessian_outline(theta)[1, 1:]
    large = large_columns(objective, magnified**2 * outline)
    for curvature, free in zip(
        objective.row_curvature(theta), is_free.reshape(objective.shape)[:, 1:], strict=True
    ):
        if len(tried := large[free[large]]):
            design = objective.design.columns(tried)
            diagonal = np.zeros(len(outline))
            diagonal[tried] = magnified**2 * design.gram_diagonal(curvature)[1:]
            kept = np.flatnonzero(np.isin(tried, large_columns(objective, diagonal)))
            design = design if len(kept) == len(tried) else design.columns(kept)
            found = np.union1d(found, tried[kept[nearly_dependent(design, curvature, most)]])
    return found


def nearly_dependent(design: Design, weight: Array, most: int) -> Array:
    """The columns that take part in a combination that is nearly 0 in the weighted rows.

    If there are more suspects than ``most``, none is cleared.
    """
    n, d = design.X.shape
    suspects = np.arange(d)
    if d >= n or not d:
        return suspects
    if d > MOST_COMPARED:
        design = design.columns(suspects := not_recovered(design, weight))
    if len(suspects) > most:
        return suspects
    gram = design.gram(weight)
    parts = abs(factorise(gram, TANGLED).null_space(gram)) * np.sqrt(gram.diagonal())[:, None]
    return suspects[(parts[1:] > INVOLVED).any(axis=1)]


def not_recovered(design: Design, weight: Array) -> Array:
    """Try to get random coefficients back from their scores. It fails for dependent columns."""
    sizes = np.sqrt(design.gram_diagonal(weight))

    def product(v: Array) -> Array:
        return design.transpose_times(weight * design.times(v[None] / sizes))[0] / sizes

    v = np.random.default_rng(0).normal(size=len(sizes))
    lost = v - conjugate_gradients(product, product(v), lambda r: r, 1e-7)
    return np.flatnonzero(abs(lost[1:]) > INVOLVED)
