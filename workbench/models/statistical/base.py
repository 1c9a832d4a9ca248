"""What these learners share: from a table to encoded records, and from a model's outputs to predictions."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pydantic

from workbench.data.fields import Field
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.induction.tree import Floats
from workbench.language import N_, _
from workbench.libraries import pd
from workbench.models.model import Learner, Model, Prediction
from workbench.models.statistical.arrays import require, sample_rows
from workbench.models.statistical.encoding import Coded, Encoding, Style, stretches
from workbench.models.training import Training
from workbench.steps.moments import mean_and_spread
from workbench.task import Task
from workbench.threads import interruptible

_NAMES_LISTED = 8
_BLOCK_COST = 2**22
_IMPORTANCE_COST = 1e8
_IMPORTANCE_ROWS = (30, 2000)


class StatisticalLearner(Learner):
    @abstractmethod
    def learn(self, training: Training, task: Task) -> Model: ...

    def fit(self, table: Table, task: Task) -> Model:
        if table.target.is_categorical and not self.predicts_classes:
            message = _(
                "{learner} predicts numbers, but the target “{name}” holds classes. "
                "Use Logistic, or make it continuous in a Type node."
            )
            raise WorkbenchError(message.format(learner=_(self.title), name=table.target.name))
        model = interruptible(lambda: self.learn(Training.of(table, self), task), task)
        task.report(1)
        return model

    def common_parts(self, training: Training, notes: Iterable[str]) -> dict[str, Any]:
        return {
            "name": self.model_name or training.target.name,
            "learner": self.without_node(),
            "inputs": training.inputs,
            "target": training.target,
            "records": len(training.weights),
            "notes": (*training.notes, *notes),
        }


@dataclass(frozen=True, eq=False)
class Examples:
    """The training records, encoded."""

    training: Training
    encoding: Encoding
    coded: Coded
    outcomes: Any
    """Positions in `classes`, or numbers."""
    classes: tuple[int, ...]
    """Those of the target's values that training records have, by position."""

    def __len__(self) -> int:
        return len(self.coded)

    @cached_property
    def relative_weights(self) -> Floats:
        """With a mean of 1."""
        weights = self.training.weights / self.training.weights.max()
        return np.asarray(weights / weights.mean())

    def standardised(self) -> tuple[Any, float, float]:
        """The outcomes as a library is given them, and the mean and spread that turn numbers back."""
        if self.classes:
            return self.outcomes, 0.0, 1.0
        mean, spread = mean_and_spread(self.outcomes)
        return (self.outcomes - mean) / (spread or 1), mean, spread


class EncodedLearner(StatisticalLearner):
    style: ClassVar[Style] = "indicators"

    @classmethod
    @abstractmethod
    def model_type(cls) -> type[EncodedModel]: ...

    @abstractmethod
    def check_size(self, training: Training, encoding: Encoding, classes: int) -> None:
        """Refuse, before starting, what would take hours or all the memory."""

    @abstractmethod
    def estimate(self, examples: Examples, task: Task) -> dict[str, Any]:
        """What is particular to the learner's model, and any `notes`."""

    @property
    def bin_count(self) -> int:
        return 0

    def learn(self, training: Training, task: Task) -> EncodedModel:
        examples = self.examples(training, task.part(0, 0.1))
        estimated = self.estimate(examples, task.part(0.1, 0.95))
        notes = list(estimated.pop("notes", ()))
        codings = zip(training.inputs, examples.encoding.codings, strict=True)
        if constant := [field.name for field, coding in codings if not coding.is_used]:
            text = _("Left out, because all training records have the same value: {names}.")
            notes.insert(0, text.format(names=listed(constant)))
        model = self.model_type()(
            **self.common_parts(training, notes),
            encoding=examples.encoding,
            classes=examples.classes,
            **estimated,
        )
        return model.model_copy(update={"importance": _importance(model, examples.coded, task.part(0.95, 1))})

    def examples(self, training: Training, task: Task) -> Examples:
        frame, rows, inputs = training.table.frame, training.rows, training.inputs
        encoding = Encoding.learn(frame, rows, inputs, self.style, self.bin_count, task.part(0, 0.5))
        if not encoding.width:
            raise WorkbenchError(_("No input varies in the training records. Add records, or other inputs."))
        outcomes, classes = training.outcomes[rows], list[int]()
        if training.target.is_categorical:
            is_met = np.bincount(outcomes.astype(int)) > 0
            outcomes, classes = (np.cumsum(is_met) - 1)[outcomes.astype(int)], np.flatnonzero(is_met).tolist()
        self.check_size(training, encoding, len(classes))
        coded = encoding.read(frame, rows, inputs, task.part(0.5, 1))
        return Examples(training, encoding, coded, outcomes, tuple(classes))

    def too_wide(self, training: Training, encoding: Encoding, cure: str) -> WorkbenchError:
        message = _("The inputs make {count:,} columns, too many for {learner} with these records.")
        parts = [message.format(count=encoding.width, learner=_(self.title))]
        sizes = [len(coding.states) for coding in encoding.codings]
        if max(sizes) > 20:
            message = _("“{name}” alone has {count:,} categories.")
            parts.append(message.format(name=training.inputs[int(np.argmax(sizes))].name, count=max(sizes)))
        return WorkbenchError(" ".join([*parts, cure]))


