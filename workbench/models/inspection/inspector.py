"""Answers "Why this split?" for any node of a model, from the table that it learnt from."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from workbench.data.fields import Field, Level
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.induction.visiting import hear, records_at
from workbench.language import _
from workbench.models.edits import Spell, Split
from workbench.models.inspection.explainer import Explainer
from workbench.models.inspection.scene import Scene, Tally
from workbench.models.inspection.working import Curves, Rival, Step
from workbench.models.tree_model import TreeModel
from workbench.task import Task

Outcome = Literal["chosen", "by_hand", "moved", "stopped", "no_split", "pruned", "cut"]


class Entry(NamedTuple):
    """A row of the ranking."""

    field: int
    described: Field
    split: Split | None
    rival: Rival


class Detail(NamedTuple):
    steps: list[Step]
    curves: Curves | None


class Proposal(NamedTuple):
    """Where choosing a split by hand starts."""

    split: Split | None
    categories: Tally | None
    """The node's records by category, with a last row for missing values; None for a number."""
    ends: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Finding:
    explainer: Explainer
    outcome: Outcome
    reasons: list[str]
    ranking: list[Entry]
    """The best first, whether or not it won."""

    @property
    def scene(self) -> Scene:
        return self.explainer.scene

    def detail(self, field: int) -> Detail:
        """For the field's offer; if the tree was split on it by hand, for that split."""
        scene, explainer = self.scene, self.explainer
        split = explainer.split(field)
        if (
            self.outcome in ("by_hand", "moved")
            and scene.actual
            and scene.actual.field == explainer.name(field)
        ):
            is_real = np.count_nonzero(scene.by_branch(scene.actual).weights[:-1]) > 1
            split = scene.actual if is_real else split
        steps = (
            explainer.working(field, split) if split else [Step(_("No offer"), explainer.rival(field).remark)]
        )
        return Detail(steps, explainer.curves(field))

    def proposal(self, field: int) -> Proposal:
        """The field's offer; without one, a cut at its median."""
        scene, split, described = self.scene, self.explainer.split(field), self.scene.inputs[field]
        codes, levels = scene.codes(field), int(scene.dataset.fields["levels"][field])
        if described.is_categorical:
            return Proposal(split, scene.tally(codes, levels + 1))
        values = scene.dataset.values_of(field)[codes[codes < levels]]
        if not len(values):
            return Proposal(None, None)
        split = split or Split(
            field=described.name, thresholds=(float(np.quantile(values, 0.5, method="lower")),)
        )
        return Proposal(split, None, (float(values.min()), float(values.max())))

    def tried(self, field: int, split: Split) -> list[Step]:
        """The calculation for any split. Raises the reason if it cannot be made."""
        if not self.scene.growth.allows(split.branches, len(split.thresholds), split.missing is not None):
            raise WorkbenchError(_("This learner splits a number at one threshold only."))
        if np.count_nonzero(self.scene.by_branch(split).weights[:-1]) < 2:
            raise WorkbenchError(_("A split needs two branches that hold records."))
        return self.explainer.working(field, split)

    def pruning(self, task: Task) -> list[Step]:
        scene = self.scene
        if scene.tree.nodes["forced"][scene.node]:
            return [
                Step(_("Made by hand"), _("Pruning leaves a node alone once it has been edited by hand."))
            ]
        if not scene.hearing.may_split or not scene.choice:
            text = _("The grower makes no split of these records, so there is no branch to weigh.")
            return [Step(_("Nothing to prune"), text)]
        return self.explainer.pruning(task) or [Step(_("No pruning"), _("This learner does not prune."))]


