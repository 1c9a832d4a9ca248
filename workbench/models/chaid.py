"""CHAID and Exhaustive CHAID."""

import math
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from workbench.data.fields import Level
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.induction.growth import Growth
from workbench.induction.tree import Floats, Tree
from workbench.language import N_, _
from workbench.models.costs import Costs, cost_matrix
from workbench.models.dial import Dial, Notch
from workbench.models.limits import SizeLimits
from workbench.models.training import Training, frequencies
from workbench.models.tree_learner import Lesson, columns_of, drops_by_field, information_by_field, lesson_of
from workbench.settings import Shown
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.induction.chaid.binned import Binned
    from workbench.induction.chaid.method import ChaidMethod
    from workbench.models.inspection.explainer import Explainer
    from workbench.models.inspection.scene import Scene

_PAGE = N_("Tests")
_PLAIN_ONLY = ("method", ("chaid",))
_DIAL_LEVELS = (1.0, 0.5, 0.2, 0.1, 0.05, 0.01, 1e-3, 1e-4, 1e-6, 1e-9, 1e-15, 1e-30, 1e-60, 1e-120, 1e-300)


class CHAID(SizeLimits):
    key: ClassVar = "chaid"
    title: ClassVar = N_("CHAID")
    description: ClassVar = N_(
        "Builds a tree of many-way splits, by significance tests, that predicts a class or a number."
    )
    prefix: ClassVar = "R"
    predicts_numbers: ClassVar = True
    scoring: ClassVar = "node"
    when_no_rule_applies: ClassVar = N_("A value that fits no branch of a split follows the largest branch.")

    method: Annotated[
        Literal["chaid", "exhaustive"],
        Shown(choices=(("chaid", N_("CHAID")), ("exhaustive", N_("Exhaustive CHAID")))),
    ] = Field(
        "chaid",
        title=N_("Method"),
        description=N_(
            "CHAID merges categories until those left differ. "
            "Exhaustive CHAID merges down to two, and keeps the most significant grouping on the way."
        ),
    )
    bins: int = Field(
        10,
        ge=2,
        le=64,
        title=N_("Bins for a continuous input"),
        description=N_("Of about equal size. A split can fall only between two bins."),
    )
    alpha_split: Annotated[float, Shown(_PAGE)] = Field(
        0.05,
        gt=0,
        le=1,
        title=N_("Significance level for splitting"),
        description=N_("A node is split only if its adjusted p is at most this. Lower gives a smaller tree."),
    )
    alpha_merge: Annotated[float, Shown(_PAGE, _PLAIN_ONLY)] = Field(
        0.05,
        gt=0,
        le=1,
        title=N_("Significance level for merging"),
        description=N_("Two categories merge if their p exceeds this. Lower gives fewer branches."),
    )
    chi_square: Annotated[
        Literal["pearson", "likelihood_ratio"],
        Shown(_PAGE, choices=(("pearson", N_("Pearson")), ("likelihood_ratio", N_("Likelihood ratio")))),
    ] = Field(
        "pearson",
        title=N_("Chi-square test"),
        description=N_("For a nominal or flag target. An ordinal or continuous one has a test of its own."),
    )
    bonferroni: Annotated[bool, Shown(_PAGE)] = Field(
        True,
        title=N_("Bonferroni adjustment"),
        description=N_(
            "Multiply p by the number of ways to group a field, so that many categories gain nothing."
        ),
    )
    resplit: Annotated[bool, Shown(_PAGE, _PLAIN_ONLY)] = Field(
        False,
        title=N_("Allow merged categories to split again"),
        description=N_("After a merge, divide the group in two if the parts differ significantly."),
    )
    costs: Costs = ()

    def learn(self, lesson: Lesson, task: Task) -> dict[str, Any]:
        growth = self.growth(lesson, task.part(0, 0))
        tree = growth.grower.grow(growth.method, lesson.dataset.records(growth.weights), task)
        return {"trees": (tree,), "importance": growth.importance(tree)}

    def growth(self, lesson: Lesson, task: Task, trial: int = 0) -> Growth:
        from workbench.induction.chaid.binned import Binned
        from workbench.induction.grower import Grower

        weights, binned = frequencies(lesson.training.weights), lesson.dataset
        if not isinstance(binned, Binned):
            binned = lesson.remember(
                (self.key, self.bins),
                lambda: self._binned(lesson.training, task).with_values_of(lesson.dataset),
            )
        method = self._constants(lesson, binned, weights)
        importance = partial(_importance, len(binned.fields))
        return Growth(Grower(binned), method, method, weights, importance, has_intervals=True)

    def explainer(self, scene: "Scene") -> "Explainer":
        from workbench.models.inspection.chaid import ChaidExplainer

        return ChaidExplainer(scene)

    def dial(self, table: Table, task: Task) -> Dial:
        text = _("Significance level for splitting {alpha:g}")
        levels = dict.fromkeys((self.alpha_split, *_DIAL_LEVELS))
        return Dial(tuple(Notch({"alpha_split": alpha}, text.format(alpha=alpha)) for alpha in levels))

    def _lesson_to_fit(self, table: Table, task: Task) -> Lesson:
        """Only a split by hand needs more of a number than its bin."""
        if self.edits:
            return self.lesson(table, task)

        def make() -> Lesson:
            training = Training.of(Table(table.schema, table.frame), self)  # a twin, as in `lesson`
            return lesson_of(training, self._binned(training, task))

        return table.remember("bins", (self.weight_field, self.bins), make)

    def _binned(self, training: Training, task: Task) -> "Binned":
        from workbench.induction.chaid.binned import Binned

        return Binned.of(*columns_of(training), training.rows, frequencies(training.weights), self.bins, task)

    def _constants(self, lesson: Lesson, binned: "Binned", weights: Floats) -> "ChaidMethod":
        from workbench.induction.chaid import steps  # noqa: F401  (supplies the grower's steps)
        from workbench.induction.chaid.method import ChaidMethod, Merging
        from workbench.induction.significance import WEIGHT

        def least(limit: int | float) -> float:
            """Less a little, so that weights which sum to the limit reach it."""
            whole = float(weights.sum())
            return (min(limit, 2 * whole) if isinstance(limit, int) else limit * whole) * (1 - 1e-12)

        costs = cost_matrix(self.costs, lesson.training.target) if binned.classes else None
        return ChaidMethod(
            merging=Merging(
                test=self._test(lesson),
                columns=binned.classes or WEIGHT,
                log_alpha=math.log(self.alpha_merge),
                is_exhaustive=self.method == "exhaustive",
                resplits=self.resplit,
                min_child=least(self.min_child),
            ),
            categories=binned.categories,
            limits=binned.limits,
            packs=binned.packs,
            targets=binned.targets,
            losses=1 - np.eye(binned.classes) if costs is None else costs,
            has_costs=costs is not None,
            log_alpha=math.log(self.alpha_split),
            adjusts=self.bonferroni,
            min_parent=least(self.min_parent),
            max_depth=min(self.max_depth or len(binned), len(binned)),
        )

    def _test(self, lesson: Lesson) -> int:
        from workbench.induction.chaid.method import LIKELIHOOD_RATIO, PEARSON, ROW_EFFECTS, VARIANCE_RATIO
        from workbench.induction.chaid.row_effects import MOST_CLASSES

        target = lesson.training.target
        if not target.is_categorical:
            return VARIANCE_RATIO
        if target.level is not Level.ORDINAL:
            return PEARSON if self.chi_square == "pearson" else LIKELIHOOD_RATIO
        if len(target.values) > MOST_CLASSES:
            message = _(
                "The ordinal target “{name}” has {count:,} classes, and CHAID takes up to {limit}. "
                "Make it continuous or nominal in a Type node."
            )
            raise WorkbenchError(
                message.format(name=target.name, count=len(target.values), limit=MOST_CLASSES)
            )
        return ROW_EFFECTS


def _importance(fields: int, tree: Tree) -> Floats:
    """What the splits on each field take from the entropy of the classes, or from the sum of squares."""
    if tree.counts.shape[1]:
        return information_by_field([tree], fields)
    return drops_by_field(tree, tree.nodes["risk"], fields)
