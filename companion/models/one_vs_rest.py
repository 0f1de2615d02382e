"""One-vs-rest: K binary models, each of which tells one class from all the others."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags, get_tags

from companion.mathematics.arrays import Array
from companion.mathematics.links import log_sigmoid
from companion.models.classifier import Classifier
from companion.models.features import quote, read_features
from companion.models.inputs import read_labels
from companion.models.linear import LogisticRegression
from companion.models.separation import SeparationWarning
from companion.solvers.design import Matrix


class OneVsRest(Classifier):
    """Fit a copy of ``estimator`` for each class, and predict the class with the highest score.

    The K sigmoids need not sum to 1, so `predict_proba` divides them by their sum. Two classes
    need only one model.

    Parameters
    ----------
    estimator
        A `LogisticRegression` (the default) or a `KernelLogisticRegression`. If its
        ``class_weight`` is a dict, the keys are your labels. If it is "balanced", each class is
        balanced against its rest.

    Attributes
    ----------
    estimators_
        The fitted binary models, in the order of ``classes_``.
    coef_, intercept_
        Theirs, stacked, if they are linear.
    """

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the binary models. Each kind of warning is given once, and names the classes."""
        template, class_weight = clone(self._template()), None
        if not isinstance(template, Classifier) or isinstance(template, OneVsRest):
            raise TypeError(
                "estimator must be companion's LogisticRegression or KernelLogisticRegression."
            )
        if isinstance(template.class_weight, Mapping):
            class_weight = template.class_weight
            template.class_weight = {}  # applied here, but the model must know that it was
        labels = read_labels(X, read_features(X).shape[0], y, sample_weight, class_weight)
        estimators, troubles = [], []
        for k in range(len(labels.classes)) if len(labels.classes) > 2 else [1]:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                estimators.append(clone(template).fit(X, labels.codes == k, labels.weight))
            troubles += [(str(labels.classes[k]), warning) for warning in caught]
        self._remember(X, labels.classes)
        self.estimators_ = estimators
        warn_once_each(troubles)
        return self

    @property
    def coef_(self) -> Array:
        return np.concatenate([estimator.coef_ for estimator in self.estimators_])

    @property
    def intercept_(self) -> Array:
        return np.concatenate([estimator.intercept_ for estimator in self.estimators_])

    def _template(self) -> Any:
        return LogisticRegression() if self.estimator is None else self.estimator

    def _scores(self, X: Matrix) -> Array:
        return np.concatenate([estimator._scores(X).T for estimator in self.estimators_]).T

    def _log_shares(self, scores: Array) -> Array:
        # Far from the data every sigmoid can round to 0, but their logarithms still compare.
        return log_sigmoid(scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = get_tags(self._template()).input_tags.sparse
        return tags


def warn_once_each(troubles: list[tuple[str, warnings.WarningMessage]]) -> None:
    """Merge the binary models' warnings by kind. Separation, if there is any, is the only one."""
    kinds = list(dict.fromkeys(warning.category for _, warning in troubles))
    for kind in [SeparationWarning] if SeparationWarning in kinds else kinds:
        classes_by_message: dict[str, list[str]] = {}
        for label, warning in troubles:
            if warning.category is kind:
                classes_by_message.setdefault(str(warning.message), []).append(label)
        lines = [f"{quote(ks)} against the rest: {text}" for text, ks in classes_by_message.items()]
        warnings.warn("\n".join(lines), kind, stacklevel=3)
