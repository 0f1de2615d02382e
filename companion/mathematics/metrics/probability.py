"""Metrics of probabilities: are the numbers themselves right, and not only their order?

A ``probability`` is that of the positive class, or has one column per class as ``predict_proba``
returns it. Pass ``classes=model.classes_`` if some class may be missing from ``y``.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from companion.mathematics.arrays import Array
from companion.mathematics.columns import numbers
from companion.mathematics.losses import cross_entropy, softmax_cross_entropy
from companion.mathematics.metrics.inputs import (
    positive_last,
    probabilities,
    read_classes,
    read_rows,
)


def log_loss(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    positive: Any = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The mean of −log(the probability given to the true class), in nats.

    Nothing is clipped: probability 0 for what then happened costs ∞. Where that 0 is only
    rounding, :func:`log_loss_from_scores` gives the true value.
    """
    index, p, weight = _read_probabilities(y, probability, positive, sample_weight, classes)
    with np.errstate(divide="ignore"):
        losses = -np.log(p[np.arange(len(p)), index])
    return float(np.average(losses, weights=weight))


def log_loss_from_scores(
    y: ArrayLike,
    score: ArrayLike,
    *,
    positive: Any = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The log loss from log-odds, or from one softmax score per class. It is exact in the tails."""
    index, z, weight = _read(y, score, "score", positive, sample_weight, classes)
    z = numbers(z, "score")
    losses = cross_entropy(index, z) if z.ndim == 1 else softmax_cross_entropy(index, z)
    return float(np.average(losses, weights=weight))


def brier_score(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    positive: Any = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The mean of (p − y)². With three or more classes, of its sum over the one-hot labels."""
    index, p, weight = _read_probabilities(y, probability, positive, sample_weight, classes)
    if p.shape[1] == 2:
        return float(np.average((p[:, 1] - index) ** 2, weights=weight))
    given = p[np.arange(len(p)), index]  # the true class's error is 1 − p, and any other's is p
    losses = np.vecdot(p, p) - given**2 + (1 - given) ** 2
    return float(np.average(losses, weights=weight))


class Reliability(NamedTuple):
    """One entry for each bin that holds a row."""

    lower: Array  #: The bin's left edge, which belongs to it.
    upper: Array  #: Its right edge, which belongs to the next bin if there is one.
    rows: Array  #: How many rows it holds.
    predicted: Array  #: Their mean probability.
    observed: Array  #: The share of them that are positive.


def reliability(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    bins: int | ArrayLike = 10,
    strategy: Literal["uniform", "quantile"] = "uniform",
    positive: Any = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> Reliability:
    """Group the rows by probability, and compare what was predicted with what happened.

    ``bins`` is a list of edges from 0 to 1, or a number of bins. Then ``strategy`` gives them equal
    width (``"uniform"``) or about equally many rows (``"quantile"``).
    """
    index, table, weight = _read_probabilities(y, probability, positive, sample_weight, classes)
    if table.shape[1] != 2:
        raise ValueError("Reliability needs two classes. For one of many, pass y == label.")
    p = table[:, 1]
    edges = _bin_edges(p, weight, bins, strategy)
    bin_of_row = np.searchsorted(edges[1:-1], p, side="right")
    amounts = (None, p, index) if weight is None else (weight, weight * p, weight * index)
    rows, expected, happened = (np.bincount(bin_of_row, x).astype(float) for x in amounts)
    used = np.flatnonzero(rows)
    rows, expected, happened = rows[used], expected[used], happened[used]
    return Reliability(edges[used], edges[used + 1], rows, expected / rows, happened / rows)


def _bin_edges(p: Array, weight: Array | None, bins: int | ArrayLike, strategy: str) -> Array:
    if strategy not in ("uniform", "quantile"):
        raise ValueError(f'strategy must be "uniform" or "quantile", not {strategy!r}.')
    if isinstance(bins, int | np.integer) and bins > 0:
        inner = np.arange(1, bins) / bins
        if strategy == "quantile":
            inner = np.quantile(p, inner, weights=weight, method="inverted_cdf")
        return np.r_[0, inner, 1]
    edges = np.asarray(bins, dtype=float).ravel()
    if len(edges) < 2 or edges[0] != 0 or edges[-1] != 1 or not np.all(np.diff(edges) > 0):
        raise ValueError("bins must be a positive whole number, or edges that rise from 0 to 1.")
    return edges


def _read_probabilities(
    y: ArrayLike,
    probability: ArrayLike,
    positive: Any,
    sample_weight: ArrayLike | None,
    classes: ArrayLike | None,
) -> tuple[Array, Array, Array | None]:
    """Class indices, an n × K table of probabilities, and weights."""
    index, p, weight = _read(y, probability, "probability", positive, sample_weight, classes)
    p = probabilities(p)
    if p.ndim == 1:
        return index, np.array([1 - p, p]).T, weight
    if not np.allclose(p @ np.ones(p.shape[1]), 1):
        raise ValueError("Each row of probabilities must sum to 1.")
    return index, p, weight


def _read(
    y: ArrayLike,
    values: ArrayLike,
    name: str,
    positive: Any,
    sample_weight: ArrayLike | None,
    classes: ArrayLike | None,
) -> tuple[Array, Array, Array | None]:
    """Class indices, values (one per row for two classes, or one per class), and weights."""
    headings = list(getattr(values, "columns", []))
    y, values, weight = read_rows(y, values, name, sample_weight)
    labels, index = read_classes(y, classes)
    if headings != labels and set(headings) == set(labels):  # columns named after the classes
        values = values[:, np.argsort(np.array(headings, dtype=object))]
    if len(labels) == 2 and values.shape[1:] in ((), (1,)):
        values = values.ravel()
    elif values.shape[1:] != (len(labels),):
        raise ValueError(
            f"{name} has shape {values.shape}, but there are {len(labels)} classes. The labels "
            "come first. If y lacks a class, pass classes=model.classes_."
        )
    if positive_last(labels, positive) != labels:
        return 1 - index, values if values.ndim == 1 else values[:, ::-1], weight
    return index, values, weight
