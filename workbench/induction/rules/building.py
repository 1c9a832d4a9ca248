"""From a finished tree to a rule set."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from workbench.induction.dataset import CONTINUOUS, ORDERED, Dataset
from workbench.induction.draft import gathered_tests, runs
from workbench.induction.rules.candidates import (
    CANDIDATE,
    EXTENT,
    WORD,
    Paths,
    Records,
    generalise,
    measure_extents,
    new_scratch,
)
from workbench.induction.rules.rule_set import RULE, VOTE_UNIT, RuleSet
from workbench.induction.rules.selection import Coverage, select
from workbench.induction.scoring import Inputs, land
from workbench.induction.threads import batches, map_jobs
from workbench.induction.tree import TEST, Flags, Floats, Ints, Longs, Structs, Tree
from workbench.task import Task

_CANDIDATES_PER_CALL = 64
_NEIGHBOURHOOD_FIELDS = 8


class RuleOptions(NamedTuple):
    min_weight: float
    tree_errors: float
    plain: Floats
    costs: Floats | None
    trims_sets: bool
    """Drop from a rule's sets the levels that none of its records has."""
    priced_thresholds: Flags
    """By field: whether naming a threshold costs bits."""


class _Candidate(NamedTuple):
    figures: np.void
    conditions: Longs
    words: Ints
    covered: Longs


def rules_from(tree: Tree, dataset: Dataset, weights: Floats, options: RuleOptions, task: Task) -> RuleSet:
    levels, classes = dataset.fields["levels"], dataset.classes
    tests, routes = _conditions(tree, levels)
    used = np.unique(tree.tests["field"])
    records = _records(tree, dataset, weights, used, options, task.part(0, 0.05))
    bound = tests.copy()
    bound["field"] = np.searchsorted(used, tests["field"])
    bits = _condition_bits(tests, routes, dataset, options.priced_thresholds)
    paths = Paths(tree.parents, tree.nodes["label"].copy(), bound, routes, bits)
    found = _generalised(tree, records, paths, task.part(0.05, 0.7))
    priors = records.class_weights * options.plain / records.class_weights.sum()
    rules = _figures(found, paths, priors)
    distinct = _first_of_each(found, rules, tests, routes, levels)
    found, rules = [found[index] for index in distinct], rules[distinct]

    coverage = Coverage(
        np.cumsum([0, *(len(each.words) for each in found)]),
        np.concatenate([np.empty(0, np.int32), *(each.words for each in found)]),
        np.concatenate([np.empty(0, np.int64), *(each.covered for each in found)]),
    )
    error_rate = (options.tree_errors + classes - 1) / (len(dataset) + classes)
    rule_bits = np.array([each.figures["bits"] for each in found], float)
    chosen, uncovered = select(
        records,
        rules,
        rule_bits,
        coverage,
        0.45 if error_rate > 0.5 else error_rate,
        options.min_weight,
        task,
    )
    likelihood = (uncovered + 1) / (
        uncovered.sum() + 2.001
    ) + records.class_weights / records.class_weights.sum()
    default = (
        np.argmin(likelihood @ options.costs)
        if options.costs is not None and classes > 2
        else np.argmax(likelihood)
    )

    order = np.flatnonzero(chosen)
    order = order[np.lexsort((-rules["vote"][order], rules["label"][order]))]
    rules = rules[order]
    rules["test"] = np.cumsum(rules["tests"]) - rules["tests"]
    wanted = [
        sorted(found[index].conditions, key=lambda node: (tests["field"][node], tests["cut"][node]))
        for index in order
    ]
    tests, routes = gathered_tests(
        tests, routes, np.array([node for path in wanted for node in path], np.int64), levels
    )
    rule_set = RuleSet(rules, tests, routes, int(default), classes)
    if options.trims_sets:
        _trim_sets(rule_set, [found[index] for index in order], records, used, dataset)
    return rule_set


