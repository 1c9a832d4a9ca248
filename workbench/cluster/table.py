"""A table whose records are never in one place: its files, and what has been done to them since."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from workbench.cluster import session
from workbench.cluster.digest import Digest, Profile
from workbench.cluster.work import Sources
from workbench.data.fields import Field, Schema
from workbench.data.reading import ReadOptions
from workbench.data.table import Applied, Table
from workbench.language import _
from workbench.libraries import pd
from workbench.steps.columns import blanked
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.cluster.files import Piece

T = TypeVar("T")

FIRST_ROWS = 1000


class Operation(NamedTuple):
    """Works on each partition by itself, and keeps the row numbers in the index."""

    apply: Callable[[pd.DataFrame], pd.DataFrame]
    reads: Collection[str] = ()


@dataclass(frozen=True)
class Part:
    piece: Piece
    first_row: int = 0
    length: int = 0
    """After all operations, and likewise `position`: how many records come before it."""
    position: int = 0


@dataclass(frozen=True)
class Loader:
    """Makes a partition on a worker."""

    plan: tuple[Operation, ...]
    names: Sequence[str]

    def __call__(self, part: Part) -> pd.DataFrame:
        reads = {name for operation in self.plan for name in operation.reads}
        frame = part.piece.read(reads.union(self.names))
        frame.index = pd.RangeIndex(part.first_row, part.first_row + len(frame))
        for operation in self.plan:
            frame = operation.apply(frame)
        return frame[list(self.names)]


@dataclass(frozen=True, eq=False)
class LargeTable(Table):
    """The schema describes all the records, but `frame` and `len` are of the first few alone."""

    parts: tuple[Part, ...] = ()
    plan: tuple[Operation, ...] = ()
    digests: Mapping[str, Digest] = field(default_factory=dict)
    """With missing codes blanked. A field that a model or a partition added has none."""
    learnt: Mapping[str, Sequence[Field]] = field(default_factory=dict)
    """By field of predictions, if its model learnt from these records: the partition fields back then."""
    warnings: tuple[str, ...] = ()
    """What the reader left out or was unsure of."""

    @classmethod
    def read(cls, pattern: Path, options: ReadOptions, task: Task) -> LargeTable:
        from workbench.cluster.files import pieces_of

        pieces = pieces_of(pattern, options, task)
        task.report(0, _("Connecting to the cluster"))
        cluster = session.current(task)
        task.report(0, _("Reading rows"))
        found = cluster.summed(_first_profile, Profile.merged, pieces, task)
        parts = tuple(replace(part, first_row=part.position) for part in _counted(map(Part, pieces), found))
        schema = Schema(digest.field() for digest in found.digests.values())
        table = cls(
            schema, pd.DataFrame(), parts=parts, digests=found.digests, warnings=tuple(found.warnings)
        )
        return table.conformed(schema.names).with_first_rows(task)

    @property
    def records(self) -> int:
        return sum(part.length for part in self.parts)

    @property
    def first_rows(self) -> Table:
        return Table(self.schema, self.frame, self.recipe)

    def then(self, apply: Callable[[pd.DataFrame], pd.DataFrame], reads: Collection[str] = ()) -> LargeTable:
        return replace(self, plan=(*self.plan, Operation(apply, reads)))

    def showing(self, first_rows: Table) -> LargeTable:
        recipe = tuple(each if each.read is None else Applied(each.step) for each in first_rows.recipe)
        return replace(self, schema=first_rows.schema, frame=first_rows.frame, recipe=recipe)

    def stand_in(self, names: Sequence[str]) -> Table:
        """A short table whose named fields have all the values, or the range, of the whole."""
        columns = {name: self.digests[name].stand_in for name in names}
        rows = np.arange(max(map(len, columns.values()), default=0))
        cycled = {name: column.array.take(rows % len(column)) for name, column in columns.items()}
        return Table(self.schema, pd.DataFrame(cycled), self.recipe)

    def profiled(self, fields: Sequence[Field], task: Task) -> LargeTable:
        """With the digests of these fields made anew, and the records counted."""
        loader = Loader(self.plan, [each.name for each in fields])
        work = partial(_profile, loader, [each for each in fields if each.missing_codes])
        found = session.current(task).summed(work, Profile.merged, self.parts, task)
        return replace(self, parts=_counted(self.parts, found), digests={**self.digests, **found.digests})

    def conformed(self, names: Iterable[str]) -> LargeTable:
        """Each partition gets the types of the whole, even if it happens to hold no fraction or no value."""
        return self.then(partial(_conformed, {name: self.digests[name].dtype for name in names}))

    def with_first_rows(self, task: Task) -> LargeTable:
        parts = [part for part in self.parts if part.length and part.position < FIRST_ROWS] or self.parts[:1]
        work = partial(_first, Loader(self.plan, self.schema.names))
        return replace(self, frame=pd.concat(session.current(task).each(work, parts, task.silent())))

    def kept(self, names: Sequence[str], work: Callable[[pd.DataFrame], Any], task: Task) -> Sources:
        """What `work` makes of each partition's named fields, left on the workers."""
        return session.current(task).keep(partial(_after, Loader(self.plan, names), work), self._filled)

    def summed(
        self,
        names: Sequence[str],
        work: Callable[[pd.DataFrame], T],
        merge: Callable[[Sequence[T]], T],
        task: Task,
    ) -> T:
        return session.current(task).summed(
            partial(_after, Loader(self.plan, names), work), merge, self._filled, task
        )

    def each(self, work: Callable[[pd.DataFrame], T], task: Task) -> Iterator[T]:
        """What `work` makes of each partition in turn, brought to this machine."""
        return session.current(task).each(
            partial(_after, Loader(self.plan, self.schema.names), work), self._filled, task
        )

    @property
    def _filled(self) -> Sequence[Part]:
        return [part for part in self.parts if part.length] or self.parts[:1]


def _counted(parts: Iterable[Part], found: Profile) -> tuple[Part, ...]:
    positions = np.cumsum([0, *found.lengths[:-1]]).tolist()
    return tuple(
        replace(part, length=length, position=position)
        for part, length, position in zip(parts, found.lengths, positions, strict=True)
    )


def _first_profile(piece: Piece) -> Profile:
    frame, warnings = piece.read_with_warnings()
    return replace(Profile.of(piece.path, frame), warnings=warnings)


def _profile(loader: Loader, coded: Sequence[Field], part: Part) -> Profile:
    frame = loader(part)
    for each in coded:
        frame[each.name] = blanked(frame[each.name], each)
    return Profile.of(part.piece.path, frame)


def _after(loader: Loader, work: Callable[[pd.DataFrame], T], part: Part) -> T:
    return work(loader(part))


def _first(loader: Loader, part: Part) -> pd.DataFrame:
    return loader(part).iloc[: max(FIRST_ROWS - part.position, 0)].copy()


def _conformed(dtypes: Mapping[str, Any], frame: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name, column in frame.items():
        dtype = dtypes.get(str(name), column.dtype)
        if dtype != column.dtype and column.isna().all():
            column = pd.Series(None, frame.index, dtype)
        elif isinstance(dtype, pd.CategoricalDtype):
            column = column.astype("category").cat.set_categories(dtype.categories, ordered=dtype.ordered)
        columns[name] = column.astype(dtype)
    return pd.DataFrame(columns, frame.index, copy=False)
