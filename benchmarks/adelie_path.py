"""Time adelie on the path saved in a file. This runs in adelie's own environment.

Usage: python -m benchmarks.adelie_path PROBLEM.npz LIMIT_IN_SECONDS
"""

import json
import logging
import os
import sys
from typing import Any

import adelie
import numpy as np

from benchmarks.timing import ACCURACY, time_at_equal_accuracy


def main() -> None:
    saved = dict(np.load(sys.argv[1]))  # read now: forked processes would share the open file
    X, y, l1, l2 = np.asfortranarray(saved["X"]), saved["y"].astype(float), saved["l1"], saved["l2"]
    adelie.logger.logger.setLevel(logging.CRITICAL)

    def is_accurate(state: Any) -> bool:
        coef = state.betas.toarray()
        if len(coef) < len(l1):
            return False
        loss = np.logaddexp(0, (1 - 2 * y) * (coef @ X.T + state.intercepts[:, None])).mean(axis=1)
        values = loss + l1 * np.abs(coef).sum(axis=1) + l2 / 2 * (coef**2).sum(axis=1)
        return bool(np.all(values <= saved["optimum"] * (1 + ACCURACY)))

    times = []
    for threads in {1, int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))}:

        def fit(tol: float, threads: int = threads) -> Any:
            return adelie.grpnet(
                X,
                adelie.glm.binomial(y),
                alpha=l1[0] / (l1[0] + l2[0]),
                lmda_path=l1 + l2,
                tol=tol,
                irls_tol=tol,
                early_exit=False,
                n_threads=threads,
                progress_bar=False,
            )

        times.append(time_at_equal_accuracy(fit, is_accurate, float(sys.argv[2])))
    print(json.dumps(min(filter(None, times), default=None)))


if __name__ == "__main__":
    main()
