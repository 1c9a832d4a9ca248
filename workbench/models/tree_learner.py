"""What the tree learners share: from a table to the induction core, and back to a model.

The core is imported on first use, because numba takes a while to load.
"""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeVar

import numpy as np
import pydantic

from workbench.data.fields import Field, Level
from workbench.data.table import Table
from workbench.data.values import column_values
from workbench.errors import WorkbenchError
from workbench.induction.growth import Growth
from workbench.induction.tree import Floats, Tree
from workbench.language import N_, _, ngettext
from workbench.models.dial import Dial
from workbench.models.edits import Edit
from workbench.models.model import Learner
from workbench.models.training import Training, infinite
from workbench.settings import Shown
from workbench.task import Task
from workbench.threads import interruptible

if TYPE_CHECKING:
    from workbench.induction.dataset import Dataset
    from workbench.induction.encoding import Column
    from workbench.models.inspection.explainer import Explainer
    from workbench.models.inspection.scene import Scene
    from workbench.models.tree_model import TreeModel

T = TypeVar("T")

_ENCODING_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Lesson:
    """The training records, encoded. It stays with its table, so that other settings start from it."""

    training: Training
    dataset: "Dataset"
    _grown: dict[Hashable, Any]
    steered: dict[Hashable, Any]
    """The trees after the last few edits by hand, so that the next edit costs only itself."""

    def remember(self, key: Hashable, grow: Callable[[], T]) -> T:
        """Keep the latest grown tree, so that a change of pruning need not grow it again."""
        grown: T | None = self._grown.get(key)
        if grown is None:
            self._grown.clear()
            self._grown[key] = grown = grow()
        return grown

    def count(self, weights: Floats) -> int:
        """How many records these weights stand for."""
        return int(np.count_nonzero(weights))

    @property
    def nbytes(self) -> int:
        kept = [*self._grown.values(), *self.steered.values()]
        return self.dataset.nbytes + sum(each.nbytes for each in kept)


class TreeLearner(Learner):
    scoring: ClassVar[Literal["smoothed_shares", "shares", "node"]]
    """How a tree answers: as C5.0, as C4.5, or with the label of the one node where a record stops."""
    counts_empty_leaves: ClassVar[bool] = False
    when_no_rule_applies: ClassVar[str] = ""
    """Printed after the rules in place of a default prediction."""

    edits: Annotated[tuple[Edit, ...], Shown(editor="hidden")] = pydantic.Field((), title=N_("Edits by hand"))

    @abstractmethod
    def learn(self, lesson: Lesson, task: Task) -> dict[str, Any]:
        """The trees, and whatever else of a `TreeModel` is particular to this learner."""

    def growth(self, lesson: Lesson, task: Task, trial: int = 0) -> Growth:
        """How `learn` grows its tree. With this, the tree can be steered by hand."""
        raise WorkbenchError(_("{learner} cannot say how it grew its tree.").format(learner=_(self.title)))

    def explainer(self, scene: "Scene") -> "Explainer":
        raise WorkbenchError(_("{learner} does not explain its splits.").format(learner=_(self.title)))

    def dial(self, table: Table, task: Task) -> Dial:
        """The settings that live pruning moves along."""
        raise WorkbenchError(_("{learner} has no setting for pruning.").format(learner=_(self.title)))

    @property
    def is_steerable(self) -> bool:
        """Whether it makes a single tree."""
        return True

    def remark(self) -> str:
        if not self.edits:
            return ""
        text = ngettext(
            "{count} edit by hand is replayed on each run. The Inspector lists it.",
            "{count} edits by hand are replayed on each run. The Inspector lists them.",
            len(self.edits),
        )
        return text.format(count=len(self.edits))

    @classmethod
    def model_type(cls) -> type["TreeModel"]:
        from workbench.models.tree_model import TreeModel  # which refers back to its learner

        return TreeModel

    def fit(self, table: Table, task: Task) -> "TreeModel":
        return interruptible(lambda: self._fit(table, task), task)

    def _fit(self, table: Table, task: Task) -> "TreeModel":
        lesson = self._lesson_to_fit(table, task.part(0, _ENCODING_SHARE))
        learnt = self._learnt(lesson, task.part(_ENCODING_SHARE, 1))
        task.report(1)
        return self.model_of(lesson.training, learnt)

    def model_of(self, training: Training, learnt: dict[str, Any]) -> "TreeModel":
        importance = learnt.pop("importance")
        ranked = [index for index in np.argsort(-importance, kind="stable") if importance[index] > 0]
        return self.model_type().model_construct(
            name=self.model_name or training.target.name,
            learner=self.without_node(),
            inputs=training.inputs,
            target=training.target,
            records=len(training.weights),
            notes=training.notes + learnt.pop("notes", ()),
            importance={
                training.inputs[index].name: float(importance[index] / importance.sum()) for index in ranked
            },
            **learnt,
        )

    def _learnt(self, lesson: Lesson, task: Task) -> dict[str, Any]:
        if not self.edits:
            return self.learn(lesson, task)
        from workbench.models.steering import steered

        return steered(self, lesson, task)

    def _lesson_to_fit(self, table: Table, task: Task) -> Lesson:
        """A learner may fit on less than the inspector needs."""
        return self.lesson(table, task)

    def lesson(self, table: Table, task: Task) -> Lesson:
        reads_classes = table.target.is_categorical or not self.predicts_numbers
        # A lesson refers to its table, so it is given a twin: a cycle would keep both in memory.
        twin = Table(table.schema, table.frame, withheld=table.withheld)
        return table.remember(
            "lesson", (self.weight_field, reads_classes), lambda: _encoded(Training.of(twin, self), task)
        )


