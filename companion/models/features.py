"""Turn the X that a user passes into a matrix of numbers, or name the column that is wrong."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from companion.mathematics.arrays import Array
from companion.solvers.design import Design, Matrix, design_for
from companion.solvers.threads import share_out


def read_features(X: Any) -> Matrix:
    """X as a matrix of finite float64 numbers."""
    features = as_matrix(X)
    require_finite(features, X)
    return features


def as_matrix(X: Any) -> Matrix:
    """X as a matrix of float64 numbers, which may not be finite."""
    if _is_plain_table(X):  # check_array would take longer than a small fit does
        return X.astype(float, copy=False) if type(X) is np.ndarray else X.to_numpy(float)
    _refuse_text(X)
    return check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite=False, input_name="X")


def require_finite(features: Matrix, X: Any) -> None:
    """Refuse NaN and infinity in the matrix made from X, and name their columns."""
    # They spread to a column's sum, and a matrix product is the quickest way to sum.
    with np.errstate(all="ignore"):
        sums = share_out(_column_sums, design_for(features).slabs())
    unusable = np.flatnonzero(~np.isfinite(sums))
    if len(unusable):
        names = column_names(getattr(X, "columns", None), features.shape[1])
        values = sparse.csr_array(features[:, unusable]).data
        cause = "missing values (NaN)" if np.isnan(values).any() else "infinity or huge values"
        raise ValueError(
            f"X holds {cause} in column {quote([names[j] for j in unusable])}. "
            "Drop those rows, or fill in the values."
        )


def is_copy(features: Matrix, X: Any) -> bool:
    """Whether converting X surely made a new array. If in doubt, it is the user's."""
    if isinstance(X, pd.DataFrame) and _is_plain_table(X):
        X = X.iloc[:, 0].to_numpy()
    if not (isinstance(X, np.ndarray) and isinstance(features, np.ndarray)):
        return False
    return features.flags.writeable and not np.may_share_memory(X, features)


def column_names(columns: Any, d: int) -> list[str]:
    """A DataFrame's own names, or else x0, x1, …"""
    return [f"x{j}" for j in range(d)] if columns is None else [str(name) for name in columns]


def quote(names: list[str], most: int = 8) -> str:
    """Names for a message: 'a', 'b' and 3 more."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def _is_plain_table(X: Any) -> bool:
    """Whether X is an array or a DataFrame that has rows and columns of NumPy's real numbers."""
    if type(X) is np.ndarray:
        dtypes = {X.dtype}
    elif isinstance(X, pd.DataFrame) and X.columns.is_unique:
        dtypes = set(X.dtypes.to_numpy())
    else:
        return False
    is_real = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)
    return is_real and X.ndim == 2 and X.size > 0


def _column_sums(slab: tuple[slice, Design]) -> Array:
    design = slab[1]
    with np.errstate(all="ignore"):
        return design.product(np.ones(design.X.shape[0]), design.X)


def _refuse_text(X: Any) -> None:
    """Name the first column that holds text or dates. NumPy would name only the value."""
    if isinstance(X, pd.DataFrame):
        columns = [(str(name), values) for name, values in X.items()]
    elif not sparse.issparse(X) and (table := np.asarray(X)).ndim == 2:
        columns = [(f"x{j}", values) for j, values in enumerate(table.T)]
    else:
        return
    for name, values in columns:
        if values.dtype.kind in "mM":
            raise ValueError(f"Column {name!r} holds dates or times. Turn them into numbers.")
        if values.dtype.kind in "OUST":
            try:
                np.asarray(values[~pd.isna(values)], dtype=float)
            except ValueError as error:
                raise ValueError(
                    f"Column {name!r} holds text, but X must be numbers ({error}). "
                    "Turn categories into 0/1 columns, for example with pandas.get_dummies."
                ) from None
            if pd.isna(values).any():
                raise ValueError(f"X holds missing values (NaN) in column {name!r}.")
