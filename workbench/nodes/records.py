"""The nodes that pick and order records by themselves: Sample, Sort and Distinct."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field, Role
from workbench.data.partition import deal
from workbench.data.table import Table
from workbench.data.values import category_codes
from workbench.language import N_
from workbench.libraries import pd
from workbench.nodes.preparation import SEED, PreparationNode, kept, no_field_chosen
from workbench.settings import Settings, Shown
from workbench.steps.columns import blanked
from workbench.stream.node import Context, Palette, Result

_SAMPLE_SALT = 1 << 32
"""Keeps a sample apart from a partition of the same seed."""
_METHODS = (
    ("share", N_("A random share")),
    ("count", N_("A random number of records")),
    ("first", N_("The first records")),
    ("every", N_("One record in every so many")),
)
_RANDOM = ("method", ("share", "count"))


class SampleNode(PreparationNode):
    key: ClassVar[str] = "sample"
    title: ClassVar[str] = N_("Sample")
    description: ClassVar[str] = N_(
        "Take some of the records: at random, the first, or one in every so many."
    )
    palette: ClassVar[Palette] = Palette.RECORD_OPS

    method: Annotated[Literal["share", "count", "first", "every"], Shown(choices=_METHODS)] = pydantic.Field(
        "share", title=N_("Sample")
    )
    share: Annotated[float, Shown(when=("method", ("share",)))] = pydantic.Field(
        50, gt=0, le=100, title=N_("Share (%)")
    )
    records: Annotated[int, Shown(when=("method", ("count", "first")))] = pydantic.Field(
        1000, ge=1, le=10**12, title=N_("Records")
    )
    every: Annotated[int, Shown(when=("method", ("every",)))] = pydantic.Field(
        10, ge=1, le=10**12, title=N_("One in")
    )
    stratify_by: Annotated[str | None, Shown(when=_RANDOM, editor="field")] = pydantic.Field(
        None, title=N_("Stratify by"), description=N_("Keeps this field's mix of values in the sample.")
    )
    seed: Annotated[int, Shown(when=_RANDOM)] = SEED
    discard: bool = pydantic.Field(False, title=N_("Discard the sample and keep the rest"))

    def relies_on(self) -> list[str]:
        return [self.stratify_by] if self.stratify_by and self.method in _RANDOM[1] else []

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        rows = self._sampled(table)
        return kept(table, ~rows if self.discard else rows)

    @property
    def lot_seed(self) -> int:
        return self.seed + _SAMPLE_SALT

    def _sampled(self, table: Table) -> NDArray[np.bool_]:
        if self.method == "first":
            return np.arange(len(table)) < self.records
        if self.method == "every":
            return np.asarray(np.arange(len(table)) % self.every == 0)
        share = self.share / 100 if self.method == "share" else min(self.records / max(len(table), 1), 1)
        strata = table.schema[self.stratify_by].name if self.stratify_by else None
        # Numbered by position, so that records which share a row number are drawn one by one.
        by_position = Table(table.schema, table.frame.reset_index(drop=True))
        drawn = table if table.frame.index.is_unique or table.balanced else by_position
        return np.asarray(deal(drawn, (share, 1 - share), self.lot_seed, strata) == 0)


class SortKey(Settings):
    field: Annotated[str, Shown(editor="field")] = pydantic.Field(title=N_("Field"))
    descending: bool = pydantic.Field(False, title=N_("Descending"))


class SortNode(PreparationNode):
    key: ClassVar[str] = "sort"
    title: ClassVar[str] = N_("Sort")
    description: ClassVar[str] = N_("Put the records in order.")
    palette: ClassVar[Palette] = Palette.RECORD_OPS

    by: Annotated[tuple[SortKey, ...], Shown(editor="rows")] = pydantic.Field(
        (),
        title=N_("Sort by"),
        description=N_("Categories follow their order in the Type node. Missing values come last."),
    )

    def relies_on(self) -> list[str]:
        return [key.field for key in self.by]

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        if not self.by:
            raise no_field_chosen()
        keys = pd.DataFrame(
            {str(at): _sortable(table, table.schema[key.field]) for at, key in enumerate(self.by)}
        )
        rising = [not key.descending for key in self.by]
        return Result(
            table.take(keys.sort_values(list(keys.columns), ascending=rising, kind="stable").index.to_numpy())
        )


def _sortable(table: Table, field: Field) -> object:
    column = table.frame[field.name]
    if field.is_categorical:
        return pd.Categorical.from_codes(category_codes(column, field), pd.RangeIndex(len(field.values)))
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    return blanked(pd.Series(np.asarray(column)) if is_coded else column, field).array


class DistinctNode(PreparationNode):
    key: ClassVar[str] = "distinct"
    title: ClassVar[str] = N_("Distinct")
    description: ClassVar[str] = N_("Remove duplicate records, or list them.")
    palette: ClassVar[Palette] = Palette.RECORD_OPS

    fields: Annotated[tuple[str, ...], Shown(editor="fields")] = pydantic.Field(
        (), title=N_("Fields to compare"), description=N_("If none is chosen: all of them.")
    )
    keep: Annotated[
        Literal["first", "last", "duplicates"],
        Shown(
            choices=(
                ("first", N_("The first of each group")),
                ("last", N_("The last of each group")),
                ("duplicates", N_("Only the duplicates, after the first")),
            )
        ),
    ] = pydantic.Field(
        "first", title=N_("Keep"), description=N_("A Sort node before this one decides which is first.")
    )

    def relies_on(self) -> list[str]:
        return list(self.fields)

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        names = [table.schema[name].name for name in self.fields] or [
            field.name for field in table.schema if field.role is not Role.PARTITION
        ]
        repeats = table.frame.duplicated(names, "last" if self.keep == "last" else "first").to_numpy()
        return kept(table, repeats if self.keep == "duplicates" else ~repeats)
