"""From a finished tree to a rule set."""

import math
from collections.abc import Hashable
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from workbench.induction.dataset import CONTINUOUS, ORDERED, Dataset
from workbench.induction.draft import gathered_tests, runs
from workbench.induction.kernel import kernel
from workbench.induction.memory import filling, roomy
from workbench.induction.rules.candidates import CANDIDATE, Paths, generalise, new_scratch
from workbench.induction.rules.records import Conditions, Records, conditions_of, records_of
from workbench.induction.rules.rule_set import RULE, VOTE_UNIT, RuleSet
from workbench.induction.rules.selection import Coverage, select
from workbench.induction.tree import Flags, Floats, Ints, Longs, Structs, Tree
from workbench.induction.wide import WORD
from workbench.task import Task
from workbench.threads import batches, map_jobs

_CANDIDATES_PER_CALL = 64
_LEAST_LIFT = 0.95


class RuleOptions(NamedTuple):
    min_weight: float
    tree_errors: float
    plain: Floats
    costs: Floats | None
    trims_sets: bool
    """Drop from a rule's sets the levels that none of its records has."""
    priced_thresholds: Flags
    """By field: whether naming a threshold costs bits."""


class _Covered(NamedTuple):
    """The records that some candidates cover, one candidate after another."""

    words: Ints
    bits: Longs


class _Candidates(NamedTuple):
    figures: Structs
    conditions: Longs
    """The nodes whose conditions they keep, one candidate after another."""
    covered: list[_Covered]

    def starts(self, counted: str) -> Longs:
        return np.append(0, np.cumsum(self.figures[counted]))

    def take_coverage(self, wanted: Longs) -> Coverage:
        """Of the wanted candidates. It is large, so each part of `covered` goes once it is copied."""
        firsts, sizes = self.starts("words")[wanted], self.figures["words"][wanted]
        starts = np.append(0, np.cumsum(sizes))
        taken, passed = _Covered(filling(np.int32, starts[-1]), filling(np.int64, starts[-1])), 0
        self.covered.reverse()
        while self.covered:
            part = self.covered.pop()
            first, end = np.searchsorted(firsts, [passed, passed + len(part.words)])
            own = slice(first, end)
            _copy_runs(part, firsts[own] - passed, sizes[own], taken, int(starts[first]))
            passed += len(part.words)
        return Coverage(starts[:-1], starts[1:], *taken)


@kernel
def _copy_runs(source: _Covered, firsts: Longs, sizes: Longs, target: _Covered, to: int) -> None:
    for run in range(len(firsts)):
        for entry in range(firsts[run], firsts[run] + sizes[run]):
            target.words[to], target.bits[to], to = source.words[entry], source.bits[entry], to + 1


def rules_from(tree: Tree, dataset: Dataset, weights: Floats, options: RuleOptions, task: Task) -> RuleSet:
    levels, classes = dataset.fields["levels"], dataset.classes
    used = np.unique(tree.tests["field"])
    records = records_of(tree, dataset, weights, used, options.plain, options.costs, task.part(0, 0.05))
    conditions = conditions_of(tree, used, levels)
    bits = _condition_bits(conditions, used, dataset, options.priced_thresholds)
    paths = Paths(tree.parents, tree.nodes["label"].copy(), conditions, bits)
    found = _generalised(tree, records, paths, task.part(0.05, 0.7))
    priors = records.class_weights * options.plain / records.whole
    rules = _figures(found.figures, paths, priors)
    distinct = _first_of_each(found, rules, conditions)
    rules, rule_bits = rules[distinct], found.figures["bits"][distinct]
    coverage = found.take_coverage(distinct)
    error_rate = (options.tree_errors + classes - 1) / (len(dataset) + classes)
    chosen, uncovered = select(
        records,
        rules,
        rule_bits,
        coverage,
        0.45 if error_rate > 0.5 else error_rate,
        options.min_weight,
        task,
    )
    likelihood = (uncovered + 1) / (uncovered.sum() + 2.001) + records.class_weights / records.whole
    default = (
        np.argmin(likelihood @ options.costs)
        if options.costs is not None and classes > 2
        else np.argmax(likelihood)
    )

    order = np.flatnonzero(chosen)
    order = order[np.lexsort((-rules["vote"][order], rules["label"][order]))]
    rules = rules[order]
    rules["test"] = np.cumsum(rules["tests"]) - rules["tests"]
    wanted = found.conditions[runs(found.starts("conditions")[distinct[order]], rules["tests"])]
    owners = np.repeat(np.arange(len(rules)), rules["tests"])
    splits = tree.tests.take(tree.nodes["test"][tree.parents[wanted]])
    wanted = wanted[np.lexsort((splits["cut"], splits["field"], owners))]
    rule_set = RuleSet(rules, *_branch_tests(tree, wanted, levels), int(default), classes)
    if options.trims_sets:
        _trim_sets(rule_set, order, coverage, records, dataset)
    return rule_set


def _branch_tests(tree: Tree, nodes: Longs, levels: Ints) -> tuple[Structs, Ints]:
    """For each of the nodes, a test whose branch 0 is the branch into it."""
    parents = tree.nodes.take(tree.parents[nodes])
    branches = (nodes - parents["child"]).astype(np.int32)
    tests, routes = gathered_tests(tree.tests, tree.routes, parents["test"].astype(np.int64), levels)
    routed = tests["route"] >= 0
    tests["flipped"] = branches * ~routed
    return tests, (routes == np.repeat(branches, levels[tests["field"]] * routed)).astype(np.int32) - 1


