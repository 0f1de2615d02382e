"""An interior-point method: a start for L1 problems whose signs are too hard to guess.

With a weak penalty and strongly correlated columns, each step of the active-set method is cut short
at some zero. Here the corner of l1·|θ| is rounded off over a width μ, so nothing stops a step, and
μ shrinks as Newton's method catches up. How many Hessians that takes hardly depends on the columns.
"""

import numpy as np

from companion.mathematics.arrays import Array
from companion.solvers.curvature import StoredCurvature
from companion.solvers.fast.preconditioners import MOST_PARAMETERS
from companion.solvers.fast.stack import Stack
from companion.solvers.objective import Objective

GAP = 1e-8  # the share of J that the rounding may still add at the end


def suits_restart(objective: Objective, theta: Array) -> bool:
    """Whether θ is still far from the optimum, and the whole Hessian can be had."""
    if isinstance(objective, Stack) or len(theta) > MOST_PARAMETERS:
        return False
    return objective.optimality(theta) > objective.penalty.l1.max() / 10


def interior_point(objective: Objective) -> Array:
    """A θ near the optimum that has nearly all of its signs and zeros."""
    theta, l1 = objective.null_model(), objective.penalty.l1
    mu, sign = 0.3 * objective.value(theta) / len(theta), np.zeros(len(theta))

    def rounded_value(theta: Array) -> float:
        """J, with each l1·|θ| replaced by the least of s − μ·log(s² − (l1·θ)²) over s."""
        radius = np.hypot(mu, l1 * theta)
        return objective.value(theta) + (radius - mu * np.log(mu + radius) - l1 * abs(theta)).sum()

    for _ in range(60):
        radius = np.hypot(mu, l1 * theta)
        soft_sign = l1 * theta / (mu + radius)  # it goes smoothly from −1 to 1
        # The true curvature has soft_sign here. The last step's forecast of it allows longer steps.
        bend = l1 / (mu + radius) * (1 - sign * l1 * theta / radius)
        gradient, hessian = objective.gradient(theta) + l1 * soft_sign, objective.hessian(theta)
        hessian.flat[:: len(theta) + 1] += l1 * bend
        step = StoredCurvature(hessian, objective.penalty.l2).solve(l1 >= 0, -gradient)
        decrement, level, length = -gradient @ step, rounded_value(theta), 1.0
        while length > 1e-9 and not rounded_value(theta + length * step) <= level:
            length /= 2
        theta, sign = theta + length * step, np.clip(soft_sign + bend * step, -1, 1)
        if length <= 1e-9 or mu * len(theta) < GAP * objective.value(theta):
            break
        if length >= 0.5:
            mu = np.clip(0.3 * decrement / len(theta), mu / 10, mu)
    # A zero's l1·|θ| is now near μ, and any other's near μ/GAP.
    return np.where((l1 * abs(theta) > mu / np.sqrt(GAP)) | (l1 == 0), theta, 0)
