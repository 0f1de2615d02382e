"""Columns that are linear combinations of others, so that their coefficients are not unique."""

from dataclasses import dataclass

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import factorise, unit_scale
from companion.models.features import quote

NEGLIGIBLE = 1e-6  # a column with a smaller part in a dependence is there by rounding error


class DependentColumnsWarning(UserWarning):
    """Some columns are linear combinations of others, so their coefficients are not unique."""


@dataclass(frozen=True)
class Dependences:
    """Combinations of the columns of [1, X] that are zero in every row.

    Each column of ``basis`` is one. It has a 1 for its ``redundant`` column, which is the last that
    it ``involves``, and a 0 for that of every other.
    """

    basis: Array
    involves: Array
    redundant: Array

    @property
    def shared(self) -> Array:
        """Which of them involve two columns of X or more. The rest are constant columns."""
        return self.involves[1:].sum(axis=0) > 1

    def remove_from(self, theta: Array) -> Array:
        """The θ with the same scores in which every redundant column has the coefficient 0."""
        blocks = theta.reshape(-1, len(self.basis))
        return (blocks - blocks[:, self.redundant] @ self.basis.T).ravel()

    def warning(self, names: list[str]) -> Warning | None:
        """Name the dependent columns. A constant column needs no warning."""
        if not self.shared.any():
            return None
        involved = [names[j] for j in np.flatnonzero(self.involves[1:, self.shared].any(axis=1))]
        redundant = [names[j - 1] for j in np.sort(self.redundant[self.shared])]
        return DependentColumnsWarning(
            f"The columns {quote(involved)} are linearly dependent, so their coefficients are not "
            "unique and have no standard errors. The probabilities are right, with "
            f"{quote(redundant)} given the coefficient 0. Drop what is redundant, or use l2 > 0."
        )


def no_dependences(size: int) -> Dependences:
    return Dependences(np.zeros((size, 0)), np.zeros((size, 0), bool), np.zeros(0, int))


def find_dependences(gram: Array) -> Dependences:
    """The dependences of [1, X], from [1, X]ᵀ diag(v) [1, X] for any positive v."""
    scale = unit_scale(gram)
    basis = factorise(gram).null_space(gram) / scale[:, None]  # now sizes can be compared
    redundant = np.zeros(basis.shape[1], int)
    for k in range(basis.shape[1]):  # Gaussian elimination, from the last column back
        size = np.abs(basis[:, k])
        redundant[k] = last = np.flatnonzero(size > NEGLIGIBLE * size.max())[-1]
        pivot, others = basis[:, k] / basis[last, k], np.flatnonzero(basis[last])
        basis[:, others] -= np.outer(pivot, basis[last, others])
        basis[:, k] = pivot
    involves = np.abs(basis) > NEGLIGIBLE * np.abs(basis).max(axis=0)
    return Dependences(basis * scale[:, None] / scale[redundant], involves, redundant)
