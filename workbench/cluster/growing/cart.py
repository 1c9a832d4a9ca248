"""C&RT on a cluster: the tree and the trees of its folds grow side by side, in the same passes."""

from collections.abc import Generator, Sequence
from functools import partial

import numpy as np

from workbench.cluster.growing import kernels
from workbench.cluster.growing.cells import Cells
from workbench.cluster.growing.counting import RECORDS, UNPLACED, Answer, Question
from workbench.cluster.growing.course import Course, course_of
from workbench.cluster.growing.shards import NO_FOLD, Fork, Shard
from workbench.cluster.growing.subtrees import finished_subtrees
from workbench.cluster.growing.top import NO_LISTS, NO_RECORDS, Asking, Bud, Top, class_records
from workbench.cluster.table import LargeTable
from workbench.induction.cart.method import GINI, CartMethod
from workbench.induction.dataset import CONTINUOUS
from workbench.induction.draft import ROUTES_USED, Draft
from workbench.induction.grower import Grower, describe_node
from workbench.induction.pruning.complexity import Subtrees
from workbench.induction.pruning.held_out import losses_on
from workbench.induction.tree import STAY, Flags, Floats, Structs, Tree
from workbench.models.cart import CART
from workbench.models.tree_model import TreeModel
from workbench.task import Task

_MARGIN = 1 + 1e-9


def learn(learner: CART, table: LargeTable, task: Task) -> tuple[TreeModel, Course]:
    holds_out = learner.validation == "held_out"
    shares = [1 - learner.held_out_share, learner.held_out_share] if holds_out else [1.0] * learner.folds
    prunes = learner.pruning != "none"
    course = course_of(table, learner, (shares, learner.seed) if prunes else None, task.part(0, 0.15))
    method = learner.method(course, course.training.weights)[0]
    method = method._replace(has_unit_masses=bool((method.masses == 1).all()))
    top = Top(course, _Splitter(), course.dataset.usable)
    survey, root = course.survey, top.draft(0)
    _describe(
        method, root, Answer(survey.moments, survey.by_class.astype(float), np.empty(0), np.empty(0)), 0
    )
    price, kept = learner.cp * float(root.nodes["risk"][0]), 1 - survey.by_fold / course.records
    folds = [fold for fold in range(len(kept)) if 0 < kept[fold] < 1 and (fold or not holds_out)]

    def planted(fold: int, spares_surrogates: bool) -> Bud:
        least = price * (kept[fold] if fold >= 0 else 1)
        return top.plant(method._replace(least_risk=float(least), spares_surrogates=spares_surrogates), fold)

    roots = [] if holds_out and folds else [planted(NO_FOLD, False)]
    roots += [planted(fold, not holds_out) for fold in folds]
    top.grow(method.max_depth, task.part(0.15, 0.75))
    for bud, subtree in finished_subtrees(top, _finish, task.part(0.75, 0.95)):
        bud.grown = subtree
    trees = [top.tree(root) for root in roots]
    subtrees = Subtrees.of(trees[0], roots[0].method.least_risk)
    if folds and (holds_out or len(subtrees.prices) > 1):
        rivals = trees[-len(folds) :]
        work = partial(_held_out_losses, rivals, folds, method.losses)
        losses = course.cluster.summed(work, _added, course.shards, task.part(0.95, 1))
        if holds_out:
            subtrees = subtrees.judged_by(losses[0], float(survey.by_fold[folds[0]]))
        else:
            errors, squares = np.sum(list(map(subtrees.fold_errors, rivals, kept[folds], losses)), axis=0)
            subtrees = subtrees.with_errors(errors, squares, course.records)
    course.keep(subtrees)
    return learner.model_of(course.training, learner.learn(course, task)), course


def _finish(grower: Grower, method: CartMethod, records: Structs, depth: int) -> Tree:
    return grower.grow(method._replace(targets=grower.dataset.targets), records, Task(), depth)


