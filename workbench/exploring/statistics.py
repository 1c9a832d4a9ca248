"""Statistics of numeric fields, and the correlations between them."""

import math
from typing import Annotated, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field
from workbench.data.table import Table
from workbench.data.values import Floats, numbers
from workbench.errors import WorkbenchError
from workbench.exploring import choosing
from workbench.exploring.summary import Summary, distance, point
from workbench.language import N_, _, pgettext
from workbench.libraries import pd
from workbench.reporting.report import Cell, Choice, Column, Report, Section, Sheet
from workbench.settings import Settings, Shown
from workbench.task import Task

_METHODS = (("pearson", N_("Pearson")), ("spearman", N_("Spearman")))
_MOST_PAIRS = 500
_CELLS_AT_ONCE = 2**19


class Statistics(Settings):
    fields: Annotated[tuple[str, ...], Shown(editor="number_fields")] = pydantic.Field(
        (), title=N_("Fields"), description=N_("With none ticked, all continuous fields are taken.")
    )
    correlation: Annotated[Literal["pearson", "spearman"], Shown(choices=_METHODS)] = pydantic.Field(
        "pearson",
        title=N_("Correlation"),
        description=N_("Pearson's measures a straight line. Spearman's goes by ranks, and resists outliers."),
    )

    def report(self, table: Table, task: Task) -> Report:
        if not (fields := choosing.listed(table, self.fields, choosing.is_number)):
            raise WorkbenchError(_("There is no field of numbers. For classes, use a Distribution node."))
        columns, rows, scales, notes = [], [], [], []
        for done, field in enumerate(fields):
            task.report(0.5 * done / len(fields), field.name)
            values = numbers(table.frame[field.name], field)
            summary = Summary.of(values)
            if summary.count < len(values) and (infinite := np.isinf(values)).any():
                notes.append(_("The infinite values of “{name}” are left out.").format(name=field.name))
                values = np.where(infinite, np.nan, values)
            columns.append(values)
            rows.append(_row(summary, field))
            scales.append((summary.mean, summary.deviation or math.nan))
        names = Column(_("Field"), [field.name for field in fields], "text")
        figures = [
            Column(title, [row[title] for row in rows], "number" if place else "count")
            for place, title in enumerate(rows[0])
        ]
        sections = [Section(_("Statistics"), sheet=Sheet((names, *figures)))]
        if len(fields) == 1:
            return Report(tuple(sections), tuple(notes))
        correlate = _spearman if self.correlation == "spearman" else _pearson
        sections += _correlation_sections(names, *correlate(columns, scales, task.part(0.5, 1)))
        options = tuple((value, _(title)) for value, title in _METHODS)
        return Report(
            tuple(sections),
            tuple(notes),
            (Choice("correlation", _("Correlation"), options, self.correlation),),
        )


def _row(summary: Summary, field: Field) -> dict[str, Cell]:
    deviation = distance(summary.deviation, field)
    return {
        _("Count"): summary.count,
        _("Mean"): point(summary.mean, field),
        _("Std. dev."): deviation,
        _("Min"): point(summary.quantile(0), field),
        _("Lower quartile"): point(summary.quantile(0.25), field),
        _("Median"): point(summary.quantile(0.5), field),
        _("Upper quartile"): point(summary.quantile(0.75), field),
        _("Max"): point(summary.quantile(1), field),
        _("Range"): distance(summary.quantile(1) - summary.quantile(0), field),
        _("Sum"): None if field.is_date else float(summary.ordered.sum()),
        _("Variance"): deviation * deviation,
        _("Std. error of the mean"): deviation / math.sqrt(max(summary.count, 1)),
        _("Skewness"): summary.skewness,
    }


