"""Hessians for proximal Newton that are kept for as long as they serve."""

from companion.mathematics.arrays import Array
from companion.solvers.curvature import (
    MOST_STORED,
    Curvature,
    Hessians,
    ImplicitCurvature,
    StoredCurvature,
)
from companion.solvers.fast.preconditioners import MOST_PARAMETERS, hessian_cost
from companion.solvers.fast.stack import KNOT_GAP, Stack, StackedCurvature
from companion.solvers.objective import Objective


class LazyHessians(Hessians):
    """Hands out the last Hessian again, for as long as the steps that it gives shrink quickly.

    ``needs_matrix`` says that conjugate gradients have proved dearer than a matrix.
    """

    def __init__(self, needs_matrix: bool = False) -> None:
        self.needs_matrix = needs_matrix
        self.stored: Curvature | None = None
        self.slowest_rate, self.most_products, self.gap = 0.0, 0.0, KNOT_GAP

    def emptied(self) -> "LazyHessians":
        """For other columns: no Hessian carries over, but the lesson about products does."""
        return LazyHessians(self.needs_matrix)

    def near(self, objective: Objective, theta: Array) -> Curvature:
        """The stored Hessian if there is one, or else that at θ."""
        if isinstance(self.stored, StoredCurvature):
            self.stored.set_l2(objective.penalty.l2)
        if self.stored is None or isinstance(self.stored, ImplicitCurvature):
            self.stored = self.renewed(objective, theta)
        else:
            self.stored.is_exact = False
            self.is_old = True
        return self.stored

    def renewed(self, objective: Objective, theta: Array) -> Curvature:
        """A matrix, a stack of them, or products: whichever is quickest."""
        self.is_old = False
        if isinstance(objective, Stack):
            # If these do not serve, the next ones will have their knots closer together.
            self.slowest_rate, gap, self.gap = 0.12, self.gap, self.gap / 2
            return StackedCurvature(objective, theta, gap)
        cost = hessian_cost(objective)
        self.slowest_rate = min(0.04 * cost, 0.3)  # the dearer a new one, the more we put up with
        is_dear = len(theta) > MOST_STORED or (len(theta) > 300 and cost > 60)
        if len(theta) > MOST_PARAMETERS or (is_dear and not self.needs_matrix):
            self.most_products = 3 * cost
            return ImplicitCurvature(objective, theta)
        return StoredCurvature(objective.hessian(theta), objective.penalty.l2)

    def review(self, decrements: list[float]) -> None:
        """Drop the Hessian if the latest steps show that it is out of date, or soon will be."""
        if isinstance(self.stored, ImplicitCurvature):
            self.needs_matrix |= self.stored.n_products > self.most_products
        is_long = decrements[-1] > self.slowest_rate**2  # a long step changes the curvature
        is_slow = len(decrements) > 1 and decrements[-1] > self.slowest_rate**2 * decrements[-2]
        if is_long or (is_slow and self.is_old):
            self.stored = None
