"""What the nodes that prepare records have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from workbench.data.fields import Field, Level, Role, Schema
from workbench.data.profile import as_target, remeasured
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import _, ngettext
from workbench.steps.refitting import traced
from workbench.steps.step import Step
from workbench.stream.node import Context, Node, Palette, Result
from workbench.task import Task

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

    def inputs_in(self, schema: Schema) -> list[Field]:
        return [
            field
            for field in schema.with_role(Role.INPUT)
            if field.name != self._later_target and field.level is not Level.TYPELESS
        ]


class StepNode(PreparationNode):
    """Fits steps on the table that comes in, and applies them."""

    palette: ClassVar[Palette] = Palette.FIELD_OPS

    def fitted(self, table: Table, task: Task) -> "Fitted":
        raise NotImplementedError

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        fitted = self.fitted(table, context.task.part(0.0, 0.5))
        for done, step in enumerate(fitted.steps):
            context.task.report(0.5 + done / len(fitted.steps) / 2)
            table = step.apply(table, context.task)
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


def few(notes: Sequence[str]) -> tuple[str, ...]:
    if len(notes) <= _MOST_NOTES + 1:
        return tuple(notes)
    return (*notes[:_MOST_NOTES], _("… and {count:,} more.").format(count=len(notes) - _MOST_NOTES))


def check_new(name: str, schema: Schema) -> str:
    if name in schema:
        message = _("There is already a field “{name}”. Open this node and choose another name.")
        raise WorkbenchError(message.format(name=name))
    return name


def with_remeasured_fields(table: Table) -> Table:
    """After records were left out: the ranges and categories of those that remain."""
    if not len(table):
        return table
    fields = (
        field if field.scored or field.role is Role.PARTITION else remeasured(table.frame[field.name], field)
        for field in table.schema
    )
    return replace(table, schema=Schema(fields))


def kept_note(kept: int, before: int) -> str:
    message = ngettext(
        "{kept:,} of {count:,} record is kept.", "{kept:,} of {count:,} records are kept.", before
    )
    return message.format(kept=kept, count=before)
