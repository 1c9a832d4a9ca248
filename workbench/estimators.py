"""The tree learners as scikit-learn estimators: a thin face over the same models."""

from collections import Counter
from collections.abc import Mapping
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from workbench.data.fields import Field, Level, Role, Schema
from workbench.data.partition import DEFAULT_SEED
from workbench.data.profile import field_of_numbers, measure, occurring
from workbench.data.table import Table
from workbench.data.values import distinct, plain, positions
from workbench.errors import WorkbenchError
from workbench.export.text import model_text, rules_text
from workbench.language import _
from workbench.models.c45 import C45, ID3
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.chaid import CHAID
from workbench.models.model import Prediction
from workbench.models.quest import QUEST
from workbench.models.storage import save_model
from workbench.models.tree_learner import TreeLearner
from workbench.task import Task

CostMap = Mapping[tuple[Any, Any], float]


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """Each parameter is the setting of the same name; the node reference describes them."""

    _learner: ClassVar[type[TreeLearner]]

    def fit(self, X: ArrayLike | pd.DataFrame, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        frame = _as_frame(X, self)
        validate_data(
            self,
            frame if isinstance(X, pd.DataFrame) else np.empty((0, frame.shape[1])),
            y,
            skip_check_array=True,
        )
        names, dtypes, settings = _field_names(X, frame), frame.dtypes.tolist(), self._settings()
        if len(set(names)) < len(names):
            message = _("Two columns are named “{name}”. Rename one.")
            raise WorkbenchError(message.format(name=Counter(names).most_common(1)[0][0]))
        added = [_as_column(y, _unused(str(getattr(y, "name", None) or "y"), names), frame)]
        fields = [self._target_field(added[0]).model_copy(update={"role": Role.TARGET})]
        if sample_weight is not None:
            if np.ndim(np.asarray(sample_weight)) != 1:
                raise WorkbenchError(_("sample_weight must hold one number for each record."))
            added.append(_as_column(sample_weight, _unused(f"{fields[0].name} weight", names), frame))
            fields.append(measure(added[1], Level.CONTINUOUS).model_copy(update={"role": Role.NONE}))
            settings["weight_field"] = fields[1].name
        parts: list[Any] = [frame.reset_index(drop=True), *added]
        frame = pd.concat(parts, axis="columns", ignore_index=True)
        frame.columns = pd.Index([*names, *(field.name for field in fields)], dtype="object")
        for position, dtype in enumerate(dtypes):
            if dtype.kind == "O" and dtype != "category":
                frame.isetitem(position, _coded_if_text(frame[names[position]]))
        inputs = [
            field_of_numbers(name, dtype) or measure(frame[name])
            for name, dtype in zip(names, dtypes, strict=True)
        ]
        self.model_ = self._learner.checked(**settings).fit(Table(Schema(inputs + fields), frame), Task())
        self.size_ = self.model_.size
        self.feature_importances_ = np.array(
            [self.model_.importance.get(field.name, 0.0) for field in self.model_.inputs]
        )
        return self

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.model` file, for the window and the command line."""
        check_is_fitted(self)
        save_model(self.model_, path)

    def rules(self) -> str:
        """The rule set, or one rule for each leaf, as text."""
        check_is_fitted(self)
        return rules_text(self.model_)

    def __str__(self) -> str:
        return model_text(self.model_) if hasattr(self, "model_") else repr(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _target_field(self, target: pd.Series) -> Field:
        return measure(target, Level.CONTINUOUS)

    def _settings(self) -> dict[str, Any]:
        settings = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
        }
        if settings.get("max_depth", 0) is None:
            settings["max_depth"] = 0
        if isinstance(costs := settings.get("costs", ()) or (), Mapping):
            if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in costs):
                raise WorkbenchError(_("Give costs as {(actual, predicted): cost}."))
            costs = [
                {"actual": plain(pair[0]), "predicted": plain(pair[1]), "cost": cost}
                for pair, cost in costs.items()
            ]
        if isinstance(priors := settings.get("priors"), Mapping):
            settings["priors"] = "custom"
            settings["custom_priors"] = [
                {"value": plain(value), "prior": prior} for value, prior in priors.items()
            ]
        return settings | ({"costs": costs} if "costs" in settings else {})

    def _predict(self, X: ArrayLike | pd.DataFrame, probabilities: bool = False) -> Prediction:
        check_is_fitted(self)
        frame, names = _as_frame(X, self), [field.name for field in self.model_.inputs]
        if isinstance(X, pd.DataFrame) and (
            hasattr(self, "feature_names_in_") or set(names) <= set(map(str, X.columns))
        ):
            frame = frame.set_axis(_field_names(X, frame), axis="columns")
            if absent := [name for name in names if name not in frame.columns]:
                raise WorkbenchError(
                    _("These input columns are missing: {names}.").format(names=", ".join(absent))
                )
        elif frame.shape[1] == len(names):
            frame = frame.set_axis(names, axis="columns")
        else:
            message = _("X has {given} features, but {estimator} is expecting {wanted} features as input.")
            raise WorkbenchError(
                message.format(given=frame.shape[1], estimator=type(self).__name__, wanted=len(names))
            )
        return self.model_.predict(frame, Task(), probabilities)


class _TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    def predict(self, X: ArrayLike | pd.DataFrame) -> NDArray[Any]:
        values = self._predict(X).values
        return np.asarray(self._labels[np.asarray(values, np.intp)])

    def predict_proba(self, X: ArrayLike | pd.DataFrame) -> NDArray[np.float64]:
        """A column for each of `classes_`."""
        probabilities = self._predict(X, probabilities=True).probabilities
        assert probabilities is not None
        return probabilities[:, positions(list(self.classes_), self.model_.target.values)]

    def _target_field(self, target: pd.Series) -> Field:
        is_category_type = isinstance(target.dtype, pd.CategoricalDtype)
        field = measure(target, None if is_category_type else Level.NOMINAL)
        codes, found = distinct(target)
        labels = np.array(found, object if any(isinstance(value, str) for value in found) else None)
        if labels.dtype.kind == "f" and not is_category_type:
            check_classification_targets(labels)
        places = positions(found, field.values)
        self._labels = np.empty(len(field.values), labels.dtype)
        self._labels[places] = labels
        # Sorted, and only those that occur, as scikit-learn's metrics expect.
        present = set(places[occurring(codes, len(found))].tolist())
        self.classes_ = self._labels[
            sorted(present, key=lambda place: (isinstance(field.values[place], str), field.values[place]))
        ]
        return field


class _TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    def predict(self, X: ArrayLike | pd.DataFrame) -> NDArray[Any]:
        return self._predict(X).values


def _as_frame(X: ArrayLike | pd.DataFrame, estimator: _TreeEstimator) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    cells = np.array(X, object) if isinstance(X, list) else X  # so that numbers beside text stay numbers
    return pd.DataFrame(
        check_array(cells, dtype=None, ensure_all_finite=False, estimator=estimator), copy=False
    ).infer_objects()


def _coded_if_text(column: pd.Series) -> Any:
    """So that its strings are hashed once, and not for measuring and again for learning."""
    if pd.api.types.infer_dtype(column, skipna=True) != "string":
        return column
    return pd.Categorical.from_codes(*pd.factorize(column, sort=True), validate=False)


def _field_names(X: ArrayLike | pd.DataFrame, frame: pd.DataFrame) -> list[str]:
    return [str(name) if isinstance(X, pd.DataFrame) else f"x{name}" for name in frame.columns.tolist()]


def _as_column(values: ArrayLike, name: str, frame: pd.DataFrame) -> pd.Series:
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.Categorical):
        values = column_or_1d(np.array(values, object) if isinstance(values, list) else values, warn=True)
    column = pd.Series(values, name=name).reset_index(drop=True).infer_objects()
    check_consistent_length(frame, column)
    return column


def _unused(name: str, names: list[str]) -> str:
    while name in names:
        name += "_"
    return name


class C50Classifier(_TreeClassifier):
    """C5.0 trees, rule sets and boosting. `costs` maps (actual, predicted) to a cost."""

    _learner = C50

    def __init__(
        self,
        output: str = "tree",
        group_symbolics: bool = False,
        trials: int = 1,
        pruning_severity: float = 75,
        min_records: int = 2,
        global_pruning: bool = True,
        winnow: bool = False,
        costs: CostMap | None = None,
    ) -> None:
        _keep(locals())


class CARTClassifier(_TreeClassifier):
    """C&RT for classes. An int limit is a count, a float a share; `priors` may map classes to priors."""

    _learner = CART

    def __init__(
        self,
        max_depth: int | None = 5,
        min_parent: float = 0.02,
        min_child: float = 0.01,
        cp: float = 0.0,
        surrogates: int = 5,
        pruning: str = "cost_complexity",
        folds: int = 10,
        validation: str = "cross_validation",
        held_out_share: float = 0.3,
        standard_errors: float = 0.0,
        max_leaves: int = 0,
        seed: int = DEFAULT_SEED,
        min_impurity_change: float = 0.0,
        impurity: str = "gini",
        priors: str | Mapping[Any, float] = "data",
        costs: CostMap | None = None,
    ) -> None:
        _keep(locals())


class CARTRegressor(_TreeRegressor):
    """C&RT for numbers. An int limit is a count, a float a share."""

    _learner = CART

    def __init__(
        self,
        max_depth: int | None = 5,
        min_parent: float = 0.02,
        min_child: float = 0.01,
        cp: float = 0.0,
        surrogates: int = 5,
        pruning: str = "cost_complexity",
        folds: int = 10,
        validation: str = "cross_validation",
        held_out_share: float = 0.3,
        standard_errors: float = 0.0,
        max_leaves: int = 0,
        seed: int = DEFAULT_SEED,
        min_impurity_change: float = 0.0,
    ) -> None:
        _keep(locals())


class C45Classifier(_TreeClassifier):
    """C4.5; by default the same trees as Weka's J48."""

    _learner = C45

    def __init__(
        self,
        min_records: int = 2,
        min_parent: int = 2,
        max_depth: int | None = 0,
        min_gain: float = 0.0,
        pruning: str = "error_based",
        confidence: float = 0.25,
        subtree_raising: bool = True,
        validation: str = "cross_validation",
        folds: int = 10,
        held_out_share: float = 0.3,
        standard_errors: float = 0.0,
        max_leaves: int = 0,
        seed: int = DEFAULT_SEED,
        cut_by: str = "gain",
        threshold: str = "data_value",
        threshold_charge: bool = True,
        binary_splits: bool = False,
    ) -> None:
        _keep(locals())


class ID3Classifier(_TreeClassifier):
    """ID3, for inputs that are all categories."""

    _learner = ID3

    def __init__(
        self,
        min_records: int = 1,
        min_parent: int = 2,
        max_depth: int | None = 0,
        min_gain: float = 0.0,
        pruning: str = "none",
        confidence: float = 0.25,
        subtree_raising: bool = True,
        validation: str = "cross_validation",
        folds: int = 10,
        held_out_share: float = 0.3,
        standard_errors: float = 0.0,
        max_leaves: int = 0,
        seed: int = DEFAULT_SEED,
    ) -> None:
        _keep(locals())


class CHAIDClassifier(_TreeClassifier):
    """CHAID, or with `method="exhaustive"` Exhaustive CHAID. An ordered categorical target is ordinal."""

    _learner = CHAID

    def __init__(
        self,
        max_depth: int | None = 5,
        min_parent: float = 0.02,
        min_child: float = 0.01,
        method: str = "chaid",
        alpha_split: float = 0.05,
        alpha_merge: float = 0.05,
        bonferroni: bool = True,
        resplit: bool = False,
        bins: int = 10,
        chi_square: str = "pearson",
        costs: CostMap | None = None,
    ) -> None:
        _keep(locals())


class CHAIDRegressor(_TreeRegressor):
    """CHAID for numbers. An int limit is a count, a float a share."""

    _learner = CHAID

    def __init__(
        self,
        max_depth: int | None = 5,
        min_parent: float = 0.02,
        min_child: float = 0.01,
        method: str = "chaid",
        alpha_split: float = 0.05,
        alpha_merge: float = 0.05,
        bonferroni: bool = True,
        resplit: bool = False,
        bins: int = 10,
    ) -> None:
        _keep(locals())


class QUESTClassifier(_TreeClassifier):
    """QUEST. All but `alpha` means what it does in `CARTClassifier`."""

    _learner = QUEST

    def __init__(
        self,
        max_depth: int | None = 20,
        min_parent: float = 0.02,
        min_child: float = 1,
        alpha: float = 0.05,
        cp: float = 0.0,
        surrogates: int = 5,
        pruning: str = "cost_complexity",
        folds: int = 10,
        validation: str = "cross_validation",
        held_out_share: float = 0.3,
        standard_errors: float = 0.0,
        seed: int = DEFAULT_SEED,
        priors: str | Mapping[Any, float] = "data",
        costs: CostMap | None = None,
    ) -> None:
        _keep(locals())


def _keep(arguments: dict[str, Any]) -> None:
    """scikit-learn wants each parameter stored untouched, under its own name."""
    vars(arguments["self"]).update({name: value for name, value in arguments.items() if name != "self"})
