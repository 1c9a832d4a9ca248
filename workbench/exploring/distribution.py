"""How many records have each value of a field."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pydantic

from workbench.data.fields import Field, Level, Role
from workbench.data.table import Table
from workbench.exploring import choosing
from workbench.exploring.categories import Categories
from workbench.exploring.choosing import ColorField, FieldName
from workbench.exploring.stacks import Stacks
from workbench.language import N_, _
from workbench.reporting.chart import Axis
from workbench.reporting.report import Column, Report
from workbench.settings import Settings, Shown
from workbench.task import Task

_ORDERS = (("value", N_("By value")), ("count", N_("By count")))
_HALF_BAR = 0.38


@dataclass(frozen=True, eq=False, kw_only=True)
class DistributionReport(Report):
    field: Field


class Distribution(Settings):
    field: FieldName = pydantic.Field(None, title=N_("Field"))
    color: ColorField = None
    order: Annotated[Literal["value", "count"], Shown(choices=_ORDERS)] = pydantic.Field(
        "value", title=N_("Order")
    )
    most_bars: int = pydantic.Field(
        100,
        ge=2,
        le=250,
        title=N_("Most bars"),
        description=N_("The rarest values beyond these share one bar."),
    )

    def report(self, table: Table, task: Task) -> Report:
        lacking = _("There is no field of classes. For measured numbers, use a Histogram node.")
        field = choosing.chosen(
            table, self.field, choosing.likely(table, choosing.is_class, first=Role.TARGET), lacking
        )
        color = choosing.color_field(table, self.color, [field])
        bars = Categories.of(table, field, self.most_bars)
        task.report(0.5)
        classes = Categories.to_color(table, color)
        counts = classes.crossed(bars.codes, len(bars)) if color else bars.counts[None, :]
        order = np.arange(len(bars))
        if self.order == "count":
            plain = bars.distinct if bars.distinct <= self.most_bars else self.most_bars - 1
            order[:plain] = np.argsort(-bars.counts[:plain], kind="stable")
        names, places = tuple(bars.names[at] for at in order), np.arange(len(bars), dtype=np.float64)
        axis = Axis(field.name, categories=names)
        is_target = field.role is Role.TARGET or field.scored is not None
        own_colors = [bars.colors[at] for at in order if is_target]
        sides = places - _HALF_BAR, places + _HALF_BAR
        stacks = Stacks(axis, *sides, names, counts[:, order], classes, color, own_colors)
        fields = choosing.field_choice(
            table,
            "field",
            _("Field"),
            lambda each: each.level is not Level.CONTINUOUS or bool(each.values),
            field,
        )
        sections = stacks.sections(Column(field.name, names, "text"))
        return DistributionReport(
            sections, choices=(fields, choosing.color_choice(table, color)), field=field
        )
