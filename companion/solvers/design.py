"""The design matrix [1, X]: the one place where dense and sparse input differ.

The column of ones is never stored, and a sparse X is never made dense as a whole.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from companion.mathematics.arrays import Array
from companion.solvers.threads import even_slices, share_out

Matrix = Any  # a NumPy array or a SciPy sparse array
SLAB_SCORES = 2**15  # the arrays made from this many scores stay in the processor's nearest caches
SLAB_ENTRIES = 2**20  # and this many entries of X stay in its largest
WELL_FILLED = 0.1  # with more stored than this, a Gram matrix is quicker from dense slabs


@dataclass(frozen=True)
class DenseDesign:
    """Products with [1, X] for a NumPy array X."""

    X: Matrix

    @property
    def n_entries(self) -> int:
        """How many numbers one pass over X reads."""
        return int(self.X.size)

    @property
    def gram_slowness(self) -> float:
        """Roughly how many passes over X the multiplications of `gram` are worth."""
        return self.X.shape[1] / 20

    def slabs(self, n_scores: int = 1, most: float = np.inf) -> list[tuple[slice, "DenseDesign"]]:
        """The rows in runs short enough for the cache. They are views, not copies."""
        n, d = self.X.shape
        # Each slab has a cost of its own, so none is cut much shorter than these numbers of rows.
        for_scores = min(n * n_scores / SLAB_SCORES, n / 256)
        for_entries = min(n * d / SLAB_ENTRIES, max(n / 2048, 2))  # but two threads need two slabs
        runs = even_slices(n, min(max(for_scores, for_entries), most))
        return [(rows, DenseDesign(self.X[rows])) for rows in runs]

    @staticmethod
    def product(A: Array, X: Matrix) -> Array:
        """AX. Only `dot` always lets other threads run, but it would copy an X that has gaps."""
        return A.dot(X) if X.flags.forc else A @ X

    def times(self, blocks: Array) -> Array:
        """The scores Xw + b, one row of them for each block (b, w)."""
        scores = self.product(blocks[:, 1:], self.X.T)
        scores += blocks[:, :1]
        return scores

    def transpose_times(self, values: Array) -> Array:
        """[1, X]ᵀv for each row v of ``values``."""
        return np.concatenate([values.sum(1, keepdims=True), self.product(values, self.X)], axis=1)

    def gram(self, weight: Array) -> Array:
        """[1, X]ᵀ diag(weight) [1, X], for weights ≥ 0."""
        n, d = self.X.shape

        def gram_of(rows: slice) -> Array:
            root = np.sqrt(weight[rows])
            block, gram = self.X[rows] * root[:, None], np.empty((d + 1, d + 1))
            gram[1:, 1:] = block.T.dot(block)  # NumPy sees the symmetry and does half the work
            gram[0, 1:] = gram[1:, 0] = root.dot(block)
            gram[0, 0] = root.dot(root)
            return gram

        # Blocks that fit the nearest cache; or, with few rows, halves if the work is worth sharing.
        pieces = min(n * d / 2**17, n / 1024) if n > 2048 else min(n * d * d / 1e7, 2)
        return share_out(gram_of, even_slices(n, pieces))

    def gram_diagonal(self, weight: Array) -> Array:
        """The diagonal of `gram`, without the rest."""
        return np.append(weight.sum(), np.einsum("i,ij,ij->j", weight, self.X, self.X))

    def quadratic_form(self, matrix: Array) -> Array:
        """xᵀMx for each row x of [1, X]."""
        products = self.times(matrix)
        return products[0] + (self.X * products[1:].T).sum(axis=1)

    def rows(self, index: Array) -> "DenseDesign":
        if not self.X.flags.c_contiguous:  # take would first copy all of X
            return DenseDesign(self.X[index])
        X = np.empty((len(index), self.X.shape[1]))

        def fetch(part: slice) -> int:
            """Copy some rows, and count them. With any other mode, take would copy them twice."""
            return len(self.X.take(index[part], axis=0, out=X[part], mode="clip"))

        share_out(fetch, even_slices(len(X), X.size / SLAB_ENTRIES * 4))
        return DenseDesign(X)

    def columns(self, index: Array) -> "DenseDesign":
        return type(self)(self.X[:, index])

    def probe(self) -> Array:
        """A few evenly spaced rows, as an array: enough to tell each column's rough size."""
        return self.X[:: len(self.X) // 64 + 1]

    def largest(self) -> Array:
        """The largest absolute value in each column."""
        return np.maximum(self.X.max(axis=0), -self.X.min(axis=0))

    def shifted(self, centre: Array, overwrite: bool) -> "DenseDesign":
        """X − centre: a copy, unless X may be overwritten."""
        return DenseDesign(np.subtract(self.X, centre, out=self.X if overwrite else None))

    def scale_columns(self, factor: Array) -> None:
        """Multiply each column by its factor, in place."""
        np.multiply(self.X, factor, out=self.X)


@dataclass(frozen=True)
class SparseDesign(DenseDesign):
    """The same for a SciPy sparse array. Products with vectors need no change."""

    @property
    def gram_slowness(self) -> float:
        d = self.X.shape[1]
        return (d / 20 + 2) / self.filled if self.filled > WELL_FILLED else 4 * d * self.filled

    @property
    def filled(self) -> float:
        """The share of the entries that are stored."""
        return self.X.nnz / max(self.X.shape[0] * self.X.shape[1], 1)

    def slabs(self, n_scores: int = 1, most: float = np.inf) -> list[tuple[slice, DenseDesign]]:
        return [(slice(0, None), self)]  # a slice of a sparse array would be a copy

    @staticmethod
    def product(A: Array, X: Matrix) -> Array:
        return np.ascontiguousarray(A @ X)

    def gram(self, weight: Array) -> Array:
        if self.filled > WELL_FILLED:
            n, d = self.X.shape
            return share_out(
                lambda rows: DenseDesign(self.X[rows].toarray()).gram(weight[rows]),
                even_slices(n, n * d / SLAB_ENTRIES),
            )
        inner = (self.X.T @ self.X.multiply(weight[:, None])).toarray()
        border = self.transpose_times(weight[None])
        return np.block([[border], [border[:, 1:].T, inner]])

    def gram_diagonal(self, weight: Array) -> Array:
        squares = type(self.X)((self.X.data**2, self.X.indices, self.X.indptr), self.X.shape)
        return np.append(weight.sum(), weight @ squares)

    def rows(self, index: Array) -> "SparseDesign":
        return SparseDesign(self.X[index])

    def probe(self) -> Array:
        n, d = self.X.shape
        return self.X[:: n // min(64, max(2**19 // d, 5)) + 1].toarray()

    def largest(self) -> Array:
        return abs(self.X).max(axis=0).toarray().ravel()

    def shifted(self, centre: Array, overwrite: bool) -> "SparseDesign":
        # Only columns that are mostly filled have a centre other than 0, so this stays sparse.
        ones = sparse.csr_array(np.ones((self.X.shape[0], 1)))
        return SparseDesign(self.X - ones @ sparse.csr_array(centre[None]))

    def scale_columns(self, factor: Array) -> None:
        self.X.data *= factor[self.X.indices]


Design = DenseDesign | SparseDesign


def design_for(X: Matrix) -> Design:
    """Wrap X, in float64, without copying it if it already is."""
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=float)
        # The round trip sums any entries that are stored twice, and leaves the caller's X alone.
        return SparseDesign(X if X.has_canonical_format else X.tocoo().tocsr())
    return DenseDesign(np.asarray(X, dtype=float))