def _held_out_losses(
    trees: Sequence[Tree], folds: Sequence[int], losses: Floats, shard: Shard
) -> list[Floats]:
    held_out = (np.flatnonzero(shard.folds == fold) for fold in folds)
    return [
        losses_on(tree, shard.inputs(rows), shard.outcomes[rows], np.ones(len(rows)), losses, Task())
        for tree, rows in zip(trees, held_out, strict=True)
    ]


def _added(parts: Sequence[list[Floats]]) -> list[Floats]:
    return [np.sum(each, axis=0) for each in zip(*parts, strict=True)]


def _describe(method: CartMethod, draft: Draft, answer: Answer, depth: int) -> bool:
    node, (records, mean, squares) = draft.nodes[0], answer.moments
    if len(method.targets):
        node["weight"], node["mean"], node["risk"] = records, mean, squares
    else:
        describe_node(method, draft, 0, class_records(answer.totals), depth)
    node["records"] = records
    return bool(records >= method.min_parent and node["risk"] > method.least_risk)


class _Splitter:
    def levels_left(self, bud: Bud) -> float:
        return float(bud.method.max_depth - bud.depth if bud.records >= bud.method.min_parent else 0)

    def ask(self, top: Top, bud: Bud) -> Asking:
        method: CartMethod = bud.method
        bud.grown = draft = top.draft(method.tests_per_node)
        starts = top.starts if self.levels_left(bud) else None
        question = Question(top.classes or 2, None if top.classes else bud.centre, starts=starts)
        answer: Answer = yield question
        if not _describe(method, draft, answer, bud.depth) or starts is None:
            return
        cells, records = (
            Cells.coarse(top.fields, starts, answer.cells),
            class_records(answer.totals[: top.classes]),
        )
        while True:
            sums, counts = _sums(method, cells), cells.amounts if top.classes else cells.table[:, [RECORDS]]
            search = cells.search(sums.shape[1] + 1, sums[:, :-1], counts, counts)
            kernels.offer(
                method._replace(has_unit_masses=False), cells.data, draft, search, records, NO_LISTS
            )
            best = float(search.offers["gain"][search.offers["branches"] > 0].max(initial=method.least_score))
            if not (live := _could_reach(method, cells, sums, best / _MARGIN)).any():
                break
            cells = yield from top.refined(cells, live, question)
        kernels.choose(method, cells.facing(search.offers), draft, search)
        if draft.nodes["branches"][0]:
            yield from _place(top, bud, draft, cells, sums, search.offers)


def _sums(method: CartMethod, cells: Cells) -> Floats:
    """For each cell, the mass of each class or the summed deviation, and then its whole mass."""
    amounts = cells.amounts
    if len(method.targets):
        return np.column_stack([amounts[:, 1] - amounts[:, 0], cells.table[:, RECORDS]])
    return np.column_stack([amounts * method.masses, amounts @ method.masses])


def _could_reach(method: CartMethod, cells: Cells, sums: Floats, score: float) -> Flags:
    """The cells inside which a cut might score so much.

    The root of the imbalance obeys the triangle inequality, so each record that changes sides moves it by a
    known amount at most; and the product of the sides is least at one end of the cell.
    """
    live, columns, least = np.zeros(len(sums), bool), sums.shape[1] - 1, method.min_child
    measure = method.measure if columns > 2 else GINI
    for _field, own in cells.open_fields():
        lows = np.concatenate([np.zeros((1, columns + 1)), np.cumsum(sums[own], axis=0)])
        known, counts = lows[-1], np.append(0, np.cumsum(cells.table[own, RECORDS]))
        if not known[-1]:
            continue
        roots = np.empty(len(lows))
        kernels.root_imbalances(measure, lows, known, columns, roots)
        if len(method.targets):
            lightest, travel = 1.0, cells.amounts[own].sum(axis=1) + sums[own, 1] * abs(known[0] / known[1])
        else:
            steps = np.empty(columns)
            kernels.root_imbalances(
                measure, np.column_stack([np.eye(columns), np.ones(columns)]), known, columns, steps
            )
            lightest, travel = method.masses[cells.amounts[own].any(axis=0)].min(), sums[own, :-1] @ steps
        first = np.maximum(lows[:-1, -1], least * lightest)
        last = np.minimum(lows[1:, -1], known[-1] - least * lightest)
        sides = np.minimum(first * (known[-1] - first), last * (known[-1] - last))
        admits = (counts[1:] > least) & (counts[:-1] < counts[-1] - least)
        live[own] = admits & (((roots[:-1] + roots[1:] + travel) / 2) ** 2 * known[-1] > score * sides)
    return live & cells.is_open


