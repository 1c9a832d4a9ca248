"""One self-contained page about a model: its data, settings, tree, rules and results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version

import numpy as np
from markupsafe import Markup

from workbench.data.fields import Role
from workbench.data.values import label
from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import analyse
from workbench.evaluation.branches import Branch
from workbench.evaluation.charts import judge
from workbench.evaluation.results import Analysis, Confusion, Evaluation
from workbench.export.html.diagram import Diagram, diagram
from workbench.export.plain import figure
from workbench.export.report import MOST_MATRIX_CLASSES, class_rows, field_rows, summary_rows
from workbench.export.templating import render
from workbench.export.text import (
    conditions_text,
    count_text,
    model_title,
    prediction_text,
    tree_text,
    trial_title,
)
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.model import Model
from workbench.models.tree_model import TreeModel
from workbench.reporting.chart import Axis, Bars, Chart
from workbench.reporting.colors import class_hex
from workbench.reporting.models import describe
from workbench.reporting.models.sections import brief
from workbench.reporting.report import Section
from workbench.reporting.svg import chart_svg
from workbench.task import Task

_MOST_RULES, _MOST_DIAGRAMS, _MOST_BARS = 2500, 10, 20
_DEEPEST_OUTLINE, _LONGEST_OUTLINE = 60, 20_000
_CHART_SIZE = (520, 340)


@dataclass(frozen=True)
class Grid:
    title: str
    rows: Sequence[Sequence[str]]
    """The headings first."""
    left: Sequence[int] = (0,)
    shades: Sequence[Sequence[float]] = ()
    """Of a confusion matrix: each cell's share of its row."""
    is_open: bool = True
    is_wide: bool = False


@dataclass
class Chapter:
    title: str
    notes: list[str] = field(default_factory=list)
    diagrams: list[tuple[str, Diagram]] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    charts: list[Markup] = field(default_factory=list)
    outline: str = ""


def report_html(model: Model, scored: Branch | None, analysis: Analysis | None, task: Task) -> str:
    """It holds figures about the records, but no record."""
    chapters = [Chapter(_("Results")), Chapter(_("Charts"))]
    results, charts = chapters
    tiles = [(f"{model.records:,}", _("records learnt from"))]
    evaluation = None
    if model.importance:
        charts.charts.append(_drawn(_importance(model)))
    if scored:
        try:
            evaluation = _evaluation(model, scored, analysis, task.part(0, 0.2))
            own = [scoring for scoring in scored[1] if scoring.field == evaluation.predicted.name]
            # A profit would rest on figures that nobody gave.
            drawn = [
                each
                for each in judge(scored[0], own, task.part(0.2, 0.6)).sections
                if each.title != _("Profit")
            ]
            _add_sections(charts, (replace(each, sheet=None) for each in drawn))
        except WorkbenchError as error:  # such as new records, which have no target
            (charts if evaluation else results).notes.append(str(error))
    if evaluation:
        tiles += _add_evaluation(results, evaluation)
    else:
        tiles += _add_training(results, model)
    if isinstance(model, TreeModel):
        chapters[1:1] = [_tree(model), _rules(model, task.part(0.6, 1))]
    else:
        chapters.insert(1, Chapter(_("Model")))
        described = describe(model, scored[0] if scored and evaluation else None, task.part(0.6, 1))
        _add_sections(chapters[1], map(brief, described.sections))
    chapters += [_data(model), _settings(model)]
    classes = model.target.values if model.target.is_categorical else ()
    return render(
        "report.html",
        model=model,
        heading=model_title(model),
        tiles=tiles,
        chapters=[each for each in chapters if each != Chapter(each.title)],
        legend=[(label(value), class_hex(position)) for position, value in enumerate(classes)],
        version=version("tree-workbench"),
    )


def _drawn(chart: Chart) -> Markup:
    return Markup(chart_svg(chart, *_CHART_SIZE))  # which escapes its text


def _add_sections(chapter: Chapter, sections: Iterable[Section]) -> None:
    for section in sections:
        if section.chart:
            chapter.charts.append(_drawn(replace(section.chart, title=section.chart.title or section.title)))
        if section.sheet:
            left = [at for at, column in enumerate(section.sheet.columns) if column.kind == "text"]
            chapter.grids.append(Grid(section.title, section.sheet.texts(), left))
        chapter.notes += [note for note in section.notes if note not in chapter.notes]


def _importance(model: Model) -> Chart:
    names, shares = zip(*list(model.importance.items())[:_MOST_BARS], strict=True)
    places = np.arange(len(names))
    bars = Bars(0, np.array(shares), places - 0.35, places + 0.35)
    return Chart(Axis(kind="percent", low=0), Axis(categories=names), (bars,), _("Field importance"))


def _evaluation(model: Model, scored: Branch, analysis: Analysis | None, task: Task) -> Evaluation:
    table, scorings = scored
    own = [scoring for scoring in scorings if scoring.model is model][-1:]
    for evaluation in analysis.evaluations if analysis else ():
        if own and evaluation.predicted.name == own[0].field and evaluation.title.startswith(model.summary()):
            return evaluation
    return analyse(table, own, 0, task).evaluations[0]


