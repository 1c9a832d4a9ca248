"""The Filter node: drop, rename and reorder fields."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar

import pydantic

from workbench.data.fields import Field, Role, Schema
from workbench.data.table import Applied, Table
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.nodes.preparation import PreparationNode
from workbench.settings import Shown
from workbench.steps.kinds import Rename
from workbench.steps.step import as_source
from workbench.stream.node import Context, Palette, Result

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

    def relies_on(self) -> list[str]:
        return [old for old, _new in self.renames if old not in self.drop]

    def removes(self) -> dict[str, str | None]:
        return {**dict(self.renames), **dict.fromkeys(self.drop)}

    def adds(self) -> list[str]:
        return [new for old, new in self.renames if old not in self.drop]

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        dropped, rank = set(self.drop), {name: at for at, name in enumerate(self.order)}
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
        made = replace(
            table,
            schema=Schema(
                field.model_copy(update={"name": name}) for field, name in zip(kept, names, strict=True)
            ),
            frame=(frame[[field.name for field in kept]] if self.order else frame).set_axis(
                names, axis="columns"
            ),
            recipe=table.recipe + _renaming(renamed, table),
        )
        total = len(table.schema)
        message = ngettext(
            "{kept:,} of {count:,} field is kept.", "{kept:,} of {count:,} fields are kept.", total
        )
        return Result(made, notes=(message.format(kept=len(kept), count=total),))


def _renaming(renamed: list[tuple[Field, str]], table: Table) -> tuple[Applied, ...]:
    """Steps follow each other, so a field whose name another takes is first moved out of the way."""
    taken = {name for _field, name in renamed}
    first, then = [], []
    for field, name in renamed:
        source, read = as_source(field), table.frame[[field.name]]
        if field.name in taken:
            first.append(Applied(Rename(name=f"{field.name} → {name}", sources=(source,)), read))
            source = source.model_copy(update={"name": first[-1].step.name})
        then.append(Applied(Rename(name=name, sources=(source,)), read))
    return (*first, *then)
