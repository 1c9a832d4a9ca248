"""The Binning node: numbers into ranges."""

import re
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic

from workbench.data.fields import Field
from workbench.data.table import Table
from workbench.data.values import DAY, category_codes, numbers
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.libraries import pd
from workbench.nodes.preparation import (
    SUPERSEDE,
    THE_TARGET,
    AimedNode,
    Fitted,
    StepNode,
    check_new,
    learnable,
)
from workbench.settings import Shown
from workbench.steps import binning
from workbench.steps.kinds import Bin
from workbench.steps.step import as_source
from workbench.task import Task

_METHODS = (
    ("width", N_("Fixed width: a number of bins")),
    ("step", N_("Fixed width: a given width")),
    ("count", N_("Equal counts")),
    ("cuts", N_("Given cuts")),
    ("entropy", N_("Supervised, by entropy")),
)
_LABELS = (("ranges", N_("Ranges")), ("numbers", N_("Numbers from 1")))
_SEPARATORS = re.compile(r"[,;，；、\s]+")


class BinningNode(StepNode, AimedNode):
    key: ClassVar[str] = "binning"
    title: ClassVar[str] = N_("Binning")
    description: ClassVar[str] = N_(
        "Turn numbers into ranges: of one width, equally full, or fitted to the target."
    )

    fields: Annotated[tuple[str, ...], Shown(editor="number_fields")] = pydantic.Field(
        (), title=N_("Fields"), description=N_("If none is chosen: every continuous input.")
    )
    method: Annotated[Literal["width", "step", "count", "cuts", "entropy"], Shown(choices=_METHODS)] = (
        pydantic.Field(
            "width", title=N_("Method"), description=N_("Cuts are learnt from the training records alone.")
        )
    )
    bins: Annotated[int, Shown(when=("method", ("width", "count")))] = pydantic.Field(
        10, ge=2, le=binning.MOST_BINS, title=N_("Number of bins")
    )
    width: Annotated[float, Shown(when=("method", ("step",)))] = pydantic.Field(
        10, gt=0, title=N_("Width"), description=N_("For dates, in days.")
    )
    cuts: Annotated[str, Shown(when=("method", ("cuts",)))] = pydantic.Field(
        "", title=N_("Cuts"), description=N_("For example: 60, 75, 90")
    )
    cut_goes_up: Annotated[bool, Shown(when=("method", ("width", "step", "cuts")))] = pydantic.Field(
        True, title=N_("A value on a cut goes to the bin above")
    )
    against: Annotated[
        str | None, Shown(when=("method", ("entropy",)), editor="field", choices=THE_TARGET)
    ] = pydantic.Field(None, title=N_("Classes of"), description=N_("Cuts fall where these classes change."))
    labels: Annotated[Literal["ranges", "numbers"], Shown(choices=_LABELS)] = pydantic.Field(
        "ranges", title=N_("Name the bins by")
    )
    ending: str = pydantic.Field("_BIN", min_length=1, title=N_("Ending of the new names"))
    supersede: bool = SUPERSEDE

    def relies_on(self) -> list[str]:
        return [*self.fields, *([self.against] if self.against and self.method == "entropy" else [])]

    def adds(self) -> list[str]:
        return [name + self.ending for name in self.fields]

    def fitted(self, table: Table, task: Task) -> Fitted:
        rows, classes = table.learning_rows(), np.zeros(0, np.int32)
        fields = self.numbers_in(self.fields, table.schema)
        if self.method == "entropy":
            target = self.field_or_target(self.against, table.schema)
            if not target.values or target.name in self.fields:
                message = _(
                    "Supervised binning needs the classes of another field, and “{name}” is not such."
                )
                raise WorkbenchError(message.format(name=target.name))
            fields = [field for field in fields if field.name != target.name]
            classes = category_codes(table.frame[target.name], target)
            rows &= classes >= 0
        goes_up = self.cut_goes_up and self.method not in ("count", "entropy")
        steps, notes = [], []
        for field in fields:
            task.check()
            cuts = binning.whole_days(self._cuts(table, field, rows, classes, task), field, goes_up)
            ranges = binning.range_labels(cuts, field, goes_up)
            steps.append(
                Bin(
                    name=check_new(field.name + self.ending, table.schema),
                    sources=(as_source(field),),
                    cuts=tuple(cuts),
                    labels=ranges if self.labels == "ranges" else tuple(range(1, len(ranges) + 1)),
                    cut_goes_up=goes_up,
                    learnt=self.method != "cuts",
                )
            )
            text = _("{name}: cut at {cuts}") if cuts else _("{name}: no cut was found, so there is one bin.")
            notes.append(text.format(name=steps[-1].name, cuts=", ".join(binning.cut_texts(cuts, field))))
        return Fitted(steps, notes, self.supersede)

    def _cuts(
        self, table: Table, field: Field, rows: np.ndarray, classes: np.ndarray, task: Task
    ) -> list[float]:
        if self.method == "cuts":
            return self._given(field)
        values, rows = learnable(table, field, rows)
        if not len(values):
            return []
        if self.method == "entropy":
            return binning.by_entropy(values, classes[rows], task)
        if self.method == "step":
            return binning.given_width(values, self.width * (DAY if field.is_date else 1))
        return (binning.equal_widths if self.method == "width" else binning.equal_counts)(values, self.bins)

    def _given(self, field: Field) -> list[float]:
        words = [word for word in _SEPARATORS.split(self.cuts) if word]
        reading = field.model_copy(update={"missing_codes": ()})
        try:
            cuts = np.unique(numbers(pd.Series(words, dtype="str"), reading))
        except WorkbenchError:
            cuts = np.zeros(0)
        if not (0 < len(cuts) < binning.MOST_BINS and np.isfinite(cuts).all()):
            example = "2023-12-31, 2024-06-30" if field.is_date else "60, 75, 90"
            message = _("The cuts for “{name}” cannot be read. Write them like this: {example}")
            raise WorkbenchError(message.format(name=field.name, example=example))
        return [float(cut) for cut in cuts]
