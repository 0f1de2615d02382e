"""Tables whose Hessian loses a direction to rounding. The fit is right, or it is refused by name.

Warnings are errors in this suite, so a test that expects none needs no more code to say so.
"""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from companion import (
    KernelLogisticRegression,
    LogisticRegression,
    OneVsRest,
    SeparationWarning,
    find_separation,
    profile_intervals,
    regularization_path,
)
from companion.models import careful, inference
from companion.models.dependence import DependentColumnsWarning, untangle
from companion.models.fitting import pose
from companion.models.inputs import read_data
from companion.models.precision import OutOfReach
from companion.solvers import Objective, gradient_descent
from tests.models.oracle import optimum

start = 1.4e9 + 1e8 * np.tile([0, 1, 2, 3], 4)
end = start + np.repeat([20, 40], 8)
times, yt = np.c_[start, end], np.array([1, 0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1, 0])
coded = np.array([[1, 0]] * 4 + [[0, 1]] * 4 + [[99999999] * 2] * 2)
yc = np.array([1, 1, 1, 0, 0, 0, 0, 1, 0, 1])
year, ya = np.repeat([2016.0, 2017, 2018, 2019], 4), np.tile([1, 0, 0, 0, 1, 1, 1, 0], 2)
both_formats = pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])


@both_formats
@pytest.mark.parametrize(
    ("X", "y", "l2", "slope"),
    [
        (times, yt, 0, -0.1098612),
        (times, yt, 0.01, -0.1097442),
        (coded, yc, 0, np.log(3)),
        (coded, yc, 0.01, 0.9728123),
    ],
)
def test_known_slopes(X, y, l2, slope, convert):
    assert_allclose(
        LogisticRegression(l2=l2).fit(convert(X), y).coef_, [[slope, -slope]], atol=1e-7
    )


@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        (times, yt, np.repeat([0.25, 0.75], 8)),
        (year[:, None] ** [1, 2, 3], ya, np.repeat([0.25, 0.75] * 2, 4)),
    ],
)
def test_known_probabilities(X, y, expected):
    assert_allclose(LogisticRegression().fit(X, y).predict_proba(X)[:, 1], expected, atol=1e-5)


def awkward(kind, seed, n=40):
    """Two or three classes that overlap, on three columns with one kind of trouble."""
    rng = np.random.default_rng(seed)
    X, K, code = rng.normal(size=(n, 3)), 2 + seed % 2, rng.choice([99999999, -999999999])
    y = (X @ rng.normal(size=(3, K)) / 2 + rng.gumbel(size=(n, K))).argmax(axis=1)
    if kind == "times":
        X[:, 0] = np.round(1.7e12 + 1e10 * X[:, 0])
        X[:, 1] = X[:, 0] + np.round(5000 + 1000 * X[:, 1])
    if kind == "coded rows":
        X[: rng.integers(1, 6)] = code
    if kind == "coded cells":
        X[rng.random(X.shape) < 0.04] = X[:2, :2] = code
    if kind == "years":
        X = np.round(2010 + 4 * X[:, :1]) ** [1, 2, 3]
    if kind == "nearly a sum":
        X[:, 2] = X[:, 0] - 2 * X[:, 1] + 1e-9 * X[:, 2]
    return X, y, rng.integers(1, 20, n) if seed % 3 == 0 else None


every_kind = pytest.mark.parametrize(
    "kind", ["times", "coded rows", "coded cells", "years", "nearly a sum"]
)


