"""A tree, a rule set or a boosted committee of either, in field names and labels."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Self

import numpy as np
import pydantic

from workbench.data.fields import Field, Value
from workbench.data.table import Table
from workbench.data.values import column_values
from workbench.errors import WorkbenchError
from workbench.induction.rules.rule_set import VOTE_UNIT, RuleSet
from workbench.induction.tree import NO_LIMIT, Floats, Ints, Tree
from workbench.language import N_, _, ngettext
from workbench.libraries import pd
from workbench.models.conditions import Condition, Rule, RuleList, merged
from workbench.models.costs import cost_matrix
from workbench.models.model import Model, Prediction
from workbench.models.pruning import PruningSequence
from workbench.models.stored_trees import StoredRuleSet, StoredTree, check_rule_set, check_tree
from workbench.models.training import infinite
from workbench.models.tree_learner import Lesson, TreeLearner
from workbench.task import Task
from workbench.threads import interruptible

if TYPE_CHECKING:
    from workbench.induction.classify import Verdicts
    from workbench.induction.scoring import Inputs


class TreeModel(Model):
    learner: pydantic.SerializeAsAny[TreeLearner]
    trees: tuple[StoredTree, ...] = pydantic.Field(min_length=1)
    """One for each boosting trial. A rule set keeps the trees that its rules came from."""
    rule_sets: tuple[StoredRuleSet, ...] = ()
    class_factors: tuple[pydantic.NonNegativeFloat, ...] = ()
    """What priors make of a unit of each class's weight; empty without priors."""
    sequence: PruningSequence | None = None
    """Of the tree as it was before any edits by hand."""
    misfits: tuple[str, ...] = ()
    """For each of the learner's edits, why it was skipped; empty if it was made."""

    @pydantic.model_validator(mode="after")
    def _safe_to_score(self) -> Self:
        """Kernels check no bounds, so nothing from a file may point outside an array."""
        levels = np.array(
            [len(field.values) if field.is_categorical else -1 for field in self.inputs], np.int64
        )
        classes = len(self.target.values) if self.target.is_categorical else 0
        is_node_scored = self.learner.scoring == "node"
        if len(self.rule_sets) not in (0, len(self.trees)) or len(self.class_factors) not in (0, classes):
            raise ValueError(N_("its parts do not match"))
        if len(self.misfits) != len(self.learner.edits):
            raise ValueError(N_("its edits do not add up"))
        if not classes and (self.target.is_categorical or self.rule_sets or not is_node_scored):
            raise ValueError(N_("its target has no classes"))
        for tree in self.trees:
            check_tree(tree, levels, classes, spreads=not is_node_scored)
        for rule_set in self.rule_sets:
            check_rule_set(rule_set, levels, classes)
        self.costs  # noqa: B018  (raises if they name other classes)
        return self

    @property
    def is_rule_set(self) -> bool:
        return bool(self.rule_sets)

    @property
    def costs(self) -> Floats | None:
        """costs[actual, predicted]; None if every mistake costs 1."""
        return (
            cost_matrix(getattr(self.learner, "costs", ()), self.target)
            if self.target.is_categorical
            else None
        )

    @property
    def size(self) -> int:
        if self.is_rule_set:
            return sum(len(rule_set) for rule_set in self.rule_sets)
        counts_all = self.learner.counts_empty_leaves
        return sum(
            int(np.count_nonzero(tree.is_leaf & ((tree.nodes["weight"] > 0) | counts_all)))
            for tree in self.trees
        )

    def summary(self) -> str:
        if self.is_rule_set:
            text = ngettext(
                "{learner} rule set, {size:,} rule", "{learner} rule set, {size:,} rules", self.size
            )
        else:
            text = ngettext("{learner} tree, {size:,} leaf", "{learner} tree, {size:,} leaves", self.size)
        text = text.format(learner=_(self.learner.title), size=self.size)
        return (
            text
            if len(self.trees) == 1
            else _("{model} in {trials} trials").format(model=text, trials=len(self.trees))
        )

    @property
    def used_fields(self) -> list[Field]:
        """The inputs that scoring needs."""
        return [self.inputs[index] for index in _used(self.rule_sets or self.trees)]

    def lesson(self, table: Table, task: Task) -> Lesson:
        """The records that it learnt from, encoded. Figures from any others would not be this tree's."""
        lesson = self.learner.lesson(table, task)
        names = [[each.name for each in fields] for fields in (lesson.training.inputs, self.inputs)]
        if len(lesson.dataset) != self.records or names[0] != names[1]:
            raise WorkbenchError(_("This needs all the records that the model learnt from, in memory."))
        return lesson

    def split_field(self, node: int, trial: int = 0) -> Field | None:
        tree = self.trees[trial]
        return None if tree.is_leaf[node] else self.inputs[tree.tests["field"][tree.nodes["test"][node]]]

    def condition(self, node: int, trial: int = 0) -> Condition | None:
        """The branch into a node; None for the root."""
        if not node:
            return None
        tree = self.trees[trial]
        parent = int(tree.parents[node])
        test, branch = int(tree.nodes["test"][parent]), int(node - tree.nodes["child"][parent])
        takes_missing = bool(tree.tests["missing"][test] == branch + 1)
        if not len(limits := tree.thresholds(parent)):
            condition = self.branch_condition(tree, test, branch)
            return condition.with_missing() if takes_missing else condition
        field = self.inputs[tree.tests["field"][test]]
        low, high = [-math.inf, *limits.tolist(), NO_LIMIT][branch : branch + 2]
        if low == NO_LIMIT:
            condition = Condition(field, "in", ())
        elif low == -math.inf and high == NO_LIMIT:
            condition = Condition(field, "known", ())
        elif low == -math.inf or high == NO_LIMIT:
            condition = Condition.at_threshold(field, low if branch else high, low_side=not branch)
        else:
            condition = Condition(field, "between", (low, high))
        return condition.with_missing() if takes_missing else condition

    def branch_condition(self, holder: Tree | RuleSet, test: int, branch: int) -> Condition:
        """When one test, such as a surrogate or a rule's, sends a known value to this branch."""
        index, route, _cut, flipped, threshold, _agreement, _missing = holder.tests[test].item()
        field = self.inputs[index]
        if route < 0:
            return Condition.at_threshold(field, threshold, low_side=bool(branch == flipped))
        levels = np.flatnonzero(holder.routes[route : route + len(field.values)] == branch)
        return Condition(field, "in", tuple(field.values[level] for level in levels))

    def conditions(self, node: int, trial: int = 0) -> tuple[Condition, ...]:
        """The path to a node, with the conditions on one field merged."""
        return merged(filter(None, (self.condition(step, trial) for step in self.trees[trial].path(node))))

    def prediction(self, node: int, trial: int = 0) -> Value:
        nodes = self.trees[trial].nodes
        return (
            self.target.values[nodes["label"][node]]
            if self.target.is_categorical
            else float(nodes["mean"][node])
        )

    def rules(self, trial: int = 0, task: Task | None = None) -> RuleList:
        """The true rule set, or one rule for each leaf that training records reached."""
        if not self.is_rule_set:
            return RuleList(self._leaf_rules(trial, task or Task()), self.prediction(0, trial))
        rule_set = self.rule_sets[trial]
        rules = (
            Rule(
                merged(self.branch_condition(rule_set, test, 0) for test in range(first, first + count)),
                self.target.values[label],
                cover,
                vote / VOTE_UNIT,
                lift,
            )
            for label, first, count, vote, cover, _errors, lift in rule_set.rules.tolist()
        )
        return RuleList(tuple(rules), self.target.values[rule_set.default])

    def _leaf_rules(self, trial: int, task: Task) -> tuple[Rule, ...]:
        tree = self.trees[trial]
        paths: list[tuple[Condition, ...]] = [()]
        for node, parent in enumerate(tree.parents[1:].tolist(), 1):
            task.check()
            paths.append(merged(filter(None, (*paths[parent], self.condition(node, trial)))))
        leaves = tree.bottom_up[(tree.is_leaf & (tree.nodes["weight"] > 0))[tree.bottom_up]]
        weights, labels = tree.nodes["weight"][leaves], tree.nodes["label"][leaves]
        if not self.target.is_categorical:
            return tuple(
                Rule(paths[leaf], self.prediction(leaf, trial), weight, None, None, leaf)
                for leaf, weight in zip(leaves.tolist(), weights.tolist(), strict=True)
            )
        confidence = tree.counts[leaves, labels] / weights
        lift = confidence / np.maximum(tree.counts[0, labels] / tree.nodes["weight"][0], 1e-300)
        # So that a pure leaf of two records does not come before a nearly pure one of hundreds.
        order = np.lexsort((-(tree.counts[leaves, labels] + 1) / (weights + 2), labels))
        columns = (each[order].tolist() for each in (leaves, weights, confidence, lift))
        return tuple(
            Rule(paths[leaf], self.prediction(leaf, trial), weight, share, times, leaf)
            for leaf, weight, share, times in zip(*columns, strict=True)
        )

    def locate(self, frame: pd.DataFrame, task: Task, trial: int = 0) -> Ints:
        """The node where each row stops: a leaf, unless a missing value keeps it from any one branch."""

        def work() -> Ints:
            from workbench.induction.scoring import land

            return land(self.trees[trial], self._inputs(frame, self.trees[trial : trial + 1]), task)

        return interruptible(work, task)

    def predict(self, frame: pd.DataFrame, task: Task, probabilities: bool = False) -> Prediction:
        if not self.target.is_categorical:
            return Prediction(
                np.ascontiguousarray(self.trees[0].nodes["mean"]).take(self.locate(frame, task))
            )

        def work() -> Prediction:
            verdicts = self._verdicts(self._inputs(frame, self.rule_sets or self.trees), task)
            return Prediction(
                *verdicts.for_each_record(), verdicts.probabilities() if probabilities else None
            )

        return interruptible(work, task)

    def _verdicts(self, inputs: Inputs, task: Task) -> Verdicts:
        from workbench.induction import classify

        if self.is_rule_set or self.learner.scoring == "smoothed_shares":
            return classify.by_committee(self.rule_sets or self.trees, self.costs, inputs, task)
        if self.learner.scoring == "shares":
            return classify.by_shares(self.trees[0], inputs, task)
        return classify.by_node(self.trees[0], np.array(self.class_factors or 1.0), inputs, task)

    def _inputs(self, frame: pd.DataFrame, holders: tuple[Tree | RuleSet, ...]) -> Inputs:
        from workbench.induction.scoring import Inputs

        used = _used(holders)
        if absent := [
            self.inputs[index].name for index in used if self.inputs[index].name not in frame.columns
        ]:
            raise self.lacking(absent)
        columns = {index: column_values(frame[self.inputs[index].name], self.inputs[index]) for index in used}
        return Inputs(columns, len(frame), on_infinity=lambda index: infinite(self.inputs[index]))


def _used(holders: tuple[Tree | RuleSet, ...]) -> list[int]:
    return list(
        map(int, np.flatnonzero(np.bincount(np.concatenate([holder.tests["field"] for holder in holders]))))
    )
