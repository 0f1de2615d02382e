"""Finish a penalised fit without squaring the doubtful columns.

QR's cost grows with the square of the parameters that it covers. With many in doubt, an L2 problem
is first rotated, and an L1 problem is cut down to the columns that it uses.
"""

import numpy as np

from companion.mathematics.arrays import Array
from companion.models.precision import DROWNING
from companion.models.rotation import can_rotate, rotate
from companion.models.tangles import drowned_columns, mean_squares, tangled_columns
from companion.solvers import Objective, Result, auto
from companion.solvers.active_set import slope_at_best
from companion.solvers.fast.screening import FEW, urgency
from companion.solvers.qr_newton import RootCurvature, qr_newton
from companion.solvers.result import Run

MOST_FACTORISED = 1000  # parameters: with more, QR is slow, and is avoided if it can be
MOST_DOUBTFUL = 2500  # and it never covers more


class TooMany(Exception):
    """More parameters are in doubt than QR may cover."""


def rough_steps(objective: Objective) -> int:
    """How many steps the default solver gets before QR takes over. Those under L1 are dear."""
    return 50 if objective.penalty.l1.any() else 100


def finish(objective: Objective, rough: Result, doubtful: Array) -> Result:
    """The rough run, followed by one to the optimum."""
    (n_scores, size), n = objective.shape, len(objective.weight)
    rough = rough.followed_by(past_huge_rows(objective, rough.theta, rough.trace is not None))
    theta, trace = rough.theta, rough.trace is not None
    is_many = n_scores * len(doubtful) > min(n, MOST_FACTORISED)
    if len(theta) <= MOST_FACTORISED and n * n_scores**3 * size**2 < 1e9:
        later = qr_newton(objective, theta, trace=trace)
    elif is_many and objective.penalty.l1.any():
        later = on_working_sets(objective, theta, trace)
    elif is_many and can_rotate(objective, doubtful):
        turned, start, back = rotate(objective, theta, doubtful)
        first = auto(turned, start, rough_steps(turned), trace=trace)
        later = first.followed_by(on_doubtful_columns(turned, first.theta, trace)).moved(back)
    else:
        later = on_doubtful_columns(objective, theta, trace, doubtful)
    return rough.followed_by(later)


def past_huge_rows(objective: Objective, theta: Array, trace: bool) -> Result:
    """Jump to the fit of the other rows, if that is better. A huge row lets Newton only crawl."""
    run, design = Run(objective, theta, trace), objective.design
    others = np.flatnonzero(design.shrinkage(design.typical_sizes(), DROWNING / 1000) == 1)
    if 0 < len(others) < len(objective.weight):
        part = objective.rows(others, objective.weight[others])
        guess = auto(part, theta, rough_steps(part)).theta
        if objective.value(guess) < objective.value(theta):
            run.record(guess)
    return run.result(converged=False)


def on_doubtful_columns(
    objective: Objective, theta: Array, trace: bool, doubtful: Array | None = None
) -> Result:
    """QR for these columns and conjugate gradients for the rest, until no others are in doubt."""
    run, squares = Run(objective, theta, trace), mean_squares(objective)
    if doubtful is None:
        doubtful = drowned_columns(objective, squares)
        doubtful = np.union1d(doubtful, tangled_columns(objective, theta, squares))
    while objective.shape[0] * len(doubtful) <= MOST_DOUBTFUL:
        run.include(stage := qr_newton(objective, run.theta, trace=trace, columns=doubtful))
        more = np.union1d(doubtful, tangled_columns(objective, run.theta, squares))
        if len(more) == len(doubtful):
            return run.result(stage.converged)
        doubtful = more
    raise TooMany


def on_working_sets(objective: Objective, theta: Array, trace: bool) -> Result:
    """QR for the columns in use and the most urgent others, until no others want to move."""
    n_scores, l1 = objective.shape[0], objective.penalty.l1
    if np.count_nonzero(theta) > len(objective.weight):  # most of these would only have to leave
        theta = objective.null_model()
    run, slope = Run(objective, theta, trace), objective.gradient(theta)
    for _ in range(300):
        used = np.flatnonzero(run.theta.reshape(objective.shape)[:, 1:].any(axis=0))
        urge = urgency(objective, slope)
        urge[used] = 0
        chosen = np.union1d(used, np.argsort(-urge)[: max(FEW, len(used) // 2)])
        if n_scores * len(used) > MOST_DOUBTFUL:
            raise TooMany
        part, kept = objective.columns(chosen)
        run.include(stage := qr_newton(part, run.theta[kept], trace=trace), kept)
        # Rounding θ leaves slopes far steeper than l1. Ask what they would be without it.
        curvature = RootCurvature(objective, run.theta, chosen)
        slope = slope_at_best(run.theta, objective.gradient(run.theta), l1, curvature)
        if np.delete(urgency(objective, slope), chosen).max(initial=0) <= 1 + 1e-6:
            return run.result(stage.converged)
    return run.result(converged=False)
