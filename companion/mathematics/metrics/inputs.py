"""Turn what a caller passes to a metric into plain arrays, or say what is wrong with it."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from companion.mathematics.arrays import Array


def check_same_rows(**inputs: Any) -> None:
    """Refuse inputs whose rows cannot be paired by position. ``None`` is skipped."""
    given = {name: rows for name, rows in inputs.items() if rows is not None}
    lengths = {name: len(rows) for name, rows in given.items()}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length} rows" for name, length in lengths.items())
        raise ValueError(f"The lengths differ: {found}.")
    if 0 in lengths.values():
        raise ValueError("There are no rows: the input is empty.")
    indexes = {name: rows.index for name, rows in given.items() if hasattr(rows, "iloc")}
    if any(not index.equals(next(iter(indexes.values()))) for index in indexes.values()):
        raise ValueError(
            f"The pandas indexes of {' and '.join(indexes)} differ, so their rows may not match. "
            "Align them with .loc, or pass .to_numpy() to pair the rows by position."
        )


def read_rows(
    y: ArrayLike, values: ArrayLike, name: str, sample_weight: ArrayLike | None
) -> tuple[Array, Array, Array | None]:
    """y, the values that go with it and the weights, as arrays, without the rows of weight 0."""
    check_same_rows(**{"y": y, name: values, "sample_weight": sample_weight})
    y, values = column(y, "y"), _as_array(values)
    if sample_weight is None:
        return y, values, None
    weight = read_weights(sample_weight)
    present = weight > 0
    return y[present], values[present], weight[present]


def read_weights(sample_weight: ArrayLike) -> Array:
    """One finite weight per row: none negative, and not all zero."""
    weight = numbers(column(sample_weight, "sample_weight"), "sample_weight")
    if np.any(weight < 0):
        raise ValueError("sample_weight holds a negative weight. Weights count repeated rows.")
    if not weight.any():
        raise ValueError("Every sample_weight is zero, which leaves no rows.")
    return weight


def read_scores(
    y: ArrayLike, score: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Array, Array, Array | None]:
    """Which rows are positive, their scores and their weights, for a problem with two classes."""
    y, score, weight = read_rows(y, score, "score", sample_weight)
    classes = distinct_labels(y, "y")
    if len(classes) == 1:
        where = "" if weight is None else " among the rows whose weight is not zero"
        raise ValueError(f"y has only one class{where}, {classes[0]!r}. Two are needed.")
    if len(classes) > 2:
        raise ValueError(
            f"y has {len(classes)} classes, but this needs two. The labels come first, then the "
            "scores. To judge one class against the rest, pass y == label."
        )
    return y == classes[1], numbers(column(score, "score"), "score"), weight


def column(values: ArrayLike, name: str) -> Array:
    """One value per row. A column vector is flattened."""
    values = _as_array(values)
    if values.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} must have one value per row, but its shape is {values.shape}. "
            "From predict_proba, the positive class is [:, 1]."
        )
    return values.ravel()


def numbers(values: Array, name: str) -> Array:
    """Finite values in float64."""
    try:
        values = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers, not text or missing values.") from error
    if not np.isfinite(values).all():
        raise ValueError(f"{name} holds {'NaN' if np.isnan(values).any() else 'infinity'}.")
    return values


def probabilities(values: Array) -> Array:
    """Values in float64, all between 0 and 1."""
    values = numbers(values, "probability")
    if np.any((values < 0) | (values > 1)):
        raise ValueError("Every probability must lie between 0 and 1. Are these raw scores?")
    return values


def distinct_labels(labels: Array, name: str) -> list[Any]:
    """The labels that occur, sorted. Missing labels are refused."""
    found = _distinct(labels)
    # NaN is not equal to itself, and pandas' NA does not say.
    if any(label is None or str(label == label) != "True" for label in found):
        raise ValueError(f"{name} holds a missing label (NaN or None).")
    if np.inf in found or -np.inf in found:
        raise ValueError(f"{name} holds infinity, which is not a label.")
    if len({isinstance(label, Real | np.bool_) for label in found}) > 1:
        raise ValueError(f"{name} mixes numbers and text.")
    return sorted(found)


def read_classes(y: Array, classes: ArrayLike | None) -> list[Any]:
    """The classes in sorted order: those given, or else those that occur in y."""
    if classes is not None:
        found = distinct_labels(column(classes, "classes"), "classes")
        if found != column(classes, "classes").tolist():
            raise ValueError(f"classes must be distinct and sorted, as model.classes_ is: {found}.")
    else:
        found = [False, True] if y.dtype == bool else distinct_labels(y, "y")
    if len(found) < 2:
        raise ValueError(
            f"There is only one class, {found[0]!r}, so it is not clear which is positive. "
            "Name them all, as in classes=[0, 1] or classes=model.classes_."
        )
    return found


def class_indices(labels: Array, classes: list[Any], name: str) -> Array:
    """Each label's position in ``classes``."""
    strangers = [label for label in distinct_labels(labels, name) if label not in classes]
    if strangers:
        raise ValueError(
            f"{name} holds {strangers[0]!r}, which is not among the classes {classes[:10]}. "
            "Pass labels, not probabilities. If y lacks a class, pass classes=model.classes_."
        )
    return np.searchsorted(np.array(classes), labels)


def _distinct(labels: Array) -> set[Any]:
    if labels.dtype != object:
        # Most problems have two classes, and two comparisons find them faster than np.unique.
        is_first = labels == labels[0]
        other = int(np.argmin(is_first))
        two_at_most = np.all(is_first | (labels == labels[other]))
        labels = labels[[0, other]] if two_at_most else np.unique_counts(labels).values
    return set(labels.tolist())


def _as_array(values: ArrayLike) -> Array:
    array = np.asarray(values)
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)  # or NumPy would turn a NaN into the text "nan"
    return array
