"""The Aggregate node: one record for each group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field, Level, Schema, Storage
from workbench.data.profile import measure, remeasured
from workbench.data.table import Applied, Table, carried_over
from workbench.data.values import numbers
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.libraries import pd
from workbench.nodes.preparation import AimedNode, PreparationNode, check_new, no_field_chosen
from workbench.settings import Settings, Shown
from workbench.steps.columns import blanked
from workbench.steps.recipe import needed, steps_of
from workbench.steps.refitting import traced
from workbench.steps.step import made_from_target
from workbench.stream.node import Context, Palette, Result
from workbench.task import Task

Statistic = Literal["mean", "sum", "min", "max", "median", "std", "count", "nunique", "first", "last"]

_STATISTICS: dict[Statistic, tuple[str, str]] = {
    "mean": ("Mean", N_("Mean")),
    "sum": ("Sum", N_("Sum")),
    "min": ("Min", N_("Least")),
    "max": ("Max", N_("Greatest")),
    "median": ("Median", N_("Median")),
    "std": ("SDev", N_("Standard deviation")),
    "count": ("Count", N_("Number of values")),
    "nunique": ("Distinct", N_("Number of different values")),
    "first": ("First", N_("First value")),
    "last": ("Last", N_("Last value")),
}
"""Each with the ending of its field's name, and its title."""
_OF_ANY_FIELD = ("count", "nunique", "first", "last")
_OF_DATES = ("mean", "min", "max", "median")


class Summary(Settings):
    field: Annotated[str, Shown(editor="field")] = pydantic.Field(title=N_("Field"))
    statistic: Annotated[
        Statistic, Shown(choices=tuple((key, title) for key, (_ending, title) in _STATISTICS.items()))
    ] = pydantic.Field("mean", title=N_("Statistic"))

    @property
    def name(self) -> str:
        return f"{self.field}_{_STATISTICS[self.statistic][0]}"


class AggregateNode(PreparationNode, AimedNode):
    key: ClassVar[str] = "aggregate"
    title: ClassVar[str] = N_("Aggregate")
    description: ClassVar[str] = N_("Make one record for each group, with its sums, means and counts.")
    palette: ClassVar[Palette] = Palette.RECORD_OPS

    by: Annotated[tuple[str, ...], Shown(editor="fields")] = pydantic.Field(
        (), title=N_("Group by"), description=N_("If none is chosen, the whole table is one group.")
    )
    summaries: Annotated[tuple[Summary, ...], Shown(editor="rows")] = pydantic.Field(
        (), title=N_("Summaries"), description=N_("Missing values are left out of each.")
    )
    count_field: str = pydantic.Field(
        "Record_Count", title=N_("Field for the number of records"), description=N_("Empty: no such field.")
    )

    def relies_on(self) -> list[str]:
        return [*self.by, *(summary.field for summary in self.summaries)]

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        made, groups = self._aggregated(table, context.task)
        group_of = pd.Series(groups)

        def remake(again: Sequence[Table], task: Task) -> Table:
            # A group is known by its keys or, if those were learnt otherwise, by its first record.
            remade, new_groups = self._aggregated(again[0], task)
            firsts = np.unique(new_groups, return_index=True)[1]
            by_record = carried_over(group_of, table, again[0], or_sibling=True).fillna(-1).iloc[firsts]
            index = self._keys(made).get_indexer(self._keys(remade))
            free = (index < 0) & ~(by_record.isin(index) | by_record.duplicated()).to_numpy()
            index[free] = by_record[free]
            index = np.where(index < 0, len(made) + np.arange(len(index)), index)
            return replace(remade, frame=remade.frame.set_axis(index))

        members = table.row_numbers
        result = traced(made, inputs, remake, trace=lambda rows: [members[np.isin(groups, rows)]])
        text = ngettext(
            "{records:,} records make {count:,} group.",
            "{records:,} records make {count:,} groups.",
            len(made),
        )
        notes = [text.format(records=len(table), count=len(made))]
        if table.partitions() and not made.partitions():
            notes.append(
                _("The groups have no partition. To hold some out, put a Partition node after this one.")
            )
        return Result(result, notes=tuple(notes))

    def _keys(self, groups: Table) -> pd.Index:
        if not self.by:
            return groups.frame.index
        return pd.MultiIndex.from_frame(groups.frame[list(dict.fromkeys(self.by))])

    def _aggregated(self, table: Table, task: Task) -> tuple[Table, NDArray[np.intp]]:
        """The groups in the order of their keys, and each record's group. A missing key is a group too."""
        if not (self.by or self.summaries or self.count_field):
            raise no_field_chosen()
        keys = [table.schema[name] for name in dict.fromkeys(self.by)]
        summaries = list(dict.fromkeys(self.summaries))
        by = [blanked(table.frame[key.name], key) for key in keys] or [pd.Series(0, table.frame.index)]
        values = {summary.name: _summarised(summary, table) for summary in summaries}
        grouped = pd.DataFrame(values, table.frame.index, copy=False).groupby(by, observed=True, dropna=False)
        sizes = grouped.size()
        columns = {
            key.name: pd.Series(sizes.index.get_level_values(at), name=key.name)
            for at, key in enumerate(keys)
        }
        fields = [remeasured(columns[key.name], key) for key in keys]

        def add(name: str, column: pd.Series, like: Field | None) -> None:
            columns[name] = column = column.reset_index(drop=True).rename(check_new(name, Schema(fields)))
            fields.append(remeasured(column, like) if like else measure(column))

        telling = self.telling_fields(table)
        for summary in summaries:
            task.check()
            each, source = grouped[summary.name], table.schema[summary.field]
            column = each.sum(min_count=1) if summary.statistic == "sum" else each.agg(summary.statistic)
            add(summary.name, column, source if summary.statistic in ("first", "last") else None)
            if source.name in telling:
                fields[-1] = made_from_target(fields[-1]).model_copy(update={"scored": None})
        if self.count_field:
            add(self.count_field, sizes, None)
        recipe = tuple(Applied(step) for step in needed(steps_of(table), self.by))
        return Table(Schema(fields), pd.DataFrame(columns), recipe), np.asarray(grouped.ngroup(), np.intp)


def _summarised(summary: Summary, table: Table) -> object:
    field = table.schema[summary.field]
    column = table.frame[field.name]
    if summary.statistic in _OF_ANY_FIELD or (field.is_date and summary.statistic in _OF_DATES):
        return blanked(column, field).array
    if field.is_date or (field.storage is Storage.TEXT and field.level is not Level.CONTINUOUS):
        message = _("“{statistic}” needs numbers, and “{name}” holds none. Choose another statistic.")
        raise WorkbenchError(message.format(statistic=_(_STATISTICS[summary.statistic][1]), name=field.name))
    return column.array if column.dtype == np.int64 and not field.missing_codes else numbers(column, field)
