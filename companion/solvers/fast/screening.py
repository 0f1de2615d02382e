"""With an L1 penalty most coefficients are 0, so most columns can be left out of the solve."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from companion.mathematics.arrays import Array
from companion.solvers.fast.interior import interior_point, suits_restart
from companion.solvers.fast.lazy_hessian import LazyHessians
from companion.solvers.fast.preconditioners import has_cheap_hessian
from companion.solvers.fast.slabs import SlabbedObjective
from companion.solvers.objective import Objective
from companion.solvers.proximal_newton import proximal_newton
from companion.solvers.result import Result, Run
from companion.solvers.starts import discriminant

FEW = 48  # so few columns are not worth screening
PATIENCE = 30  # steps: an ordinary fit has found its signs by then


@dataclass(frozen=True)
class WorkingSet:
    """The objective on the chosen columns, the entries of θ that it keeps, and its Hessians."""

    part: SlabbedObjective
    kept: Array
    left_out: Array
    hessians: LazyHessians


def screened_newton(
    objective: SlabbedObjective,
    start: ArrayLike | None,
    max_iter: int,
    tol: float,
    trace: bool = False,
    working: WorkingSet | None = None,
) -> tuple[Result, WorkingSet]:
    """Solve on a working set, check the other columns, and admit any that want to move.

    A fit that outlasts its patience, far from the optimum, restarts from `interior_point`.
    The next fit along a path can go on with the working set that is returned.
    """
    run, crowded, deadline = Run(objective, start, trace), False, PATIENCE
    if working is None:
        working, crowded = choose_columns(objective, run.theta, LazyHessians())
        if start is None and not crowded and has_cheap_hessian(working.part):
            run.theta[working.kept] = discriminant(working.part)
    while True:
        kept, penalty = working.kept, objective.penalty
        part = working.part.with_penalty(penalty.l1[kept], penalty.l2[kept])
        theta = run.theta[kept]
        # A fit that has run out of patience once has none for its larger working sets.
        if run.n_iter >= deadline or (crowded and deadline > PATIENCE):
            deadline = run.n_iter + PATIENCE
            if suits_restart(part, theta):
                theta = min(theta, interior_point(part), key=part.value)
                working = replace(working, hessians=LazyHessians(needs_matrix=True))
        # While columns are still being turned away, more than one step would be wasted.
        budget = 1 if crowded else min(max_iter, deadline) - run.n_iter
        stage = proximal_newton(part, theta, budget, tol, trace, working.hessians)
        run.include(stage, kept)
        is_whole = not len(working.left_out)
        if (is_whole and stage.converged) or run.n_iter >= max_iter:
            return run.result(is_whole and stage.converged), working
        if is_whole:
            continue
        gradient = objective.row_sum(part.residual(stage.theta))
        if urgency(objective, gradient)[working.left_out].max() > 1:
            objective.remember(run.theta, part.loss(stage.theta), gradient)
            working, crowded = choose_columns(objective, run.theta, working.hessians.emptied())
        elif crowded or not stage.converged:
            crowded = False
        else:
            return run.result(converged=True), working


def choose_columns(
    objective: SlabbedObjective, theta: Array, hessians: LazyHessians
) -> tuple[WorkingSet, bool]:
    """The columns in use and those nearest to it, and whether some had to be turned away."""
    _, loss, gradient = objective.totals(theta)
    urge = urgency(objective, gradient)
    in_use = theta.reshape(objective.shape)[:, 1:].any(axis=0)
    urge[in_use] = np.inf
    # Like the strong rule: a column well below its threshold is unlikely to reach it soon.
    wanted, used = int(np.count_nonzero(urge > 0.9)), int(np.count_nonzero(in_use))
    # With nearly as many columns as rows, most newcomers would only be thrown out again.
    growth = 2 if 10 * used < len(objective.weight) else 1.5
    size = max(min(wanted, max(int(growth * used), FEW)), FEW if used else 5)
    if size > 0.6 * len(urge):  # copying the columns would cost more than it saves
        return WorkingSet(objective, np.arange(len(theta)), np.arange(0), hessians), False
    order = np.argpartition(-urge, size)
    part, kept = objective.columns(np.sort(order[:size]))
    part.remember(theta[kept], loss, gradient[kept])
    return WorkingSet(part, kept, order[size:], hessians), bool(urge[order[size]] > 1)


def urgency(objective: Objective, gradient: Array) -> Array:
    """Each column's slope as a multiple of its penalty. A zero stays at zero while this is ≤ 1."""
    ratio = np.abs(gradient) / np.maximum(objective.penalty.l1, 1e-200)
    return ratio.reshape(objective.shape)[:, 1:].max(axis=0)
