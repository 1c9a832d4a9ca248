"""A tree's size against its training and cross-validated error. Only the training records play a part."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import analyse
from workbench.evaluation.cross_validation import DEFAULT_FOLDS, Folds, not_possible
from workbench.evaluation.figures import Truth
from workbench.evaluation.results import Analysis, Scoring
from workbench.evaluation.steered import is_steered
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.dial import Dial, Notch
from workbench.models.tree_model import TreeModel
from workbench.steps.moments import unit_of
from workbench.task import Task

# Each notch is fitted in each fold, so larger tables get fewer of both: (records, notches, folds).
_EFFORTS = ((20_000, 16, DEFAULT_FOLDS), (200_000, 12, 5), (math.inf, 8, 3))


@dataclass(frozen=True, eq=False)
class Stop:
    notch: Notch
    size: int
    training: float
    validated: float = math.nan
    standard_error: float = math.nan
    model: TreeModel | None = None
    """If it has been fitted already."""


@dataclass(frozen=True, eq=False)
class PruningCurve:
    model: TreeModel
    table: Table
    stops: tuple[Stop, ...]
    """From the smallest tree to the largest."""
    current: int | None
    """The stop that gives the model itself."""
    folds: int
    """0 where records were held out instead."""
    folds_done: int
    refusal: str = ""
    """Why there is no cross-validated error, if there is none."""

    @property
    def best(self) -> int | None:
        errors = np.array([stop.validated for stop in self.stops])
        return None if np.isnan(errors).all() else int(np.argmax(errors <= np.nanmin(errors) * (1 + 1e-12)))

    @property
    def simplest(self) -> int | None:
        """The smallest tree within one standard error of the best."""
        if self.best is None:
            return None
        allowed = self.stops[self.best].validated + self.stops[self.best].standard_error
        return next(at for at, stop in enumerate(self.stops) if stop.validated <= allowed or at == self.best)

    @property
    def nearest(self) -> int:
        """The stop that is closest in size to the model."""
        return min(range(len(self.stops)), key=lambda at: abs(self.stops[at].size - self.model.size))

    def moved_to(self, model: TreeModel) -> "PruningCurve | None":
        """The same finished curve, if the model has only been moved to one of its stops."""
        if self.folds_done < self.folds:
            return None
        for at, stop in enumerate(self.stops):
            if stop.size == model.size and self.model.learner.changed(**stop.notch.changes) == model.learner:
                return replace(self, model=model, current=at)
        return None

    @property
    def counts_mistakes(self) -> bool:
        """Otherwise the error is an average cost, or a root mean squared error."""
        return self.model.target.is_categorical and self.model.costs is None

    def fitted(self, index: int, task: Task) -> TreeModel:
        """Exactly what the learner gives with the stop's settings."""
        stop = self.stops[index]
        return stop.model or self.model.learner.changed(**stop.notch.changes).fit(self.table, task)

    def trial_run(self, index: int, task: Task) -> tuple[TreeModel, Analysis]:
        """The stop's model, measured on the training records alone, lest the test figures sway the choice."""
        model, table = self.fitted(index, task), self.table
        training = table.remember("training part", None, lambda: table.take(table.training_rows()))
        scored = model.score(training, task)
        analysis = analyse(
            scored, [Scoring(scored.schema.names[len(table.schema)], model, training)], 0, task
        )
        note = _(
            "While you try sizes, only the training records are shown. The test figures return afterwards."
        )
        notes = (note, *self.cautions(index))
        evaluations = tuple(replace(each, notes=notes) for each in analysis.evaluations)
        return model, replace(analysis, evaluations=evaluations)

    def cautions(self, index: int) -> list[str]:
        luck = _("The least of many errors is partly luck, so expect a higher error on new records.")
        return [luck] if index == self.best and len(self.stops) > 1 else []


