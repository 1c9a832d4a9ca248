"""Judging every model that has scored a table, and saying on which records."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field
from workbench.data.table import TESTING, TRAINING, VALIDATION, Table
from workbench.data.values import category_codes, numbers
from workbench.errors import WorkbenchError
from workbench.evaluation.branches import Branch, entrants
from workbench.evaluation.cross_validation import cross_validate, not_possible
from workbench.evaluation.figures import Truth
from workbench.evaluation.provenance import parts_when_built
from workbench.evaluation.results import Analysis, Evaluation, Part, Records, Scoring
from workbench.language import _, ngettext
from workbench.steps.step import as_declared
from workbench.task import Task

_RECORDS_OF_PART = {TRAINING: Records.TRAINING, TESTING: Records.TESTING, VALIDATION: Records.VALIDATION}


def analyse(table: Table, scorings: Sequence[Scoring], folds: int, task: Task) -> Analysis:
    """A model that had no test records is cross-validated too, unless `folds` is 0."""
    return compare([(table, scorings)], folds, task)


def compare(branches: Sequence[Branch], folds: int, task: Task) -> Analysis:
    """The models of all branches side by side, each judged on its own branch's records."""
    judged = entrants(branches)
    evaluations = [
        replace(
            _evaluate(
                each.table, each.scoring, folds, task.part(done / len(judged), (done + 1) / len(judged))
            ),
            title=each.title,
        )
        for done, each in enumerate(judged)
    ]

    def over(table: Table) -> Analysis:
        return Analysis(
            tuple(
                each
                if entrant.table is table
                else replace(each, parts=tuple(replace(part, rows=None) for part in each.parts))
                for each, entrant in zip(evaluations, judged, strict=True)
            ),
            table,
        )

    first = branches[0][0]
    others = tuple((each.scoring.model, over(each.table)) for each in judged if each.table is not first)
    return replace(over(first), others=others)


def rows_by_records(table: Table, scoring: Scoring) -> dict[Records, NDArray[np.bool_]]:
    """The rows of each kind. They are training records only if the model really learnt from them."""
    everything = np.ones(len(table), bool)
    learnt_from = scoring.learnt_from
    if scoring.saw_some:
        return {Records.ALL: everything}
    if learnt_from is None:
        named = _RECORDS_OF_PART | {TRAINING: Records.FIRST_PART}
        return {named[name]: rows for name, rows in table.partitions().items()} or {Records.ALL: everything}
    if not learnt_from.partitions():
        return {Records.TRAINING: everything}
    parts = parts_when_built(table, learnt_from, scoring.model.target)
    return {_RECORDS_OF_PART[name]: rows for name, rows in parts.items()} or {Records.ALL: everything}


def _evaluate(table: Table, scoring: Scoring, folds: int, task: Task) -> Evaluation:
    target = target_of(table, scoring)
    truth = Truth.of(table.frame[target.name], target)
    parts = _measured_parts(table, scoring, target, truth)
    measured_on = {part.records for part in parts}
    notes = caveats(scoring, target, int(np.count_nonzero(~truth.known)), measured_on)
    cross_validated = scoring.cross_validated
    wanted = folds and measured_on == {Records.TRAINING} and not cross_validated
    if wanted and scoring.fit and scoring.learnt_from is not None:
        try:
            cross_validated = cross_validate(
                scoring.learnt_from, scoring.model.target, scoring.fit, folds, task
            )
        except WorkbenchError as error:
            notes.append(not_possible(error))
    if cross_validated:
        parts.append(cross_validated)
    return Evaluation(
        scoring.model.summary(), table.schema[scoring.field], target, tuple(parts), tuple(notes)
    )


def caveats(scoring: Scoring, target: Field, left_out: int, measured_on: set[Records]) -> list[str]:
    """What should be known about any figure that is measured on these records."""
    notes = []
    if measured_on == {Records.TRAINING}:
        notes.append(
            _(
                "There are no test records, so the Training figures come from the data that the model "
                "learnt from, and flatter it. A Partition node before the model holds some out."
            )
        )
    elif scoring.saw_some and scoring.learnt_from is not None:
        notes.append(
            _(
                "The tree was edited by hand with some of the test records in view, so no figure here is "
                "a test. Remove the edits in the Inspector, and make them again."
            )
        )
    elif scoring.saw_some:
        notes.append(
            _(
                "The model learnt from some of these records, so these figures flatter it. To test it, "
                "score only new records, or, if it was built with a Partition node, put that node first."
            )
        )
    elif scoring.saw_first_part:
        notes.append(
            _(
                "The model learnt from records of the first partition, so those figures flatter it. "
                "The others are fair if it saw none of their records."
            )
        )
    elif scoring.learnt_from is None:
        notes.append(
            _("The model was built on other data. These figures are fair if it saw none of these records.")
        )
    if left_out:
        message = ngettext(
            "{count:,} record has no value for “{target}” and is left out.",
            "{count:,} records have no value for “{target}” and are left out.",
            left_out,
        )
        notes.append(message.format(count=left_out, target=target.name))
    if weight := scoring.model.learner.weight_field:
        notes.append(_("Each record counts once here, whatever its “{weight}”.").format(weight=weight))
    return notes


def target_of(table: Table, scoring: Scoring) -> Field:
    target = scoring.model.target
    if target.name not in table.schema:
        message = _(
            "These records have no field “{target}” to compare the predictions with. "
            "To see the predictions themselves, use a Table node."
        )
        raise WorkbenchError(message.format(target=target.name))
    return as_declared(target, table.schema)


def predictions(
    table: Table, scoring: Scoring, target: Field, truth: Truth
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """In the terms of the truth's values, and which rows have both."""
    column = table.frame[scoring.field]
    plain_target = target.model_copy(update={"missing_codes": ()})
    predicted = (
        category_codes(column, plain_target)
        if truth.classes
        else numbers(column, table.schema[scoring.field])
    )
    usable = truth.known & column.notna().to_numpy() & table.originals()
    if not usable.any():
        message = _(
            "No record has a value for “{target}”, so there is nothing to compare the predictions with."
        )
        raise WorkbenchError(message.format(target=target.name))
    return predicted, usable


def _measured_parts(table: Table, scoring: Scoring, target: Field, truth: Truth) -> list[Part]:
    predicted, usable = predictions(table, scoring, target, truth)
    rows_of, originals = rows_by_records(table, scoring), table.originals()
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
