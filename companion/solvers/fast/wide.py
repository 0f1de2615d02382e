"""Starts for data that have more parameters than rows.

Under L2 the best w is a combination of the rows, so n rows need only n columns. Under L1 few
columns are used in the end, so it pays to keep the others out on the way.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve_triangular

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import RANK_TOLERANCE, pivoted_cholesky
from companion.mathematics.penalties import ElasticNet
from companion.solvers.design import Design, SparseDesign
from companion.solvers.fast.blocks import BlockedDesign
from companion.solvers.fast.screening import PATIENCE, screened_newton, urgency
from companion.solvers.fast.slabs import SlabbedObjective
from companion.solvers.objective import Objective
from companion.solvers.result import Result

MOST_ROWS = 700  # the products of this many rows with one another cost about 20 binary gradients
WEAK = 1e4  # a penalty this many times below the slopes at the start holds nothing back


def has_few_rows(objective: Objective) -> bool:
    """Whether X is dense, has an L2 penalty, and is wide and short enough for `fit_to_rows`."""
    if isinstance(objective.design, SparseDesign) or not objective.penalty.l2.any():
        return False
    n, d = objective.design.X.shape
    return bool(n <= min(d / 4, MOST_ROWS * np.sqrt(objective.shape[0])))


def fit_to_rows(objective: Objective, solve: Callable[..., Result]) -> Array | None:
    """A start, from a fit to columns Φ with ΦΦᵀ = XXᵀ. Squaring X may have cost it digits."""
    X, l2 = objective.design.X, objective.penalty.l2[1 : objective.shape[1]]
    least = l2[l2 > 0].min()
    freedom = least / np.where(l2 > 0, l2, np.inf)  # all 1, if l2 is one number
    products = BlockedDesign(X.T).gram(freedom)[1:, 1:].copy()
    lower, order = pivoted_cholesky(products, RANK_TOLERANCE * products.diagonal().max())
    if not (rank := lower.shape[1]):
        return None
    ridge = np.tile(np.append(0, np.full(rank, least)), objective.shape[0])
    likelihood, weight = objective.likelihood.rows(order), objective.weight[order]
    narrow = Objective.of(Design(np.tril(lower)), likelihood, weight, ElasticNet(0 * ridge, ridge))
    blocks = solve(narrow).theta.reshape(narrow.shape)
    shares = np.zeros((len(blocks), len(X)))  # of each row in w
    shares[:, order[:rank]] = solve_triangular(lower[:rank].T, blocks[:, 1:].T).T
    theta = np.column_stack([blocks[:, 0], shares.dot(X) * freedom]).ravel()
    return theta if objective.value(theta) < np.log(objective.likelihood.n_classes) else None


def weakening_start(objective: SlabbedObjective) -> Array | None:
    """With few rows, a very weak penalty would let in far too many columns. Reach it by stages."""
    theta, penalty = objective.null_model(), objective.penalty
    if len(theta) <= len(objective.weight):
        return None
    urge = urgency(objective, objective.gradient(theta))[penalty.l1[1 : objective.shape[1]] > 0]
    if not WEAK < (factor := urge.max()) < 1e16:  # a weaker one is lost in the slopes' rounding
        return None
    working = None
    while (factor := factor / 3) > 1.5:
        stronger = objective.with_penalty(factor * penalty.l1, penalty.l2)
        result, working = screened_newton(stronger, theta, 2 * PATIENCE, tol=0.3, working=working)
        theta = result.theta
        if not result.converged:  # something else holds the fit up, and would do so at every stage
            break
    return theta
