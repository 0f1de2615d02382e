"""Inference from the likelihood itself, which needs no bell-shaped approximation to it."""

from bisect import bisect
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import chdtrc

from companion.mathematics.arrays import Array
from companion.mathematics.normal import critical_value
from companion.models.cores import own_threads
from companion.models.dependence import untangle
from companion.models.fitting import pose
from companion.models.inputs import read_data
from companion.models.linear import LogisticRegression, evidence_of
from companion.models.nesting import require_nested
from companion.models.precision import OUTLIER
from companion.models.summary import SAMPLED, Evidence
from companion.solvers import Objective
from companion.solvers.firth import FirthObjective
from companion.solvers.qr_newton import ACCURACY, inverse_hessian_root, qr_newton, rounding_errors
from companion.solvers.scoring import scoring


class Lost(Exception):
    """A point of a profile could not be found."""


@dataclass(frozen=True)
class LikelihoodRatioTest:
    """The fall in deviance, the number of parameters that bought it, and its χ² p-value."""

    statistic: float
    df: int
    p_value: float

    def __repr__(self) -> str:
        return (
            f"Likelihood-ratio test: statistic {self.statistic:.3f}, df {self.df}, "
            f"p-value {self.p_value:.3g}"
        )


def likelihood_of(model: LogisticRegression) -> Evidence:
    """A model's evidence, if what it maximised is a true likelihood."""
    evidence = evidence_of(model)
    if evidence.weighting == "sampling":
        raise ValueError(
            f"{SAMPLED} Such weights give no likelihood, so likelihood-ratio tests and profile "
            "intervals do not apply. Use the sandwich p-values and intervals of summary()."
        )
    return evidence


def likelihood_ratio_test(small: Any, large: Any) -> LikelihoodRatioTest:
    """Do the extra columns of ``large`` explain more than chance would?

    The models must be fitted to the same rows, and ``large`` must have every column of ``small``,
    in any order and units. Pass None as ``small`` for the model with only an intercept.
    Two results of `analyse` can be compared too.
    """
    if hasattr(large, "compare"):  # an analysis has its rows, so it can tell more kinds of nesting
        return large.compare(small)
    full = likelihood_of(large)
    deviance, n_parameters, firth = full.null_deviance, len(full.classes) - 1, full.firth
    if small is not None:
        part = likelihood_of(small)
        if not np.allclose([part.n, part.null_deviance], [full.n, full.null_deviance], rtol=1e-9):
            raise ValueError("The models were not fitted to the same rows, labels and weights.")
        assert small._fingerprint and large._fingerprint  # every unpenalised fit takes one
        require_nested(small._fingerprint, large._fingerprint, part.names[1:])
        deviance, n_parameters, firth = part.deviance, part.n_parameters, firth or part.firth
    if firth:
        raise ValueError("Firth fits do not maximise the likelihood. Use profile_intervals.")
    statistic, df = deviance - full.deviance, full.n_parameters - n_parameters
    if df <= 0 or statistic < -1e-9 * deviance:
        raise ValueError("The models are not nested, with the smaller one first.")
    statistic = max(statistic, 0.0)
    return LikelihoodRatioTest(statistic, df, float(chdtrc(df, statistic)))


