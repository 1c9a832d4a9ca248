"""The model nugget: a built model, frozen, that scores whatever comes in."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from workbench.data.table import Table
from workbench.evaluation.provenance import as_declared, frozen_scoring
from workbench.language import N_
from workbench.models.storage import AnyModel
from workbench.settings import Shown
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

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        fields = tuple(as_declared(field, table.schema) for field in self.model.inputs)
        scored = self.model.model_copy(update={"inputs": fields}).score(table, context.task)
        scoring = frozen_scoring(scored.schema.names[len(table.schema)], self.model, table)
        return Result(scored, self.model, scorings=(scoring,))