def _encoded(training: Training, task: Task) -> Lesson:
    from workbench.induction.encoding import encode

    return lesson_of(training, encode(*columns_of(training), training.rows, task))


def columns_of(training: Training) -> tuple[list["Column"], "Column"]:
    """The inputs and the target, for all records of the table."""
    from workbench.induction.dataset import CONTINUOUS, NOMINAL, ORDERED
    from workbench.induction.encoding import MOST_LEVELS, Column

    def column(field: Field, values: Any) -> Column:
        if len(field.values) > MOST_LEVELS:
            message = _(
                "The field “{name}” has {count:,} categories, over the limit of {limit:,}. Leave it out."
            )
            raise WorkbenchError(message.format(name=field.name, count=len(field.values), limit=MOST_LEVELS))
        kind = ORDERED if field.level is Level.ORDINAL else NOMINAL if field.is_categorical else CONTINUOUS
        return Column(kind, values, len(field.values))

    def values_of(field: Field) -> Any:
        """Plain integers become floats one field at a time, as they are encoded, and not all at once."""
        cells = training.table.frame[field.name]
        is_plain = cells.dtype == np.int64 and not (
            field.is_categorical or field.is_date or field.missing_codes
        )
        return cells.to_numpy() if is_plain else column_values(cells, field)

    training.check_fits_a_tree()
    columns = [column(field, values_of(field)) for field in training.inputs]
    return columns, column(training.target, training.outcomes)


def lesson_of(training: Training, dataset: "Dataset") -> Lesson:
    for index in dataset.infinite_fields():
        raise infinite(training.inputs[index])
    return Lesson(training, dataset, {}, {})


def information_by_field(trees: list[Tree], fields: int) -> Floats:
    """How much the splits on each field lower the entropy of the classes, in the finished trees."""
    gains = np.zeros(fields)
    for tree in trees:
        shares = tree.counts / np.maximum(tree.counts.sum(axis=1, keepdims=True), 1e-300)
        impurity = -(tree.counts * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)
        gains += drops_by_field(tree, impurity, fields)
    return gains


def drops_by_field(tree: Tree, impurity: Floats, fields: int) -> Floats:
    """How much the splits on each field lower a figure that each node has."""
    drops, inner = impurity - np.bincount(tree.parents[1:], impurity[1:], len(tree)), ~tree.is_leaf
    return np.asarray(np.bincount(tree.tests["field"][tree.nodes["test"][inner]], drops[inner], fields))
