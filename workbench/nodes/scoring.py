"""A model has learnt from the records, so whatever it hands to a later model is made anew in each fold."""

import re
from collections.abc import Iterable
from typing import ClassVar, Self

import numpy as np

from workbench.data.fields import Role
from workbench.data.profile import as_target
from workbench.data.table import Table, carried_over
from workbench.errors import WorkbenchError
from workbench.evaluation.provenance import saw_held_out
from workbench.evaluation.steered import is_steered, steered_by_these_records
from workbench.language import _
from workbench.models.model import Model
from workbench.nodes.outputs import may_give_figures
from workbench.stream.node import Node, Palette
from workbench.task import Task

_SCORE = re.compile(r"\$\w+-")


class ScoringNode(Node):
    """Adds a model's scores to the records."""

    palette: ClassVar[Palette] = Palette.MODELING

    _feeds_model: bool = False

    def ahead_of(self, downstream: Iterable[Node]) -> Self:
        """Scores start with the role None, so they reach a later model only through a node that names one."""
        later = list(downstream)
        passing_on = (each for each in later if each.has_output or each.builds_models)
        node = self.model_copy()
        node._feeds_model = (
            any(each.palette is Palette.MODELING for each in later)
            and may_give_figures(later)
            and any(_SCORE.match(name) for each in passing_on for name in each.relies_on())
        )
        return node

    def fingerprint(self) -> str:
        return super().fingerprint() + " feeds a model" * self._feeds_model


def with_scores(table: Table, scored: Table, names: Iterable[str]) -> Table:
    """The table with these fields of the same records."""
    for name in names:
        column = carried_over(scored.frame[name], scored, table)
        table = table.with_column(scored.schema[name], column.array)
    return table


def with_same_scores(table: Table, scored: Table, model: Model, names: Iterable[str], task: Task) -> Table:
    """For a table that was made again. The model is asked only if it has records that were not scored."""
    is_known = np.isin(table.identities, scored.identities).all()
    return with_scores(table, scored if is_known else model.score(table, task), names)


def built_again(model: Model, table: Table, task: Task) -> Model:
    """From this table's training records. Its inputs stay, unless a node before it may have chosen them."""
    target = table.schema[model.target.name]
    if not (model.after_learning and target.role is Role.TARGET):
        if model.after_learning and saw_held_out(model, table):
            raise without_its_nodes(model)
        inputs = {field.name for field in model.inputs}
        fields = (
            field.model_copy(update={"role": Role.INPUT if field.name in inputs else Role.NONE})
            for field in table.schema
            if field.role is not Role.PARTITION
        )
        table = table.with_fields(*fields, as_target(target))
    if is_steered(model.learner) and saw_held_out(model, table):
        raise steered_by_these_records()
    return model.learner.fit(table.take(table.training_rows()), task)


def without_its_nodes(model: Model) -> WorkbenchError:
    message = _(
        "The nugget “{model}” passes on fields that were prepared or chosen using these records, so the "
        "records cannot test a later model. Give the later model its own branch, or put the Type node "
        "and the nodes that prepared those fields before the nugget."
    )
    return WorkbenchError(message.format(model=model.name))
