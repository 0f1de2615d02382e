"""Small samples of the rows that stand in for all of them. They are drawn with a fixed seed.

Each row is kept with a chance in proportion to its importance. Dividing its weight by that chance
leaves no bias.
"""

from collections.abc import Callable

import numpy as np

from companion.mathematics.arrays import Array
from companion.solvers.objective import Objective
from companion.solvers.slabs import Slab, cut_into_slabs
from companion.solvers.threads import share_out


def sample_by_class(objective: Objective, size: int) -> Objective:
    """About ``size`` rows, shared equally among the classes, so that a rare class is kept whole."""
    rate = size / len(objective.class_shares) / objective.class_shares
    draws, rows, weights = uniform_draws(objective.slabs), [], []
    for slab in objective.slabs:
        kept, weight = keep(slab, rate.take(slab.likelihood.y) * slab.weight, draws)
        rows.append(slab.among_all(kept))
        weights.append(weight)
    return objective.rows(np.concatenate(rows), np.concatenate(weights))


def sum_over_sample(
    objective: Objective, residual: Array, size: int, task: Callable[[Slab], Array]
) -> Array:
    """Estimate the task's sum over the slabs from about ``size`` rows, gathered a slab at a time.

    They are mostly rows near the boundary, since those make up most of the Hessian.
    """
    rate = size / max(sum(slab.curvature(residual).sum() for slab in objective.slabs), 1e-300)
    # Only the rows that are kept need fit the cache, so these slabs can be longer.
    slabs = cut_into_slabs(objective.design, objective.likelihood, objective.weight, size / 4096)
    draws = uniform_draws(slabs)

    def thinned(slab: Slab) -> Slab:
        return slab.subset(*keep(slab, rate * slab.curvature(residual).sum(axis=0), draws))

    return share_out(lambda slab: task(thinned(slab)), slabs)


def uniform_draws(slabs: list[Slab]) -> Array:
    """Enough for one slab. Reusing them in every slab changes no row's chance, and so adds no bias.

    The seed is the number of rows, so that a sample of a sample gets different ones.
    """
    n = sum(len(slab.weight) for slab in slabs)
    return np.random.default_rng(n).random(len(slabs[0].weight))


def keep(slab: Slab, chance: Array, draws: Array) -> tuple[Array, Array]:
    """Which of the slab's rows are kept, and their new weights."""
    kept = (draws[: len(chance)] < chance).nonzero()[0]
    return kept, slab.weight[kept] / np.minimum(chance[kept], 1)
