"""QUEST: the quick, unbiased, efficient statistical tree."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pydantic

from workbench.data.fields import Field, Level
from workbench.induction.tree import Floats, Tree
from workbench.language import N_, _
from workbench.models.cart import BinaryLearner
from workbench.models.limits import ChildSize, Depth
from workbench.models.training import frequencies
from workbench.models.tree_learner import Lesson, information_by_field
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.induction.cart.method import CartMethod
    from workbench.induction.quest.method import QuestMethod
    from workbench.models.inspection.explainer import Explainer
    from workbench.models.inspection.scene import Scene


class QUEST(BinaryLearner):
    key: ClassVar = "quest"
    title: ClassVar = N_("QUEST")
    description: ClassVar = N_(
        "Builds a tree of two-way splits that predicts a class, without favouring fields of many values."
    )
    when_no_rule_applies: ClassVar = N_(
        "A value that fits neither branch of a split follows its surrogates, or else the larger branch."
    )

    # QUEST often cuts off one small class at a time, and tries no other cut if a side is too small.
    # C&RT's limits would stop it long before its pruning does.
    max_depth: Depth = 20
    min_child: ChildSize = 1
    alpha: float = pydantic.Field(
        0.05,
        gt=0,
        le=1,
        title=N_("Significance level for splitting"),
        description=N_("Divided among the inputs. Lower gives a smaller tree."),
    )

    def learn(self, lesson: Lesson, task: Task) -> dict[str, Any]:
        learnt = super().learn(lesson, task)
        if len(learnt["trees"][0]) == 1 and not (self.max_leaves or self.edits):
            text = _(
                "The tree is a single leaf: no split was found that does better than always guessing one "
                "class. To find a rare class all the same, choose equal priors or set costs."
            )
            learnt["notes"] += (text,)
        return learnt

    def explainer(self, scene: "Scene") -> "Explainer":
        from workbench.models.inspection.quest import QuestExplainer

        return QuestExplainer(scene)

    def _weights(self, lesson: Lesson) -> Floats:
        return frequencies(super()._weights(lesson))

    def _splitting(self, lesson: Lesson, method: "CartMethod") -> "QuestMethod":
        from workbench.induction.dataset import NOMINAL
        from workbench.induction.quest import steps  # noqa: F401  (supplies the grower's steps)
        from workbench.induction.quest.method import QuestMethod

        kinds = lesson.dataset.fields["kind"]
        values = [_level_values(field) for field in lesson.training.inputs]
        lengths = np.array([len(each) for each in values], np.int64)
        return QuestMethod(
            cart=method,
            log_alpha=math.log(self.alpha) - math.log(len(kinds)),
            log_spread_alpha=math.log(self.alpha) - math.log(len(kinds) + np.count_nonzero(kinds != NOMINAL)),
            level_values=np.array([value for each in values for value in each], float),
            level_starts=np.cumsum(lengths) - lengths,
        )

    def _importance(self, fields: int, tree: Tree) -> Floats:
        return information_by_field([tree], fields)


def _level_values(field: Field) -> list[float]:
    """An ordinal's own values if they are rising numbers, and otherwise their positions."""
    if field.level is not Level.ORDINAL:
        return []
    numbers = [float(value) for value in field.values if not isinstance(value, str)]
    is_numeric = len(numbers) == len(field.values) and all(low < high for low, high in pairwise(numbers))
    return numbers if is_numeric else list(map(float, range(len(field.values))))
