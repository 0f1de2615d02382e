"""Good places for a solver to start. They change its speed, not its answer."""

from collections.abc import Callable

import numpy as np

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import factorise
from companion.solvers.active_set import minimise_model
from companion.solvers.curvature import StoredCurvature
from companion.solvers.objective import Objective
from companion.solvers.result import Result
from companion.solvers.subsample import sample_by_class

MOST_STRETCH = 4  # on nearly separated data, 1/(1 − R²) would be huge


def discriminant(objective: Objective) -> Array:
    """Linear discriminant analysis, from Newton's first step away from the null model.

    With no penalty that step is a least-squares fit, which explains the share R² = stepᵀ·H·step of
    the labels' variance. For two normal classes with one covariance, the right weights are
    1/(1 − R²) times the step's. For K classes, R²/(K − 1) serves as a rough stand-in.
    """
    null = objective.null_model()
    gradient, value = objective.gradient(null), objective.value(null)
    if objective.penalty.l1.any():
        hessian = StoredCurvature(objective.hessian(null), objective.penalty.l2)
        step = minimise_model(null, gradient, hessian, objective.penalty.l1)[0] - null
        explained = step.dot(hessian.times(step))
    else:
        step = -factorise(objective.hessian(null)).solve(gradient)
        explained = -step.dot(gradient)
    step.reshape(objective.shape)[:, 0] -= halfway_scores(objective, step, gradient)
    theta = null + step / max(1 - explained / (len(objective.class_shares) - 1), 1 / MOST_STRETCH)
    return theta if objective.value(theta) < value else null


def halfway_scores(objective: Objective, step: Array, gradient: Array) -> Array:
    """What the step adds to the scores halfway between the classes, where it should add nothing.

    Two normal classes are equally dense there, so the odds are still those of the null model.
    """
    shares = objective.class_shares
    if len(shares) == 2:  # the classes' mean scores change by g·step/share₀ and −g·step/share₁
        return gradient.dot(step) * (1 / shares[0] - 1 / shares[1]) / 2
    # For softmax: halfway between the mean of each class and that of all the rows.
    blocks = step.reshape(objective.shape)
    return (gradient.reshape(objective.shape) * (shares @ blocks - blocks)).sum(axis=1) / shares / 2


def warm_start(objective: Objective, size: int, solve: Callable[..., Result]) -> Array | None:
    """A rough fit to a sample, unless it suits the whole data worse than guessing does."""
    sample = sample_by_class(objective, size)
    # A sample can be separable when the data are not. A fraction of one row's curvature, as a
    # ridge, keeps its fit finite.
    squares = (sample.design.probe() ** 2).mean(axis=0) / len(sample.weight)
    shares = objective.class_shares
    ridge = sample.per_parameter(squares * (shares * (1 - shares)).mean() / 4)
    steadied = sample.with_penalty(sample.penalty.l1, sample.penalty.l2 + ridge)
    # There is no point in solving more exactly than the sample resembles the data.
    theta = solve(steadied, max_iter=30, tol=2 * np.sqrt(len(ridge) / size)).theta
    return theta if objective.value(theta) < np.log(len(shares)) else None
