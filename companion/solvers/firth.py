"""Firth's penalty. `scoring` is the solver that minimises this objective."""

from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from companion.mathematics.arrays import Array, Matrix
from companion.mathematics.cholesky import Cholesky, factorise
from companion.solvers.objective import Objective


class FirthObjective(Objective):
    """The mean cross-entropy − log det H / (2n), where H is the cross-entropy's Hessian.

    As scores run off to infinity H shrinks and the penalty grows, so the minimum is always finite.
    `hessian` is still H: the penalty's own curvature is costly, and `scoring` does without it.
    """

    def __init__(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> None:
        super().__init__(X, y, sample_weight=sample_weight)
        self.n = len(self.weight) if sample_weight is None else float(np.sum(sample_weight))
        # The determinant must always be over the same parameters, and they must be independent.
        block = self.identified
        self.free = factorise(self.hessian(self.null_model())[block, block]).kept + block.start
        self._factor: tuple[object, Cholesky] | None = None
        # H is largest at θ = 0. Measured from there, the penalty is positive and free of units.
        factor = self._information(np.zeros_like(self.penalty.l1))
        self.largest = factor.log_determinant()
        # Nearly dependent columns give small pivots, whose rounding errors blur the determinant.
        self.blur = 1e-15 * float(np.sum(factor.lower.diagonal() ** -2.0)) / self.n

    def value(self, theta: ArrayLike) -> float:
        factor = self._information(theta)
        if factor.rank < len(self.free):
            return np.inf
        return super().value(theta) + (self.largest - factor.log_determinant()) / (2 * self.n)

    def gradient(self, theta: ArrayLike) -> Array:
        return super().gradient(theta) + self.design.transpose_times(self.pull(theta)).ravel()

    def pull(self, theta: ArrayLike) -> Array:
        """The penalty's slope in each score."""
        (n_scores, size), residual = self.shape, self.residual(theta)
        inverse = np.zeros((n_scores * size, n_scores * size))
        inverse[self.free[:, None], self.free] = self._information(theta).inverse(len(self.free))
        blocks = inverse.reshape(n_scores, size, n_scores, size)
        # With Qᵢ = xᵢᵀH⁻¹xᵢ, log det H changes with row i's scores at the rate Wᵢ(diag Qᵢ − 2Qᵢpᵢ).
        # For two classes this is the row's leverage times 1 − 2p.
        p, pull = self.likelihood.probabilities(residual), np.zeros_like(residual)
        for j, k in combinations_with_replacement(range(n_scores), 2):
            q = self.design.quadratic_form(blocks[j, :, k])
            pull[j] -= 2 * q * p[k]
            pull[k] += q if j == k else -2 * q * p[j]
        return -self.weight * self.likelihood.curvature(residual)(pull) / (2 * self.n)

    def _information(self, theta: ArrayLike) -> Cholesky:
        point = self._at(theta)
        if self._factor is None or self._factor[0] is not point:
            self._factor = point, factorise(self.hessian(theta)[self.free[:, None], self.free])
        return self._factor[1]
