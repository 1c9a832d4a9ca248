"""A table: a schema and its rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Role, Schema
from workbench.data.profile import profile
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.libraries import pd
from workbench.task import Task

TRAINING, TESTING, VALIDATION = "1_Training", "2_Testing", "3_Validation"

T = TypeVar("T")
RowNumbers = NDArray[np.int64]
Remake = Callable[[Sequence["Table"], Task], "Table"]


class FittedStep(Protocol):
    @property
    def name(self) -> str:
        """The field that it writes."""


@dataclass(frozen=True, eq=False)
class Applied:
    """One line of a recipe."""

    step: FittedStep
    read: pd.DataFrame | None = None
    """The columns as the step found them, for as long as the table's records can be traced there."""

    def following(self, rows: NDArray[np.bool_] | NDArray[np.integer]) -> Applied:
        """For the table's records at these rows. Where row numbers repeat, only position tells them apart."""
        if self.read is None or self.read.index.is_unique:
            return self
        return Applied(self.step, self.read.iloc[rows])


@dataclass(frozen=True, eq=False)
class Making:
    """How to make a table again, from the last tables before anything learnt from records."""

    sources: tuple[Making | Table, ...]
    remake: Remake
    trace: Callable[[RowNumbers], Sequence[RowNumbers]] | None = None
    """From row numbers of the result to those of each source, where they are not the same."""
    balances: bool = False
    settings: str = ""
    """The node's, as text, to tell whether they go by the name of a bin."""


@dataclass(frozen=True, eq=False)
class Table:
    """Never changed in place. The frame's index holds each record's source row number, from 0."""

    schema: Schema
    frame: pd.DataFrame
    recipe: tuple[Applied, ...] = ()
    """The fitted steps that made its fields, each working record by record."""
    making: Making | None = None
    """None unless something has learnt from the records, or balanced them."""
    balanced: bool = False
    """Whether training records were copied or dropped. A copy has its original's row number."""
    withheld: RowNumbers | None = None
    """While a table is made again for a fold: the records that nothing may learn from."""
    told_apart_by: tuple[str, ...] = ()
    """The fields in which records of one row number differed before balancing: those are no copies."""
    _derived: dict[str, tuple[Hashable, Any]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Table:
        return cls(profile(frame), frame.reset_index(drop=True))

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def row_numbers(self) -> RowNumbers:
        return self.frame.index.to_numpy(np.int64)

    @property
    def target(self) -> Field:
        targets = self.schema.with_role(Role.TARGET)
        if not targets:
            raise no_target()
        if len(targets) > 1:
            message = _("{names} are all targets. In the Type node, leave the role Target to one of them.")
            raise WorkbenchError(message.format(names=", ".join(target.name for target in targets)))
        return targets[0]

    def partitions(self) -> dict[str, NDArray[np.bool_]]:
        """Which rows are in each part that has any; empty if the table is not partitioned."""
        fields = self.schema.with_role(Role.PARTITION)
        if not fields:
            return {}
        column = self.frame[fields[-1].name]
        parts = {name: (column == name).to_numpy(bool) for name in (TRAINING, TESTING, VALIDATION)}
        return {name: rows for name, rows in parts.items() if rows.any()}

    def training_rows(self) -> NDArray[np.bool_]:
        """The rows that anything may learn from: the training part, or all if there are no parts."""
        fields = self.schema.with_role(Role.PARTITION)
        rows = (
            (self.frame[fields[-1].name] == TRAINING).to_numpy(bool) if fields else np.ones(len(self), bool)
        )
        return rows if self.withheld is None else rows & ~np.isin(self.row_numbers, self.withheld)

    def originals(self) -> NDArray[np.bool_]:
        """The rows that count in a figure: all but the copies that balancing made."""
        if not self.balanced:
            return np.ones(len(self), bool)
        columns = [self.frame[name] for name in self.told_apart_by if name in self.schema]
        records = pd.MultiIndex.from_arrays([self.frame.index, *columns]) if columns else self.frame.index
        return ~(records.duplicated() & self.training_rows())

    def learning_rows(self) -> NDArray[np.bool_]:
        """The rows that a step learns from: training rows, each once."""
        return self.training_rows() & self.originals()

    def take(self, rows: NDArray[np.bool_] | NDArray[np.integer]) -> Table:
        """The rows picked by a mask or by position."""
        recipe = tuple(applied.following(rows) for applied in self.recipe)
        return replace(self, frame=self.frame.iloc[rows], recipe=recipe)

    def with_fields(self, *fields: Field) -> Table:
        return replace(self, schema=self.schema.updated(*fields))

    def with_column(self, described: Field, values: Any) -> Table:
        if described.name in self.schema:
            frame = self.frame.copy(deep=False)
            frame[described.name] = values
        else:  # inserting would warn of fragmentation in a wide table
            added = pd.Series(values, self.frame.index, name=described.name, copy=False)
            frame = pd.concat([self.frame, added], axis="columns")
        return replace(self, schema=self.schema.updated(described), frame=frame)

    def remember(self, slot: str, key: Hashable, make: Callable[[], T]) -> T:
        """Keep the latest costly thing made from these rows, such as sorted columns, for the next run."""
        kept = self._derived.pop(slot, None)
        if kept is None or kept[0] != key:
            del kept  # free it before making its successor
            kept = (key, make())
        self._derived[slot] = kept
        value: T = kept[1]
        return value

    @property
    def nbytes(self) -> int:
        remembered = sum(getattr(value, "nbytes", 0) for _key, value in list(self._derived.values()))
        return int(self.frame.memory_usage().sum()) + remembered


def no_target() -> WorkbenchError:
    return WorkbenchError(_("No field is the target. In a Type node, give one field the role Target."))


def identities(index: pd.Index) -> pd.MultiIndex:
    """Records that a Merge multiplied share a row number, and are told apart by their order."""
    return pd.MultiIndex.from_arrays([index, index.to_series().groupby(level=0).cumcount()])


def by_row_number(column: pd.Series, index: pd.Index) -> pd.Series:
    """The column's values for the records with these row numbers; missing for those that it lacks."""
    if column.index.equals(index):
        return column
    if column.index.is_unique:
        return column.reindex(index)
    known = identities(column.index)
    own = known.get_indexer(identities(index))
    first = known.get_indexer(pd.MultiIndex.from_arrays([index, np.zeros(len(index), np.int64)]))
    return column.reset_index(drop=True).reindex(np.where(own < 0, first, own)).set_axis(index)
