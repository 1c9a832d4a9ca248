"""Error-based pruning with subtree raising, as in C4.5 and C5.0."""

from functools import partial
from statistics import NormalDist
from threading import Lock
from typing import NamedTuple

import numpy as np

from workbench.induction.dataset import CONTINUOUS, RECORD, Data
from workbench.induction.division import apply_test, divide_records, plan_division
from workbench.induction.draft import (
    HALT,
    PROGRESS,
    PROGRESS_UNIT,
    WORKSPACE_FULL,
    Draft,
    editable,
    finished,
    halted,
    roomy,
    walk,
)
from workbench.induction.gain.method import C50, GainMethod
from workbench.induction.grower import Grower, count_classes, grow_subtree
from workbench.induction.instructions import fetch_add
from workbench.induction.kernel import helper, kernel
from workbench.induction.lists import sort_lists
from workbench.induction.threads import Job
from workbench.induction.tree import Floats, Ints, Longs, Structs, Tree
from workbench.induction.workspace import Division, Search, Workspaces
from workbench.task import Task

# C5.0 reads its normal deviate off this table.
_CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.00)
_DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)
MARGIN = 0.1

_DESCEND, _JUDGE = 0, 1
# Columns of the notes kept for each node.
ESTIMATE, RECEIVED, _GROWN_ERRORS = 0, 1, 2


class Pessimism(NamedTuple):
    confidence: float
    deviate: float
    is_c50: bool
    plain: Floats
    is_reweighted: bool
    pool_below: float
    """Branches lighter than this are estimated together, as one leaf."""
    least_branch: float
    raises: bool
    is_complete: bool
    """No value is missing, so what a subtree already holds cannot move when more records join."""


def pessimism_of(grower: Grower, method: GainMethod, confidence: float, raises: bool) -> Pessimism:
    is_c50, confidence = method.program == C50, max(confidence, 1e-6)
    return Pessimism(
        confidence,
        float(np.interp(confidence, _CONFIDENCES, _DEVIATES))
        if is_c50
        else NormalDist().inv_cdf(1 - confidence),
        is_c50,
        method.plain,
        bool((method.plain != 1).any()),
        method.min_weight if is_c50 else 0.0,
        max(method.least_branch, 1e-300),
        raises,
        not grower.dataset.fields["gaps"][grower.dataset.usable].any(),
    )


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
        return [partial(pruner.descend, 0, records.copy(), lambda: None)]

    return grower.edit(method, tree, records, root, task)


def collapsed(tree: Tree, method: GainMethod, levels: Ints) -> Tree:
    """Without the splits that leave as many errors as there were."""
    draft = editable(tree)
    _collapse(
        draft.nodes, 0, 0, method.program == C50, np.empty(len(tree), np.int32), np.empty((len(tree), 3))
    )
    return finished(draft, levels)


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
        self._lock = Lock()

    def descend(self, node: int, records: Structs, then: Job) -> list[Job]:
        draft, data = self._draft, self._grower.dataset.data
        first, count = int(draft.nodes[node]["child"]), int(draft.nodes[node]["branches"])
        is_reached = not node or self._notes[node, RECEIVED] >= self._pessimism.least_branch
        if not count or not is_reached or self._grower.is_small(len(records)):
            return self._finish(node, records, _DESCEND, then)
        with self._workspaces.borrowed() as work:
            total = _plan(self._pessimism, data, draft, work.division, self._notes, node, records)
            divided = np.empty(total, RECORD) if total > len(records) else records
            divide_records(work.division, records, count, divided)
            parts = work.division.branches[:count][["start", "size"]].tolist()
        unfinished = count

        def child_done() -> list[Job]:
            nonlocal unfinished
            with self._lock:
                unfinished -= 1
                return [] if unfinished else [partial(self._finish, node, records, _JUDGE, then)]

        return [
            partial(self.descend, first + branch, divided[start : start + size], child_done)
            for branch, (start, size) in sorted(enumerate(parts), key=lambda part: -part[1][1])
        ]

    def _finish(self, node: int, records: Structs, phase: int, then: Job) -> list[Job]:
        with self._workspaces.borrowed() as work:
            capacity, list_count = self._workspaces.capacity(len(records)), self._workspaces.list_count
            work.frames[0] = (node, 0, len(records), len(records), phase, self._regrows)
            work.records[: len(records)].view(np.int64)[:] = records.view(np.int64)
            _prune(
                self._pessimism,
                self._method,
                self._grower.dataset.data,
                self._draft,
                work.search,
                work.division,
                work.pending,
                work.order,
                self._notes,
                work.frames,
                work.records,
                work.lists[: list_count * capacity].reshape(list_count, capacity),
            )
        return list(then() or ())


