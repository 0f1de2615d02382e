"""The default solver. Gradients are cheap and Hessians are dear, so it buys as few as it can.

1. Start from a rough fit to a small sample of the rows, from a fit with as few columns as there are
   rows, or from the linear discriminant.
2. With an L1 penalty, run proximal Newton on the columns that matter. If it cannot find the signs,
   restart it from an interior-point method.
3. Otherwise run L-BFGS, preconditioned by a cheap guess at the Hessian. Whenever finishing at the
   present pace would cost more than a better guess, buy the better guess.

The start does not count as an iteration. Samples only suggest where to start and which way to
step. The gradient always comes from all rows.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from companion.solvers.conjugate_gradients import Preconditioner, by_diagonal
from companion.solvers.fast.preconditioners import (
    MOST_PARAMETERS,
    by_hessian,
    by_mean_block,
    has_cheap_hessian,
    hessian_cost,
    splits_classes,
)
from companion.solvers.fast.samples import warm_start
from companion.solvers.fast.screening import screened_newton
from companion.solvers.fast.slabs import SlabbedObjective, in_slabs
from companion.solvers.fast.wide import fit_to_rows, has_few_rows, weakening_start
from companion.solvers.lbfgs import lbfgs
from companion.solvers.newton import newton
from companion.solvers.newton_cg import newton_cg
from companion.solvers.objective import Objective
from companion.solvers.proximal_newton import proximal_newton
from companion.solvers.result import Result, Run
from companion.solvers.starts import discriminant
from companion.solvers.stopping import gap_bound

MAX_ITER, TOL = 2000, 1e-6
SMALL = 1e6  # multiplications: a Hessian this small costs less than the Python around it
LARGE = 5e5  # multiplications: a gradient this dear is worth replacing by one from a sample
ROWS_PER_PARAMETER = 20  # a smaller sample is too poor a likeness of the data


def auto(
    objective: Objective,
    start: ArrayLike | None = None,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    trace: bool = False,
) -> Result:
    """Reach the optimum of any objective, in any units, with no tuning."""
    objective = in_slabs(objective)
    n, (n_scores, size) = len(objective.weight), objective.shape
    has_l1, is_small = objective.penalty.l1.any(), n * (n_scores * size) ** 2 <= SMALL
    sample_size = max(min(n // 12, 3000 * n_scores * size), ROWS_PER_PARAMETER * n_scores * size)
    if start is None and 4 * sample_size <= n and objective.design.X.size * n_scores > LARGE:
        start = warm_start(objective, sample_size, auto)
    if has_l1 and not is_small:
        start = weakening_start(objective) if start is None else start
        return screened_newton(objective, start, max_iter, tol, trace)[0]
    if start is None and not is_small and has_few_rows(objective):
        start = fit_to_rows(objective, auto)
    if start is None and (is_small or has_cheap_hessian(objective)):
        start = discriminant(objective)
    if is_small:
        return (proximal_newton if has_l1 else newton)(objective, start, max_iter, tol, trace)

    run = Run(objective, start, trace)
    # Far looser than the solver's own goal for the decrement, which is near 50·tol²·J.
    goal = max(1e4 * tol**2, 1e-8) * objective.value(run.theta)
    # A longer memory saves steps, but should cost little beside a pass over the data.
    memory = min(max(objective.design.X.size // (100 * len(run.theta)), 10), 50)
    for precondition, patience, is_rough in guesses(objective, run):
        budget = max_iter - run.n_iter
        stage = lbfgs(objective, run.theta, budget, tol, trace, precondition, patience, memory)
        run.include(stage)
        if stage.converged and seems_optimal(objective, None if is_rough else precondition, goal):
            return run.result(converged=True)
    finish = newton if wants_hessian(objective, n_scores * size) else newton_cg
    stage = finish(objective, run.theta, max_iter - run.n_iter, tol, trace)
    run.include(stage)
    return run.result(stage.converged)


def seems_optimal(
    objective: SlabbedObjective, precondition: Preconditioner | None, goal: float
) -> bool:
    """A second opinion on L-BFGS, in which one wild step can shrink all the later ones.

    It is the preconditioner's own decrement. A rough one can hide a nearly flat direction, so pass
    None for that, and the L2 penalty is asked instead.
    """
    theta = objective.last_theta  # one tiny step short of the answer, and it costs no new pass
    if precondition is None:
        return gap_bound(objective, theta) <= 1e-8
    gradient = objective.gradient(theta)
    return float(gradient @ precondition(gradient)) <= goal


def guesses(objective: SlabbedObjective, run: Run) -> Iterator[tuple[Preconditioner, float, bool]]:
    """Ever dearer preconditioners, each made where the run has got to.

    With each come the number of steps that it is worth, and whether it is too rough to trust.
    """
    cost, n, size = hessian_cost(objective), len(objective.weight), objective.shape[1]
    # Aim for a sample whose Hessian costs less than one gradient, within sensible limits.
    fewest, most = (rows * len(run.theta) for rows in (ROWS_PER_PARAMETER, 8000))
    sample_size = int(np.clip(0.8 * n / cost, fewest, most))
    is_worth_sampling = n > max(3 * sample_size, 8000)
    first_cost = cost * sample_size / n if is_worth_sampling else cost
    if first_cost > 10 and objective.penalty.l2.any():  # easy problems end within 10 steps or so
        block_cost = cost / objective.shape[0]
        has_blocks = splits_classes(objective) and wants_hessian(objective, size)
        tries_block = has_blocks and block_cost < first_cost / 2
        next_cost = block_cost if tries_block else first_cost
        yield by_diagonal(objective, run.theta), min(2 * next_cost, 200), True
        if tries_block:
            yield by_mean_block(objective, run.theta), first_cost, True
    if not wants_hessian(objective, size):
        return
    patience = cost + 6  # the price of a new Hessian, and of the few steps that follow it
    if is_worth_sampling:
        precondition, left_out = by_hessian(objective, run.theta, sample_size)
        # The sample may have missed a rare category altogether. L-BFGS would then never move it.
        if not len(left_out) or not objective.design.columns(left_out).largest().any():
            yield precondition, patience, False
    for attempt in range(6):  # if new Hessians have not helped so far, wait longer for the next
        yield by_hessian(objective, run.theta)[0], patience * 1.3**attempt, False


def wants_hessian(objective: Objective, size: int) -> bool:
    """Whether a matrix this large can be worth factorising. Few rows make it mostly empty."""
    return size <= min(max(4 * len(objective.weight), 500), MOST_PARAMETERS)
