"""The Select node."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import pydantic

from workbench.data.table import Table
from workbench.language import N_
from workbench.nodes.preparation import PreparationNode, kept
from workbench.settings import Shown
from workbench.steps.expressions import fields_named, rows_where
from workbench.stream.node import Context, Palette, Result


class SelectNode(PreparationNode):
    key: ClassVar[str] = "select"
    title: ClassVar[str] = N_("Select")
    description: ClassVar[str] = N_("Keep or discard the records that meet a condition.")
    palette: ClassVar[Palette] = Palette.RECORD_OPS

    mode: Annotated[
        Literal["include", "discard"], Shown(choices=(("include", N_("Keep")), ("discard", N_("Discard"))))
    ] = pydantic.Field(
        "include",
        title=N_("Matching records"),
        description=N_("A record does not match if a missing value leaves the condition unknown."),
    )
    condition: Annotated[str, Shown(editor="expression")] = pydantic.Field(
        "", title=N_("Condition"), description=N_("For example: age >= 18 AND region IN ('north', 'east')")
    )

    def relies_on(self) -> list[str]:
        return fields_named(self.condition)

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        rows = rows_where(self.condition, table, context.task)
        return kept(table, rows if self.mode == "include" else ~rows)