def _conditions(tree: Tree, levels: Ints) -> tuple[Structs, Ints]:
    """For each node, a test whose branch 0 is the branch into that node."""
    parents = tree.nodes.take(tree.parents[1:])
    branches = np.arange(1, len(tree)) - parents["child"]
    tests, routes = gathered_tests(tree.tests, tree.routes, parents["test"].astype(np.int64), levels)
    routed = tests["route"] >= 0
    tests["flipped"] = branches * ~routed
    routes = np.where(routes == np.repeat(branches, levels[tests["field"]] * routed), 0, -1).astype(np.int32)
    with_root = np.zeros(len(tree), TEST)
    with_root["route"], with_root[1:] = -1, tests
    return with_root, routes


def _neighbourhoods(tree: Tree, dataset: Dataset, task: Task) -> Longs:
    """A key that brings like records together: their leaf, then their quarter of each much-tested field."""
    keys = tree.numbers.take(land(tree, Inputs.of(dataset), task))
    uses = np.bincount(tree.tests["field"])
    fields = np.argsort(-uses, kind="stable")[:_NEIGHBOURHOOD_FIELDS]
    quarters = [dataset.codes[field] // (dataset.fields["levels"][field] // 4 + 1) for field in fields]
    for bit in 1, 0:
        for quarter in quarters:
            keys = keys << 1 | quarter >> bit & 1
    return keys


def _records(
    tree: Tree, dataset: Dataset, weights: Floats, used: Ints, options: RuleOptions, task: Task
) -> Records:
    rows = np.flatnonzero(weights)
    rows = rows[np.argsort(_neighbourhoods(tree, dataset, task)[rows], kind="stable")]
    size, missing = -(-len(rows) // WORD) * WORD, dataset.fields["levels"][used]
    codes = np.repeat(missing[:, None], size, axis=1)
    for field, own in zip(used, codes, strict=True):
        own[: len(rows)] = dataset.codes[field].take(rows)
    extents = np.empty((len(used), size // WORD), EXTENT)
    measure_extents(codes, missing, extents)
    padding = (0, size - len(rows))
    labels, weights = np.pad(dataset.labels[rows], padding), np.pad(weights[rows], padding)
    members = np.packbits(labels == np.arange(dataset.classes)[:, None], axis=1, bitorder="little").view(
        "<i8"
    )
    class_weights = np.bincount(labels, weights, dataset.classes).astype(float)
    costs = 1 - np.eye(dataset.classes)
    has_costs = options.costs is not None and dataset.classes > 2
    if options.costs is not None and has_costs:
        priors = class_weights / class_weights.sum()
        costs = options.costs * 2 / (1 + priors @ options.costs @ (priors / np.maximum(1 - priors, 1e-12)))
    is_unweighted = not has_costs and bool((weights[: len(rows)] == 1).all() and (options.plain == 1).all())
    return Records(
        codes, extents, missing, labels, weights, members, is_unweighted, costs, options.plain, class_weights
    )


def _condition_bits(tests: Structs, routes: Ints, dataset: Dataset, priced_thresholds: Flags) -> Floats:
    bits = np.full(len(tests), math.log2(int(np.count_nonzero(dataset.usable)) or 1))
    for index in np.unique(tests["field"][1:]):
        kind, levels = dataset.fields[index][["kind", "levels"]].tolist()
        on_field = np.flatnonzero(tests["field"][1:] == index) + 1
        if kind == CONTINUOUS:
            bits[on_field] += 1 + math.log2(levels - 1) / 2 if levels >= 3 and priced_thresholds[index] else 0
        elif kind == ORDERED and levels > 2:
            bits[on_field] += 1 + math.log2(levels) / 2
        else:
            counts = np.bincount(dataset.codes[index], minlength=levels)[:levels]
            shares = counts[counts > 0] / len(dataset)
            members = routes.take(runs(tests["route"][on_field], np.full(len(on_field), levels))) == 0
            sizes, seen = members.reshape(-1, levels).sum(axis=1), len(shares)
            for size in np.unique(sizes):
                ways = math.comb(seen, min(size, seen - 1))
                bits[on_field[sizes == size]] += math.log2(ways) if size > 1 else -shares @ np.log2(shares)
    return bits


def _generalised(tree: Tree, records: Records, paths: Paths, task: Task) -> list[_Candidate]:
    nodes = tree.bottom_up[:-1]
    nodes = nodes[tree.nodes["weight"][nodes] >= 1]
    depth, word_count = len(tree.levels), records.members.shape[1]

    def work(batch: range) -> list[_Candidate]:
        scratch, found = new_scratch(depth, word_count), []
        room = _CANDIDATES_PER_CALL * word_count + 1
        kept, words = np.empty(_CANDIDATES_PER_CALL * depth, np.int64), np.empty(room, np.int32)
        covered = np.empty(room, np.int64)
        for start in batch[::_CANDIDATES_PER_CALL]:
            task.check()
            own = nodes[start : min(start + _CANDIDATES_PER_CALL, batch.stop)]
            candidates = np.zeros(len(own), CANDIDATE)
            candidates["node"] = own
            generalise(records, paths, scratch, candidates, kept, words, covered)
            condition_end = word_end = 0
            for figures in candidates[candidates["conditions"] > 0]:
                conditions = slice(condition_end, condition_end := condition_end + figures["conditions"])
                span = slice(word_end, word_end := word_end + figures["words"])
                found.append(
                    _Candidate(figures, kept[conditions].copy(), words[span].copy(), covered[span].copy())
                )
        return found

    return [each for found in map_jobs(work, batches(len(nodes), word_count * depth), task) for each in found]


def _figures(found: list[_Candidate], paths: Paths, priors: Floats) -> Structs:
    figures, rules = np.array([each.figures for each in found], CANDIDATE), np.zeros(len(found), RULE)
    confidence = (figures["cover"] - figures["errors"] + 1) / (figures["cover"] + 2)
    rules["label"], rules["tests"] = paths.labels[figures["node"]], figures["conditions"]
    rules["cover"], rules["errors"] = figures["cover"], figures["errors"]
    rules["vote"] = np.floor(VOTE_UNIT * confidence + 0.5 + 1e-9)
    rules["lift"] = confidence / np.maximum(priors[rules["label"]], 1e-300)
    return rules


def _first_of_each(
    found: list[_Candidate], rules: Structs, tests: Structs, routes: Ints, levels: Ints
) -> list[int]:
    """The candidates of enough lift that do not repeat an earlier one."""
    meanings: list[Hashable] = [
        (field, cut, flipped) if route < 0 else (field, routes[route : route + levels[field]].tobytes())
        for field, route, cut, flipped in tests[["field", "route", "cut", "flipped"]].tolist()
    ]
    firsts: dict[Hashable, int] = {}
    for index, label in zip(
        np.flatnonzero(rules["lift"] >= 0.95), rules["label"][rules["lift"] >= 0.95], strict=True
    ):
        firsts.setdefault(
            (label, frozenset(meanings[node] for node in found[index].conditions.tolist())), int(index)
        )
    return list(firsts.values())


def _trim_sets(
    rule_set: RuleSet, found: list[_Candidate], records: Records, used: Ints, dataset: Dataset
) -> None:
    for rule, candidate in zip(rule_set.rules, found, strict=True):
        covered = np.unpackbits(candidate.covered.astype("<i8").view(np.uint8), bitorder="little").astype(
            bool
        )
        for test in rule_set.tests[rule["test"] : rule["test"] + rule["tests"]]:
            field = dataset.fields[test["field"]]
            if test["route"] >= 0 and field["kind"] != ORDERED:
                codes = records.codes[np.searchsorted(used, test["field"])].reshape(-1, WORD)[candidate.words]
                is_absent = np.bincount(codes.reshape(-1)[covered], minlength=field["levels"]) == 0
                rule_set.routes[test["route"] : test["route"] + field["levels"]][is_absent] = -1
