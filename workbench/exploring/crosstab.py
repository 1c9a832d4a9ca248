"""Two fields of classes counted against each other, with Pearson's chi-square test."""

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import MOST_CATEGORIES, Field, Role
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.exploring import choosing
from workbench.exploring.categories import Categories
from workbench.exploring.choosing import FieldName
from workbench.language import N_, _
from workbench.reporting.report import Column, Kind, Report, Section, Sheet
from workbench.reporting.ticks import number
from workbench.settings import Settings
from workbench.steps.chi_square import ChiSquare
from workbench.task import Task

_LEAST_EXPECTED = 5
_CLEAR = 2


class CrossTable(Settings):
    rows: FieldName = pydantic.Field(None, title=N_("Rows"))
    columns: FieldName = pydantic.Field(None, title=N_("Columns"))
    count_missing: bool = pydantic.Field(
        False,
        title=N_("Count missing values as a class"),
        description=N_("Otherwise their records are left out."),
    )

    def report(self, table: Table, task: Task) -> Report:
        lacking = _("A matrix needs two fields of classes. Bin a field of numbers to make one.")
        guess = choosing.likely(table, choosing.is_class, [self.rows], Role.TARGET)
        across = choosing.chosen(table, self.columns, guess, lacking)
        down = choosing.chosen(
            table, self.rows, choosing.likely(table, choosing.is_class, [across.name]), lacking
        )
        rows, columns = _classes(table, down), _classes(table, across)
        task.report(0.7)
        counts = rows.crossed(columns.codes, len(columns))
        if not self.count_missing:
            counts = counts[: len(rows) - rows.has_missing, : len(columns) - columns.has_missing]
        if not counts.any():
            raise choosing.no_pairs(down, across)
        used_rows, used_columns = np.flatnonzero(counts.any(axis=1)), np.flatnonzero(counts.any(axis=0))
        counts = counts[np.ix_(used_rows, used_columns)]
        test = ChiSquare.of(counts)
        names = [rows.names[at] for at in used_rows], [columns.names[at] for at in used_columns]
        choices = tuple(
            choosing.field_choice(table, setting, title, lambda each: bool(each.values), field)
            for setting, title, field in (("rows", _("Rows"), down), ("columns", _("Columns"), across))
        )
        sections = _sections(f"{down.name} \\ {across.name}", *names, counts, test)
        return Report(sections, _notes(test, len(table) - int(counts.sum())), choices)


def _classes(table: Table, field: Field) -> Categories:
    found = Categories.of(table, field, MOST_CATEGORIES)
    if found.distinct > MOST_CATEGORIES:
        message = _("“{name}” has {count:,} values, too many for a matrix. Bin or reclassify it first.")
        raise WorkbenchError(message.format(name=field.name, count=found.distinct))
    return found


def _sections(
    corner: str, rows: list[str], columns: list[str], counts: NDArray[np.int64], test: ChiSquare
) -> tuple[Section, ...]:
    # Only a cell that departs clearly from independence is tinted.
    tints = np.pad(
        np.where(np.abs(test.residuals) > _CLEAR, np.clip(test.residuals / 12, -0.7, 0.7), 0), (0, 1)
    )
    meaning = _("Blue cells are fuller than chance explains, amber ones emptier.")
    whole = np.pad(counts, (0, 1))
    whole[-1], whole[:, -1] = whole.sum(axis=0), [*counts.sum(axis=1), counts.sum()]

    def section(title: str, cells: NDArray[np.number], kind: Kind, *notes: str) -> Section:
        height, width = cells.shape
        figures = [
            Column(name, cells[:, at].tolist(), kind, meaning, tints[:height, at].tolist())
            for at, name in enumerate([*columns, _("Total")][:width])
        ]
        names = Column(corner, [*rows, _("Total")][:height], "text")
        return Section(title, sheet=Sheet((names, *figures), sortable=False), notes=notes)

    about = _("Adjusted residuals: beyond ±2, a cell departs from independence by more than chance explains.")
    figures = (
        Column(_("Chi-square"), [test.statistic]),
        Column(_("df"), [test.freedom], "count", _("Degrees of freedom")),
        Column(_("p"), [test.probability], "probability"),
        Column(_("Cramér's V"), [test.cramers_v], "ratio", _("From 0 (unrelated) to 1.")),
        Column(_("Records"), [int(counts.sum())], "count"),
    )
    return (
        section(_("Counts"), whole, "count"),
        section(_("Row %"), whole / whole[:, -1:], "percent"),
        section(_("Column %"), whole / whole[-1:], "percent"),
        section(_("Expected"), test.expected, "number"),
        section(_("Residuals"), test.residuals, "ratio", about),
        Section(_("Test"), sheet=Sheet(figures, sortable=False)),
    )


def _notes(test: ChiSquare, left_out: int) -> tuple[str, ...]:
    notes = [_("A field has only one class here, so there is nothing to test.")]
    if test.freedom:
        chance = "p < 0.001" if test.probability < 0.001 else f"p = {test.probability:.3f}"
        message = _("Chi-square = {statistic}, df = {freedom}, {chance}, Cramér's V = {strength:.3f}.")
        notes = [
            message.format(
                statistic=number(test.statistic), freedom=test.freedom, chance=chance, strength=test.cramers_v
            )
        ]
        thin = int(np.count_nonzero(test.expected < _LEAST_EXPECTED - 1e-9))
        if thin > test.expected.size / 5 or test.expected.min() < 1:
            message = _("Cells that expect fewer than 5 records: {thin} of {cells}. The p-value is rough.")
            notes.append(message.format(thin=thin, cells=test.expected.size))
    return (*notes, *choosing.left_out_note(left_out))
