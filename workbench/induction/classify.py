"""From where records land to what a tree, a rule set or a committee of them predicts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.induction.rules.rule_set import RuleSet
from workbench.induction.rules.voting import vote
from workbench.induction.scoring import Inputs, blend, land
from workbench.induction.tree import Floats, Ints, Tree
from workbench.task import Task

# Classes this close are tied, however the shares of a missing value were rounded.
TIE = 1e-9
# A finished C5.0 tree abandons a path lighter than this.
LEAST_SHARE = 1e-6


class Verdicts(NamedTuple):
    """The distinct answers, and which of them each record gets."""

    labels: Ints
    scores: Floats
    """[answer, class]: the confidence in each class."""
    answer_of: Ints | None = None
    """None if there is an answer for each record."""

    def for_each_record(self) -> tuple[Ints, Floats]:
        """The class, and the confidence in it."""
        confidence = np.take_along_axis(self.scores, self.labels[:, None], axis=1)[:, 0]
        if self.answer_of is None:
            return self.labels, confidence
        return self.labels.take(self.answer_of), confidence.take(self.answer_of)

    def probabilities(self) -> Floats:
        totals = self.scores.sum(axis=1, keepdims=True)
        shares: Floats = np.divide(
            self.scores, totals, out=np.full_like(self.scores, 1 / self.scores.shape[1]), where=totals > 0
        )
        return shares if self.answer_of is None else shares.take(self.answer_of, axis=0)


def leaf_answers(tree: Tree) -> Floats:
    """By node, the share of each class and then the weight. An empty leaf answers as its parent does."""
    weights = tree.nodes["weight"]
    speakers = np.where(weights > 0, np.arange(len(tree)), tree.parents)
    return np.column_stack([tree.counts[speakers] / weights[speakers, None], weights[speakers]])


def by_node(tree: Tree, class_factors: Floats, inputs: Inputs, task: Task) -> Verdicts:
    """As C&RT: the label of the one node where a record stops."""
    masses = tree.counts * class_factors
    shares = masses / np.maximum(masses.sum(axis=1, keepdims=True), 1e-300)
    return Verdicts(tree.nodes["label"].copy(), shares, land(tree, inputs, task))


def by_shares(tree: Tree, inputs: Inputs, task: Task) -> Verdicts:
    """As C4.5: the plain shares of the classes."""
    index, answers = blend(tree, leaf_answers(tree), inputs, task)
    return Verdicts(_first_best(answers[:, :-1]), answers[:, :-1], index)


def by_smoothed_shares(tree: Tree, costs: Floats | None, inputs: Inputs, task: Task) -> Verdicts:
    """As a finished C5.0 tree: confidence is drawn towards the priors by one record's worth."""
    index, answers = blend(tree, leaf_answers(tree), inputs, task, least_share=LEAST_SHARE)
    shares, weight = answers[:, :-1], answers[:, -1:]
    if costs is None:
        labels = _first_best(shares, preferred=int(tree.nodes["label"][0]))
    else:
        labels = _first_best(np.where(shares > 0, -(shares @ costs), -np.inf))
    priors = tree.counts[0] / tree.nodes["weight"][0]
    return Verdicts(labels, (weight * shares + priors) / (weight + 1), index)


def in_training(tree: Tree, costs: Floats | None, inputs: Inputs, task: Task) -> Verdicts:
    """As C5.0 does while it prunes, winnows and boosts."""
    index, answers = blend(tree, leaf_answers(tree), inputs, task, least_share=0.01)
    shares = answers[:, :-1]
    if costs is None:
        return Verdicts(_first_best(shares), shares, index)
    expected = shares @ costs
    return Verdicts(
        _first_best(-expected), 1 - expected / np.maximum(expected.sum(axis=1, keepdims=True), 1e-300), index
    )


def by_rules(rule_set: RuleSet, inputs: Inputs, task: Task, training: bool = False) -> Verdicts:
    return Verdicts(*vote(rule_set, inputs, task, training))


def by_committee(
    members: Sequence[Tree | RuleSet], costs: Floats | None, inputs: Inputs, task: Task
) -> Verdicts:
    """Each boosting trial votes for its class with its confidence."""
    first = members[0]
    default, classes = (
        (first.default, first.classes)
        if isinstance(first, RuleSet)
        else (first.nodes["label"][0], first.counts.shape[1])
    )
    votes = np.zeros((inputs.rows, classes))
    starts = np.arange(inputs.rows) * classes if len(members) > 1 else None
    for number, member in enumerate(members):
        part = task.part(number / len(members), (number + 1) / len(members))
        if isinstance(member, RuleSet):
            verdicts = by_rules(member, inputs, part)
        else:
            verdicts = by_smoothed_shares(member, costs, inputs, part)
        if starts is None:
            return verdicts
        labels, confidence = verdicts.for_each_record()
        votes.reshape(-1)[starts + labels] += confidence
    return Verdicts(
        _first_best(votes, int(default)), votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
    )


def _first_best(merits: Floats, preferred: int | None = None) -> Ints:
    best = np.full(len(merits), preferred or 0, np.int32)
    most = merits[:, preferred or 0].copy()
    for label in range(merits.shape[1]):
        wins = merits[:, label] > most + TIE
        best[wins] = label
        np.copyto(most, merits[:, label], where=wins)
    return best
