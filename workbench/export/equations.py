"""A model that is not a tree, as plain text."""

from dataclasses import replace

from workbench.export.sheets import report_text
from workbench.language import _
from workbench.models.model import Model
from workbench.reporting.models import describe
from workbench.reporting.models.sections import Listing
from workbench.reporting.report import Report, Section
from workbench.task import Task

_MOST_ROWS_UNASKED = 40


def equations_text(model: Model, in_full: bool) -> str:
    sections = describe(model, None, Task()).sections
    return report_text(Report(tuple(each if in_full else _brief(each) for each in sections)))


def _brief(section: Section) -> Section:
    if not (isinstance(section, Listing) and section.sheet and len(section.sheet) > _MOST_ROWS_UNASKED):
        return section
    text = _("To see all {count:,} rows, save the model and export it as text.")
    return replace(section, sheet=None, notes=(*section.notes, text.format(count=len(section.sheet))))
