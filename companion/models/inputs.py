"""Turn what a user passes to a model into clean arrays, or say what is wrong with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from companion.mathematics.arrays import Array
from companion.mathematics.metrics.inputs import (
    check_same_rows,
    column,
    distinct_labels,
    read_weights,
)
from companion.models.features import column_names, is_copy, read_features
from companion.solvers.design import Matrix


@dataclass(frozen=True)
class Labels:
    """The sorted classes, each row's index among them, and its weight (None if all are 1)."""

    classes: Array
    codes: Array
    weight: Array | None


@dataclass(frozen=True)
class Data:
    """The rows that take part in a fit."""

    X: Matrix
    y: Array
    weight: Array | None
    classes: Array
    columns: Any  # those of a DataFrame, or None
    is_copy: bool  # X is ours, so a solver's change of units may overwrite it

    @property
    def names(self) -> list[str]:
        return column_names(self.columns, self.X.shape[1])

    @property
    def n(self) -> float:
        """The number of rows, when each weight counts as that many."""
        return len(self.y) if self.weight is None else float(self.weight.sum())


def read_data(X: Any, y: Any, sample_weight: Any = None, class_weight: Any = None) -> Data:
    """Check everything, and leave out the rows whose weight is zero."""
    features = read_features(X)
    labels = read_labels(X, features.shape[0], y, sample_weight, class_weight)
    codes, weight = labels.codes, labels.weight
    if weight is not None and not weight.all():
        rows = np.flatnonzero(weight)
        features, codes, weight = features[rows], codes[rows], weight[rows]
    columns = getattr(X, "columns", None)
    return Data(features, codes, weight, labels.classes, columns, is_copy(features, X))


def read_labels(X: Any, n: int, y: Any, sample_weight: Any, class_weight: Any) -> Labels:
    """Code the labels, and fold the class weights into the weights of the rows."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = column(y, "y") if np.asarray(y).ndim == 1 else column_or_1d(y, warn=True)
    weight = None if sample_weight is None else read_weights(sample_weight)
    check_same_rows(
        X=X if hasattr(X, "iloc") else range(n),
        y=y if hasattr(y, "iloc") else labels,
        sample_weight=sample_weight if hasattr(sample_weight, "iloc") else weight,
    )
    classes, codes = _encode(labels)
    if class_weight is not None:
        by_class = _class_weights(class_weight, classes, np.bincount(codes, weight))
        weight = by_class[codes] if weight is None else by_class[codes] * weight
    if weight is not None:
        if not weight.any():
            raise ValueError("Every weight is zero, which leaves no rows to fit.")
        present = np.bincount(codes, weight) > 0
        classes, codes = classes[present], np.where(present, present.cumsum() - 1, -1)[codes]
    if len(classes) < 2:
        where = "" if weight is None else " among the rows whose weight is not zero"
        raise ValueError(f"y has only one class{where}, {classes.tolist()[0]!r}. A fit needs two.")
    return Labels(classes, codes, weight)


def _encode(labels: Array) -> tuple[Array, Array]:
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold class labels.")
    if labels.dtype.kind in "mM":
        raise ValueError("y holds dates or times, but it must hold class labels.")
    found = distinct_labels(labels, "y")
    if len(found) > 2 and any(isinstance(label, float) and label % 1 for label in found):
        raise ValueError(
            "Unknown label type: continuous. y must hold class labels, not measurements. "
            "To fit proportions, give each row once per class, with counts as sample_weight."
        )
    classes = np.array(found, dtype=None if labels.dtype == object else labels.dtype)
    if classes.tolist() != found:  # huge integers would have been rounded to floats
        classes = np.array(found, dtype=object)
    if 2 <= len(classes) <= 8:  # a few comparisons are quicker than a search
        below = (labels >= label for label in classes[2:])
        return classes, sum(below, (labels >= classes[1]).view(np.uint8)).astype(np.intp)
    return classes, np.searchsorted(classes, labels)


def _class_weights(class_weight: Any, classes: Array, counts: Array) -> Array:
    if isinstance(class_weight, str) and class_weight == "balanced":
        share = counts.sum() / max(np.count_nonzero(counts), 1)
        return np.divide(share, counts, out=np.zeros(len(counts)), where=counts > 0)
    if not isinstance(class_weight, Mapping):
        raise ValueError(f'class_weight must be None, "balanced" or a dict, not {class_weight!r}.')
    labels = classes.tolist()
    # A fold of cross-validation may lack a class, so an extra key alone is no mistake.
    unknown = [label for label in class_weight if label not in labels]
    if unknown and any(label not in class_weight for label in labels):
        raise ValueError(f"class_weight names {unknown}, but the classes are {labels}.")
    return np.array([non_negative(class_weight.get(k, 1), "class_weight") for k in labels])


def non_negative(value: Any, name: str) -> float:
    """A setting that must be a finite number, 0 or more."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite, non-negative number, not {value!r}.")
    return float(value)
