"""What the three estimators share: from scores to probabilities and classes."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from companion.mathematics.arrays import Array
from companion.mathematics.links import log_sigmoid, log_softmax, softmax
from companion.models.features import as_matrix, require_finite
from companion.solvers.design import Matrix

ROWS_AT_A_TIME = 2**13  # few enough for the steps of a softmax to stay in the cache


class Classifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose predictions all follow from its scores."""

    classes_: Array

    def decision_function(self, X: Any) -> Array:
        """The scores z: n of them for two classes (the log-odds of the later one), else n × K."""
        check_is_fitted(self, "classes_")
        features = as_matrix(X)
        if not self._scores_show_every_value():
            require_finite(features, X)
        validate_data(self, X, skip_check_array=True, reset=False)
        # scikit-learn compares only the names that are text, not those such as years.
        if self._columns and hasattr(X, "columns") and list(X.columns) != self._columns:
            raise ValueError(f"X must have the columns seen in fit, in order: {self._columns}.")
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self._scores(features)
        if not np.isfinite(scores).all():
            require_finite(features, X)
            raise ValueError("X holds values so large that the scores overflow to infinity.")
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        """The class with the highest score. For two classes: the later one where z > 0."""
        z = self.decision_function(X)
        return self.classes_[(z > 0).astype(np.intp) if z.ndim == 1 else z.argmax(axis=1)]

    def predict_proba(self, X: Any) -> Array:
        """Probabilities, with one column for each of ``classes_``. Each row sums to 1."""
        z = self.decision_function(X)
        probabilities = np.empty((len(z), len(self.classes_)), order="F")
        for start in range(0, len(z), ROWS_AT_A_TIME):
            part = z[start : start + ROWS_AT_A_TIME]
            # The sigmoid is the softmax of the scores (0, z).
            scores = np.array([0 * part, part]).T if z.ndim == 1 else self._log_shares(part)
            probabilities[start : start + ROWS_AT_A_TIME] = softmax(scores)
        return probabilities

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithms of `predict_proba`, exact even where a probability rounds to 0."""
        z = self.decision_function(X)
        return log_sigmoid([-z, z]).T if z.ndim == 1 else log_softmax(self._log_shares(z))

    def _scores(self, X: Matrix) -> Array:
        """The n × 1 or n × K scores of checked rows."""
        raise NotImplementedError

    def _scores_show_every_value(self) -> bool:
        """Whether any NaN or infinity in X must reach the scores. Then X is read only once."""
        return False

    def _log_shares(self, scores: Array) -> Array:
        """For three or more classes: the log-probabilities, up to a constant in each row."""
        return scores

    def _remember(self, X: Any, classes: Array) -> None:
        """Record the columns and classes of a fit that has succeeded."""
        if type(X) is np.ndarray:  # validate_data would add a tenth to the time of a small fit
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            validate_data(self, X, y=classes, skip_check_array=True, reset=True)
        self._columns: list[Any] = list(getattr(X, "columns", []))
        self.classes_ = classes
