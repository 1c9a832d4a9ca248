"""What every learner and every model can do."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import count
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field, Level, Role, Schema, Scored, Storage
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.libraries import pd
from workbench.remarks import Remark
from workbench.settings import Frozen, Settings, Shown
from workbench.steps import recipe
from workbench.steps.kinds import AnyStep
from workbench.steps.witnesses import Witnesses
from workbench.task import Task


@dataclass(frozen=True)
class Prediction:
    values: NDArray[np.int32] | NDArray[np.float64]
    """For each row, a position in the target's `values`, or the predicted number."""
    confidence: NDArray[np.float64] | None = None
    probabilities: NDArray[np.float64] | None = None
    """probabilities[row, class], if asked for; each row sums to 1."""


class Learner(Settings):
    """A learner is its settings. Nodes inherit them."""

    key: ClassVar[str]
    """Its name on the command line and in files."""
    title: ClassVar[str]
    description: ClassVar[str]
    predicts_classes: ClassVar[bool] = True
    predicts_numbers: ClassVar[bool] = False
    prefix: ClassVar[str]
    """The letter in the names of scored fields: C gives `$C-` and `$CC-`."""

    model_name: str = pydantic.Field(
        "",
        title=N_("Model name"),
        description=N_("Names the model and its fields. Empty: the target's name."),
    )
    weight_field: Annotated[str | None, Shown(editor="number_field")] = pydantic.Field(
        None, title=N_("Weight field"), description=N_("How much each record counts. Zero leaves it out.")
    )

    @abstractmethod
    def fit(self, table: Table, task: Task) -> Model:
        """Learn the table's target from its inputs, on its training rows alone."""

    @classmethod
    @abstractmethod
    def model_type(cls) -> type[Model]: ...

    @property
    def requested_folds(self) -> int:
        """The folds of the cross-validated estimate that the user asked for; 0 if none."""
        return 0

    def without_node(self) -> Self:
        """These settings alone, if a node has inherited them."""
        learner: type[Self] = next(kind for kind in type(self).__mro__ if "key" in vars(kind))
        if learner is type(self):
            return self
        return learner(**{name: getattr(self, name) for name in learner.model_fields})


class Estimate(Frozen):
    """Cross-validated accuracy, or root mean squared error for a continuous target."""

    mean: float
    standard_error: float
    folds: int


class Model(Frozen):
    """Holds no records, and survives JSON."""

    name: str
    learner: pydantic.SerializeAsAny[Learner]
    inputs: tuple[Field, ...]
    target: Field
    records: int
    """How many records it learnt from."""
    notes: tuple[Remark, ...] = ()
    """What the user should know about the fit, such as how many records were left out and why."""
    importance: dict[str, float] = pydantic.Field(default_factory=dict)
    """Of each input that matters, greatest first, summing to 1."""
    estimate: Estimate | None = None
    training_digest: str = ""
    """Lets a nugget recognise the very records that it learnt from."""
    witnesses: Witnesses | None = None
    """Let it recognise some of them among others."""
    steps: tuple[AnyStep, ...] = ()
    """The fitted steps that make its inputs and its target from raw records, in order."""
    after_learning: bool = False
    """Whether something before it learnt from the records, or balanced them."""

    @abstractmethod
    def predict(self, frame: pd.DataFrame, task: Task, probabilities: bool = False) -> Prediction:
        """Finds its inputs, already prepared, by name; other columns do not matter."""

    @property
    def used_fields(self) -> list[Field]:
        """The inputs that scoring needs."""
        return list(self.inputs)

    @property
    def scoring_steps(self) -> tuple[AnyStep, ...]:
        """The steps that scoring needs."""
        return recipe.needed(self.steps, (field.name for field in self.used_fields))

    def with_recipe(self, table: Table) -> Self:
        """The model, carrying the steps that made the table that it was fitted on."""
        steps = recipe.needed(recipe.steps_of(table), (field.name for field in (*self.inputs, self.target)))
        return self.model_copy(update={"steps": steps, "after_learning": table.making is not None})

    def prepared(self, table: Table, task: Task) -> Table:
        """The table after those of the model's steps that it has not been through."""
        if not self.steps:
            return table
        ready = recipe.prepared(
            table, self.steps, [field.name for field in (*self.inputs, self.target)], task
        )
        if unmade := [field.name for field in self.used_fields if field.name not in ready.schema]:
            raise self.lacking(
                [name for name in recipe.raw_names(self.steps, unmade) if name not in table.schema]
            )
        return ready

    def lacking(self, names: list[str]) -> WorkbenchError:
        message = _(
            "The model “{model}” needs fields that the data lacks: {names}. Add them, or restore their names."
        )
        return WorkbenchError(message.format(model=self.name, names=", ".join(names)))

    @property
    @abstractmethod
    def size(self) -> int:
        """Leaves or rules, counted as the reference program does."""

    @abstractmethod
    def summary(self) -> str:
        """A few words, such as "C5.0 tree, 7 leaves"."""

    @cached_property
    def fingerprint(self) -> str:
        return sha256(self.model_dump_json().encode()).hexdigest()

    def score(self, table: Table, task: Task) -> Table:
        """The table with the prediction added, and its confidence if the target is a class."""
        prediction = self.predict(self.prepared(table, task).frame, task)
        predicted, *confidence = scored_fields(self.learner.prefix, self.name, self.target, table.schema)
        if not confidence:
            return table.with_column(predicted, prediction.values)
        categories: pd.Index[Any] = pd.Index(self.target.values)
        classes = pd.Categorical.from_codes(np.asarray(prediction.values, np.int32), categories)
        return table.with_column(predicted, classes).with_column(confidence[0], prediction.confidence)


def scored_fields(prefix: str, model: str, target: Field, present: Schema) -> list[Field]:
    """The fields that scoring adds, prediction first, numbered if their names are taken."""
    for number in count():
        names = [f"${letters}{number or ''}-{model}" for letters in (prefix, prefix + "C")]
        if not any(name in present for name in names):
            break
    predicted = Field(
        name=names[0],
        storage=target.storage if target.is_categorical else Storage.REAL,
        level=target.level,
        role=Role.NONE,
        values=target.values if target.is_categorical else (),
        scored=Scored(kind="prediction", model=model, target=target.name),
    )
    confidence = Field(
        name=names[1],
        storage=Storage.REAL,
        level=Level.CONTINUOUS,
        role=Role.NONE,
        scored=Scored(kind="confidence", model=model, target=target.name),
    )
    return [predicted, confidence] if target.is_categorical else [predicted]
