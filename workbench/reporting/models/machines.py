"""A neural net's training curve, and an SVM's support vectors."""

import numpy as np

from workbench.data.values import label, number_text
from workbench.language import _
from workbench.models.statistical.encoding import MISSING, Coded
from workbench.models.statistical.neural import NeuralModel
from workbench.models.statistical.regression import term_name
from workbench.models.statistical.svm import SVMModel
from workbench.reporting.chart import Axis, Chart, Guide, Line, Mark, Points
from workbench.reporting.models.sections import Listing, digits, state_text
from workbench.reporting.report import Cell, Column, Section, Sheet

_MOST_CELLS = 500_000


def neural_sections(model: NeuralModel) -> list[Section]:
    cycles, names = np.arange(1, model.curves.shape[1] + 1), (_("Training"), _("Overfit prevention set"))
    curves = list(zip(names, model.curves, strict=False))
    lines = [
        Line(cycles, curve, name, "warning" if place else "accent", dots=len(cycles) < 10)
        for place, (name, curve) in enumerate(curves)
    ]
    measure, title = _("Log loss") if model.classes else _("Root mean squared error"), _("Training Curve")
    marks: tuple[Mark, ...] = (*lines, Guide(model.kept_cycle, name=_("The network kept")))
    chart = Chart(Axis(_("Cycle"), "whole"), Axis(measure), marks, title)
    sheet = Sheet((Column(_("Cycle"), cycles.tolist(), "count"), *(Column(n, c.tolist()) for n, c in curves)))
    text = _(
        "{weights:,} weights. The network of cycle {kept:,} of {cycles:,} had the least error, and was kept."
    )
    notes = [text.format(weights=model.size, kept=model.kept_cycle, cycles=len(cycles))]
    if len(curves) == 1 and model.learner.overfit_prevention:
        notes.append(
            _("There were too few records to keep any aside, so only weight decay prevents overfitting.")
        )
    return [Listing(title, chart, sheet, tuple(notes))]


def svm_sections(model: SVMModel) -> list[Section]:
    if model.is_linear:
        return [_weights(model)]
    text = _(
        "{count:,} of the {records:,} training records are support vectors. Only they affect predictions."
    )
    notes = [text.format(count=model.size, records=model.records)]
    if model.classes:
        sizes = zip(model.classes, model.class_vectors, strict=True)
        counts = ", ".join(f"{label(model.target.values[each])} {count:,}" for each, count in sizes)
        notes.append(_("By class: {counts}.").format(counts=counts))
    gamma = digits(model.learner.gamma_for(model.encoding))
    notes.append(_("C = {c}, gamma = {gamma}.").format(c=digits(model.learner.regularization), gamma=gamma))
    chart = _vector_chart(model) if model.size else None
    # They are somebody's records, so no report lists them.
    return [Listing(_("Support Vectors"), chart, _vector_sheet(model), tuple(notes), most_rows=0)]


def _weights(model: SVMModel) -> Section:
    names = [term_name(term, model.inputs[term.field]) for term in model.encoding.terms]
    titles = [label(model.target.values[each]) for each in model.classes[-len(model.weights) :]] or [
        _("Weight")
    ]
    columns = [
        Column(title, [float(intercept), *weights.tolist()])
        for title, weights, intercept in zip(titles, model.weights, model.intercepts, strict=True)
    ]
    note = _("With the linear kernel, the support vectors add up to one weight for each standardised input.")
    sheet = Sheet((Column(_("Term"), [_("(Intercept)"), *names], "text"), *columns))
    return Section(_("Weights"), sheet=sheet, notes=(note,))


def _classes(model: SVMModel) -> np.ndarray:
    return np.repeat(model.classes, model.class_vectors)


def _numbers(model: SVMModel, vectors: Coded, index: int) -> np.ndarray:
    """In the field's own units; NaN where it was missing."""
    encoding, coding = model.encoding, model.encoding.codings[index]
    scores = vectors.numbers[:, encoding.scaled.index(index)]
    # Unscaling leaves a trace of rounding, which would show in place of 0.
    values = scores * coding.spread + coding.mean
    values[np.abs(values) < 1e-12 * coding.spread] = 0
    if coding.states:
        values[np.take(coding.states, vectors.states[:, encoding.stated.index(index)]) == MISSING] = np.nan
    return np.asarray(values)


def _by_importance(model: SVMModel) -> list[int]:
    used = {*model.encoding.scaled, *model.encoding.stated}
    return sorted(used, key=lambda index: (-model.importance.get(model.inputs[index].name, 0), index))


def _vector_chart(model: SVMModel) -> Chart | None:
    """On the two numbers that matter most."""
    shown = [index for index in _by_importance(model) if model.encoding.codings[index].spread][:2]
    if len(shown) < 2:
        return None
    x, y = (_numbers(model, model.support, index) for index in shown)
    known, classes = ~np.isnan(x + y), _classes(model)
    marks: list[Mark] = [
        Points(x[rows], y[rows], each, label(model.target.values[each]))
        for each in model.classes
        for rows in [known & (classes == each)]
    ]
    fields = [model.inputs[index] for index in shown]
    across, up = (Axis(field.name, "date" if field.is_date else "number") for field in fields)
    return Chart(across, up, tuple(marks or [Points(x[known], y[known])]), _("Support Vectors"))


def _vector_sheet(model: SVMModel) -> Sheet:
    encoding, strengths = model.encoding, np.abs(model.weights).sum(axis=0)
    order = np.argsort(-strengths, kind="stable")
    vectors = model.support[order]
    pull = _("How hard it pulls on the boundary.")
    columns = [
        Column(_("Vector"), range(1, len(order) + 1), "count"),
        Column(_("Weight"), strengths[order].tolist(), meaning=pull),
    ]
    if model.classes:
        labels = [label(value) for value in model.target.values]
        columns.append(Column(model.target.name, [labels[each] for each in _classes(model)[order]], "text"))
    for index in _by_importance(model)[: _MOST_CELLS // max(len(order), 1)]:
        field, coding = model.inputs[index], encoding.codings[index]
        cells: list[Cell]
        if coding.spread:
            values = _numbers(model, vectors, index).tolist()
            cells = [
                number_text(round(each), field) if field.is_date and each == each else each for each in values
            ]
        else:
            texts = [state_text(field, state) for state in coding.states]
            cells = [texts[state] for state in vectors.states[:, encoding.stated.index(index)].tolist()]
        columns.append(Column(field.name, cells, "number" if coding.spread else "text"))
    return Sheet(tuple(columns))
