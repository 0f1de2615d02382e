"""The function that every solver minimises, for binary, softmax and kernel models alike."""

from collections.abc import Callable
from copy import copy
from operator import add
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, eigsh

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import require_memory
from companion.mathematics.likelihoods import Likelihood, likelihood_for, variance
from companion.mathematics.penalties import ElasticNet
from companion.solvers.design import Design, Matrix, design_for
from companion.solvers.slabs import Slab, cut_into_slabs
from companion.solvers.threads import Answer, share_out


class Point(NamedTuple):
    """What one pass over the data tells about θ. The penalty is not included."""

    theta: Array
    residual: Array
    loss: float
    gradient: Array


class Objective:
    """J(θ) = Σ sᵢ·CEᵢ / Σ sᵢ + l1·‖w‖₁ + (l2/2)·‖w‖², with scores z = Xw + b.

    X is n × d and y holds the class indices 0 to K − 1. For two classes θ = (b, w) has d + 1
    entries, intercept first; for more, it is K such blocks end to end. ``l1`` and ``l2`` are
    numbers, or one number per column. The estimators check their input; this class trusts it.

    `gradient` and `hessian` are those of the smooth part: everything but the L1 term.
    """

    blur = 0.0  # any error in `value` beyond ordinary rounding
    last: Point  # the latest pass over the data, which `at` keeps

    def __init__(
        self,
        X: Matrix,
        y: ArrayLike,
        l1: ArrayLike = 0.0,
        l2: ArrayLike = 0.0,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        y = np.asarray(y, dtype=np.intp)
        if sample_weight is None:
            weight = np.broadcast_to(1 / len(y), len(y))
        else:
            weight = np.asarray(sample_weight, dtype=float) / np.sum(sample_weight)
        self._set_data(design_for(X), likelihood_for(y, max(y.max() + 1, 2)), weight)
        self.class_shares = self.over_slabs(lambda slab: slab.likelihood.totals(slab.weight))
        self.penalty = ElasticNet(self.per_parameter(l1), self.per_parameter(l2))

    def _set_data(self, design: Design, likelihood: Likelihood, weight: Array) -> None:
        self.design, self.likelihood, self.weight = design, likelihood, weight
        self.shape = likelihood.n_scores, design.X.shape[1] + 1  # of θ, seen as blocks
        self.slabs = cut_into_slabs(design, likelihood, weight)
        self._key = b""

    def over_slabs(
        self, task: Callable[[Slab], Answer], combine: Callable[[Answer, Answer], Answer] = add
    ) -> Answer:
        """Pass over the data: add up (or else combine) the task's answers for all the slabs."""
        return share_out(task, self.slabs, combine)

    @property
    def identified(self) -> slice:
        """The entries of θ left when softmax holds its first class fixed, as a baseline."""
        n_scores, size = self.shape
        return slice(size if n_scores > 1 else 0, None)

    def per_parameter(self, per_column: ArrayLike) -> Array:
        """Spread one number per column over θ, with 0 for the intercepts."""
        values = np.zeros(self.shape)
        values[:, 1:] = per_column
        return values.ravel()

    def null_model(self) -> Array:
        """The best θ that has w = 0. A solver starts here unless it has a better guess."""
        theta = np.zeros(self.shape)
        theta[:, 0] = self.likelihood.best_constant(self.class_shares)
        return theta.ravel()

    def scores(self, theta: Array) -> Array:
        """z = Xw + b, of shape (1 or K, n)."""
        blocks = theta.reshape(self.shape)
        return np.hstack(self.over_slabs(lambda slab: [slab.design.times(blocks)]))

    def at(self, theta: ArrayLike) -> Point:
        """Pass over the data. The last pass is kept, so asking again about the same θ is free."""
        theta = np.asarray(theta, dtype=float)
        if (key := theta.tobytes()) != self._key:
            self.last, self._key = self._evaluate(theta.copy()), key
        return self.last

    def _evaluate(self, theta: Array) -> Point:
        blocks = theta.reshape(self.shape)
        residual = np.empty((len(blocks), len(self.weight)))

        # Both products are taken of one slab before the next, so X is fetched from memory once.
        def visit(slab: Slab) -> Array:
            """The slab's part of the gradient, followed by its part of the loss."""
            losses, errors = slab.likelihood.loss_and_residual(slab.design.times(blocks))
            residual[:, slab.rows] = errors
            errors *= slab.weight
            gradient = slab.design.transpose_times(errors)
            return np.concatenate([gradient.ravel(), [losses.dot(slab.weight).sum()]])

        sums = self.over_slabs(visit)
        return Point(theta, residual, float(sums[-1]), sums[:-1])

    def value(self, theta: ArrayLike) -> float:
        """J(θ)."""
        point = self.at(theta)
        return point.loss + self.penalty.value(point.theta)

    def gradient(self, theta: ArrayLike) -> Array:
        """[1, X]ᵀ(p − y)/n + l2·(0, w)."""
        point = self.at(theta)
        return point.gradient + self.penalty.gradient(point.theta)

    def hessian(self, theta: ArrayLike) -> Array:
        """[1, X]ᵀ diag(p(1 − p)) [1, X]/n + l2·diag(0, 1, …, 1)."""
        size = len(self.penalty.l2)
        require_memory(size, size, "The Hessian", 'Use solver="auto" with an l2 penalty.')
        residual = self.at(theta).residual
        hessian = self.over_slabs(lambda slab: slab.hessian(residual))
        hessian.flat[:: size + 1] += self.penalty.l2
        return hessian

    def hessian_product(self, theta: Array) -> Callable[[Array], Array]:
        """The function v ↦ Hv. It costs one pass over the data, and never forms H."""
        curvature = self.likelihood.curvature(self.at(theta).residual)
        return lambda v: self.row_sum(curvature(self.scores(v))) + self.penalty.l2 * v

    def row_sum(self, values: Array) -> Array:
        """[1, X]ᵀv/n, flattened, for one v per score and row. For p − y it is the gradient."""
        return self.over_slabs(
            lambda slab: slab.design.transpose_times(slab.weight * values[:, slab.rows]).ravel()
        )

    def hessian_diagonal(self, theta: Array) -> Array:
        """The diagonal of the Hessian for one block of θ, averaged over the blocks."""
        residual = self.at(theta).residual
        diagonal = self.over_slabs(
            lambda slab: slab.design.gram_diagonal(slab.curvature(residual).mean(axis=0))
        )
        return diagonal + self.penalty.l2[: self.shape[1]]

    def row_curvature(self, theta: Array) -> Array:
        """Each row's weight times p(1 − p), for each score."""
        return self.weight * variance(self.at(theta).residual)

    def smoothness(self) -> float:
        """L: no eigenvalue of the Hessian exceeds it at any θ, so a step of 1/L is always safe."""
        size, l2 = self.shape[1], self.penalty.l2[: self.shape[1]]
        weight = self.likelihood.max_curvature * self.weight

        def product(v: Array) -> Array:
            return self.design.transpose_times(weight * self.design.times(v[None]))[0] + l2 * v

        start = np.random.default_rng(0).normal(size=size)
        return float(eigsh(LinearOperator((size, size), product, dtype=float), 1, v0=start)[0][0])

    def optimality(self, theta: Array) -> float:
        """The steepest slope downhill along any one parameter. It is 0 at the optimum."""
        return self.penalty.optimality(theta, self.gradient(theta))

    def rows(self, index: Array, weight: Array) -> Self:
        """The same objective, estimated from some of the rows with these weights."""
        part = copy(self)
        part._set_data(self.design.rows(index), self.likelihood.rows(index), weight)
        return part

    def columns(self, index: Array, point: Point | None = None) -> tuple[Self, Array]:
        """The same objective on some of the columns, and the entries of θ that it keeps.

        A ``point`` whose θ is 0 for all the other columns saves it its first pass.
        """
        n_scores, size = self.shape
        kept = (size * np.arange(n_scores)[:, None] + np.append(0, index + 1)).ravel()
        part = self.with_penalty(self.penalty.l1[kept], self.penalty.l2[kept])
        part._set_data(self.design.columns(index), self.likelihood, self.weight)
        if point:
            part.last = point._replace(theta=point.theta[kept], gradient=point.gradient[kept])
            part._key = part.last.theta.tobytes()
        return part, kept

    def with_penalty(self, l1: Array, l2: Array) -> Self:
        """The same data under other strengths, given for each parameter."""
        other = copy(self)
        other.penalty = ElasticNet(l1, l2)
        return other
