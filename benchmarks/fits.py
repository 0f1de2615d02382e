"""Linear fits and paths, at equal accuracy."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.problems import LASSO, SMOOTH, SOFTMAX_LASSO, SPARSE, Problem, lasso, smooth
from benchmarks.timing import ACCURACY, PATIENCE, Comparison, race
from companion import LogisticRegression, regularization_path
from companion.mathematics.arrays import Array

ADELIE_PYTHON = "ADELIE_PYTHON"  # names the Python of an environment that has adelie


def ours(problem: Problem) -> peers.Fits:
    """The public call, with default settings."""
    if len(problem.l1) > 1:
        path = regularization_path(problem.X, problem.y, l1=problem.l1, l2=problem.l2)
        return list(zip(path.coef, path.intercept, strict=True))
    model = LogisticRegression(l1=problem.l1[0], l2=problem.l2[0]).fit(problem.X, problem.y)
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


def compare(work: str, problem: Problem, target: float, best: Array | None = None) -> Comparison:
    least = optimum(problem) if best is None else best

    def is_accurate(fits: peers.Fits) -> bool:
        gaps = problem.objectives(fits) / least - 1
        if gaps.min() < -ACCURACY / 100:
            raise RuntimeError("A fit is better than what we took for the optimum.")
        return bool(gaps.max() <= ACCURACY)

    times = race(lambda: ours(problem), peers.peers_for(problem), is_accurate)
    return Comparison(work, describe(problem), *times, target)


def dense_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    for source, l2 in SMOOTH:
        problem = smooth(source, l2, rng)
        yield compare("Dense fits", problem, 2 if len(problem.y) >= 10_000 else 1.5)


def lasso_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    warm_up_skglm()
    for source, l1_share in [*LASSO, SOFTMAX_LASSO]:
        yield compare("L1 fits", lasso(source, l1_share, np.array([0.03]), rng), 2)


def paths(rng: np.random.Generator) -> Iterator[Comparison]:
    warm_up_skglm()
    for source, l1_share in LASSO:
        problem = lasso(source, l1_share, np.geomspace(1, 0.01, 100), rng)
        best = optimum(problem)
        yield (comparison := compare("Paths", problem, 2, best))
        if ADELIE_PYTHON in os.environ:
            yield against_adelie(problem, best, comparison.ours)


def sparse_fits(rng: np.random.Generator) -> Iterator[Comparison]:
    for l2 in (1e-4, 1e-6):
        problem = smooth(SPARSE, l2, rng)
        yield compare("Sparse fits", problem, 1)
    for fraction in (0.03, 0.005):
        yield compare("Sparse fits", lasso(SPARSE, 1, np.array([fraction]), rng), 1)


def warm_up_skglm() -> None:
    """Let it compile, which takes seconds, before any clock starts."""
    problem = lasso(("small", 100, 5, 2), 1, np.array([0.5, 0.1]), np.random.default_rng(0))
    peers.skglm(problem, 1e-4)


def against_adelie(problem: Problem, best: Array, our_time: float) -> Comparison:
    limit = PATIENCE * our_time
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
    return Comparison("Paths, compiled", describe(problem), our_time, peer, seconds or limit, 1)
