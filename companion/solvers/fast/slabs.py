"""The objective as a sum of plain ones, each on a slab of rows that fits the processor's cache.

A slab's value and gradient are found at one go, so X is fetched from memory once for both. The
slabs are shared among threads.
"""

from collections.abc import Callable
from functools import cached_property
from operator import add, and_
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from companion.mathematics.arrays import Array
from companion.mathematics.likelihoods import Bernoulli, Likelihood
from companion.mathematics.penalties import ElasticNet
from companion.solvers.design import Design, SparseDesign
from companion.solvers.fast.blocks import FAR_CACHE, compact, in_blocks
from companion.solvers.fast.threads import Answer, even_slices, share_out
from companion.solvers.objective import Objective

SLAB_SCORES = 2**15  # the arrays made from this many scores stay in the nearest caches


class QuickBernoulli(Bernoulli):
    """The same likelihood, from one exponential: the odds against each row's own class."""

    def loss_and_residual(self, scores: Array) -> tuple[Array, Array]:
        margin = self.margins(scores)
        if not margin.min() > -700:  # the exponential would overflow
            return super().loss_and_residual(scores)
        odds = np.exp(np.negative(margin, out=margin), out=margin)
        residual = -1 - odds
        np.divide(odds, residual, out=residual)
        residual *= self._sign
        return np.log1p(odds, out=odds), residual


class Totals(NamedTuple):
    """What one pass over the slabs tells about θ. The penalty is not included."""

    key: bytes
    loss: float
    gradient: Array


class SlabbedObjective(Objective):
    """The same J. Each slab is an `Objective` with no penalty, and their answers are added up."""

    def _set_rows(self, design: Design, likelihood: Likelihood, weight: Array) -> None:
        if type(likelihood) is Bernoulli:
            likelihood = QuickBernoulli(likelihood.y, 2)
        super()._set_rows(in_blocks(design), likelihood, weight)
        self.runs = slab_rows(design, likelihood.n_scores)
        self._totals: Totals | None = None
        zeros = np.zeros(self.shape).ravel()
        # Equal weights are stored as one number. The slabs share one short array of them.
        shared = weight[self.runs[0]].copy() if weight.strides == (0,) else None
        self.slabs = [
            Objective.of(
                self.design.rows(rows) if len(self.runs) > 1 else compact(self.design),
                likelihood.rows(rows),
                weight[rows] if shared is None else shared[: len(weight[rows])],
                ElasticNet(zeros, zeros),
            )
            for rows in self.runs
        ]

    def over_slabs(
        self, task: Callable[[Objective], Answer], combine: Callable[[Answer, Answer], Answer] = add
    ) -> Answer:
        """Pass over the data: add up (or else combine) the task's answers for all the slabs."""
        return share_out(task, self.slabs, combine)

    def side_by_side(self, task: Callable[[Objective], Array]) -> Array:
        """Join the task's answers, which have one column for each row of a slab."""
        parts = self.over_slabs(lambda slab: [task(slab)])
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def totals(self, theta: ArrayLike) -> Totals:
        """The last pass is kept, so asking again about the same θ is free."""
        key = np.asarray(theta, dtype=float).tobytes()
        if self._totals is None or self._totals.key != key:
            sums = self.over_slabs(
                lambda slab: (slab.loss(theta), slab.gradient(theta)),
                lambda one, other: (one[0] + other[0], one[1] + other[1]),
            )
            self._totals = Totals(key, *sums)
        return self._totals

    def remember(self, theta: Array, loss: float, gradient: Array) -> None:
        """Save a pass, where the loss and its gradient at θ are known already."""
        self._totals = Totals(theta.tobytes(), loss, gradient)

    @property
    def last_theta(self) -> Array:
        """Where the latest pass was made."""
        assert self._totals is not None
        return np.frombuffer(self._totals.key)

    def scores(self, theta: ArrayLike) -> Array:
        return self.side_by_side(lambda slab: slab.scores(theta))

    def loss(self, theta: ArrayLike) -> float:
        return self.totals(theta).loss

    def residual(self, theta: ArrayLike) -> Array:
        return self.side_by_side(lambda slab: slab.residual(theta))

    def gradient(self, theta: ArrayLike) -> Array:
        return self.totals(theta).gradient + self.penalty.gradient(theta)

    def hessian(self, theta: ArrayLike) -> Array:
        return self.penalty.add_curvature(self.over_slabs(lambda slab: slab.hessian(theta)))

    def hessian_product(self, theta: ArrayLike) -> Callable[[Array], Array]:
        products = self.over_slabs(lambda slab: [slab.hessian_product(theta)])
        return lambda v: share_out(lambda product: product(v), products) + self.penalty.gradient(v)

    def hessian_outline(self, theta: ArrayLike) -> Array:
        return self.over_slabs(lambda slab: slab.hessian_outline(theta))

    def moves_no_margin(self, theta: Array, step: Array, tol: float) -> bool:
        return self.over_slabs(lambda slab: slab.moves_no_margin(theta, step, tol), and_)

    @cached_property
    def class_shares(self) -> Array:
        return self.over_slabs(lambda slab: slab.class_shares)

    def row_sum(self, values: Array) -> Array:
        """X̃ᵀv/n, flattened, for one v per score and row. For p − y it is the loss's gradient."""

        def part(i: int) -> Array:
            slab = self.slabs[i]
            return slab.design.transpose_times(values[:, self.runs[i]] * slab.weight)

        return share_out(part, range(len(self.slabs))).ravel()


def in_slabs(objective: Objective) -> SlabbedObjective:
    """The same objective, made quick. X is not copied."""
    if isinstance(objective, SlabbedObjective):
        return objective
    design, likelihood = objective.design, objective.likelihood
    return SlabbedObjective.of(design, likelihood, objective.weight, objective.penalty)


def slab_rows(design: Design, n_scores: int) -> list[slice]:
    """The rows in runs short enough for the cache."""
    n, d = design.X.shape
    if isinstance(design, SparseDesign):  # a slice of a sparse array would be a copy
        return [slice(0, n)]
    # Each slab has a cost of its own, so none is cut much shorter than these numbers of rows.
    for_scores = min(n * n_scores / SLAB_SCORES, n / 256)
    for_entries = min(n * d / FAR_CACHE, max(n / 2048, 2))  # but two threads need two slabs
    return even_slices(n, max(for_scores, for_entries))
