"""The Partition node: records to learn from, and records held out to test on."""

from collections.abc import Sequence
from typing import ClassVar, Self

import pydantic

from workbench.data.partition import deal, with_partition
from workbench.data.table import Table
from workbench.language import N_, _
from workbench.nodes.preparation import SEED, AimedNode
from workbench.steps.refitting import partitioned
from workbench.stream.node import Context, Palette, Result


class PartitionNode(AimedNode):
    key: ClassVar[str] = "partition"
    title: ClassVar[str] = N_("Partition")
    description: ClassVar[str] = N_("Hold some records out, to test models on.")
    palette: ClassVar[Palette] = Palette.FIELD_OPS

    testing: float = pydantic.Field(
        30, ge=0, lt=100, title=N_("Testing (%)"), description=N_("Held out, to measure the model on.")
    )
    validation: float = pydantic.Field(
        0,
        ge=0,
        lt=100,
        title=N_("Validation (%)"),
        description=N_("A second held-out part, for a last check."),
    )
    stratified: bool = pydantic.Field(
        True,
        title=N_("Stratify by the target"),
        description=N_("Gives each part the same mix of classes, or of low and high values."),
    )
    seed: int = SEED

    @pydantic.model_validator(mode="after")
    def _leaves_training_records(self) -> Self:
        if self.training <= 0:
            raise ValueError(_("Testing and validation leave no records to learn from. Make them smaller."))
        return self

    @property
    def training(self) -> float:
        return 100 - self.testing - self.validation

    def remark(self) -> str:
        return _("Models learn from the other {share:g}% of the records.").format(share=self.training)

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        note = _("The nodes before this one have learnt again, from the training records alone.")
        return Result(partitioned(table, self._divided, context.task), notes=(note,) if table.making else ())

    def _divided(self, table: Table) -> Table:
        target = self.target_in(table.schema) if self.stratified else None
        shares = (self.training, self.testing, self.validation)
        return with_partition(table, deal(table, shares, self.seed, target.name if target else None))
