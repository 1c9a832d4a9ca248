"""The formats in which a model can be exported, for the command line and the window alike.

Each exporter is imported on first use, since their libraries are slow to load.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.evaluation.branches import Branch
from workbench.evaluation.results import Analysis
from workbench.export.text import rules_text, tree_text
from workbench.files import replacing
from workbench.language import N_, _, untranslated
from workbench.models.model import Model
from workbench.models.tree_model import TreeModel
from workbench.remarks import translated
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.export.scoring.formulas import Program

DIALECTS = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgresql": "PostgreSQL",
    "mysql": "MySQL",
    "sqlserver": "SQL Server",
}


@dataclass(frozen=True)
class Request:
    model: Model
    dialect: str = "sqlite"
    table: str = "data"
    """Both for SQL."""
    scored: Branch | None = None
    analysis: Analysis | None = None
    """Both for the report: records that the model has scored, and the figures already measured on them."""


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    about: str
    _make: Callable[[Request, Task], str | bytes]
    needs_tree: bool = True
    step_kinds: tuple[str, ...] | None = None
    """The preparation steps that it can hold, if it cannot hold or do without all."""
    is_text: bool = True

    def refusal(self, model: Model) -> str:
        """Why the model cannot take this format; empty if it can."""
        if self.needs_tree and not isinstance(model, TreeModel):
            message = _(
                "Only trees and rule sets can be exported as {format}, and this model is neither ({model}). "
                "Export an HTML report, or score a file with the model itself."
            )
            return message.format(format=_(self.title), model=model.summary())
        kinds = self.step_kinds
        if lacking := [step for step in model.scoring_steps if kinds is not None and step.kind not in kinds]:
            message = _(
                "{format} lacks preparation steps that this model needs: {steps}. "
                "Export SQL, which has them, or learn from a file of prepared records."
            )
            steps = "; ".join(step.summary() for step in lacking)
            return message.format(format=_(self.title), steps=steps)
        return ""

    def content(self, request: Request, task: Task) -> bytes:
        """Bytes, so that no system changes a line break inside a label."""
        if refusal := self.refusal(request.model):
            raise WorkbenchError(refusal)
        made = self._make(request, task)
        return made.encode("utf-8", "backslashreplace") if isinstance(made, str) else made

    def save(self, request: Request, path: Path, task: Task) -> None:
        content = self.content(request, task)
        task.check()
        with replacing(path) as draft:
            draft.write_bytes(content)


def _scoring(request: Request, task: Task) -> tuple[TreeModel, "Program"]:
    from workbench.export.scoring.verdicts import scoring_program

    assert isinstance(request.model, TreeModel)
    return request.model, scoring_program(request.model, task.part(0, 0.5))


def _in_english(make: Callable[[Request, Task], str]) -> Callable[[Request, Task], str]:
    """Code is the same in every language, down to its comments. A refusal is still for the user."""

    def made(request: Request, task: Task) -> str:
        try:
            with untranslated():
                return make(request, task)
        except WorkbenchError as error:
            error.args = tuple(map(translated, error.args))
            raise

    return made


@_in_english
def _sql(request: Request, task: Task) -> str:
    from workbench.export.sql import sql_text

    return sql_text(*_scoring(request, task), request.dialect, request.table)


@_in_english
def _python(request: Request, task: Task) -> str:
    from workbench.export.python import python_text

    return python_text(*_scoring(request, task))


@_in_english
def _pmml(request: Request, task: Task) -> str:
    from workbench.export.pmml import pmml_text

    return pmml_text(*_scoring(request, task))


def _excel(request: Request, task: Task) -> bytes:
    from workbench.export.excel import workbook_bytes

    return workbook_bytes(*_scoring(request, task), task.part(0.5, 1))


def _html(request: Request, task: Task) -> str:
    from workbench.export.html import report_html

    return report_html(request.model, request.scored, request.analysis, task)


FORMATS = {
    "text": Format(
        N_("Text"),
        ".txt",
        N_("If / and / then rules, or the figures of a model that is no tree."),
        lambda request, task: rules_text(request.model, task),
        needs_tree=False,
    ),
    "outline": Format(
        N_("Outline"),
        ".txt",
        N_("The tree as indented text."),
        lambda request, _task: tree_text(request.model),
    ),
    "sql": Format(N_("SQL"), ".sql", N_("One SELECT that adds the predictions to a table."), _sql),
    "python": Format(
        N_("Python"),
        ".py",
        N_("A module with predict(record), without dependencies."),
        _python,
        step_kinds=("rename", "fill", "recode", "bin", "scale", "component"),
    ),
    "pmml": Format(N_("PMML"), ".pmml", N_("PMML 4.4, for scoring engines."), _pmml, step_kinds=()),
    "excel": Format(
        N_("Excel"), ".xlsx", N_("The rule table, and a sheet that scores by formula."), _excel, is_text=False
    ),
    "html": Format(
        N_("HTML report"),
        ".html",
        N_("One page with the fields, settings, model and results."),
        _html,
        needs_tree=False,
    ),
}
