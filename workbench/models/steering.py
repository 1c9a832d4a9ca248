"""Replaying a learner's edits on the tree that it grew by itself."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.induction import steering
from workbench.induction.dataset import Dataset
from workbench.induction.growth import Growth
from workbench.induction.tree import EMPTY_WEIGHT, Longs, Structs, Tree
from workbench.induction.visiting import records_at
from workbench.language import _
from workbench.models.edits import Edit, Split, follow
from workbench.models.tree_learner import Lesson, TreeLearner
from workbench.task import Task

_STATES_KEPT = 4


class _State(NamedTuple):
    """After some of the edits."""

    learnt: dict[str, Any]
    """What the learner made without them."""
    tree: Tree
    misfits: tuple[str, ...]

    @property
    def nbytes(self) -> int:
        return self.tree.nbytes


def steered(learner: TreeLearner, lesson: Lesson, task: Task) -> dict[str, Any]:
    """As `learner.learn`, with the edits made. One that no longer fits is skipped, and a note says why."""
    if not learner.is_steerable:
        learnt = learner.learn(lesson, task)
        note = _("The edits by hand were left out: they apply only to a single tree.")
        return learnt | {"notes": (*learnt.get("notes", ()), note), "misfits": (note,) * len(learner.edits)}
    edits, unedited = learner.edits, learner.without_node().model_copy(update={"edits": ()})
    keys, known = [(unedited, edits[:done]) for done in range(len(edits) + 1)], dict(lesson.steered)
    state: _State | None = next((known[key] for key in reversed(keys) if key in known), None)
    if state is None:
        learnt = learner.learn(lesson, task.part(0, 0.6))
        state = known[keys[0]] = _State(learnt, learnt["trees"][0], ())
    growth = learner.growth(lesson, task.part(0.6, 0.6))
    sequence = state.learnt.get("sequence")
    hand = _Hand(growth, lesson, sequence and sequence.price(state.learnt["trees"][0]))
    for done in range(len(state.misfits), len(edits)):
        part = task.part(0.6 + 0.4 * done / len(edits), 0.6 + 0.4 * (done + 1) / len(edits))
        try:
            tree, misfit = hand.edited(state.tree, edits[done], part), ""
        except WorkbenchError as error:
            tree, misfit = state.tree, str(error)
        state = known[keys[done + 1]] = _State(state.learnt, tree, (*state.misfits, misfit))
    lesson.steered.clear()
    lesson.steered.update({key: known[key] for key in (keys[0], *keys[-_STATES_KEPT:]) if key in known})
    text = _("Edit {number} was skipped, because {reason}: {edit}. It can be removed in the Inspector.")
    notes = [
        text.format(number=number, edit=edit.text(lesson.training.inputs), reason=misfit)
        for number, (edit, misfit) in enumerate(zip(edits, state.misfits, strict=True), 1)
        if misfit
    ]
    return state.learnt | {
        "trees": (state.tree,),
        "importance": growth.importance(state.tree),
        "notes": (*state.learnt.get("notes", ()), *notes),
        "misfits": state.misfits,
    }


def coded(stump: Tree, dataset: Dataset) -> Tree:
    """With each threshold's place among the training values."""
    tests = stump.tests.copy()
    if tests["route"][0] < 0:
        tests["cut"] = dataset.last_codes(tests["field"][0], tests["threshold"])
    return replace(stump, tests=tests)


def branches_of(stump: Tree, dataset: Dataset, records: Structs) -> Longs:
    """Each record's branch by its own value; one more than the last branch if that cannot place it."""
    stump = coded(stump, dataset)
    test, count = stump.tests[0], int(stump.nodes["branches"][0])
    codes, levels = dataset.codes[test["field"]].take(records["row"]), dataset.fields["levels"][test["field"]]
    by_code = stump.routes if test["route"] >= 0 else np.searchsorted(stump.tests["cut"], np.arange(levels))
    by_code = np.append(by_code, test["missing"] - 1)
    return np.asarray(np.where(by_code < 0, count, by_code)[codes], np.int64)


class _Hand(NamedTuple):
    growth: Growth
    lesson: Lesson
    price: float | None

    def edited(self, tree: Tree, edit: Edit, task: Task) -> Tree:
        """Raises the reason, as the end of a sentence, if the edit does not fit."""
        growth, (tree, node) = self.growth, self._reached(tree, edit, task.part(0, 0))
        if edit.action == "cut":
            return steering.cut(growth, tree, node)
        records = self._records(tree, node, task)
        if edit.split:
            return self._split(tree, node, records, edit.split, task)
        if edit.action == "rest":
            grown = steering.grow_and_prune(growth, tree, node, records, self.price, task)
        else:
            grown = steering.grow(growth, tree, node, records, edit.action == "level", task)
        if tree.is_leaf[node] and len(grown) == len(tree):
            raise WorkbenchError(_("the learner finds no split there"))
        return grown

    def _reached(self, tree: Tree, edit: Edit, task: Task) -> tuple[Tree, int]:
        """Where the learner no longer makes a split on the way to an edit, that is made by hand too."""
        inputs, before = self.lesson.training.inputs, -1
        node, taken = follow(edit.path, tree, inputs)
        while taken < len(edit.path):
            if taken <= before:
                message = _("the categories of “{name}” have changed")
                raise WorkbenchError(message.format(name=edit.path[taken].split.field))
            records, had_branches = self._records(tree, node, task), not tree.is_leaf[node]
            tree = self._split(tree, node, records, edit.path[taken].split, task)
            if had_branches:
                tree = steering.grow_and_prune(self.growth, tree, node, records, self.price, task)
            before, (node, taken) = taken, follow(edit.path, tree, inputs)
        return tree, node

    def _records(self, tree: Tree, node: int, task: Task) -> Structs:
        records = records_at(self.growth, tree, node, task)
        if not len(records):
            raise WorkbenchError(_("no training record comes there"))
        return records

    def _split(self, tree: Tree, node: int, records: Structs, split: Split, task: Task) -> Tree:
        growth, dataset = self.growth, self.lesson.dataset
        stump = split.stump(self.lesson.training.inputs)
        if not growth.allows(split.branches, len(split.thresholds), split.missing is not None):
            raise WorkbenchError(
                _("this learner cannot make such a split on “{name}”").format(name=split.field)
            )
        weights = np.bincount(branches_of(stump, dataset, records), records["weight"], split.branches + 1)
        if np.count_nonzero(weights[:-1] >= max(growth.method.least_branch, EMPTY_WEIGHT)) < 2:
            message = _("the split on “{name}” does not divide the training records there")
            raise WorkbenchError(message.format(name=split.field))
        return steering.split(growth, tree, node, records, coded(stump, dataset), task)
