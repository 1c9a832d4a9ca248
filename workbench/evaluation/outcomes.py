"""What a model said of each record beside what was true, for each kind of records."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Value
from workbench.data.values import positions
from workbench.errors import WorkbenchError
from workbench.evaluation.analysis import caveats, predictions, rows_by_records, target_of
from workbench.evaluation.branches import Entrant
from workbench.evaluation.cross_validation import Folds, not_possible, too_few_records
from workbench.evaluation.curves import Ranking
from workbench.evaluation.figures import Truth
from workbench.evaluation.results import Records, Scoring
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.model import Model
from workbench.steps.step import as_declared
from workbench.task import Task


@dataclass(frozen=True, eq=False)
class Outcome:
    """One model on one kind of records, all of which have a target value."""

    records: Records
    classes: tuple[Value, ...]
    actual: NDArray[Any]
    """Positions in `classes`, or numbers if there are none."""
    said: Floats
    """The probability of the hit class, or the predicted number."""

    def ranking(self, hit: Value) -> Ranking:
        (position,) = positions([hit], self.classes)
        return Ranking.of(self.said, self.actual == position)


def outcomes(entrant: Entrant, hit: Value | None, folds: int, task: Task) -> tuple[list[Outcome], list[str]]:
    """With what should be known about them. A model without test records is cross-validated in `folds`."""
    table, scoring = entrant.table, entrant.scoring
    target = target_of(table, scoring)
    truth = Truth.of(table.frame[target.name], target)
    predicted, usable = predictions(table, scoring, target, truth)
    said = predicted if hit is None else _scores_again(entrant, hit, predicted, usable, task.part(0, 0.1))
    found = [
        Outcome(records, truth.classes, truth.values[counted], said[counted])
        for records, rows in rows_by_records(table, scoring).items()
        if len(counted := np.flatnonzero(rows & usable))
    ]
    measured_on = {each.records for each in found}
    notes = caveats(scoring, target, int(np.count_nonzero(~truth.known)), measured_on)
    if folds and measured_on == {Records.TRAINING} and scoring.fit and scoring.learnt_from is not None:
        try:
            found.append(_held_out(scoring, target, hit, folds, task.part(0.1, 1)))
        except WorkbenchError as error:
            notes.append(not_possible(error))
    return found, notes


def _scores_again(
    entrant: Entrant, hit: Value, predicted: NDArray[Any], usable: NDArray[np.bool_], task: Task
) -> Floats:
    """The table holds only the winning class's confidence, so the model is asked for the rest."""
    model, table = entrant.scoring.model, entrant.table
    inputs = tuple(as_declared(field, table.schema) for field in model.inputs)
    for asked in (model, model.model_copy(update={"inputs": inputs})):
        try:
            again = asked.predict(asked.prepared(table, task).frame, task, probabilities=True)
        except WorkbenchError:
            continue
        if again.probabilities is not None and not (usable & (again.values != predicted)).any():
            return _of_class(again.probabilities, model, hit)
    message = _(
        "The fields that “{model}” reads were changed or dropped after it made its predictions. "
        "Link this node straight to the model."
    )
    raise WorkbenchError(message.format(model=entrant.title))


def _of_class(probabilities: Floats, model: Model, hit: Value) -> Floats:
    (position,) = positions([hit], model.target.values)
    return probabilities[:, position] if position >= 0 else np.zeros(len(probabilities))


def _held_out(scoring: Scoring, target: Field, hit: Value | None, folds: int, task: Task) -> Outcome:
    table, fit = scoring.learnt_from, scoring.fit
    assert table is not None and fit

    def predict_folds() -> tuple[Truth, list[tuple[Model, NDArray[np.intp], NDArray[Any]]]]:
        dealt = Folds(table, target, folds, task.part(0, 0))
        found = [
            (model, fold.rows, said.values if said.probabilities is None else said.probabilities)
            for fold, model, said in dealt.predicted(fit, task, probabilities=hit is not None)
        ]
        if not found:
            raise too_few_records()
        return dealt.truth, found

    # Kept, so that choosing another hit class builds no models.
    key = (scoring.model.fingerprint, target, folds)
    truth, found = table.remember(f"folds of {scoring.model.learner.key} {scoring.field}", key, predict_folds)
    said = [each if hit is None else _of_class(each, model, hit) for model, _rows, each in found]
    rows = np.concatenate([each for _model, each, _said in found])
    return Outcome(Records.CROSS_VALIDATED, truth.classes, truth.values[rows], np.concatenate(said))
