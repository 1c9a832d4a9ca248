"""What a learner says about one node of its tree."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from workbench.data.values import label, number_text
from workbench.language import _, ngettext
from workbench.models.edits import Split
from workbench.models.inspection.pruning import by_complexity
from workbench.models.inspection.scene import Cuts, Scene, Tally
from workbench.models.inspection.working import (
    MOST_ROWS,
    Curves,
    Figure,
    Rival,
    Step,
    amount,
    decimal,
    listed,
)
from workbench.task import Task

_MOST_CLASS_COLUMNS = 8


class Explainer(ABC):
    """Fields are positions in `scene.inputs`. All text is plain, and in whole sentences."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._cuts: dict[int, Cuts | None] = {}

    @property
    @abstractmethod
    def figures(self) -> Sequence[Figure]:
        """The columns of the ranking."""

    @property
    def deciding(self) -> int:
        """The column that shows the merit."""
        return len(self.figures) - 1

    @abstractmethod
    def split(self, field: int) -> Split | None:
        """The split that the field offers."""

    @abstractmethod
    def rival(self, field: int) -> Rival: ...

    @abstractmethod
    def stop(self) -> str:
        """Why `describe` saw no need to look for a split."""

    @abstractmethod
    def choice(self) -> list[str]:
        """Why `scene.winner` won and any higher scorer lost, or why none won."""

    @abstractmethod
    def working(self, field: int, split: Split) -> list[Step]:
        """The calculation for the field's offer, or for another split on it that the tree has."""

    def curves(self, field: int) -> Curves | None:
        return None

    def pruning(self, task: Task) -> list[Step]:
        """Asked only where the grower would split. The first step's text gives the outcome."""
        return by_complexity(self.scene, task) if self.scene.model.sequence else []

    def name(self, field: int) -> str:
        return self.scene.inputs[field].name

    def cuts(self, field: int) -> Cuts | None:
        if field not in self._cuts:
            self._cuts[field] = self.scene.cuts(field, self.split(field))
        return self._cuts[field]

    def has_one_value(self, field: int) -> bool:
        codes = self.scene.codes(field)
        known = codes[codes < self.scene.dataset.fields["levels"][field]]
        return not len(known) or bool(known.min() == known.max())

    def without_offer(self, field: int, reason: str) -> Rival:
        """The reason is given unless there is a plainer one."""
        return Rival(remark=_("Has only one value here") if self.has_one_value(field) else reason)

    def limit_reached(self, records: float, least: float, most_depth: int) -> str:
        """Empty if the node is neither too small nor too deep to be split."""
        if records < least:
            text = _("It holds {records} records, and a node needs {least} to be split.")
            return text.format(records=amount(records), least=amount(least))
        if self.scene.depth >= most_depth:
            text = ngettext(
                "It is {depth} level below the root, which is the limit.",
                "It is {depth} levels below the root, which is the limit.",
                self.scene.depth,
            )
            return text.format(depth=self.scene.depth)
        return ""

    def tie_with(self, fields: Iterable[int]) -> list[str]:
        """A sentence, if any of these is not the winner."""
        names = [self.name(int(field)) for field in fields if field != self.scene.winner]
        text = _("{fields} scores the same; a tie goes to the field that comes first in the data.")
        return [text.format(fields=listed(names))] if names else []

    def counts_step(self, split: Split, tally: Tally) -> Step:
        """The records of each branch, from which all else follows."""
        scene = self.scene
        names = [*scene.branch_names(split), _("Value missing")]
        filled = np.flatnonzero(tally.weights > 0)
        names, rows = [names[row] for row in filled[:MOST_ROWS]], filled[:MOST_ROWS]
        sums = np.vstack([tally.sums[rows], tally.sums.sum(axis=0)])
        weights = np.append(tally.weights[rows], tally.weights.sum())
        if scene.dataset.classes:
            shown = np.sort(np.argsort(-sums[-1], kind="stable")[:_MOST_CLASS_COLUMNS])
            shown = shown[sums[-1, shown] > 0]
            headings = [label(scene.model.target.values[index]) for index in shown]
            cells = [list(map(amount, row)) for row in sums[:, shown]]
        else:
            headings = [_("Mean")]
            cells = [[decimal(mean)] for mean in scene.described["mean"] + sums[:, 0] / weights]
        table = [["", *headings, _("Records")]] + [
            [name, *row, amount(weight)]
            for name, row, weight in zip([*names, _("All")], cells, weights, strict=True)
        ]
        if len(filled) > MOST_ROWS:
            table.insert(-1, ["…"])
        return Step(_("Count the records"), table=table)

    def cuts_steps(self, field: int) -> list[Step]:
        """Every cut in a table, where there are few enough to check by hand."""
        cuts, curves = self.cuts(field), self.curves(field)
        if not cuts or not curves or not 1 < cuts.total <= MOST_ROWS:
            return []
        described, weights = self.scene.inputs[field], cuts.lows.weights
        table = [[_("Cut at"), _("Below"), _("Above"), *curves.lines, ""]]
        for index, threshold in enumerate(curves.thresholds):
            if described.is_categorical:
                place = " | ".join(map(label, described.values[int(threshold) :][:2]))
            else:
                place = number_text(float(f"{threshold:.12g}"), described)
            sides = amount(weights[index]), amount(weights[-1] - weights[index])
            remark = "" if curves.allowed[index] else _("a side is too small")
            table.append([place, *sides, *(decimal(line[index]) for line in curves.lines.values()), remark])
        marked = None if curves.offered is None else curves.offered + 1
        return [Step(_("Every cut of {field}").format(field=described.name), table=table, marked=marked)]
