"""Every kind of step."""

from __future__ import annotations

from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field, Level, Role, Schema, Storage, Value
from workbench.data.profile import measure
from workbench.data.values import as_texts, distinct, is_missing, label, numbers, positions
from workbench.language import N_, _
from workbench.libraries import pd
from workbench.steps import sql
from workbench.steps.expressions import Expression
from workbench.steps.step import Step
from workbench.task import Task

_FEWEST_CUTS_TO_SEARCH = 32


class _OfOneField(Step):
    sources: tuple[Field]

    @property
    def source(self) -> Field:
        return self.sources[0]


class Rename(_OfOneField):
    """When a model applies it, the field stays under its old name too."""

    kind: Literal["rename"] = "rename"

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        return frame[self.source.name]

    def described(self, column: pd.Series, schema: Schema) -> Field:
        return schema[self.source.name].model_copy(update={"name": self.name})

    def sql(self) -> str:
        return sql.quoted(self.source.name)

    def summary(self) -> str:
        return _("{name}: {source} renamed").format(name=self.name, source=self.source.name)


class Compute(Step):
    kind: Literal["compute"] = "compute"
    expression: str

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        return Expression(self.expression, self.sources).values(frame, task)

    def sql(self) -> str:
        return Expression(self.expression, self.sources).sql()

    def summary(self) -> str:
        return f"{self.name} = {' '.join(self.expression.split())}"


class Fill(_OfOneField):
    """Puts one value where the field is missing."""

    kind: Literal["fill"] = "fill"
    value: Value

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        field, column = self.source, frame[self.source.name]
        if field.storage is Storage.TEXT:
            texts, text = as_texts(column, field), label(self.value)
            texts = texts if text in texts.categories else texts.add_categories([text])
            return pd.Series(texts.fillna(text), frame.index)
        if column.dtype == np.int64 and isinstance(self.value, int) and not field.is_date:
            return column.mask(is_missing(column, field), self.value)
        values = numbers(column, field)
        filler = numbers(pd.Series([self.value]), field.model_copy(update={"missing_codes": ()}))
        filled = pd.Series(np.where(np.isnan(values), filler[0], values), frame.index, copy=False)
        if field.is_date:
            return (filled * 1e6).round().astype(np.int64).astype("datetime64[us]")
        return filled.astype(bool) if field.storage is Storage.BOOLEAN else filled

    def described(self, column: pd.Series, schema: Schema) -> Field:
        return super().described(column, Schema([schema[self.name].model_copy(update={"missing_codes": ()})]))

    def sql(self) -> str:
        value = (
            sql.double(self.value) if isinstance(self.value, float) else sql.value_of(self.value, self.source)
        )
        return f"COALESCE({sql.known(self.source)}, {value})"

    def summary(self) -> str:
        shown = f"{self.value:.6g}" if isinstance(self.value, float) else label(self.value)
        return _("{name}: missing values become {value}").format(name=self.name, value=shown)


class Recode(_OfOneField):
    """Gives categories new names, as text. Several may get the same."""

    kind: Literal["recode"] = "recode"
    changes: tuple[tuple[Value, str | None], ...]
    """Each old value with its new one; None makes it missing."""
    keeps_others: bool = True
    others: str | None = None
    """What the other values become, unless they are kept."""

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        codes, found = distinct(frame[self.source.name])
        changed = positions(found, [old for old, _new in self.changes])
        declared = positions(found, self.source.missing_codes) >= 0

        def recoded(old: object, change: int) -> str | None:
            if change >= 0:
                return self.changes[change][1]
            return label(old) if self.keeps_others else self.others

        texts = [
            None if skip else recoded(old, at) for old, at, skip in zip(found, changed, declared, strict=True)
        ]
        new_codes, categories = pd.factorize(pd.Series(texts, dtype="str"))
        lookup = np.append(new_codes, -1).astype(codes.dtype)
        return pd.Series(pd.Categorical.from_codes(lookup.take(codes), categories), frame.index)

    def described(self, column: pd.Series, schema: Schema) -> Field:
        before = schema[self.source.name]
        field = measure(column, Level.ORDINAL if before.level is Level.ORDINAL else None)
        if before.level is Level.ORDINAL:
            ordered = self.values(pd.DataFrame({before.name: before.values}), Task()).dropna()
            field = field.model_copy(update={"values": tuple(dict.fromkeys([*ordered, *field.values]))})
        keeps_role = self.name in schema and before.level is not Level.TYPELESS
        return field.model_copy(update={"role": before.role if keeps_role else Role.INPUT})

    def sql(self) -> str:
        field, known = self.source, sql.known(self.source)
        cases = "".join(
            f" WHEN {known} = {sql.value_of(old, field)} THEN {sql.literal(new)}" for old, new in self.changes
        )
        text = f"CAST({known} AS VARCHAR)"
        if field.storage is Storage.BOOLEAN:
            text = f"CASE WHEN {known} THEN 'True' ELSE 'False' END"
        elif field.storage is Storage.REAL:
            whole = f"CAST(CAST({known} AS BIGINT) AS VARCHAR)"
            text = f"CASE WHEN {known} = FLOOR({known}) THEN {whole} ELSE {text} END"
        others = text if self.keeps_others else sql.literal(self.others)
        return f"CASE WHEN {known} IS NULL THEN NULL{cases} ELSE {others} END"

    def summary(self) -> str:
        return _("{name}: {source} reclassified").format(name=self.name, source=self.source.name)


