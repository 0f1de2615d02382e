"""Change the origin and units of the columns for a solver, and change its answer back."""

from dataclasses import dataclass

import numpy as np

from companion.mathematics.arrays import Array
from companion.solvers.design import Design


@dataclass(frozen=True)
class Units:
    """The solver sees (X − centre)·factor. A penalty on w is a penalty on factor·θ.

    Without a penalty there may also be a ``mixing`` T, and the solver sees [1, those columns]·T.
    """

    centre: Array
    factor: Array
    mixing: Array | None = None

    def strengths(self, l1: float | Array, l2: float | Array) -> tuple[Array, Array]:
        """The penalty on each of the solver's coefficients that equals (l1, l2) on the user's."""
        return l1 * self.factor, l2 * self.factor * self.factor

    def intercept_weights(self) -> Array:
        """The weights on an unmixed block that give b = θ₀ − Σ centreⱼ·factorⱼ·θⱼ."""
        return np.append(1, -self.centre * self.factor)

    def to_solver(self, blocks: Array) -> Array:
        """The inverse of `to_user`."""
        w = np.divide(blocks[:, 1:], self.factor, out=0 * blocks[:, 1:], where=self.factor > 0)
        theta = np.column_stack([blocks[:, 0] + blocks[:, 1:] @ self.centre, w])
        return theta if self.mixing is None else np.linalg.solve(self.mixing, theta.T).T

    def to_user(self, theta: Array) -> Array:
        """Blocks (b, w) for the user's columns, from blocks for the solver's, on the last axis."""
        if self.mixing is not None:
            theta = theta @ self.mixing.T
        w = theta[..., 1:] * self.factor
        return np.concatenate([theta[..., :1] - (w @ self.centre)[..., None], w], axis=-1)

    def undo(self, design: Design) -> Design:
        """A copy of the solver's unmixed columns, back in the user's units."""
        design = design.shifted(0 * self.centre, overwrite=False)
        design.scale_columns(1 / np.where(self.factor > 0, self.factor, 1))
        return design.shifted(-self.centre, overwrite=True)

    def terms(self, rows: Array) -> Array:
        """Like `to_user`, but each w is left divided by its factor, which may be huge."""
        terms = rows.copy() if self.mixing is None else rows @ self.mixing.T
        terms[..., 0] = terms @ self.intercept_weights()
        return terms

    def sources(self, columns: Array, design: Design) -> Array:
        """The columns of ``design`` that these of the solver's were mixed from."""
        if self.mixing is None:
            return columns
        parts = abs(self.mixing[1:, columns + 1]) * design.typical_sizes()[:, None]
        return np.flatnonzero((parts > np.minimum(1e-3 * parts.max(axis=0), 0.1)).any(axis=1))


def change_units(
    design: Design, l2: float, standardise: bool, overwrite: bool
) -> tuple[Design, Units]:
    """X as the solver should see it. At most one copy is made, and none if X is fine as it is.

    Newton-like solvers do not mind units, but a large offset (a year, a timestamp) would cost them
    their digits. First-order solvers also need columns of equal spread: ``standardise`` gives that.
    """
    probe = np.sort(design.probe(), axis=0)
    # The median, unlike the mean, ignores outliers, and makes a constant column exactly zero.
    last = len(probe) - 1
    centre, spread = probe[last // 2], probe[last - last // 4] - probe[last // 4]
    size = np.maximum(probe[-1] - centre, centre - probe[0])
    extreme = (size > 1e50) | ((size > 0) & (size < 1e-50))  # the squares might not fit a float
    if not (standardise or extreme.any() or (np.abs(centre) > 2 * spread).any()):
        return design, Units(np.zeros_like(centre), np.ones_like(centre))

    design = design.shifted(centre, overwrite)
    factor = 1 / np.where(extreme, np.hypot(size, np.sqrt(l2)), 1)
    # A column that varies only by rounding error (0.3 and 0.1 + 0.2) is constant too.
    rounding = 2 * np.finfo(float).eps * np.abs(centre)
    suspects = np.flatnonzero((size <= rounding) & (centre != 0))
    if len(suspects):
        factor[suspects[design.columns(suspects).largest() <= rounding[suspects]]] = 0
    if (factor != 1).any():
        design.scale_columns(factor)
    if standardise:
        n = design.X.shape[0]
        # The curvature along a column is at most (mean square)/4 + l2. Make it the same for all.
        spread = np.sqrt(design.gram_diagonal(np.full(n, 1 / n))[1:] + 4 * l2 * factor * factor)
        spread[spread == 0] = 1
        design.scale_columns(1 / spread)
        factor /= spread
    return design, Units(centre, factor)
