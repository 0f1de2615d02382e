import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

from companion import LogisticRegression
from companion.models import cores
from companion.solvers import Objective


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def watch_slabs(monkeypatch, look):
    """Fit, and return what ``look`` sees in each thread that works on a slab."""
    seen, gradient = {}, Objective.gradient

    def watched(self, theta):
        if threading.current_thread() not in seen:
            seen[threading.current_thread()] = look()
        return gradient(self, theta)

    monkeypatch.setattr(Objective, "gradient", watched)
    rng = np.random.default_rng(0)
    LogisticRegression().fit(rng.normal(size=(70_000, 3)), rng.integers(2, size=70_000))
    return list(seen.values())


@pytest.mark.parametrize("limit", [1, 2])
def test_slabs_get_the_threads_that_blas_had(limit, monkeypatch):
    with threadpool_limits(limit):
        seen = watch_slabs(monkeypatch, blas_threads)
    assert (len(seen) > 1) == (limit > 1)
    assert all(counts == {1} for counts in seen)


def test_helpers_keep_to_a_limit_that_binds_each_thread_alone(monkeypatch):
    class LikeMKL(threading.local):
        num_threads = 2
        lib_controllers = property(lambda self: [self])

        @contextmanager
        def limit(self, limits):
            before, self.num_threads = self.num_threads, limits
            yield
            self.num_threads = before

    library = LikeMKL()
    monkeypatch.setattr(cores, "_blas", lambda: library)
    seen = watch_slabs(monkeypatch, lambda: library.num_threads)
    assert len(seen) > 1
    assert set(seen) == {1}
    assert library.num_threads == 2


FOUR_THREADS = """
from tests.models.test_cores import *
from companion import OneVsRest, SeparationWarning
rng = np.random.default_rng(0)
X, y = rng.normal(size=(3000, 3)), rng.integers(3, size=3000)
def limited(_):
    with threadpool_limits(1):
        return blas_threads()
before = blas_threads()
with ThreadPoolExecutor(4) as users:
    list(users.map(lambda _: OneVsRest().fit(X, y), range(16)))
    with pytest.warns(SeparationWarning):
        LogisticRegression().fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])
    assert limited(0) == users.submit(limited, 0).result() == {1}
assert blas_threads() == before
"""


def test_fits_in_four_threads_leave_warnings_and_limits_working():
    # In a process of its own: any limit that a test sets would take control of OpenBLAS itself.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", FOUR_THREADS], env=environment, cwd=root, check=True)


def test_a_fit_that_starts_while_another_gives_the_threads_back(monkeypatch):
    """NumPy and SciPy each have an OpenBLAS, so for a moment one is restored and one is not."""
    libraries = [SimpleNamespace(num_threads=2), SimpleNamespace(num_threads=2)]
    second_has_looked, first_is_done = threading.Event(), threading.Event()

    def second_fit():
        with cores.one_blas_thread():
            first_is_done.wait()

    second = threading.Thread(target=second_fit)

    @contextmanager
    def limit(limits):
        before = [library.num_threads for library in libraries]
        if threading.current_thread() is second:
            second_has_looked.set()
        for library in libraries:
            library.num_threads = limits
        yield
        libraries[0].num_threads = before[0]
        if threading.current_thread() is not second:
            second.start()
            second_has_looked.wait(0.5)  # it should be kept out, and so never look
        libraries[1].num_threads = before[1]

    monkeypatch.setattr(
        cores, "_blas", lambda: SimpleNamespace(lib_controllers=libraries, limit=limit)
    )
    with cores.one_blas_thread():
        pass
    first_is_done.set()
    second.join()
    assert [library.num_threads for library in libraries] == [2, 2]


def test_threads_change_no_answer_and_are_given_back():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60_000, 30)), rng.integers(3, size=60_000)
    with threadpool_limits(1):
        alone = LogisticRegression().fit(X, y).summary().table
    with threadpool_limits(3):
        before = threadpool_info()
        assert_allclose(LogisticRegression().fit(X, y).summary().table, alone, rtol=1e-7)
        with pytest.raises(ValueError, match="one class"):
            LogisticRegression().fit(X, 0 * y)
        assert threadpool_info() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only a forked process inherits the team")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(70_000, 3)), rng.integers(2, size=70_000)
    with threadpool_limits(2):
        LogisticRegression().fit(X, y)
        child = get_context("fork").Process(target=LogisticRegression().fit, args=(X, y))
        child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_fits_in_several_threads_share_the_team():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(70_000, 3)), rng.integers(2, size=70_000)
    with threadpool_limits(2), ThreadPoolExecutor(4) as users:
        models = list(users.map(lambda _: LogisticRegression().fit(X, y), range(8)))
    for model in models:
        assert_allclose(model.coef_, models[0].coef_, rtol=1e-7)
