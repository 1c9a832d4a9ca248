"""Edits of a tree by hand, in field names and values, so that they can be replayed on other data."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
import pydantic

from workbench.data.fields import Field, Value
from workbench.data.values import label, positions
from workbench.errors import WorkbenchError
from workbench.induction.tree import NO_LIMIT, NODE, TEST, Tree
from workbench.language import N_, _
from workbench.models.conditions import Condition
from workbench.settings import Frozen

Spell = Callable[[Condition], str]
Action = Literal["cut", "split", "level", "rest", "unpruned"]

_ACTIONS: dict[Action, str] = {
    "cut": N_("Cut the branch at {place}"),
    "split": N_("Split {place} on {field}"),
    "level": N_("Grow one level at {place}"),
    "rest": N_("Grow the rest at {place}"),
    "unpruned": N_("Grow the rest, unpruned, at {place}"),
}
_MOST_CONDITIONS_NAMED = 4


class Split(Frozen):
    """A test of one field: rising thresholds, each with its own value on the low side, or groups."""

    field: str
    thresholds: tuple[float, ...] = ()
    groups: tuple[tuple[Value, ...], ...] = ()
    """A category in no group counts as missing."""
    missing: int | None = None
    """The branch for missing values, if the learner keeps one."""

    @pydantic.model_validator(mode="after")
    def _has_branches(self) -> Self:
        if bool(self.thresholds) == bool(self.groups) or self.branches < 2:
            raise ValueError(N_("a split needs either thresholds or two groups"))
        if any(low >= high for low, high in pairwise(self.thresholds)):
            raise ValueError(N_("thresholds must rise"))
        labels = [text for group in self.groups for text in {label(value) for value in group}]
        if len(set(labels)) < len(labels):
            raise ValueError(N_("a category stands in two groups"))
        if not 0 <= (self.missing or 0) < self.branches:
            raise ValueError(N_("missing values lead to no branch"))
        return self

    @classmethod
    def of(cls, tree: Tree, node: int, inputs: Sequence[Field]) -> "Split":
        test = tree.tests[tree.nodes["test"][node]]
        field, missing = inputs[test["field"]], int(test["missing"]) - 1 if test["missing"] else None
        if test["route"] < 0:
            return cls(field=field.name, thresholds=tuple(tree.thresholds(node).tolist()), missing=missing)
        groups: list[list[Value]] = [[] for _branch in range(tree.nodes["branches"][node])]
        for value, branch in zip(
            field.values, tree.routes[test["route"] :][: len(field.values)], strict=True
        ):
            if branch >= 0:
                groups[branch].append(value)
        return cls(field=field.name, groups=tuple(map(tuple, groups)), missing=missing)

    @property
    def branches(self) -> int:
        return len(self.groups) or len(self.thresholds) + 1

    def side(self, branch: int) -> object:
        """Equal for two splits that send the same records down these branches."""
        limits = (-NO_LIMIT, *self.thresholds, NO_LIMIT)
        held = frozenset(self.groups[branch]) if self.groups else limits[branch : branch + 2]
        return self.field, held, branch == self.missing

    def stump(self, inputs: Sequence[Field]) -> Tree:
        """A root with this test, and leaves that hold nothing."""
        index = next((index for index, field in enumerate(inputs) if field.name == self.field), None)
        if index is None:
            raise WorkbenchError(_("“{name}” is no longer an input").format(name=self.field))
        field = inputs[index]
        if field.is_categorical != bool(self.groups):
            raise WorkbenchError(
                _("“{name}” has changed between numbers and categories").format(name=self.field)
            )
        tests, routes = np.zeros(len(self.thresholds) or 1, TEST), np.full(len(field.values), -1, np.int32)
        tests["field"], tests["route"], tests["agreement"] = index, 0 if self.groups else -1, 1.0
        tests["threshold"] = self.thresholds or 0
        tests["missing"][0] = 0 if self.missing is None else self.missing + 1
        found = positions([value for group in self.groups for value in group], field.values)
        branches = np.repeat(np.arange(len(self.groups)), [len(group) for group in self.groups] or 0)
        routes[found[found >= 0]] = branches[found >= 0]
        nodes = np.zeros(1 + self.branches, NODE)
        nodes["branches"][0], nodes["child"][0], nodes["tests"][0] = self.branches, 1, len(tests)
        return Tree(nodes, np.zeros((len(nodes), 0)), tests, routes if self.groups else routes[:0])

    def conditions(self, inputs: Sequence[Field], branches: Sequence[int]) -> list[Condition]:
        from workbench.models.tree_model import TreeModel  # which refers back to its learner

        parts: dict[str, Any] = {"inputs": tuple(inputs), "trees": (self.stump(inputs),)}
        model = TreeModel.model_construct(**parts)
        return [condition for branch in branches if (condition := model.condition(1 + branch))]


class Turn(Frozen):
    """A step on the way to a node. The whole split is kept, so that it can be made again."""

    split: Split
    branch: int

    @pydantic.model_validator(mode="after")
    def _is_a_branch(self) -> Self:
        if not 0 <= self.branch < self.split.branches:
            raise ValueError(N_("a path takes a branch that its split lacks"))
        return self

    def child_of(self, tree: Tree, node: int, inputs: Sequence[Field]) -> int | None:
        """Where it leads, if the node has such a branch."""
        if tree.is_leaf[node]:
            return None
        split, wanted = Split.of(tree, node, inputs), self.split.side(self.branch)
        return next((child for at, child in enumerate(tree.children(node)) if split.side(at) == wanted), None)

    def text(self, inputs: Sequence[Field], spell: Spell) -> str:
        try:
            return spell(self.split.conditions(inputs, [self.branch])[0])
        except WorkbenchError:
            return f"{self.split.field} …"


Path = tuple[Turn, ...]


def path_to(tree: Tree, node: int, inputs: Sequence[Field]) -> Path:
    return tuple(
        Turn(split=Split.of(tree, parent, inputs), branch=child - tree.children(parent).start)
        for parent, child in pairwise(tree.path(node))
    )


def follow(path: Path, tree: Tree, inputs: Sequence[Field]) -> tuple[int, int]:
    """The last node that the tree has on the path, and how many turns lead there."""
    node = 0
    for taken, turn in enumerate(path):
        if (child := turn.child_of(tree, node, inputs)) is None:
            return node, taken
        node = child
    return node, len(path)


class Edit(Frozen):
    action: Action
    path: Path = ()
    split: Split | None = None

    @pydantic.model_validator(mode="after")
    def _split_if_needed(self) -> Self:
        if (self.action == "split") != (self.split is not None):
            raise ValueError(N_("a split belongs to the action “split”, and to no other"))
        return self

    def text(self, inputs: Sequence[Field], spell: Spell = str) -> str:
        named = [turn.text(inputs, spell) for turn in self.path[-_MOST_CONDITIONS_NAMED:]]
        place = " › ".join(["…"] * (len(self.path) > len(named)) + named)
        place = f"[{place}]" if named else _("the root")
        return _(_ACTIONS[self.action]).format(place=place, field=self.split.field if self.split else "")

    def after(self, earlier: Sequence["Edit"]) -> tuple["Edit", ...]:
        """The list with this edit at its end, and without those whose work it throws away."""
        if self.action in ("cut", "split"):
            mine = [turn.split.side(turn.branch) for turn in self.path]
            earlier = [
                edit
                for edit in earlier
                if [turn.split.side(turn.branch) for turn in edit.path[: len(mine)]] != mine
            ]
        return *earlier, self
