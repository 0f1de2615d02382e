"""Measure how far a fit's probabilities are from the optimum's, where a bound cannot say.

Rounding errors may pile up or cancel. So the scores are found twice: as `predict` finds them, and
with five more digits and one more Newton step.
"""

import numpy as np
from scipy import sparse

from companion.mathematics.arrays import Array, Matrix
from companion.solvers.objective import Objective
from companion.solvers.qr_newton import RootCurvature
from companion.solvers.units import Units

FACTORISED = 200  # parameters: QR covers those with the largest terms, where the errors arise


def measured_error(objective: Objective, units: Units, blocks: Array, pull: Array | float) -> float:
    """The largest error in a probability. ``pull`` is any slope in the scores beyond the loss's."""

    def residual(scores: Array) -> Array:
        return objective.likelihood.loss_and_residual(scores)[1]

    design, penalty = units.undo(objective.design), objective.penalty
    unit = last_leading_bit(np.append(1, design.largest()))
    X = sparse.hstack([np.ones((len(objective.weight), 1)), sparse.csr_array(design.X)]) / unit
    scores, theta = accurate_product(blocks * unit, X.T), units.to_solver(blocks).ravel()
    slope = accurate_product(residual(scores) * objective.weight + pull, X) * unit
    slope[:, 1:] = (slope[:, 1:] - slope[:, :1] * units.centre) * units.factor
    slope = slope.ravel() + penalty.gradient(theta) + penalty.l1 * np.sign(theta)
    largest = np.argsort(-abs(blocks * unit)[:, 1:].max(axis=0))[: FACTORISED // len(blocks)]
    curvature = RootCurvature(objective, theta, np.sort(largest))
    step = curvature.solve((theta != 0) | (penalty.l1 == 0), -slope)
    best = residual(scores + objective.scores(step))
    return float(abs(residual(design.times(blocks)) - best).max())


def accurate_product(A: Array, X: Matrix) -> Array:
    """A @ X, for an X below 2¹⁶. The leading bits multiply and add as whole numbers: exactly."""
    unit, whole = last_leading_bit(abs(A).max()), X.rint()
    leading = np.rint(A / unit) * unit
    return leading @ whole + (A - leading) @ whole + A @ (X - whole)


def last_leading_bit(size: Array) -> Array:
    """The power of two that counts up to ``size`` in 16 bits."""
    return np.ldexp(1.0, np.frexp(size)[1] - 16)
