"""The Filler node: overwrite values, above all missing ones."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic

from workbench.data.fields import Field, Level, Storage, Value
from workbench.data.table import Table
from workbench.data.values import DAY, distinct, is_missing, label, loose_label, number_text, numbers, plain
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.libraries import pd
from workbench.nodes.preparation import AimedNode, Fitted, StepNode, no_field_chosen
from workbench.settings import Shown
from workbench.steps import sql
from workbench.steps.expressions import Expression, fields_named, for_field
from workbench.steps.kinds import Compute, Fill
from workbench.steps.step import Step, as_source, as_sources
from workbench.task import Task

_WHEN = (("missing", N_("Missing values")), ("condition", N_("On a condition")), ("always", N_("Always")))
_METHODS = (
    ("mean", N_("The mean")),
    ("median", N_("The median")),
    ("mode", N_("The most common value")),
    ("constant", N_("A constant")),
    ("expression", N_("An expression")),
)


class FillerNode(StepNode, AimedNode):
    key: ClassVar[str] = "filler"
    title: ClassVar[str] = N_("Filler")
    description: ClassVar[str] = N_("Fill in missing values, or replace those that meet a condition.")

    fields: Annotated[tuple[str, ...], Shown(editor="fields")] = pydantic.Field(
        (), title=N_("Fields"), description=N_("If none is chosen: every input that has missing values.")
    )
    when: Annotated[Literal["missing", "condition", "always"], Shown(choices=_WHEN)] = pydantic.Field(
        "missing", title=N_("Replace"), description=N_("Missing codes from a Type node count as missing.")
    )
    condition: Annotated[str, Shown(when=("when", ("condition",)), editor="expression")] = pydantic.Field(
        "", title=N_("Condition"), description=N_("@FIELD stands for each chosen field: @FIELD < 0")
    )
    method: Annotated[
        Literal["mean", "median", "mode", "constant", "expression"], Shown(choices=_METHODS)
    ] = pydantic.Field(
        "mean",
        title=N_("With"),
        description=N_(
            "Learnt from the training records. Categories get their most common value for a mean."
        ),
    )
    constant: Annotated[str, Shown(when=("method", ("constant",)))] = pydantic.Field(
        "", title=N_("Constant"), description=N_("A number, a text without quotes, or a date as 2024-12-31.")
    )
    expression: Annotated[str, Shown(when=("method", ("expression",)), editor="expression")] = pydantic.Field(
        "", title=N_("Expression"), description=N_("@FIELD stands for each chosen field: trim(@FIELD)")
    )

    def relies_on(self) -> list[str]:
        condition = self.condition if self.when == "condition" else ""
        expression = self.expression if self.method == "expression" else ""
        return [*self.fields, *fields_named(condition, expression)]

    def fitted(self, table: Table, task: Task) -> Fitted:
        if not self.fields and self.when != "missing":
            raise no_field_chosen()
        fields = [table.schema[name] for name in self.fields] or [
            field
            for field in self.inputs_in(table.schema)
            if is_missing(table.frame[field.name], field).any()
        ]
        steps, notes, training = [], [], table.learning_rows()
        for field in fields:
            task.check()
            if step := self._step(field, table, training, task):
                steps.append(step)
                notes.append(step.summary())
            else:
                message = _("“{name}” has no values in the training records, and is left as it is.")
                notes.append(message.format(name=field.name))
        return Fitted(steps, notes or [_("No input has missing values.")], learns=self._learns)

    @property
    def _learns(self) -> bool:
        return self.method not in ("constant", "expression")

    def _step(self, field: Field, table: Table, training: np.ndarray, task: Task) -> Step | None:
        name = sql.quoted(field.name)
        condition = for_field(self.condition, field.name) if self.when == "condition" else f"{name} IS NULL"
        if self.when == "condition":
            # The values that are to go, such as -1 or 999, must not pull the mean.
            training = training & ~Expression.over(condition, table.schema).holds(table.frame, task)
        if self.method == "expression":
            new = for_field(self.expression, field.name)
            Expression.over(new, table.schema)
        else:
            value = (
                self._learnt(table.frame[field.name], field, training) if self._learns else self._given(field)
            )
            if value is None:
                return None
            if self.when == "missing":
                return Fill(name=field.name, sources=(as_source(field),), value=value, learnt=self._learns)
            new = sql.value_of(value, field)
        if self.when != "always":
            # A line break ends any comment in the user's text.
            new = f"CAST({new}\n AS VARCHAR)" if field.storage is Storage.TEXT else new
            new = f"CASE WHEN {condition}\n THEN {new}\n ELSE {name} END"
        sources = as_sources(Expression.over(new, table.schema).fields)
        return Compute(name=field.name, sources=sources, expression=new, learnt=self._learns)

    def _given(self, field: Field) -> Value:
        if not self.constant.strip():
            raise WorkbenchError(_("The constant is empty. Open this node and give one."))
        if field.storage is Storage.TEXT:
            return self.constant
        text = self.constant.strip()
        if field.storage is Storage.BOOLEAN:
            text = loose_label(text)
        try:
            number = float(numbers(pd.Series([text]), field.model_copy(update={"missing_codes": ()}))[0])
        except WorkbenchError:
            number = np.nan
        if not np.isfinite(number):
            message = _("“{value}” does not fit the field “{name}”. Give a value of the field's own kind.")
            raise WorkbenchError(message.format(value=self.constant, name=field.name))
        return bool(number) if field.storage is Storage.BOOLEAN else _as_value(number, field)

    def _learnt(self, column: pd.Series, field: Field, training: np.ndarray) -> Value | None:
        if field.level is Level.CONTINUOUS and self.method != "mode":
            values = numbers(column, field)
            values = values[training & np.isfinite(values)]
            if not len(values):
                return None
            return _as_value(float(values.mean() if self.method == "mean" else np.median(values)), field)
        codes, found = distinct(column)
        counts = np.bincount(codes[training & ~is_missing(column, field)], minlength=len(found))
        if not counts.any():
            return None
        if self.method == "median" and field.level is Level.ORDINAL:
            by_label = {label(value): count for value, count in zip(found, counts, strict=True)}
            reached = np.cumsum([by_label.get(label(value), 0) for value in field.values])
            return field.values[int(np.searchsorted(reached, reached[-1] / 2))]
        return min((plain(found[at]) for at in np.flatnonzero(counts == counts.max())), key=label)


def _as_value(number: float, field: Field) -> Value:
    if field.storage is Storage.DATE:
        number = round(number / DAY) * DAY
    return number_text(number, field) if field.is_date else plain(number)
