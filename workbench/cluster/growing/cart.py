"""C&RT on a cluster: the tree and the trees of its folds grow side by side, in the same passes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from workbench.cluster.growing import bounds, kernels
from workbench.cluster.growing.cells import Cells
from workbench.cluster.growing.counting import RECORDS, UNPLACED, Answer, Moments, Question
from workbench.cluster.growing.course import Course, course_of
from workbench.cluster.growing.grafting import grafted, root_tests
from workbench.cluster.growing.paths import Fork
from workbench.cluster.growing.shards import NO_FOLD, Shard
from workbench.cluster.growing.subtrees import Handover
from workbench.cluster.growing.top import NO_LISTS, NO_RECORDS, Asking, Bud, Children, Top, class_records
from workbench.cluster.table import LargeTable
from workbench.induction.cart.method import CartMethod
from workbench.induction.dataset import CONTINUOUS
from workbench.induction.draft import ROUTES_USED, Draft
from workbench.induction.grower import Grower
from workbench.induction.pruning.complexity import Subtrees
from workbench.induction.pruning.held_out import losses_on
from workbench.induction.subtree import describe_node
from workbench.induction.tree import STAY, Floats, Structs, Tree
from workbench.models.cart import CART
from workbench.models.tree_model import TreeModel
from workbench.task import Task

_MARGIN = 1 + 1e-9
_FEW_LEVELS, _FEW_RECORDS = 4, 2000


def learn(learner: CART, table: LargeTable, task: Task) -> tuple[TreeModel, Course]:
    holds_out = learner.validation == "held_out"
    shares = [1 - learner.held_out_share, learner.held_out_share] if holds_out else [1.0] * learner.folds
    prunes = learner.pruning != "none"
    course = course_of(table, learner, (shares, learner.seed) if prunes else None, task.part(0, 0.15))
    method = learner.method(course, course.training.weights)[0]
    method = method._replace(has_unit_masses=bool((method.masses == 1).all()))
    top = Top(course, course.dataset.usable)
    survey, root = course.survey, top.draft(0)
    _describe(method, root, survey.moments, survey.by_class.astype(float), 0)
    price, kept = learner.cp * float(root.nodes["risk"][0]), 1 - survey.by_fold / course.records
    folds = [fold for fold in range(len(kept)) if 0 < kept[fold] < 1 and (fold or not holds_out)]

    def plant(fold: int, spares_surrogates: bool) -> float:
        least = float(price * (kept[fold] if fold >= 0 else 1))
        top.plant(
            fold, partial(_grown, top, method._replace(least_risk=least, spares_surrogates=spares_surrogates))
        )
        return least

    prices = [] if holds_out and folds else [plant(NO_FOLD, False)]
    prices += [plant(fold, not holds_out) for fold in folds]
    trees = top.run(method.max_depth, task.part(0.15, 0.95))
    subtrees = Subtrees.of(trees[0], prices[0])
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


def _grown_here(method: CartMethod, depth: int, grower: Grower, records: Structs) -> Tree:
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


def _describe(method: CartMethod, draft: Draft, moments: Moments, totals: Floats, depth: int) -> bool:
    node, (records, mean, squares) = draft.nodes[0], moments
    if len(method.targets):
        node["weight"], node["mean"], node["risk"] = records, mean, squares
    else:
        describe_node(method, draft, 0, class_records(totals), depth)
    node["records"] = records
    return bool(records >= method.min_parent and node["risk"] > method.least_risk)


def _grown(top: Top, method: CartMethod, bud: Bud) -> Asking[Tree]:
    levels_left = method.max_depth - bud.depth if bud.records >= method.min_parent else 0
    # Moving and sorting many records costs more than counting them for a few more levels.
    most = top.fitting if levels_left > _FEW_LEVELS else min(top.fitting, _FEW_RECORDS)
    if levels_left and bud.records <= most:
        tree: Tree = yield Handover(bud.records, partial(_grown_here, method, bud.depth))
        return tree
    draft = top.draft(method.tests_per_node)
    yield from _split(top, method, bud, draft, levels_left > 0)
    return grafted(draft, (yield Children()), top.fields["levels"])


def _split(top: Top, method: CartMethod, bud: Bud, draft: Draft, may_split: bool) -> Asking[None]:
    """Describe the node, and branch it if it has a split."""
    question = Question(top.classes or 2, None if top.classes else bud.centre, counts_blocks=may_split)
    answer: Answer = yield question
    if not _describe(method, draft, answer.moments, answer.totals, bud.depth) or not may_split:
        return
    cells = Cells.coarse(top.course, top.usable, answer)
    records = class_records(answer.totals[: top.classes])
    while True:
        sums, counts = _sums(method, cells), cells.amounts if top.classes else cells.table[:, [RECORDS]]
        search = cells.search_by_rows(sums.shape[1] + 1, sums[:, :-1], counts, counts)
        kernels.offer(method._replace(has_unit_masses=False), cells.data, draft, search, records, NO_LISTS)
        gains = np.where(search.offers["branches"] > 0, search.offers["gain"], -np.inf)
        needed = float(gains.max(initial=method.least_score)) / _MARGIN
        live = cells.loose_among(search.offers, gains >= needed, "cut", "above")
        scratch = np.empty((4, sums.shape[1]))
        bounds.mark_scoring(method, cells.starts, cells.table, sums, needed, scratch, live)
        if not live.any():
            break
        cells = yield from top.refined(cells, live, question)
    kernels.choose(method, cells.facing(search.offers), draft, search)
    if draft.nodes["branches"][0]:
        yield from _place(top, method, bud, draft, cells, sums, search.offers)


def _sums(method: CartMethod, cells: Cells) -> Floats:
    """For each cell, the mass of each class or the summed deviation, and then its whole mass."""
    amounts = cells.amounts
    if len(method.targets):
        return np.column_stack([amounts[:, 1] - amounts[:, 0], cells.table[:, RECORDS]])
    return np.column_stack([amounts * method.masses, amounts @ method.masses])


def _place(
    top: Top, method: CartMethod, bud: Bud, draft: Draft, cells: Cells, sums: Floats, offers: Structs
) -> Asking[None]:
    """Find the surrogates and the heavier side, and hand the node's records on."""
    node, index = draft.nodes[0], int(draft.tests["field"][0])
    own, field, branch = cells.of(index), top.fields[index], cells.branches(draft, offers["cut"])
    counts = [float(cells.table[own, RECORDS][branch == side].sum()) for side in (0, 1)]
    low, high = (sums[own][branch == side].sum(axis=0) for side in (0, 1))
    positions = np.arange(top.classes) if top.classes else np.ones(1)
    right = int(low[:-1] @ positions * high[-1] < high[:-1] @ positions * low[-1])
    heavier = STAY if counts[0] == counts[1] else int(counts[0] < counts[1])
    node["fallback"], unplaced = right if heavier == STAY else heavier, node["records"] - sum(counts)
    can_miss = field["gaps"] or (field["kind"] != CONTINUOUS and field["levels"] > 2)
    centres = [0.0 if top.classes else bud.centre + side[0] / side[1] for side in (low, high)]

    def hand_on() -> None:
        fork, grow = Fork(*root_tests(draft, top.fields["levels"]), heavier), partial(_grown, top, method)
        top.branch(bud, fork, [int(count + unplaced) for count in counts], [grow, grow], centres)

    del cells, sums
    if not unplaced:  # the children need not wait for the surrogates
        hand_on()
    if method.surrogates and (can_miss or not method.spares_surrogates):
        yield from _surrogates(top, method, draft, (counts[0], counts[1]), right)
    if unplaced:
        hand_on()


