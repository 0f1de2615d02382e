"""A weak L1 penalty, on many classes or strongly correlated columns, stalls no fit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar

from companion import LogisticRegression, solvers
from companion.solvers import Objective
from companion.solvers.curvature import ImplicitCurvature, StoredCurvature
from companion.solvers.fast.interior import interior_point
from companion.solvers.fast.lazy_hessian import LazyHessians
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.fast.wide import weakening_start
from companion.solvers.shifts import best_shift
from tests.models.optimality import assert_optimal
from tests.reference.cases import cases, inputs


def pixels(n, d, n_classes):
    rng = np.random.default_rng(0)
    y, centres = np.arange(n) % n_classes, rng.normal(size=(n_classes, 10)) / 2
    shapes = (centres[y] + rng.normal(size=(n, 10))) @ rng.normal(size=(10, d))
    return np.clip(20 * (shapes + rng.normal(size=(n, d))), 0, 255).round(), y


def spectra(n, d, n_classes):
    """Mixtures of 12 broad peaks, so that neighbouring columns are nearly equal."""
    rng = np.random.default_rng(0)
    peaks = np.exp(-(((np.linspace(0, 1, d) - rng.random((12, 1))) / 0.08) ** 2))
    amounts = rng.normal(size=(n, 12))
    z = amounts @ rng.normal(size=(12, n_classes)) / 2
    X = amounts @ peaks + rng.normal(size=(n, d)) / 300
    return X, (z + rng.gumbel(size=z.shape)).argmax(axis=1)


@pytest.mark.parametrize("solver", ["auto", "proximal_newton"])
@pytest.mark.parametrize("l2", [0, 1e-4])
@pytest.mark.parametrize("n_classes", [4, 5, 6])
def test_a_column_that_every_class_wants_holds_nothing_up(n_classes, l2, solver):
    X, y = pixels(1500, 150, n_classes)
    model = LogisticRegression(l1=0.003, l2=l2, solver=solver, max_iter=20).fit(X, y)
    assert_optimal(model, X, y)


@pytest.mark.parametrize(("n", "d", "n_classes"), [(150, 120, 3), (80, 600, 3), (400, 300, 2)])
def test_signs_that_are_hard_to_guess_are_found(n, d, n_classes):
    X, y = spectra(n, d, n_classes)
    model = LogisticRegression(l1=2e-5, max_iter=50, trace=True).fit(X, y)
    assert_optimal(model, X, y)
    assert (np.diff(model.trace_.value) < 1e-12).all()


@pytest.mark.parametrize(
    "name", ["breast_cancer_lasso", "berkeley_elastic_net", "penguins_multinomial_lasso"]
)
def test_the_interior_point_has_the_zeros_from_r(name):
    case = cases("binary", "multinomial")[name]
    X, y, weight = inputs(case)
    objective = Objective(X, y, case["l1"], case["l2"], weight)
    theta, expected = interior_point(objective), case["expected"]
    assert objective.value(theta) == pytest.approx(expected["objective"], rel=1e-6)
    zeros = theta.reshape(objective.shape)[:, 1:].ravel() == 0
    assert_array_equal(zeros, np.ravel(expected["coef"]) == 0)


def test_a_very_weak_penalty_is_reached_without_letting_every_column_in():
    X, y = np.random.default_rng(0).normal(size=(100, 800)), np.arange(100) % 3
    objective = in_slabs(Objective(X, y, l1=1e-7))
    start, best = weakening_start(objective), solvers.auto(objective).theta
    assert np.count_nonzero(start) < 1.1 * np.count_nonzero(best) < 2 * len(y)
    assert objective.value(start) < 5 * objective.value(best)


@pytest.mark.parametrize(("l2", "kind"), [(1, ImplicitCurvature), (0, StoredCurvature)])
def test_conjugate_gradients_are_given_up_if_they_crawl(l2, kind):
    X, y = np.random.default_rng(0).normal(size=(226, 700)), np.arange(226) % 3
    objective, source = Objective(X, y, l1=1e-7, l2=l2), LazyHessians()
    solvers.proximal_newton(objective, max_iter=16, hessian=source)
    assert type(source.renewed(objective, objective.null_model())) is kind


@given(
    st.lists(st.floats(-3, 3), min_size=3, max_size=7),
    st.sampled_from([0, 0.1, 2]),
    st.sampled_from([0, 0.1, 2]),
)
def test_no_shift_has_a_smaller_penalty_than_the_best(weights, l1, l2):
    K = len(weights)
    objective = Objective(np.ones((K, 1)), np.arange(K), l1, l2)
    theta = np.column_stack([np.zeros(K), weights]).ravel()
    shifted, shift = best_shift(objective, theta), np.tile([0, 1], K)
    search = minimize_scalar(lambda c: objective.penalty.value(theta + c * shift), bounds=(-4, 4))
    assert objective.penalty.value(shifted) <= search.fun + 1e-12
    assert_allclose(objective.loss(shifted), objective.loss(theta))