@own_threads()
def profile_intervals(
    model: LogisticRegression,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    level: float = 0.95,
    baseline: Any = None,
) -> pd.DataFrame:
    """For each parameter, the values that a likelihood-ratio test would not reject.

    Pass the data that the model was fitted to, since it keeps none. The table has the rows of
    ``model.summary().table``, and the columns lower and upper. A Firth fit is profiled with its
    penalty.
    """
    evidence, reach = likelihood_of(model), critical_value(level)
    model.decision_function(X)  # refuses other columns than those of the fit
    data = read_data(X, y, sample_weight)
    objective, units = pose(data)
    design, units, _ = untangle(objective.design, units, objective.weight)
    objective = objective.with_design(design)
    if evidence.firth:
        objective = FirthObjective(design, data.y, data.weight)
    best = units.to_solver(evidence.estimate).ravel()
    if data.classes.tolist() != evidence.classes.tolist() or not np.allclose(
        [data.n, 2 * data.n * objective.loss(best)],
        [evidence.n, evidence.deviance],
        rtol=1e-7 if units.mixing is None else ACCURACY,
    ):
        raise ValueError("X, y and sample_weight must be those that the model was fitted to.")

    contrasts, compared, _ = evidence.contrasts(baseline)
    estimate = (contrasts @ evidence.estimate).ravel()
    root = inverse_hessian_root(objective, best) / np.sqrt(data.n)
    objective.blur += rounding_errors(objective, best)[1]
    # Row i holds the weights on θ that give the table's i-th parameter, before its scale.
    terms = units.terms(np.eye(objective.shape[1])).T
    scale = np.tile(evidence.scale, len(compared))
    ends = np.full((len(estimate), 2), np.nan)
    for i, term in enumerate(np.kron(contrasts, terms)):
        if not np.isnan(scale[i]):
            along = root.T @ (root @ term)
            std_error = np.linalg.norm(root @ term)
            for side, sign in enumerate([-1, 1]):
                distance = profile_end(
                    objective, best, term, sign * along / std_error, data.n, reach
                )
                ends[i, side] = estimate[i] + sign * distance * std_error * scale[i]
    return pd.DataFrame(ends, evidence.index(compared), ["lower", "upper"])


def profile_end(
    objective: Objective, best: Array, term: Array, direction: Array, n: float, reach: float
) -> float:
    """How many standard errors ``term @ θ`` can move before the deviance has risen by reach².

    Moving θ by ``direction`` moves the term by one standard error. The rest of θ is then refitted.
    """
    least, fits, design = objective.value(best), {0.0: best}, objective.design
    has_outliers = bool((design.largest() > OUTLIER * design.typical_sizes()).any())

    def rise(theta: Array) -> float:
        return 2 * n * (objective.value(theta) - least)

    def shortfall(distance: float) -> float:
        if distance not in fits:
            # Start on the line through two neighbouring fits, which bends as the profile does.
            known, slope = sorted(fits), direction
            *others, near = known[: bisect(known, distance) + 1][-2:]
            if others:
                slope = (fits[others[0]] - fits[near]) / (others[0] - near)
            fits[distance] = refit(
                objective, fits[near] + (distance - near) * slope, term, has_outliers
            )
        # On this scale the profile is almost a straight line, so its root is quickly found.
        return reach - np.sqrt(max(rise(fits[distance]), 0))

    inside, outside = 0.0, reach / 2
    # Beside an outlier, the likelihood can fall off a cliff within a millionth of a standard error.
    while has_outliers and rise(best + outside * direction) > 10 * (1 + reach**2):
        outside /= 2
    xtol = 1e-12 if has_outliers else 1e-9
    while outside - inside > 1e-6 * max(inside, xtol):
        try:
            if shortfall(outside) <= 0:
                return float(brentq(shortfall, inside, outside, xtol=xtol))
            inside, outside = outside, outside * 1.5
        except Lost:  # far down such a cliff, so take a shorter step
            outside = (inside + outside) / 2
    raise RuntimeError("The profile likelihood did not converge. Look for outliers in X.")


def refit(objective: Objective, start: Array, term: Array, has_outliers: bool) -> Array:
    """The best θ that has the same ``term @ θ`` as the start."""
    objective, is_firth = copy(objective), isinstance(objective, FirthObjective)
    if has_outliers:
        objective.blur += rounding_errors(objective, start)[1]
    by_qr = has_outliers and not is_firth  # L-BFGS can stop short beside them, and not know it
    result = scoring(objective, start, 24 if by_qr else 500, hold=term, tol=1e-7)
    if by_qr or not (result.converged or is_firth):
        result = qr_newton(objective, result.theta, 60, hold=term)
    if not result.converged:
        raise Lost
    return result.theta
