"""Error-based pruning with subtree raising, as in C4.5 and C5.0."""

from functools import partial
from threading import Lock

import numpy as np

from workbench.induction.dataset import RECORD, Data
from workbench.induction.division import apply_test, divide_records, plan_division
from workbench.induction.draft import (
    HALT,
    NODES_USED,
    PROGRESS,
    PROGRESS_UNIT,
    WORKSPACE_FULL,
    Draft,
    finished,
    halted,
    prunable,
    walk,
)
from workbench.induction.gain.method import C50, GainMethod
from workbench.induction.grower import Grower
from workbench.induction.growing import bundles
from workbench.induction.instructions import fetch_add
from workbench.induction.kernel import kernel
from workbench.induction.memory import copied, copy_into, filling, roomy
from workbench.induction.pruning.estimates import (
    ESTIMATE,
    GROWN_ERRORS,
    RECEIVED,
    Pessimism,
    branch_to_raise,
    kept_estimate,
    leaf_estimate,
    pessimism_of,
    raised_estimate,
)
from workbench.induction.subtree import ALL_STAGES, count_classes, grow_subtree
from workbench.induction.tree import Floats, Ints, Structs, Tree
from workbench.induction.workspace import Division, Workspace, Workspaces
from workbench.task import Task
from workbench.threads import Job

MARGIN = 0.1

KEPT, CUT, RAISED = 0, 1, 2
_DESCEND, _JUDGE = 0, 1


def prune_by_error(
    grower: Grower,
    method: GainMethod,
    tree: Tree,
    records: Structs,
    confidence: float,
    task: Task,
    raises: bool = True,
    regrows: bool = False,
) -> Tree:
    pessimism = pessimism_of(grower, method, confidence, raises)

    def root(draft: Draft, workspaces: Workspaces) -> list[Job]:
        pruner = _Pruner(grower, method, pessimism, draft, workspaces, regrows)
        return [partial(pruner.descend, 0, copied(records), [(0, len(records))], lambda: None)]

    return grower.edit(method, tree, records, root, task)


def collapse(method: GainMethod, draft: Draft) -> None:
    """Drop the splits that leave as many errors as there were."""
    used = int(draft.shared[NODES_USED])
    _collapse(draft.nodes, 0, 0, method.program == C50, np.empty(used, np.int32), filling(float, used, 3))


def collapsed(tree: Tree, method: GainMethod, levels: Ints) -> Tree:
    collapse(method, draft := prunable(tree))
    return finished(draft, levels)


@kernel
def verdict(as_leaf: float, as_tree: float, as_raised: float) -> int:
    """What becomes of a node with these estimates."""
    if as_leaf <= min(as_tree, as_raised) + MARGIN:
        return CUT
    return RAISED if as_raised <= as_tree + MARGIN else KEPT


@kernel
def is_worth_regrowing(raised_weight: float, weight: float) -> bool:
    return raised_weight < 0.95 * weight


class _Pruner:
    """Hands the subtrees under large nodes to threads, and judges each large node when they are done."""

    def __init__(
        self,
        grower: Grower,
        method: GainMethod,
        pessimism: Pessimism,
        draft: Draft,
        workspaces: Workspaces,
        regrows: bool,
    ) -> None:
        self._grower, self._method, self._pessimism = grower, method, pessimism
        self._draft, self._workspaces, self._regrows = draft, workspaces, regrows
        self._notes = roomy(float, len(draft.nodes), 3)
        self._job_size = 2 * grower.job_size  # pruning is less work than growing
        self._lock = Lock()

    def descend(self, node: int, records: Structs, parts: list[tuple[int, int]], then: Job) -> list[Job]:
        """Prune a bundle of siblings from `node` on, each with its start and size in `records`."""
        draft, data = self._draft, self._grower.dataset.data
        records = records[parts[0][0] : sum(parts[-1])]
        first, count = int(draft.nodes[node]["child"]), int(draft.nodes[node]["branches"])
        is_reached = not node or self._notes[node, RECEIVED] >= self._pessimism.least_branch
        if not count or not is_reached or len(records) <= self._job_size:
            return self._finish(node, records, parts, _DESCEND, then)
        with self._workspaces.borrowed() as work:
            total = _plan(self._pessimism, data, draft, work.division, self._notes, node, records)
            divided = filling(RECORD, total) if total > len(records) else records
            divide_records(work.division, records, count, divided)
            children = work.division.branches[:count][["start", "size"]].tolist()
        jobs = bundles(children, self._job_size)
        unfinished = len(jobs)

        def bundle_done() -> list[Job]:
            nonlocal unfinished
            with self._lock:
                unfinished -= 1
                return [] if unfinished else [partial(self._finish, node, records, parts, _JUDGE, then)]

        return [
            partial(self.descend, first + bundle.start, divided, children[bundle], bundle_done)
            for bundle in jobs
        ]

    def _finish(
        self, node: int, records: Structs, parts: list[tuple[int, int]], phase: int, then: Job
    ) -> list[Job]:
        with self._workspaces.borrowed() as work:
            work.frames[: len(parts)] = [
                (sibling, start - parts[0][0], size, len(records), phase, self._regrows)
                for sibling, (start, size) in enumerate(parts, node)
            ]
            copy_into(work.records, records)
            shared = (
                self._pessimism,
                self._grower.dataset.data,
                self._draft,
                work.division,
                work.search.totals,
            )
            waiting = len(parts)
            while waiting := _prune(*shared, work.pending, self._notes, work.frames, work.records, waiting):
                self._regrow(work, *work.frames[waiting - 1].tolist()[:4])
        return list(then() or ())

    def _regrow(self, work: Workspace, node: int, start: int, size: int, free: int) -> None:
        """Keep the node's test, and grow all beneath it again."""
        data, draft, records = self._grower.dataset.data, self._draft, work.records[free:]
        lists = self._workspaces.lists_of(work, size)
        copy_into(records, work.records[start : start + size])
        work.pending[0] = node, 0, size, 0
        self._grower.sort(work, work.pending[:1], records, lists)
        shared = work.search, work.division, work.pending
        grow_subtree(self._method, data, draft, *shared, 1, records[: lists.shape[1]], lists, ALL_STAGES)
        if not draft.shared[HALT]:
            _collapse(draft.nodes, node, 1, self._pessimism.is_c50, work.order, self._notes)


