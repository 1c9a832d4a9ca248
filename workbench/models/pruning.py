"""Choosing among a tree's cost-complexity subtrees, by cross-validation or on records held out."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from workbench.data.partition import DEFAULT_SEED
from workbench.data.table import Table
from workbench.induction.tree import Floats, Tree
from workbench.language import N_, _
from workbench.models.dial import Dial, Notch
from workbench.models.tree_learner import Lesson, TreeLearner
from workbench.settings import Frozen, Shown
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.induction.pruning.complexity import Subtrees

PAGE = N_("Pruning")
_BY_COMPLEXITY = ("pruning", ("cost_complexity",))

Grow = Callable[[Floats, float, Task], Tree]
"""Takes each record's weight, and the risk up to which a node need not be split."""


class PruningSequence(Frozen):
    """The nested subtrees, from the root alone to the grown tree. Errors are shares of the root's."""

    cp: tuple[float, ...]
    leaves: tuple[int, ...]
    training_error: tuple[float, ...]
    validated_error: tuple[float, ...]
    standard_error: tuple[float, ...]
    """Both empty if the tree was not to be pruned."""
    chosen: int

    @classmethod
    def of(cls, subtrees: "Subtrees", chosen: int) -> "PruningSequence":
        def relative(values: Floats | None) -> tuple[float, ...]:
            return () if values is None else tuple((values / (subtrees.risks[0] or 1)).tolist())

        return cls.model_construct(
            cp=relative(subtrees.prices),
            leaves=tuple(subtrees.leaves.tolist()),
            training_error=relative(subtrees.risks),
            validated_error=relative(subtrees.errors),
            standard_error=relative(subtrees.standard_errors),
            chosen=chosen,
        )

    def price(self, tree: Tree) -> float:
        """The least price per leaf at which the chosen subtree is the best."""
        # A hair more, lest rounding keep the split that goes at exactly this price.
        return self.cp[self.chosen] * float(tree.nodes["risk"][0]) * (1 + 1e-12)


class ValidatingLearner(TreeLearner):
    """A learner whose `pruning` setting can be cost-complexity."""

    validation: Annotated[
        Literal["cross_validation", "held_out"],
        Shown(
            PAGE,
            _BY_COMPLEXITY,
            (("cross_validation", N_("Cross-validation")), ("held_out", N_("Records held out"))),
        ),
    ] = Field(
        "cross_validation",
        title=N_("Choose the size by"),
        description=N_("Both use the training records only."),
    )
    folds: Annotated[int, Shown(PAGE, _BY_COMPLEXITY)] = Field(
        10,
        ge=2,
        le=1000,
        title=N_("Number of folds"),
        description=N_("For choosing the size by cross-validation."),
    )
    held_out_share: Annotated[float, Shown(PAGE, ("pruning", ("cost_complexity", "reduced_error")))] = Field(
        0.3,
        gt=0,
        lt=1,
        title=N_("Share held out"),
        description=N_("When records are held out: the share that judges the tree instead of growing it."),
    )
    standard_errors: Annotated[float, Shown(PAGE, _BY_COMPLEXITY)] = Field(
        0,
        ge=0,
        title=N_("Standard-error rule"),
        description=N_(
            "Take the smallest tree within this many standard errors of the best. 1 is the usual rule."
        ),
    )
    max_leaves: Annotated[int, Shown(PAGE, _BY_COMPLEXITY)] = Field(
        0,
        ge=0,
        title=N_("Prune to this many leaves"),
        description=N_("0 lets the validation choose. Live pruning in the Inspector sets this."),
    )
    seed: Annotated[int, Shown(PAGE, ("pruning", ("cost_complexity", "reduced_error")))] = Field(
        DEFAULT_SEED,
        ge=0,
        title=N_("Random seed"),
        description=N_("Decides the folds, or the records held out."),
    )

    def dial(self, table: Table, task: Task) -> Dial:
        model = self.without_node().changed(pruning="cost_complexity", edits=()).fit(table, task)
        assert model.sequence
        text = _("Cost-complexity pruning, cp = {cp:.3g}")
        notches = (
            Notch({"pruning": "cost_complexity", "max_leaves": leaves}, text.format(cp=cp))
            for leaves, cp in zip(model.sequence.leaves, model.sequence.cp, strict=True)
        )
        return Dial(tuple(notches), model, {"folds": 2})

    def _chosen(self, subtrees: "Subtrees") -> int:
        if self.max_leaves and self._prunes_by("cost_complexity"):
            return int(np.count_nonzero(subtrees.leaves <= self.max_leaves)) - 1
        return subtrees.best(self.standard_errors)

    def _prunes_by(self, method: str) -> bool:
        return bool(dict(self)["pruning"] == method)

    def _growing(self, lesson: Lesson, weights: Floats) -> Floats:
        """The weights without the records that are held out to judge the tree."""
        holds_out = self._prunes_by("cost_complexity") and self.validation == "held_out"
        return weights * ~self._held_out(lesson) if holds_out or self._prunes_by("reduced_error") else weights

    def _held_out(self, lesson: Lesson) -> np.ndarray:
        return np.asarray(
            lesson.training.dealt([1 - self.held_out_share, self.held_out_share], self.seed) == 1
        )

    def _validated(
        self,
        lesson: Lesson,
        weights: Floats,
        grow: Grow,
        grow_fold: Grow,
        least_price: float,
        losses: Floats,
        task: Task,
    ) -> "Subtrees":
        from workbench.induction.pruning.complexity import Subtrees

        if self.validation == "held_out":
            held_out = weights * self._held_out(lesson)
            least_price *= 1 - held_out.sum() / weights.sum()
            subtrees = Subtrees.of(grow(weights - held_out, least_price, task), least_price)
            return (
                subtrees.judged_on(lesson.dataset, held_out, losses, task.part(1, 1))
                if held_out.any()
                else subtrees
            )
        first_share = 1 / (1 + self.folds)
        subtrees = Subtrees.of(grow(weights, least_price, task.part(0, first_share)), least_price)
        if len(subtrees.prices) == 1:
            return subtrees
        parts = lesson.training.dealt([1] * self.folds, self.seed)
        folds = [parts == fold for fold in range(self.folds)]
        return subtrees.cross_validated(
            grow_fold, lesson.dataset, weights, folds, losses, task.part(first_share, 1)
        )

    def _growth_key(self, *pruning_only: str) -> tuple[object, ...]:
        """All the settings but those that act after the tree is grown and judged."""
        settings = self.without_node()
        later = ("model_name", "standard_errors", "max_leaves", "edits", *pruning_only)
        return self.key, *(value for name, value in settings if name not in later)
