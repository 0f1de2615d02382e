"""Pair a metric's labels with its scores or predictions, and settle which class is positive."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from companion.mathematics.arrays import Array
from companion.mathematics.columns import as_array, check_same_rows, column, numbers, read_weights
from companion.mathematics.labels import distinct_labels, find_classes, positions, without_repeats

PLAIN_PAIRS = [["no", "yes"], ["false", "true"], ["0", "1"], ["否", "是"]]


def read_rows(
    y: ArrayLike, values: ArrayLike, name: str, sample_weight: ArrayLike | None
) -> tuple[Array, Array, Array | None]:
    """y, the values that go with it and the weights, as arrays, without the rows of weight 0."""
    check_same_rows(**{"y": y, name: values, "sample_weight": sample_weight})
    y, values = column(y, "y"), as_array(values)
    if sample_weight is None:
        return y, values, None
    weight = read_weights(sample_weight)
    present = weight > 0
    return y[present], values[present], weight[present]


def read_scores(
    y: ArrayLike,
    score: ArrayLike,
    sample_weight: ArrayLike | None,
    positive: Any,
    counts_positives: bool = False,
) -> tuple[Array, Array, Array | None]:
    """Which rows are positive, their scores and their weights, for a problem with two classes."""
    y, score, weight = read_rows(y, score, "score", sample_weight)
    classes = find_classes(y)
    if len(classes) == 1:
        where = "" if weight is None else " among the rows whose weight is not zero"
        raise ValueError(f"y has only one class{where}, {classes[0]!r}. Two are needed.")
    if len(classes) > 2:
        raise ValueError(
            f"y has {len(classes)} classes, but this needs two. The labels come first, then the "
            "scores. To judge one class against the rest, pass y == label."
        )
    classes = positive_last(classes, positive, counts_positives)
    return y == classes[1], numbers(column(score, "score"), "score"), weight


def read_classes(y: Array, classes: ArrayLike | None) -> tuple[list[Any], Array]:
    """The sorted classes (those given, or else those of y), and each row's position among them."""
    y, rows = without_repeats(y)
    found = find_classes(y)
    if classes is not None:
        labels = distinct_labels(column(classes, "classes"), "classes")
        if labels != column(classes, "classes").tolist():
            raise ValueError(
                f"classes must be distinct and sorted, as model.classes_ is: {labels}."
            )
    else:
        labels = [False, True] if y.dtype == bool else found
    if len(labels) < 2:
        raise ValueError(
            f"There is only one class, {labels[0]!r}, so it is not clear which is positive. "
            "Name them all, as in classes=[0, 1] or classes=model.classes_."
        )
    return labels, class_indices(y, found, labels, "y")[rows]


def class_indices(labels: Array, found: list[Any], classes: list[Any], name: str) -> Array:
    """Each label's position in ``classes``. ``found`` lists the labels that occur, sorted."""
    if found == classes:
        return positions(labels, found)
    place = {label: k for k, label in enumerate(classes)}
    if strangers := [label for label in found if label not in place]:
        raise ValueError(
            f"{name} holds {strangers[0]!r}, which is not among the classes {classes[:10]}. "
            "Pass labels, not probabilities. If y lacks a class, pass classes=model.classes_."
        )
    return np.array([place[label] for label in found])[positions(labels, found)]


def positive_last(classes: list[Any], positive: Any, counts_positives: bool = False) -> list[Any]:
    """The sorted classes, reordered if need be so that the positive one of two comes second.

    The alphabet is no guide to meaning ("control" follows "case"), so a metric that counts
    positives will not let it choose.
    """
    if positive is None:
        is_text = len(classes) == 2 and isinstance(classes[0], str | bytes)
        if counts_positives and is_text and [k.lower() for k in classes] not in PLAIN_PAIRS:
            raise ValueError(
                f"Which of {classes[0]!r} and {classes[1]!r} is the positive class? Pass "
                f"positive={classes[0]!r} or positive={classes[1]!r}, or pass y == label as y. "
                "Any scores must be those of that class: the columns of predict_proba follow "
                "model.classes_."
            )
        return classes
    if len(classes) > 2:
        raise ValueError(
            f"positive= needs two classes, but there are {len(classes)}. To judge one class "
            "against the rest, pass y == label."
        )
    if np.ndim(positive) or positive not in classes:
        raise ValueError(f"positive={positive!r} is not one of the classes {classes}.")
    return classes if positive == classes[1] else classes[::-1]


def probabilities(values: Array) -> Array:
    """Values in float64, all between 0 and 1."""
    if values.dtype != float or not (values.size and values.min() >= 0 and values.max() <= 1):
        values = numbers(values, "probability")
        if np.any((values < 0) | (values > 1)):
            raise ValueError("Every probability must lie between 0 and 1. Are these raw scores?")
    return values
