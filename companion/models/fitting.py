"""From checked data to coefficients: the steps that linear and kernel models share."""

from dataclasses import dataclass, replace
from math import inf
from numbers import Integral
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from companion.mathematics.arrays import Array
from companion.models.inputs import Data, non_negative
from companion.solvers import FIRST_ORDER, SOLVERS, Objective, Result, Trace
from companion.solvers.design import design_for
from companion.solvers.fast.blocks import in_blocks
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.firth import FirthObjective
from companion.solvers.scoring import scoring
from companion.solvers.units import Units, change_units


@dataclass(frozen=True)
class Settings:
    """The choice of solver. A limit that is None is left to the solver."""

    solver: str = "auto"
    max_iter: int | None = None
    tol: float | None = None
    trace: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.solver, str) or self.solver not in SOLVERS:
            raise ValueError(f"Unknown solver {self.solver!r}. Choose from: {', '.join(SOLVERS)}.")
        if self.max_iter is not None and not (
            isinstance(self.max_iter, Integral) and self.max_iter >= 1
        ):
            raise ValueError(f"max_iter must be a whole number, 1 or more, not {self.max_iter!r}.")
        if self.tol is not None:
            non_negative(self.tol, "tol")

    @property
    def is_default(self) -> bool:
        return (self.solver, self.max_iter, self.tol) == ("auto", None, None)

    def solve(self, objective: Objective) -> Result:
        solver = scoring if isinstance(objective, FirthObjective) else SOLVERS[self.solver]
        limits: dict[str, Any] = {"max_iter": self.max_iter, "tol": self.tol}
        given = {name: value for name, value in limits.items() if value is not None}
        return solver(objective, trace=self.trace, **given)

    def solve_given(self, objective: Objective, exact: Result) -> Result:
        """The chosen solver's own result, not converged if ``exact`` is clearly better."""
        if self.solver == "auto" and self.tol is None and exact.n_iter <= (self.max_iter or inf):
            return exact
        result = self.solve(objective)
        is_noisy = self.solver in ("sgd", "adam")
        gap = objective.value(result.theta) - objective.value(exact.theta)
        if gap <= max(self.tol or 0, 1e-3 if is_noisy else 1e-7):
            return result
        if self.solver == "auto" and exact.n_iter <= (self.max_iter or inf):
            return exact
        return replace(result, converged=False)

    def warnings(self, result: Result) -> list[Warning]:
        """What to tell the user if the solver stopped short."""
        if result.converged:
            return []
        cure = "Raise max_iter" + ("" if self.solver == "auto" else ', or use solver="auto"')
        message = (
            f'The solver "{self.solver}" did not converge in {result.n_iter} iterations, so '
            f"the coefficients are not the optimum. {cure}."
        )
        return [ConvergenceWarning(message)]


def pose(
    data: Data, l1: float = 0.0, l2: float = 0.0, solver: str = "auto"
) -> tuple[Objective, Units]:
    """The user's objective, written in the units that suit the solver."""
    design = in_blocks(design_for(data.X))
    design, units = change_units(design, l2, solver in FIRST_ORDER, data.is_copy)
    return in_slabs(Objective(design, data.y, *units.strengths(l1, l2), data.weight)), units


def coefficients(objective: Objective, units: Units, theta: Array) -> Array:
    """θ as blocks (b, w) in the user's units."""
    blocks = units.to_user(theta.reshape(objective.shape))
    return centred(objective, blocks, has_l1=bool(objective.penalty.l1.any()))


def centred(objective: Objective, blocks: Array, has_l1: bool) -> Array:
    """Softmax cannot see a shift common to all classes, so we report the version that sums to zero.

    An L1 penalty makes its own choice for w.
    """
    centre = objective.likelihood.centre
    if not has_l1:
        return centre(blocks)
    blocks[:, 0] = centre(blocks[:, 0])
    return blocks


def trace_in_user_units(objective: Objective, units: Units, result: Result) -> Trace | None:
    """The result's trace, or None, with each θ as `coefficients` gives it."""
    if result.trace is None:
        return None
    theta, value, penalty = result.trace.theta.copy(), result.trace.value.copy(), objective.penalty
    for k, row in enumerate(theta):
        if not penalty.l1.any():  # centring the softmax weights lowers their L2 penalty
            shifted = objective.likelihood.centre(row.reshape(objective.shape)).ravel()
            value[k] += penalty.value(shifted) - penalty.value(row)
        row[:] = coefficients(objective, units, row).ravel()
    return replace(result.trace, theta=theta, value=value)
