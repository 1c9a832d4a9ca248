"""What every fitted step can do."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Role, Schema
from workbench.data.profile import remeasured, screened
from workbench.data.table import Applied, Table
from workbench.language import _
from workbench.libraries import pd
from workbench.settings import Frozen
from workbench.task import Task


class Step(Frozen):
    """Makes or overwrites one field, from other fields of the same record. It holds all that it learnt."""

    kind: str
    name: str
    """The field that it writes."""
    sources: tuple[Field, ...]
    """The fields that it reads, as `as_source` gives them."""
    learnt: bool = False
    """Whether its figures came from training records."""

    @property
    def reads(self) -> list[str]:
        return [field.name for field in self.sources]

    @abstractmethod
    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series: ...

    @abstractmethod
    def sql(self) -> str:
        """A DuckDB expression for the same values, over the quoted names of the sources."""

    @abstractmethod
    def summary(self) -> str:
        """A few words, such as "age_BIN: age in 5 bins"."""

    def described(self, column: pd.Series, schema: Schema) -> Field:
        """The written field. One that is overwritten keeps its level, role and order."""
        return remeasured(column, schema[self.name]) if self.name in schema else screened(column)

    def apply(self, table: Table, task: Task) -> Table:
        bench = Bench(table)
        bench.apply(self, task)
        return bench.finished()


class Bench:
    """A table while steps work on it. It is put together once, since there may be thousands of them."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.fields = {field.name: field for field in table.schema}
        self.written: dict[str, pd.Series] = {}
        self.applied: list[Applied] = []

    def put(self, field: Field, column: pd.Series) -> None:
        self.fields[field.name], self.written[field.name] = field, column

    def apply(self, step: Step, task: Task, rows: NDArray[np.bool_] | None = None) -> None:
        """Records that are not among the rows get a missing value."""
        task.check()
        frame = self._table.frame
        schema = Schema(self.fields[name] for name in (*step.reads, step.name) if name in self.fields)
        columns = {name: self.written[name] if name in self.written else frame[name] for name in step.reads}
        read = pd.DataFrame({name: column.array for name, column in columns.items()}, frame.index, copy=False)
        declared = tuple(as_declared(field, schema) for field in step.sources)
        column = step.model_copy(update={"sources": declared}).values(read, task).rename(step.name)
        if rows is not None:
            column = column.where(rows)
        field = step.described(column, schema)
        telling = [schema[name] for name in step.reads if tells_target(schema[name])]
        if step.name in schema:  # an input may be filled in by a model, though not by the target itself
            telling = [each for each in telling if field.role is Role.INPUT and not each.scored]
        if telling:
            field = made_from_target(field)
        self.put(field, column)
        self.applied.append(applied_to(step, read, rows))

    def finished(self) -> Table:
        table, schema = self._table, Schema(self.fields.values())
        columns = {name: column.array for name, column in self.written.items() if name in schema}
        frame = table.frame.drop(columns=[name for name in table.schema.names if name not in schema])
        for name in (name for name in columns if name in table.schema):
            frame[name] = pd.Series(columns[name], frame.index, copy=False)
        if new := {name: values for name, values in columns.items() if name not in table.schema}:
            frame = pd.concat([frame, pd.DataFrame(new, frame.index, copy=False)], axis="columns")
        return replace(table, schema=schema, frame=frame, recipe=(*table.recipe, *self.applied))


def applied_to(step: Step, read: pd.DataFrame, rows: NDArray[np.bool_] | None = None) -> Applied:
    """The line of a recipe for a step that read these columns, at these rows or at all."""
    return Applied(step, lambda: read.reset_index(drop=True).iloc[slice(None) if rows is None else rows])


def as_source(field: Field) -> Field:
    """Only how to read the field, so that the same step on other records is an equal step."""
    return Field(name=field.name, storage=field.storage, level=field.level, missing_codes=field.missing_codes)


def as_sources(fields: Iterable[Field]) -> tuple[Field, ...]:
    return tuple(as_source(field) for field in fields)


def as_declared(field: Field, schema: Schema) -> Field:
    """A model's or step's field, with any missing codes that the table at hand adds."""
    added = schema[field.name].missing_codes if field.name in schema else ()
    if not added:
        return field
    return field.model_copy(update={"missing_codes": tuple(dict.fromkeys(field.missing_codes + added))})


def made_from_target(field: Field) -> Field:
    return field.model_copy(update={"role": Role.NONE, "reason": _("Made from the target")})


def tells_target(field: Field) -> bool:
    """Whether a field made from this one would give the target away."""
    return field.role is Role.TARGET or bool(field.scored) or field == made_from_target(field)
