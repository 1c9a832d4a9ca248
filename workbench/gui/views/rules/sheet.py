"""A model's rules as words and columns of figures, to sort and filter. Made in a thread."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from workbench.data.values import positions
from workbench.export.text import rule_lines
from workbench.gui import theme
from workbench.gui.views import wording
from workbench.gui.views.subject import Subject, node_title
from workbench.gui.views.tree.facts import Facts
from workbench.induction.tree import Floats, Longs
from workbench.language import _
from workbench.task import Task


@dataclass(frozen=True)
class Wanted:
    """Which rules to list, and in what order."""

    text: str = ""
    label: int | None = None
    least: tuple[float, ...] = ()
    """For the first columns of figures."""
    held_out: bool = False
    """Whether the limits and the order go by the held-out figures."""
    column: int = -1
    """0 is the prediction, and the figures follow; -1 keeps the model's order."""
    descending: bool = False


class RuleSheet:
    def __init__(self, subject: Subject, facts: Facts, task: Task) -> None:
        self.subject, self.facts, self.rules = subject, facts, subject.rules
        rules, target = self.rules, facts.target
        self.default = wording.prediction_text(subject.default, target)
        self.predictions = [wording.prediction_text(rule.prediction, target) for rule in rules]
        self.phrases = []
        for rule in rules:
            task.check()
            self.phrases.append(wording.phrases(map(wording.abridged, rule.conditions)) or [_("All records")])
        self._searchable = [
            "\n".join([prediction, *phrases]).casefold()
            for prediction, phrases in zip(self.predictions, self.phrases, strict=True)
        ]
        tally = subject.placement.rule_tally if subject.placement else None
        covers = [rule.cover for rule in rules]
        values = [rule.prediction for rule in rules]
        self.outcomes: Floats = np.array(
            positions(values, target.values) if target.is_categorical else values, float
        )
        """The class's position, or the predicted number."""
        if target.is_categorical:
            training = [covers, [rule.confidence for rule in rules], [rule.lift for rule in rules]]
        else:
            training = [covers, [facts.quality[rule.node] for rule in rules]]
        self.figures: list[Floats] = [np.array(training, float).T]
        """figures[0][rule, column] of the training records, and figures[1] of any that were held out."""
        if tally:
            columns = (tally.records, tally.quality, tally.lifts)
            self.figures.append(np.column_stack([column for column in columns if column is not None]))

    def color(self, index: int) -> QColor:
        outcome = float(self.outcomes[index])
        if self.facts.target.is_categorical:
            return theme.class_color(int(outcome))
        return theme.number_color(float(self.facts.scaled(outcome)))

    def title(self, index: int, with_node: bool = True) -> str:
        title = _("Rule {number}").format(number=self.subject.rule_numbers[index])
        node = self.rules[index].node
        if node is None or not with_node:
            return title
        return f"{title} · {node_title(int(self.facts.tree.numbers[node]))}"

    def figure_texts(self, index: int) -> list[list[str]]:
        """A line for the training records, and one for any that were held out."""
        return [self._texts(each[index]) for each in self.figures]

    def widest_texts(self) -> list[str]:
        return self._texts(np.nan_to_num(np.vstack(self.figures)).max(axis=0, initial=0))

    def _texts(self, figures: Floats) -> list[str]:
        if not self.facts.target.is_categorical:
            return [wording.count_text(figures[0]), wording.figure(figures[1])]
        return [wording.count_text(figures[0]), wording.percent(figures[1]), wording.decimal(figures[2])]

    def text(self, index: int) -> str:
        return "\n".join(rule_lines(self.facts.model, self.rules[index]))

    def listed(self, wanted: Wanted) -> Longs:
        figures = self.figures[-1 if wanted.held_out else 0]
        text = wording.searchable(wanted.text)
        kept = np.array([text in each for each in self._searchable], bool)
        if wanted.label is not None:
            kept &= self.outcomes == wanted.label
        for column, least in zip(figures.T, wanted.least, strict=False):
            if least:
                kept &= column >= least - 1e-9
        indexes = np.flatnonzero(kept)
        if wanted.column < 0:
            return indexes
        keys = figures[indexes, wanted.column - 1] if wanted.column else self.outcomes[indexes]
        return indexes[np.argsort(-keys if wanted.descending else keys, kind="stable")]