class EncodedModel(Model):
    encoding: Encoding
    classes: tuple[int, ...] = ()
    """Those of the target's values that it can predict, by position."""

    @abstractmethod
    def outputs(self, coded: Coded) -> Floats:
        """For each record, the probability of each of `classes`, or one number."""

    @abstractmethod
    def check(self) -> None:
        """Raise `ValueError` unless its own arrays fit together."""

    @property
    def cost(self) -> int:
        """Roughly, the steps that scoring one record takes."""
        return self.encoding.width + 10 * len(self.classes)

    @pydantic.model_validator(mode="after")
    def _safe_to_score(self) -> Self:
        self.encoding.check(self.inputs)
        known = set(self.classes) & set(range(len(self.target.values)))
        require(
            len(known) == len(self.classes) > 1 if self.target.is_categorical else not self.classes,
            N_("its classes do not match"),
        )
        self.check()
        return self

    def __eq__(self, other: object) -> bool:
        """Arrays cannot be compared as they stand."""
        return self is other or (isinstance(other, type(self)) and self.model_dump() == other.model_dump())

    @property
    def used_fields(self) -> list[Field]:
        codings = zip(self.inputs, self.encoding.codings, strict=True)
        return [field for field, coding in codings if coding.is_used]

    def all_outputs(self, coded: Coded, task: Task) -> Floats:
        found = np.empty((len(coded), len(self.classes) or 1), order="F")
        for rows in stretches(len(coded), min(max(_BLOCK_COST // self.cost, 64), 8192), task):
            found[rows] = self.outputs(coded[rows])
        return found

    def predict(self, frame: pd.DataFrame, task: Task, probabilities: bool = False) -> Prediction:
        if absent := [field.name for field in self.used_fields if field.name not in frame.columns]:
            raise self.lacking(absent)
        coded = self.encoding.read(frame, slice(None), self.inputs, task.part(0, 0.3))
        outputs = self.all_outputs(coded, task.part(0.3, 1))
        if not self.classes:
            return Prediction(outputs[:, 0])
        shares = None
        if probabilities:
            shares = np.zeros((len(frame), len(self.target.values)))
            shares[:, list(self.classes)] = outputs
        best = np.array(self.classes, np.int32)[outputs.argmax(axis=1)]
        return Prediction(best, outputs.max(axis=1), shares)


def listed(names: Iterable[str]) -> str:
    quoted = [f"“{name}”" for name in dict.fromkeys(names)]
    if len(quoted) <= _NAMES_LISTED:
        return ", ".join(quoted)
    text = _("{names} and {count:,} more")
    return text.format(names=", ".join(quoted[:_NAMES_LISTED]), count=len(quoted) - _NAMES_LISTED)


def _importance(model: EncodedModel, coded: Coded, task: Task) -> dict[str, float]:
    """How far the outputs move, on average, when a field's values are swapped between records."""
    encoding = model.encoding
    used = sorted({*encoding.scaled, *encoding.stated})
    count = int(np.clip(_IMPORTANCE_COST / (len(used) * model.cost), *_IMPORTANCE_ROWS))
    random = np.random.default_rng(0)
    sample = coded[random.permutation(sample_rows(len(coded), count))]
    usual, moves = model.all_outputs(sample, task.part(0, 0)), np.zeros(len(model.inputs))
    slots = [
        (cells, {field: slot for slot, field in enumerate(fields)})
        for cells, fields in ((sample.numbers, encoding.scaled), (sample.states, encoding.stated))
    ]
    for done, field in enumerate(used):
        columns = [cells[:, slot_of[field]] for cells, slot_of in slots if field in slot_of]
        for column in columns:
            column[:] = np.roll(column, 1)
        step = task.part(done / len(used), (done + 1) / len(used))
        moves[field] = np.abs(model.all_outputs(sample, step) - usual).mean()
        for column in columns:
            column[:] = np.roll(column, -1)
    ranked = [index for index in np.argsort(-moves, kind="stable") if moves[index] > 1e-9 * moves.max()]
    return {model.inputs[index].name: float(moves[index] / moves.sum()) for index in ranked}