@kernel
def _plan(
    pessimism: Pessimism,
    data: Data,
    draft: Draft,
    division: Division,
    notes: Floats,
    node: int,
    records: Structs,
) -> int:
    """Refresh a node from the records that reach it, and plan their division."""
    held = draft.nodes[node]
    is_reached = not node or notes[node, RECEIVED] >= pessimism.least_branch
    count_classes(draft, node, records[: len(records) * is_reached])
    held["branches"] *= is_reached
    if not held["branches"]:
        return 0
    apply_test(data, draft.tests, held["test"], draft.routes, records, division.branch)
    total = plan_division(division, records, held["branches"], pessimism.plain, 0.0)
    for branch in range(held["branches"]):
        child = division.branches[branch]
        notes[held["child"] + branch, RECEIVED] = child["weight"]
    return total


@kernel
def _collapse(nodes: Structs, root: int, spared: int, is_c50: bool, order: Ints, notes: Floats) -> None:
    """The first `spared` nodes keep their splits in any case."""
    for index in range(walk(nodes, root, order) - 1, spared - 1, -1):
        node, errors = nodes[order[index]], 0.0
        for child in range(node["child"], node["child"] + node["branches"]):
            errors += notes[child, GROWN_ERRORS]
        is_useless = errors >= (0.999 * node["risk"] if is_c50 else node["risk"] - 0.001)
        if is_useless and not node["forced"]:
            node["branches"] = 0
        notes[order[index], GROWN_ERRORS] = errors if node["branches"] else node["risk"]


@kernel
def _prune(
    pessimism: Pessimism,
    data: Data,
    draft: Draft,
    division: Division,
    totals: Floats,
    pending: Structs,
    notes: Floats,
    frames: Structs,
    records: Structs,
    waiting: int,
) -> int:
    """Prune bottom-up from the waiting frames. Their records stay in place; beyond `free` all is scratch.

    Returns how many still wait, if the last of them must be grown anew first.
    """
    nodes, settled = draft.nodes, 0.0
    while waiting and not halted(draft.shared):
        frame = frames[waiting - 1]
        node, start, size, free = frame["node"], frame["start"], frame["size"], frame["free"]
        held, reaching = nodes[node], records[start : start + size]
        if frame["phase"] == _DESCEND:
            total = _plan(pessimism, data, draft, division, notes, node, reaching)
            if not held["branches"]:
                notes[node, ESTIMATE] = leaf_estimate(pessimism, draft.counts[node], held["weight"])
                waiting, settled = waiting - 1, settled + held["weight"] * frame["may_regrow"]
                continue
            if free + total > len(records) or waiting + held["branches"] > len(frames):
                draft.shared[HALT] = WORKSPACE_FULL
                break
            to = free if total > size else start
            divide_records(division, reaching, held["branches"], records[to:])
            frame["phase"] = _JUDGE
            for branch in range(held["branches"]):
                child, part = frames[waiting], division.branches[branch]
                child["node"], child["start"] = held["child"] + branch, to + part["start"]
                child["size"] = part["size"]
                child["free"] = max(free, to + total)
                child["phase"] = _DESCEND
                child["may_regrow"] = frame["may_regrow"]
                waiting += 1
            continue
        if free + size > len(records):
            draft.shared[HALT] = WORKSPACE_FULL
            break
        as_leaf = leaf_estimate(pessimism, draft.counts[node], held["weight"])
        as_tree = kept_estimate(pessimism, draft, notes, totals[0][: draft.counts.shape[1]], node)
        raised = branch_to_raise(pessimism, data.fields, nodes, draft.tests, node)
        as_raised = np.inf
        scratch = records[free:]
        if raised >= 0 and not held["forced"]:
            apply_test(data, draft.tests, held["test"], draft.routes, reaching, division.branch)
            sent = 0
            for position in range(size):
                scratch[sent] = reaching[position]
                sent += (division.branch[position] != raised - held["child"]) | (not pessimism.is_complete)
            as_raised = raised_estimate(
                pessimism,
                data,
                draft,
                division,
                pending,
                notes,
                totals,
                scratch,
                raised,
                sent,
                as_tree + MARGIN,
            )
        notes[node, ESTIMATE] = as_tree
        fate = KEPT if held["forced"] else verdict(as_leaf, as_tree, as_raised)
        if fate == CUT:
            held["branches"], notes[node, ESTIMATE] = 0, as_leaf
        elif fate == RAISED:
            regrows = frame["may_regrow"] and is_worth_regrowing(nodes[raised]["weight"], held["weight"])
            nodes[node] = nodes[raised]
            frame["phase"], frame["may_regrow"] = _DESCEND, False
            if regrows:
                break
            continue
        waiting -= 1
    fetch_add(draft.shared, PROGRESS, int(settled * PROGRESS_UNIT))
    return 0 if halted(draft.shared) else waiting
