"""`fit` as a scikit-learn estimator, over DataFrames with strings and blanks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from classbook.classify.labels import unused_name
from classbook.classify.metrics.measures import choose_classes
from classbook.classify.options import TrainOptions
from classbook.classify.train import fit
from classbook.errors import InputError, suggests_keywords
from classbook.reading.class_names import class_key
from classbook.reading.labels import R_BLANK, like_classes
from classbook.reading.tables import as_frame


@dataclass(eq=False, repr=False, kw_only=True)
class Classifier(ClassifierMixin, BaseEstimator, TrainOptions):
    """Each parameter is the keyword of `classbook.fit`. After `fit`, `model_` is the `Model`.

    `group`, `time` and `weight` name columns of X.
    """

    # scikit-learn expects `predict` to give the likeliest class, however rare another is.
    metric: str | None = "accuracy"
    scheduler: str | None = None
    columns: Mapping[str, str] | None = None
    missing: Sequence[str] = ()
    decimal: str | None = None
    date_order: str | None = None

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Rows and labels are matched by position. A blank label leaves its row unlabelled."""
        table = self._table(X, reset=True)
        settings: dict[str, Any] = self.get_params(deep=False)
        # NumPy would turn a NaN in a list of texts into the text "nan".
        has_blanks = isinstance(y, list | tuple) and np.any(pd.isna(list(y)))
        labels = column_or_1d(np.array(y, object) if has_blanks else y, warn=True)
        check_consistent_length(table, labels, sample_weight)
        known = labels[~pd.isna(labels) & (labels.astype(str) != "")]
        if known.dtype == object:  # Whole numbers are objects, when a None stands among them.
            known = pd.Series(known).infer_objects().to_numpy()
        check_classification_targets(known)
        self.classes_ = np.unique(known)
        if sample_weight is not None:
            if settings["weight"] is not None:
                raise InputError("Give the weights as a column or as sample_weight, not both.")
            settings["weight"] = unused_name("sample_weight", table)
            table[settings["weight"]] = column_or_1d(sample_weight, dtype=float)
        name = getattr(y, "name", None)
        name = name if isinstance(name, str) else None
        settings["columns"] = dict(settings["columns"] or {})
        texts = list(map(str, self.classes_))
        if R_BLANK in texts or len(set(map(class_key, texts))) < len(texts):
            # scikit-learn has a class for each spelling, where we would merge "Yes" with "yes",
            # and take "NA" for a blank.
            name = unused_name(name or "label", table)
            settings["columns"][name] = "category"
        column = pd.Series(labels, table.index, name=name)
        self.model_ = fit(table, column, **settings)
        return self

    def predict_proba(self, X: Any) -> NDArray:
        """Return the n x K probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        p = self.model_.predict_proba(self._table(X, reset=False)).to_numpy()
        return p @ self._class_mapping().T

    def predict(self, X: Any) -> NDArray:
        """Return each row's label: the most probable, unless the model has thresholds."""
        check_is_fitted(self)
        p = self.model_.predict_proba(self._table(X, reset=False)).to_numpy()
        labels = self.classes_[self._class_mapping().argmax(axis=0)]
        return labels[choose_classes(p, self.model_.thresholds)]

    def _class_mapping(self) -> NDArray:
        """Return a matrix of `classes_` x the model's classes, True where they are the same.

        The model lacks a class whose rows weigh 0. If several labels match one of the model's
        classes, the first gets it.
        """
        own = like_classes(self.classes_, self.model_.classes)
        same = own[:, None] == np.array(self.model_.classes, dtype=object)
        return same & (same.cumsum(axis=0) == 1)

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        is_texts = isinstance(X, pd.Series | list) and infer_dtype(X) == "string"
        has_names = hasattr(X, "columns")
        if is_texts or has_names:
            X = as_frame(X)
            X = X if reset else self._with_unused_columns(X)
        else:
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = pd.DataFrame(X).rename(columns=str)
        if reset:
            self._columns = list(table.columns)
        # Without the same names on both sides, columns go by position.
        is_named = has_names and set(table.columns) == set(self._columns)
        return table if reset or is_named else table.set_axis(self._columns, axis=1)

    def _with_unused_columns(self, X: pd.DataFrame) -> pd.DataFrame:
        """New rows need no weight or group, but scikit-learn wants the columns that `fit` had."""
        names = list(getattr(self, "feature_names_in_", ()))
        unused = {self.weight, self.group, self.time} - {*self.model_.schema.inputs}
        lacking = unused.intersection(names).difference(X.columns)
        return X.reindex(columns=names) if lacking and {*X, *lacking} == {*names} else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


Classifier.__init__ = suggests_keywords(Classifier.__init__)  # type: ignore[method-assign]
