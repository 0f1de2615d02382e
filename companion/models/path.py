"""The fit at every strength of a penalty."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.columns import numbers
from companion.models.careful import rough_steps
from companion.models.cores import own_threads
from companion.models.fitting import Settings, centred, coefficients, pose
from companion.models.inputs import Data, read_data
from companion.models.linear import LogisticRegression
from companion.models.penalised import fit_and_search, solve_carefully, squares_if_large
from companion.models.precision import has_large_offset, require_reachable, safe_mean_square
from companion.models.tangles import apart_in_a_sample, drowned_columns, holding_up, tangled_columns
from companion.solvers import Objective, Result, auto
from companion.solvers.fast.path import follow_path
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.units import Units


@dataclass(frozen=True)
class Path:
    """One fit for each of m strengths, in the order in which they were given.

    ``coef`` is m × d and ``intercept`` has m entries. For softmax they are m × K × d and m × K.
    """

    l1: Array
    l2: Array
    coef: Array
    intercept: Array
    classes: Array


@own_threads()
def regularization_path(
    X: Any,
    y: Any,
    l1: Any = None,
    l2: Any = 0.0,
    sample_weight: Any = None,
    class_weight: Any = None,
) -> Path:
    """Fit `LogisticRegression` for a sequence of penalties, much faster than one by one.

    ``l1`` and ``l2`` are each a number or a sequence. If neither is a sequence and ``l1`` is not
    given, it takes 100 values, from the smallest that makes every coefficient 0 down to 1% of that.
    """
    data = read_data(X, y, sample_weight, class_weight)
    l2 = strengths(l2, "l2")
    objective, units = pose(data, l2=l2.max())
    if l1 is None and len(l2) == 1:
        pull = np.abs(objective.gradient(objective.null_model()).reshape(objective.shape)[:, 1:])
        largest = np.divide(pull, units.factor, out=np.zeros_like(pull), where=units.factor > 0)
        l1 = largest.max() * np.geomspace(1, 0.01, 100)
    l1 = strengths(0 if l1 is None else l1, "l1")
    if len(l1) != len(l2) and 1 not in (len(l1), len(l2)):
        raise ValueError(f"l1 has {len(l1)} values but l2 has {len(l2)}.")
    l1, l2 = (values.copy() for values in np.broadcast_arrays(l1, l2))

    blocks = np.zeros((len(l1), *objective.shape))
    # Strongest first: each fit is then a good start for the next.
    order = [i for i in np.lexsort((-l2, -l1)) if l1[i] or l2[i]]
    if order:
        results = solve_all(objective, units, data, l1[order], l2[order])
        thetas = np.concatenate([result.theta for result in results]).reshape(-1, *objective.shape)
        for i, fit in zip(order, units.to_user(thetas), strict=True):
            blocks[i] = centred(objective, fit, has_l1=l1[i] > 0)
        for result in results:
            for warning in Settings().warnings(result):
                warnings.warn(warning, stacklevel=3)
    if len(order) < len(l1):  # with no penalty the estimate may not exist, and the model checks
        model = LogisticRegression(class_weight=class_weight).fit(X, y, sample_weight)
        blocks[(l1 == 0) & (l2 == 0)] = np.column_stack([model.intercept_, model.coef_])
    if len(data.classes) == 2:
        blocks = blocks[:, 0]
    return Path(l1, l2, blocks[..., 1:], blocks[..., 0], data.classes)


def solve_all(objective: Objective, units: Units, data: Data, l1: Array, l2: Array) -> list[Result]:
    """Follow the path quickly, unless the Hessian may hide something from its weakest penalty."""

    def penalised(k: int) -> Objective:
        return objective.with_penalty(*map(objective.per_parameter, units.strengths(l1[k], l2[k])))

    least, doubtful = int(safe_mean_square(l1, l2).argmin()), np.arange(0)
    weakest = penalised(least)
    if (squares := squares_if_large(weakest, data, l1[least], l2[least])) is not None:
        doubtful = drowned_columns(weakest, squares)
        # A tangle would hold up every fit, so if one is likely, try the weakest alone first.
        if not (len(doubtful) or apart_in_a_sample(weakest, weakest.null_model(), squares)):
            doubtful = fit_and_search(weakest, Settings(), squares)[1]
    if not len(doubtful):
        results = follow_path(in_slabs(objective), units, l1, l2)
        thetas = np.concatenate([result.theta for result in results]).reshape(len(l1), -1)
        if squares is not None and not apart_in_a_sample(weakest, thetas[least], squares):
            found = (tangled_columns(penalised(k), t, squares) for k, t in enumerate(thetas))
            doubtful = next(filter(len, found), doubtful)
        if not (len(doubtful) or all(result.converged for result in results)):
            doubtful = holding_up(weakest, thetas[least])
    if not len(doubtful):
        if has_large_offset(units, units.to_user(thetas.reshape(-1, objective.shape[1]))):
            for each, theta in zip(map(penalised, range(len(l1))), thetas, strict=True):
                require_reachable(each, units, coefficients(each, units, theta), data)
        return results
    results = []
    for each in map(penalised, range(len(l1))):
        rough = auto(each, results[-1].theta if results else None, rough_steps(each))
        results.append(solve_carefully(each, units, data, doubtful, rough))
    return results


def strengths(values: Any, name: str) -> Array:
    """A number or a sequence of them, as a flat array."""
    values = np.atleast_1d(numbers(values, name))
    if values.ndim != 1 or not len(values) or (values < 0).any():
        raise ValueError(f"{name} must be a non-negative number, or a sequence of them.")
    return values
