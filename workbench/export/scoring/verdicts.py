"""What a tree, a rule set or a committee predicts, as formulas. It follows `induction.classify`."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from workbench.export.scoring.branching import Branching
from workbench.export.scoring.formulas import (
    Arithmetic,
    Choice,
    Class,
    Comparison,
    Formula,
    Missing,
    Program,
    Variable,
    all_of,
    choice,
    lookup,
    meets,
    product,
    total,
)
from workbench.induction import classify
from workbench.induction.rules.rule_set import VOTE_UNIT
from workbench.induction.scoring import Inputs
from workbench.induction.tree import Tree
from workbench.language import _
from workbench.models.tree_model import TreeModel
from workbench.task import Task

_NO_RULE_CONFIDENCE = 0.5
_NEVER = -1e300
# Leaves and rules are summed in batches, as a database allows a query only some 1,600 columns.
_BATCH = 200


class _Verdict(NamedTuple):
    label: Formula
    confidence: Formula


def scoring_program(model: TreeModel, task: Task) -> Program:
    program, trials = Program(), len(model.trees)
    if not model.target.is_categorical:
        means = model.trees[0].nodes["mean"].tolist()
        program.prediction = program.tree = Branching(model, 0).stop(means.__getitem__)
        return program
    verdicts = []
    for trial in range(trials):
        task.report(trial / trials)
        member = _Member(program, model, trial, task)
        verdicts.append(member.by_rules() if model.is_rule_set else member.by_tree())
    program.prediction, program.confidence = verdicts[0] if trials == 1 else _vote(program, model, verdicts)
    return program


def _vote(program: Program, model: TreeModel, verdicts: list[_Verdict]) -> _Verdict:
    ballots = [
        (
            program.define(f"trial_{number}_vote", verdict.label),
            program.define(f"trial_{number}_confidence", verdict.confidence),
        )
        for number, verdict in enumerate(verdicts, 1)
    ]
    votes: list[Formula] = [
        program.define(
            f"votes_{position}",
            total(Choice([(Comparison(label, "=", position), weight)], 0.0) for label, weight in ballots),
            "" if position else _("Each trial votes for its class with its confidence."),
        )
        for position in range(len(model.target.values))
    ]
    default = model.rule_sets[0].default if model.is_rule_set else int(model.trees[0].nodes["label"][0])
    program.tree = None
    program.winner = winner = program.define("winner", _first_best(votes, default, classify.TIE))
    cast = program.define("all_votes", total(votes))
    share = Choice([(Comparison(cast, ">", 0), Arithmetic("/", [lookup(winner, votes), cast]))], 0.0)
    return _Verdict(lookup(winner, [Class(position) for position in range(len(votes))]), share)


def _first_best(merits: Sequence[Formula], preferred: int, tie: float) -> Formula:
    order = [preferred, *(position for position in range(len(merits)) if position != preferred)]

    def holds_against(position: int, rivals: list[int]) -> list[Comparison]:
        return [Comparison(total([merits[position], tie]), ">=", merits[rival]) for rival in rivals]

    cases = ((all_of(holds_against(each, order[at:])), each) for at, each in enumerate(order[:-1], 1))
    return choice(cases, order[-1])


class _Member:
    """The model itself, which answers with a class, or one trial, which answers with a class's position."""

    def __init__(self, program: Program, model: TreeModel, trial: int, task: Task) -> None:
        self._program, self._model, self._trial, self._task = program, model, trial, task
        self._is_alone = len(model.trees) == 1
        self._classes = range(len(model.target.values))

    def _define(self, name: str, formula: Formula, remark: str = "") -> Variable:
        prefix = "" if self._is_alone else f"trial_{self._trial + 1}_"
        return self._program.define(prefix + name, formula, "" if self._trial else remark)

    def _label(self, position: int, node: int | None = None) -> Formula:
        return Class(position, node) if self._is_alone else position

    def _label_of(self, winner: Variable) -> Formula:
        self._program.winner = winner
        return lookup(winner, [Class(position) for position in self._classes]) if self._is_alone else winner

    def _added(self, name: str, before: Formula, terms: list[Formula], remark: str = "") -> Formula:
        terms = [term for term in terms if term != 0]
        return self._define(name, total([before, *terms]), remark) if terms else before

    def by_tree(self) -> _Verdict:
        tree = self._model.trees[self._trial]
        branching = Branching(self._model, self._trial)
        labels, confidences = (each.tolist() for each in self._node_verdicts(tree).for_each_record())
        label = self._program.tree = branching.stop(lambda node: self._label(labels[node], node))
        confidence = branching.stop(confidences.__getitem__)
        if not branching.spreads:
            return _Verdict(label, confidence)
        remark = _("The tree. It has no answer if a value on the record's way is missing.")
        direct = self._define("tree", label, remark)
        direct_confidence = self._define("tree_confidence", confidence)
        mixed = self._mixed(
            branching, lambda formula, otherwise: Choice([(Missing(direct), formula)], otherwise)
        )
        return _Verdict(
            Choice([(Missing(direct), mixed.label)], direct),
            Choice([(Missing(direct), mixed.confidence)], direct_confidence),
        )

    def _node_verdicts(self, tree: Tree) -> classify.Verdicts:
        """With no records to blend, the scorer's distinct answers are those of the nodes."""
        model, nobody = self._model, Inputs({}, 0)
        if model.learner.scoring == "smoothed_shares":
            verdicts = classify.by_smoothed_shares(tree, model.costs, nobody, self._task)
        elif model.learner.scoring == "shares":
            verdicts = classify.by_shares(tree, nobody, self._task)
        else:
            verdicts = classify.by_node(tree, np.array(model.class_factors or 1.0), nobody, self._task)
        return verdicts._replace(answer_of=None)

    def _mixed(self, branching: Branching, if_spread: Callable[[Formula, Formula], Formula]) -> _Verdict:
        tree, is_smoothed = branching.tree, self._model.learner.scoring == "smoothed_shares"
        answers = classify.leaf_answers(tree).tolist()
        names = [*(f"class_{position}" for position in self._classes), *(["weight"] if is_smoothed else [])]
        sums: list[Formula] = [0.0] * len(names)
        leaves = branching.leaf_shares(classify.LEAST_SHARE if is_smoothed else 0.0)
        remark = _("Such a record follows every branch, in the shares of the training records.")
        part = 0
        while batch := list(islice(leaves, _BATCH)):
            self._task.check()
            shares = []
            for leaf, share in batch:
                shares.append(
                    (leaf, self._define(f"node_{tree.numbers[leaf]}", if_spread(share, 0.0), remark))
                )
                remark = ""
            for at, name in enumerate(names):
                terms = [product([answers[leaf][at], share]) for leaf, share in shares]
                sums[at] = self._added(_part_name(name, part), sums[at], terms)
            part += 1
        merits, preferred = sums[: len(self._classes)], 0
        if is_smoothed and (costs := self._model.costs) is not None:
            merits = [
                self._saving(position, merits, costs[:, position].tolist()) for position in self._classes
            ]
        elif is_smoothed:
            preferred = int(tree.nodes["label"][0])
        winner = self._define("winner", if_spread(_first_best(merits, preferred, classify.TIE), None))
        confidence = lookup(winner, sums[: len(self._classes)])
        if is_smoothed:
            prior = lookup(winner, (tree.counts[0] / tree.nodes["weight"][0]).tolist())
            above = total([product([sums[-1], confidence]), prior])
            confidence = Arithmetic("/", [above, total([sums[-1], 1.0])])
        return _Verdict(self._label_of(winner), confidence)

    def _saving(self, position: int, shares: list[Formula], costs: list[float]) -> Formula:
        expected = total(product([-cost, share]) for cost, share in zip(costs, shares, strict=True))
        remark = "" if position else _("The expected cost of predicting each class, negated.")
        merit = Choice([(Comparison(shares[position], ">", 0), expected)], _NEVER)
        return self._define(f"merit_{position}", merit, remark)

    def by_rules(self) -> _Verdict:
        rule_set, listed = self._model.rule_sets[self._trial], self._model.rules(self._trial).rules
        labels, points = rule_set.rules["label"].tolist(), rule_set.rules["vote"].tolist()
        widest_first = np.lexsort((rule_set.rules["vote"], -rule_set.rules["cover"])).tolist()
        votes: list[Formula] = [0.0] * len(self._classes)
        narrowest: list[Formula] = [0.0] * len(self._classes)
        met: Formula = 0.0
        for part, start in enumerate(range(0, len(listed), _BATCH)):
            self._task.check()
            batch = widest_first[start : start + _BATCH]
            holds = {
                rule: self._define(f"rule_{rule + 1}", Choice([(meets(listed[rule].conditions), 1.0)], 0.0))
                for rule in sorted(batch)
            }
            met = self._added(_part_name("rules_met", part), met, list(holds.values()))
            for position in sorted({labels[rule] for rule in batch}):
                own = [rule for rule in reversed(batch) if labels[rule] == position]
                terms = [product([float(points[rule]), holds[rule]]) for rule in sorted(own)]
                remark = "" if part or position else _("Each rule votes with its confidence, in thousandths.")
                votes[position] = self._added(
                    _part_name(f"votes_{position}", part), votes[position], terms, remark
                )
                cases = ((Comparison(holds[rule], ">", 0), points[rule] / VOTE_UNIT) for rule in own)
                narrowest[position] = self._define(
                    _part_name(f"narrowest_{position}", part), choice(cases, narrowest[position])
                )
        winner = self._define("winner", _first_best(votes, rule_set.default, 0.0))
        if not listed:
            return _Verdict(self._label_of(winner), _NO_RULE_CONFIDENCE)
        mean = Arithmetic("/", [lookup(winner, votes), product([float(VOTE_UNIT), met])])
        average = self._define("average", Choice([(Comparison(met, ">", 0), mean)], _NO_RULE_CONFIDENCE))
        own_confidence = self._define("narrowest", lookup(winner, narrowest))
        confidence = Choice([(Comparison(own_confidence, ">", average), own_confidence)], average)
        return _Verdict(self._label_of(winner), confidence)


def _part_name(name: str, part: int) -> str:
    return f"{name}_part_{part + 1}" if part else name
