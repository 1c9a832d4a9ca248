"""C5.0's split of a node at the top, found from count tables."""

from typing import NamedTuple

import numpy as np

from workbench.cluster.growing import kernels
from workbench.cluster.growing.cells import Cells
from workbench.cluster.growing.census import Stretch
from workbench.cluster.growing.counting import HIGH, LOW, RECORDS, Answer, Question
from workbench.cluster.growing.grafting import root_tests
from workbench.cluster.growing.paths import Fork
from workbench.cluster.growing.top import NO_LISTS, NO_RECORDS, Asking, Bud, Top, class_records
from workbench.induction.dataset import CONTINUOUS
from workbench.induction.draft import Draft, editable
from workbench.induction.gain.method import GainMethod
from workbench.induction.instructions import LANES
from workbench.induction.lists import CODE_SHIFT
from workbench.induction.subtree import describe_node
from workbench.induction.tree import SPREAD, Flags, Floats, Ints, Longs, Structs, Tree
from workbench.induction.workspace import Search

# Below the least net gain that keeps a field in play, and beyond the band in which ratios count as tied.
_LEAST_GAIN, _CLEAR_LEAD = 0.99e-4, 0.99


class Parting(NamedTuple):
    fork: Fork
    sizes: list[int]
    """The records of each branch; 0 for one that stays empty."""
    has_slivers: bool
    """Whether growing, unlike pruning, stops copying slivers of records here."""


def best_split(top: Top, method: GainMethod, bud: Bud) -> Asking[tuple[Draft, Parting | None]]:
    """The node alone, and how its records part if it has a split."""
    draft, question = top.draft(1), Question(top.classes, counts_blocks=True)
    answer: Answer = yield question
    may_split = describe_node(method, draft, 0, class_records(answer.totals), bud.depth)
    draft.nodes["records"] = answer.moments.records
    if not may_split or not top.usable.any():
        return draft, None
    cells, present = Cells.coarse(top.course, top.usable, answer), answer.totals > 0
    while True:
        amounts = cells.amounts[:, present]
        search = cells.search_by_columns(method, amounts, answer.totals[present])
        kernels.offer(method, cells.data, draft, search, NO_RECORDS, NO_LISTS)
        live, admitted = _could_matter(method, cells, amounts, search.offers, draft.nodes["weight"][0])
        if not live.any():
            break
        cells = yield from top.refined(cells, live, question)
    cuts = search.offers["cut"].copy()
    yield from _Choice(method, bud.number, draft, cells, search, admitted).made()
    if not draft.nodes["branches"][0]:
        return draft, None
    draft.tests[:] = widened(draft.tests, top.fields)
    branch, own = cells.branches(draft, cuts), cells.of(draft.tests["field"][0])
    records, weights = (
        np.bincount(branch[branch >= 0], each[branch >= 0], draft.nodes["branches"][0]).astype(float)
        for each in (cells.table[own, RECORDS], cells.amounts[own].sum(axis=1))
    )
    return draft, parting(method, draft, records, weights, top.fields["levels"])


def parting(
    method: GainMethod, tree: Tree | Draft, records: Floats, weights: Floats, levels: Ints
) -> Parting:
    """At the root, from the records of each branch that have the tested value, and their weight."""
    root = tree.nodes[0]
    shares = weights / weights.sum() if weights.any() else np.ones(len(weights)) / len(weights)
    missing = root["records"] - records.sum()
    sizes = np.where(shares * root["weight"] >= method.least_branch, records + missing, 0)
    has_slivers = kernels.drops_slivers(method, int(root["records"]), int(root["branches"]), int(missing))
    fork = Fork(*root_tests(tree, levels), SPREAD, shares=shares)
    return Parting(fork, sizes.astype(int).tolist(), has_slivers)


def widened(tests: Structs, fields: Structs) -> Structs:
    """With each midpoint that was found in float32 turned into the greatest number that rounds to it."""
    tests, rounded = tests.copy(), (tests["route"] < 0) & (fields["single"][tests["field"]] > 0)
    middle = tests["threshold"][rounded].astype(np.float32)
    edge = (middle.astype(float) + np.nextafter(middle, np.float32(np.inf)).astype(float)) / 2
    tests["threshold"][rounded] = np.where(
        edge.astype(np.float32) > middle, np.nextafter(edge, -np.inf), edge
    )
    return tests


