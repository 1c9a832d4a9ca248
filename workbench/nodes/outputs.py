"""The nodes that show something."""

from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar

import pydantic

from workbench.data.table import Table
from workbench.evaluation.analysis import compare
from workbench.evaluation.branches import Branch
from workbench.evaluation.cross_validation import DEFAULT_FOLDS
from workbench.language import N_
from workbench.settings import Shown
from workbench.stream.node import Context, Node, Palette, Result


class OutputNode(Node):
    palette: ClassVar[Palette] = Palette.OUTPUT
    has_output: ClassVar[bool] = False


class TableNode(OutputNode):
    key: ClassVar[str] = "table"
    title: ClassVar[str] = N_("Table")
    description: ClassVar[str] = N_("Show the records.")

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        return Result(output=inputs[0])


class JudgingNode(OutputNode):
    """Takes models in a row, or from branches side by side."""

    max_inputs: ClassVar[int | None] = None

    cross_validate: bool = pydantic.Field(
        True,
        title=N_("Cross-validate if there are no test records"),
        description=N_("Builds the model again for each fold, to estimate how it does on new records."),
    )
    folds: Annotated[int, Shown(when=("cross_validate", (True,)))] = pydantic.Field(
        DEFAULT_FOLDS, ge=2, le=1000, title=N_("Number of folds")
    )

    def judged(self, inputs: Sequence[Table], context: Context) -> tuple[list[Branch], int]:
        """The branches, and the number of folds."""
        branches: list[Branch] = list(zip(inputs, context.input_scorings, strict=True))
        return branches, self.folds if self.cross_validate else 0


def may_give_figures(nodes: Iterable[Node]) -> bool:
    """Whether any builds or judges a model. Scoring, listing and exporting records test nothing."""
    return any(each.builds_models or isinstance(each, JudgingNode) for each in nodes)


class AnalysisNode(JudgingNode):
    key: ClassVar[str] = "analysis"
    title: ClassVar[str] = N_("Analysis")
    description: ClassVar[str] = N_("Measure the models before it: accuracy, confusion matrix and errors.")

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        return Result(output=compare(*self.judged(inputs, context), context.task))
