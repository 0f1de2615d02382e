"""The Hessian of a few columns, for the active-set method: as a matrix, or only as products."""

from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from companion.mathematics.arrays import Array
from companion.solvers.conjugate_gradients import conjugate_gradients
from companion.solvers.objective import Objective

MOST_STORED = 2500  # parameters: with more, a matrix is too slow to factorise


class Curvature(Protocol):
    """What the active-set method asks of a Hessian."""

    rounds: int  # of the active-set method, for each step
    is_exact: bool  # whether it is the true Hessian at θ, and is solved with exactly

    def times(self, v: Array) -> Array:
        """Hv."""

    def solve(self, free: Array, b: Array) -> Array:
        """Solve Hx = b for the free parameters, with the others held at 0."""


class StoredCurvature:
    """A matrix. It serves for several steps, and so does its last factorisation."""

    rounds, is_exact = 2, True

    def __init__(self, matrix: Array, l2: Array) -> None:
        self.matrix, self.l2, self.factorised = matrix, l2, b""

    def set_l2(self, l2: Array) -> None:
        if (l2 != self.l2).any():
            self.matrix.flat[:: len(l2) + 1] += l2 - self.l2
            self.l2, self.factorised = l2, b""

    def times(self, v: Array) -> Array:
        return self.matrix.dot(v)

    def solve(self, free: Array, b: Array) -> Array:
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


class ImplicitCurvature:
    """Products and conjugate gradients, for thousands of parameters. Each step makes a new one."""

    rounds, is_exact = 1, False

    def __init__(self, objective: Objective, theta: Array) -> None:
        self.product, self.n_products = objective.hessian_product(theta), 0
        diagonal = np.tile(objective.hessian_outline(theta)[1], objective.shape[0])
        self.diagonal = diagonal + objective.penalty.l2 + 1e-200

    def times(self, v: Array) -> Array:
        self.n_products += 1
        return self.product(v)

    def solve(self, free: Array, b: Array) -> Array:
        """Solve Hx = b roughly for the free parameters, with the others held at 0."""
        inverse, damping = free / self.diagonal, 1e-6 * self.diagonal
        return conjugate_gradients(lambda v: self.times(v) + damping * v, b, inverse.__mul__, 0.1)


class Hessians:
    """Where proximal Newton gets its Hessians. This source makes a new one for each step."""

    def near(self, objective: Objective, theta: Array) -> Curvature:
        """The Hessian at θ, or near enough to it."""
        if len(theta) > MOST_STORED:
            return ImplicitCurvature(objective, theta)
        return StoredCurvature(objective.hessian(theta), objective.penalty.l2)

    def review(self, decrements: list[float]) -> None:
        """Hear how well the steps are going, which matters to a source that keeps its Hessians."""
