"""Minimise a quadratic plus an L1 term, with no loop over the parameters.

If we knew which parameters are non-zero at the minimum, and their signs, then the L1 term would be
linear and one linear solve would finish the job. So guess the signs, solve, and mend the guess.
"""

import numpy as np

from companion.mathematics.arrays import Array
from companion.solvers.curvature import Curvature
from companion.solvers.objective import Objective
from companion.solvers.shifts import best_shift, keep_baselines


def minimise_model(
    objective: Objective, theta: Array, hessian: Curvature, patient: bool = False
) -> tuple[Array, bool]:
    """The x that minimises gᵀ(x − θ) + ½(x − θ)ᵀH(x − θ) + Σ l1·|x|, and whether its signs settled.

    Far from the optimum the model is too poor to be worth solving exactly, so the rounds are few.
    A ``patient`` search wakes no zero until the other parameters are at their best.
    """
    x, l1, settled = best_shift(objective, theta), objective.penalty.l1, False
    slope = objective.gradient(theta) + objective.penalty.gradient(x - theta)
    for _ in range(hessian.rounds):
        # A zero wakes up if the slope there is steeper than its penalty can hold.
        waking = keep_baselines(objective, x, (x == 0) & (abs(slope) > l1 * (1 + 1e-9)), slope)
        if patient and not settled:
            waking[:] = False
        if settled and not np.count_nonzero(waking):
            break
        sign = np.sign(x - slope * waking) * (l1 > 0)
        free, pull = (sign != 0) | (l1 == 0), slope + l1 * sign
        move = hessian.solve(free, -pull)
        while np.count_nonzero(backwards := waking & (move * sign < 0)):
            free, waking = free & ~backwards, waking & ~backwards  # they would start the wrong way
            move = hessian.solve(free, -pull)
        if settled and not waking.any():
            break
        crossing = (x + move) * sign < 0
        settled = not np.count_nonzero(crossing)
        if not settled:
            move = stop_at_zero(x, move, crossing, pull, hessian)
        x, slope = x + move, slope + hessian.times(move)
        if patient and settled:
            slope = slope_at_best(x, slope, l1, hessian)
    return x, settled


def slope_at_best(x: Array, slope: Array, l1: Array, hessian: Curvature) -> Array:
    """The slope that is left when the parameters in use are at their best.

    One solve should find it. Beside a huge row, though, a move's rounding errors make slopes far
    steeper than l1, which hide the zeros that should wake. Each further solve removes most of them.
    """
    free, pull = (x != 0) | (l1 == 0), l1 * np.sign(x)
    for _ in range(4):
        if free.all() or (abs(slope + pull) <= 1e-8 * l1)[pull != 0].all():
            break
        slope = slope + hessian.times(hessian.solve(free, -slope - pull))
    return slope


def stop_at_zero(x: Array, move: Array, crossing: Array, pull: Array, hessian: Curvature) -> Array:
    """Shorten a move that would change some signs, and hold those parameters at zero instead."""
    arrival = np.full(len(x), np.inf)
    arrival[crossing] = -x[crossing] / move[crossing]
    # Going as far as the first arrival always helps. Going further lets many leave at once.
    first, length = arrival.min(), 1.0
    safe_gain = (first - first**2 / 2) * (pull @ move)
    while length > max(first, 1e-3):
        held = np.where(arrival <= length, -x, length * move)
        if held @ (pull + hessian.times(held) / 2) < safe_gain:
            return held
        length /= 2
    return np.where(arrival <= first, -x, first * move)
