"""Many binary fits to the same rows, solved as one problem.

Side by side, their scores are one matrix product. So X is read once for all of them, and Python's
cost for each step is paid once. No solver needs to know: θ is just longer.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.penalties import ElasticNet
from companion.solvers.curvature import StoredCurvature
from companion.solvers.fast.slabs import QuickBernoulli, SlabbedObjective
from companion.solvers.objective import Objective

KNOT_GAP = 0.4  # from one knot to the next, the penalty falls by a factor of e to this power


@dataclass(frozen=True)
class Bernoullis(QuickBernoulli):
    """Several binary models of the same labels, each with a score of its own."""

    n_scores: int = 1

    def rows(self, index: Array | slice) -> Self:
        return type(self)(self.y[index], self.n_classes, self.n_scores)


class Stack(SlabbedObjective):
    """The sum of a binary objective over several penalties. Each fit has one block of θ.

    ``places`` says how far along their path the penalties are, on a logarithmic scale.
    """

    def __init__(self, objective: Objective, penalty: ElasticNet, places: Array) -> None:
        likelihood = Bernoullis(objective.likelihood.y, 2, len(places))
        self._set_rows(objective.design, likelihood, objective.weight)
        self.class_shares, self.penalty, self.places = objective.class_shares, penalty, places

    def rough_hessians(self, theta: Array, gap: float) -> Array:
        """One for each fit. They change slowly, so only those at knots this far apart are exact."""
        knots, size = choose_knots(self.places, gap), self.shape[1]

        def at_knots(slab: Objective) -> Array:
            curvatures = slab.row_curvature(theta)[knots]
            return np.array([slab.design.gram(curvature).ravel() for curvature in curvatures])

        hessians = interpolate(self.places, knots, self.over_slabs(at_knots))
        hessians[:, :: size + 1] += self.penalty.l2.reshape(self.shape)
        return hessians.reshape(-1, size, size)


class StackedCurvature:
    """One matrix for each fit of a stack. The fits do not affect one another."""

    rounds, is_exact = 2, False

    def __init__(self, stack: Stack, theta: Array, gap: float) -> None:
        self.matrices, self.shape = stack.rough_hessians(theta, gap), stack.shape
        self.fits = list(map(StoredCurvature, self.matrices, stack.penalty.l2.reshape(self.shape)))

    def times(self, v: Array) -> Array:
        return (self.matrices @ v.reshape(*self.shape, 1)).ravel()

    def solve(self, free: Array, b: Array) -> Array:
        parts = zip(self.fits, free.reshape(self.shape), b.reshape(self.shape), strict=True)
        return np.concatenate([fit.solve(its_free, its_b) for fit, its_free, its_b in parts])


def choose_knots(places: Array, gap: float) -> Array:
    """The indices of the first place, the last, and one in each stretch of this length."""
    stretch = places[:-1] // gap
    return np.append(np.unique(stretch, return_index=True)[1], len(places) - 1)


def interpolate(places: Array, knots: Array, values: Array) -> Array:
    """A row of values for every place, on the straight lines between the knots' rows."""
    shares = [np.interp(places, places[knots], one_knot) for one_knot in np.eye(len(knots))]
    return np.transpose(shares) @ values
