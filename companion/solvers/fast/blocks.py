"""The design's products again, taken a block of rows at a time and shared among threads."""

from functools import cached_property
from typing import Self

import numpy as np

from companion.mathematics.arrays import Array, Matrix
from companion.solvers.design import Design, SparseDesign
from companion.solvers.fast.threads import even_slices, share_out

NEAR_CACHE, FAR_CACHE = 2**17, 2**20  # how many numbers stay in the processor's caches
COMPACT = 2**15  # entries: with fewer, a NumPy call costs more than its arithmetic
WELL_FILLED = 0.1  # with more stored than this, a Gram matrix is quicker from dense blocks


class BlockedDesign(Design):
    """A dense design."""

    def product(self, A: Array, X: Matrix) -> Array:
        """AX. Only `dot` always lets other threads run, but it would copy an X that has gaps."""
        inner, outer = X.shape
        if not X.flags.forc:
            return in_batches(A, X) if inner >= 2048 > outer else A @ X
        if 1 < len(A) <= 8 and outer > inner and X.flags.f_contiguous:
            return X.T.dot(A.T.copy()).T.copy()  # for a few classes, BLAS is quicker this way round
        return A.dot(X)

    def gram(self, weight: Array) -> Array:
        n, d = self.X.shape
        # Blocks that fit the nearest cache; or, with few rows, halves if the work is worth sharing.
        pieces = min(n * d / NEAR_CACHE, n / 1024) if n > 2048 else min(n * d * d / 1e7, 2)
        if pieces <= 1:
            return super().gram(weight)
        return share_out(lambda r: Design(self.X[r]).gram(weight[r]), even_slices(n, pieces))

    def gram_diagonal(self, weight: Array) -> Array:
        def of_block(rows: slice) -> Array:
            return weight[rows].dot(np.square(self.X[rows]))

        squares = share_out(of_block, even_slices(len(weight), self.X.size / NEAR_CACHE * 2))
        return np.append(weight.sum(), squares)

    def links(self, p: Array, weight: Array) -> Array:
        """With many classes: every pair of classes times every pair of columns, in one product."""
        n, size = len(weight), self.X.shape[1] + 1
        if len(p) < 6 or size > 10 * len(p):
            return super().links(p, weight)
        (j, k), (a, b) = np.triu_indices(len(p), 1), np.triu_indices(size)

        def of_block(rows: slice) -> Array:
            columns = np.ones((size, len(weight[rows])))
            columns[1:] = self.X[rows].T
            squares, first = np.empty((len(a), columns.shape[1])), 0
            for c, column in enumerate(columns):
                np.multiply(column, columns[c:], out=squares[first : (first := first + size - c)])
            return ((p[:, rows] * weight[rows])[j] * p[k, rows]).dot(squares.T)

        pieces = min(n * (len(j) + len(a)) / NEAR_CACHE, n / 128)
        links = np.empty((len(j), size, size))
        links[:, a, b] = links[:, b, a] = share_out(of_block, even_slices(n, pieces))
        return links

    def rows(self, index: Array | slice) -> Self:
        # Few rows are not worth sharing out, and `take` would copy all of an X that has gaps.
        if isinstance(index, slice) or len(index) < 1024 or not self.X.flags.forc:
            return super().rows(index)
        X = np.empty_like(self.X, shape=(len(index), self.X.shape[1]))

        def fetch(part: slice) -> int:
            """Copy a part, and count it. With any other mode, take would copy it twice."""
            if X.flags.c_contiguous:
                return len(self.X.take(index[part], axis=0, out=X[part], mode="clip"))
            return len(self.X.T[part].take(index, axis=1, out=X.T[part], mode="clip"))

        # A DataFrame keeps each column together, so there a part is a run of columns.
        length = len(X) if X.flags.c_contiguous else X.shape[1]
        share_out(fetch, even_slices(length, X.size / FAR_CACHE * 4))
        return type(self)(X)

    def shifted(self, centre: Array, overwrite: bool) -> Self:
        X = self.X if overwrite else np.empty_like(self.X)
        runs = even_slices(len(X), X.size / FAR_CACHE * 4)
        share_out(lambda rows: len(np.subtract(self.X[rows], centre, out=X[rows])), runs)
        return type(self)(X)


class BlockedSparseDesign(SparseDesign):
    """A sparse design."""

    def gram(self, weight: Array) -> Array:
        n, d = self.X.shape
        if self.X.nnz <= WELL_FILLED * n * d:
            return super().gram(weight)
        return share_out(
            lambda rows: BlockedDesign(self.X[rows].toarray()).gram(weight[rows]),
            even_slices(n, n * d / FAR_CACHE),
        )


class CompactDesign(Design):
    """A small design, copied with its column of ones so that each product is a single call."""

    @cached_property
    def _columns(self) -> Array:
        return np.ascontiguousarray(self.whole().T)

    def times(self, blocks: Array) -> Array:
        return blocks.dot(self._columns)

    def transpose_times(self, values: Array) -> Array:
        return values.dot(self._columns.T)

    def gram(self, weight: Array) -> Array:
        scaled = self._columns * np.sqrt(weight)
        return scaled.dot(scaled.T)


def in_batches(A: Array, X: Array) -> Array:
    """AX as a sum of many short products. With so many results, `@` lets other threads run."""
    count = max(len(X) // 512, 512 // (len(A) * X.shape[1]) + 1)
    end = len(X) - len(X) % count
    parts = A[:, :end].reshape(len(A), count, -1).swapaxes(0, 1) @ X[:end].reshape(
        count, -1, X.shape[1]
    )
    return parts.sum(axis=0) + A[:, end:] @ X[end:]


def compact(design: Design) -> Design:
    """The same design, compact if it is dense and small."""
    is_small = isinstance(design, BlockedDesign) and design.X.size <= COMPACT
    return CompactDesign(design.X) if is_small else design


def in_blocks(design: Design) -> Design:
    """The same design, with these products."""
    return (BlockedSparseDesign if isinstance(design, SparseDesign) else BlockedDesign)(design.X)


def gram_slowness(design: Design) -> float:
    """Roughly how many passes over X the multiplications of `gram` are worth."""
    n, d = design.X.shape
    if not isinstance(design, SparseDesign):
        return d / 20
    filled = design.X.nnz / max(n * d, 1)
    return (d / 20 + 2) / filled if filled > WELL_FILLED else 4 * d * filled
