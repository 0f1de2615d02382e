"""The published benchmark results, which `python -m benchmarks --publish` writes."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

RESULTS = Path(__file__).parent / "speed.json"


def results() -> dict[str, Any]:
    """The whole run: its ``setting``, ``comparisons`` and ``growth``."""
    return json.loads(RESULTS.read_text(encoding="utf-8"))


def comparisons() -> pd.DataFrame:
    """One row for each case. ``ratio`` is the fastest peer's time divided by ours."""
    table = pd.DataFrame(results()["comparisons"])
    return table.assign(ratio=table["theirs"] / table["ours"])


def overview() -> pd.DataFrame:
    """For each kind of work: the geometric mean and range of the ratios, and the cases won.

    A figure that rests on a peer that was abandoned is a lower bound.
    """

    def figure(ratio: float, peers: pd.Series) -> str:
        return f"{'>' if peers.isna().any() else ''}{ratio:{'.1f' if ratio >= 1 else '#.2g'}}"

    rows = {}
    for work, unsorted in comparisons().groupby("work", sort=False):
        cases = unsorted.sort_values("ratio")
        ratios, peers = cases["ratio"], cases["peer"]
        rows[work] = {
            "mean": figure(np.exp(np.log(ratios).mean()), peers),
            "worst": figure(ratios.min(), peers.head(1)),
            "best": figure(ratios.max(), peers.tail(1)),
            "ours faster in": f"{(ratios > 1).sum()} of {len(cases)}",
        }
    return pd.DataFrame.from_dict(rows, orient="index").astype(str)


def details(work: str) -> pd.DataFrame:
    """Every case of one kind of work, laid out for reading."""
    cases = comparisons().set_index("case").rename_axis(None).query("work == @work")
    bound = cases["peer"].isna().map({True: ">", False: ""})
    # Short names keep the table within the width of a printed page.
    peer = cases["peer"].fillna("none got there").str.replace("scikit-learn", "sklearn")
    return pd.DataFrame(
        {
            "our ms": (1e3 * cases["ours"]).map("{:,.2f}".format),
            "fastest peer": peer.str.replace("newton-cholesky", "cholesky"),
            "ratio": bound + cases["ratio"].map("{:.2f}".format),
        }
    ).rename_axis(columns=work)
