"""The Balance node: copy or drop training records, to even out the classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.partition import lots
from workbench.data.table import Table
from workbench.data.values import category_codes, label
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.nodes.preparation import (
    SEED,
    THE_TARGET,
    AimedNode,
    PreparationNode,
    few,
    with_remeasured_fields,
)
from workbench.settings import Settings, Shown
from workbench.steps.expressions import fields_named, rows_where
from workbench.steps.refitting import traced
from workbench.stream.node import Context, Palette, Result
from workbench.task import Task

_BALANCE_SALT = 2 << 32
"""Keeps the choice of records apart from folds of the same seed."""
_METHODS = (
    ("boost", N_("Copy records of the smaller classes")),
    ("reduce", N_("Drop records of the larger classes")),
    ("factors", N_("Use my own factors")),
)

Group = tuple[str, NDArray[np.intp], int]
"""Its name, its rows, and how many records it is to have."""


class Directive(Settings):
    factor: float = pydantic.Field(2, ge=0, le=1000, title=N_("Factor"))
    condition: Annotated[str, Shown(editor="expression")] = pydantic.Field("", title=N_("Condition"))


class BalanceNode(PreparationNode, AimedNode):
    key: ClassVar[str] = "balance"
    title: ClassVar[str] = N_("Balance")
    description: ClassVar[str] = N_("Even out the classes by copying or dropping training records.")
    palette: ClassVar[Palette] = Palette.RECORD_OPS

    method: Annotated[Literal["boost", "reduce", "factors"], Shown(choices=_METHODS)] = pydantic.Field(
        "boost",
        title=N_("Method"),
        description=N_("Test records are never touched, and no accuracy counts a copy."),
    )
    field: Annotated[
        str | None, Shown(when=("method", ("boost", "reduce")), editor="field", choices=THE_TARGET)
    ] = pydantic.Field(None, title=N_("Classes of"))
    directives: Annotated[tuple[Directive, ...], Shown(when=("method", ("factors",)), editor="rows")] = (
        pydantic.Field(
            (),
            title=N_("Factors"),
            description=N_(
                "2 doubles the records that meet the condition, and 0.5 halves them. The first match counts."
            ),
        )
    )
    seed: int = SEED

    def relies_on(self) -> list[str]:
        if self.method == "factors":
            return fields_named(*(directive.condition for directive in self.directives))
        return [self.field] if self.field else []

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        groups = (
            self._by_factors(table, context.task) if self.method == "factors" else self._by_classes(table)
        )
        times, notes = np.ones(len(table), np.intp), []
        for name, rows, wanted in groups:
            each, extra = divmod(wanted, max(len(rows), 1))
            times[rows] = each
            if extra:
                drawn = lots(table.row_numbers[rows], self.seed + _BALANCE_SALT)
                times[rows[np.argpartition(drawn, extra)[:extra]]] += 1
            message = _("{group}: {before:,} → {after:,} training records")
            notes.append(message.format(group=name, before=len(rows), after=wanted))
        made = table.take(np.repeat(np.arange(len(table)), times))
        made = replace(made, balanced=True)
        made = made if times.all() else with_remeasured_fields(made, made.schema.names)
        return Result(traced(made, inputs, self.remake, balances=True), notes=few(notes))

    def _by_classes(self, table: Table) -> list[Group]:
        field = self.field_or_target(self.field, table.schema)
        if not field.values:
            message = _("“{name}” has no classes to balance. Bin it first, or use your own factors.")
            raise WorkbenchError(message.format(name=field.name))
        codes = np.where(table.training_rows(), category_codes(table.frame[field.name], field), -1)
        classes = [(label(value), np.flatnonzero(codes == code)) for code, value in enumerate(field.values)]
        classes = [(name, rows) for name, rows in classes if len(rows)]
        wanted = (max if self.method == "boost" else min)((len(rows) for _name, rows in classes), default=0)
        return [(f"{field.name} = {name}", rows, wanted) for name, rows in classes]

    def _by_factors(self, table: Table, task: Task) -> list[Group]:
        if not self.directives:
            raise WorkbenchError(_("There are no factors. Open this node and add one."))
        free, groups = table.training_rows(), []
        for directive in self.directives:
            meets = free & rows_where(directive.condition, table, task)
            free, rows = free & ~meets, np.flatnonzero(meets)
            groups.append((directive.condition, rows, round(len(rows) * directive.factor)))
        return groups
