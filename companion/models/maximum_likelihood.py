"""An unpenalised fit: check that the estimate exists, and measure how sure it is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import xlogy

from companion.mathematics.arrays import Array
from companion.mathematics.cholesky import require_memory
from companion.models.dependence import Dependences, DependentColumnsWarning, untangle
from companion.models.existence import Information, information_at
from companion.models.fitting import Settings, coefficients
from companion.models.inputs import Data
from companion.models.optimum import Optimum, find_optimum
from companion.models.precision import blur_of_mixing, has_large_offset, require_reachable
from companion.models.sandwich import sandwich
from companion.models.separation import SeparationWarning, separation_of
from companion.models.summary import Evidence
from companion.solvers import Objective, Result
from companion.solvers.firth import FirthObjective
from companion.solvers.scoring import scoring
from companion.solvers.units import Units

NOT_CONVERGED = 'The fit did not converge. Fit again with solver="auto" and no max_iter.'
WIDE = "X has more columns than rows, so its columns are linearly dependent. Use l2 > 0."
NEARLY_SEPARATED = "The data are so nearly separated that the Hessian is singular. Use firth=True."


@dataclass(frozen=True)
class Outcome:
    """A solver's result, what to warn of, and what inference needs or else why it is refused."""

    objective: Objective
    units: Units
    result: Result
    warning: Warning | None = None
    evidence: Evidence | None = None
    refusal: str = ""


def maximise_likelihood(
    objective: Objective, units: Units, data: Data, settings: Settings, firth: bool
) -> Outcome:
    """Fit without a penalty, or with Firth's."""
    n_scores, size = objective.shape
    if len(data.y) >= size:  # with more columns than rows, the fit itself shows the separation
        way_out = "Without a penalty it is needed to check that the estimate exists. Use l2 > 0."
        require_memory(n_scores * size, n_scores * size, "The Hessian", way_out)
    # Whichever solver was chosen, the verdict and the standard errors come from the true optimum.
    if firth:
        optimum = find_firth_optimum(objective, units, data, settings.trace)
    else:
        optimum = find_optimum(objective, units, settings.trace)
    result = settings.solve_given(optimum.objective, optimum.result)
    outcome = Outcome(optimum.objective, optimum.units, result)
    if optimum.separation != "none":
        message = str(separation_of(optimum, data.names))
        result = replace(result, converged=True)  # there is nothing to converge to
        return replace(outcome, result=result, warning=SeparationWarning(message), refusal=message)
    if (information := optimum.information) is None:
        return replace(outcome, warning=DependentColumnsWarning(WIDE), refusal=WIDE)

    blocks = coefficients(objective, optimum.units, optimum.result.theta)
    if optimum.is_delicate or has_large_offset(units, blocks):
        mixed, found = optimum.objective, optimum.result
        pull = mixed.pull(found.theta) if isinstance(mixed, FirthObjective) else 0.0
        blur = blur_of_mixing(objective.design, mixed.design, optimum.units)
        require_reachable(objective, units, blocks, data, found.converged or firth, pull, blur)
    outcome = replace(outcome, warning=optimum.dependences.warning(data.names))
    if not (result.converged and optimum.result.converged):
        return replace(outcome, refusal=NOT_CONVERGED)
    is_used = np.ones(size, bool)
    if information.is_singular:
        is_used[1:] = optimum.objective.design.largest() > 0
    if information.factor.rank != (len(data.classes) - 1) * is_used.sum():
        return replace(outcome, refusal=NEARLY_SEPARATED)
    known = estimable(optimum.dependences, units, is_used)
    return replace(outcome, evidence=gather_evidence(optimum, information, data, blocks, known))


def find_firth_optimum(objective: Objective, units: Units, data: Data, trace: bool) -> Optimum:
    """Firth's estimate always exists, but its determinant needs columns that are far apart."""
    design, units, dependences = untangle(objective.design, units, objective.weight)
    objective = FirthObjective(design, data.y, data.weight)
    result = scoring(objective, trace=trace)
    information = information_at(objective, result.theta)
    return Optimum(objective, units, result, dependences, information, units.mixing is not None)


def estimable(dependences: Dependences, units: Units, is_used: Array) -> Array:
    """The parameters that no dependence can change.

    As with its coefficient, a constant column is taken to be absent, and so does not count against
    the intercept.
    """
    basis, intercept = dependences.basis, units.intercept_weights()
    known = is_used & ~basis.any(axis=1)
    known[0] = np.all(abs(intercept @ basis) <= 1e-6 * (abs(intercept) @ abs(basis)))
    return known


def gather_evidence(
    optimum: Optimum, information: Information, data: Data, estimate: Array, known: Array
) -> Evidence:
    """Everything that `summary` needs, in the user's units. It holds no row of the data."""
    objective, units, theta = optimum.objective, optimum.units, optimum.result.theta
    root = np.zeros((information.factor.rank, len(theta)))  # rootᵀ·root = H⁻¹
    root[:, objective.identified] = information.factor.inverse_root(len(information.hessian))
    terms = units.terms(root.reshape(-1, *objective.shape)).reshape(root.shape)
    if data.weighting == "sampling":
        pulls = objective.weight * objective.residual(theta)
        covariance = sandwich(objective.design.X, pulls, root.T @ terms)
    else:
        covariance = terms.T @ terms / data.n
    shares = objective.class_shares
    return Evidence(
        names=["intercept", *data.names],
        classes=data.classes,
        estimate=estimate,
        scaled_covariance=covariance.reshape(*objective.shape, *objective.shape),
        scale=np.where(known, np.append(1, units.factor), np.nan),
        n=data.n,
        n_parameters=information.factor.rank,
        deviance=2 * data.n * information.loss,
        null_deviance=-2 * data.n * float(xlogy(shares, shares).sum()),
        firth=isinstance(objective, FirthObjective),
        weighting=data.weighting,
    )