def _place(top: Top, bud: Bud, draft: Draft, cells: Cells, sums: Floats, offers: Structs) -> Asking:
    """Find the surrogates and the heavier side, and hand the node's records on."""
    method, node, index = bud.method, draft.nodes[0], int(draft.tests["field"][0])
    own, field, route = cells.of(index), top.fields[index], draft.tests["route"][0]
    levels = np.arange(own.stop - own.start)
    branch = levels > offers["cut"][index] if route < 0 else draft.routes[route + levels]
    counts = [float(cells.table[own, RECORDS][branch == side].sum()) for side in (0, 1)]
    low, high = (sums[own][branch == side].sum(axis=0) for side in (0, 1))
    positions = np.arange(top.classes) if top.classes else np.ones(1)
    right = int(low[:-1] @ positions * high[-1] < high[:-1] @ positions * low[-1])
    heavier = STAY if counts[0] == counts[1] else int(counts[0] < counts[1])
    node["fallback"], unplaced = right if heavier == STAY else heavier, node["records"] - sum(counts)
    can_miss = field["gaps"] or (field["kind"] != CONTINUOUS and field["levels"] > 2)
    centres = [0.0 if top.classes else bud.centre + side[0] / side[1] for side in (low, high)]

    def hand_on() -> None:
        fork = partial(Fork, draft.tests[: node["tests"]].copy(), draft.routes.copy(), heavier)
        top.branch(bud, fork, [int(count + unplaced) for count in counts], centres)

    del cells, sums
    if not unplaced:  # the children need not wait for the surrogates
        hand_on()
    if method.surrogates and (can_miss or not method.spares_surrogates):
        yield from _surrogates(top, method, draft, (counts[0], counts[1]), right)
    if unplaced:
        hand_on()


def _surrogates(
    top: Top, method: CartMethod, draft: Draft, sides: tuple[float, float], right: int
) -> Generator[Question, Answer, None]:
    index, routes_used = draft.tests["field"][0], draft.shared[ROUTES_USED]
    split = Fork(draft.tests[:1].copy(), draft.routes.copy(), UNPLACED)
    starts = np.append(0, np.cumsum(np.diff(top.starts) * (np.arange(len(top.fields)) != index)))
    question, method = Question(3, split=split, starts=starts), method._replace(has_unit_masses=True)
    cells = Cells.coarse(top.fields, starts, (yield question).cells)
    while True:
        search = cells.search(3, cells.amounts)
        rest = draft, search, np.empty(0, np.int32), NO_RECORDS, NO_LISTS, sides, right
        kernels.imitate(method, cells.data, *rest)
        draft.shared[ROUTES_USED] = routes_used
        agreements, kept = search.offers["gain"], draft.tests["field"][1 : draft.nodes["tests"][0]]
        needed = agreements[kept[-1]] if len(kept) == method.surrogates else max(sides) + 1
        live = np.zeros(len(cells.owners), bool)
        for field, own in cells.open_fields():
            first, second = cells.amounts[own, 0], cells.amounts[own, 1]
            lead = np.cumsum(first - second) - (first - second)
            most = np.maximum(second.sum() + lead + first, first.sum() - lead + second)
            live[own] = (most >= max(needed, agreements[field])) & (first + second > 0) & cells.is_open[own]
        if not live.any():
            break
        cells = yield from top.refined(cells, live, question)
    kernels.imitate(method, cells.facing(search.offers), *rest)
