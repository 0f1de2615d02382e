"""How far to go along a step that points downhill."""

from companion.mathematics.arrays import Array
from companion.solvers.objective import Objective

ROUNDING = 1e-12  # a smaller relative change in J may be nothing but rounding error


def promised_decrease(objective: Objective, theta: Array, step: Array) -> float:
    """How much J would fall over the step if the loss were linear.

    For a Newton step this is gᵀH⁻¹g, the squared Newton decrement: about twice J(θ) − min J.
    """
    l1_change = objective.penalty.l1 @ (abs(theta + step) - abs(theta))
    return -float(objective.gradient(theta) @ step + l1_change)


def line_search(objective: Objective, theta: Array, step: Array, promised: float) -> Array:
    """Halve the step until J falls by a small share of what was promised (Armijo's rule)."""
    level, length = objective.value(theta) * (1 + ROUNDING) + objective.blur, 1.0
    while 1e-4 * length * promised > level > 0:  # J cannot fall below 0, so do not even try
        length /= 2
    for _ in range(200):
        candidate = theta + length * step
        if objective.value(candidate) <= level - 1e-4 * length * promised:
            return candidate
        length /= 2
    return theta