def _pearson(columns: list[Floats], scales: list[tuple[float, float]], task: Task) -> tuple[Floats, Floats]:
    """The correlation of each pair over the records that have both, and the number of those."""
    size, records = len(columns), len(columns[0])
    means, deviations = np.array(scales).T[:, :, None]
    counts, sums, squares, products = np.zeros((4, size, size))
    step = max(_CELLS_AT_ONCE // size, 256)
    for start in range(0, records, step):
        task.report(start / records)
        block = np.array([column[start : start + step] for column in columns])
        known = ~np.isnan(block)
        block -= means
        block /= np.nan_to_num(deviations, nan=1)
        if known.all():
            counts += block.shape[1]
            sums += block.sum(axis=1, keepdims=True)
            squares += np.einsum("ij,ij->i", block, block)[:, None]
        else:
            block[~known], present = 0, known.astype(float)
            counts += present @ present.T
            sums += block @ present.T
            squares += (block * block) @ present.T
        products += block @ block.T
    with np.errstate(all="ignore"):
        spread = squares - sums**2 / counts
        found = (products - sums * sums.T / counts) / np.sqrt(spread * spread.T)
    # Where a pair's records lie far from a field's mean, the sums cancel: work it out from the values.
    doubtful = ~(spread > squares * 1e-6) & (counts > 1) & ~np.isnan(deviations + deviations.T)
    found[(counts < 2) | np.isnan(deviations + deviations.T)] = np.nan
    for first, second in np.argwhere(doubtful):
        task.check()
        found[first, second] = found[second, first] = _of_pair(columns[first], columns[second], ranked=False)
    return found.clip(-1, 1), counts


def _spearman(columns: list[Floats], scales: list[tuple[float, float]], task: Task) -> tuple[Floats, Floats]:
    ranks = []
    for done, column in enumerate(columns):
        task.report(0.3 * done / len(columns))
        ranks.append(_ranks(column))
    # Ranks vary where the values do.
    scales = [(len(ranks[0]) / 2, np.sign(deviation) * len(ranks[0])) for _mean, deviation in scales]
    found, counts = _pearson(ranks, scales, task.part(0.3, 0.4))
    own = counts.diagonal()
    # A pair that loses records to missing values must be ranked among those that are left.
    pairs = np.argwhere(np.triu((counts < own) | (counts < own[:, None])) & ~np.isnan(found))
    for done, (first, second) in enumerate(pairs):
        task.report(0.4 + 0.6 * done / len(pairs))
        found[first, second] = found[second, first] = _of_pair(ranks[first], ranks[second], ranked=True)
    return found, counts


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values, copy=False).rank(), np.float64)


def _ranks_again(ranks: Floats) -> Floats:
    """Of some of a column's ranks, which are halves, and so can be counted rather than sorted."""
    halves = (2 * ranks).astype(np.intp)
    ties = np.bincount(halves)
    return np.asarray(ties.cumsum() - ties / 2, np.float64).take(halves)


def _of_pair(x: Floats, y: Floats, ranked: bool) -> float:
    both = ~(np.isnan(x) | np.isnan(y))
    x, y = (_ranks_again(each[both]) if ranked else each[both] for each in (x, y))
    return float(np.corrcoef(x, y)[0, 1]) if x.min() < x.max() and y.min() < y.max() else math.nan


def _correlation_sections(names: Column, found: Floats, counts: NDArray[np.float64]) -> list[Section]:
    from scipy.special import betainc

    tints = np.nan_to_num(found)
    np.fill_diagonal(tints, 0)
    square = [
        Column(str(name), found[at].tolist(), "ratio", tints=tints[at].tolist())
        for at, name in enumerate(names.cells)
    ]
    first, second = np.triu_indices(len(found), 1)
    strongest = np.argsort(-np.abs(found[first, second]), kind="stable")[:_MOST_PAIRS]
    notes = [_("Each correlation is over the records that have both values.")]
    listed = _("The {count} strongest pairs are listed.").format(count=_MOST_PAIRS)
    cut = [listed] if len(first) > _MOST_PAIRS else []
    first, second = first[strongest], second[strongest]
    strength, records = found[first, second], counts[first, second]
    chance = betainc(np.where(records > 2, records / 2 - 1, np.nan), 0.5, 1 - strength**2)
    about_chance = _("The chance of a correlation so far from 0, either way, between unrelated fields.")
    pairs = (
        Column(_("Field"), [names.cells[at] for at in first.tolist()], "text"),
        Column(
            pgettext("the other field of a pair", "With"), [names.cells[at] for at in second.tolist()], "text"
        ),
        Column(_("Correlation"), strength.tolist(), "ratio", tints=tints[first, second].tolist()),
        Column(_("p"), chance.tolist(), "probability", about_chance),
        Column(_("Records"), records.astype(int).tolist(), "count"),
    )
    return [
        Section(_("Correlations"), sheet=Sheet((names, *square)), notes=tuple(notes)),
        Section(_("Pairs"), sheet=Sheet(pairs), notes=(*notes, *cut)),
    ]
