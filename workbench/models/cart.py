"""C&RT: classification and regression trees."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from workbench.data.fields import Level
from workbench.induction.growth import Growth
from workbench.induction.tree import STAY, Floats, Tree
from workbench.language import N_, ngettext
from workbench.models.costs import Costs, Prior, cost_matrix, prior_shares
from workbench.models.limits import SizeLimits, least_count
from workbench.models.pruning import PAGE, PruningSequence, ValidatingLearner
from workbench.models.tree_learner import Lesson
from workbench.settings import Shown
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.induction.cart.method import CartMethod
    from workbench.induction.grower import Grower
    from workbench.induction.pruning.complexity import Subtrees
    from workbench.induction.subtree import Method
    from workbench.models.inspection.explainer import Explainer
    from workbench.models.inspection.scene import Scene

_PRIORS_PAGE = N_("Priors")


class BinaryLearner(SizeLimits, ValidatingLearner):
    """All of C&RT but the choice of a split: surrogates, priors, costs and pruning."""

    prefix: ClassVar = "R"
    scoring: ClassVar = "node"

    surrogates: int = Field(
        5,
        ge=0,
        le=100,
        title=N_("Maximum surrogates"),
        description=N_("Splits on other fields that stand in for a split when its value is missing."),
    )
    pruning: Annotated[
        Literal["cost_complexity", "none"],
        Shown(PAGE, choices=(("cost_complexity", N_("Cost-complexity")), ("none", N_("None")))),
    ] = Field(
        "cost_complexity",
        title=N_("Pruning"),
        description=N_("Cut the tree back to the size that does best on unseen records."),
    )
    cp: Annotated[float, Shown(PAGE)] = Field(
        0,
        ge=0,
        le=1,
        title=N_("Complexity parameter (cp)"),
        description=N_("Keep only splits that each remove more than this share of the root's error."),
    )
    priors: Annotated[
        Literal["data", "equal", "custom"],
        Shown(
            _PRIORS_PAGE,
            choices=(
                ("data", N_("From the training data")),
                ("equal", N_("Equal")),
                ("custom", N_("Custom")),
            ),
        ),
    ] = Field(
        "data", title=N_("Prior probabilities"), description=N_("How common each class is taken to be.")
    )
    custom_priors: Annotated[
        tuple[Prior, ...], Shown(_PRIORS_PAGE, ("priors", ("custom",)), editor="priors")
    ] = Field(
        (), title=N_("Custom priors"), description=N_("One for each class; they are scaled to sum to 1.")
    )
    costs: Costs = ()

    implied: ClassVar = {"custom_priors": ("priors", "custom")}

    @abstractmethod
    def _splitting(self, lesson: Lesson, method: "CartMethod") -> "Method":
        """These constants, completed by how splits are chosen."""

    @abstractmethod
    def _importance(self, fields: int, tree: Tree) -> Floats: ...

    def _weights(self, lesson: Lesson) -> Floats:
        return _with_inputs(lesson)

    def learn(self, lesson: Lesson, task: Task) -> dict[str, Any]:
        dataset, weights = lesson.dataset, self._weights(lesson)
        method, factors = self.method(lesson, weights)
        subtrees = lesson.remember(self._growth_key(), lambda: self._subtrees(lesson, method, weights, task))
        chosen = self._chosen(subtrees)
        tree = _sending_strays_to_the_larger_child(subtrees.subtree(chosen, dataset.fields["levels"]))
        return {
            "trees": (tree,),
            "importance": self._importance(len(dataset.fields), tree),
            "class_factors": () if self.priors == "data" else tuple(factors.tolist()),
            "sequence": PruningSequence.of(subtrees, chosen),
            "notes": no_inputs_notes(len(weights) - int(np.count_nonzero(weights))),
        }

    def growth(self, lesson: Lesson, task: Task, trial: int = 0) -> Growth:
        from workbench.induction.grower import Grower

        weights, grower = self._weights(lesson), Grower(lesson.dataset)
        method, growing = self.method(lesson, weights)[0], self._growing(lesson, weights)
        least_risk = self._least_price(lesson, grower, method, weights, task) * growing.sum() / weights.sum()
        method = method._replace(least_risk=float(least_risk))
        return Growth(
            grower,
            self._splitting(lesson, method),
            self._splitting(lesson, method._replace(offers_all=True, surrogates=0)),
            growing,
            partial(self._importance, len(lesson.dataset.fields)),
            lambda tree: _sending_strays_to_the_larger_child(_scoring_hand_splits(tree, method.masses)),
            is_binary=True,
        )

    def method(self, lesson: Lesson, weights: Floats) -> tuple["CartMethod", Floats]:
        """The grower's constants, and what the priors make of each class's weight."""
        from workbench.induction.cart import method as cart

        dataset, target, records = lesson.dataset, lesson.training.target, lesson.count(weights)
        factors, masses, losses = np.empty(0), np.ones(1), np.empty((0, 0))
        if dataset.classes:
            priors = {"data": None, "equal": np.ones(dataset.classes)}.get(self.priors)
            priors = prior_shares(self.custom_priors, target) if self.priors == "custom" else priors
            costs = cost_matrix(self.costs, target)
            costs = 1 - np.eye(dataset.classes) if costs is None else costs
            factors = cart.class_factors(dataset, weights, priors)
            masses, losses = cart.class_masses(dataset, weights, factors, costs), factors[:, None] * costs
        min_child = max(least_count(self.min_child, records), 1)
        method = cart.CartMethod(
            measure=cart.GINI,
            targets=dataset.targets,
            masses=masses,
            losses=losses,
            has_costs=bool(self.costs),
            min_parent=max(least_count(self.min_parent, records), 2 * min_child),
            min_child=min_child,
            max_depth=min(self.max_depth or records, records),
            least_risk=0.0,
            least_score=0.0,
            surrogates=min(self.surrogates, len(dataset.fields) - 1),
            spares_surrogates=False,
            has_unit_masses=bool((masses == 1).all() and ((weights == 1) | (weights == 0)).all()),
        )
        return method, factors

    def _subtrees(self, lesson: Lesson, method: "CartMethod", weights: Floats, task: Task) -> "Subtrees":
        from workbench.induction.grower import Grower
        from workbench.induction.pruning.complexity import Subtrees

        grower = Grower(lesson.dataset)

        def grow(method: "CartMethod", weights: Floats, least_risk: float, task: Task) -> Tree:
            return grower.grow(
                self._splitting(lesson, method._replace(least_risk=float(least_risk))),
                lesson.dataset.records(weights),
                task,
            )

        least_price = self._least_price(lesson, grower, method, weights, task)
        if self.pruning == "none":
            return Subtrees.of(grow(method, weights, least_price, task), least_price)
        for_folds = partial(grow, method._replace(spares_surrogates=True))
        return self._validated(
            lesson, weights, partial(grow, method), for_folds, least_price, method.losses, task
        )

    def _least_price(
        self, lesson: Lesson, grower: "Grower", method: "CartMethod", weights: Floats, task: Task
    ) -> float:
        if not self.cp:
            return 0.0
        root = grower.grow(
            self._splitting(lesson, method._replace(least_risk=np.inf)),
            grower.dataset.records(weights),
            task.part(0, 0),
        )
        return self.cp * float(root.nodes["risk"][0])


class CART(BinaryLearner):
    key: ClassVar = "cart"
    title: ClassVar = N_("C&RT")
    description: ClassVar = N_("Builds a tree of two-way splits that predicts a class or a number.")
    predicts_numbers: ClassVar = True

    impurity: Annotated[
        Literal["gini", "twoing", "ordered"],
        Shown(choices=(("gini", N_("Gini")), ("twoing", N_("Twoing")), ("ordered", N_("Ordered twoing")))),
    ] = Field(
        "gini",
        title=N_("Impurity measure"),
        description=N_(
            "Ordered twoing needs an ordinal target, and is twoing otherwise. "
            "A number always uses least squares."
        ),
    )
    min_impurity_change: float = Field(
        0,
        ge=0,
        title=N_("Minimum change in impurity"),
        description=N_("What a split must gain, per training record."),
    )

    def explainer(self, scene: "Scene") -> "Explainer":
        from workbench.models.inspection.cart import CartExplainer

        return CartExplainer(scene)

    def method(self, lesson: Lesson, weights: Floats) -> tuple["CartMethod", Floats]:
        from workbench.induction.cart.method import GINI, ORDERED_TWOING, TWOING

        method, factors = super().method(lesson, weights)
        is_ordered = self.impurity == "ordered" and lesson.training.target.level is Level.ORDINAL
        measure = GINI if self.impurity == "gini" else ORDERED_TWOING if is_ordered else TWOING
        least_score = float(self.min_impurity_change * weights.sum())
        return method._replace(measure=measure, least_score=least_score), factors

    def _splitting(self, lesson: Lesson, method: "CartMethod") -> "Method":
        from workbench.induction.cart import steps  # noqa: F401  (supplies the grower's steps)

        return method

    def _importance(self, fields: int, tree: Tree) -> Floats:
        """Each split's score goes to its field, and in part to its surrogates."""
        credit = np.repeat(tree.nodes["score"], tree.nodes["tests"]) * tree.tests["agreement"]
        return np.bincount(tree.tests["field"], credit, fields).astype(float)