def _add_evaluation(chapter: Chapter, evaluation: Evaluation) -> list[tuple[str, str]]:
    chapter.notes += evaluation.notes
    chapter.grids.append(Grid(_("Summary"), summary_rows(evaluation), is_wide=True))
    tiles, by_class = [], []
    for part in evaluation.parts:
        if not isinstance(figures := part.figures, Confusion):
            tiles.append((figure(figures.rmse), _("RMSE: {part}").format(part=part.title)))
            continue
        tiles.append((f"{figures.accuracy:.1%}", _("correct: {part}").format(part=part.title)))
        chapter.grids += _matrix(
            part.title, [label(value) for value in figures.classes], figures.matrix.astype(float)
        )
        by_class.append(Grid(_("{part}: each class").format(part=part.title), class_rows(figures)))
    chapter.grids += by_class
    return tiles


def _matrix(part: str, names: list[str], counts: Floats) -> Iterator[Grid]:
    if len(names) <= MOST_MATRIX_CLASSES:
        rows = [[name, *map(count_text, row)] for name, row in zip(names, counts.tolist(), strict=True)]
        shades = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
        title = _("{part}: confusion matrix").format(part=part)
        yield Grid(title, [[_("Actual ↓  Predicted →"), *names], *rows], shades=shades.round(2).tolist())


def _add_training(chapter: Chapter, model: Model) -> list[tuple[str, str]]:
    """What the model itself remembers."""
    tiles, is_class, part = [], model.target.is_categorical, _("Training")
    chapter.notes.append(
        _(
            "The model holds no records, so this report has training figures only, which flatter it. "
            "For test figures and curves, export it from the window after a run."
        )
    )
    if isinstance(model, TreeModel) and len(model.trees) == 1 and not model.is_rule_set:
        tree = model.trees[0]
        leaves = tree.nodes[tree.is_leaf]
        if is_class:
            counts = tree.counts[tree.is_leaf].T @ np.eye(len(model.target.values))[leaves["label"]]
            title = _("Training records, as the leaves hold them")
            chapter.grids += _matrix(title, [label(value) for value in model.target.values], counts)
            tiles.append((f"{counts.trace() / counts.sum():.1%}", _("correct in the leaves: Training")))
        else:
            error = (leaves["risk"].sum() / leaves["weight"].sum()) ** 0.5
            tiles.append((figure(error), _("RMSE: {part}").format(part=part)))
    if estimate := model.estimate:
        part = _("Cross-validated ({folds} folds)").format(folds=estimate.folds)
        text = f"{estimate.mean:.1%}" if is_class else figure(estimate.mean)
        tiles.append((text, (_("correct: {part}") if is_class else _("RMSE: {part}")).format(part=part)))
    return tiles


def _tree(model: TreeModel) -> Chapter:
    chapter = Chapter(_("Tree"))
    if model.is_rule_set:
        return chapter
    shown = range(min(len(model.trees), _MOST_DIAGRAMS))
    chapter.diagrams = [(trial_title(model, trial), diagram(model, trial)) for trial in shown]
    if len(shown) < len(model.trees):
        chapter.notes.append(_("The first {count} trials are drawn.").format(count=len(shown)))
    is_deep = max(len(tree.levels) for tree in model.trees) > _DEEPEST_OUTLINE
    if not is_deep and sum(map(len, model.trees)) <= _LONGEST_OUTLINE:
        chapter.outline = tree_text(model)
    return chapter


def _rules(model: TreeModel, task: Task) -> Chapter:
    chapter, room = Chapter(_("Rules")), _MOST_RULES
    headings = [_("Rule"), _("If"), _("Then"), _("Records")]
    headings += [_("Confidence"), _("Lift")] if model.target.is_categorical else []
    for trial in range(len(model.trees)):
        task.report(trial / len(model.trees))
        listed, rows = model.rules(trial, task), [headings]
        for number, rule in enumerate(listed.rules[:room], 1):
            ratios = [] if rule.confidence is None else [f"{rule.confidence:.1%}", f"{rule.lift:.2f}"]
            rows.append(
                [
                    str(number),
                    conditions_text(rule),
                    prediction_text(model, rule.prediction),
                    count_text(rule.cover),
                    *ratios,
                ]
            )
        if model.is_rule_set:
            rows.append(["", _("No rule applies"), label(listed.default), "", "", ""])
        title = trial_title(model, trial) or _("{count:,} in all").format(count=len(listed.rules))
        chapter.grids.append(Grid(title, rows, (1, 2), is_open=not trial and len(rows) <= 50, is_wide=True))
        if (room := room - len(listed.rules)) < 0:
            message = _("The first {count:,} rules are listed. The Excel and text exports have them all.")
            chapter.notes.append(message.format(count=_MOST_RULES))
            break
    return chapter


def _data(model: Model) -> Chapter:
    fields = [model.target.model_copy(update={"role": Role.TARGET}), *model.inputs]
    grids = [Grid(_("Fields"), field_rows(fields), (0, 1, 2, 3, 5), is_open=len(fields) <= 60, is_wide=True)]
    if model.steps:
        steps = [[str(number), step.summary()] for number, step in enumerate(model.steps, 1)]
        grids.append(Grid(_("Preparation"), [[_("Step"), ""], *steps], (0, 1)))
    return Chapter(_("Data"), list(model.notes), grids=grids)


def _settings(model: Model) -> Chapter:
    rows = [
        [title, text, "" if is_default else _("changed")]
        for title, text, is_default in model.learner.in_words()
    ]
    return Chapter(
        _("Settings"),
        grids=[Grid(_(model.learner.title), [[_("Setting"), _("Value"), ""], *rows], (0, 1, 2))],
    )
