"""The Feature Selection node: set aside the inputs that are useless, or say little about the target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic

from workbench.data.fields import Field, Role
from workbench.data.table import Table
from workbench.data.values import column_values
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.models.training import check_typed
from workbench.nodes.preparation import AimedNode, PreparationNode
from workbench.reporting.chart import Axis, Bars, Chart, Color
from workbench.reporting.report import Column, Report, Section, Sheet
from workbench.settings import Shown
from workbench.steps.relevance import Relevance, Values, relevance
from workbench.stream.node import Context, Palette, Result
from workbench.task import Task

_SCREENING = Shown(page=N_("Screening"))
_KEEP = (
    ("important", N_("The important fields")),
    ("top", N_("The top fields")),
    ("all", N_("All that pass screening")),
)
_MOST_BARS = 20


@dataclass(frozen=True, eq=False)
class Ranking(Report):
    """The window offers to generate a Filter node from it."""


class FeatureSelectionNode(PreparationNode, AimedNode):
    key: ClassVar[str] = "feature_selection"
    title: ClassVar[str] = N_("Feature Selection")
    description: ClassVar[str] = N_("Rank the inputs against the target, and set the useless ones aside.")
    palette: ClassVar[Palette] = Palette.MODELING

    keep: Annotated[Literal["important", "top", "all"], Shown(choices=_KEEP)] = pydantic.Field(
        "important",
        title=N_("Keep"),
        description=N_("The others get the role None. The best field always stays."),
    )
    least_importance: Annotated[float, Shown(when=("keep", ("important",)))] = pydantic.Field(
        0.95, ge=0, lt=1, title=N_("Importance above"), description=N_("Importance is 1 minus the p-value.")
    )
    top: Annotated[int, Shown(when=("keep", ("top",)))] = pydantic.Field(
        10, ge=1, title=N_("Number of fields")
    )
    most_missing: Annotated[float, _SCREENING] = pydantic.Field(
        70, ge=0, le=100, title=N_("Most missing values (%)")
    )
    most_in_one_category: Annotated[float, _SCREENING] = pydantic.Field(
        90, ge=0, le=100, title=N_("Most records in one category (%)")
    )
    most_categories: Annotated[float, _SCREENING] = pydantic.Field(
        95, ge=0, le=100, title=N_("Most categories (% of the records)")
    )
    least_variation: Annotated[float, _SCREENING] = pydantic.Field(
        0,
        ge=0,
        title=N_("Least coefficient of variation"),
        description=N_("Standard deviation over mean. Clementine's 0.1 would set body temperature aside."),
    )

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        target = self.field_or_target(None, table.schema)
        ranked, reasons = self._judged(table, target, context.task)
        names = list(ranked)
        important = sum(1 - each.p_value > self.least_importance for each in ranked.values())
        count = max({"important": important, "top": self.top, "all": len(names)}[self.keep], 1)
        report = _report(ranked, reasons, count, target)
        reasons |= dict.fromkeys(names[count:], _("Set aside by Feature Selection"))
        aside = (
            table.schema[name].model_copy(update={"role": Role.NONE, "reason": reason, "screened": True})
            for name, reason in reasons.items()
        )
        total = len({*names, *reasons})
        text = ngettext(
            "{kept:,} of {count:,} input is kept.", "{kept:,} of {count:,} inputs are kept.", total
        )
        note = text.format(kept=len(names[:count]), count=total)
        return Result(self.learnt(table.with_fields(*aside), inputs), output=report, notes=(note,))

    def _judged(self, table: Table, target: Field, task: Task) -> tuple[dict[str, Relevance], dict[str, str]]:
        """The ranked fields, best first, and why each of the others was screened out."""
        check_typed(target)
        outcomes = column_values(table.frame[target.name], target)
        chosen = table.learning_rows() & (outcomes >= 0 if target.is_categorical else np.isfinite(outcomes))
        fields = self.inputs_in(table.schema)
        if not (chosen.any() and fields):
            raise WorkbenchError(
                _("There is nothing to rank. It takes inputs, and records that have a target.")
            )
        rows = slice(None) if chosen.all() else np.flatnonzero(chosen)
        outcomes, ranked, reasons = outcomes[rows], {}, {}
        for done, field in enumerate(fields):
            task.report(done / len(fields))
            values = column_values(table.frame[field.name], field)[rows]
            if reason := self._flaw(values, field):
                reasons[field.name] = reason
            else:
                ranked[field.name] = relevance(values, field, outcomes, target)
        return dict(sorted(ranked.items(), key=lambda item: (item[1].p_value, -item[1].strength))), reasons

    def _flaw(self, values: Values, field: Field) -> str:
        present = values >= 0 if field.is_categorical else np.isfinite(values)
        known = values if present.all() else values[present]
        if not len(known) or 100 * (len(values) - len(known)) > self.most_missing * len(values):
            return _("{share:.0%} of the values are missing").format(share=1 - len(known) / len(values))
        if known.min() == known.max() and len(known) == len(values):
            return _("Every record has the same value")
        if field.is_categorical:
            counts = np.bincount(known)
            if 100 * counts.max() > self.most_in_one_category * len(values):
                return _("{share:.0%} of the records are in one category").format(
                    share=counts.max() / len(values)
                )
            if 100 * np.count_nonzero(counts) > self.most_categories * len(values):
                return _("Nearly every record has a category of its own")
        elif (
            self.least_variation
            and not field.is_date
            and known.std() < self.least_variation * abs(known.mean())
        ):
            return _("It hardly varies")
        return ""


def _report(ranked: dict[str, Relevance], reasons: dict[str, str], count: int, target: Field) -> Ranking:
    names, found = list(ranked), list(ranked.values())
    strength = _("Cramér's V") if target.is_categorical else _("Correlation ratio")
    sheet = Sheet(
        (
            Column(_("Field"), names, "text"),
            Column(_("Kept"), [_("yes") if at < count else _("no") for at in range(len(names))], "text"),
            Column(_("Importance"), [1 - each.p_value for each in found], "ratio", _("1 minus the p-value")),
            Column(strength, [each.strength for each in found], "ratio", _("From 0, unrelated, to 1")),
            Column(_("Chi-square") if target.is_categorical else "F", [each.statistic for each in found]),
            Column(_("df"), [each.freedom for each in found], "count", _("Degrees of freedom")),
        )
    )
    heights = np.array([each.strength for each in found[:_MOST_BARS]])
    places = np.arange(len(heights))
    sides: list[tuple[slice, Color, str]] = [
        (slice(count), "accent", _("Kept")),
        (slice(count, None), "muted", _("Set aside")),
    ]
    bars = tuple(
        Bars(
            places[part] - 0.4,
            places[part] + 0.4,
            0.0,
            heights[part],
            color,
            name,
            tuple(names[:_MOST_BARS][part]),
        )
        for part, color, name in sides
        if len(places[part])
    )
    title = _("Ranking against {target}").format(target=target.name)
    chart = Chart(Axis("", categories=tuple(names[:_MOST_BARS])), Axis(strength, low=0), bars, title)
    how = _("From the training records. Numbers are tested in up to ten equally full bands.")
    sections = [Section(_("Ranking"), chart if bars else None, sheet, (how,))]
    if reasons:
        columns = (
            Column(_("Field"), list(reasons), "text"),
            Column(_("Reason"), list(reasons.values()), "text"),
        )
        sections.append(Section(_("Screened out"), sheet=Sheet(columns)))
    return Ranking(tuple(sections))
