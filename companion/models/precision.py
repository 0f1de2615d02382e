"""What float64 can and cannot do: when the Hessian may hide something, and when to give up."""

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.likelihoods import variance
from companion.models.features import quote
from companion.models.inputs import Data
from companion.models.measured_error import measured_error
from companion.solvers.design import Design
from companion.solvers.objective import Objective
from companion.solvers.qr_newton import ACCURACY, ROUNDOFF
from companion.solvers.units import Units

OUTLIER = 1e3  # times a column's typical size
DROWNING = 1e12  # beside a row this much larger, until it is sure, even QR cannot see the others
DOUBTED = ACCURACY / 20  # errors may pile up, so if one can do this much harm, they are measured


class OutOfReach(ValueError):
    """The optimum exists, but float64 has too few digits for it."""


def safe_mean_square(l1: Array | float, l2: Array | float) -> Array:
    """A column with no larger a mean square hides nothing from a fit with this penalty.

    The L2 term curves J in every direction, by more than rounding takes away. The L1 term holds at
    0 any combination so small that rounding could hide it.
    """
    return np.maximum(1e10 * np.asarray(l2), np.square(np.minimum(1e5 * np.asarray(l1), 1e150)))


def require_reachable(
    objective: Objective,
    units: Units,
    blocks: Array,
    data: Data,
    converged: bool = True,
    pull: Array | float = 0.0,
    blur: float = 0.0,
) -> None:
    """Refuse a fit if rounding could spoil a probability, or has done so, and name the cause.

    ``blocks`` are in the user's units, and ``objective`` has the user's columns in ``units``.
    ``pull`` is Firth's slope in each score, and ``blur`` the least error that a score can have.
    """
    theta, design = units.to_solver(blocks), objective.design
    terms = abs(theta)
    terms[:, 0] = abs(blocks[:, 0]) + abs(blocks[:, 1:]) @ abs(units.centre)
    errors = np.maximum(ROUNDOFF * design.absolute_times(terms), blur)
    slopes = variance(objective.residual(theta.ravel()))
    # A row that is sure of its class can bear a large error, but not one as large as its margin.
    is_lost = errors.max(axis=0) > 1 + abs(objective.smallest_margins(theta.ravel())) / 2
    harm = (slopes * errors).max(axis=0) + is_lost
    typical = design.typical_sizes()
    sizes = 1 / design.shrinkage(typical, 1)
    drowning = sizes * np.sqrt(slopes.max(axis=0))
    can_cancel = len(theta) > 1 or np.count_nonzero(design.largest() > OUTLIER * typical) > 1
    if converged and harm.max() <= ACCURACY and not (can_cancel and drowning.max() > DROWNING):
        is_safe = max(harm.max(), ROUNDOFF * drowning.max()) <= DOUBTED
        # The measure has an error of its own, so it is left some room.
        if is_safe or measured_error(objective, units, blocks, pull) <= 0.9 * ACCURACY:
            return
    row = int(np.argmax(drowning if harm.max() <= ACCURACY else harm))
    entries = abs(design.rows(slice(row, row + 1)).whole()[0, 1:])
    if sizes[row] > OUTLIER:
        names = [data.names[j] for j in np.flatnonzero(entries > OUTLIER * typical)]
        raise OutOfReach(
            f"Row {data.position(row)} of X (counting from 0) is {(entries / typical).max():.0e} "
            f"times the usual size in {quote(names)}, so float64 cannot fit it and the other rows "
            "together. If that is a code for missing, drop or fill it. If not, take logarithms."
        )
    parts = abs(theta[:, 1:]).max(axis=0) * (entries + abs(units.centre * units.factor))
    names = [data.names[j] for j in np.flatnonzero(parts >= parts.max() / 100)]
    raise OutOfReach(
        f"The fit turns on the last few digits of {quote(names)}, so float64 cannot give its "
        f"probabilities to {ACCURACY:g}. Subtract a typical value from such a column before taking "
        "any powers, and replace one of two nearly equal columns by their difference, or drop it."
    )


def has_large_offset(units: Units, blocks: Array) -> bool:
    """Whether the intercept has so much to cancel that its rounding may matter."""
    return bool(ROUNDOFF * (abs(blocks[:, 1:]) @ abs(units.centre)).max() > DOUBTED)


def blur_of_mixing(given: Design, mixed: Design, units: Units) -> float:
    """How far the rounding of nearly dependent columns moves a score, even if w is small.

    It changes their residual by some share, and so its coefficient by that share of an error bar.
    """
    if units.mixing is None:
        return 0.0
    shares = ROUNDOFF * given.typical_sizes() @ abs(units.mixing[1:, 1:]) / mixed.typical_sizes()
    return float(shares.max() / np.sqrt(given.X.shape[0]))
