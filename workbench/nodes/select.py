"""The Select node."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

import pydantic

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.nodes.outputs import may_give_figures
from workbench.nodes.preparation import PreparationNode, kept
from workbench.settings import Frozen, Shown
from workbench.steps.expressions import fields_named, rows_where
from workbench.steps.witnesses import Witnesses
from workbench.stream.node import Context, Node, Palette, Result


class Learnt(Frozen):
    """The parts of a condition that come from a model, and the records that it learnt them from."""

    clauses: tuple[str, ...]
    witnesses: Witnesses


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

    learnt_from: Annotated[Learnt | None, Shown(editor="hidden")] = pydantic.Field(
        None, exclude_if=lambda learnt: not learnt
    )

    def ahead_of(self, downstream: Iterable[Node]) -> Self:
        """Where the condition came from matters only while some of it stands, and a figure may follow."""
        if self.learnt_from is None or (
            any(clause in self.condition for clause in self.learnt_from.clauses)
            and may_give_figures(downstream)
        ):
            return self
        return self.model_copy(update={"learnt_from": None})

    def relies_on(self) -> list[str]:
        return fields_named(self.condition)

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        rows = rows_where(self.condition, table, context.task)
        result = kept(table, rows if self.mode == "include" else ~rows)
        if self.learnt_from is None or not self.learnt_from.witnesses.among(table).any():
            return result
        # Another tree has no such branch, so a fold cannot make this choice again.
        if self.learnt_from.witnesses.are_held_out(table):
            raise _learnt_from_held_out(table)
        assert result.table is not None
        return replace(result, table=self.learnt(result.table, inputs))


def _learnt_from_held_out(table: Table) -> WorkbenchError:
    if table.partitions() and table.withheld is not None:
        message = _(
            "A Select node's condition was learnt from the training records, so folds of them cannot test "
            "a model. Use the Testing figures of an Analysis node instead."
        )
    else:
        message = _(
            "A Select node's condition was learnt from these records, so they cannot test a model. "
            "Run the tree that it came from with a Partition node before it, generate the Select again, "
            "and keep it after that Partition node."
        )
    return WorkbenchError(message)
