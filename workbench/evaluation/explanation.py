"""Why a model predicts what it does for one record."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from workbench.data.fields import Field, Value
from workbench.data.values import category_codes, is_missing, numbers, plain
from workbench.induction.tree import EMPTY_WEIGHT, SPREAD, STAY, Tree
from workbench.libraries import pd
from workbench.models.conditions import Rule
from workbench.models.tree_model import TreeModel
from workbench.task import Task


class Way(Enum):
    """How a record got past a split."""

    TESTED = auto()
    AS_MISSING = auto()
    SURROGATE = auto()
    LARGEST_BRANCH = auto()
    EVERY_BRANCH = auto()
    STOPPED = auto()


@dataclass(frozen=True)
class Reading:
    """What a record holds in a field."""

    field: Field
    value: Value | None
    """None if missing."""
    code: float
    """What a test compares: the number or the category's position. NaN if missing or never seen."""


@dataclass(frozen=True)
class Step:
    node: int
    reading: Reading
    way: Way
    child: int | None
    """None if the record stops here, or takes every branch."""
    surrogate: Reading | None = None


@dataclass(frozen=True)
class Explanation:
    prediction: Value
    confidence: float | None
    actual: Value | None
    steps: tuple[Step, ...] = ()
    """From the root, for as long as the record has one path. Empty for a rule set."""
    ends: tuple[tuple[int, float], ...] = ()
    """Each node where the record ends, with its share of the record, greatest first."""
    rules: tuple[int, ...] = ()
    """The positions of the rules that apply to the record."""
    missing: tuple[str, ...] = ()
    """The fields that a rule set tests and the record lacks."""


class _Record:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self._readings: dict[str, Reading] = {}

    def read(self, field: Field) -> Reading:
        if field.name not in self._readings:
            self._readings[field.name] = self._measured(field)
        return self._readings[field.name]

    def _measured(self, field: Field) -> Reading:
        if field.name not in self._frame or is_missing(column := self._frame[field.name], field)[0]:
            return Reading(field, None, math.nan)
        if field.is_categorical:
            position = int(category_codes(column, field)[0])
            return Reading(field, plain(column.iloc[0]), position if position >= 0 else math.nan)
        return Reading(field, plain(column.iloc[0]), float(numbers(column, field)[0]))


def explain(
    model: TreeModel, trial: int, rules: Sequence[Rule], frame: pd.DataFrame, row: int, task: Task
) -> Explanation:
    """The whole model's prediction for the row at this position, and what one trial made of it."""
    frame = frame.iloc[[row]]
    record, target = _Record(frame), model.target
    scored = model.predict(frame, task)
    prediction = target.values[int(scored.values[0])] if target.is_categorical else float(scored.values[0])
    confidence = None if scored.confidence is None else float(scored.confidence[0])
    actual = record.read(target).value
    if model.is_rule_set:
        conditions = {condition for rule in rules for condition in rule.conditions}
        met = {condition for condition in conditions if condition.holds(frame)[0]}
        lacking = {each.field.name for each in conditions if record.read(each.field).value is None}
        applying = tuple(index for index, rule in enumerate(rules) if met.issuperset(rule.conditions))
        return Explanation(prediction, confidence, actual, rules=applying, missing=tuple(sorted(lacking)))
    steps, ends = _walk(model.trees[trial], model.inputs, record)
    applying = tuple(index for index, rule in enumerate(rules) if rule.node in ends)
    ranked = tuple(sorted(ends.items(), key=lambda end: -end[1]))
    return Explanation(prediction, confidence, actual, tuple(steps), ranked, applying)


def _walk(tree: Tree, inputs: tuple[Field, ...], record: _Record) -> tuple[list[Step], dict[int, float]]:
    steps: list[Step] = []
    ends: dict[int, float] = {}
    weights = tree.nodes["weight"]
    pending = [(0, 1.0)]
    while pending:
        node, share = pending.pop()
        if tree.is_leaf[node]:
            ends[node] = share
            continue
        step = _step(tree, node, inputs, record)
        if not steps or steps[-1].child == node:
            steps.append(step)
        if step.child is not None:
            pending.append((step.child, share))
        elif step.way is Way.STOPPED:
            ends[node] = share
        else:
            filled = (child for child in tree.children(node) if weights[child] > EMPTY_WEIGHT)
            pending.extend((child, float(share * weights[child] / weights[node])) for child in filled)
    return steps, ends


def _step(tree: Tree, node: int, inputs: tuple[Field, ...], record: _Record) -> Step:
    first, fallback = (int(tree.nodes[name][node]) for name in ("test", "fallback"))
    children = tree.children(node)
    asked = record.read(inputs[tree.tests["field"][first]])
    if math.isnan(asked.code) and tree.tests["missing"][first]:
        return Step(node, asked, Way.AS_MISSING, children[tree.tests["missing"][first] - 1])
    for rank, test in enumerate(tree.tests[[first, *tree.surrogates(node)]]):
        reading = record.read(inputs[test["field"]])
        if math.isnan(reading.code):
            continue
        if test["route"] >= 0:
            branch = int(tree.routes[test["route"] + int(reading.code)])
        elif rank:
            branch = int((reading.code > test["threshold"]) != bool(test["flipped"]))
        else:
            branch = int((reading.code > tree.thresholds(node)).sum())
        if branch >= 0:
            way = Way.SURROGATE if rank else Way.TESTED
            return Step(node, asked, way, children[branch], reading if rank else None)
    if fallback in (SPREAD, STAY):
        return Step(node, asked, Way.EVERY_BRANCH if fallback == SPREAD else Way.STOPPED, None)
    return Step(node, asked, Way.LARGEST_BRANCH, children[fallback])
