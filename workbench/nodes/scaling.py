"""The Normalize and PCA nodes."""

import math
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.nodes.preparation import SUPERSEDE, AimedNode, Fitted, StepNode, check_new, learnable
from workbench.settings import Shown
from workbench.steps.kinds import Component, Scale
from workbench.steps.moments import root_mean_square
from workbench.steps.step import as_source, as_sources
from workbench.task import Task

_FIELDS = pydantic.Field((), title=N_("Fields"), description=N_("If none is chosen: every continuous input."))
_ENDINGS = {"range": "_NORM", "z": "_Z"}
_LOADINGS_SHOWN = 4


class NormalizeNode(StepNode, AimedNode):
    key: ClassVar[str] = "normalize"
    title: ClassVar[str] = N_("Normalize")
    description: ClassVar[str] = N_("Put numbers on one scale: from 0 to 1, or as z-scores.")

    fields: Annotated[tuple[str, ...], Shown(editor="number_fields")] = _FIELDS
    method: Annotated[
        Literal["range", "z"], Shown(choices=(("range", N_("0 to 1")), ("z", N_("Z-score"))))
    ] = pydantic.Field(
        "range",
        title=N_("Scale"),
        description=N_("Learnt from the training records, so other records may fall outside 0 to 1."),
    )
    supersede: bool = SUPERSEDE

    def relies_on(self) -> list[str]:
        return list(self.fields)

    def fitted(self, table: Table, task: Task) -> Fitted:
        rows, steps = table.learning_rows(), []
        for field in _without_dates(self.numbers_in(self.fields, table.schema), self.fields):
            task.check()
            values, centre, spread = learnable(table, field, rows)[0], 0.0, 0.0
            if len(values) > 1:
                low, high = float(values.min()), float(values.max())
                by_range = self.method == "range" or low == high
                centre = low if by_range else float(values.mean())
                spread = high - low if by_range else _deviation(values - centre, len(values))
            name = check_new(field.name + _ENDINGS[self.method], table.schema)
            steps.append(
                Scale(
                    name=name, sources=(as_source(field),), centre=centre, spread=spread or 1.0, learnt=True
                )
            )
        return Fitted(steps, [step.summary() for step in steps], self.supersede)


class PcaNode(StepNode, AimedNode):
    key: ClassVar[str] = "pca"
    title: ClassVar[str] = N_("PCA")
    description: ClassVar[str] = N_("Replace many correlated numbers with a few principal components.")

    fields: Annotated[tuple[str, ...], Shown(editor="number_fields")] = _FIELDS
    keep: Annotated[
        Literal["variance", "count"],
        Shown(choices=(("variance", N_("A share of the variance")), ("count", N_("A number")))),
    ] = pydantic.Field("variance", title=N_("Components"))
    variance: Annotated[float, Shown(when=("keep", ("variance",)))] = pydantic.Field(
        90, gt=0, le=100, title=N_("Variance to keep (%)")
    )
    components: Annotated[int, Shown(when=("keep", ("count",)))] = pydantic.Field(
        2, ge=1, le=10_000, title=N_("Number of components")
    )
    standardize: bool = pydantic.Field(
        True,
        title=N_("Give every field the same weight"),
        description=N_("Uses correlations, so that a field's unit does not matter. Off: covariances."),
    )
    beginning: str = pydantic.Field("PC", min_length=1, title=N_("Start of the new names"))
    supersede: bool = SUPERSEDE

    def relies_on(self) -> list[str]:
        return list(self.fields)

    def fitted(self, table: Table, task: Task) -> Fitted:
        from sklearn.decomposition import PCA

        fields = _without_dates(self.numbers_in(self.fields, table.schema), self.fields)
        rows = table.learning_rows()
        centred = np.zeros((np.count_nonzero(rows), len(fields)), order="F")
        means, spreads = np.zeros(len(fields)), np.ones(len(fields))
        for at, field in enumerate(fields):
            task.check()
            values, known = learnable(table, field, rows)
            if len(values) and values.min() < values.max():
                means[at], column = values.mean(), centred[:, at]
                column[slice(None) if len(values) == len(column) else known[rows]] = values - means[at]
                if self.standardize:
                    spreads[at] = _deviation(column, len(values))
                    column /= spreads[at]
        if len(fields) < 2 or not centred.any():
            raise WorkbenchError(
                _("PCA needs at least two fields of numbers, and records that differ in them.")
            )
        found = PCA(copy=False).fit(centred)
        shares = found.explained_variance_ratio_
        enough = int(np.searchsorted(np.cumsum(shares), self.variance / 100 - 1e-9)) + 1
        count = min(
            enough if self.keep == "variance" else self.components, int(np.count_nonzero(shares > 1e-12))
        )
        steps, sources, centre = [], as_sources(fields), tuple(means.tolist())
        notes = [_("The components keep {share:.1%} of the variance.").format(share=shares[:count].sum())]
        for number, (loadings, share) in enumerate(zip(found.components_[:count], shares, strict=False), 1):
            name = check_new(f"{self.beginning}{number}", table.schema)
            weights = tuple((loadings / spreads).tolist())
            steps.append(Component(name=name, sources=sources, means=centre, weights=weights, learnt=True))
            largest = np.argsort(-np.abs(loadings), kind="stable")[:_LOADINGS_SHOWN]
            terms = " ".join(f"{loadings[at]:+.2f} {fields[at].name}" for at in largest)
            notes.append(f"{name} ({share:.1%}): {terms}" + (" …" if len(fields) > len(largest) else ""))
        return Fitted(steps, notes, self.supersede)


def _deviation(centred: NDArray[np.float64], count: int) -> float:
    """The sample standard deviation of so many values. Any further ones are zero."""
    return root_mean_square(centred) * math.sqrt(len(centred) / (count - 1))


def _without_dates(fields: list[Field], chosen: tuple[str, ...]) -> list[Field]:
    if dates := [field.name for field in fields if field.is_date and field.name in chosen]:
        message = _("“{name}” holds dates. Derive a number from it first, such as year({name}).")
        raise WorkbenchError(message.format(name=dates[0]))
    return [field for field in fields if not field.is_date]
