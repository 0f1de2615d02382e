"""Small samples of the rows that stand in for all of them. They are drawn with a fixed seed.

Each row is kept with a chance in proportion to its importance. Dividing its weight by that chance
leaves no bias.
"""

from collections.abc import Callable

import numpy as np

from companion.mathematics.arrays import Array
from companion.solvers.objective import Objective
from companion.solvers.slabs import Slab


def sample_by_class(objective: Objective, size: int) -> Objective:
    """About ``size`` rows, shared equally among the classes, so that a rare class is kept whole."""
    rate = size / len(objective.class_shares) / objective.class_shares
    draws, rows, weights = uniform_draws(objective), [], []
    for slab in objective.slabs:
        kept, weight = keep(slab, rate.take(slab.likelihood.y) * slab.weight, draws)
        rows.append(slab.among_all(kept))
        weights.append(weight)
    return objective.rows(np.concatenate(rows), np.concatenate(weights))


def thin_by_curvature(objective: Objective, theta: Array, size: int) -> Callable[[Slab], Slab]:
    """A function that thins the slabs to about ``size`` rows in all.

    It keeps mostly rows near the boundary, since they make up most of the Hessian.
    """
    residual, draws = objective.at(theta).residual, uniform_draws(objective)
    total = sum(slab.curvature(residual).sum() for slab in objective.slabs)
    rate = size / max(total, 1e-300)
    return lambda slab: slab.subset(*keep(slab, rate * slab.curvature(residual).sum(axis=0), draws))


def uniform_draws(objective: Objective) -> Array:
    """Enough for one slab, since all can use the same. A sample of a sample gets different ones."""
    return np.random.default_rng(len(objective.weight)).random(len(objective.slabs[0].weight))


def keep(slab: Slab, chance: Array, draws: Array) -> tuple[Array, Array]:
    """Which of the slab's rows are kept, and their new weights."""
    kept = (draws[: len(chance)] < chance).nonzero()[0]
    return kept, slab.weight[kept] / np.minimum(chance[kept], 1)
