"""The model nugget: a built model, frozen, that scores whatever comes in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Self

from workbench.data.table import Table
from workbench.evaluation.provenance import frozen_scoring, saw_any, saw_held_out
from workbench.language import N_, _
from workbench.models.storage import AnyModel
from workbench.nodes.scoring import ScoringNode, built_again, with_same_scores, with_scores, without_its_nodes
from workbench.settings import Shown
from workbench.steps.recipe import prepared, raw_names, twins_in
from workbench.steps.refitting import traced
from workbench.steps.step import as_declared
from workbench.stream.node import Context, Node, Result
from workbench.task import Task


class NuggetNode(ScoringNode):
    key: ClassVar[str] = "nugget"
    title: ClassVar[str] = N_("Model")
    description: ClassVar[str] = N_("Add a built model's predictions to the records.")
    guide: ClassVar[str] = N_(
        "To make one, select the node whose records are to be scored, and choose Add To Stream in the "
        "manager's Models tab. The records need the fields that the model uses, but not the target."
    )
    listed: ClassVar[bool] = False

    model: Annotated[AnyModel, Shown(editor="hidden")]
    passes_prepared: Annotated[bool, Shown(editor="hidden")] = True
    """Whether the fields that the model's own steps make or change go on too."""

    _precedes_learner: bool = False

    @property
    def builds_models(self) -> bool:
        return False

    def label(self) -> str:
        return self.model.name

    def remark(self) -> str:
        return self.model.summary()

    def ahead_of(self, downstream: Iterable[Node]) -> Self:
        later = list(downstream)
        node = super().ahead_of(later)
        node._precedes_learner = any(each.builds_models for each in later)
        return node

    def fingerprint(self) -> str:
        return f"{self.model.fingerprint} {self.passes_prepared} {self._feeds_model} {self._precedes_learner}"

    def relies_on(self) -> list[str]:
        return raw_names(self.model.steps, (field.name for field in self.model.used_fields))

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        table = self.model.prepared(inputs[0], context.task)
        fields = tuple(as_declared(field, table.schema) for field in self.model.inputs)
        scored = self.model.model_copy(update={"inputs": fields}).score(table, context.task)
        names = scored.schema.names[len(table.schema) :]
        scoring = frozen_scoring(names[0], self.model, table)
        passed_on = with_scores(table if self.passes_prepared else inputs[0], scored, names)
        learnt = [step for step in self.model.steps if step.learnt]
        lacks_nodes = not all(twins_in(inputs[0], learnt))

        def unspoilt(again: Sequence[Table], task: Task) -> Table:
            """What the model learnt from held-out records would give their targets away to a later one."""
            if lacks_nodes and not again[0].training_rows().all():
                raise without_its_nodes(self.model)
            ready = self._prepared_as_here(again[0], lacks_nodes, task)
            if self._feeds_model:
                return built_again(self.model, ready, task).score(ready, task)
            return with_same_scores(ready, scored, self.model, names, task)

        notes = []
        if (self._feeds_model or (self._precedes_learner and learnt)) and saw_any(scoring):
            if saw_held_out(self.model, table):
                passed_on = unspoilt(inputs, context.task)
                if self._feeds_model:
                    notes.append(
                        _(
                            "The model had learnt from test records, and a later model uses its predictions. "
                            "So these come from a model that was built again on the training records."
                        )
                    )
            passed_on = traced(passed_on, inputs, unspoilt, learns=True)
        if lacks_nodes:
            scoring = replace(scoring, fit=None)
        return Result(passed_on, self.model, notes=tuple(notes), scorings=(scoring,))

    def _prepared_as_here(self, table: Table, lacks_nodes: bool, task: Task) -> Table:
        """With what the nodes before it have learnt this time, in place of the model's own figures."""
        if lacks_nodes:
            return self.model.prepared(table, task)
        pairs = zip(self.model.steps, twins_in(table, self.model.steps), strict=True)
        steps = (twin if step.learnt else step for step, twin in pairs)
        names = (field.name for field in (*self.model.inputs, self.model.target))
        return prepared(table, [step for step in steps if step], names, task)
