"""What there is to say about each node of a tree. It has no widgets, so a large tree is read in a thread."""

import math
from html import escape

import numpy as np
from PySide6.QtGui import QColor

from workbench.data.values import label
from workbench.gui import theme
from workbench.gui.views import wording
from workbench.gui.views.subject import Subject, node_title
from workbench.induction.tree import EMPTY_WEIGHT, Flags, Floats, Longs, Tree
from workbench.language import _
from workbench.models.conditions import Condition
from workbench.models.tree_model import TreeModel
from workbench.task import Task

_LONGEST_WHOLE_LABEL = 30
_MOST_CLASSES_IN_TIP = 10
_MOST_CONDITIONS_IN_TIP = 12


class Facts:
    def __init__(self, subject: Subject, model: TreeModel, task: Task) -> None:
        self.subject, self.model, self.target = subject, model, model.target
        self.tree = tree = model.trees[subject.trial]
        self.tally = subject.placement.node_tally if subject.placement else None
        self.weights: Floats = tree.nodes["weight"]
        self.shares: Floats = self.weights / max(self.weights[0], EMPTY_WEIGHT)
        self.in_order: Longs = np.argsort(tree.numbers)
        """The nodes depth first."""
        self.branches, self.conditions, self.splits, self.predictions = [""], [_("All records")], [], []
        for node in range(len(tree)):
            task.check()
            if condition := model.condition(node, subject.trial):
                condition = wording.abridged(condition)
                self.branches.append(_branch_label(condition))
                self.conditions.append(wording.condition_text(condition))
            split = model.split_field(node, subject.trial)
            self.splits.append(split.name if split else "")
            self.predictions.append(
                wording.prediction_text(model.prediction(node, subject.trial), self.target)
            )
        self.by_hand: Flags = tree.nodes["forced"] > 0
        for node in np.flatnonzero(self.by_hand).tolist():
            self.splits[node] = f"✂ {_('cut')}" if tree.is_leaf[node] else f"✎ {self.splits[node]}"
        self._searchable = [
            f"{condition}\n{prediction if leaf else ''}".casefold()
            for condition, prediction, leaf in zip(
                self.conditions, self.predictions, tree.is_leaf, strict=True
            )
        ]
        self._searchable[0] = ""
        weights = np.where(self.weights > EMPTY_WEIGHT, self.weights, np.nan)
        means = tree.nodes["mean"]
        self.low, self.high = float(means.min()), float(means.max())
        self.quality: Floats = (
            tree.counts[np.arange(len(tree)), tree.nodes["label"]] / weights
            if self.target.is_categorical
            else np.sqrt(np.maximum(tree.nodes["risk"], 0) / weights)
        )
        """As in `Tally`, for the training records."""
        self.shades: Longs = (
            tree.nodes["label"]
            if self.target.is_categorical
            else np.rint(self.scaled(means) * 16).astype(int)
        )
        """Nodes of one shade have one colour."""

    def scaled(self, means: Floats | float) -> Floats:
        """From 0 at the lowest prediction to 1 at the highest."""
        return np.clip((means - self.low) / (self.high - self.low or 1), 0, 1)

    def color(self, node: int) -> QColor:
        shade = int(self.shades[node])
        return theme.class_color(shade) if self.target.is_categorical else theme.number_color(shade / 16)

    def fullest_child(self, node: int) -> int:
        """A leaf gives itself."""
        return max(self.tree.children(node), key=self.weights.__getitem__, default=node)

    def figures(self, node: int) -> list[tuple[str, str, str]]:
        """Whose they are, how many records, and how well predicted: training first, then any held out."""
        rows = [(_("train"), self.weights[node], self.quality[node])]
        if self.tally:
            rows.append((self.subject.held_out_name, self.tally.records[node], self.tally.quality[node]))
        return [
            (name, wording.count_text(count), self._quality_text(quality)) for name, count, quality in rows
        ]

    def _quality_text(self, quality: float) -> str:
        if self.target.is_categorical or math.isnan(quality):
            return wording.percent(quality, 0)
        return "±" + wording.figure(quality, 3)

    def find(self, text: str) -> Longs:
        """Depth first: the node of this `#number`, or those whose condition or class has the text."""
        wanted = wording.searchable(text)
        if wanted.startswith("#") and wanted[1:].isdecimal() and len(wanted) < 12:
            return self.in_order[int(wanted[1:]) : int(wanted[1:]) + 1]
        found = np.array([bool(wanted) and wanted in each for each in self._searchable])
        return np.asarray(self.in_order[found[self.in_order]])

    def path_text(self, node: int) -> list[str]:
        return wording.phrases(self.model.conditions(node, self.subject.trial))

    def tip(self, node: int) -> str:
        path = self.path_text(node)
        if len(path) > _MOST_CONDITIONS_IN_TIP:
            path = ["…", *path[-_MOST_CONDITIONS_IN_TIP:]]
        title = _("{node}: predicts {prediction}").format(
            node=node_title(int(self.tree.numbers[node])), prediction=self.predictions[node]
        )
        headings = ["", _("Training"), ""]
        if self.tally and self.subject.held_out:
            headings += [_(self.subject.held_out.value), ""]
        rows = [[f"<b>{escape(text)}</b>" for text in headings]]
        rows += self._class_rows(node) if self.target.is_categorical else self._number_rows(node)
        total = [escape(_("Records")), *_with_share(self.weights[node], self.weights[0])]
        rows.append(
            total + (_with_share(self.tally.records[node], self.tally.records[0]) if self.tally else [])
        )
        figures = ("".join(f"<td align=right>&nbsp;&nbsp;{cell}</td>" for cell in row[1:]) for row in rows)
        cells = "".join(
            f"<tr><td nowrap>{row[0]}</td>{rest}</tr>" for row, rest in zip(rows, figures, strict=True)
        )
        note = ""
        if self.weights[node] <= EMPTY_WEIGHT:
            note = _("No training record came here, so the node above decides.")
        elif self.weights[node] % 1 > 1e-6:
            note = _("Fractions come from weights, or from missing values shared among branches.")
        if self.by_hand[node]:
            note = " ".join([_("Cut by hand.") if self.tree.is_leaf[node] else _("Split by hand."), note])
        return (
            f"<qt><b>{escape(title)}</b>{''.join(f'<br>{escape(line[:600])}' for line in path)}"
            f"<table style='margin-top:6px'>{cells}</table>{escape(note)}</qt>"
        )

    def _class_rows(self, node: int) -> list[list[str]]:
        counts, tally = self.tree.counts[node], self.tally
        held = tally.counts[node] if tally and tally.counts is not None else np.zeros(len(counts))
        rows = []
        for position in np.lexsort((-held, -counts))[:_MOST_CLASSES_IN_TIP].tolist():
            if counts[position] or held[position]:
                chip = wording.chip(theme.class_color(position).name())
                row = [f"{chip} {escape(label(self.target.values[position]))}"]
                row += _with_share(counts[position], self.weights[node])
                rows.append(row + (_with_share(held[position], tally.records[node]) if tally else []))
        return rows

    def _number_rows(self, node: int) -> list[list[str]]:
        means = [escape(_("Mean")), escape(self.predictions[node]), ""]
        errors = [escape(_("RMSE")), wording.figure(self.quality[node]), ""]
        if self.tally and self.tally.means is not None:
            mean = self.tally.means[node]
            means.append(wording.NOTHING if math.isnan(mean) else wording.prediction_text(mean, self.target))
            errors.append(wording.figure(self.tally.quality[node]))
        return [means, errors]


