"""What the views show, and what a pick in one of them means for the others. Runs in a thread."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from workbench.data.table import TESTING, VALIDATION, Table
from workbench.data.values import label
from workbench.evaluation.explanation import Explanation, explain
from workbench.evaluation.placement import Cells, Placement
from workbench.evaluation.provenance import saw_held_out
from workbench.evaluation.results import Analysis, Confusion, Evaluation, Records
from workbench.induction.tree import Flags, Longs
from workbench.language import _
from workbench.models.conditions import RuleList
from workbench.models.model import Model
from workbench.models.tree_model import TreeModel
from workbench.task import Task


@dataclass(frozen=True)
class NodePick:
    node: int


@dataclass(frozen=True)
class RulePick:
    index: int


@dataclass(frozen=True)
class CellPick:
    evaluation: int
    records: Records
    actual: int
    predicted: int


@dataclass(frozen=True)
class RecordPick:
    row: int
    """Its position in the subject's table."""


Pick = NodePick | RulePick | CellPick | RecordPick


@dataclass(frozen=True, eq=False)
class Focus:
    """A pick, worked out. What does not apply to it is None."""

    pick: Pick
    title: str
    rows: Longs | None = None
    """The positions of the picked records."""
    node: int | None = None
    """The one node that the pick stands for, or at which its record ends."""
    node_records: Longs | None = None
    """How many of the picked records reach each node, if the pick is not itself a branch."""
    rules: Flags | None = None
    rule_records: Longs | None = None
    cells: dict[tuple[int, Records], Longs] = field(default_factory=dict)
    """The picked records' own matrix, for each evaluation and part."""
    explanation: Explanation | None = None


