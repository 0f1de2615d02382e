"""Linear fits and paths, at equal accuracy."""

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.problems import LASSO, SMOOTH, SOFTMAX_LASSO, SPARSE, Problem, lasso, smooth
from benchmarks.timing import ACCURACY, Comparison, fastest_peer, patience, race
from companion import LogisticRegression, SeparationWarning, regularization_path
from companion.mathematics.arrays import Array

ADELIE_PYTHON = "ADELIE_PYTHON"  # names the Python of an environment that has adelie


def ours(problem: Problem, **settings: Any) -> peers.Fits:
    """The public call, with default settings unless others are given."""
    if len(problem.l1) > 1:
        path = regularization_path(problem.X, problem.y, l1=problem.l1, l2=problem.l2)
        return list(zip(path.coef, path.intercept, strict=True))
    model = LogisticRegression(l1=problem.l1[0], l2=problem.l2[0], **settings)
    model.fit(problem.X, problem.y)
    return [(model.coef_, model.intercept_)]


def optimum(problem: Problem) -> Array:
    """J at each penalty, from separate fits with a far tighter tolerance than the default."""
    models = [
        LogisticRegression(l1=l1, l2=l2, tol=1e-9).fit(problem.X, problem.y)
        for l1, l2 in zip(problem.l1, problem.l2, strict=True)
    ]
    return problem.objectives([(model.coef_, model.intercept_) for model in models])


def describe(problem: Problem) -> str:
    (n, d), K = problem.X.shape, problem.n_classes
    penalty = ["no penalty", "L2", "L1", "elastic net"][2 * problem.l1.any() + problem.l2.any()]
    if problem.name == "sparse":  # these cases differ only in strength
        penalty += f" {max(problem.l1[0], problem.l2[0]):.0e}"
    return f"{problem.name}, {n:,} × {d:,}{f', {K} classes' if K > 2 else ''}, {penalty}"


def accuracy_test(
    problem: Problem, least: Array, accuracy: float = ACCURACY
) -> Callable[[peers.Fits], bool]:
    """Whether fits come within a relative ``accuracy`` of the least J, at every penalty."""

    def is_accurate(fits: peers.Fits) -> bool:
        gaps = problem.objectives(fits) / least - 1
        if gaps.min() < -ACCURACY / 100:
            raise RuntimeError("A fit is better than what we took for the optimum.")
        return bool(gaps.max() <= accuracy)

    return is_accurate


def compare(work: str, problem: Problem, best: Array | None = None) -> Comparison:
    is_accurate = accuracy_test(problem, optimum(problem) if best is None else best)
    times = race(partial(ours, problem), peers.peers_for(problem), is_accurate)
    return Comparison(work, describe(problem), *times)


def dense_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    for source, l2 in SMOOTH:
        yield compare("Dense fits", smooth(source, l2, rng))


def hard_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    """Weak penalties, on few rows or on many classes of correlated columns."""
    for source in [("wide", 100, 10_000, 2), ("wide", 500, 5000, 4), ("correlated", 5000, 300, 10)]:
        yield compare("Hard fits", smooth(source, "1/n", rng))
    for source, fraction in [(("correlated", 1000, 200, 4), 1e-3), (("wide", 200, 3000, 3), 1e-5)]:
        yield compare("Hard fits", lasso(source, 1, np.array([fraction]), rng))


def separated_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    """The last class lies far from the rest, so the least J is that of the other rows alone."""
    problem = smooth(("one class apart", 4000, 40, 8), 0.0, rng)
    apart = problem.y == problem.n_classes - 1
    problem.X[apart, 0] += 20
    rest = replace(problem, X=problem.X[~apart], y=problem.y[~apart])
    is_accurate = accuracy_test(problem, optimum(rest) * np.mean(~apart))
    rivals, same = peers.peers_for(problem), "scikit-learn newton-cholesky"
    with warnings.catch_warnings(action="ignore", category=SeparationWarning):
        times = race(partial(ours, problem), rivals, is_accurate)
    newton = fastest_peer({same: rivals[same]}, is_accurate, patience(times[0]))
    case = "{:,} × {}, {} classes".format(*problem.X.shape, problem.n_classes)
    yield Comparison("Separated softmax", f"{case}, any peer", *times)
    yield Comparison("Separated softmax", f"{case}, Newton", times[0], *newton)


def lasso_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    warm_up_skglm()
    for source, l1_share in [*LASSO, SOFTMAX_LASSO]:
        yield compare("L1 fits", lasso(source, l1_share, np.array([0.03]), rng))


def paths(rng: np.random.Generator) -> Iterator[Comparison]:
    warm_up_skglm()
    for source, l1_share in LASSO:
        problem = lasso(source, l1_share, np.geomspace(1, 0.01, 100), rng)
        best = optimum(problem)
        yield (comparison := compare("Paths", problem, best))
        if ADELIE_PYTHON in os.environ:
            yield against_adelie(problem, best, comparison.ours)


def softmax_paths(rng: np.random.Generator) -> Iterator[Comparison]:
    for source in [("small", 600, 8, 3), ("wide", 300, 500, 3), SOFTMAX_LASSO[0]]:
        yield compare("Softmax paths", lasso(source, 1, np.geomspace(1, 0.03, 20), rng))


def sparse_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    for l2 in (1e-4, 1e-6):
        problem = smooth(SPARSE, l2, rng)
        yield compare("Sparse fits", problem)
    for fraction in (0.03, 0.005):
        yield compare("Sparse fits", lasso(SPARSE, 1, np.array([fraction]), rng))


def warm_up_skglm() -> None:
    """Let it compile, which takes seconds, before any clock starts."""
    problem = lasso(("small", 100, 5, 2), 1, np.array([0.5, 0.1]), np.random.default_rng(0))
    peers.skglm(problem, 1e-4)


def against_adelie(problem: Problem, best: Array, our_time: float) -> Comparison:
    limit = patience(our_time)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "problem.npz"
        np.savez(saved, X=problem.X, y=problem.y, l1=problem.l1, l2=problem.l2, optimum=best)
        command = [
            os.environ[ADELIE_PYTHON],
            "-m",
            "benchmarks.adelie_path",
            str(saved),
            str(limit),
        ]
        seconds = json.loads(subprocess.check_output(command).splitlines()[-1])
    peer = "adelie" if seconds else None
    return Comparison("Paths, compiled", describe(problem), our_time, peer, seconds or limit)