def _surrogates(
    top: Top, method: CartMethod, draft: Draft, sides: tuple[float, float], right: int
) -> Asking[None]:
    index, routes_used = draft.tests["field"][0], draft.shared[ROUTES_USED]
    split = Fork(draft.tests[:1].copy(), draft.routes.copy(), UNPLACED)
    question, method = Question(3, split=split, counts_blocks=True), method._replace(has_unit_masses=True)
    cells = Cells.coarse(top.course, top.usable & (np.arange(len(top.fields)) != index), (yield question))
    while True:
        search = cells.search_by_rows(3, cells.amounts)
        rest = draft, search, np.empty(0, np.int32), NO_RECORDS, NO_LISTS, sides, right
        kernels.imitate(method, cells.data, *rest)
        draft.shared[ROUTES_USED] = routes_used
        agreements, kept = search.offers["gain"], draft.tests["field"][1 : draft.nodes["tests"][0]]
        needed = agreements[kept[-1]] if len(kept) == method.surrogates else max(sides) + 1
        live = cells.loose_among(search.offers, kept, "cut", "above")
        bounds.mark_agreeing(cells.starts, cells.table, np.maximum(needed, agreements), live)
        if not live.any():
            break
        cells = yield from top.refined(cells, live, question)
    kernels.imitate(method, cells.facing(search.offers), *rest)