def _with_inputs(lesson: Lesson) -> Floats:
    """The weights, with 0 for records that lack every input, unless all do."""
    dataset, weights = lesson.dataset, lesson.training.weights
    if not dataset.fields["gaps"].all():
        return weights
    is_blank = np.ones(len(dataset), bool)
    for codes, missing in zip(dataset.codes, dataset.fields["levels"], strict=True):
        is_blank &= codes == missing
    return weights if is_blank.all() else weights * ~is_blank


def no_inputs_notes(count: int) -> tuple[str, ...]:
    text = ngettext(
        "{count:,} record with no inputs was left out.",
        "{count:,} records with no inputs were left out.",
        count,
    )
    return (text.format(count=count),) if count else ()


def _scoring_hand_splits(tree: Tree, masses: Floats) -> Tree:
    """No search has scored them, so they get the drop in Gini impurity or in the sum of squares."""
    impurity, nodes = tree.nodes["risk"], tree.nodes.copy()
    if tree.counts.shape[1]:
        mass = tree.counts * masses
        impurity = mass.sum(axis=1) - (mass**2).sum(axis=1) / np.maximum(mass.sum(axis=1), 1e-300)
    drop = (impurity - np.bincount(tree.parents[1:], impurity[1:], len(tree))).clip(0)
    nodes["score"] = np.where(~tree.is_leaf & (nodes["score"] == 0), drop, nodes["score"])
    return replace(tree, nodes=nodes)


def _sending_strays_to_the_larger_child(tree: Tree) -> Tree:
    """A new record that no test can place follows the child with more records, or stays if they are even."""
    nodes, inner = tree.nodes.copy(), ~tree.is_leaf
    first, second = (nodes["records"][nodes["child"][inner] + branch] for branch in (0, 1))
    nodes["fallback"][inner] = np.where(first == second, STAY, second > first)
    return replace(tree, nodes=nodes)
