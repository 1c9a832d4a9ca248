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
Rows = NDArray[np.bool_] | NDArray[np.integer]
"""A mask, or positions."""
Remake = Callable[[Sequence["Table"], Task], "Table"]


class FittedStep(Protocol):
    @property
    def name(self) -> str:
        """The field that it writes."""


@dataclass(frozen=True, eq=False)
class Applied:
    """One line of a recipe."""

    step: FittedStep
    read: Callable[[], pd.DataFrame] | None = None
    """Gives the columns as the step found them, for as long as the table's records can be traced there.

    It has a row for each record that went through the step, under that record's position.
    """
    moves: tuple[Rows, ...] = ()
    """The rows that were picked since, in turn. The position -1 is a record from another input."""

    def following(self, rows: Rows) -> Applied:
        return self if self.read is None else Applied(self.step, self.read, (*self.moves, rows))

    def found(self) -> pd.DataFrame:
        """As `read`, but under the positions that the records have now."""
        assert self.read is not None
        frame = self.read()
        for rows in self.moves:
            before = np.flatnonzero(rows) if rows.dtype == bool else rows
            places = frame.index.get_indexer(pd.Index(before))
            frame = frame.iloc[places[places >= 0]].set_axis(np.flatnonzero(places >= 0))
        return frame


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
    own_identities: NDArray[np.int64] | None = None
    """Set where a Merge or an Append may have made several records of one row number."""
    shifts: tuple[int, ...] = (0,)
    """What Appends have added to the row numbers of the tables that it was made from."""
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
    def identities(self) -> NDArray[np.int64]:
        """Equal only for a record and its balancing copies, and the same when the table is made again."""
        return self.row_numbers if self.own_identities is None else self.own_identities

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
        return ~(pd.Index(self.identities).duplicated() & self.training_rows())

    def learning_rows(self) -> NDArray[np.bool_]:
        """The rows that a step learns from: training rows, each once."""
        return self.training_rows() & self.originals()

    def take(self, rows: Rows) -> Table:
        recipe = tuple(applied.following(rows) for applied in self.recipe)
        identities = None if self.own_identities is None else self.own_identities[rows]
        return replace(self, frame=self.frame.iloc[rows], recipe=recipe, own_identities=identities)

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


def first_places(known: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.intp]:
    """Where each wanted number first stands among the known, or -1."""
    index = pd.Index(known)
    firsts = np.flatnonzero(~index.duplicated())
    return np.append(firsts, -1).take(index[firsts].get_indexer(pd.Index(wanted)))


def carried_over(column: pd.Series, source: Table, again: Table, or_sibling: bool = False) -> pd.Series:
    """The source's column, for the records of the same table made again.

    A record that the source lacks gets a missing value or, with `or_sibling`, one of its row number.
    """
    if np.array_equal(source.identities, again.identities):
        return column.set_axis(again.frame.index)
    places = first_places(source.identities, again.identities)
    if or_sibling and (lost := places < 0).any():
        places[lost] = first_places(source.row_numbers, again.row_numbers[lost])
    return column.reset_index(drop=True).reindex(places).set_axis(again.frame.index)
