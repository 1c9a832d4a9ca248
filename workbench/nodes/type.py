"""The Type node: each field's level, role, order of values and missing codes."""

import re
from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
import pydantic

from workbench.data.fields import Field, Level, Role, Schema, Value
from workbench.data.partition import PARTS, with_partition
from workbench.data.profile import as_target, in_order, measure
from workbench.data.table import Table
from workbench.data.values import category_codes, label
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.settings import Frozen, Shown
from workbench.steps.recipe import made_from, steps_of
from workbench.steps.refitting import partitioned
from workbench.steps.relevance import giveaways
from workbench.steps.step import made_from_target
from workbench.stream.node import Context, Node, Palette, Result
from workbench.task import Task

_MOST_CHOSEN_CATEGORIES = 10_000
_MOST_NAMED = 8
_PART_WORDS = (r"train|learn|训练|訓練|^1$", r"test|测试|測試|^2$", r"valid|验证|驗證|^3$")


class FieldEdit(Frozen):
    """What the user changed about one field. None leaves a property as it comes in."""

    name: str
    level: Level | None = None
    role: Role | None = None
    order: tuple[Value, ...] | None = None
    """Categories that are not listed follow those that are."""
    missing_codes: tuple[Value, ...] | None = None

    def applied(self, table: Table) -> Field:
        before = table.schema[self.name]
        role = self.role or before.role
        level = self.level or before.level
        if self.level is Level.TYPELESS:
            role = Role.NONE
        elif role is not Role.NONE and level is Level.TYPELESS:
            level = Level.NOMINAL
        field = self._measured(table, level)
        if self.order and field.is_categorical:
            field = in_order(field, self.order)
        if self.role is Role.TARGET and self.level is None:
            return as_target(field)
        return field.model_copy(update={"role": role, "reason": before.reason if role is Role.NONE else ""})

    def _measured(self, table: Table, level: Level) -> Field:
        before = table.schema[self.name]
        codes = before.missing_codes if self.missing_codes is None else self.missing_codes
        if (level, codes) == (before.level, before.missing_codes):
            return before
        if level is Level.TYPELESS:
            return before.model_copy(update={"level": level, "values": (), "missing_codes": codes})
        column = table.frame[self.name]
        if level is not Level.CONTINUOUS and (count := column.nunique()) > _MOST_CHOSEN_CATEGORIES:
            message = _(
                "“{name}” has {count:,} different values, too many to be categories. "
                "Leave it continuous, or give it the role None."
            )
            raise WorkbenchError(message.format(name=self.name, count=count))
        field = measure(column, level, codes).model_copy(update={"scored": before.scored})
        if level is Level.FLAG and len(field.values) > 2:
            if self.level is Level.FLAG:
                message = _("“{name}” has {count:,} values, and a flag has two. Make it nominal instead.")
                raise WorkbenchError(message.format(name=self.name, count=len(field.values)))
            field = field.model_copy(update={"level": Level.NOMINAL})
        return in_order(field, before.values) if field.is_categorical and before.is_categorical else field


class TypeNode(Node):
    key: ClassVar[str] = "type"
    title: ClassVar[str] = N_("Type")
    description: ClassVar[str] = N_("Choose the target, and each field's level, role and missing codes.")
    guide: ClassVar[str] = N_(
        "Models predict the field whose role is Target from those whose role is Input. The level says how a "
        "field is split: a continuous one at a threshold, an ordinal one in its order, and a nominal one or "
        "a flag by its values. A typeless field is left out. A missing code is a value, such as -99, that "
        "means that nothing is known. Click a level or a role to change it for all selected rows."
    )
    palette: ClassVar[Palette] = Palette.FIELD_OPS

    edits: Annotated[tuple[FieldEdit, ...], Shown(editor="hidden")] = pydantic.Field((), title=N_("Fields"))

    @property
    def target(self) -> str | None:
        return next((edit.name for edit in self.edits if edit.role is Role.TARGET), None)

    def chosen_target(self) -> str | None:
        return self.target

    def relies_on(self) -> list[str]:
        return [edit.name for edit in self.edits]

    def vanished(self, schema: Schema) -> list[str]:
        """The edited fields that no longer come in."""
        return [edit.name for edit in self.edits if edit.name not in schema]

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        table = self.remake(inputs, context.task)
        if inputs[0].making and any(edit.role is Role.PARTITION for edit in self.edits):
            table = partitioned(inputs[0], lambda each: self.remake([each], context.task), context.task)
        warnings = giveaway_warnings(table)
        return Result(table, notes=warnings, warnings=warnings)

    def remake(self, inputs: Sequence[Table], task: Task) -> Table:
        (table,) = inputs
        if gone := self.vanished(table.schema):
            message = ngettext(
                "The field {names} is no longer in the data. Restore it, or open this node and confirm.",
                "The fields {names} are no longer in the data. Restore them, or open this node and confirm.",
                len(gone),
            )
            raise WorkbenchError(message.format(names=", ".join(f"“{name}”" for name in gone)))
        fields = []
        for done, edit in enumerate(self.edits):
            task.report(done / len(self.edits))
            fields.append(edit.applied(table))
        table = self._without_offspring(table.with_fields(*fields))
        for edit in self.edits:
            if edit.role is Role.PARTITION:
                table = _partitioned_by(table, edit)
        return table

    def _without_offspring(self, table: Table) -> Table:
        """A field that was computed from the target is no input, unless the user says so."""
        offspring = made_from(steps_of(table), self.target) if self.target else set()
        offspring -= {edit.name for edit in self.edits if edit.role}
        inputs = table.schema.with_role(Role.INPUT)
        return table.with_fields(*(made_from_target(field) for field in inputs if field.name in offspring))


def giveaway_warnings(table: Table) -> tuple[str, ...]:
    names = giveaways(table)
    message = ngettext(
        "{names} alone all but determines “{target}”. If it is not known in advance, give it the role None.",
        "{names} each all but determine “{target}”. "
        "If they are not known in advance, give them the role None.",
        len(names),
    )
    shown = ", ".join(f"“{name}”" for name in names[:_MOST_NAMED]) + (
        ", …" if len(names) > _MOST_NAMED else ""
    )
    return (message.format(names=shown, target=table.target.name),) if names else ()


def _partitioned_by(table: Table, edit: FieldEdit) -> Table:
    """A field of the user's own, such as train/test, says which part each record is in."""
    field = table.schema[edit.name]
    if field.values and set(field.values) <= set(PARTS):
        return table
    parts = [
        next((part for part, words in enumerate(_PART_WORDS) if re.search(words, label(value), re.I)), -1)
        for value in field.values
    ]
    if edit.order and len(parts) <= len(PARTS):
        parts = list(range(len(parts)))
    if 0 not in parts or -1 in parts:
        message = _(
            "“{name}” cannot be the partition: its values must say train, test or validation. "
            "Or make it ordinal and put its values in that order."
        )
        raise WorkbenchError(message.format(name=field.name))
    return with_partition(table, np.array([*parts, -1]).take(category_codes(table.frame[field.name], field)))
