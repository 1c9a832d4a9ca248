"""A modeling node for each learner. It passes its records on, scored."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import pydantic

from workbench.data.fields import Level, Role, Schema
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import as_estimate, cross_validate, not_possible
from workbench.evaluation.provenance import knowing_its_records
from workbench.evaluation.results import Scoring
from workbench.evaluation.steered import fit_for_folds, is_steered, steered_by_these_records
from workbench.models.model import Learner, Model, scored_fields
from workbench.nodes.scoring import ScoringNode, with_same_scores
from workbench.settings import Shown
from workbench.steps.refitting import traced
from workbench.steps.witnesses import Witnesses
from workbench.stream.node import Context, Result
from workbench.task import Task

_SCORING_SHARE = 0.05


class ModelingNode(ScoringNode, Learner):
    edited_on: Annotated[tuple[Witnesses, ...], Shown(editor="hidden")] = pydantic.Field(
        (), exclude_if=lambda witnesses: not witnesses
    )
    """The records that were in view when its tree was edited by hand."""

    def edited_on_too(self, model: Model) -> tuple[Witnesses, ...]:
        """`edited_on` after a further edit of this model."""
        earlier = self.edited_on if is_steered(self) else ()
        return tuple(dict.fromkeys(filter(None, (*earlier, model.witnesses))))

    def label(self) -> str:
        return self.model_name or super().label()

    def relies_on(self) -> list[str]:
        return [self.weight_field] if self.weight_field else []

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        folds, fit = self.requested_folds, fit_for_folds(self)
        saw_tests = is_steered(self) and any(each.are_held_out(table) for each in self.edited_on)
        if saw_tests and self._feeds_model:
            raise steered_by_these_records()
        learning = context.task.part(0.0, 1 - _SCORING_SHARE)
        model = self.fit(table, learning.part(0.0, 1 / (1 + folds)))
        model = knowing_its_records(model.with_recipe(table), _undivided(table) if saw_tests else table)
        notes, cross_validated = model.notes, None
        if folds:
            try:
                cross_validated = cross_validate(
                    table, model.target, fit, folds, learning.part(1 / (1 + folds), 1.0)
                )
                model = model.model_copy(update={"estimate": as_estimate(cross_validated)})
            except WorkbenchError as error:
                notes += (not_possible(error),)
        scored = model.score(table, context.task.part(1 - _SCORING_SHARE, 1.0))
        scoring = Scoring(
            scored.schema.names[len(table.schema)], model, table, fit, cross_validated, saw_tests
        )
        return Result(self._passed_on(scored, table, model), model, notes=notes, scorings=(scoring,))

    def _passed_on(self, scored: Table, table: Table, model: Model) -> Table:
        """Scores that no later model sees are not worth learning again: a fold gets them as they are."""
        if self._feeds_model:
            return traced(scored, [table], self.remake, learns=True)
        names = scored.schema.names[len(table.schema) :]
        return traced(
            scored, [table], lambda again, task: with_same_scores(again[0], scored, model, names, task)
        )

    def remake(self, inputs: Sequence[Table], task: Task) -> Table:
        (table,) = inputs
        fit = fit_for_folds(self) if table.withheld is not None and len(table.withheld) else self.fit
        return fit(table.take(table.training_rows()), task).score(table, task)

    def sketch(self, inputs: Sequence[Table], context: Context) -> Table:
        (table,) = inputs
        for target in table.schema.with_role(Role.TARGET)[:1]:
            if not (target.is_categorical or self.predicts_numbers):
                target = target.model_copy(update={"level": Level.NOMINAL})
            for field in scored_fields(self.prefix, self.model_name or target.name, target, table.schema):
                table = table.with_column(field, np.nan)
        return table


def _undivided(table: Table) -> Table:
    return replace(table, schema=Schema(field for field in table.schema if field.role is not Role.PARTITION))


def modeling_node(learner: type[Learner]) -> type[ModelingNode]:
    namespace = {"__module__": __name__, "__doc__": learner.__doc__}
    return type(f"{learner.__name__}Node", (learner, ModelingNode), namespace)
