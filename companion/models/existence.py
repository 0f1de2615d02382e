"""Does the maximum-likelihood estimate exist? Usually the Hessian can tell."""

from dataclasses import dataclass

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import (
    SMALL_PIVOT,
    Cholesky,
    factorise,
    factorise_root,
    fits_in_memory,
)
from companion.solvers import Objective
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.qr_newton import hessian_root


@dataclass(frozen=True)
class Information:
    """At θ: the Hessian (less softmax's baseline class), its factor, Newton's step and the loss."""

    hessian: Array
    factor: Cholesky
    step: Array
    loss: float

    @property
    def is_singular(self) -> bool:
        return self.factor.rank < len(self.hessian)

    @property
    def is_shaky(self) -> bool:
        """Whether rounding may hide a direction. A column of zeros has nothing to hide."""
        pivots = self.factor.lower.diagonal() ** 2
        return bool((pivots > SMALL_PIVOT).sum() < np.count_nonzero(self.hessian.diagonal()))


def information_at(objective: Objective, theta: Array, by_qr: bool = False) -> Information | None:
    """None if the Hessian is over the memory limit, or far larger than the rows can fill."""
    size, block = objective.shape[1], objective.identified
    if size > max(len(objective.weight), 500) or not fits_in_memory(len(theta), len(theta)):
        return None
    hessian, step = objective.hessian(theta)[block, block], np.zeros_like(theta)
    factor = (
        factorise_root(hessian_root(objective, theta)[:, block]) if by_qr else factorise(hessian)
    )
    step[block] = -factor.solve(objective.gradient(theta)[block])
    return Information(hessian, factor, step, objective.loss(theta))


def proves_existence(objective: Objective, theta: Array, information: Information) -> bool:
    """A cheap certificate that the data are not separated, from a θ near the optimum.

    The estimate exists exactly when some positive weights make the rows' pulls t·x cancel. At θ
    the weights |p − y| leave the gradient over. Changing each by p(1 − p)·Δz, where Δz is the
    change of score in a Newton step, cancels that too, and they stay positive while |Δz| < 1.
    On separated data every Newton step moves some score by at least 1.
    """

    def largest_change(slab: Objective) -> float:
        counts = slab.residual(theta) != 0  # a row that is certain to be right has no pull
        return float((np.abs(slab.scores(information.step)) * counts).max())

    if in_slabs(objective).over_slabs(largest_change, max) > 0.1:
        return False
    if not information.is_singular:
        return True
    # The step says nothing about directions without curvature. They must change no score at all.
    flat, mixture = information.factor.null_space(information.hessian), np.zeros_like(theta)
    mixture[objective.identified] = flat @ np.random.default_rng(0).uniform(1, 2, flat.shape[1])
    return bool(np.abs(objective.scores(mixture)).max() < 1e-3)
