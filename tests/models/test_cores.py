import os
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

from companion import LogisticRegression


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
