"""A tree as formulas: where a record stops, and how much of it reaches each leaf if it cannot stop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.data.fields import Field
from workbench.export.scoring.formulas import (
    Choice,
    Comparison,
    Formula,
    Missing,
    Test,
    all_of,
    any_of,
    choice,
    meets,
    product,
)
from workbench.induction.tree import SPREAD, Floats
from workbench.models.conditions import Condition, merged
from workbench.models.tree_model import TreeModel

# SQL Server allows ten levels of CASE, and SQLite's parser not many more.
_MOST_NESTING = 7


@dataclass(frozen=True, eq=False)
class Question:
    """A split or one of its surrogates."""

    field: Field
    branches: list[Condition]

    @cached_property
    def unanswered(self) -> Test:
        takes_missing = any(each.or_missing or each.operator == "missing" for each in self.branches)
        tests: list[Test] = [] if takes_missing else [Missing(self.field)]
        named = {value for condition in self.branches for value in condition.values}
        others = tuple(value for value in self.field.values if value not in named)
        if self.field.is_categorical and others:
            tests.append(Condition(self.field, "in", others))
        return any_of(tests)

    def leads(self, branch: int) -> Test:
        return meets([self.branches[branch]])


class Branching:
    def __init__(self, model: TreeModel, trial: int) -> None:
        self.tree = tree = model.trees[trial]
        self._fallbacks: list[int] = tree.nodes["fallback"].tolist()
        self._questions = [_questions(model, trial, node) for node in range(len(tree))]
        self._heights = [0] * len(tree)
        for node, parent in reversed(list(enumerate(tree.parents.tolist()))[1:]):
            self._heights[parent] = max(self._heights[parent], self._heights[node] + 1)

    @property
    def spreads(self) -> bool:
        return bool((self.tree.nodes["fallback"][~self.tree.is_leaf] == SPREAD).any())

    def stop(self, answer: Callable[[int], Formula]) -> Formula:
        """The answer of the node where a record stops; None if it follows several branches."""
        return self._nested(0, answer, _MOST_NESTING)

    def _nested(self, node: int, answer: Callable[[int], Formula], room: int) -> Formula:
        return choice(*self._cases(node, answer, room - 1))

    def _cases(
        self, node: int, answer: Callable[[int], Formula], room: int
    ) -> tuple[list[tuple[Test, Formula]], Formula]:
        """A subtree too tall to nest goes on in the same list, once its siblings have been ruled out.

        It is the largest of them, so calls nest no deeper than the logarithm of the tree's size.
        """
        cases: list[tuple[Test, Formula]] = []
        while children := self.tree.children(node):
            fallback, is_tall = self._fallbacks[node], self._heights[node] > room + 1
            last = max(children, key=self.tree.sizes.__getitem__) if is_tall else children[-1]
            for child in children:
                if child == last and (is_tall or fallback >= 0):
                    continue
                test = self._leads(node, child - children[0])
                if room or self.tree.is_leaf[child]:
                    cases.append((test, self._nested(child, answer, room)))
                else:
                    inner, otherwise = self._cases(child, answer, 0)
                    cases += [*((all_of([test, each]), result) for each, result in inner), (test, otherwise)]
            if fallback < 0:
                stuck = None if fallback == SPREAD else answer(node)
                if not is_tall:
                    return cases, stuck
                cases.append((all_of(question.unanswered for question in self._questions[node]), stuck))
            elif not is_tall:
                return cases, self._nested(last, answer, room)
            node = last
        return cases, answer(node)

    def _leads(self, node: int, branch: int) -> Test:
        """The first question that a record can answer decides; failing all, the fallback does."""
        split, *surrogates = self._questions[node]
        stand_ins = [
            all_of([*(each.unanswered for each in surrogates[:rank]), surrogate.leads(branch)])
            for rank, surrogate in enumerate(surrogates)
        ]
        if self._fallbacks[node] == branch:
            stand_ins.append(all_of(each.unanswered for each in surrogates))
        if not stand_ins:
            return split.leads(branch)
        return any_of([split.leads(branch), all_of([split.unanswered, any_of(stand_ins)])])

    def leaf_shares(self, least_share: float) -> Iterator[tuple[int, Formula]]:
        """Each leaf's share has one factor for each field on its path, however often that is tested."""
        weights = self.tree.nodes["weight"].tolist()
        waiting: list[tuple[int, float, dict[str, _Gate], list[Formula]]] = [(0, 1.0, {}, [])]
        while waiting:
            node, lightest, gates, cutoffs = waiting.pop()
            if self.tree.is_leaf[node]:
                yield node, product([*(gate.factor for gate in gates.values()), *cutoffs])
                continue
            question = self._questions[node][0]
            field = question.field
            if lightest < least_share and not field.is_categorical:
                is_heavy = Comparison(product(gate.factor for gate in gates.values()), ">=", least_share)
                cutoffs = [*cutoffs, Choice([(any_of([Missing(field), is_heavy]), 1.0)], 0.0)]
            before = gates.get(field.name) or _Gate(field, (), np.ones(len(field.values)), 1.0)
            for branch, child in reversed(list(enumerate(self.tree.children(node)))):
                part = weights[child] / weights[node]
                after = {**gates, field.name: before.narrowed(question, branch, part)}
                waiting.append((child, lightest * part, after, cutoffs))


@dataclass(frozen=True, eq=False)
class _Gate:
    """How much of a record passes all of a path's tests on one field."""

    field: Field
    bounds: tuple[Condition, ...]
    by_category: Floats
    if_missing: float

    def narrowed(self, question: Question, branch: int, part: float) -> "_Gate":
        if not self.field.is_categorical:
            bounds = merged([*self.bounds, question.branches[branch]])
            return _Gate(self.field, bounds, self.by_category, self.if_missing * part)
        passing = {
            value: float(other == branch)
            for other, condition in enumerate(question.branches)
            for value in condition.values
        }
        parts = [passing.get(value, part) for value in self.field.values]
        return _Gate(self.field, (), self.by_category * parts, self.if_missing * part)

    @cached_property
    def factor(self) -> Formula:
        cases: list[tuple[Test, Formula]] = [] if self.field.is_categorical else [(meets(self.bounds), 1.0)]
        for part in np.unique(self.by_category)[::-1].tolist() if self.field.is_categorical else ():
            if part:
                values = tuple(self.field.values[at] for at in np.flatnonzero(self.by_category == part))
                cases.append((Condition(self.field, "in", values), part))
        if self.if_missing:
            cases.append((Missing(self.field), self.if_missing))
        return choice(cases, 0.0)


def _questions(model: TreeModel, trial: int, node: int) -> list[Question]:
    tree = model.trees[trial]
    if tree.is_leaf[node]:
        return []
    split = list(filter(None, (model.condition(child, trial) for child in tree.children(node))))
    surrogates = (
        [model.branch_condition(tree, test, branch) for branch in range(len(split))]
        for test in tree.surrogates(node)
    )
    return [Question(branches[0].field, branches) for branches in (split, *surrogates)]
