"""One field against another, a point for each record."""

import numpy as np
import pydantic

from workbench.data.fields import Field, Level, Storage
from workbench.data.table import Table
from workbench.data.values import Floats, numbers
from workbench.exploring import choosing
from workbench.exploring.categories import Categories
from workbench.exploring.choosing import ColorField, FieldName
from workbench.language import N_, _
from workbench.reporting.chart import Axis, Chart, Points
from workbench.reporting.report import Cell, Column, Report, Section, Sheet
from workbench.reporting.thinning import thinned, thinning_note
from workbench.reporting.ticks import value_text
from workbench.settings import Settings
from workbench.task import Task

_MOST_CATEGORIES = 40
_JITTER = 0.3
_LAYERS = 24


class Scatter(Settings):
    x: FieldName = pydantic.Field(None, title=N_("X field"))
    y: FieldName = pydantic.Field(None, title=N_("Y field"))
    color: ColorField = None

    def report(self, table: Table, task: Task) -> Report:
        lacking = _("A plot needs two fields. For one, use a Histogram or a Distribution node.")
        across = choosing.chosen(table, self.x, _likely(table, self.y), lacking)
        up = choosing.chosen(table, self.y, _likely(table, across.name), lacking)
        color = choosing.color_field(table, self.color)
        (x_axis, x), (y_axis, y) = _placed(table, across), _placed(table, up)
        classes = Categories.to_color(table, color)
        codes, known = classes.codes, np.isfinite(x) & np.isfinite(y)
        if not known.any():
            raise choosing.no_pairs(across, up)
        if not known.all():
            x, y, codes = x[known], y[known], codes[known]
        random, points, rows = np.random.default_rng(0), [], []
        for place, (name, tint) in enumerate(zip(classes.names, classes.colors, strict=True)):
            task.report(place / len(classes))
            if len(own := np.flatnonzero(codes == place)):
                own_x, own_y = (x, y) if len(own) == len(x) else (x.take(own), y.take(own))
                kept = thinned(own_x, own_y, len(own) / len(x))
                spread = [
                    values[kept] + bool(axis.categories) * random.uniform(-_JITTER, _JITTER, len(kept))
                    for values, axis in ((own_x, x_axis), (own_y, y_axis))
                ]
                points.append((random.permutation(np.transpose(spread)), tint, name))
                rows.append((name or _("All records"), len(own), *_summary(own_x, own_y, x_axis, y_axis)))
        drawn = sum(len(spots) for spots, _tint, _name in points)
        # The classes take turns, lest the last one hide the others.
        turns = max(_LAYERS // len(points), 1) if len(points) > 1 else 1
        layers = tuple(
            Points(spots[turn::turns, 0], spots[turn::turns, 1], tint, name, drawn)
            for turn in reversed(range(turns))
            for spots, tint, name in points
        )
        title = _("{y} against {x}").format(x=across.name, y=up.name)
        names, counts, x_means, y_means, correlations = zip(*rows, strict=True)
        columns = (
            Column(color.name if color else "", names, "text"),
            Column(_("Records"), counts, "count"),
            Column(_("Mean {field}").format(field=across.name), x_means),
            Column(_("Mean {field}").format(field=up.name), y_means),
            Column(_("Correlation"), correlations, "ratio"),
        )
        section = Section(_("Plot"), Chart(x_axis, y_axis, layers, title), Sheet(columns))
        notes = thinning_note(drawn, len(x))
        notes += choosing.left_out_note(len(table) - len(x))
        choices = (
            choosing.field_choice(table, "x", _("X"), _can_be_placed, across),
            choosing.field_choice(table, "y", _("Y"), _can_be_placed, up),
            choosing.color_choice(table, color),
        )
        return Report((section,), notes, choices)


def _can_be_placed(field: Field) -> bool:
    return field.level is not Level.TYPELESS


def _likely(table: Table, other: str | None) -> Field | None:
    return choosing.likely(table, choosing.is_number, [other]) or choosing.likely(
        table, _can_be_placed, [other]
    )


def _placed(table: Table, field: Field) -> tuple[Axis, Floats]:
    if choosing.is_number(field):
        axis = Axis(
            field.name, "date" if field.is_date else "whole" if field.storage is Storage.INTEGER else "number"
        )
        return axis, numbers(table.frame[field.name], field)
    found = Categories.of(table, field, _MOST_CATEGORIES)
    return Axis(field.name, categories=found.names), found.codes.astype(float)


def _summary(x: Floats, y: Floats, x_axis: Axis, y_axis: Axis) -> tuple[Cell, Cell, Cell]:
    """The two means and the correlation, where they mean something."""

    def written(mean: float, axis: Axis) -> Cell:
        return None if axis.categories else value_text(axis, mean) if axis.kind == "date" else mean

    means, correlation = (float(x.mean()), float(y.mean())), None
    if not (x_axis.categories or y_axis.categories) and x.min() < x.max() and y.min() < y.max():
        x, y = x - means[0], y - means[1]
        with np.errstate(all="ignore"):
            correlation = float(x @ y / np.sqrt(x @ x) / np.sqrt(y @ y))
    return written(means[0], x_axis), written(means[1], y_axis), correlation
