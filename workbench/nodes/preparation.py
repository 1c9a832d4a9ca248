"""What the nodes that prepare records have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field, Level, Role, Schema
from workbench.data.partition import DEFAULT_SEED
from workbench.data.profile import as_target, remeasured
from workbench.data.table import Table, no_target
from workbench.data.values import numbers
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.steps.recipe import made_from, steps_of
from workbench.steps.refitting import traced
from workbench.steps.step import Bench, Step, tells_target
from workbench.stream.node import Context, Node, Palette, Result
from workbench.task import Task

SEED = pydantic.Field(
    DEFAULT_SEED,
    ge=0,
    le=2**31 - 1,
    title=N_("Random seed"),
    description=N_("The same seed always gives the same records."),
)
SUPERSEDE = pydantic.Field(
    True,
    title=N_("Models use the new fields instead of the old"),
    description=N_("The old fields stay in the data, with the role None. A target hands its role on."),
)
THE_TARGET = ((None, N_("The target")),)

_MOST_NOTES = 12


class PreparationNode(Node):
    """Its dialog shows what it would pass on."""

    def learnt(self, made: Table, inputs: Sequence[Table]) -> Table:
        """Marks a result that depends on the training records, so that each fold makes its own."""
        return traced(made, inputs, self.remake, learns=True)


class AimedNode(Node):
    """Knows the target, even if a Type node further on chooses it."""

    _later_target: str | None = None

    def ahead_of(self, downstream: Iterable[Node]) -> Self:
        node = self.model_copy()
        node._later_target = next((name for each in downstream if (name := each.chosen_target())), None)
        return node

    def fingerprint(self) -> str:
        return f"{super().fingerprint()} {self._later_target!r}"

    def target_in(self, schema: Schema) -> Field | None:
        if self._later_target in schema:
            field = schema[str(self._later_target)]
            return field if field.role is Role.TARGET else as_target(field)
        return next(iter(schema.with_role(Role.TARGET)), None)

    def telling_fields(self, table: Table) -> set[str]:
        """The target, and the fields that would give it away."""
        later = self._later_target
        offspring = {later, *made_from(steps_of(table), later)} if later else set()
        return {field.name for field in table.schema if field.name in offspring or tells_target(field)}

    def field_or_target(self, name: str | None, schema: Schema) -> Field:
        field = self.target_in(schema) if name is None else schema[name]
        if field is None:
            raise no_target()
        return field

    def numbers_in(self, names: Sequence[str], schema: Schema) -> list[Field]:
        """The named fields, or else every continuous input."""
        fields = [schema[name] for name in dict.fromkeys(names)] or [
            field for field in self.inputs_in(schema) if field.level is Level.CONTINUOUS
        ]
        if not fields:
            raise WorkbenchError(_("No input is continuous. Open this node and choose the fields."))
        return fields

    def inputs_in(self, schema: Schema) -> list[Field]:
        return [
            field
            for field in schema.with_role(Role.INPUT)
            if field.name != self._later_target and field.level is not Level.TYPELESS
        ]


class StepNode(PreparationNode):
    """Fits steps on the table that comes in, and applies them."""

    palette: ClassVar[Palette] = Palette.FIELD_OPS

    @abstractmethod
    def fitted(self, table: Table, task: Task) -> "Fitted": ...

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        fitted = self.fitted(table, context.task.part(0.0, 0.5))
        bench = Bench(table)
        for done, step in enumerate(fitted.steps):
            context.task.report(0.5 + done / len(fitted.steps) / 2)
            bench.apply(step, context.task)
        table = bench.finished()
        if fitted.supersedes:
            table = _superseding(table, fitted.steps)
        if fitted.learns or any(step.learnt for step in fitted.steps):
            table = self.learnt(table, inputs)
        return Result(table, notes=few(fitted.notes))


@dataclass(frozen=True)
class Fitted:
    steps: Sequence[Step]
    notes: Sequence[str] = ()
    supersedes: bool = False
    """Whether models are to use the new fields in place of their sources."""
    learns: bool = False
    """Whether the records decided which steps there are."""


def _superseding(table: Table, steps: Sequence[Step]) -> Table:
    before, fields = table.schema, []
    for step in (step for step in steps if step.name not in step.reads):
        for source in (before[name] for name in step.reads):
            if source.role is Role.TARGET and len(step.reads) == 1:
                fields.append(before[step.name].model_copy(update={"role": Role.TARGET, "reason": ""}))
            elif source.role is not Role.INPUT:
                continue
            reason = _("Replaced by “{name}”").format(name=step.name)
            fields.append(source.model_copy(update={"role": Role.NONE, "reason": reason}))
    return table.with_fields(*fields)


def learnable(
    table: Table, field: Field, rows: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The field's finite numbers among these rows, and the rows that have them."""
    values = numbers(table.frame[field.name], field)
    rows = rows & np.isfinite(values)
    return values if rows.all() else values[rows], rows


def few(notes: Sequence[str]) -> tuple[str, ...]:
    if len(notes) <= _MOST_NOTES + 1:
        return tuple(notes)
    return (*notes[:_MOST_NOTES], _("… and {count:,} more.").format(count=len(notes) - _MOST_NOTES))


def no_field_chosen() -> WorkbenchError:
    return WorkbenchError(_("No field is chosen. Open this node and choose one."))


def check_new(name: str, schema: Schema) -> str:
    if name in schema:
        message = _("There is already a field “{name}”. Open this node and choose another name.")
        raise WorkbenchError(message.format(name=name))
    return name


def with_remeasured_fields(table: Table, names: Iterable[str]) -> Table:
    """After records came or went: these fields' ranges and categories as they now are."""
    fields = (table.schema[name] for name in names if len(table))
    changing = (field for field in fields if not field.scored and field.role is not Role.PARTITION)
    return table.with_fields(*(remeasured(table.frame[field.name], field) for field in changing))


def kept(table: Table, rows: NDArray[np.bool_]) -> Result:
    left = (
        table if rows.all() else with_remeasured_fields(table.take(np.flatnonzero(rows)), table.schema.names)
    )
    return Result(left, notes=(kept_note(len(left), len(table)),))


def kept_note(left: int, count: int) -> str:
    text = ngettext("{kept:,} of {count:,} record is kept.", "{kept:,} of {count:,} records are kept.", count)
    return text.format(kept=left, count=count)