@helper
def extra_errors(pessimism: Pessimism, weight: float, errors: float) -> float:
    """How many more errors than it shows a leaf may have, at the chosen confidence."""
    if weight <= 0:
        return 0.0
    is_fraction = errors < 1e-6 or (weight > 1 and errors < 0.9999) if pessimism.is_c50 else errors < 1
    at, z = 1.0 if is_fraction else errors, pessimism.deviate
    if at + 0.5 >= weight:
        extra = 0.67 * (weight - at) if pessimism.is_c50 else max(weight - at, 0.0)
    else:
        shifted = at + 0.5
        spread = z * np.sqrt(shifted * (1 - shifted / weight) + z * z / 4)
        extra = weight * (shifted + z * z / 2 + spread) / (weight + z * z) - at
    if not is_fraction:
        return float(extra)
    without_errors = weight * (1 - pessimism.confidence ** (1 / weight))
    return float(without_errors + errors * (extra - without_errors))


@helper
def leaf_estimate(pessimism: Pessimism, counts: Floats, weight: float) -> float:
    best = 0
    for label in range(len(counts)):
        if counts[label] > counts[best]:
            best = label
    errors, plain = weight - counts[best], pessimism.plain
    if not pessimism.is_reweighted:
        return float(errors + extra_errors(pessimism, weight, errors))
    plain_weight = counts[0] * plain[0] + counts[1] * plain[1]
    return float(
        errors + extra_errors(pessimism, plain_weight, counts[1 - best] * plain[1 - best]) / plain[1 - best]
    )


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


@helper
def raised_estimate(
    pessimism: Pessimism,
    data: Data,
    draft: Draft,
    division: Division,
    pending: Structs,
    notes: Floats,
    totals: Floats,
    records: Structs,
    root: int,
    size: int,
    limit: float,
) -> float:
    """The estimate of a subtree that is given the first `size` records; it may stop once over `limit`.

    Where no value is missing, these are only the records that it did not have before.
    """
    classes, kept = draft.counts.shape[1], 1.0 * pessimism.is_complete
    counts, pool = totals[0][:classes], totals[1][:classes]
    pending[0]["node"], pending[0]["start"], pending[0]["size"] = root, 0, size
    waiting, estimate = 1, 0.0
    while waiting and estimate <= limit:
        waiting -= 1
        node, start = draft.nodes[pending[waiting]["node"]], pending[waiting]["start"]
        arriving = records[start : start + pending[waiting]["size"]]
        apply_test(data, draft.tests, node["test"], draft.routes, arriving, division.branch)
        if start + plan_division(division, arriving, node["branches"], pessimism.plain, 0.0) > len(records):
            draft.shared[HALT] = WORKSPACE_FULL
            break
        divide_records(division, arriving, node["branches"], records[start:])
        pooled = 0.0
        for label in range(classes):
            pool[label] = 0.0
        for branch in range(node["branches"]):
            child, part = node["child"] + branch, division.branches[branch]
            received, first = part["weight"] + kept * draft.nodes[child]["weight"], start + part["start"]
            is_pooled = received < pessimism.pool_below
            if received < pessimism.least_branch:
                continue
            if not is_pooled and not part["size"]:
                estimate += notes[child, ESTIMATE]
            elif not is_pooled and draft.nodes[child]["branches"]:
                pending[waiting]["node"], pending[waiting]["start"] = child, first
                pending[waiting]["size"] = part["size"]
                waiting += 1
            else:
                for label in range(classes):
                    counts[label] = kept * draft.counts[child, label]
                for position in range(first, first + part["size"]):
                    counts[records[position]["label"]] += records[position]["weight"]
                weight = 0.0
                for label in range(classes):
                    weight += counts[label]
                    pool[label] += counts[label] * is_pooled
                pooled += received * is_pooled
                estimate += 0.0 if is_pooled else leaf_estimate(pessimism, counts, weight)
        estimate += leaf_estimate(pessimism, pool, pooled) if pooled else 0.0
    return estimate


@helper
def kept_estimate(pessimism: Pessimism, draft: Draft, notes: Floats, pool: Floats, node: int) -> float:
    estimate, pooled, first = 0.0, 0.0, draft.nodes[node]["child"]
    for label in range(len(pool)):
        pool[label] = 0.0
    for child in range(first, first + draft.nodes[node]["branches"]):
        if notes[child, RECEIVED] < pessimism.least_branch:
            continue
        if notes[child, RECEIVED] >= pessimism.pool_below:
            estimate += notes[child, ESTIMATE]
        else:
            pooled += notes[child, RECEIVED]
            for label in range(len(pool)):
                pool[label] += draft.counts[child, label]
    return estimate + (leaf_estimate(pessimism, pool, pooled) if pooled else 0.0)


