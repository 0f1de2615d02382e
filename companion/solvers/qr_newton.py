"""Newton's method from a QR factorisation, for directions that the Hessian loses to rounding.

H = AᵀA, where A is √W·X̃ with the ridge's rows below it. Forming H squares the columns, so two that
differ in their eighth digit look the same. The triangle R of A = QR has RᵀR = H too, and finding it
squares nothing. It costs several Hessians, so the estimators call this only where it is needed.
"""

from copy import copy

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import SMALL_PIVOT, factorise, factorise_root, triangle
from companion.mathematics.likelihoods import variance
from companion.solvers.active_set import minimise_model
from companion.solvers.conjugate_gradients import conjugate_gradients
from companion.solvers.line_search import line_search, promised_decrease
from companion.solvers.objective import Objective
from companion.solvers.result import Result, Run

ROUNDOFF = np.finfo(float).eps / 2  # the largest relative error of one rounding
ACCURACY = 1e-5  # a fit that cannot give every probability this closely is out of reach
DAMPING = 1e-13  # of each column's length. It keeps R invertible, and is a little above its error
SHORT = 1e-3  # a step that changes no margin by a larger share needs no line search


def qr_newton(
    objective: Objective,
    start: ArrayLike | None = None,
    max_iter: int = 300,
    tol: float = 1e-7,
    trace: bool = False,
    columns: Array | None = None,
    hold: Array | None = None,
) -> Result:
    """Proximal Newton, until no margin moves or only rounding errors move them.

    With thousands of parameters, pass the ``columns`` that need the factorisation. For a profile,
    with no penalty, ``hold @ θ`` is kept fixed.
    """
    run, objective = Run(objective, start, trace), copy(objective)
    theta, shortest, stalls = run.theta, np.inf, 0
    if not (l1 := objective.penalty.l1).any():
        theta = objective.likelihood.centre(theta.reshape(objective.shape)).ravel()
    for _ in range(max_iter):
        curvature = RootCurvature(objective, theta, columns)
        gradient, residual = objective.gradient(theta), objective.residual(theta)
        if hold is None:  # in a huge column, the least error makes a slope far steeper than l1
            target, settled = minimise_model(theta, gradient, curvature, l1, patient=True)
        else:
            target, settled = theta + curvature.solve_holding(hold, -gradient), True
        step, margins = target - theta, objective.likelihood.margins
        moves = abs(margins(objective.scores(step)))
        length = (moves / (1 + abs(margins(objective.scores(theta))))).max()
        # J is a mean, and can be level to 16 digits while an outlier holds the rest back. So it is
        # the margins that say when to stop.
        if length > SHORT:
            errors, objective.blur = rounding_errors(objective, theta)
            target = line_search(objective, theta, step, promised_decrease(objective, theta, step))
            stalls += (variance(residual) * errors).max() > 100 * ACCURACY
        elif not settled:  # a step cut short by a zero says nothing about the rest
            length = np.inf
        elif length > shortest / 2:
            stalls += 1
        run.record(theta := target)
        if settled and length <= tol:
            return run.result(converged=True)
        if stalls > 5:
            return run.result(length <= SHORT and (variance(residual) * moves).max() <= ACCURACY)
        shortest = min(shortest, length)
    return run.result(converged=False)


def rounding_errors(objective: Objective, theta: Array) -> tuple[Array, float]:
    """How much rounding can move each score, and so J, when large terms cancel."""
    errors = ROUNDOFF * objective.design.absolute_times(theta.reshape(objective.shape))
    pulls = abs(objective.residual(theta)) * objective.weight
    return errors, 4 * float((pulls * errors).sum())


def inverse_hessian_root(objective: Objective, theta: Array) -> Array:
    """B with BᵀB = H⁻¹, for the parameters that can be told apart. It uses QR only if it must."""
    block, hessian = objective.identified, objective.hessian(theta)
    factor = factorise(hessian[block, block], SMALL_PIVOT)
    if factor.rank < np.count_nonzero(hessian.diagonal()[block]):
        factor = factorise_root(hessian_root(objective, theta)[:, block])
    root = np.zeros((factor.rank, len(theta)))
    root[:, block] = factor.inverse_root(len(theta) - block.start)
    return root


