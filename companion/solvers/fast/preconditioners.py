"""Rough, cheap stand-ins for the inverse Hessian. They change a solver's speed, not its answer."""

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import factorise
from companion.solvers.conjugate_gradients import Preconditioner
from companion.solvers.fast.blocks import gram_slowness
from companion.solvers.fast.samples import sample_by_curvature
from companion.solvers.fast.slabs import SlabbedObjective
from companion.solvers.objective import Objective

MOST_PARAMETERS = 4000  # beyond this, no Hessian is formed


def hessian_cost(objective: Objective) -> float:
    """Roughly how many gradients could be had in the time that `by_hessian` takes."""
    n, (n_scores, size) = len(objective.weight), objective.shape
    entries = objective.design.X.size
    # Rough timings, in units of one entry of X in a gradient. Only the speed depends on them.
    weighting, factorising, exponentials, python = 1.5, size**3 / 30, 12 * n * n_scores, 3e4
    gram = entries * (weighting + gram_slowness(objective.design)) + factorising + python
    gradient = entries * n_scores**0.5 + exponentials + 3 * python
    n_grams = n_scores if splits_classes(objective) else max(n_scores * (n_scores - 1) / 2, 1)
    return n_grams * gram / gradient


def has_cheap_hessian(objective: Objective) -> bool:
    """Whether the whole Hessian costs no more than a few gradients."""
    return hessian_cost(objective) < 10 and not splits_classes(objective)


def splits_classes(objective: Objective) -> bool:
    """With many classes, the blocks that link one class to another cost more than they help."""
    n_scores, size = objective.shape
    return n_scores > 8 or n_scores * size > max(size, 400)


def by_hessian(
    objective: SlabbedObjective, theta: Array, sample_size: int | None = None
) -> tuple[Preconditioner, Array]:
    """Solve with the Hessian, or with each class's own block of it. This undoes correlation too.

    It comes from all rows, or from a sample of them. Also returned: the columns left out, because
    in these rows they are zero or depend on others.
    """
    (n_scores, size), centre = objective.shape, objective.likelihood.centre

    def blocks_of(slab: Objective) -> Array:
        if splits_classes(objective):
            return np.array([slab.design.gram(c) for c in slab.row_curvature(theta)])
        return slab.hessian(theta)[None]

    rows = sample_by_curvature(objective, theta, sample_size) if sample_size else objective
    blocks = rows.over_slabs(blocks_of)
    # One class can have next to no curvature in a column. Dividing the other classes' rounding
    # errors by that would give a wild step, so it gets a tiny share of theirs.
    floor = 1e-15 * blocks.diagonal(axis1=1, axis2=2).reshape(n_scores, size).max(axis=0)
    ridge = objective.penalty.l2.reshape(n_scores, size) + floor
    for block, extra in zip(blocks, ridge.reshape(len(blocks), -1), strict=True):
        block.flat[:: len(extra) + 1] += extra
    factors = [factorise(block) for block in blocks]
    counts = np.bincount(np.concatenate([f.kept % size for f in factors]), minlength=size)
    left_out = np.flatnonzero(counts[1:] < max(n_scores - 1, 1))
    if n_scores == 1:
        return factors[0].solve, left_out
    inverses = np.array([factor.inverse(len(blocks[0])) for factor in factors])

    def precondition(v: Array) -> Array:
        v = centre(v.reshape(n_scores, size)).reshape(len(blocks), -1, 1)
        return centre((inverses @ v).reshape(n_scores, size)).ravel()

    return precondition, left_out


def by_mean_block(objective: SlabbedObjective, theta: Array) -> Preconditioner:
    """Solve with the mean of the classes' blocks. It undoes correlation at the price of one."""
    block = objective.over_slabs(lambda slab: slab.design.gram(slab.row_curvature(theta).mean(0)))
    block.flat[:: len(block) + 1] += objective.penalty.l2[: len(block)]
    inverse, centre = factorise(block).inverse(len(block)), objective.likelihood.centre
    return lambda v: centre(v.reshape(objective.shape)).dot(inverse).ravel()
