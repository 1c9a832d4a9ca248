"""Fields, records and evaluations as plain text."""

from collections.abc import Iterable, Iterator, Sequence

from workbench.data.fields import LEVEL_TITLES, ROLE_TITLES, Field, Level
from workbench.data.table import Table
from workbench.data.values import label, number_text
from workbench.evaluation.results import Analysis, Confusion, Errors, Evaluation, Part
from workbench.export.plain import columns, figure, lines
from workbench.export.text import model_text
from workbench.language import _, ngettext
from workbench.libraries import pd
from workbench.models.model import Model

_VALUES_SHOWN = 6
_LONGEST_CELL = 40
MOST_MATRIX_CLASSES = 30
_NO_FIGURE = "-"


def size_text(table: Table) -> str:
    records = ngettext("{count:,} record", "{count:,} records", len(table)).format(count=len(table))
    fields = ngettext("{count:,} field", "{count:,} fields", len(table.schema)).format(
        count=len(table.schema)
    )
    return f"{records}, {fields}"


def fields_text(table: Table) -> str:
    return lines(columns(field_rows(table.schema), left=(0, 1, 2, 3, 5)))


def field_rows(fields: Iterable[Field]) -> list[list[str]]:
    """Like the other rows here, they start with their headings."""
    rows = [[_("Field"), _("Storage"), _("Level"), _("Role"), _("Missing"), _("Values")]]
    for field in fields:
        about = "; ".join(filter(None, [_values_text(field), field.reason]))
        level, role = _(LEVEL_TITLES[field.level]), _(ROLE_TITLES[field.role])
        rows.append(
            [field.name, _(field.storage.value), level, role, _missing_text(field.missing_share), about]
        )
    return rows


def records_text(table: Table, most: int) -> str:
    head = table.frame.head(most)
    rows = [[_cell_text(cell) for cell in row] for row in head.itertuples(index=False)]
    left = [place for place, field in enumerate(table.schema) if field.level is not Level.CONTINUOUS]
    size = size_text(table)
    if len(head) < len(table):
        size = _("{size}; the first {count} are shown").format(size=size, count=len(head))
    return lines([*columns([table.schema.names, *rows], left), size])


def model_report(model: Model) -> str:
    """The model, and which fields matter to it."""
    blocks = [model_text(model)]
    if model.importance:
        rows = [[name, f"{share:.3f}"] for name, share in model.importance.items()]
        blocks.append(lines(columns([[_("Field"), _("Importance")], *rows])))
    return "\n".join(blocks)


def analysis_text(analysis: Analysis) -> str:
    blocks = [block for evaluation in analysis.evaluations for block in _blocks(evaluation)]
    if len(analysis.evaluations) > 1:
        blocks.insert(0, _comparison(analysis.evaluations))
    return "\n".join(lines(block) for block in blocks)


def _comparison(evaluations: Sequence[Evaluation]) -> list[str]:
    rows = [[_("Model"), _("Target"), _("Measured on"), _("Result")]]
    for each in evaluations:
        figures = each.headline.figures
        result = (
            _("{share} correct").format(share=_percent(figures.accuracy))
            if isinstance(figures, Confusion)
            else f"RMSE {figure(figures.rmse)}"
        )
        rows.append([each.title, each.target.name, each.headline.title, result])
    return columns(rows, left=(0, 1, 2))


def _blocks(evaluation: Evaluation) -> Iterator[list[str]]:
    heading = _("Comparing {predicted} with {target}").format(
        predicted=evaluation.predicted.name, target=evaluation.target.name
    )
    yield [heading, *_indented(columns(summary_rows(evaluation)))]
    if evaluation.notes:
        yield _indented(evaluation.notes)
    for part in evaluation.parts:
        if isinstance(part.figures, Confusion):
            if len(part.figures.classes) <= MOST_MATRIX_CLASSES:
                title = _("{part}: confusion matrix (rows are actual, columns predicted)").format(
                    part=part.title
                )
                yield [title, *_indented(_matrix(part.figures))]
            yield [
                _("{part}: each class").format(part=part.title),
                *_indented(columns(class_rows(part.figures))),
            ]


