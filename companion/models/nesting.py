"""Tell whether one fit's columns are among another's, when neither has kept its rows."""

from dataclasses import dataclass

import numpy as np

from companion.mathematics.arrays import Array
from companion.models.features import quote
from companion.models.inputs import Data
from companion.solvers.design import design_for
from companion.solvers.fast.blocks import in_blocks
from companion.solvers.fast.threads import share_out

NOISE = np.random.default_rng(0).normal(size=(4, 8191))  # fixed, so that all fits share it


@dataclass(frozen=True)
class Fingerprint:
    """Four sums over the rows, with arbitrary multipliers, for each column of [1, X].

    Different columns all but never have the same sums, and they are too few to give away the rows.
    """

    by_position: Array  # three sums, with a multiplier for each place in the table
    by_class: Array  # one, with a multiplier for each class: the order of the rows cannot matter
    labels: Array  # the three sums by position, of the labels and weights


def take_fingerprint(data: Data) -> Fingerprint:
    """One pass over the rows."""
    n, step, design = len(data.y), NOISE.shape[1], in_blocks(design_for(data.X))
    by_class = NOISE[3].take(range(len(data.classes)), mode="wrap") ** 2

    def sums_from(start: int) -> Array:
        """The four sums of the ones, of each column, and of the multipliers by class."""
        rows = slice(start, start + step)
        multipliers = NOISE[:, : min(step, n - start)].copy()
        multipliers[3] = by_class.take(data.y[rows])
        if data.weight is not None:
            multipliers[3] *= data.weight[rows]
        with np.errstate(over="ignore", invalid="ignore"):
            columns = design.rows(rows).transpose_times(multipliers)
            return np.column_stack([columns, multipliers.dot(multipliers[3])])

    with np.errstate(over="ignore", invalid="ignore"):
        sums = share_out(sums_from, range(0, n, step))
    return Fingerprint(sums[:3, :-1], sums[3, :-1], sums[:3, -1])


def require_nested(small: Fingerprint, large: Fingerprint, names: list[str]) -> None:
    """Refuse unless each column of ``small``, which has these names, is one of ``large``."""
    if np.allclose(small.labels, large.labels, rtol=1e-9, atol=0):
        (ours, our_error), (theirs, their_error) = directions(small), directions(large)
        sines = np.abs(np.outer(ours[0], theirs[1]) - np.outer(ours[1], theirs[0]))
        matches = (sines < 1e-6 + our_error[:, None] + their_error) & (their_error < 0.1)
        found, rows = matches.any(axis=1), "in the same order"
    else:  # the same rows may have been shuffled, or gathered into counts
        matches = np.isclose(small.by_class[1:, None], large.by_class[1:], rtol=1e-10, atol=0)
        found, rows = matches.any(axis=1), "with the same labels"
    if not found.all():
        lacking = quote([names[j] for j in np.flatnonzero(~found)])
        raise ValueError(
            f"The models are not nested: the second lacks the columns {lacking} of the first, or "
            f"was not fitted to the same rows {rows}. Put the smaller model first, and give the "
            "larger one all of its columns. To compare models that are not nested, use their AIC."
        )


def directions(fingerprint: Fingerprint) -> tuple[Array, Array]:
    """For each column, a line in the plane that no change of origin or unit can turn.

    Each comes as a unit vector, with its rounding error. That of a constant column is 1.
    """
    ones, sums = fingerprint.by_position[:, :1], fingerprint.by_position[:, 1:]
    across = np.linalg.svd(ones)[0][:, 1:].T @ sums  # the part that a shift cannot change
    rounding = 1e-14 * np.abs(sums).max(axis=0) + np.finfo(float).tiny
    length = np.maximum(np.hypot(*across), rounding)
    return across / length, rounding / length
