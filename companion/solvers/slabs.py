"""Runs of rows that are worked on at one go, while they are in the processor's cache."""

from typing import NamedTuple

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.likelihoods import Likelihood, variance
from companion.solvers.design import Design


class Slab(NamedTuple):
    """Some rows: where they are among all the rows, and their features, labels and weights."""

    rows: slice | Array
    design: Design
    likelihood: Likelihood
    weight: Array

    def subset(self, index: Array, weight: Array) -> "Slab":
        """Some of this slab's rows, with new weights."""
        return Slab(
            self.among_all(index), self.design.rows(index), self.likelihood.rows(index), weight
        )

    def among_all(self, index: Array) -> Array:
        """Where some of this slab's rows are among all the rows."""
        return self.rows.start + index if isinstance(self.rows, slice) else self.rows[index]

    def curvature(self, residual: Array) -> Array:
        """Each row's weight times p(1 − p), for each score, from the residuals of all the rows."""
        return self.weight * variance(residual[:, self.rows])

    def hessian(self, residual: Array) -> Array:
        """These rows' part of the loss's Hessian, from the residuals of all the rows."""
        return self.likelihood.hessian(
            residual[:, self.rows],
            lambda v: self.design.gram(self.weight * v),
            self.design.X.shape[1] + 1,
        )


def cut_into_slabs(
    design: Design, likelihood: Likelihood, weight: Array, most: float = np.inf
) -> list[Slab]:
    """All the rows, in order, in about ``most`` slabs or fewer. X is not copied."""
    runs = design.slabs(likelihood.n_scores, most)
    if weight.strides == (0,):  # equal weights, stored once: all slabs can share one short array
        shared = weight[runs[0][0]].copy()
        return [
            Slab(rows, part, likelihood.rows(rows), shared[: part.X.shape[0]])
            for rows, part in runs
        ]
    return [Slab(rows, part, likelihood.rows(rows), weight[rows]) for rows, part in runs]
