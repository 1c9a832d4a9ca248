"""The model nugget: a built model, frozen, that scores whatever comes in."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from workbench.data.table import Table
from workbench.evaluation.provenance import frozen_scoring
from workbench.language import N_
from workbench.models.storage import AnyModel
from workbench.settings import Shown
from workbench.steps.recipe import raw_names
from workbench.steps.step import as_declared
from workbench.stream.node import Context, Node, Palette, Result


class NuggetNode(Node):
    key: ClassVar[str] = "nugget"
    title: ClassVar[str] = N_("Model")
    description: ClassVar[str] = N_("Add a built model's predictions to the records.")
    palette: ClassVar[Palette] = Palette.MODELING
    listed: ClassVar[bool] = False

    model: Annotated[AnyModel, Shown(editor="hidden")]

    def label(self) -> str:
        return self.model.name

    def remark(self) -> str:
        return self.model.summary()

    def fingerprint(self) -> str:
        return self.model.fingerprint

    def relies_on(self) -> list[str]:
        return raw_names(self.model.steps, (field.name for field in self.model.used_fields))

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        table = self.model.prepared(inputs[0], context.task)
        fields = tuple(as_declared(field, table.schema) for field in self.model.inputs)
        scored = self.model.model_copy(update={"inputs": fields}).score(table, context.task)
        scoring = frozen_scoring(scored.schema.names[len(table.schema)], self.model, table)
        return Result(scored, self.model, scorings=(scoring,))