def _condition_bits(conditions: Conditions, used: Ints, dataset: Dataset, priced_thresholds: Flags) -> Floats:
    all_sizes = conditions.sizes()
    bits = np.full(len(all_sizes), math.log2(int(np.count_nonzero(dataset.usable)) or 1))
    for place, index in enumerate(used):
        kind, levels = dataset.fields[index][["kind", "levels"]].tolist()
        on_field = np.flatnonzero(conditions.entries["field"][1:] == place) + 1
        if kind == CONTINUOUS:
            bits[on_field] += 1 + math.log2(levels - 1) / 2 if levels >= 3 and priced_thresholds[index] else 0
        elif kind == ORDERED and levels > 2:
            bits[on_field] += 1 + math.log2(levels) / 2
        else:
            counts = np.bincount(dataset.codes[index], minlength=levels)[:levels]
            shares = counts[counts > 0] / len(dataset)
            sizes, seen = all_sizes[on_field], len(shares)
            for size in np.unique(sizes):
                ways = math.comb(seen, min(size, seen - 1))
                bits[on_field[sizes == size]] += math.log2(ways) if size > 1 else -shares @ np.log2(shares)
    return bits


def _generalised(tree: Tree, records: Records, paths: Paths, task: Task) -> _Candidates:
    nodes = tree.bottom_up[:-1]
    nodes = nodes[tree.nodes["weight"][nodes] >= 1]
    depth, word_count = len(tree.levels), records.members.shape[1]

    def work(batch: range) -> list[_Candidates]:
        scratch, found = new_scratch(depth, records.extents.shape[2]), []
        room, covered = _CANDIDATES_PER_CALL * word_count + 1, _Covered(*np.empty((2, 0), np.int64))
        kept = np.empty(_CANDIDATES_PER_CALL * depth, np.int64)
        for start in batch[::_CANDIDATES_PER_CALL]:
            task.check()
            own = nodes[start : min(start + _CANDIDATES_PER_CALL, batch.stop)]
            figures = np.zeros(len(own), CANDIDATE)
            figures["node"] = own
            if len(covered.words) < room:
                covered = _Covered(roomy(np.int32, 2 * room), roomy(np.int64, 2 * room))
            kept_end, end = generalise(records, paths, scratch, figures, kept, *covered)
            used = _Covered(covered.words[:end], covered.bits[:end])
            covered = _Covered(covered.words[end:], covered.bits[end:])
            # As bytes, which NumPy joins far faster than records.
            found.append(_Candidates(figures.view(np.uint8), kept[:kept_end].copy(), [used]))
        return found

    parts = list(chain(*map_jobs(work, batches(len(nodes), word_count * depth), task)))
    figures = np.concatenate([np.empty(0, np.uint8), *(part.figures for part in parts)]).view(CANDIDATE)
    conditions = np.concatenate([np.empty(0, np.int64), *(part.conditions for part in parts)])
    return _Candidates(figures[figures["conditions"] > 0], conditions, [part.covered[0] for part in parts])


def _figures(figures: Structs, paths: Paths, priors: Floats) -> Structs:
    rules = np.zeros(len(figures), RULE)
    confidence = (figures["cover"] - figures["errors"] + 1) / (figures["cover"] + 2)
    rules["label"], rules["tests"] = paths.labels[figures["node"]], figures["conditions"]
    rules["cover"], rules["errors"] = figures["cover"], figures["errors"]
    rules["vote"] = np.floor(VOTE_UNIT * confidence + 0.5 + 1e-9)
    rules["lift"] = confidence / np.maximum(priors[rules["label"]], 1e-300)
    return rules


def _first_of_each(found: _Candidates, rules: Structs, conditions: Conditions) -> Longs:
    """The candidates of enough lift that do not repeat an earlier one."""
    first_nodes: dict[Hashable, int] = {}
    meanings = np.array(
        [
            first_nodes.setdefault((field, conditions.stretches[first:end].tobytes()), node)
            for node, (field, first, end) in enumerate(conditions.entries[["field", "first", "end"]].tolist())
        ]
    )
    owners = np.repeat(np.arange(len(rules)), rules["tests"])
    meant = (np.sort(owners * len(meanings) + meanings[found.conditions]) % len(meanings)).tobytes()
    spans = pairwise((8 * found.starts("conditions")).tolist())
    firsts: dict[Hashable, int] = {}
    for index, ((start, end), (label, lift)) in enumerate(
        zip(spans, rules[["label", "lift"]].tolist(), strict=True)
    ):
        if lift >= _LEAST_LIFT:
            firsts.setdefault((label, meant[start:end]), index)
    return np.array(list(firsts.values()), np.int64)


def _trim_sets(
    rule_set: RuleSet, order: Longs, coverage: Coverage, records: Records, dataset: Dataset
) -> None:
    """`order` has the place of each rule in `coverage`."""
    for rule, start, end in zip(rule_set.rules, coverage.starts[order], coverage.ends[order], strict=True):
        bits = np.unpackbits(coverage.bits[start:end].astype("<i8").view(np.uint8), bitorder="little")
        entries, places = np.divmod(np.flatnonzero(bits), WORD)
        rows = records.rows[coverage.others[start:end][entries] * np.int64(WORD) + places]
        for test in rule_set.tests[rule["test"] : rule["test"] + rule["tests"]]:
            field = dataset.fields[test["field"]]
            if test["route"] >= 0:
                is_absent = (
                    np.bincount(dataset.codes[test["field"]].take(rows), minlength=field["levels"]) == 0
                )
                rule_set.routes[test["route"] : test["route"] + field["levels"]][is_absent] = -1