class Subject:
    """One trial of a model, its scored table and its analysis; any of them may be absent."""

    def __init__(
        self, model: Model | None, table: Table | None, analysis: Analysis | None, trial: int, task: Task
    ) -> None:
        self.model, self.table, self.analysis, self.trial = model, table, analysis, trial
        self.tree_model = model if isinstance(model, TreeModel) else None
        listed = self.tree_model.rules(trial, task) if self.tree_model else RuleList((), "")
        self.rules, self.default = listed.rules, listed.default
        by_class = bool(model and model.target.is_categorical)
        groups = groupby(self.rules, lambda rule: by_class and label(rule.prediction))
        self.rule_numbers = [number for _class, group in groups for number, _rule in enumerate(group, 1)]
        """Within each class, as in the exported text."""
        self.held_out: Records | None = None
        self.placement: Placement | None = None
        self._cells: dict[int, Cells] = {}
        self._parts: dict[tuple[int, Records], Flags] = {}
        if table is None:
            return
        for index, evaluation in enumerate(analysis.evaluations if analysis else ()):
            for part in evaluation.parts:
                if part.rows is not None and isinstance(part.figures, Confusion):
                    self._parts[index, part.records] = part.rows
                    if index not in self._cells:
                        self._cells[index] = Cells(table, evaluation, part.figures)
        if self.tree_model:
            self.held_out, rows = _held_out(self.tree_model, table, self.evaluation)
            self.placement = Placement(self.tree_model, trial, self.rules, table, rows, task)

    @property
    def evaluation(self) -> Evaluation | None:
        """The model's own, among those of the analysis."""
        evaluations = self.analysis.evaluations if self.analysis else ()
        own = (
            each
            for each in reversed(evaluations)
            if self.model and _is_of(each, self.model) and each.parts[0].rows is not None
        )
        return next(own, None)

    @property
    def held_out_name(self) -> str:
        """A short word for the records whose figures stand beside the training ones."""
        if self.held_out is Records.VALIDATION:
            return _("valid.")
        return _("data") if self.held_out is Records.ALL else _("test")

    def focus(self, pick: Pick, task: Task) -> Focus:
        rows = self._rows(pick)
        model, placement = self.tree_model, self.placement
        node = pick.node if isinstance(pick, NodePick) else None
        if isinstance(pick, RulePick):
            node = self.rules[pick.index].node
        node_records = rules = rule_records = explanation = None
        if model and isinstance(pick, RecordPick) and self.table is not None:
            explanation = explain(model, self.trial, self.rules, self.table.frame, pick.row, task)
            rules = np.isin(np.arange(len(self.rules)), explanation.rules)
            if explanation.ends:
                tree = model.trees[self.trial]
                node = explanation.ends[0][0]
                ends = np.bincount([end for end, _share in explanation.ends], minlength=len(tree))
                node_records = np.minimum(tree.summed_up(ends), 1)
        elif model and node is not None and not model.is_rule_set:
            tree = model.trees[self.trial]
            below = tree.numbers[[rule.node or 0 for rule in self.rules]] - tree.numbers[node]
            rules = (below >= 0) & (below < tree.sizes[node])
        elif placement and rows is not None:
            node_records = placement.in_nodes(rows) if node is None else None
            rule_records = placement.in_rules(rows)
            rules = rule_records > 0
        task.check()
        if rows is None:
            return Focus(pick, self.title(pick), node=node, rules=rules)
        cells = {key: self._cells[key[0]].matrix(rows & part) for key, part in self._parts.items()}
        picked = np.flatnonzero(rows)
        return Focus(
            pick, self.title(pick), picked, node, node_records, rules, rule_records, cells, explanation
        )

    def _rows(self, pick: Pick) -> Flags | None:
        match pick:
            case NodePick(node) if self.placement:
                return self.placement.rows_of_node(node)
            case RulePick(index) if self.placement:
                return self.placement.rows_of_rule(index)
            case CellPick(evaluation, records, actual, predicted) if (evaluation, records) in self._parts:
                return self._cells[evaluation].rows_of(actual, predicted) & self._parts[evaluation, records]
            case RecordPick(row) if self.table is not None:
                return np.asarray(np.arange(len(self.table)) == row)
        return None

    def _rule_title(self, index: int) -> str:
        assert self.model, "only a model has rules"
        target = self.model.target
        value = label(self.rules[index].prediction) if target.is_categorical else target.name
        return _("Rule {number} for {value}").format(number=self.rule_numbers[index], value=value)

    def title(self, pick: Pick) -> str:
        match pick:
            case NodePick(node) if self.tree_model:
                return node_title(int(self.tree_model.trees[self.trial].numbers[node]))
            case RulePick(index):
                return self._rule_title(index)
            case CellPick(evaluation, records, actual, predicted) if self.analysis:
                parts = self.analysis.evaluations[evaluation].parts
                part = next(part for part in parts if part.records is records)
                assert isinstance(part.figures, Confusion)
                classes = part.figures.classes
                return _("{part}: {actual} predicted as {predicted}").format(
                    part=part.title, actual=label(classes[actual]), predicted=label(classes[predicted])
                )
            case RecordPick(row) if self.table is not None:
                return _("Record {number}").format(number=self.table.frame.index[row] + 1)
        return ""


def node_title(number: int) -> str:
    return _("Node {number}").format(number=number)


def _is_of(evaluation: Evaluation, model: Model) -> bool:
    scored = evaluation.predicted.scored
    return scored is not None and scored.model == model.name and evaluation.title.startswith(model.summary())


def _held_out(
    model: Model, table: Table, evaluation: Evaluation | None
) -> tuple[Records | None, Flags | None]:
    """The records that the model did not learn from, as far as is known."""
    parts: dict[Records, Flags | None] = {}
    if evaluation:
        parts = {part.records: part.rows for part in evaluation.parts}
    elif model.target.name in table.schema and not saw_held_out(model, table):
        named = {TESTING: Records.TESTING, VALIDATION: Records.VALIDATION}
        parts = {named[name]: rows for name, rows in table.partitions().items() if name in named}
    telling = (Records.TESTING, Records.VALIDATION, Records.ALL)
    return next(((records, parts[records]) for records in telling if records in parts), (None, None))