@every_kind
@pytest.mark.parametrize("penalty", [{}, {"l2": 1e-3}, {"l1": 0.01}], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_the_fit_is_that_of_80_digits(kind, penalty, seed):
    X, y, weight = awkward(kind, seed)
    model = LogisticRegression(**penalty).fit(sparse.csr_array(X) if seed > 1 else X, y, weight)
    probabilities, std_errors, pull = optimum(X, y, weight, guess=model, **penalty)
    assert_allclose(model.predict_proba(X), probabilities, atol=1e-5)
    assert pull <= 1
    if not penalty:
        assert_allclose(model.summary().table["std_error"], std_errors, rtol=1e-4)


@every_kind
def test_many_rows_paths_and_kernels(kind):
    X, y, _ = awkward(kind, 2)
    expected, many = optimum(X, y, l2=0.01)[0], np.tile(np.arange(len(y)), 300)
    for model, rows in [
        (LogisticRegression(l2=0.01), many),
        (KernelLogisticRegression("linear", l2=0.01), many[:40]),
    ]:
        assert_allclose(model.fit(X[rows], y[rows]).predict_proba(X), expected, atol=1e-5)
    path = regularization_path(X, y, l1=np.geomspace(0.1, 1e-3, 12), l2=1e-4)
    model = LogisticRegression(l1=1e-3, l2=1e-4).fit(X, y)
    model.coef_[0], model.intercept_[0] = path.coef[-1], path.intercept[-1]
    probabilities, _, pull = optimum(X, y, l1=1e-3, l2=1e-4, guess=model)
    assert_allclose(model.predict_proba(X), probabilities, atol=1e-5)
    assert pull <= 1


@pytest.mark.parametrize("model", [LogisticRegression(firth=True), OneVsRest()], ids=repr)
@pytest.mark.parametrize("seed", [1, 2])
def test_an_end_time_is_as_good_as_a_duration(model, seed):
    X, y, _ = awkward("times", seed)
    plain = X - np.outer(X[:, 0], [0, 1, 0])
    expected = clone(model).fit(plain, y).predict_proba(plain)
    assert_allclose(clone(model).fit(X, y).predict_proba(X), expected, atol=1e-6)


@pytest.mark.parametrize("firth", [False, True])
def test_and_gets_the_same_intervals(firth):
    X, y, _ = awkward("times", 2)
    weight = None if firth else np.linspace(0.5, 2, len(y))
    found = []
    for Z in (X, X - np.outer(X[:, 0], [0, 1, 0])):
        model = LogisticRegression(firth=firth)
        wald = model.fit(Z, y, weight).summary().table[["lower", "upper"]]
        found.append(np.c_[wald, profile_intervals(model.fit(Z, y), Z, y)][2:])
    assert_allclose(*found, rtol=1e-4)


@pytest.mark.parametrize(
    ("kind", "seed"), [("coded rows", 1), *(("coded cells", seed) for seed in (11, 23, 33))]
)
def test_a_softmax_profile_beside_codes_ends_where_the_deviance_says(kind, seed, monkeypatch):
    X, y, weight = awkward(kind, seed)
    model, refit, fits = LogisticRegression().fit(X, y, weight), inference.refit, []
    monkeypatch.setattr(inference, "refit", lambda *a: fits.append(refit(*a)) or fits[-1])
    ends = profile_intervals(model, X, y, weight).to_numpy().reshape(2, 4, 2)
    # The oracle would take minutes from afar, so it starts at the nearest point of the profile.
    objective, units = pose(read_data(X, y, weight))
    units = untangle(objective.design, units, objective.weight)[1]
    starts = units.to_user(np.reshape(fits, (-1, 3, 4)))
    starts -= starts[:, :1]
    for (k, j, _), value in np.ndenumerate(ends):
        guess = starts[abs(starts[:, k + 1, j] - value).argmin()].copy()
        guess[k + 1, j] = value
        deviance = optimum(X, y, weight, guess=guess, held=(k + 1, j))
        assert deviance - model.summary().deviance == pytest.approx(3.841459, abs=1e-3)


def test_separation_by_a_duration():
    rng = np.random.default_rng(0)
    begun, duration = rng.integers(1.4e9, 1.7e9, 500), rng.integers(20, 40, 500)
    X = pd.DataFrame({"start": begun, "end": begun + duration})
    assert find_separation(times, end - start > 30).kind == "complete"
    for kind, y in [("complete", duration > 30), ("quasi", duration + rng.random(500) > 30.5)]:
        separation = find_separation(X, y)
        assert (separation.kind, separation.columns) == (kind, ("start", "end"))


@every_kind
@pytest.mark.parametrize("seed", [1, 2])
def test_a_separated_category_leaves_the_other_rows_right(kind, seed):
    X, y, _ = awkward(kind, seed)
    rare = np.isin(np.arange(len(y)), np.flatnonzero(y == 1)[-2:])
    with pytest.warns(SeparationWarning, match="quasi-separation: a rule on 'x3' predicts"):
        model = LogisticRegression().fit(np.c_[X, rare], y)
    found = model.predict_proba(np.c_[X, rare])[~rare]
    assert_allclose(found, optimum(X[~rare], y[~rare])[0], atol=1e-5)


def test_times_beside_thousands_of_sparse_columns():
    rng = np.random.default_rng(0)
    words = sparse.random_array((2000, 3000), density=2e-3, rng=rng)
    begun, duration = rng.integers(1.4e9, 1.7e9, 2000), rng.integers(20, 40, 2000)
    y = (duration - 30) / 5 + rng.logistic(size=2000) > 0
    # A rotation of two columns changes neither the scores nor the L2 penalty.
    rotated = np.c_[2 * begun + duration, duration] / np.sqrt(2)
    tables = [sparse.hstack([words, two]) for two in (np.c_[begun, begun + duration], rotated)]
    assert_allclose(
        *(LogisticRegression(l2=1e-4).fit(X, y).predict_proba(X) for X in tables), atol=1e-5
    )


@pytest.mark.parametrize("most_factorised", [1, careful.MOST_FACTORISED])
@pytest.mark.parametrize("seed", range(12))
def test_coded_rows_hide_no_column_from_a_weak_l1_penalty(seed, most_factorised, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 42))
    y = X @ rng.normal(size=42) / 2 + rng.logistic(size=60) > 0
    X *= 10 ** rng.uniform(-3, 2, 42)
    X[:3], y[:2] = 99999999, (0, 1)
    monkeypatch.setattr(careful, "MOST_FACTORISED", most_factorised)
    model = LogisticRegression(l1=1e-5).fit(X, y)
    probabilities, _, pull = optimum(X, y, l1=1e-5, guess=model)
    assert pull <= 1
    assert_allclose(model.predict_proba(X), probabilities, atol=1e-5)


