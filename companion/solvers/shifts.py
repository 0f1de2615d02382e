"""Softmax cannot see a shift common to a column's classes, so the penalty alone must choose it.

Along such a shift the loss is flat and the L1 term is not. A Newton step there would be endless.
Cut short at the first zero, it would gain nothing anywhere else. So steps leave the shift alone.
"""

import numpy as np

from companion.mathematics.arrays import Array
from companion.solvers.objective import Objective


def best_shift(objective: Objective, theta: Array) -> Array:
    """Shift each column's classes together, to the least penalty."""
    if objective.likelihood.n_classes == 2:
        return theta
    (K, size), blocks = objective.shape, theta.reshape(objective.shape)
    l1, l2 = objective.penalty.l1[:size], objective.penalty.l2[:size]
    # With i of the weights below it, the best shift is their mean + (l1/l2)·(K − 2i)/K. The one
    # that bears this out, or else a weight itself, is in the middle of all these candidates.
    levels = blocks.mean(axis=0) + np.outer(np.arange(-K, K + 1, 2) / K, l1 / (l2 + 1e-200))
    return (blocks - np.sort(np.vstack([blocks, levels]), axis=0)[K]).ravel()


def keep_baselines(objective: Objective, theta: Array, waking: Array, slope: Array) -> Array:
    """The zeros that may wake. Where none would be left in a column, the least steep must stay."""
    if objective.likelihood.n_classes == 2:
        return waking
    theta, waking, slope, l1 = (
        values.reshape(objective.shape) for values in (theta, waking, slope, objective.penalty.l1)
    )
    is_full = ((waking | (theta != 0)) & (l1 > 0)).all(axis=0)
    is_least = np.arange(len(theta))[:, None] == np.where(waking, abs(slope), np.inf).argmin(axis=0)
    return (waking & ~(is_full & is_least)).ravel()
