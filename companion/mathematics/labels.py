"""From labels to classes: which ones occur, and which is each row's."""

from collections.abc import Collection
from numbers import Number
from typing import Any

import numpy as np

from companion.mathematics.arrays import Array

FEW_CLASSES = 20  # this many are never taken for identifiers, however few the rows


def find_classes(y: Array) -> list[Any]:
    """The sorted classes of true labels, which must not be measurements."""
    classes = distinct_labels(y, "y")
    if y.dtype.kind in "fO" and (fractions := [k for k in classes if _is_number(k) and k % 1]):
        raise ValueError(
            f"Unknown label type: continuous. y holds {fractions[0]}, but it must hold class "
            "labels. For proportions, give each row once per class, with the counts as "
            "sample_weight. If these numbers name classes, pass them as text. In a metric, the "
            "labels come first."
        )
    return classes


def refuse_identifiers(n_classes: int, n_rows: float) -> None:
    """A model cannot learn classes that have fewer than two rows each, on average."""
    if n_classes > max(FEW_CLASSES, n_rows / 2):
        raise ValueError(
            f"y has {n_classes:,} different values in {n_rows:,.0f} rows, so it looks like an "
            "identifier or a measurement, not a class. Check that y is the right column. To "
            "predict a measurement, use linear regression or cut it into a few ranges. If these "
            "are classes, merge the rare ones."
        )


def distinct_labels(labels: Array, name: str) -> list[Any]:
    """The labels that occur, sorted. Missing ones, and values that name no class, are refused."""
    if labels.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold class labels.")
    if labels.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or times, but it must hold class labels.")
    found = _distinct(labels)
    if labels.dtype.kind in "biuUS":
        return sorted(found)
    for kind in set(map(type, found)):
        if issubclass(kind, Collection) and not issubclass(kind, str | bytes):
            raise ValueError(
                f"{name} holds a {kind.__name__} in place of a label. Give each row one number or "
                "one piece of text: join the parts of a label, or fit a model for each."
            )
    # NaN is not equal to itself, and pandas' NA does not say.
    if any(label is None or str(label == label) != "True" for label in found):
        raise ValueError(f"{name} holds a missing label (NaN, None or a masked cell).")
    if np.inf in found or -np.inf in found:
        raise ValueError(f"{name} holds infinity, which is not a label.")
    if len(set(map(_is_number, found))) > 1:
        raise ValueError(f"{name} mixes numbers and text.")
    try:
        return sorted(found)
    except TypeError as error:
        raise ValueError(f"The labels of {name} cannot be sorted: {error}.") from None


def positions(labels: Array, classes: list[Any]) -> Array:
    """Each label's position in ``classes``: the sorted list of the labels that occur."""
    if len(classes) <= 2:
        return (labels != classes[0]).astype(np.intp)
    if labels.dtype.kind in "OUS":  # text is quicker to hash than to search for
        place = {label: k for k, label in enumerate(classes)}
        return np.fromiter(map(place.__getitem__, labels.tolist()), np.intp, len(labels))
    if labels.dtype.kind in "iu" and classes[0] >= 0 and classes[-1] <= 4 * len(labels):
        table = np.zeros(classes[-1] + 1, np.intp)  # a look-up is quicker than a search
        table[classes] = np.arange(len(classes))
        return table[labels]
    return np.searchsorted(np.array(classes, labels.dtype), labels)


def without_repeats(labels: Array) -> tuple[Array, Array | slice]:
    """Fewer labels, and an index that gives all of them back. It spares Python a loop over text."""
    if labels.dtype.kind != "U" or len(labels) < 10_000:
        return labels, slice(None)
    # Hash each label to a bucket, which remembers one row. A label equal to that row's is a repeat.
    letters = np.ascontiguousarray(labels).view(np.uint32).reshape(len(labels), -1)
    multipliers = np.random.default_rng(0).integers(2**32, size=letters.shape[1], dtype=np.uint32)
    bucket = (letters.dot(multipliers) >> 16).astype(np.intp)
    rows, remembered = np.arange(len(labels)), np.empty(2**16, np.intp)
    remembered[bucket] = rows
    twin = remembered.take(bucket)
    differing = np.flatnonzero(letters.take(twin, axis=0) != letters) // letters.shape[1]
    twin[differing] = differing
    kept = np.flatnonzero(twin == rows)
    rows[kept] = np.arange(len(kept))
    return labels[kept], rows.take(twin)


def _distinct(labels: Array) -> Collection[Any]:
    if labels.dtype == object:
        try:
            return set(labels.tolist())
        except TypeError:  # lists cannot be put in a set, and the caller refuses them
            return labels.tolist()
    # Most problems have two classes, and two comparisons find them faster than np.unique.
    is_first = labels == labels[0]
    other = int(np.argmin(is_first))
    if np.all(is_first | (labels == labels[other])):
        return set(labels[[0, other]].tolist())
    if labels.dtype.kind in "US":
        return set(labels.tolist())
    return np.unique_counts(labels).values.tolist()


def _is_number(label: Any) -> bool:
    return isinstance(label, Number | np.bool_)
