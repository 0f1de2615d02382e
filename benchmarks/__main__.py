"""Run the benchmarks: python -m benchmarks [--seed N] [--publish] [GROUP ...]"""

import argparse
import json
import os
import platform
import secrets
from dataclasses import asdict
from importlib.metadata import version
from time import perf_counter

import numpy as np
from threadpoolctl import threadpool_info

from benchmarks import fits, formulas, named_solvers, others, scoring, validation
from companion.teaching import speed

# To add a group, name here a function that takes a random generator and yields Comparisons.
# The speed page shows a table for each `work` that it finds in the results.
GROUPS = {
    "dense": fits.dense_fits,
    "hard": fits.hard_fits,
    "separated": fits.separated_fits,
    "lasso": fits.lasso_fits,
    "paths": fits.paths,
    "softmax-paths": fits.softmax_paths,
    "validation": validation.cross_validated_penalties,
    "sparse": fits.sparse_fits,
    "kernels": others.kernel_fits,
    "solvers": named_solvers.each_solver,
    "summary": others.summaries,
    "formulas": formulas.analyses,
    "metrics": scoring.curves,
    "classes": scoring.many_classes,
    "calibration": scoring.calibration,
    "smote": scoring.resampling,
    "one-row": others.one_row_predictions,
    "calls": others.everyday_calls,
}
LIBRARIES = ["numpy", "scipy", "scikit-learn", "glum", "skglm", "statsmodels"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default, all")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="fresh by default"
    )
    parser.add_argument("--publish", action="store_true", help="replace the results in the book")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"unknown group: {', '.join(unknown)}")
    if options.publish and (options.groups or fits.ADELIE_PYTHON not in os.environ):
        parser.error(f"the book shows one whole run: name no group, and set {fits.ADELIE_PYTHON}")

    print(f"Seed {options.seed}. Times are in ms: ours, then the fastest peer's.")
    comparisons = []
    for name in options.groups or GROUPS:
        start = perf_counter()
        for c in GROUPS[name](np.random.default_rng(options.seed)):
            comparisons.append(asdict(c))
            print(
                f"{c.work:20}{c.case:52}{1e3 * c.ours:9.2f}{1e3 * c.theirs:10.2f}{c.ratio:7.2f}× "
                f"{c.peer or 'none got there'}",
                flush=True,
            )
        print(f"({name} took {perf_counter() - start:.0f} s)")
    growth = [] if options.groups else others.growth(np.random.default_rng(options.seed))
    print(*growth, sep="\n")
    if options.publish:
        blas = next(pool for pool in threadpool_info() if "architecture" in pool)
        setting = {
            "seed": options.seed,
            "system": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
            # In quotes, the processor's name needs no translation.
            "BLAS": "{internal_api} {architecture!r}, {num_threads} threads".format_map(blas),
            "Python": platform.python_version(),
            **{library: version(library) for library in LIBRARIES},
        }
        results = {"setting": setting, "comparisons": comparisons, "growth": growth}
        text = json.dumps(results, indent=1, ensure_ascii=False) + "\n"
        speed.RESULTS.write_text(text, "utf-8")
        print(speed.overview())


if __name__ == "__main__":
    main()
