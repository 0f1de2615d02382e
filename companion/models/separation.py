"""Separation: a direction in which every row's loss falls or stays level, for ever."""

from dataclasses import dataclass
from typing import Any

from companion.models.cores import own_threads
from companion.models.directions import Kind
from companion.models.features import quote
from companion.models.fitting import pose
from companion.models.inputs import read_data
from companion.models.optimum import Optimum, find_optimum


class SeparationWarning(UserWarning):
    """The classes can be separated, so the maximum-likelihood estimate does not exist."""


@dataclass(frozen=True)
class Separation:
    """The kind of separation, and columns that are enough to bring it about."""

    kind: Kind
    columns: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.kind == "none":
            return "No separation: the maximum-likelihood estimate exists."
        kind, rows = {
            "complete": ("complete separation", "every row"),
            "quasi": ("quasi-separation", "some rows, and does no harm on the rest"),
        }[self.kind]
        return (
            f"The data show {kind}: a rule on {quote(list(self.columns))} predicts the class "
            f"perfectly for {rows}. So no finite maximum-likelihood estimate exists, and the size "
            "of the coefficients means nothing. Use firth=True, or a LogisticRegression with a "
            "penalty such as l2=0.01."
        )


@own_threads()
def find_separation(X: Any, y: Any, sample_weight: Any = None) -> Separation:
    """Whether the classes are separated: ``.kind`` is "none", "quasi" or "complete".

    ``.columns`` names columns that separate them. Rows of weight 0 are left out.
    """
    data = read_data(X, y, sample_weight)
    return separation_of(find_optimum(*pose(data)), data.names)


def separation_of(optimum: Optimum, names: list[str]) -> Separation:
    return Separation(optimum.separation, tuple(names[j] for j in optimum.separating))
