"""Which records fall in each node, rule and matrix cell, and how the held-out ones fare there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field
from workbench.data.table import Table
from workbench.data.values import category_codes, is_missing, numbers, positions
from workbench.evaluation.results import Confusion, Evaluation
from workbench.induction.tree import Flags, Floats, Longs
from workbench.models.conditions import Condition, Rule
from workbench.models.tree_model import TreeModel
from workbench.task import Task

Bits = NDArray[np.uint8]


@dataclass(frozen=True)
class Tally:
    """Held-out records with a known target, in each node or rule. NaN where there are none."""

    records: Longs
    quality: Floats
    """The share that is of the predicted class, or the root mean squared error."""
    counts: Longs | None = None
    """counts[node, class]"""
    means: Floats | None = None
    lifts: Floats | None = None


class Placement:
    """A table's records in one trial of a model, whose `rules` are given because listing them takes time."""

    def __init__(
        self,
        model: TreeModel,
        trial: int,
        rules: Sequence[Rule],
        table: Table,
        held_out: Flags | None,
        task: Task,
    ) -> None:
        self.tree = model.trees[trial]
        self.rules = rules
        self.stops = model.locate(table.frame, task, trial)
        self._model = model
        self._size = len(table)
        self._stop_numbers = self.tree.numbers[self.stops].astype(np.int32)
        self._leaves = np.array([rule.node for rule in self.rules if rule.node is not None], np.int64)
        # A bit for each record and distinct condition, so that many rules on a million rows stay small.
        self._condition_bits: dict[Condition, Bits] = {}
        for rule in self.rules if model.is_rule_set else ():
            for condition in rule.conditions:
                task.check()
                if condition not in self._condition_bits:
                    self._condition_bits[condition] = np.packbits(condition.holds(table.frame))
        self.node_tally: Tally | None = None
        self.rule_tally: Tally | None = None
        if held_out is not None:
            tally = self._tally_classes if model.target.is_categorical else self._tally_numbers
            self.node_tally, self.rule_tally = tally(table, held_out)

    def rows_of_node(self, node: int) -> Flags:
        first = self.tree.numbers[node]
        return np.asarray(
            (self._stop_numbers >= first) & (self._stop_numbers < first + self.tree.sizes[node])
        )

    def rows_of_rule(self, index: int) -> Flags:
        node = self.rules[index].node
        if node is not None:
            return self.rows_of_node(node)
        return np.unpackbits(self._rule_bits(index), count=self._size).view(bool)

    def in_nodes(self, rows: Flags) -> Longs:
        """How many of these records reach each node."""
        return self._summed(self.stops[rows])

    def in_rules(self, rows: Flags) -> Longs:
        """How many of these records each rule covers."""
        if not self._model.is_rule_set:
            return self.in_nodes(rows)[self._leaves]
        chosen = np.packbits(rows)
        return np.array([self._covered(index, chosen) for index in range(len(self.rules))], np.int64)

    def _summed(self, stops: NDArray[np.integer], values: Floats | None = None) -> Longs:
        return self.tree.summed_up(np.bincount(stops, values, len(self.tree)))

    def _rule_bits(self, index: int) -> Bits:
        bits = np.full((self._size + 7) // 8, 255, np.uint8)
        for condition in self.rules[index].conditions:
            bits &= self._condition_bits[condition]
        return bits

    def _covered(self, index: int, chosen: Bits) -> int:
        return int(np.bitwise_count(self._rule_bits(index) & chosen).sum())

    def _tally_classes(self, table: Table, rows: Flags) -> tuple[Tally, Tally]:
        target = self._model.target
        actual = category_codes(table.frame[target.name], target)
        # A class that the model never saw has no column in the counts, but is still an error.
        rows = rows & ~is_missing(table.frame[target.name], table.schema[target.name])
        known = rows & (actual >= 0)
        shape = (len(self.tree), len(target.values))
        cells = self.stops[known].astype(np.int64) * shape[1] + actual[known]
        counts = self.tree.summed_up(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))
        records = self.in_nodes(rows)
        hits = counts[np.arange(len(self.tree)), self.tree.nodes["label"]]
        labels = positions([rule.prediction for rule in self.rules], target.values)
        if self._model.is_rule_set:
            of_class = {label: np.packbits(known & (actual == label)) for label in set(labels.tolist())}
            right = np.array([self._covered(index, of_class[label]) for index, label in enumerate(labels)])
        else:
            right = hits[self._leaves]
        cover = self.in_rules(rows)
        confidence = _divided(right, cover)
        lifts = _divided(confidence * records[0], counts[0, labels])
        return Tally(records, _divided(hits, records), counts), Tally(cover, confidence, lifts=lifts)

    def _tally_numbers(self, table: Table, rows: Flags) -> tuple[Tally, Tally]:
        target, predicted = self._model.target, self.tree.nodes["mean"]
        actual = numbers(table.frame[target.name], target)
        rows = rows & np.isfinite(actual)
        # Measured from the root's mean, so that large values do not swamp their own spread.
        stops, offsets, guesses = self.stops[rows], actual[rows] - predicted[0], predicted - predicted[0]
        records = self._summed(stops)
        means = _divided(self._summed(stops, offsets), records)
        squares = _divided(self._summed(stops, offsets**2), records) - 2 * guesses * means + guesses**2
        errors = np.sqrt(np.maximum(squares, 0))
        nodes = Tally(records, errors, means=means + predicted[0])
        return nodes, Tally(records[self._leaves], errors[self._leaves])


class Cells:
    """The cell of the confusion matrix that each record of a table falls in."""

    def __init__(self, table: Table, evaluation: Evaluation, confusion: Confusion) -> None:
        def codes(field: Field) -> Longs:
            classes = field.model_copy(update={"values": confusion.classes})
            return category_codes(table.frame[field.name], classes).astype(np.int64)

        self._size = len(confusion.classes)
        actual, predicted = codes(evaluation.target), codes(evaluation.predicted)
        self._cells = np.where((actual < 0) | (predicted < 0), -1, actual * self._size + predicted)

    def rows_of(self, actual: int, predicted: int) -> Flags:
        return np.asarray(self._cells == actual * self._size + predicted)

    def matrix(self, rows: Flags) -> Longs:
        counts = np.bincount(self._cells[rows] + 1, minlength=self._size**2 + 1)
        return counts[1:].reshape(self._size, self._size)


def _divided(above: NDArray[np.number], below: NDArray[np.number]) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0))