@pytest.mark.parametrize("seed", range(40))
def test_a_fit_at_the_edge_of_float64_is_right_or_refused(seed):
    X, y, _ = awkward("nearly a sum", seed)
    total = X[:, 0] - 2 * X[:, 1]
    for share in np.geomspace(1e-3, 3e-2, 12):
        Z = np.c_[X[:, :2], total + share * (X[:, 2] - total)]
        with suppress(OutOfReach):
            found = LogisticRegression().fit(Z, y).predict_proba(Z)
            assert_allclose(found, optimum(Z, y)[0], rtol=0, atol=1e-5)


@both_formats
@pytest.mark.parametrize("settings", [{}, {"firth": True}, {"l2": 1e-3}, {"l1": 0.01}], ids=str)
def test_a_growing_offset_is_right_until_it_is_refused(settings, convert):
    X, y, weight = awkward("plain", 3)
    errors = {}
    for offset in np.geomspace(1e9, 1e13, 60):
        shift = np.array([offset, 0, 0])
        Z = X + shift
        plain = Z - shift
        expected = LogisticRegression(**settings).fit(plain, y, weight).predict_proba(plain)
        with suppress(OutOfReach):
            model = LogisticRegression(**settings).fit(convert(Z), y, weight)
            errors[offset] = abs(model.predict_proba(convert(Z)) - expected).max()
    assert max(errors.values()) <= 1e-5
    assert sum(offset < 1e11 for offset in errors) == 30 and max(errors) < 1e13


def test_coded_rows_across_more_columns_than_qr_usually_takes(monkeypatch):
    X, y, _ = awkward("coded rows", 2)
    y[:2] = 0, 1
    monkeypatch.setattr(careful, "MOST_FACTORISED", 1)
    found = LogisticRegression(l2=0.01).fit(X, y).predict_proba(X)
    assert_allclose(found, optimum(X, y, l2=0.01)[0], atol=1e-5)
    monkeypatch.setattr(careful, "MOST_DOUBTFUL", 0)
    with pytest.raises(ValueError, match=r"columns 'x0', 'x1', 'x2' dwarf .* code for missing"):
        LogisticRegression(l1=0.01).fit(X, y)


def dependent_tables():
    rng = np.random.default_rng(0)
    (a, b), shares = rng.normal(size=(2, 200)), rng.dirichlet([1, 1, 1], 200)
    skewed, offset = np.exp(4 * np.c_[a, b]), np.c_[a + 2000, b + 2000, a + b + 4000]
    codes = np.r_[[[99999999, 1], [99999999, 99999999], [2, -99999999]], np.c_[a, b][3:]]
    begun, duration = rng.integers(1.4e9, 1.7e9, 200), rng.integers(20, 40, 200)
    dummies = [np.eye(k)[rng.integers(k, size=200)] for k in (5, 3)]
    return {
        "a skewed total": (np.c_[skewed, skewed.sum(axis=1)], [2]),
        "shares, to 15 digits": (shares.round(15), [2]),
        "shares in float32": (shares.astype(np.float32), [2]),
        "a standardised total": ((offset - offset.mean(axis=0)) / offset.std(axis=0), [2]),
        "a total of codes": (np.c_[codes, codes @ [0.1, 0.3]], [2]),
        "start, end and duration": (np.c_[begun, begun + duration, duration], [2]),
        "two sets of dummies": (np.c_[dummies[0], a, dummies[1]], [4, 8]),
    }


