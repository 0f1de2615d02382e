"""Newton's method: jump to the minimum of the quadratic that matches J here, and repeat."""

from numpy.typing import ArrayLike

from companion.mathematics.cholesky import factorise
from companion.solvers.line_search import line_search
from companion.solvers.objective import Objective
from companion.solvers.result import Result, Run, require_smooth
from companion.solvers.stopping import NewtonRule


def newton(
    objective: Objective,
    start: ArrayLike | None = None,
    max_iter: int = 200,
    tol: float = 1e-6,
    trace: bool = False,
) -> Result:
    """θ ← θ − H⁻¹∇J(θ), with a line search: iteratively reweighted least squares."""
    require_smooth(objective, "newton")
    run, rule = Run(objective, start, trace), NewtonRule(objective, tol)
    theta = run.theta
    for _ in range(max_iter):
        gradient = objective.gradient(theta)
        step = -factorise(objective.hessian(theta)).solve(gradient)
        decrement = -float(gradient @ step)
        if (final := rule.final_point(theta, step, decrement, exact=True)) is not None:
            run.record(final)
            return run.result(converged=True)
        theta = line_search(objective, theta, step, decrement)
        run.record(theta)
    return run.result(converged=False)
