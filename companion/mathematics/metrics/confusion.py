"""Metrics of decisions. Each is a ratio of entries of the confusion matrix.

``predicted`` holds labels like those of ``y``, or booleans such as ``p >= 0.3``, where True is the
positive class. A ratio 0/0, such as the precision when nothing is flagged, is NaN.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from companion.mathematics.arrays import Array
from companion.mathematics.columns import column
from companion.mathematics.labels import distinct_labels, without_repeats
from companion.mathematics.metrics.inputs import (
    class_indices,
    positive_last,
    read_classes,
    read_rows,
)

Average = Literal["binary", "macro", "weighted", "micro"]


class Tally(NamedTuple):
    """The counts when each class takes its turn as the positive one. Of two, the last is."""

    tp: Array
    fp: Array
    fn: Array


def confusion_matrix(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    positive: Any = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> Array:
    """Entry (i, j) counts the rows of class i that were predicted to be of class j.

    The classes are sorted, except that ``positive`` comes last. With two classes that gives
    ``[[TN, FP], [FN, TP]]``.
    """
    K, truth, guess, weight = _read(y, predicted, positive, sample_weight, classes)
    return np.bincount(K * truth + guess, weight, minlength=K * K).reshape(K, K)


def accuracy(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    positive: Any = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The share of rows that were classified correctly."""
    _, truth, guess, weight = _read(y, predicted, positive, sample_weight, classes)
    return float(np.average(truth == guess, weights=weight))


def precision(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    positive: Any = None,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """TP / (TP + FP): of the rows flagged, the share that are positive.

    With more than two classes, each takes its turn as the positive one and ``average`` combines
    them: ``"macro"`` counts every class alike, ``"weighted"`` counts a class by its size, and
    ``"micro"`` adds up the counts before dividing.
    """
    tp, fp, fn = tally(y, predicted, positive, average, sample_weight, classes)
    return _average_ratio(tp, tp + fp, tp + fn, average)


def recall(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    positive: Any = None,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """TP / (TP + FN): of the positive rows, the share that were flagged.

    ``average`` is as in :func:`precision`. The macro average is also called balanced accuracy.
    """
    tp, _, fn = tally(y, predicted, positive, average, sample_weight, classes)
    return _average_ratio(tp, tp + fn, tp + fn, average)


def specificity(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    positive: Any = None,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """TN / (TN + FP): of the negative rows, the share that were left alone.

    ``average`` is as in :func:`precision`.
    """
    tp, fp, fn = tally(y, predicted, positive, average, sample_weight, classes)
    size = tp + fn
    # The classes before each one and those after it: a subtraction could lose the small ones.
    negatives = np.r_[0, size[:-1].cumsum()] + np.r_[size[:0:-1].cumsum()[::-1], 0]
    return _average_ratio(np.maximum(negatives - fp, 0), negatives, size, average)


def f_score(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    beta: float = 1.0,
    positive: Any = None,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """(1 + β²)TP / ((1 + β²)TP + β²FN + FP): a harmonic mean of precision and recall.

    ``beta`` = 1 gives F₁, and a larger one leans towards recall. ``average`` is as in
    :func:`precision`.
    """
    if not 0 < beta < np.inf:
        raise ValueError(f"beta must be a positive number, not {beta}.")
    tp, fp, fn = tally(y, predicted, positive, average, sample_weight, classes)
    top = (1 + beta**2) * tp
    return _average_ratio(top, top + beta**2 * fn + fp, tp + fn, average)


def tally(
    y: ArrayLike,
    predicted: ArrayLike,
    positive: Any,
    average: Average,
    sample_weight: ArrayLike | None,
    classes: ArrayLike | None,
) -> Tally:
    """What the ratios need of the confusion matrix, without its K² entries."""
    K, truth, guess, weight = _read(
        y, predicted, positive, sample_weight, classes, counts_positives=average == "binary"
    )
    wrong = K * (truth != guess)  # the mistakes are counted in K bins of their own
    by_truth, by_guess = (np.bincount(k + wrong, weight, minlength=2 * K) for k in (truth, guess))
    return Tally(tp=by_truth[:K], fp=by_guess[K:], fn=by_truth[K:])


def _read(
    y: ArrayLike,
    predicted: ArrayLike,
    positive: Any,
    sample_weight: ArrayLike | None,
    classes: ArrayLike | None,
    counts_positives: bool = False,
) -> tuple[int, Array, Array, Array | None]:
    """The number of classes, each row's true and predicted class as an index, and the weights."""
    y, predicted, weight = read_rows(y, predicted, "predicted", sample_weight)
    predicted, rows = without_repeats(column(predicted, "predicted"))
    labels, truth = read_classes(y, classes)
    found = distinct_labels(predicted, "predicted")
    if (order := positive_last(labels, positive, counts_positives)) != labels:
        truth = 1 - truth
    if isinstance(found[0], bool) and not isinstance(labels[0], bool):  # flags, not labels
        if len(labels) > 2:
            raise ValueError(f"predicted holds booleans, but there are {len(labels)} classes.")
        return 2, truth, predicted.astype(np.intp), weight
    return len(labels), truth, class_indices(predicted, found, order, "predicted")[rows], weight


def _average_ratio(top: Array, bottom: Array, size: Array, average: Average) -> float:
    """Combine top / bottom, which has one entry for each class of this size, into one number."""
    with np.errstate(invalid="ignore"):
        ratio, pooled = top / bottom, top.sum() / bottom.sum()
    match average:
        case "binary" if len(size) == 2:
            return float(ratio[1])
        case "macro":
            return float(ratio.mean())
        case "weighted":
            return float(np.average(ratio[size > 0], weights=size[size > 0]))
        case "micro":
            return float(pooled)
    raise ValueError(
        f"average={average!r} does not apply to {len(size)} classes. "
        'Choose "macro", "weighted" or "micro".'
    )
