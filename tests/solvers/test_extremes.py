"""Outliers and very uneven weights make Newton's model wildly wrong. The answer must not be."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import LogisticRegression, SeparationWarning, find_separation
from companion.solvers import Objective, newton, proximal_newton


def nearly_dependent(seed, n, d):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    y = (X @ rng.normal(size=(d, 4)) + rng.gumbel(size=(n, 4))).argmax(axis=1)
    X[:, -1] = X[:, 0] + 1e-4 * X[:, -1]
    return X, y


@pytest.mark.parametrize("seed", [66, 82])
def test_an_outlier_does_not_end_the_fit_early(seed):
    X, y = nearly_dependent(seed, 8000, 12)
    X[0, 0] *= 1e6
    residual = LogisticRegression(l2=1e-9).fit(X, y).predict_proba(X) - np.eye(4)[y]
    assert np.abs(residual.T @ X[:, 1:-1]).max() / len(y) < 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_outliers_do_not_upset_the_test_for_separation(seed):
    X, y = nearly_dependent(seed, 1000, 8)
    X[:3, :3] *= 1e9
    assert find_separation(X, y).kind == "none"


@pytest.mark.parametrize("seed", [10, 12, 21, 22])
def test_separated_classes_are_all_predicted_however_light_a_row_is(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=(300, 100)), rng.random((300, 4)) < 0.02]
    y = (X[:, :100] @ rng.normal(size=(100, 4))).argmax(axis=1)
    with pytest.warns(SeparationWarning, match="complete"):
        model = LogisticRegression().fit(X, y, np.exp(3 * rng.normal(size=300)))
    assert (model.predict(X) == y).all()
    assert np.abs(model.coef_).max() < 1e9


@pytest.mark.parametrize("solver", [newton, proximal_newton])
@pytest.mark.parametrize("slope", [-800, 100, 300])
def test_newton_recovers_from_rows_that_are_certain_and_wrong(solver, slope):
    x, y = np.repeat([0.0, 1.0], 8), np.repeat([1, 0, 1, 0], [2, 6, 6, 2])
    result = solver(Objective(np.c_[x], y), start=[0, slope])
    assert result.converged
    assert_allclose(result.theta, [-np.log(3), 2 * np.log(3)], rtol=1e-6)
