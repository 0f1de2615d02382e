"""When to stop."""

from itertools import pairwise
from math import log, sqrt

import numpy as np

from companion.mathematics.arrays import Array
from companion.solvers.line_search import line_search
from companion.solvers.objective import Objective

NO_DIGITS_LEFT = 1e-17  # a smaller relative fall in J is lost to rounding
FASTEST_RATE = 0.03  # never count on one step to leave less of the error than this
TINY = 1e-300  # stands in for 0 under a logarithm or a division


def is_flat(objective: Objective, theta: Array, tol: float) -> bool:
    """The rule of the first-order solvers: no slope is steeper than tol·J.

    It depends on the units of the columns, so the estimators standardise them for these solvers.
    """
    return objective.optimality(theta) <= tol * objective.value(theta)


def gap_bound(objective: Objective, theta: Array) -> float:
    """A bound on (J(θ) − min J) / J(θ), since in w, J curves at least as much as its L2 term."""
    l2, gradient = objective.penalty.l2, objective.gradient(theta)
    return float(np.sum(gradient[l2 > 0] ** 2 / l2[l2 > 0])) / 2 / objective.value(theta)


class NewtonRule:
    """The rule of the Newton-like solvers: is this step the last that matters?

    Neither of its two tests depends on units. The decrement says that J is nearly at its minimum.
    That is not enough, for J is a mean, and can settle while a few rows (a rare category, say) are
    still fitted badly. So every row's margin must also be right to about ``tol``.
    """

    def __init__(self, objective: Objective, tol: float) -> None:
        self.objective, self.tol = objective, tol
        self.decrements: list[float] = []
        self.goal = self.floor = 0.0

    def final_point(
        self, theta: Array, step: Array, decrement: float, exact: bool = False
    ) -> Array | None:
        """Where to stop, or None to go on. An ``exact`` step used the true Hessian at θ."""
        value = self.objective.value(theta)
        # With no penalty, on separated data, J and the decrement shrink together for ever. So the
        # floor then stays where the first value of J put it.
        if not self.decrements or value > self.objective.loss(theta):
            self.floor = NO_DIGITS_LEFT * value + self.objective.blur**2
        self.decrements.append(max(decrement, TINY))
        if decrement <= self.floor:
            return line_search(self.objective, theta, step, decrement)
        tol = self.tol / self.share_left()
        # An exact step leaves an error of about its own square: here, tol/9. With fewer rows than
        # parameters, though, the rows' margins do not show all of the step.
        if exact and len(theta) <= len(self.objective.weight):
            tol = max(tol, sqrt(self.tol) / 3)
        # The decrement is a mean square of the rows' changes, about 1/20 of the worst row's.
        self.goal = tol**2 * value / 20
        if decrement > self.goal or not self.objective.moves_no_margin(theta, step, tol):
            return None
        return theta + step

    def share_left(self) -> float:
        """The error that will be left after the latest step, as a share of that step."""
        # One lucky step proves little, so take the worse of the last two rates.
        rate = sqrt(max((b / a for a, b in pairwise(self.decrements[-3:])), default=1))
        # If steps keep shrinking at this rate, those still to come add up to rate / (1 − rate).
        return max(rate / max(1 - rate, 0.1), FASTEST_RATE)

    def needs_more_than(self, steps: float) -> bool:
        """Whether, at the recent pace, the goal is more than this many steps away."""
        taken = len(self.decrements)
        if taken <= max(2, steps / 4):  # too early to tell
            return False
        pace = log(self.decrements[-1 - taken // 2] / self.decrements[-1]) / (taken // 2)
        return log(self.decrements[-1] / max(self.goal, self.floor, TINY)) > steps * pace
