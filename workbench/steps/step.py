"""What every fitted step can do."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from workbench.data.fields import Field, Role, Schema
from workbench.data.profile import remeasured, screened
from workbench.data.table import Applied, Table
from workbench.language import _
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
        task.check()
        declared = tuple(as_declared(field, table.schema) for field in self.sources)
        column = self.model_copy(update={"sources": declared}).values(table.frame, task).rename(self.name)
        field = self.described(column, table.schema)
        if self.name not in table.schema:
            field = _kept_from_models(field, [table.schema[name] for name in self.reads])
        return self.recorded(table.with_column(field, column.array), table)

    def recorded(self, after: Table, before: Table) -> Table:
        """`after`, with this step at the end of its recipe."""
        read = before.frame[[name for name in self.reads if name in before.schema]]
        return replace(after, recipe=(*after.recipe, Applied(self, read)))


def as_source(field: Field) -> Field:
    """Only how to read the field, so that the same step on other records is an equal step."""
    return Field(name=field.name, storage=field.storage, level=field.level, missing_codes=field.missing_codes)


def as_sources(fields: Iterable[Field]) -> tuple[Field, ...]:
    return tuple(as_source(field) for field in fields)


def as_declared(field: Field, schema: Schema) -> Field:
    """A model's or step's field, with any missing codes that the table at hand adds."""
    added = schema[field.name].missing_codes if field.name in schema else ()
    return field.model_copy(update={"missing_codes": tuple(dict.fromkeys(field.missing_codes + added))})


def made_from_target(field: Field) -> Field:
    return field.model_copy(update={"role": Role.NONE, "reason": _("Made from the target")})


def _kept_from_models(field: Field, sources: list[Field]) -> Field:
    tells = any(each.role is Role.TARGET or each.scored or each == made_from_target(each) for each in sources)
    return made_from_target(field) if tells else field
