"""Linear discriminant analysis: a model of its own, and a good place for a solver to start."""

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import factorise
from companion.solvers.active_set import minimise_model
from companion.solvers.curvature import StoredCurvature
from companion.solvers.objective import Objective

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
        step = minimise_model(objective, null, hessian)[0] - null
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
