"""Change the mix of classes in a training set. Never resample the rows that you evaluate on.

Each function returns a new ``X, y``. ``ratio`` is the smallest class's size afterwards as a share
of the largest's, so 1 balances them; classes that already meet it are left alone. A model fitted
to the result overstates the rare class: see :func:`companion.models.calibration.correct_prior`.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from companion.mathematics.arrays import Array
from companion.mathematics.columns import as_array, check_same_rows, column
from companion.mathematics.labels import find_classes, positions, refuse_identifiers
from companion.models.features import as_table, read_features


def oversample(X: ArrayLike, y: ArrayLike, *, ratio: float = 1.0, seed: int = 0) -> tuple[Any, Any]:
    """Keep every row, and append random copies of the rows of the rarer classes."""
    groups, rng = _rows_by_class(X, y, ratio), np.random.default_rng(seed)
    copies = [rng.choice(rows, _shortfall(rows, groups, ratio)) for rows in groups]
    chosen = np.concatenate([np.arange(sum(map(len, groups))), *copies])
    return _take(X, chosen), _take(y, chosen)


def undersample(
    X: ArrayLike, y: ArrayLike, *, ratio: float = 1.0, seed: int = 0
) -> tuple[Any, Any]:
    """Keep the rarest class whole, and a random sample of each commoner one."""
    groups, rng = _rows_by_class(X, y, ratio), np.random.default_rng(seed)
    size = round(min(map(len, groups)) / ratio)
    chosen = np.sort(np.concatenate([rng.permutation(rows)[:size] for rows in groups]))
    return _take(X, chosen), _take(y, chosen)


def smote(
    X: ArrayLike, y: ArrayLike, *, ratio: float = 1.0, neighbours: int = 5, seed: int = 0
) -> tuple[Any, Any]:
    """Keep every row, and append invented rows of the rarer classes.

    Each is x + u·(x′ − x), where x is a random row of the class, x′ is one of its nearest
    ``neighbours`` in that class, and u is uniform on [0, 1). Nearness is Euclidean, so standardise
    the columns first. A 0/1 column comes out with fractions in it.
    """
    groups, rng = _rows_by_class(X, y, ratio), np.random.default_rng(seed)
    points = read_features(X := as_table(X))
    points = points.toarray() if sparse.issparse(points) else points  # pandas' sparse columns
    sizes = [_shortfall(rows, groups, ratio) for rows in groups]
    table = np.empty((len(points) + sum(sizes), points.shape[1]))
    given, *invented = np.split(table, np.cumsum([len(points), *sizes[:-1]]))
    for rows, new in zip(groups, invented, strict=True):
        if len(new):
            _interpolate(points[rows], new, neighbours, rng)
    given[:] = points
    label_rows = np.append(np.arange(len(points)), np.repeat([rows[0] for rows in groups], sizes))
    return (
        pd.DataFrame(table, columns=X.columns) if isinstance(X, pd.DataFrame) else table,
        _take(y, label_rows),
    )


def _interpolate(points: Array, new: Array, neighbours: int, rng: np.random.Generator) -> None:
    """Fill ``new`` with points on the lines between neighbours."""
    if not 1 <= neighbours < len(points):
        raise ValueError(
            f"neighbours must be at least 1 and fewer than the rows of the class, but it is "
            f"{neighbours} and a class has {len(points)} rows."
        )
    nearest, size = _nearest(points, neighbours), len(new)
    start = rng.integers(len(points), size=size)
    end = nearest[start, rng.integers(neighbours, size=size)]
    u, step = rng.random((size, 1)), 2**15 // points.shape[1] + 1
    for part in (slice(i, i + step) for i in range(0, size, step)):  # each stays in the cache
        x, move = points.take(start[part], axis=0), points.take(end[part], axis=0)
        move -= x
        move *= u[part]
        np.add(x, move, out=new[part])


def _nearest(points: Array, neighbours: int) -> Array:
    """For each point, the other points that are nearest to it."""
    # A search by matrix products squares the columns, so an offset would cost it its digits.
    centred = points - np.median(points[:: len(points) // 64 + 1], axis=0)
    return NearestNeighbors(n_neighbors=neighbours).fit(centred).kneighbors(return_distance=False)


def _rows_by_class(X: ArrayLike, y: ArrayLike, ratio: float) -> list[Array]:
    if not 0 < ratio <= 1:
        raise ValueError(f"ratio must be above 0 and at most 1, not {ratio}.")
    if sparse.issparse(X):
        raise ValueError(
            "Resampling needs dense X, not sparse. Pass X.toarray(), or fit with class_weight."
        )
    check_same_rows(X=X, y=y)
    labels = column(y, "y")
    classes = find_classes(labels)
    refuse_identifiers(len(classes), len(labels))
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes[0]!r}, so there is nothing to balance.")
    codes = positions(labels, classes).astype(np.min_scalar_type(len(classes)))  # quick to sort
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def _shortfall(rows: Array, groups: list[Array], ratio: float) -> int:
    return max(round(ratio * max(map(len, groups))) - len(rows), 0)


def _take(table: Any, rows: Array) -> Any:
    if isinstance(table := as_table(table), pd.DataFrame | pd.Series):
        return table.iloc[rows].reset_index(drop=True)
    return (table if np.ma.isMaskedArray(table) else as_array(table))[rows]
