"""A penalised fit. Its optimum always exists, so all that can hide it is rounding."""

from companion.mathematics.arrays import Array
from companion.models.careful import MOST_DOUBTFUL, TooMany, finish, rough_steps
from companion.models.features import quote
from companion.models.fitting import Settings, coefficients
from companion.models.inputs import Data
from companion.models.precision import (
    OutOfReach,
    has_large_offset,
    require_reachable,
    safe_mean_square,
)
from companion.models.tangles import (
    drowned_columns,
    holding_up,
    large_columns,
    mean_squares,
    tangled_columns,
)
from companion.solvers import Objective, Result, auto
from companion.solvers.units import Units


def minimise_penalised(
    objective: Objective, units: Units, data: Data, settings: Settings, l1: float, l2: float
) -> Result:
    """The chosen solver's result. It counts as converged only if it is at the optimum."""
    squares, rough = squares_if_large(objective, data, l1, l2), None
    if not len(doubtful := drowned_columns(objective, squares)):
        result, doubtful = fit_and_search(objective, settings, squares)
        rough = result if settings.is_default else None
    if len(doubtful):
        rough = rough or auto(objective, max_iter=rough_steps(objective), trace=settings.trace)
        exact = solve_carefully(objective, units, data, doubtful, rough)
        return settings.solve_given(objective, exact)
    if has_large_offset(units, coefficients(objective, units, result.theta)):
        best = result if settings.is_default else auto(objective)
        require_reachable(objective, units, coefficients(objective, units, best.theta), data)
    return result


def squares_if_large(objective: Objective, data: Data, l1: float, l2: float) -> Array | None:
    """Each column's mean square, if any dwarfs the penalty. Ordinary data need no pass to tell."""
    heaviest = 1 / len(data.y) if data.weight is None else objective.weight.max()
    if data.sum_of_squares * heaviest <= safe_mean_square(l1, l2):
        return None
    squares = mean_squares(objective)
    return squares if len(large_columns(objective, squares)) else None


def fit_and_search(
    objective: Objective, settings: Settings, squares: Array | None
) -> tuple[Result, Array]:
    """The chosen solver's result, and the columns in which it may have missed something."""
    if not (settings.is_default and objective.penalty.l1.any()):
        result = settings.solve(objective)
    else:  # even a mild tangle can hold an L1 fit up for thousands of steps, so look early
        result = auto(objective, max_iter=rough_steps(objective), trace=settings.trace)
        if not result.converged:
            if len(doubtful := holding_up(objective, result.theta)):
                return result, doubtful
            result = result.followed_by(auto(objective, result.theta, trace=settings.trace))
    return result, tangled_columns(objective, result.theta, squares)


def solve_carefully(
    objective: Objective, units: Units, data: Data, doubtful: Array, rough: Result
) -> Result:
    """Go on from a rough fit to the optimum, or else refuse and name the cause."""
    try:
        result = finish(objective, rough, doubtful)
    except TooMany:
        raise OutOfReach(
            f"The columns {quote([data.names[j] for j in doubtful])} dwarf the penalty, and are "
            "nearly dependent or have huge outliers. A fit can take such care over at most "
            f"{MOST_DOUBTFUL:,} coefficients. Drop or fill any code for missing, and standardise."
        ) from None
    blocks = coefficients(objective, units, result.theta)
    require_reachable(objective, units, blocks, data, result.converged)
    return result
