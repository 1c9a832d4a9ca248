"""Judging every model that has scored a table, and saying on which records."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field
from workbench.data.table import TESTING, TRAINING, VALIDATION, Table
from workbench.data.values import category_codes, numbers
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import cross_validate
from workbench.evaluation.figures import Truth
from workbench.evaluation.results import Analysis, Evaluation, Part, Records, Scoring
from workbench.language import _, ngettext
from workbench.steps.step import as_declared
from workbench.task import Task

_RECORDS_OF_PART = {TRAINING: Records.TRAINING, TESTING: Records.TESTING, VALIDATION: Records.VALIDATION}


def analyse(table: Table, scorings: Sequence[Scoring], folds: int, task: Task) -> Analysis:
    """A model that had no test records is cross-validated too, unless `folds` is 0."""
    present = [scoring for scoring in scorings if scoring.field in table.schema]
    if not present:
        raise WorkbenchError(
            _("There are no predictions to analyse. Put a modeling node or a model nugget before this node.")
        )
    evaluations = [
        _evaluate(table, scoring, folds, task.part(done / len(present), (done + 1) / len(present)))
        for done, scoring in enumerate(present)
    ]
    titles = Counter(each.title for each in evaluations)
    return Analysis(
        tuple(
            replace(each, title=f"{each.title} ({each.predicted.name})") if titles[each.title] > 1 else each
            for each in evaluations
        ),
        table,
    )


def rows_by_records(table: Table, scoring: Scoring) -> dict[Records, NDArray[np.bool_]]:
    """The rows of each kind. They are training records only if the model really learnt from them."""
    everything = np.ones(len(table), bool)
    learnt_from = scoring.learnt_from
    if scoring.saw_some:
        return {Records.ALL: everything}
    if learnt_from is None:
        named = _RECORDS_OF_PART | {TRAINING: Records.FIRST_PART}
        return {named[name]: rows for name, rows in table.partitions().items()} or {Records.ALL: everything}
    parts = learnt_from.partitions()
    if not parts:
        return {Records.TRAINING: everything}
    now, then = table.frame.index, learnt_from.frame.index
    return {
        _RECORDS_OF_PART[name]: rows if now.equals(then) else now.isin(then[rows])
        for name, rows in parts.items()
    }


def _evaluate(table: Table, scoring: Scoring, folds: int, task: Task) -> Evaluation:
    predicted = table.schema[scoring.field]
    target = _target(table, scoring)
    parts = _measured_parts(table, scoring, target)
    notes = []
    measured_on = {part.records for part in parts}
    cross_validated = scoring.cross_validated
    if measured_on == {Records.TRAINING}:
        notes.append(
            _(
                "There are no test records, so the Training figures come from the data that the model "
                "learnt from, and flatter it. A Partition node before the model holds some out."
            )
        )
        if folds and not cross_validated and scoring.fit and scoring.learnt_from is not None:
            try:
                cross_validated = cross_validate(
                    scoring.learnt_from, scoring.model.target, scoring.fit, folds, task
                )
            except WorkbenchError as error:
                notes.append(_("Cross-validation was not possible: {reason}").format(reason=error))
    elif scoring.saw_some:
        notes.append(
            _(
                "The model learnt from some of these records, so these figures flatter it. "
                "Put the Partition node that it was built with before it."
            )
        )
    elif scoring.learnt_from is None:
        notes.append(
            _("The model was built on other data. These figures are fair if it saw none of these records.")
        )
    if left_out := int(np.count_nonzero(~Truth.of(table.frame[target.name], target).known)):
        message = ngettext(
            "{count:,} record has no value for “{target}” and is left out.",
            "{count:,} records have no value for “{target}” and are left out.",
            left_out,
        )
        notes.append(message.format(count=left_out, target=target.name))
    if weight := scoring.model.learner.weight_field:
        notes.append(_("Each record counts once here, whatever its “{weight}”.").format(weight=weight))
    if cross_validated:
        parts.append(cross_validated)
    return Evaluation(scoring.model.summary(), predicted, target, tuple(parts), tuple(notes))


def _target(table: Table, scoring: Scoring) -> Field:
    target = scoring.model.target
    if target.name not in table.schema:
        message = _(
            "These records have no field “{target}” to compare the predictions with. "
            "To see the predictions themselves, use a Table node."
        )
        raise WorkbenchError(message.format(target=target.name))
    return as_declared(target, table.schema)


def _measured_parts(table: Table, scoring: Scoring, target: Field) -> list[Part]:
    truth = Truth.of(table.frame[target.name], target)
    column = table.frame[scoring.field]
    plain_target = target.model_copy(update={"missing_codes": ()})
    predicted = (
        category_codes(column, plain_target)
        if truth.classes
        else numbers(column, table.schema[scoring.field])
    )
    originals = table.originals()
    usable = truth.known & column.notna().to_numpy() & originals
    if not usable.any():
        message = _(
            "No record has a value for “{target}”, so there is nothing to compare the predictions with."
        )
        raise WorkbenchError(message.format(target=target.name))
    rows_of = rows_by_records(table, scoring)
    training = usable & rows_of.get(Records.TRAINING, usable)
    baseline = truth.baseline(training if training.any() else usable)
    return [
        Part(
            records,
            truth.figures(predicted, counted, baseline),
            int(np.count_nonzero(rows & originals & ~usable)),
            counted,
        )
        for records, rows in rows_of.items()
        if (counted := rows & usable).any()
    ]