def hessian_root(objective: Objective, theta: Array, columns: Array | None = None) -> Array:
    """A triangle R with RᵀR = H, or the part of H for the intercepts and these columns."""
    part = objective if columns is None else objective.columns(columns)[0]
    root, residual = np.diag(np.sqrt(part.penalty.l2)), objective.residual(theta)
    step = max(2**18 // len(root), 4 * len(root)) // len(residual)
    for start in range(0, len(part.weight), step):
        rows = slice(start, start + step)
        X = part.design.rows(rows).whole() * np.sqrt(part.weight[rows, None])
        curvature = part.likelihood.rows(rows).curvature_root(residual[:, rows])
        A = curvature[..., None] * X[:, None, None, :]  # by row, rival, class and column
        root = triangle(np.vstack([root, A.reshape(-1, len(root))]))
    return root


class RootCurvature:
    """The Hessian as RᵀR. If R covers only some columns, it preconditions conjugate gradients."""

    rounds, is_exact = 20, True

    def __init__(self, objective: Objective, theta: Array, columns: Array | None) -> None:
        n_scores = objective.shape[0]
        root = hessian_root(objective, theta, columns)
        self.kept = np.arange(len(theta)) if columns is None else objective.columns(columns)[1]
        lengths = np.linalg.norm(root, axis=0)
        self.damping = DAMPING * lengths + 1e-100
        if n_scores > 1:
            # Rule out a shift common to all classes, except where an L1 penalty has a use for one.
            is_smooth = objective.penalty.l1[self.kept].reshape(n_scores, -1)[0] == 0
            shifts = np.diag(lengths.reshape(n_scores, -1).max(axis=0))[is_smooth]
            root = np.vstack([root, np.tile(shifts, n_scores)])
        self.objective, self.root, self.product = objective, root, None
        if len(self.kept) < len(theta):
            self.product = objective.hessian_product(theta)
            diagonal = np.tile(objective.hessian_outline(theta)[1], n_scores)
            self.diagonal = diagonal + objective.penalty.l2 + 1e-200

    def times(self, v: Array) -> Array:
        if not self.product:
            return self.root.T @ (self.root @ v)
        # The loss cannot see a shift common to all classes, but its rounding errors would.
        seen = self.objective.likelihood.centre(v.reshape(self.objective.shape)).ravel()
        return self.product(seen) + self.objective.penalty.gradient(v - seen)

    def solve_holding(self, hold: Array, b: Array) -> Array:
        """Solve Hx = b among the x with hold @ x = 0, by writing one entry in terms of the rest."""
        last = np.argmax(abs(hold) / self.damping)
        basis = np.eye(len(b))
        basis[last] = -hold / hold[last]
        basis = np.delete(basis, last, axis=1)
        upper = triangle(np.vstack([self.root, np.diag(self.damping)]) @ basis)
        return basis @ cho_solve((upper, False), b @ basis, check_finite=False)

    def solve(self, free: Array, b: Array) -> Array:
        chosen = free[self.kept]
        index = self.kept[chosen]
        upper = triangle(np.vstack([self.root[:, chosen], np.diag(self.damping[chosen])]))

        def by_qr(v: Array, x: Array) -> Array:
            x[index] = cho_solve((upper, False), v[index], check_finite=False)
            return x

        if not self.product:
            return by_qr(b, np.zeros(len(b)))
        damping, shape = 1e-10 * self.diagonal, self.objective.shape
        damping[self.kept] = self.damping**2
        # Under L1, all of a column's classes may be free to shift together. Little resists that.
        l1, l2 = self.objective.penalty.l1, self.objective.penalty.l2
        can_shift = (free & (l1 > 0)).reshape(shape).all(axis=0) & (shape[0] > 1)

        def precondition(v: Array) -> Array:
            shift = np.tile(can_shift * v.reshape(shape).mean(axis=0), shape[0])
            return by_qr(v, free * (v - shift) / self.diagonal + shift / (damping + l2))

        x = conjugate_gradients(lambda v: self.times(v) + damping * v, b, precondition, 1e-4)
        return x if x.any() else precondition(b)  # a breakdown must not pass for convergence