def summary_rows(evaluation: Evaluation) -> list[list[str]]:
    figures = [_summary(part) for part in evaluation.parts]
    titles = dict.fromkeys(title for each in figures for title in each)
    rows = [[title, *(each.get(title, "") for each in figures)] for title in titles]
    return [["", *(part.title for part in evaluation.parts)], *rows]


def _summary(part: Part) -> dict[str, str]:
    figures = part.figures
    found = _class_summary(figures) if isinstance(figures, Confusion) else _error_summary(figures)
    if part.standard_error is not None:
        shown = _percent if isinstance(figures, Confusion) else figure
        found[_("Standard error")] = shown(part.standard_error)
    if part.left_out:
        found[_("Left out (no target)")] = f"{part.left_out:,}"
    return found


def _class_summary(figures: Confusion) -> dict[str, str]:
    def counted(count: int) -> str:
        return f"{count:,} {f'({_percent(count / figures.total)})':>9}"

    baseline = _("Baseline (always {value})").format(value=label(figures.classes[figures.majority]))
    return {
        _("Correct"): counted(figures.correct),
        _("Wrong"): counted(figures.wrong),
        _("Total"): counted(figures.total),
        baseline: _percent(figures.baseline_accuracy),
    }


def _error_summary(figures: Errors) -> dict[str, str]:
    return {
        _("Records"): f"{figures.total:,}",
        _("Mean absolute error (MAE)"): figure(figures.mae),
        _("Root mean squared error (RMSE)"): figure(figures.rmse),
        _("R squared"): _ratio_text(figures.r2),
        _("Baseline MAE (always the mean)"): figure(figures.baseline_mae),
        _("Baseline RMSE"): figure(figures.baseline_rmse),
    }


def _matrix(figures: Confusion) -> list[str]:
    names = [label(value) for value in figures.classes]
    rows = [[name, *(f"{count:,}" for count in row)] for name, row in zip(names, figures.matrix, strict=True)]
    return columns([["", *names], *rows])


def class_rows(figures: Confusion) -> list[list[str]]:
    rows = [[_("Class"), _("TP"), _("FN"), _("FP"), _("Precision"), _("Recall"), _("F1")]]
    for each in figures.per_class:
        counts = (each.true_positives, each.false_negatives, each.false_positives)
        ratios = (each.precision, each.recall, each.f1)
        rows.append([label(each.value), *(f"{count:,}" for count in counts), *map(_ratio_text, ratios)])
    return rows


def _values_text(field: Field) -> str:
    if field.low is not None and field.high is not None and not field.is_categorical:
        low, high = (
            number_text(end, field) if field.is_date else figure(end) for end in (field.low, field.high)
        )
        text = _("{low} to {high}").format(low=low, high=high)
    else:
        text = ", ".join(_shortened(label(value)) for value in field.values[:_VALUES_SHOWN])
        if len(field.values) > _VALUES_SHOWN:
            text = _("{values}, ... ({count} in all)").format(values=text, count=len(field.values))
    if field.missing_codes:
        codes = ", ".join(map(label, field.missing_codes))
        text = _("{values}; missing codes: {codes}").format(values=text, codes=codes)
    return text


def _cell_text(cell: object) -> str:
    if pd.isna(cell):
        return "$null$"
    return figure(cell) if isinstance(cell, float) else _shortened(label(cell))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 3] + "..."


def _missing_text(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def _percent(share: float) -> str:
    return f"{share:.2%}"


def _ratio_text(ratio: float | None) -> str:
    return _NO_FIGURE if ratio is None else f"{ratio:.3f}"


def _indented(texts: Iterable[str]) -> list[str]:
    return ["  " + text for text in texts]