@both_formats
@pytest.mark.parametrize("name", dependent_tables())
def test_columns_that_differ_by_rounding_alone_are_dependent(name, convert):
    (X, redundant), y = dependent_tables()[name], np.arange(200) % 2
    with pytest.warns(DependentColumnsWarning):
        model = LogisticRegression().fit(convert(X), y)
    assert_array_equal(np.flatnonzero(model.coef_ == 0), redundant)
    rest = np.delete(X, redundant, axis=1)
    expected = LogisticRegression().fit(rest, y)
    assert_allclose(model.predict_proba(X), expected.predict_proba(rest), atol=1e-5)
    assert model.summary().aic == pytest.approx(expected.summary().aic)


@pytest.mark.parametrize("penalty", [{}, {"l2": 0.01}, {"l1": 0.01}], ids=str)
def test_a_row_beyond_float64_is_refused_by_its_place_in_the_users_table(penalty):
    X = np.r_[[[0, 0]], np.where(coded > 1, 1e20, coded)]
    with pytest.raises(ValueError, match=r"Row 9 of X .* in 'x0', 'x1'.*code for missing"):
        LogisticRegression(**penalty).fit(X, np.r_[0, yc], np.r_[0, np.ones(10)])


@pytest.mark.parametrize("size", [1e12, 1e20, 1e37])
@pytest.mark.parametrize("l2", [0, 0.01])
@pytest.mark.parametrize("seed", [2, 4, 6, 8])
def test_a_huge_row_on_the_right_side_holds_nothing_back(size, l2, seed):
    X, y, _ = awkward("plain", seed)
    expected = LogisticRegression(l2=l2).fit(X, y).coef_
    X, y = np.r_[X, size * np.sign(expected)], np.r_[y, 1]
    assert_allclose(LogisticRegression(l2=l2 * 40 / 41).fit(X, y).coef_, expected, rtol=1e-5)


def test_columns_beyond_float64_are_refused_by_name():
    years = np.repeat(np.arange(2016.0, 2021), 4)
    X = pd.DataFrame({"noise": np.tile([0, 1], 10)} | {f"year^{k}": years**k for k in (1, 2, 3, 4)})
    with pytest.raises(ValueError, match=r"last few digits of 'year\^1', 'year\^2'"):
        LogisticRegression().fit(X, np.r_[ya, 0, 1, 0, 0])
    for kernel in ["polynomial", lambda A, B: A @ B.T]:
        with pytest.raises(ValueError, match="Standardise the columns, of which 'x1'"):
            KernelLogisticRegression(kernel).fit(times, yt)


@pytest.mark.parametrize("solver", ["gradient_descent", "newton", "fista"])
def test_a_named_solver_that_misses_a_direction_says_so(solver):
    with pytest.warns(ConvergenceWarning, match='solver="auto"'):
        LogisticRegression(l2=0.01, solver=solver).fit(times, yt)


def test_a_trace_runs_through_every_stage():
    for l2 in (0, 0.01):
        model = LogisticRegression(l2=l2, trace=True).fit(times, yt)
        assert len(model.trace_.theta) == len(model.trace_.seconds) == model.n_iter_ + 1
        assert_allclose(model.trace_.theta[-1, 1:], model.coef_[0], rtol=1e-6)


def test_a_named_solver_keeps_its_own_answer_on_separated_data():
    X, y = np.c_[[-1.0, -1, 1, 1]], [0, 0, 1, 1]
    with pytest.warns(SeparationWarning) as caught:
        model = LogisticRegression(solver="gradient_descent").fit(X, y)
    assert len(caught) == 1
    own = gradient_descent(Objective((X + 1) / np.sqrt(2), y))  # in its units
    assert model.n_iter_ == own.n_iter
    assert_allclose(model.coef_[0], own.theta[1:] / np.sqrt(2))