class Inspector:
    def __init__(self, model: TreeModel, table: Table, trial: int, task: Task, spell: Spell = str) -> None:
        self._model, self._trial, self._spell = model, trial, spell
        self._lesson = model.lesson(table, task)
        self._growth = model.learner.growth(self._lesson, task, trial)
        self._memory: dict[Hashable, Any] = {}

    def inspect(self, node: int, task: Task) -> Finding:
        """Raises the reason if there is nothing to inspect."""
        tree, growth = self._model.trees[self._trial], self._growth
        records = records_at(growth, tree, node, task)
        if not len(records):
            raise WorkbenchError(
                _("No training record comes here, so this leaf predicts as the node above does.")
            )
        hearing = hear(growth, records, int(tree.depths[node]), task)
        task.check()
        scene = Scene(
            self._model, self._trial, node, self._lesson, growth, records, hearing, self._spell, self._memory
        )
        explainer = self._model.learner.explainer(scene)
        ranking = [
            Entry(field, described, explainer.split(field), explainer.rival(field))
            for field, described in enumerate(scene.inputs)
        ]
        ranking.sort(key=lambda entry: _rank(entry, scene.winner))
        outcome = _outcome(scene)
        return Finding(explainer, outcome, _reasons(explainer, outcome), ranking)


def _rank(entry: Entry, winner: int | None) -> tuple[object, ...]:
    merit = entry.rival.merit
    return (
        not entry.rival.figures,
        math.inf if math.isnan(merit) else -float(f"{merit:.9g}"),
        entry.field != winner,
    )


def _outcome(scene: Scene) -> Outcome:
    if scene.tree.nodes["forced"][scene.node]:
        return "by_hand" if scene.actual else "cut"
    if scene.actual:
        return "chosen" if scene.hearing.may_split and _is_tidied_choice(scene) else "moved"
    return "stopped" if not scene.hearing.may_split else "pruned" if scene.choice else "no_split"


def _is_tidied_choice(scene: Scene) -> bool:
    """Whether the tree's split is the chosen one, but for branches merged or dropped afterwards."""
    actual, choice = scene.actual, scene.choice
    if not actual or not choice or (actual.field, actual.thresholds) != (choice.field, choice.thresholds):
        return False
    branch_of = {value: branch for branch, group in enumerate(actual.groups) for value in group}
    return all(
        len({branch_of[value] for value in group if value in branch_of}) < 2 for group in choice.groups
    )


def _reasons(explainer: Explainer, outcome: Outcome) -> list[str]:
    scene = explainer.scene
    own = explainer.choice() if scene.hearing.may_split else [explainer.stop()]
    if outcome == "chosen":
        assert scene.actual and scene.choice
        filled = np.count_nonzero(scene.tree.nodes["weight"][scene.tree.children(scene.node)])
        is_merged = scene.actual.branches < scene.choice.branches and (
            filled < np.count_nonzero(scene.by_branch(scene.choice).weights[:-1])
        )
        return own + [_("Afterwards, branches that end in the same prediction were merged.")] * int(is_merged)
    if outcome in ("stopped", "no_split"):
        return own
    if outcome == "pruned" and _is_merged_leaf(scene):
        return [
            _("Several sibling leaves with the same prediction were merged into this one. Taken together:"),
            *own,
        ]
    if outcome == "pruned":
        return [_("The grower would split it, but pruning cut the branch back."), *own]
    if outcome == "moved":
        text = _(
            "This split was chosen lower down, on fewer records, and pruning raised it to here. "
            "On the records that are here now:"
        )
    elif outcome == "cut":
        text = _("The branch was cut by hand. Left to itself, the learner finds:")
    elif scene.actual == scene.choice:
        text = _("It was split by hand, with the split that the learner picks itself.")
    else:
        text = _("It was split by hand. Left to itself, the learner finds:")
    return [text, *own]


def _is_merged_leaf(scene: Scene) -> bool:
    """Whether it stands for several categories, under a learner that gave each a branch of its own."""
    condition, parent = scene.model.condition(scene.node, scene.trial), int(scene.tree.parents[scene.node])
    if not condition or condition.field.level is not Level.NOMINAL or scene.tree.nodes["forced"][parent]:
        return False
    return scene.growth.merges_leaves and len(condition.values) > 1
