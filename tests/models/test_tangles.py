"""A penalised fit finds nearly dependent columns wherever they hide."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from companion import (
    KernelLogisticRegression,
    LogisticRegression,
    OneVsRest,
    regularization_path,
)
from companion.models import careful, penalised, tangles
from tests.models.oracle import optimum
from tests.models.test_conditioning import awkward


def visits(n, K, seed=0):
    """Start times, durations, and classes that depend on the duration alone."""
    rng = np.random.default_rng(seed)
    start, duration = rng.integers(1.4e9, 1.7e9, n).astype(float), rng.integers(20, 40, n)
    scores = np.outer((duration - 30) / 5, np.linspace(0, 1, K))
    return rng, start, duration, (scores + rng.gumbel(size=(n, K))).argmax(axis=1)


def hidden(kind, K, n=60):
    rng, start, duration, y = visits(n, K)
    end, weight, others = start + duration, None, rng.normal(size=(n, 4)) * 1e9
    if kind == "a sum of many":
        end += others.sum(axis=1) / 50
    if kind == "unfinished visits":  # the rows that tell the columns apart are sure of their class
        end[np.flatnonzero(y == 0)[::3]] = 0
    if kind == "light rows":  # or they have next to no weight
        end[::3], weight = rng.permutation(end[::3]), np.tile([1e-16, 1, 1], n // 3)
    if kind == "wide":
        others = others @ rng.normal(size=(4, n))
    return np.c_[others, start, end], y, weight


def assert_is_optimal(model, X, y, weight=None, rows=slice(None)):
    expected, _, pull = optimum(X, y, weight, model.l2, model.l1, model)
    assert_allclose(model.predict_proba(X)[rows], expected[rows], atol=1e-5)
    assert pull <= 1 + 1e-6


@pytest.mark.parametrize("kind", ["a sum of many", "unfinished visits", "light rows"])
@pytest.mark.parametrize("penalty", [{"l2": 0.01}, {"l1": 0.01}], ids=str)
@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("most", [1000, 1])  # as if there were too many parameters for one QR
def test_the_fit_is_that_of_80_digits(kind, penalty, K, most, monkeypatch):
    monkeypatch.setattr(careful, "MOST_FACTORISED", most)
    X, y, weight = hidden(kind, K)
    model = LogisticRegression(**penalty).fit(sparse.csr_array(X) if K > 2 else X, y, weight)
    assert_is_optimal(model, X, y, weight, slice(None) if weight is None else weight == 1)


@pytest.mark.parametrize("penalty", [{"l2": 0.01}, {"l1": 0.01, "l2": 0.01}], ids=str)
def test_more_columns_than_rows(penalty, monkeypatch):
    monkeypatch.setattr(careful, "MOST_FACTORISED", 20)
    monkeypatch.setattr(careful, "FEW", 4)
    X, y, _ = hidden("wide", 2, n=30)
    model = LogisticRegression(**penalty, trace=True).fit(X, y)
    assert_is_optimal(model, X, y)
    assert len(model.trace_.theta) == model.n_iter_ + 1
    assert_allclose(model.trace_.theta[-1, 1:], model.coef_[0])


@pytest.mark.parametrize("penalty", [{"l2": 1e-4}, {"l1": 1e-3}], ids=str)
@pytest.mark.parametrize("seed", [1, 3, 5, 7])
def test_softmax_with_codes_in_some_of_many_columns(penalty, seed, monkeypatch):
    monkeypatch.setattr(careful, "MOST_FACTORISED", 11)
    X, y, weight = awkward("coded cells", seed)
    X = np.c_[X, np.random.default_rng(seed).normal(size=(len(X), 2))]
    assert_is_optimal(LogisticRegression(**penalty).fit(X, y, weight), X, y, weight)


@pytest.mark.parametrize("l1", [1e-2, 1e-4])
@pytest.mark.parametrize("seed", range(4))
def test_nanoseconds_under_l1_are_as_good_as_unpenalised_seconds(l1, seed):
    _, start, duration, y = visits(80, 3 + seed % 2, seed)
    X = 1e9 * np.c_[start, start + duration]
    expected = optimum(np.c_[start, duration], y)[0]
    assert_allclose(LogisticRegression(l1=l1).fit(X, y).predict_proba(X), expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["a sum of many", "unfinished visits"])
def test_every_fit_on_a_path(kind):
    X, y, _ = hidden(kind, 2)
    path = regularization_path(X, y, l1=np.geomspace(1, 0.01, 5))
    for l1, coef, intercept in zip(path.l1, path.coef, path.intercept, strict=True):
        model = LogisticRegression(l1=l1).fit(X, y)
        model.coef_[0], model.intercept_[0] = coef, intercept
        assert_is_optimal(model, X, y)


@pytest.mark.parametrize(
    ("n", "d", "K", "model"),
    [
        (100, 35, 2, LogisticRegression(l2=0.01)),
        (100, 35, 2, KernelLogisticRegression("linear", l2=0.01)),
        (150, 45, 3, OneVsRest(LogisticRegression(l2=0.01))),
        (600, 110, 10, LogisticRegression(l2=0.01)),
        (20_000, 2000, 2, LogisticRegression(l2=0.01)),
    ],
)
def test_times_among_many_larger_columns(n, d, K, model):
    rng, start, duration, y = visits(n, K)
    others = 1e11 * sparse.random_array((n, d), density=10 / d, rng=rng)
    # A rotation of two columns changes neither the scores nor the L2 penalty.
    pairs = np.c_[start, start + duration], np.c_[2 * start + duration, duration] / np.sqrt(2)
    tables = [sparse.hstack([others, pair]) for pair in pairs]
    tables = [X.toarray() if d < 1000 else X for X in tables]
    assert_allclose(*(model.fit(X, y).predict_proba(X) for X in tables), atol=1e-5)


@pytest.mark.parametrize("on_a_path", [False, True])
def test_a_mild_tangle_does_not_hold_up_an_l1_fit_of_many_sparse_columns(on_a_path, monkeypatch):
    rng = np.random.default_rng(0)
    words, (a, z) = (
        sparse.random_array((2000, 3000), density=3e-3, rng=rng),
        rng.normal(size=(2, 2000)),
    )
    X, y = sparse.hstack([words, np.c_[900 * a, 900 * a + z / 10]]), z + rng.logistic(size=2000) > 0
    model = LogisticRegression(l1=1e-4, l2=1e-4).fit(X, y)
    if on_a_path:
        monkeypatch.setattr("companion.solvers.fast.path.MAX_ITER", 50)  # it would stall for longer
        path = regularization_path(X, y, l1=[1e-3, 1e-4], l2=1e-4)
        model.coef_[0], model.intercept_[0] = path.coef[-1], path.intercept[-1]
    w = model.coef_[0]
    slope = X.T @ (model.predict_proba(X)[:, 1] - y) / len(y) + 1e-4 * w
    assert_allclose(slope[w != 0], -1e-4 * np.sign(w[w != 0]), atol=1e-7)
    assert abs(slope[w == 0]).max() <= 1e-4


@pytest.mark.parametrize("shape", [(2000, 20), (100, 30), (60, 300)])
@pytest.mark.parametrize("penalty", [{"l2": 0.01}, {"l1": 0.01}], ids=str)
@pytest.mark.parametrize("most", [1500, 10])
def test_large_units_alone_need_no_qr(shape, penalty, most, monkeypatch):
    monkeypatch.setattr(tangles, "MOST_COMPARED", most)
    monkeypatch.setattr(penalised, "finish", lambda *_: pytest.fail("It was thought tangled."))
    rng = np.random.default_rng(0)
    LogisticRegression(**penalty).fit(1e6 * rng.normal(size=shape), rng.integers(2, size=shape[0]))