class Bin(_OfOneField):
    """The outer bins are open, so that every new value has one."""

    kind: Literal["bin"] = "bin"
    cuts: tuple[float, ...]
    labels: tuple[str | int, ...]
    cut_goes_up: bool = False
    """Whether a value on a cut is in the bin above it."""

    @pydantic.model_validator(mode="after")
    def _has_a_label_for_each_bin(self) -> Self:
        rising = all(low < high for low, high in pairwise(self.cuts))
        if not (rising and len(self.labels) == len(set(self.labels)) == len(self.cuts) + 1):
            raise ValueError(N_("its bins do not match"))
        return self

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        values = numbers(frame[self.source.name], self.source)
        if len(self.cuts) < _FEWEST_CUTS_TO_SEARCH:
            codes: NDArray[np.signedinteger] = np.zeros(len(values), np.int8)
            for cut in self.cuts:
                codes += values >= cut if self.cut_goes_up else values > cut
        else:
            codes = np.searchsorted(self.cuts, values, "right" if self.cut_goes_up else "left")
        codes[np.isnan(values)] = -1
        kind = pd.CategoricalDtype(list(self.labels), ordered=True)
        return pd.Series(pd.Categorical.from_codes(codes, dtype=kind), frame.index)

    def described(self, column: pd.Series, schema: Schema) -> Field:
        return measure(column, Level.ORDINAL)

    def sql(self) -> str:
        known, below = sql.known_number(self.source), "<" if self.cut_goes_up else "<="
        cases = "".join(
            f" WHEN {known} {below} {sql.bound_of(cut, self.source)} THEN {sql.literal(name)}"
            for cut, name in zip(self.cuts, self.labels, strict=False)
        )
        return f"CASE WHEN {known} IS NULL THEN NULL{cases} ELSE {sql.literal(self.labels[-1])} END"

    def summary(self) -> str:
        message = _("{name}: {source} in {count} bins")
        return message.format(name=self.name, source=self.source.name, count=len(self.labels))


class Scale(_OfOneField):
    kind: Literal["scale"] = "scale"
    centre: float
    spread: pydantic.PositiveFloat

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        values = numbers(frame[self.source.name], self.source) - self.centre
        values /= self.spread
        return pd.Series(values, frame.index, copy=False)

    def described(self, column: pd.Series, schema: Schema) -> Field:
        return measure(column, Level.CONTINUOUS)

    def sql(self) -> str:
        return f"({sql.known_number(self.source)} - {sql.double(self.centre)}) / {sql.double(self.spread)}"

    def summary(self) -> str:
        return f"{self.name} = ({self.source.name} − {self.centre:.6g}) / {self.spread:.6g}"


class Component(Step):
    """A weighted sum of fields, each less its mean. A missing value counts as the mean."""

    kind: Literal["component"] = "component"
    means: tuple[float, ...]
    weights: tuple[float, ...]

    @pydantic.model_validator(mode="after")
    def _has_a_weight_for_each_field(self) -> Self:
        if not len(self.sources) == len(self.means) == len(self.weights) > 0:
            raise ValueError(N_("its weights do not match"))
        return self

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        # Summed in SQL's order and not by BLAS: a last digit decides the branch of a value on a threshold.
        total, term = np.zeros(len(frame)), np.empty(len(frame))
        for field, mean, weight in zip(self.sources, self.means, self.weights, strict=True):
            np.subtract(numbers(frame[field.name], field), mean, out=term)
            term *= weight
            term[np.isnan(term)] = 0.0
            total += term
        return pd.Series(total, frame.index, copy=False)

    def described(self, column: pd.Series, schema: Schema) -> Field:
        return measure(column, Level.CONTINUOUS)

    def sql(self) -> str:
        return " + ".join(
            f"COALESCE(({sql.known_number(field)} - {sql.double(mean)}) * {sql.double(weight)}, 0e0)"
            for field, mean, weight in zip(self.sources, self.means, self.weights, strict=True)
        )

    def summary(self) -> str:
        return _("{name}: a principal component of {count} fields").format(
            name=self.name, count=len(self.sources)
        )


AnyStep = Annotated[
    Rename | Compute | Fill | Recode | Bin | Scale | Component, pydantic.Field(discriminator="kind")
]
