"""The objective's derivatives agree with SymPy's, for dense and sparse X."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy import sparse

from companion.solvers import Objective
from companion.solvers.fast.blocks import BlockedDesign, compact
from companion.solvers.fast.slabs import in_slabs
from companion.solvers.firth import FirthObjective

X = np.array([[1.0, 0], [-2, 1], [0, 3], [0.5, -1], [2, 2]])
WEIGHT = np.array([1, 2, 0.5, 3, 1])
LABELS = pytest.mark.parametrize("y", [[0, 1, 0, 1, 1], [0, 1, 2, 1, 0]])
FORMATS = pytest.mark.parametrize("convert", [np.asarray, sparse.csc_matrix])


def symbolic_objective(y, l2):
    blocks = sp.Matrix(1 if max(y) == 1 else 3, 3, lambda k, j: sp.Symbol(f"theta{k}{j}"))
    total = 0
    for row, label, weight in zip(X, y, WEIGHT, strict=True):
        z = [0] * (max(y) == 1) + list(blocks * sp.Matrix([1, *row]))
        total += weight * (sp.log(sum(map(sp.exp, z))) - z[label])
    return total / WEIGHT.sum() + l2 / 2 * sum(w**2 for w in blocks[:, 1:]), list(blocks)


@LABELS
@FORMATS
def test_derivatives(y, convert):
    J, symbols = symbolic_objective(y, l2=0.3)
    theta, v = np.random.default_rng(0).normal(size=(2, len(symbols)))
    exact = sp.lambdify([symbols], [J, [J.diff(s) for s in symbols], sp.hessian(J, symbols)])
    value, gradient, hessian = exact(theta)
    objective = Objective(convert(X), y, l2=0.3, sample_weight=WEIGHT)
    assert objective.value(theta) == pytest.approx(value)
    assert_allclose(objective.gradient(theta), gradient)
    assert_allclose(objective.hessian(theta), hessian, atol=1e-14)
    assert_allclose(objective.hessian_product(theta)(v), hessian @ v)
    diagonal = hessian.diagonal().reshape(-1, 3).mean(axis=0)
    assert_allclose(objective.hessian_outline(theta)[1] + [0, 0.3, 0.3], diagonal)
    assert np.linalg.eigvalsh(hessian).max() <= objective.smoothness()


@LABELS
@FORMATS
def test_firth_gradient_against_finite_differences(y, convert):
    objective = FirthObjective(convert(X), y, WEIGHT)
    theta = np.random.default_rng(0).normal(size=np.prod(objective.shape)) / 3
    steps = 1e-6 * np.eye(len(theta))
    slopes = [(objective.value(theta + h) - objective.value(theta - h)) / 2e-6 for h in steps]
    assert_allclose(objective.gradient(theta), slopes, atol=1e-8)


def test_changing_theta_in_place_is_noticed():
    objective, theta = Objective(X, [0, 1, 0, 1, 1]), np.zeros(3)
    assert objective.value(theta) == pytest.approx(np.log(2))
    theta[0] = np.log(3)
    assert objective.value(theta) == pytest.approx(np.log(4) - 0.6 * np.log(3))


@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_the_fast_objective_is_the_plain_one(n_classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40_000, 4)), rng.integers(n_classes, size=40_000)
    plain = Objective(X, y, 0.1, 0.2, None if n_classes == 2 else rng.random(40_000))
    fast, (theta, v) = in_slabs(plain), rng.normal(size=(2, len(plain.null_model())))
    assert len(fast.slabs) > 1
    for method in ["value", "scores", "residual", "gradient", "hessian", "hessian_outline"]:
        assert_allclose(getattr(fast, method)(theta), getattr(plain, method)(theta), atol=1e-12)
    assert_allclose(fast.hessian_product(theta)(v), plain.hessian(theta) @ v, atol=1e-10)


@pytest.mark.parametrize("layout", ["rows", "columns", "gaps"])
@pytest.mark.parametrize("shape", [(300, 4), (40_001, 1), (70_003, 7), (50, 2100)])
@pytest.mark.parametrize("K", [1, 3])
def test_the_quick_products_are_the_plain_ones_in_any_layout(layout, shape, K):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    laid_out = {
        "rows": X,
        "columns": np.asfortranarray(X),
        "gaps": np.r_[X, X].T.copy().T[: len(X)],
    }
    whole, quick = np.c_[np.ones(len(X)), X], compact(BlockedDesign(laid_out[layout]))
    blocks, values = rng.normal(size=(K, shape[1] + 1)), rng.random((K, len(X)))
    np.testing.assert_allclose(quick.times(blocks), blocks @ whole.T, atol=1e-9)
    np.testing.assert_allclose(quick.transpose_times(values), values @ whole, atol=1e-9)
    np.testing.assert_allclose(quick.gram(values[0]), whole.T * values[0] @ whole, atol=1e-9)
    some = rng.integers(len(X), size=50_000 if shape[1] < 10 else 9)
    np.testing.assert_array_equal(quick.rows(some).X, X[some])
