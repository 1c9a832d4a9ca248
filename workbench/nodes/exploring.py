"""The nodes that give a report: the graphs, Evaluation, Data Audit, Matrix and Statistics."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from workbench.data.table import Table
from workbench.evaluation.charts import ChartSettings, evaluate
from workbench.exploring.audit import Audit
from workbench.exploring.crosstab import CrossTable
from workbench.exploring.distribution import Distribution
from workbench.exploring.histogram import Histogram
from workbench.exploring.scatter import Scatter
from workbench.exploring.statistics import Statistics
from workbench.language import N_
from workbench.nodes.outputs import JudgingNode, OutputNode
from workbench.reporting.report import Report
from workbench.stream.node import Context, Node, Palette, Result
from workbench.task import Task


class ExploringNode(OutputNode):
    naming: ClassVar[tuple[str, ...]]
    """The settings that name a field, or several."""

    @abstractmethod
    def report(self, table: Table, task: Task) -> Report: ...

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        with np.errstate(all="ignore"):  # a figure too large for a float is shown as infinite
            return Result(output=self.report(inputs[0], context.task))

    def relies_on(self) -> list[str]:
        values = (getattr(self, setting) for setting in self.naming)
        return [name for value in values for name in (value if isinstance(value, tuple) else [value]) if name]


class DistributionNode(Distribution, ExploringNode):
    key: ClassVar[str] = "distribution"
    title: ClassVar[str] = N_("Distribution")
    description: ClassVar[str] = N_("A bar chart of how many records have each value of a field.")
    palette: ClassVar[Palette] = Palette.GRAPHS
    naming: ClassVar[tuple[str, ...]] = ("field", "color")

    def label(self) -> str:
        return self.field or super().label()


class HistogramNode(Histogram, ExploringNode):
    key: ClassVar[str] = "histogram"
    title: ClassVar[str] = N_("Histogram")
    description: ClassVar[str] = N_("Chart how the values of a numeric field are spread.")
    palette: ClassVar[Palette] = Palette.GRAPHS
    naming: ClassVar[tuple[str, ...]] = ("field", "color")

    def label(self) -> str:
        return self.field or super().label()


class PlotNode(Scatter, ExploringNode):
    key: ClassVar[str] = "plot"
    title: ClassVar[str] = N_("Plot")
    description: ClassVar[str] = N_("A scatter plot of one field against another.")
    palette: ClassVar[Palette] = Palette.GRAPHS
    naming: ClassVar[tuple[str, ...]] = ("x", "y", "color")

    def label(self) -> str:
        return f"{self.x} × {self.y}" if self.x and self.y else super().label()


class EvaluationNode(JudgingNode, ChartSettings):
    key: ClassVar[str] = "evaluation"
    title: ClassVar[str] = N_("Evaluation")
    description: ClassVar[str] = N_(
        "Chart the models before it: gains, lift, response, profit and ROC with AUC, or residuals."
    )
    palette: ClassVar[Palette] = Palette.GRAPHS

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        branches, folds = self.judged(inputs, context)
        return Result(output=evaluate(branches, self, folds, context.task))


class AuditNode(Audit, ExploringNode):
    key: ClassVar[str] = "audit"
    title: ClassVar[str] = N_("Data Audit")
    description: ClassVar[str] = N_(
        "Look over every field: its shape, statistics, missing values and outliers."
    )
    naming: ClassVar[tuple[str, ...]] = ("fields", "color")


class MatrixNode(CrossTable, ExploringNode):
    key: ClassVar[str] = "matrix"
    title: ClassVar[str] = N_("Matrix")
    description: ClassVar[str] = N_("A cross-table of two fields of classes, with a chi-square test.")
    naming: ClassVar[tuple[str, ...]] = ("rows", "columns")

    def label(self) -> str:
        return f"{self.rows} × {self.columns}" if self.rows and self.columns else super().label()


class StatisticsNode(Statistics, ExploringNode):
    key: ClassVar[str] = "statistics"
    title: ClassVar[str] = N_("Statistics")
    description: ClassVar[str] = N_("Summarise numeric fields, and find the correlations between them.")
    naming: ClassVar[tuple[str, ...]] = ("fields",)


EXPLORING: list[type[Node]] = [
    DistributionNode,
    HistogramNode,
    PlotNode,
    EvaluationNode,
    AuditNode,
    MatrixNode,
    StatisticsNode,
]
