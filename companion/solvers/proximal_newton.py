"""Proximal Newton: Newton's method with an L1 term."""

from numpy.typing import ArrayLike

from companion.solvers.active_set import minimise_model
from companion.solvers.curvature import Hessians
from companion.solvers.line_search import line_search, promised_decrease
from companion.solvers.objective import Objective
from companion.solvers.result import Result, Run
from companion.solvers.stopping import NewtonRule


def proximal_newton(
    objective: Objective,
    start: ArrayLike | None = None,
    max_iter: int = 2000,
    tol: float = 1e-6,
    trace: bool = False,
    hessian: Hessians | None = None,
) -> Result:
    """Step to the minimum of the loss's quadratic model plus the penalty, and repeat.

    Each step has a new Hessian, unless ``hessian`` is a source that keeps one while it serves.
    """
    run, rule = Run(objective, start, trace), NewtonRule(objective, tol)
    theta, source = run.theta, hessian or Hessians()
    for _ in range(max_iter):
        curvature = source.near(objective, theta)
        target, settled = minimise_model(objective, theta, curvature)
        step = target - theta
        decrement = promised_decrease(objective, theta, step)
        final = rule.final_point(theta, step, decrement, curvature.is_exact)
        if final is not None and settled:  # a step cut short by a zero says nothing about the rest
            run.record(final)
            return run.result(converged=True)
        source.review(rule.decrements)
        theta = line_search(objective, theta, step, decrement)
        run.record(theta)
    return run.result(converged=False)
