"""The Evaluation node's report: every model before it, on every kind of records."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pydantic

from workbench.data.fields import Field, Value
from workbench.data.table import Table
from workbench.data.values import label, positions
from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import target_of
from workbench.evaluation.branches import Branch, Entrant, entrants
from workbench.evaluation.class_charts import ClassCharts, Curve
from workbench.evaluation.figures import Truth
from workbench.evaluation.number_charts import number_sections
from workbench.evaluation.outcomes import Outcome, outcomes
from workbench.evaluation.results import Records, Scoring
from workbench.language import N_, _
from workbench.reporting.chart import Dash
from workbench.reporting.report import Choice, Report
from workbench.settings import Settings, Shown
from workbench.task import Task

_TRUE_WORDS = {"1", "true", "t", "yes", "y", "是", "有", "真"}
_MOST_TELLING_FIRST = (Records.TESTING, Records.CROSS_VALIDATED, Records.ALL, Records.VALIDATION)
_DASHES: dict[Records, Dash] = {
    Records.TRAINING: "dashed",
    Records.FIRST_PART: "dashed",
    Records.VALIDATION: "dotted",
}
_SHOWN = (
    ("all", N_("All partitions")),
    ("new", N_("New records only")),
    ("training", N_("Training only")),
)


class ChartSettings(Settings):
    target: Annotated[str | None, Shown(editor="field", choices=((None, N_("That of the last model")),))] = (
        pydantic.Field(None, title=N_("Target"), description=N_("Only models of one target share a chart."))
    )
    hit: Annotated[Value | None, Shown(editor="target_class")] = pydantic.Field(
        None,
        title=N_("Hit class"),
        description=N_(
            "The class to be found. Automatic: of two classes the one that says yes, or else the rarer; "
            "of more, the first."
        ),
    )
    partitions: Annotated[Literal["all", "new", "training"], Shown(choices=_SHOWN)] = pydantic.Field(
        "all", title=N_("Records"), description=N_("New records are those that the model did not learn from.")
    )
    revenue: float = pydantic.Field(10, ge=-1e15, le=1e15, title=N_("Revenue from each hit"))
    cost: float = pydantic.Field(5, ge=-1e15, le=1e15, title=N_("Cost of each record"))
    best_line: bool = pydantic.Field(False, title=N_("Draw the line of a perfect model"))


def judge(table: Table, scorings: Sequence[Scoring], task: Task) -> Report:
    """With the default settings, and no cross-validation."""
    return evaluate([(table, scorings)], ChartSettings(), 0, task)


def evaluate(branches: Sequence[Branch], settings: ChartSettings, folds: int, task: Task) -> Report:
    everyone = entrants(branches)
    chosen, target = _of_one_target(everyone, settings.target)
    message = _("{model} predicts something else, and is left out.")
    notes = [message.format(model=each.title) for each in everyone if each not in chosen]
    choices = []
    if len(names := dict.fromkeys(each.scoring.model.target.name for each in everyone)) > 1:
        choices.append(Choice("target", _("Target"), tuple((name, name) for name in names), target.name))
    hit = None
    if target.is_categorical:
        truth = Truth.of(chosen[-1].table.frame[target.name], target)
        hit = _hit(truth, target, settings.hit)
        choices.append(Choice("hit", _("Hit"), tuple((each, label(each)) for each in truth.classes), hit))
    found: list[tuple[int, Outcome]] = []
    for place, entrant in enumerate(chosen):
        own, caveats = outcomes(
            entrant, hit, folds, task.part(place / len(chosen), (place + 1) / len(chosen))
        )
        found += [(place, each) for each in sorted(own, key=_rank)]
        notes += caveats
    if len({each.records is Records.TRAINING for _place, each in found}) > 1:
        options = tuple((value, _(title)) for value, title in _SHOWN)
        choices.append(Choice("partitions", _("Records"), options, settings.partitions))
        if settings.partitions != "all":
            training = settings.partitions == "training"
            found = [each for each in found if (each[1].records is Records.TRAINING) == training]

    def name(place: int, outcome: Outcome) -> str:
        records = _(outcome.records.value)
        return f"{chosen[place].title} · {records}" if len(chosen) > 1 else records

    if hit is None:
        found.sort(key=lambda each: (-_rank(each[1]), -each[0]))
        sections = number_sections([(name(*each), each[1]) for each in found], target)
    else:
        curves = [
            Curve(name(place, each), each.ranking(hit), place, _DASHES.get(each.records, "solid"))
            for place, each in found
        ]
        condition = f"{target.name} = {label(hit)}"
        message = _("{name} has no curve, because no record there has {hit}.")
        notes += [
            message.format(name=each.name, hit=condition) for each in curves if not each.ranking.total_hits
        ]
        if not (curves := [each for each in curves if each.ranking.total_hits]):
            raise WorkbenchError(_("No record has {hit}. Choose another hit class.").format(hit=condition))
        sections = ClassCharts(curves, condition, settings.best_line).sections(
            settings.revenue, settings.cost
        )
    return Report(sections, tuple(dict.fromkeys(notes)), tuple(choices))


def _of_one_target(everyone: list[Entrant], wanted: str | None) -> tuple[list[Entrant], Field]:
    named = [each for each in everyone if wanted in (None, each.scoring.model.target.name)]
    if not named:
        message = _("No model before this node predicts “{target}”. Choose another target.")
        raise WorkbenchError(message.format(target=wanted))
    target = target_of(named[-1].table, named[-1].scoring)
    kinds = [(each.scoring.model.target.name, each.scoring.model.target.is_categorical) for each in named]
    return [each for each, kind in zip(named, kinds, strict=True) if kind == kinds[-1]], target


def _rank(outcome: Outcome) -> int:
    return (*_MOST_TELLING_FIRST, outcome.records).index(outcome.records)


def _hit(truth: Truth, target: Field, wanted: Value | None) -> Value:
    if wanted is not None:
        (position,) = positions([wanted], truth.classes)
        if position < 0:
            message = _("“{target}” has no class “{hit}”. Open this node and choose another hit class.")
            raise WorkbenchError(message.format(target=target.name, hit=label(wanted)))
        return truth.classes[int(position)]
    counts = np.bincount(truth.values[truth.known], minlength=len(truth.classes))
    present = np.flatnonzero(counts).tolist() or [0]
    if len(present) == 2:
        present.sort(
            key=lambda at: (label(truth.classes[at]).strip().casefold() not in _TRUE_WORDS, counts[at])
        )
    return truth.classes[int(present[0])]