def _could_matter(
    method: GainMethod, cells: Cells, amounts: Floats, offers: Structs, weight: float
) -> tuple[Flags, Flags]:
    """The cells to look into, and those in which every cut is admissible.

    Each field that could be in play needs its best cut, and where its admissible cuts begin and end.
    """
    live, admitted = np.zeros((2, len(amounts)), bool)
    classes = amounts.shape[1]
    for field, own in cells.open_fields():
        lows = np.zeros((own.stop - own.start + 1, classes + 1))
        lows[1:, :-1] = np.cumsum(amounts[own], axis=0)
        lows[:, -1] = lows[:, :-1].sum(axis=1)
        highs = np.maximum(lows[-1] - lows, 0)
        sides = np.append(np.stack([lows, highs], axis=1), np.zeros(LANES))
        terms, bounds = np.empty((2, len(sides) + 2 * LANES))
        marks = 2 * np.arange(len(lows))
        kernels.bound_gains(np.arange(2 * len(lows)) << CODE_SHIFT, marks, classes, sides, terms, bounds)
        least_low, least_high = kernels.least_sides(method, lows[-1, -1] / cells.amounts.shape[1])
        low, high = lows[:, -1], highs[:, -1]
        admitted[own] = (low[:-1] >= least_low) & (high[1:] >= least_high)
        admits = (low[1:] > least_low) & (high[:-1] > least_high) & cells.is_open[own]
        gain = offers["gain"][field] * bool(offers["branches"][field])
        promising = admits & (bounds[: len(admits)] >= (max(gain, _LEAST_GAIN) - 1e-10) * weight)
        if gain >= _LEAST_GAIN or promising.any():
            live[own] = promising | (admits & ~admitted[own])
    playing = (offers["branches"] > 0) & (offers["gain"] >= _LEAST_GAIN)
    live |= cells.loose_among(offers, playing, "lowest", "cut", "above", "highest")
    return live, admitted & cells.is_open


class _Choice:
    """A cut is charged for the number of its rivals, of which the cells give only bounds.

    They are counted exactly unless the winner is the same whatever the numbers are.
    """

    def __init__(
        self, method: GainMethod, node: int, draft: Draft, cells: Cells, search: Search, admitted: Flags
    ) -> None:
        self._method, self._node, self._draft, self._cells, self._search = method, node, draft, cells, search
        self._admitted, offers, table = admitted, search.offers, cells.table
        # Four values are enough for each field: its extremes, and those on either side of its cut.
        numeric = np.flatnonzero((cells.fields["kind"] == CONTINUOUS) & (offers["branches"] > 0))
        fields, values = cells.data.fields.copy(), np.zeros((len(offers), 4))
        for code, (name, end) in enumerate(
            (("lowest", LOW), ("cut", HIGH), ("above", LOW), ("highest", HIGH))
        ):
            values[numeric, code] = table[cells.starts[numeric] + offers[name][numeric], end]
            offers[name][numeric] = code
        fields["values"] = 4 * np.arange(len(fields))
        self._data = cells.data._replace(fields=fields, values=values.ravel())
        self._between = offers["choices"].astype(np.int64)

    def made(self) -> Asking[None]:
        cells, offers = self._cells, self._search.offers
        owners, inside = cells.owners[self._admitted], cells.table[self._admitted]
        fewest = np.bincount(cells.owners[self._admitted & ~cells.is_loose], minlength=len(offers))
        most = np.bincount(owners, inside[:, RECORDS] - 1, len(offers)).astype(np.int64)
        playing = self._charged(fewest)
        uncertain = np.flatnonzero(playing & (fewest < most)).tolist()
        if uncertain and not self._is_clear(fewest, most):
            spans = [np.flatnonzero(self._admitted & (cells.owners == field))[[0, -1]] for field in uncertain]
            found = yield [
                Stretch(
                    self._node,
                    field,
                    int(cells.table[first : last + 1, RECORDS].sum()),
                    cells.table[first, LOW],
                    cells.table[last, HIGH],
                )
                for field, (first, last) in zip(uncertain, spans, strict=True)
            ]
            fewest[uncertain] = found[:, 0] - [last + 1 - first for first, last in spans]
        self._charged(fewest)
        kernels.choose(self._method, self._data, self._draft, self._search)

    def _charged(self, inside: Longs) -> Flags:
        """Charge the offers for so many cuts inside cells, and tell which are in play."""
        offers, playing = self._search.offers, np.empty(len(inside), bool)
        offers["choices"] = np.where(self._between > 0, np.minimum(self._between + inside, 2**31 - 1), 0)
        kernels.charge(self._method, self._data, offers, self._draft.nodes["weight"][0], playing)
        return playing

    def _winner(self) -> int:
        trial = editable(Tree(*self._draft[:2], self._draft.tests[:0], self._draft.routes[:0]))
        trial = trial._replace(tests=self._draft.tests.copy(), routes=self._draft.routes.copy())
        kernels.choose(self._method, self._data, trial, self._search)
        return int(trial.tests["field"][0]) if trial.nodes["branches"][0] else -1

    def _is_clear(self, fewest: Longs, most: Longs) -> bool:
        """Whether the winner at its worst leads all the others at their best."""
        winner, offers = self._winner(), self._search.offers
        if winner < 0 or self._method.average_share:
            return False
        is_winner = np.arange(len(offers)) == winner
        rivals = self._charged(np.where(is_winner, most, fewest)) & ~is_winner & (offers["information"] > 0)
        if self._winner() != winner:
            return False
        ratios = offers["net"][rivals] / offers["information"][rivals]
        return bool((ratios < _CLEAR_LEAD * offers["net"][winner] / offers["information"][winner]).all())
