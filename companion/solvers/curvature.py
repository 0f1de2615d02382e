"""The Hessian of a few columns, for the active-set method: as a matrix, or only as products."""

import numpy as np
from scipy.linalg import lapack

from companion.mathematics.arrays import Array
from companion.solvers.newton_cg import conjugate_gradients
from companion.solvers.objective import Objective
from companion.solvers.preconditioners import hessian_cost
from companion.solvers.stack import KNOT_GAP, Stack


class StoredCurvature:
    """A matrix. It serves for several steps, and so does its last factorisation."""

    rounds = 2  # of the active-set method, for each step

    def __init__(self, matrix: Array, l2: Array) -> None:
        self.matrix, self.l2, self.factorised = matrix, l2, b""

    def set_l2(self, l2: Array) -> None:
        if (l2 != self.l2).any():
            self.matrix.flat[:: len(l2) + 1] += l2 - self.l2
            self.l2, self.factorised = l2, b""

    def times(self, v: Array) -> Array:
        return self.matrix.dot(v)

    def solve(self, free: Array, b: Array) -> Array:
        """Solve Hx = b for the free parameters, with the others held at 0."""
        if free.tobytes() != self.factorised:
            self.index = free.nonzero()[0]
            self.factor, self.factorised = self._factorise(self.index), free.tobytes()
        x = np.zeros(len(b))
        x[self.index] = lapack.dpotrs(self.factor, b[self.index], lower=True)[0]
        return x

    def _factorise(self, index: Array) -> Array:
        # If H is singular, the damping gives a very long move in its flat directions. That is what
        # we want: only the L1 term changes along them, so it pays to go on until something is 0.
        for damping in (1e-12, 1e-9, 1e-6, 1e-3, 1):
            block = self.matrix.take(index, axis=0).take(index, axis=1)
            block.flat[:: len(block) + 1] = np.abs(block.diagonal()) * (1 + damping) + 1e-200
            factor, failed = lapack.dpotrf(block.T, lower=True, overwrite_a=True, clean=False)
            if not failed:
                break
        return factor


class StackedCurvature:
    """One matrix for each fit of a stack. The fits do not affect one another."""

    rounds = 2

    def __init__(self, stack: Stack, theta: Array, gap: float) -> None:
        self.matrices, self.shape = stack.rough_hessians(theta, gap), stack.shape
        self.fits = list(map(StoredCurvature, self.matrices, stack.penalty.l2.reshape(self.shape)))

    def times(self, v: Array) -> Array:
        return (self.matrices @ v.reshape(*self.shape, 1)).ravel()

    def solve(self, free: Array, b: Array) -> Array:
        """Solve Hx = b for the free parameters, with the others held at 0."""
        parts = zip(self.fits, free.reshape(self.shape), b.reshape(self.shape), strict=True)
        return np.concatenate([fit.solve(its_free, its_b) for fit, its_free, its_b in parts])


class ImplicitCurvature:
    """Products and conjugate gradients, for thousands of parameters. Each step makes a new one."""

    rounds = 1

    def __init__(self, objective: Objective, theta: Array) -> None:
        self.times = objective.hessian_product(theta)
        self.diagonal = np.tile(objective.hessian_diagonal(theta), objective.shape[0]) + 1e-200

    def solve(self, free: Array, b: Array) -> Array:
        """Solve Hx = b roughly for the free parameters, with the others held at 0."""
        inverse, damping = free / self.diagonal, 1e-6 * self.diagonal
        return conjugate_gradients(lambda v: self.times(v) + damping * v, b, inverse.__mul__, 0.1)


Curvature = StoredCurvature | StackedCurvature | ImplicitCurvature


def curvature_at(objective: Objective, theta: Array) -> Curvature:
    """A matrix or products, whichever is quicker."""
    if len(theta) > 2500 or (len(theta) > 300 and hessian_cost(objective) > 60):
        return ImplicitCurvature(objective, theta)
    return StoredCurvature(objective.hessian(theta), objective.penalty.l2)


class LazyHessian:
    """Hands out the last Hessian again, for as long as the steps that it gives shrink quickly."""

    def __init__(self) -> None:
        self.stored: Curvature | None = None
        self.slowest_rate, self.age, self.gap = 0.0, 0, KNOT_GAP

    def near(self, objective: Objective, theta: Array) -> Curvature:
        """The stored Hessian if there is one, or else that at θ."""
        if isinstance(self.stored, StoredCurvature):
            self.stored.set_l2(objective.penalty.l2)
        if self.stored and not isinstance(self.stored, ImplicitCurvature):
            self.age += 1
        elif isinstance(objective, Stack):
            self.stored = StackedCurvature(objective, theta, self.gap)
            # If these do not serve, the next ones will have their knots closer together.
            self.slowest_rate, self.age, self.gap = 0.12, 0, self.gap / 2
        else:
            self.stored = curvature_at(objective, theta)
            # The dearer a new one is, the more we put up with from the old.
            self.slowest_rate, self.age = min(0.04 * hessian_cost(objective), 0.3), 0
        return self.stored

    def review(self, decrements: list[float]) -> None:
        """Drop the Hessian if the latest steps show that it is out of date, or soon will be."""
        is_long = decrements[-1] > self.slowest_rate**2  # a long step changes the curvature
        is_slow = len(decrements) > 1 and decrements[-1] > self.slowest_rate**2 * decrements[-2]
        if is_long or (is_slow and self.age > 0):
            self.stored = None
