"""C5.0 from end to end: winnowing, each trial's tree and rules, and boosting."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.induction import classify
from workbench.induction.dataset import CONTINUOUS, Dataset
from workbench.induction.gain import steps  # noqa: F401  (supplies the grower's steps)
from workbench.induction.gain.boosting import Boosting
from workbench.induction.gain.method import BY_LEVEL, C50, GROUPED, GainMethod
from workbench.induction.grower import Grower
from workbench.induction.pruning import tidy
from workbench.induction.pruning.error_based import collapse, collapsed, prune_by_error
from workbench.induction.pruning.whole_tree import budget_of, prune_globally
from workbench.induction.rules.building import RuleOptions, rules_from
from workbench.induction.rules.rule_set import RuleSet
from workbench.induction.scoring import Inputs
from workbench.induction.splits import SINGLE_DATA_VALUE
from workbench.induction.tree import Flags, Floats, Tree
from workbench.task import Task

LEAST_BRANCH = 0.05

Remember = Callable[[Hashable, Callable[[], Tree]], Tree]


@dataclass(frozen=True)
class Options:
    min_records: int = 2
    confidence: float = 0.25
    groups: bool = False
    prunes_globally: bool = True
    makes_rules: bool = False
    trials: int = 1
    winnows: bool = False
    costs: Floats | None = None


class Trial(NamedTuple):
    tree: Tree
    rules: RuleSet | None


class Outcome(NamedTuple):
    trials: list[Trial]
    winnowed: Flags
    """By field: whether winnowing dropped it."""


def learn(dataset: Dataset, weights: Floats, options: Options, task: Task, remember: Remember) -> Outcome:
    """`remember` may keep the first grown tree, under a key of all that growing it depends on."""
    winnowing = 0.3 * options.winnows
    builder = winnowed_builder(dataset, weights, options, task.part(0, winnowing))
    return Outcome(builder.boost(task.part(winnowing, 1), remember), dataset.usable & ~builder.dataset.usable)


def winnowed_builder(dataset: Dataset, weights: Floats, options: Options, task: Task) -> "Builder":
    builder = Builder(dataset, weights if (mean := weights.mean()) == 1 else weights / mean, options)
    if not options.winnows:
        return builder
    return Builder(dataset.restricted(~builder.fields_to_winnow(task)), builder.case_weights, options)


class Builder:
    def __init__(self, dataset: Dataset, weights: Floats, options: Options) -> None:
        self.dataset, self.case_weights, self.options = dataset, weights, options
        self.levels = dataset.fields["levels"]
        # With two classes, costs reweight the records.
        self.factors = np.ones(dataset.classes)
        if options.costs is not None and dataset.classes == 2:
            dearness = np.maximum(options.costs.sum(axis=1), 1e-6 * options.costs.max() or 1)
            self.factors = dearness / dearness[dataset.labels].mean()
        self.weights = weights if (self.factors == 1).all() else weights * self.factors[dataset.labels]
        average_share = 1 - float(np.clip((len(dataset) // dataset.classes - 500) / 500, 0, 1))
        self.method = GainMethod(
            program=C50,
            plain=1 / self.factors,
            min_weight=float(options.min_records * self.factors.min()),
            placement=SINGLE_DATA_VALUE,
            least_branch=LEAST_BRANCH,
            nominal=GROUPED if options.groups else BY_LEVEL,
            average_share=average_share,
            description_share=1 - average_share,
        )
        self.grower = self._grower(len(dataset), dataset.usable)

    def _grower(self, records: int, usable: Flags) -> Grower:
        """Without grouping, a field with very many levels for the records is never tested, unless all are."""

        def is_many_valued(records: int) -> Flags:
            return np.asarray(
                (self.dataset.fields["kind"] != CONTINUOUS) & (self.levels + 1 >= 0.3 * records)
            )

        is_lifted = self.options.groups or is_many_valued(len(self.dataset))[self.dataset.usable].all()
        return Grower(self.dataset.restricted(usable if is_lifted else usable & ~is_many_valued(records)))

    def _grown(self, grower: Grower, method: GainMethod, weights: Floats, task: Task) -> Tree:
        return grower.grow(method, self.dataset.records(weights), task, trim=partial(collapse, method))

    def _pruned(
        self, grower: Grower, method: GainMethod, tree: Tree, weights: Floats, regrows: bool, task: Task
    ) -> Tree:
        records = self.dataset.records(weights)
        return self.costed(
            prune_by_error(grower, method, tree, records, self.options.confidence, task, regrows=regrows)
        )

    def costed(self, tree: Tree) -> Tree:
        """In plain weights again, with the labels that cost least."""
        costs = self.options.costs
        if costs is None:
            return tree
        counts, nodes = tree.counts * self.method.plain, tree.nodes.copy()
        nodes["weight"] = counts.sum(axis=1)
        nodes["label"] = np.where(nodes["weight"] > 0, (counts @ costs).argmin(axis=1), nodes["label"])
        nodes["risk"] = nodes["weight"] - counts[np.arange(len(nodes)), nodes["label"]]
        return replace(tree, nodes=nodes, counts=counts)

    def tidied(self, tree: Tree, merges_full_leaves: bool) -> Tree:
        ungrouped = tidy.EMPTY_AND_FULL_APART if merges_full_leaves else tidy.EMPTY_ONES
        return tidy.tidied(tree, self.dataset.fields, tidy.ALL if self.options.groups else ungrouped)

    def _errors(self, tree: Tree, weights: Floats, task: Task) -> float:
        if not self.dataset.fields["gaps"][tree.tests["field"]].any():
            return float(tree.nodes["risk"][tree.is_leaf].sum())
        labels, _confidence = classify.in_training(
            tree, None, Inputs.of(self.dataset), task
        ).for_each_record()
        return float(weights[labels != self.dataset.labels].sum())

    def pruned_again(self, tree: Tree, task: Task) -> Tree:
        """A single tree that has been grown on by hand."""
        return self._trial(
            collapsed(tree, self.method, self.levels), self.method, self.weights, None, task
        ).tree

    def global_budget(self, task: Task, remember: Remember) -> float:
        """The errors that global pruning may add to the first tree."""
        tree = self._pruned(
            self.grower, self.method, self._first_grown(task, remember), self.weights, True, task
        )
        return budget_of(self._errors(tree, self.weights, task), len(self.dataset))

    def _first_grown(self, task: Task, remember: Remember) -> Tree:
        method = self.method
        key = (method.min_weight, method.nominal, self.factors.tobytes(), self.dataset.usable.tobytes())
        return remember(key, lambda: self._grown(self.grower, method, self.weights, task))

    def _trial(
        self, grown: Tree, method: GainMethod, weights: Floats, first: Tree | None, task: Task
    ) -> Trial:
        options, pruning = self.options, task.part(0, 0.2 if self.options.makes_rules else 1)
        tree = self._pruned(self.grower, method, grown, weights, first is None, pruning)
        if options.prunes_globally and options.costs is None:
            errors = self._errors(tree, weights, pruning.part(1, 1))
            tree = prune_globally(tree, errors, len(self.dataset), self.levels)
        tree = self.tidied(tree, first is None and not options.makes_rules)
        if not options.makes_rules:
            return Trial(tree, None)
        # The leaves' own errors, even where missing values make the tree's predictions differ from them.
        errors = tree.nodes["risk"][tree.is_leaf].sum() if options.costs is None else tree.nodes["risk"][0]
        priced = np.isin(np.arange(len(self.levels)), (first or tree).tests["field"])
        rule_options = RuleOptions(
            method.min_weight, errors, method.plain, options.costs, options.groups, priced
        )
        return Trial(tree, rules_from(tree, self.dataset, weights, rule_options, task.part(0.2, 1)))

    def boost(self, task: Task, remember: Remember, until: int = 0) -> list[Trial]:
        """With `until`, stop before that later trial, and leave its method and weights in the builder."""
        dataset, method, weights, wanted = self.dataset, self.method, self.weights, self.options.trials
        growth_share = 0.3 if self.options.makes_rules else 0.75
        first_part = task.part(0, 1 / wanted)
        grown = self._first_grown(first_part.part(0, growth_share), remember)
        trials = [self._trial(grown, method, weights, None, first_part.part(growth_share, 1))]
        if wanted == 1:
            return trials
        method = method._replace(leaves_per_weight=1.1 * self._leaf_count(trials[0].tree) / len(dataset))
        boosting = Boosting(dataset, weights, float(self.factors.min()), wanted)
        for number in range(1, wanted):
            part = task.part(number / wanted, (number + 1) / wanted)
            wrong_weight, wrong_share = boosting.judge(
                *self._verdicts(trials[-1], part.part(0, 0)).for_each_record(), number
            )
            if wrong_weight < 0.1:
                break
            is_trivial = len(trials[-1].tree) == 1 if trials[-1].rules is None else not len(trials[-1].rules)
            if wrong_share >= 0.49 or (number > 1 and is_trivial):
                trials = trials[: max(number - 1, 1)]
                break
            boosting.reweigh()
            if number == until:
                self.method, self.weights = method, boosting.for_growing()
                break
            grown = self._grown(self.grower, method, boosting.for_growing(), part.part(0, growth_share))
            trials.append(
                self._trial(grown, method, boosting.weights, trials[0].tree, part.part(growth_share, 1))
            )
        return trials if len(trials) > 2 else trials[:1]

    def _verdicts(self, trial: Trial, task: Task) -> classify.Verdicts:
        inputs = Inputs.of(self.dataset)
        if trial.rules is None:
            return classify.in_training(trial.tree, self.options.costs, inputs, task)
        return classify.by_rules(trial.rules, inputs, task, training=True)

    def _leaf_count(self, tree: Tree) -> int:
        """Non-empty leaves. Without grouping or rules, a leaf counts once for each level that leads to it."""
        counts = np.ones(len(tree), np.int64)
        if not self.options.groups and not self.options.makes_rules:
            inner = tree.nodes[~tree.is_leaf]
            splits = tree.tests.take(inner["test"])
            firsts = np.repeat(inner["child"], self.levels[splits["field"]] * (splits["route"] >= 0))
            by_route = np.bincount((firsts + tree.routes)[tree.routes >= 0], minlength=len(tree))
            counts[1:] = np.where(np.repeat(splits["route"] >= 0, inner["branches"]), by_route[1:], 1)
        return int(counts[tree.is_leaf & (tree.nodes["weight"] > 0)].sum())

    def fields_to_winnow(self, task: Task) -> Flags:
        """Those that a tree of half the records does not use, or does better without on the other half."""
        dataset = self.dataset
        by_class = np.argsort(dataset.labels, kind="stable")
        place_in_class = np.empty(len(dataset), np.int64)
        place_in_class[by_class] = np.arange(len(dataset)) - np.searchsorted(
            dataset.labels[by_class], dataset.labels[by_class]
        )
        building = np.zeros(len(dataset), bool)
        building[np.flatnonzero(place_in_class % 2 == 0)[: len(dataset) // 2]] = True
        checking, actual = Inputs.of(dataset, ~building), dataset.labels[~building]
        costs = 1 - np.eye(dataset.classes) if self.options.costs is None else self.options.costs
        method = self.method._replace(
            min_weight=max(self.method.min_weight / 2, 2.0), average_share=0.0, description_share=0.0
        )

        def trees(usable: Flags, part: Task) -> tuple[Tree, Tree]:
            grower, weights = self._grower(len(dataset) // 2, usable), self.weights * building
            grown = self._grown(grower, method, weights, part)
            return grown, self.tidied(
                self._pruned(grower, method, grown, weights, True, part.part(1, 1)), True
            )

        def errors(tree: Tree, inputs: Inputs) -> float:
            verdicts = classify.in_training(tree, self.options.costs, inputs, task.part(0.5, 0.5))
            return float(costs[actual, verdicts.for_each_record()[0]] @ self.case_weights[~building])

        grown, tree = trees(dataset.usable, task.part(0, 0.5))
        base, harmful = errors(tree, checking), np.zeros(len(self.levels), bool)
        for field in np.unique(tree.tests["field"]):
            harmful[field] = errors(tree, checking._replace(hidden=int(field))) < base - 1e-9
        if harmful.any() and errors(trees(~harmful, task.part(0.5, 1))[1], checking) > base + 1e-9:
            harmful[:] = False
        return np.asarray(harmful | ~np.isin(np.arange(len(self.levels)), grown.tests["field"]))