@helper
def branch_to_raise(pessimism: Pessimism, fields: Structs, nodes: Structs, tests: Structs, node: int) -> int:
    """The child whose subtree might take the node's place, or -1."""
    held, best = nodes[node], -1
    field = tests[held["test"]]["field"]
    for child in range(held["child"], held["child"] + held["branches"] * pessimism.raises):
        weight = nodes[child]["weight"]
        if not pessimism.is_c50:
            best = child if best < 0 or weight > nodes[best]["weight"] - 1e-6 else best
        elif nodes[child]["branches"] and weight >= 0.1 * held["weight"]:
            repeats = fields[field]["kind"] == CONTINUOUS and tests[nodes[child]["test"]]["field"] == field
            best = child if not repeats and (best < 0 or weight > nodes[best]["weight"]) else best
    return best if best >= 0 and nodes[best]["branches"] else -1


@kernel
def _collapse(nodes: Structs, root: int, spared: int, is_c50: bool, order: Ints, notes: Floats) -> None:
    """The first `spared` nodes keep their splits in any case."""
    for index in range(walk(nodes, root, order) - 1, spared - 1, -1):
        node, errors = nodes[order[index]], 0.0
        for child in range(node["child"], node["child"] + node["branches"]):
            errors += notes[child, _GROWN_ERRORS]
        is_useless = errors >= (0.999 * node["risk"] if is_c50 else node["risk"] - 0.001)
        if is_useless and not node["forced"]:
            node["branches"] = 0
        notes[order[index], _GROWN_ERRORS] = errors if node["branches"] else node["risk"]


@kernel
def _prune(
    pessimism: Pessimism,
    method: GainMethod,
    data: Data,
    draft: Draft,
    search: Search,
    division: Division,
    pending: Structs,
    order: Ints,
    notes: Floats,
    frames: Structs,
    records: Structs,
    lists: Longs,
) -> None:
    """Prune bottom-up from `frames[0]`. A frame's records stay in place; beyond `free` all is scratch."""
    nodes, waiting, settled = draft.nodes, 1, 0.0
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
                return
            to = free if total > size else start
            divide_records(division, reaching, held["branches"], records[to:])
            frame["phase"] = _JUDGE
            for branch in range(held["branches"]):
                child, part = frames[waiting], division.branches[branch]
                child["node"], child["start"] = held["child"] + branch, to + part["start"]
                child["size"] = part["size"]
                child["free"], child["phase"], child["may_regrow"] = (
                    max(free, to + total),
                    _DESCEND,
                    frame["may_regrow"],
                )
                waiting += 1
            continue
        if free + size > len(records):
            draft.shared[HALT] = WORKSPACE_FULL
            return
        as_leaf = leaf_estimate(pessimism, draft.counts[node], held["weight"])
        as_tree = kept_estimate(pessimism, draft, notes, search.totals[0][: draft.counts.shape[1]], node)
        raised, as_raised, scratch = (
            branch_to_raise(pessimism, data.fields, nodes, draft.tests, node),
            np.inf,
            records[free:],
        )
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
                search.totals,
                scratch,
                raised,
                sent,
                as_tree + MARGIN,
            )
        notes[node, ESTIMATE] = as_tree
        if as_leaf <= min(as_tree, as_raised) + MARGIN and not held["forced"]:
            held["branches"], notes[node, ESTIMATE] = 0, as_leaf
        elif as_raised <= as_tree + MARGIN:
            regrows = frame["may_regrow"] and nodes[raised]["weight"] < 0.95 * held["weight"]
            nodes[node] = nodes[raised]
            frame["phase"], frame["may_regrow"] = _DESCEND, False
            if regrows:
                for position in range(size):
                    scratch[position] = reaching[position]
                sort_lists(
                    data.fields,
                    data.codes,
                    reaching,
                    lists,
                    0,
                    len(data.fields),
                    division.spare_list,
                    search.marks,
                )
                pending[0]["node"], pending[0]["start"], pending[0]["size"], pending[0]["depth"] = (
                    node,
                    0,
                    size,
                    0,
                )
                if size > lists.shape[1]:
                    draft.shared[HALT] = WORKSPACE_FULL
                grow_subtree(
                    method, data, draft, search, division, pending, scratch[: lists.shape[1]], lists, False
                )
                if not halted(draft.shared):
                    _collapse(nodes, node, 1, pessimism.is_c50, order, notes)
            continue
        waiting -= 1
    fetch_add(draft.shared, PROGRESS, int(settled * PROGRESS_UNIT))
