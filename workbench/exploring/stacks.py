"""Bars that are split by class, as counts and as shares: what Distribution and Histogram both show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field
from workbench.exploring.categories import Categories
from workbench.language import _
from workbench.reporting.chart import Axis, Bars, Chart, Color, Labels, Mark
from workbench.reporting.report import Column, Section, Sheet


@dataclass(frozen=True, eq=False)
class Stacks:
    axis: Axis
    """With categories, the bars lie across."""
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    names: Sequence[str]
    counts: NDArray[np.int64]
    """counts[class, bar]"""
    classes: Categories
    color: Field | None
    own_colors: Sequence[Color] = ()
    """Of each bar, if it is a class itself."""

    def sections(self, *leading: Column) -> tuple[Section, ...]:
        """`leading` names the bars in the sheets."""
        totals = self.counts.sum(axis=0)
        overall = (
            *leading,
            Column(_("Records"), totals.tolist(), "count"),
            Column(_("Share"), (totals / totals.sum()).tolist(), "percent"),
        )
        records = self._chart(self.counts, Axis(_("Records"), "whole", 0))
        if self.axis.categories:
            records = self._labelled(records, totals)
        if not self.color:
            return (Section(_("Counts"), records, Sheet(overall)),)
        shares = self.counts / np.where(totals, totals, np.nan)
        by_class = zip(self.classes.names, self.counts.tolist(), shares.tolist(), strict=True)
        counted, shared = zip(
            *(
                (Column(name, counts, "count"), Column(name, parts, "percent"))
                for name, counts, parts in by_class
            ),
            strict=True,
        )
        filled = self._chart(np.nan_to_num(shares), Axis(_("Share of each bar"), "percent", 0, 1))
        return (
            Section(_("Counts"), records, Sheet((*overall, *counted))),
            Section(_("Shares"), filled, Sheet((*overall[:-1], *shared))),
        )

    def _labelled(self, chart: Chart, totals: NDArray[np.int64]) -> Chart:
        marks: Sequence[Mark] = chart.marks
        if self.own_colors and not self.color:
            marks = [
                Bars(0, totals[bar], self.starts[bar], self.ends[bar], color, tips=(self._tip(bar),))
                for bar, color in enumerate(self.own_colors)
            ]
        texts = tuple(f"{count:,} ({count / totals.sum():.1%})" for count in totals.tolist())
        longer = replace(chart.x, high=float(totals.max()) * 1.28)
        return replace(chart, x=longer, marks=(*marks, Labels(totals, (self.starts + self.ends) / 2, texts)))

    def _chart(self, lengths: NDArray[np.number], along: Axis) -> Chart:
        tops, marks = lengths.cumsum(axis=0), []
        tips = [self._tip(bar) for bar in range(len(self.names))]
        for place, (name, color) in enumerate(zip(self.classes.names, self.classes.colors, strict=True)):
            drawn = np.flatnonzero(lengths[place])
            base = self.starts[drawn], self.ends[drawn]
            reach = (tops - lengths)[place, drawn], tops[place, drawn]
            (left, right), (bottom, top) = (reach, base) if self.axis.categories else (base, reach)
            marks.append(Bars(left, right, bottom, top, color, name, tuple(tips[bar] for bar in drawn)))
        title = self.axis.title
        if self.color:
            title = _("{field} by {color}").format(field=title, color=self.color.name)
        x, y = (along, self.axis) if self.axis.categories else (self.axis, along)
        return Chart(x, y, tuple(marks), title)

    def _tip(self, bar: int) -> str:
        counts = self.counts[:, bar].tolist()
        total = sum(counts)
        lines = [f"{self.names[bar]}: {total:,} ({total / self.counts.sum():.1%})"]
        if self.color:
            named = zip(self.classes.names, counts, strict=True)
            lines += [
                f"{self.color.name} = {name}: {count:,} ({count / total:.1%})"
                for name, count in named
                if count
            ]
        return "\n".join(lines)
