"""Analysis of a large table: each partition's figures, added up."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.cluster.table import LargeTable
from workbench.data.fields import Field, Role, Schema
from workbench.data.table import Table
from workbench.data.values import column_values
from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import caveats, rows_by_records, target_of
from workbench.evaluation.branches import entrants
from workbench.evaluation.cross_validation import not_possible
from workbench.evaluation.figures import Truth
from workbench.evaluation.results import Analysis, Confusion, Errors, Evaluation, Part, Records, Scoring
from workbench.language import _
from workbench.libraries import pd
from workbench.task import Task


@dataclass(frozen=True, eq=False)
class _Sums:
    """Of one kind of records."""

    left_out: int
    values: np.ndarray
    """The confusion matrix; or the count, and the sums of errors and deviations, their sizes and squares."""


@dataclass(frozen=True, eq=False)
class _Measure:
    scoring: Scoring
    target: Field
    predicted: Field
    partition: Schema
    is_own: bool
    """Whether the model learnt from this table's training records."""
    baseline: float = 0.0

    @property
    def reads(self) -> list[str]:
        return list(dict.fromkeys([self.target.name, self.predicted.name, *self.partition.names]))

    def __call__(self, frame: pd.DataFrame) -> dict[Records, _Sums]:
        table, truth = Table(self.partition, frame), Truth.of(frame[self.target.name], self.target)
        scoring = replace(self.scoring, learnt_from=table if self.is_own else None)
        terms = self.target.model_copy(update={"missing_codes": ()}) if truth.classes else self.predicted
        predicted, found = column_values(frame[self.predicted.name], terms), {}
        for records, rows in rows_by_records(table, scoring).items():
            counted, count = rows & truth.known, len(truth.classes)
            if count:
                values = np.bincount(
                    truth.values[counted] * count + predicted[counted], minlength=count * count
                )
            else:
                gaps = np.array(
                    [truth.values[counted] - each for each in (predicted[counted], self.baseline)]
                )
                values = np.array(
                    [gaps.shape[1], *gaps.sum(1), *np.abs(gaps).sum(1), *np.square(gaps).sum(1)]
                )
            found[records] = _Sums(int(np.count_nonzero(rows & ~truth.known)), values)
        return found


def analyse(table: LargeTable, scorings: Sequence[Scoring], wants_folds: bool, task: Task) -> Analysis:
    judged = entrants([(table, scorings)])
    evaluations = (
        _evaluate(
            table,
            each.scoring,
            each.title,
            wants_folds,
            task.part(done / len(judged), (done + 1) / len(judged)),
        )
        for done, each in enumerate(judged)
    )
    # No record is at hand to stand behind a figure.
    return Analysis(tuple(evaluations), Table(table.schema, table.frame.iloc[:0]))


def _evaluate(table: LargeTable, scoring: Scoring, title: str, wants_folds: bool, task: Task) -> Evaluation:
    target = target_of(table, scoring)
    if target.is_categorical:  # with the classes that the model never saw
        table = table if target.name in table.digests else table.profiled([target], task.part(0, 0))
        classes = Truth.of(table.digests[target.name].stand_in, target).classes
        target = target.model_copy(update={"values": classes})
    is_own, scoring = scoring.field in table.learnt, replace(scoring, saw_some=False)
    partition = table.learnt[scoring.field] if is_own else table.schema.with_role(Role.PARTITION)
    measure = _Measure(scoring, target, table.schema[scoring.field], Schema(partition), is_own)
    sums = table.summed(measure.reads, measure, _merged, task.part(0, 1 if target.is_categorical else 0.5))
    left_out = sum(each.left_out for each in sums.values())
    if not (sums := {records: each for records, each in sums.items() if each.values.any()}):
        message = _(
            "No record has a value for “{target}”, so there is nothing to compare the predictions with."
        )
        raise WorkbenchError(message.format(target=target.name))
    basis = (
        sums[Records.TRAINING].values
        if Records.TRAINING in sums
        else sum(each.values for each in sums.values())
    )
    figures: dict[Records, Confusion | Errors]
    if count := len(target.values) * target.is_categorical:
        majority = int(np.reshape(basis, (count, count)).sum(axis=1).argmax())
        figures = {
            kind: Confusion(target.values, sums[kind].values.reshape(count, -1), majority) for kind in sums
        }
    else:
        records, _errors, total = np.asarray(basis)[:3]
        again = table.summed(
            measure.reads, replace(measure, baseline=total / records), _merged, task.part(0.5, 1)
        )
        figures = {kind: _errors_of(again[kind].values) for kind in sums}
    parts = tuple(Part(kind, figures[kind], sums[kind].left_out) for kind in Records if kind in sums)
    notes = caveats(replace(scoring, learnt_from=table if is_own else None), target, left_out, set(sums))
    if wants_folds and set(sums) == {Records.TRAINING}:
        reason = _("the table is large. Hold records out with a Partition node, or --test-share.")
        notes.append(not_possible(reason))
    return Evaluation(title, table.schema[scoring.field], target_of(table, scoring), parts, tuple(notes))


def _merged(parts: Sequence[Mapping[Records, _Sums]]) -> dict[Records, _Sums]:
    found = {kind: [part[kind] for part in parts if kind in part] for kind in Records}
    return {
        kind: _Sums(sum(each.left_out for each in sums), np.sum([each.values for each in sums], axis=0))
        for kind, sums in found.items()
        if sums
    }


def _errors_of(sums: np.ndarray) -> Errors:
    _error, shift, mae, baseline_mae, squared, baseline_squared = (sums[1:] / sums[0]).tolist()
    variance = baseline_squared - shift**2
    r2 = 1 - squared / variance if variance > 1e-12 * baseline_squared else None
    return Errors(int(sums[0]), mae, squared**0.5, r2, baseline_mae, baseline_squared**0.5)
