"""The Filter node: drop, rename and reorder fields."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar

import pydantic

from workbench.data.fields import Field, Role, Schema
from workbench.data.table import Applied, Table
from workbench.errors import WorkbenchError
from workbench.evaluation.provenance import saw_held_out
from workbench.language import N_, _, ngettext
from workbench.models.model import Model
from workbench.models.storage import AnyModel
from workbench.nodes.preparation import PreparationNode
from workbench.nodes.scoring import built_again
from workbench.settings import Shown
from workbench.steps.kinds import Rename
from workbench.steps.step import applied_to, as_source
from workbench.stream.node import Context, Palette, Result
from workbench.task import Task

_HIDDEN = Shown(editor="hidden")


class FilterNode(PreparationNode):
    key: ClassVar[str] = "filter"
    title: ClassVar[str] = N_("Filter")
    description: ClassVar[str] = N_("Drop, rename and reorder fields.")
    palette: ClassVar[Palette] = Palette.FIELD_OPS

    drop: Annotated[tuple[str, ...], _HIDDEN] = pydantic.Field((), title=N_("Fields to drop"))
    renames: Annotated[tuple[tuple[str, str], ...], _HIDDEN] = pydantic.Field((), title=N_("New names"))
    order: Annotated[tuple[str, ...], _HIDDEN] = pydantic.Field((), title=N_("Fields that come first"))
    drop_screened: bool = pydantic.Field(
        False,
        title=N_("Also drop the fields that Feature Selection set aside"),
        description=N_("Follows the ranking, so that each fold of a cross-validation makes its own choice."),
    )

    chosen_by: Annotated[AnyModel | None, _HIDDEN] = pydantic.Field(None, exclude_if=lambda model: not model)
    """The model whose unused inputs it drops. That choice was learnt, so each fold makes its own."""

    def fingerprint(self) -> str:
        settings = self.model_dump_json(exclude={"chosen_by"})
        return f"{settings} {self.chosen_by and self.chosen_by.fingerprint}"

    def relies_on(self) -> list[str]:
        return [old for old, _new in self.renames if old not in self.drop]

    def removes(self) -> dict[str, str | None]:
        return {**dict(self.renames), **dict.fromkeys(self.drop)}

    def adds(self) -> list[str]:
        return [new for old, new in self.renames if old not in self.drop]

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        made, total = self._filtered(table, set(self.drop)), len(table.schema)
        notes = []
        if model := self._chooser(table):
            if saw_held_out(model, table):
                made = self.remake(inputs, context.task)
                notes.append(_("Its model had learnt from test records, and has chosen again without them."))
            made = self.learnt(made, inputs)
        message = ngettext(
            "{kept:,} of {count:,} field is kept.", "{kept:,} of {count:,} fields are kept.", total
        )
        return Result(made, notes=(message.format(kept=len(made.schema), count=total), *notes))

    def remake(self, inputs: Sequence[Table], task: Task) -> Table:
        (table,) = inputs
        dropped = set(self.drop)
        if model := self._chooser(table):
            again = built_again(model, table, task)
            # A tree without a split leaves the choice to the next model.
            wanted = {field.name for field in again.used_fields or again.inputs}
            # What the user has ticked or unticked since holds in every fold.
            wanted -= dropped & {field.name for field in model.used_fields}
            wanted |= _unused(model) - dropped
            # Fields that lose their place are only set aside, since a later node may name them.
            aside = (table.schema[field.name] for field in again.inputs if field.name not in wanted)
            table = table.with_fields(*(field.model_copy(update={"role": Role.NONE}) for field in aside))
            dropped -= wanted
        return self._filtered(table, dropped)

    def _chooser(self, table: Table) -> Model | None:
        """The model, if its choice is still in force and could have been learnt from this table."""
        model = self.chosen_by
        return (
            model if model and model.target.name in table.schema and _unused(model) & {*self.drop} else None
        )

    def _filtered(self, table: Table, dropped: set[str]) -> Table:
        rank = {name: at for at, name in enumerate(self.order)}
        kept = [
            field
            for field in table.schema
            if field.name not in dropped
            and not (self.drop_screened and field.screened and field.role is Role.NONE)
        ]
        if not kept:
            raise WorkbenchError(_("Every field is dropped. Open this node and keep at least one."))
        kept.sort(key=lambda field: rank.get(field.name, len(rank)))
        new_name = {old: new for old, new in self.renames if new and new != old}
        names = [new_name.get(field.name, field.name) for field in kept]
        if clashes := [name for name, count in Counter(names).items() if count > 1]:
            message = _("Two fields would be named “{name}”. Rename or drop one of them.")
            raise WorkbenchError(message.format(name=clashes[0]))
        renamed = [(field, name) for field, name in zip(kept, names, strict=True) if name != field.name]
        frame = table.frame.drop(columns=list(set(table.schema.names) - {field.name for field in kept}))
        return replace(
            table,
            schema=Schema(
                field.model_copy(update={"name": name}) for field, name in zip(kept, names, strict=True)
            ),
            frame=(frame[[field.name for field in kept]] if self.order else frame).set_axis(
                names, axis="columns"
            ),
            recipe=table.recipe + _renaming(renamed, table),
        )


def _unused(model: Model) -> set[str]:
    return {field.name for field in model.inputs} - {field.name for field in model.used_fields}


def _renaming(renamed: list[tuple[Field, str]], table: Table) -> tuple[Applied, ...]:
    """Steps follow each other, so a field whose name another takes is first moved out of the way."""
    taken = {name for _field, name in renamed}
    first, then = [], []
    for field, name in renamed:
        source, read = as_source(field), table.frame[[field.name]]
        if field.name in taken:
            first.append(applied_to(Rename(name=f"{field.name} → {name}", sources=(source,)), read))
            source = source.model_copy(update={"name": first[-1].step.name})
        then.append(applied_to(Rename(name=name, sources=(source,)), read))
    return (*first, *then)
