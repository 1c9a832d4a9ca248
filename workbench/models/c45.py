"""C4.5 and ID3, with a choice of pruning methods."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from workbench.errors import WorkbenchError
from workbench.induction.tree import Floats, Tree
from workbench.language import N_, _
from workbench.models.pruning import PAGE, PruningSequence, ValidatingLearner
from workbench.models.tree_learner import Lesson, information_by_field
from workbench.settings import Shown
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.induction.gain.method import GainMethod

_BY_ERROR = Shown(PAGE, ("pruning", ("error_based",)))

Pruning = Annotated[
    Literal["error_based", "pessimistic", "cost_complexity", "mdl", "reduced_error", "none"],
    Shown(
        PAGE,
        choices=(
            ("error_based", N_("Error-based")),
            ("pessimistic", N_("Pessimistic")),
            ("cost_complexity", N_("Cost-complexity")),
            ("mdl", N_("Minimum description length")),
            ("reduced_error", N_("Reduced-error")),
            ("none", N_("None")),
        ),
    ),
    Field(
        title=N_("Pruning"),
        description=N_("How the grown tree is cut back. Error-based is C4.5's own method."),
    ),
]
MinRecords = Annotated[
    int,
    Field(
        ge=1,
        title=N_("Minimum records per child branch"),
        description=N_("A split needs two branches of at least this size."),
    ),
]


class GainLearner(ValidatingLearner):
    scoring: ClassVar = "shares"
    counts_empty_leaves: ClassVar = True

    min_records: MinRecords = 2
    min_parent: int = Field(
        2, ge=2, title=N_("Minimum records in a parent"), description=N_("A smaller node is not split.")
    )
    max_depth: int = Field(0, ge=0, title=N_("Levels below the root"), description=N_("0 for no limit."))
    min_gain: float = Field(
        0, ge=0, title=N_("Minimum information gain"), description=N_("What a split must gain, in bits.")
    )
    pruning: Pruning = "error_based"
    confidence: Annotated[float, _BY_ERROR] = Field(
        0.25,
        gt=0,
        le=0.5,
        title=N_("Confidence"),
        description=N_("For error-based pruning; lower gives a smaller tree."),
    )
    subtree_raising: Annotated[bool, _BY_ERROR] = Field(
        True, title=N_("Subtree raising"), description=N_("Let a node's largest branch take its place.")
    )

    @abstractmethod
    def _adapted(self, method: "GainMethod", lesson: Lesson) -> "GainMethod": ...

    def method(self, lesson: Lesson) -> "GainMethod":
        from workbench.induction.gain.method import C45, NO_DEPTH_LIMIT, GainMethod
        from workbench.induction.splits import DATA_VALUE

        method = GainMethod(
            program=C45,
            plain=np.ones(lesson.dataset.classes),
            min_weight=float(self.min_records),
            placement=DATA_VALUE,
            max_depth=min(self.max_depth or NO_DEPTH_LIMIT, NO_DEPTH_LIMIT),
            min_parent=float(self.min_parent),
            least_gain=float(self.min_gain),
        )
        return self._adapted(method, lesson)

    def learn(self, lesson: Lesson, task: Task) -> dict[str, Any]:
        from workbench.induction.gain import steps  # noqa: F401  (supplies the grower's steps)
        from workbench.induction.gain.method import C45
        from workbench.induction.grower import Grower
        from workbench.induction.pruning import simple
        from workbench.induction.pruning.error_based import collapsed, prune_by_error
        from workbench.induction.pruning.held_out import node_losses

        dataset, method, grower = lesson.dataset, self.method(lesson), Grower(lesson.dataset)
        levels, losses, sequence = dataset.fields["levels"], 1 - np.eye(dataset.classes), None
        # Weights count as records, but shares that sum to 1 must not leave every node too light to split.
        weights = lesson.training.weights / min(lesson.training.weights.mean(), 1)

        def grow(weights: Floats, _least_risk: float, task: Task) -> Tree:
            tree = grower.grow(method, dataset.records(weights), task)
            return (
                collapsed(tree, method, levels)
                if method.program == C45 and self.pruning != "reduced_error"
                else tree
            )

        if self.pruning == "cost_complexity":
            subtrees = lesson.remember(
                self._growth_key(), lambda: self._validated(lesson, weights, grow, grow, 0, losses, task)
            )
            sequence = PruningSequence.of(subtrees, subtrees.best(self.standard_errors))
            tree = subtrees.subtree(sequence.chosen, levels)
        elif self.pruning == "reduced_error":
            held_out = weights * self._held_out(lesson)
            tree = grow(weights - held_out, 0, task)
            tree = simple.prune_by_reduced_error(
                tree, node_losses(tree, dataset, held_out, losses, task.part(1, 1))[0], levels
            )
        else:
            key = self._growth_key("pruning", "confidence", "subtree_raising")
            tree = lesson.remember(key, lambda: grow(weights, 0, task.part(0, 0.8)))
            if self.pruning == "error_based":
                records = dataset.records(weights)
                tree = prune_by_error(
                    grower, method, tree, records, self.confidence, task.part(0.8, 1), self.subtree_raising
                )
            elif self.pruning == "pessimistic":
                tree = simple.prune_pessimistically(tree, levels)
            elif self.pruning == "mdl":
                tree = simple.prune_by_description_length(tree, levels)
        return {
            "trees": (tree,),
            "importance": information_by_field([tree], len(levels)),
            "sequence": sequence,
        }


class C45(GainLearner):
    key: ClassVar = "c45"
    title: ClassVar = N_("C4.5")
    description: ClassVar = N_("Builds a classification tree by gain ratio, as Weka's J48 or as in lectures.")
    prefix: ClassVar = "C"

    cut_by: Annotated[
        Literal["gain", "gain_ratio"],
        Shown(choices=(("gain", N_("Information gain")), ("gain_ratio", N_("Gain ratio")))),
    ] = Field(
        "gain",
        title=N_("Choose a cut by"),
        description=N_("The C4.5 program uses the gain; lectures often use the ratio."),
    )
    threshold: Annotated[
        Literal["data_value", "midpoint"],
        Shown(choices=(("data_value", N_("A value in the data")), ("midpoint", N_("The midpoint")))),
    ] = Field(
        "data_value",
        title=N_("Put a threshold at"),
        description=N_("The C4.5 program uses a data value; lectures often use the midpoint."),
    )
    threshold_charge: bool = Field(
        True,
        title=N_("Charge for thresholds"),
        description=N_(
            "Lower a cut's gain for having been chosen among many, and keep cuts from the extremes. "
            "Lectures often do not."
        ),
    )
    binary_splits: bool = Field(
        False,
        title=N_("Binary splits only"),
        description=N_("Set one category apart from the rest, instead of one branch each."),
    )

    def _adapted(self, method: "GainMethod", lesson: Lesson) -> "GainMethod":
        from workbench.induction.gain.method import BY_LEVEL, ONE_AGAINST_REST
        from workbench.induction.splits import DATA_VALUE, MIDPOINT

        many = 0.3 * len(lesson.dataset) - 1e-6
        are_all_many = all(
            field.is_categorical and len(field.values) >= many for field in lesson.training.inputs
        )
        return method._replace(
            placement=MIDPOINT if self.threshold == "midpoint" else DATA_VALUE,
            nominal=ONE_AGAINST_REST if self.binary_splits else BY_LEVEL,
            cuts_by_ratio=self.cut_by == "gain_ratio",
            charges_cuts=self.threshold_charge,
            many_levels=np.inf if are_all_many else many,
        )


class ID3(GainLearner):
    key: ClassVar = "id3"
    title: ClassVar = N_("ID3")
    description: ClassVar = N_("Builds a classification tree on categories by information gain.")
    prefix: ClassVar = "C"

    min_records: MinRecords = 1
    pruning: Pruning = "none"

    def _adapted(self, method: "GainMethod", lesson: Lesson) -> "GainMethod":
        from workbench.induction.gain import method as gain

        if continuous := [field.name for field in lesson.training.inputs if not field.is_categorical]:
            message = _(
                "ID3 takes only categories, but these inputs are continuous: {names}. "
                "Use C4.5, which finds thresholds, or put them into bins first."
            )
            raise WorkbenchError(
                message.format(names=", ".join(continuous[:10]) + ", …" * (len(continuous) > 10))
            )
        return method._replace(program=gain.ID3)
