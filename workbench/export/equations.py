"""A model that is not a tree, as plain text."""

from workbench.export.sheets import report_text
from workbench.models.model import Model
from workbench.reporting.models import describe
from workbench.reporting.models.sections import brief
from workbench.reporting.report import Report
from workbench.task import Task


def equations_text(model: Model, in_full: bool) -> str:
    report = describe(model, None, Task())
    return report_text(report if in_full else Report(tuple(map(brief, report.sections))))
