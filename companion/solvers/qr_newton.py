"""Newton's method from a QR factorisation, for directions that the Hessian loses to rounding.

H = AᵀA, where A is √W·X̃ with the ridge's rows below it. Forming H squares the columns, so two that
differ in their eighth digit look the same. The triangle R of A = QR has RᵀR = H too, and finding it
squares nothing. It costs several Hessians, so the estimators call this only where it is needed.
"""

from collections.abc import Callable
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
from companion.solvers.shifts import best_shift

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
    theta, l1, shortest, stalls = best_shift(objective, run.theta), objective.penalty.l1, np.inf, 0
    for _ in range(max_iter):
        curvature = RootCurvature(objective, theta, columns)
        gradient, residual = objective.gradient(theta), objective.residual(theta)
        if hold is None:  # in a huge column, the least error makes a slope far steeper than l1
            target, settled = minimise_model(objective, theta, curvature, patient=True)
        else:
            target, settled = theta + curvature.solve_holding(hold, -gradient), True
        step, margins = target - theta, objective.likelihood.margins
        moves = margins(objective.scores(step))
        shares = abs(moves) / (1 + abs(margins(objective.scores(theta))))
        length, is_idle = shares.max(), False
        # J is a mean, and can be level to 16 digits while an outlier holds the rest back. So it is
        # the margins that say when to stop.
        if length > SHORT:
            errors, objective.blur = rounding_errors(objective, theta)
            promised = promised_decrease(objective, theta, step)
            target = line_search(objective, theta, step, promised)
            # Such an outlier only gains margin. A sure row that loses some is adrift on rounding.
            is_idle = promised < 1e-14 * objective.value(theta) and moves.flat[shares.argmax()] < 0
            stalls += is_idle or (variance(residual) * errors).max() > 100 * ACCURACY
        elif not settled:  # a step cut short by a zero says nothing about the rest
            length = np.inf
        elif length > shortest / 2:
            stalls += 1
        run.record(theta := best_shift(objective, target))
        if settled and length <= tol and not (l1 * (np.sign(theta) - np.sign(target))).any():
            return run.result(converged=True)
        if stalls > 5:
            is_right = (variance(residual) * abs(moves)).max() <= ACCURACY
            return run.result(bool(is_right and settled and (length <= SHORT or is_idle)))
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


def steady_product(objective: Objective, theta: Array) -> Callable[[Array], Array]:
    """v ↦ Hv. Softmax scores are measured from each row's likeliest, so huge ones cancel first."""
    likelihood, residual = objective.likelihood, objective.residual(theta)
    curvature, likeliest = likelihood.curvature(residual), objective.scores(theta).argmax(axis=0)

    def product(v: Array) -> Array:
        change = objective.scores(v)
        if len(change) > 1:
            change = change - np.take_along_axis(change, likeliest[None], axis=0)
        slopes = objective.design.transpose_times(curvature(change) * objective.weight)
        return slopes.ravel() + objective.penalty.gradient(v)

    return product


class RootCurvature:
    """The Hessian as RᵀR. If R covers only some columns, it preconditions conjugate gradients.

    The loss cannot see a shift common to a column's classes, so rounding errors would drive one.
    Steps are given a stiff penalty for it, and it is left to `best_shift`.
    """

    rounds, is_exact = 20, True

    def __init__(self, objective: Objective, theta: Array, columns: Array | None) -> None:
        self.objective, self.root = objective, hessian_root(objective, theta, columns)
        self.kept = np.arange(len(theta)) if columns is None else objective.columns(columns)[1]
        self.product, self.squares = None, np.zeros(len(theta))  # H's diagonal, roughly
        if len(self.kept) < len(theta):
            self.product = steady_product(objective, theta)
            diagonal = np.tile(objective.hessian_outline(theta)[1], objective.shape[0])
            self.squares = diagonal + objective.penalty.l2 + 1e-200
        self.squares[self.kept] = np.square(self.root).sum(axis=0) + 1e-200
        self.factorised = b""  # the free parameters of the last solve

    def times(self, v: Array) -> Array:
        return self.product(v) if self.product else self.root.T @ (self.root @ v)

    def stiffness(self, free: Array) -> Array:
        """Each column's penalty on a shift. There is none if some class is held at 0."""
        shape = self.objective.shape
        can_shift = free.reshape(shape).all(axis=0) & (shape[0] > 1)
        return can_shift * self.squares.reshape(shape).mean(axis=0)

    def steadied(self, free: Array) -> Array:
        """The free columns of R, with rows for the stiffness and the damping."""
        n_scores, chosen = self.objective.shape[0], free[self.kept]
        stiff = self.stiffness(free)[self.kept[: len(self.kept) // n_scores]]
        shifts = np.tile(np.diag(np.sqrt(stiff))[stiff > 0], n_scores)
        damping = np.diag(DAMPING * np.sqrt(self.squares[self.kept]))[chosen]
        return np.vstack([self.root, shifts, damping])[:, chosen]

    def solve(self, free: Array, b: Array) -> Array:
        if free.tobytes() != self.factorised:
            self.upper, self.factorised = triangle(self.steadied(free)), free.tobytes()
        index = self.kept[free[self.kept]]

        def precondition(v: Array) -> Array:
            x = free * v / self.squares
            x[index] = cho_solve((self.upper, False), v[index], check_finite=False)
            return x

        if not self.product:
            return precondition(b)
        shape, stiffness, damping = self.objective.shape, self.stiffness(free), 1e-10 * self.squares
        damping[self.kept] = DAMPING**2 * self.squares[self.kept]

        def product(v: Array) -> Array:
            shifts = np.tile(stiffness * v.reshape(shape).sum(axis=0), shape[0])
            return self.times(v) + shifts + damping * v

        x = conjugate_gradients(product, b, precondition, 1e-4)
        return x if x.any() else precondition(b)  # a breakdown must not pass for convergence

    def solve_holding(self, hold: Array, b: Array) -> Array:
        """Solve Hx = b among the x with hold @ x = 0, by writing one entry in terms of the rest."""
        last = np.argmax(abs(hold) / np.sqrt(self.squares))
        basis = np.eye(len(b))
        basis[last] = -hold / hold[last]
        basis = np.delete(basis, last, axis=1)
        upper = triangle(self.steadied(np.ones(len(b), bool)) @ basis)
        return basis @ cho_solve((upper, False), b @ basis, check_finite=False)