def _branch_label(condition: Condition) -> str:
    """A set that the drawing may cut short says first how large it is."""
    text = wording.branch_text(condition)
    if len(condition.values) < 3 or len(text) <= _LONGEST_WHOLE_LABEL:
        return text
    return _("{count} values: {values}").format(count=len(condition.values), values=text)


def _with_share(count: float, total: float) -> list[str]:
    return [wording.count_text(count), escape(wording.percent(count / total if total else None))]


def in_sight(tree: Tree, unfolded: Flags) -> Flags:
    """The nodes that have no folded node above them."""
    folded = np.flatnonzero(~unfolded & ~tree.is_leaf)
    # Depth first, a subtree is a run of numbers: count the folded runs that cover each number.
    edges = np.bincount(tree.numbers[folded] + 1, minlength=len(tree) + 1)
    edges -= np.bincount(tree.numbers[folded] + tree.sizes[folded], minlength=len(tree) + 1)
    return np.asarray((np.cumsum(edges) == 0)[tree.numbers])


def above(tree: Tree, node: int) -> Flags:
    """The nodes on the way to this one, without it."""
    number = tree.numbers[node]
    return np.asarray((tree.numbers < number) & (tree.numbers + tree.sizes > number))


def within(tree: Tree, node: int) -> Flags:
    """This node and all beneath it."""
    offsets = tree.numbers - tree.numbers[node]
    return np.asarray((offsets >= 0) & (offsets < tree.sizes[node]))