def pruning_curves(model: TreeModel, table: Table, task: Task) -> Iterator[PruningCurve]:
    """The curve as soon as its trees are known, and again after each fold."""
    model.lesson(table, task)
    dial = model.learner.dial(table, task)
    # The learner's own folds know nothing of edits, nor of steps that learnt from the records before it.
    if dial.judged and not model.learner.edits and table.making is None:
        yield _already_judged(model, table, dial, task)
        return
    most, folds = next((most, folds) for records, most, folds in _EFFORTS if model.records <= records)
    dealt = Folds(table, model.target, folds, task)
    by_size: dict[int, Stop] = {}
    notches, quiet = _thinned(dial, model, most), task.silent()
    for done, notch in enumerate(notches):
        task.report(done / len(notches))
        fitted = model.learner.changed(**notch.changes).fit(table, quiet)
        twin = by_size[fitted.size].model if fitted.size in by_size else None
        if not twin or (_is_same(fitted, model) and not _is_same(twin, model)):
            error = _summed_up(model, _losses(fitted, dealt.records, quiet))[0]
            by_size[fitted.size] = Stop(notch, fitted.size, error, model=fitted)
    stops = tuple(by_size[size] for size in sorted(by_size))
    current = next((at for at, stop in enumerate(stops) if stop.model and _is_same(stop.model, model)), None)
    curve = PruningCurve(model, table, stops, current, len(dealt), 0)
    yield curve
    in_folds = model.learner.changed(edits=()) if is_steered(model.learner) else model.learner
    sums = np.zeros((len(stops), 3))
    for number in range(len(dealt)):
        try:
            fold = dealt.fold(number, quiet)
        except WorkbenchError as error:
            refusal = not_possible(error)
            yield replace(curve, folds_done=len(dealt), refusal=refusal)
            return
        for index, stop in enumerate(stops if len(fold.rows) else ()):
            learner = in_folds.changed(**stop.notch.changes, **dial.in_folds)
            with suppress(WorkbenchError):  # a fold of a tiny table may be left with one class
                sums[index] += _losses(learner.fit(fold.training, quiet), fold.held_out, quiet)
        errors = [_summed_up(model, each) for each in sums]
        judged = tuple(
            replace(stop, validated=error, standard_error=spread)
            for stop, (error, spread) in zip(stops, errors, strict=True)
        )
        yield replace(curve, stops=judged, folds_done=number + 1)


def _already_judged(model: TreeModel, table: Table, dial: Dial, task: Task) -> PruningCurve:
    assert dial.judged and dial.judged.sequence
    sequence, root = dial.judged.sequence, dial.judged.trees[0].nodes[0]
    scale, unknown = float(root["risk"] / root["weight"]), (math.nan,) * len(sequence.cp)
    stops = tuple(
        Stop(
            notch, size, _shown(model, training * scale, 0)[0], *_shown(model, error * scale, spread * scale)
        )
        for notch, size, training, error, spread in zip(
            dial.notches,
            sequence.leaves,
            sequence.training_error,
            sequence.validated_error or unknown,
            sequence.standard_error or unknown,
            strict=True,
        )
    )
    settings = dict(dial.judged.learner)
    folds = settings["folds"] * (settings["validation"] == "cross_validation")
    curve = PruningCurve(model, table, stops, None, folds, folds)
    twin = next((at for at, stop in enumerate(stops) if stop.size == model.size), None)
    return (
        replace(curve, current=twin)
        if twin is not None and _is_same(curve.fitted(twin, task), model)
        else curve
    )


def _thinned(dial: Dial, model: TreeModel, most: int) -> list[Notch]:
    """A long sequence is sampled most densely among its small trees, and at the model's own."""
    if not dial.judged:
        return list(dial.notches[:most])
    count = len(dial.notches)
    rows = set(range(count) if count <= most else np.geomspace(1, count, most).round().astype(int) - 1)
    rows |= {min(model.sequence.chosen, count - 1)} if model.sequence else set()
    return [dial.notches[row] for row in sorted(rows)]


def _is_same(one: TreeModel, other: TreeModel) -> bool:
    first, second = one.trees[0], other.trees[0]
    return one.size == other.size and all(
        np.array_equal(first.nodes[name], second.nodes[name]) for name in ("branches", "weight")
    )


def _losses(model: TreeModel, records: Table, task: Task) -> Floats:
    """How many records there are, the sum of their losses, and of the losses' squares."""
    truth = Truth.of(records.frame[model.target.name], model.target)
    predicted = truth.coded(model.predict(records.frame, task).values, model.target.values)
    if not model.target.is_categorical:
        losses = ((predicted - truth.values) / _unit(model)) ** 2
    else:
        losses = 1.0 * (predicted != truth.values)
        if (costs := model.costs) is not None:
            known = truth.values < len(costs)
            losses[known] = costs[truth.values[known], predicted[known]]
    return np.array([len(losses), losses.sum(), (losses**2).sum()])


def _summed_up(model: TreeModel, sums: Floats) -> tuple[float, float]:
    count, total, squares = sums.tolist()
    if not count:
        return math.nan, math.nan
    mean, spread = _shown(model, total / count, math.sqrt(max(squares - total**2 / count, 0)) / count)
    return mean * _unit(model), spread * _unit(model)


def _unit(model: TreeModel) -> float:
    """What errors are counted in while they are summed, lest their fourth powers overflow."""
    return 1.0 if model.target.is_categorical else unit_of([model.target.low or 0, model.target.high or 0])


def _shown(model: TreeModel, mean: float, spread: float) -> tuple[float, float]:
    """A mean squared error is shown as its root, with the distance to the root of one standard error more."""
    if model.target.is_categorical:
        return mean, spread
    root = math.sqrt(max(mean, 0))
    return root, math.sqrt(max(mean + spread, 0)) - root
