"""A model as a workbook: its rules, and a sheet that scores records by formula."""

from io import BytesIO
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from workbench.data.writing import CELL_CHARACTERS, SHEET_COLUMNS, excel_cell
from workbench.export.excel.cells import ROW, ScoringRow
from workbench.export.scoring.formulas import Program
from workbench.export.scoring.inputs import heading
from workbench.export.text import conditions_text
from workbench.language import _
from workbench.models.tree_model import TreeModel
from workbench.task import Task

_LONGEST_FORMULA = 8192
_MOST_ROWS, _MOST_CHARACTERS = 500, 5_000_000
_BOLD, _WRAPPED = Font("Calibri", 11, bold=True), Alignment(wrap_text=True, vertical="top")
_INPUT_FILL, _OUTPUT_FILL = (PatternFill("solid", fgColor=color) for color in ("E8ECF1", "CFE3FA"))


def workbook_bytes(model: TreeModel, program: Program, task: Task) -> bytes:
    row = ScoringRow(model, program, _("Lists"))
    lengths = [len(formula) + 2 * formula.count(ROW) for _title, formula in (*row.outputs, *row.working)]
    fits = row.first_working + len(row.working) <= SHEET_COLUMNS and max(lengths) < _LONGEST_FORMULA
    rows = min(max(_MOST_CHARACTERS // sum(lengths), 1), _MOST_ROWS)
    if model.scoring_steps:
        message = _(
            "There is no scoring sheet, because Excel lacks these preparation steps: {steps}. "
            "The rules speak of the prepared fields. To score raw records, export SQL."
        )
        note = message.format(steps="; ".join(step.summary() for step in model.scoring_steps))
    elif not fits:
        note = _("There is no scoring sheet, because the model is too large for Excel. Export SQL or Python.")
    else:
        message = _(
            "Paste records under the headings of the sheet “{sheet}”. "
            "Its formulas reach row {row}; for more, copy a whole row down."
        )
        note = message.format(sheet=_("Score"), row=rows + 1)
    book = Workbook(write_only=True)
    try:
        _rules(book.create_sheet(_("Rules")), model, [heading(model, program)[0], note], task.part(0, 0.5))
        if fits and not model.scoring_steps:
            _scoring(book.create_sheet(_("Score")), row, rows, task.part(0.5, 1))
            lists = book.create_sheet(_("Lists"))
            lists.sheet_state = "hidden"
            for value, number in row.lists:
                lists.append([excel_cell(lists, value), number])
    finally:  # saving is what removes openpyxl's scratch files
        book.save(content := BytesIO())
    return content.getvalue()


def _styled(sheet: Any, value: Any, **style: object) -> Any:
    if isinstance(value, str) and len(value) > CELL_CHARACTERS:
        value = value[: CELL_CHARACTERS - 1] + "…"
    cell = excel_cell(sheet, value)
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


def _rules(sheet: Any, model: TreeModel, notes: list[str], task: Task) -> None:
    columns = {_("Trial"): 7, _("Rule"): 8, _("If"): 72, _("Then"): 18, _("Records"): 11}
    if model.target.is_categorical:
        columns |= {_("Confidence"): 13, _("Lift"): 8}
    skipped = int(len(model.trees) == 1)
    titles = list(columns)[skipped:]
    for place, title in enumerate(titles, 1):
        sheet.column_dimensions[get_column_letter(place)].width = columns[title]
    top = len(notes) + 2
    sheet.freeze_panes = f"A{top + 1}"
    for line in (*notes, None):
        sheet.append([_styled(sheet, line)])
    sheet.append([_styled(sheet, title, font=_BOLD, fill=_INPUT_FILL) for title in titles])
    count = 0
    for trial in range(len(model.trees)):
        task.report(trial / len(model.trees))
        listed = model.rules(trial, task)
        rows: list[list[Any]] = [
            [
                number,
                conditions_text(rule),
                rule.prediction,
                rule.cover,
                rule.confidence,
                rule.lift,
            ]
            for number, rule in enumerate(listed.rules, 1)
        ]
        if model.is_rule_set:
            rows.append([None, _("No rule applies"), listed.default])
        shapes = ["0", "0", "@", "General", "General", "0.0%", "0.00"]
        for values in rows:
            cells = zip([trial + 1, *values], shapes, strict=False)
            styled = [
                _styled(sheet, value, alignment=_WRAPPED, number_format=shape) for value, shape in cells
            ]
            sheet.append(styled[skipped : skipped + len(titles)])
        count += len(rows)
    sheet.auto_filter.ref = f"A{top}:{get_column_letter(len(titles))}{top + count}"


def _scoring(sheet: Any, row: ScoringRow, rows: int, task: Task) -> None:
    inputs = [_("Record"), *(field.name for field in row.fields)]
    for place, title in enumerate([*inputs, *(name for name, _formula in row.outputs)], 1):
        sheet.column_dimensions[get_column_letter(place)].width = min(max(len(title.encode()) + 3, 12), 40)
    if row.working:
        ends = (get_column_letter(row.first_working + at) for at in (0, len(row.working) - 1))
        sheet.column_dimensions.group(*ends, hidden=True)
    sheet.freeze_panes = "B2"
    sheet.append(
        [
            *(_styled(sheet, title, font=_BOLD, fill=_INPUT_FILL) for title in inputs),
            *(_styled(sheet, title, font=_BOLD, fill=_OUTPUT_FILL) for title, _formula in row.outputs),
            *(_styled(sheet, title) for title, _formula in row.working),
        ]
    )
    for number in range(2, rows + 2):
        task.report((number - 2) / rows)
        formulas = (
            "=" + formula.replace(ROW, str(number)) for _title, formula in (*row.outputs, *row.working)
        )
        sheet.append([*(None for _title in inputs), *formulas])
