"""On data large enough for the shortcuts, they never change the answer."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from companion import LogisticRegression, SeparationWarning
from companion.solvers import Objective, auto, newton
from companion.solvers.fast import samples
from companion.solvers.fast.preconditioners import by_mean_block
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.fast.wide import fit_to_rows
from companion.solvers.shifts import best_shift
from companion.solvers.starts import discriminant
from tests.models.optimality import assert_optimal

N = 70_000


def awkward(kind, n_classes):
    rng = np.random.default_rng(1)
    X, weight = rng.normal(size=(N, 8)), None
    z = X @ rng.normal(size=(8, n_classes)) / 2
    z[:, 1] -= 8 * (kind == "rare class")
    y = (z + rng.gumbel(size=z.shape)).argmax(axis=1)
    if kind == "rare dummies":  # each is 1 in two rows of each class
        for j in (0, 1, 2):
            X[:, j] = 0
            for k in range(n_classes):
                X[rng.choice(np.flatnonzero(y == k), 2, replace=False), j] = 1
    if kind == "sorted":
        order = np.lexsort((X[:, 0], y))
        X, y = X[order], y[order]
    if kind == "uneven weights":
        weight = np.exp(3 * rng.normal(size=N))
    if kind == "outliers":
        X[:5] *= 1e5
    if kind == "nearly dependent":
        X[:, 0] = X[:, 1] + 1e-4 * X[:, 0]
    return X, y, weight


@pytest.mark.parametrize(
    "kind",
    ["rare class", "rare dummies", "sorted", "uneven weights", "outliers", "nearly dependent"],
)
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("penalty", [{}, {"l2": 1e-6}, {"l1": 1e-5}], ids=str)
def test_a_subsample_never_changes_the_answer(kind, n_classes, penalty):
    X, y, weight = awkward(kind, n_classes)
    exact = LogisticRegression(solver="proximal_newton", tol=1e-9, **penalty).fit(X, y, weight)
    model = LogisticRegression(**penalty).fit(X, y, weight)
    assert_allclose(model.predict_proba(X), exact.predict_proba(X), atol=1e-6)
    assert_optimal(model, X, y, weight)


def test_a_rare_dummy_that_separates_is_found():
    X, y, _ = awkward("rare dummies", 2)
    X[y == 0, 1] = 0
    with pytest.warns(SeparationWarning, match="quasi-separation: a rule on 'x1' predicts"):
        LogisticRegression().fit(X, y)


@pytest.mark.parametrize("penalty", [{"l2": 1e-3}, {"l1": 0.02}, {"l1": 0.01, "l2": 0.01}], ids=str)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_wide_unscaled_data(penalty, n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 4500)) * 10 ** rng.uniform(-1, 1.5, 4500) + 50
    y = np.arange(60) % n_classes
    assert_optimal(LogisticRegression(**penalty).fit(X, y), X, y)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_few_rows_are_fitted_with_as_few_columns(n_classes):
    rng = np.random.default_rng(0)
    X, y = rng.lognormal(size=(40, 200)), np.arange(40) % n_classes
    X[1], X[:, 0] = X[0], 0
    objective = Objective(X, y, l2=rng.uniform(0.01, 0.1, 200), sample_weight=rng.random(40))
    assert_allclose(
        best_shift(objective, fit_to_rows(objective, auto)),
        best_shift(objective, newton(objective).theta),
        atol=1e-5,
    )
    assert auto(objective).n_iter < 10
    assert fit_to_rows(Objective(0 * X, y, l2=1), auto) is None


def test_the_mean_block_is_the_hessian_where_all_classes_are_alike():
    """With every p = 1/K, H is the mean block times K/(K − 1), on vectors that sum to 0."""
    rng = np.random.default_rng(0)
    objective = in_slabs(Objective(rng.normal(size=(50, 6)).cumsum(axis=1), np.arange(50) % 5))
    v, zeros = objective.likelihood.centre(rng.normal(size=(5, 7))).ravel(), np.zeros(35)
    assert_allclose(by_mean_block(objective, zeros)(objective.hessian(zeros) @ v), v * 5 / 4)


def test_many_classes_of_correlated_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 200)).cumsum(axis=1) / 10
    y = (X @ rng.normal(size=(200, 10)) / 20 + rng.gumbel(size=(3000, 10))).argmax(axis=1)
    assert_optimal(LogisticRegression(l2=1e-4).fit(X, y), X, y)


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("penalty", [{"l2": 1e-4}, {"l1": 5e-5}], ids=str)
def test_sparse_input_is_never_made_dense(penalty):
    rng = np.random.default_rng(0)
    X = sparse.random_array((20_000, 30_000), density=5e-4, rng=rng, format="csr")
    y = rng.random(20_000) < expit(X @ rng.normal(size=30_000))
    X = sparse.hstack([X, 2000.0 + rng.integers(25, size=(20_000, 1))])  # a column of years
    model = LogisticRegression(**penalty)
    assert peak_memory(lambda: model.fit(X, y)) < 60e6
    assert np.count_nonzero(model.coef_) > 2500
    assert_optimal(model, X.tocsr(), y)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("offset", [0, 1000])
def test_a_dense_fit_makes_at_most_one_copy(dtype, offset):
    rng = np.random.default_rng(0)
    X, y = (offset + rng.normal(size=(60_000, 100))).astype(dtype), rng.random(60_000) < 0.3
    copies = 1 if offset or dtype == np.float32 else 0
    assert peak_memory(lambda: LogisticRegression().fit(X, y)) < (copies + 0.35) * 8 * X.size


def test_a_hessian_over_the_limit_is_avoided_or_refused():
    X, y = sparse.eye_array(40_000, 20_000, format="csr"), np.arange(40_000) % 2
    assert_optimal(LogisticRegression(l2=1e-4).fit(X, y), X, y)
    for model in [LogisticRegression(), LogisticRegression(l2=1, solver="newton")]:
        with pytest.raises(ValueError, match=r"over the limit of 2 GiB.*l2"):
            model.fit(X, y)


@pytest.mark.parametrize(("more_columns", "n_samples"), [(0, 1), (50, 2)])
def test_samples_are_drawn_for_the_start_and_then_the_hessian(more_columns, n_samples, monkeypatch):
    sizes = []
    monkeypatch.setattr(samples, "draw", counting(samples.draw, sizes))
    X, y, _ = awkward("rare dummies", 2)
    X = np.c_[X, np.random.default_rng(0).normal(size=(N, more_columns))]
    assert_optimal(LogisticRegression().fit(X, y), X, y)
    assert len(sizes) >= n_samples
    assert 1000 < sum(sizes) < N / 2


def counting(draw, sizes):
    def counted(*arguments):
        sample = draw(*arguments)
        sizes.append(len(sample.weight))
        return sample

    return counted


@pytest.mark.parametrize("share", [0.5, 0.05, 0.9])
def test_the_stretched_first_step_is_linear_discriminant_analysis(share):
    rng = np.random.default_rng(0)
    y = rng.random(500) < share
    X = rng.normal(size=(500, 4)) @ rng.normal(size=(4, 4)) + np.outer(y, [0.5, 0, -0.3, 0.2])
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    theta = discriminant(Objective(X, y))
    assert_allclose(theta, np.append(expected.intercept_, expected.coef_), rtol=1e-9)


def test_the_softmax_start_is_near_the_optimum_when_classes_are_uneven():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 3000, p=[0.8, 0.15, 0.05])
    objective = Objective(rng.normal(size=(3000, 3)) + np.eye(3)[y], y)
    null, start = objective.value(objective.null_model()), objective.value(discriminant(objective))
    least = objective.value(auto(objective).theta)
    assert start - least < 0.03 * (null - least)


@pytest.mark.parametrize("share_filled", [0.03, 0.5])
def test_sparse_and_dense_input_give_the_same_standard_errors(share_filled):
    rng = np.random.default_rng(0)
    X = sparse.random_array((30_000, 40), density=share_filled, rng=rng, format="csr")
    y = rng.random(30_000) < expit(X @ rng.normal(size=40) / 2)
    tables = [LogisticRegression().fit(Z, y).summary().table for Z in (X, X.toarray())]
    assert_allclose(tables[0].iloc[:, :2], tables[1].iloc[:, :2], rtol=1e-6)
