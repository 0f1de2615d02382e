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


def discriminant(objective: Objective) -> Array:
    """Linear discriminant analysis: Newton's first step from the null model, stretched.

    That step is a least-squares fit, and it falls short because p(1 − p) is about to shrink. If the
    fit explains a share R² of the labels' variance, then 1/(1 − R²) times its slopes are right for
    two normal classes with one covariance. R² is just stepᵀ·H·step. Softmax uses its mean.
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
    # The stretch is limited, since on nearly separated data it would be huge.
    theta = null + step / max(1 - explained / (objective.likelihood.n_classes - 1), 0.25)
    return theta if objective.value(theta) < value else null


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
