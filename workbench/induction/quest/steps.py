"""The grower's steps for QUEST.

An offer's gain is minus the logarithm of the p of its first test. Its net is the same of Levene's test, whose
F is its information; the net is negative if that test was not made.
"""

import math

from workbench.induction import subtree
from workbench.induction.cart import steps  # noqa: F401  (supplies the steps that are C&RT's)
from workbench.induction.dataset import CONTINUOUS, NOMINAL, ORDERED, Data
from workbench.induction.draft import TESTS_USED, Draft, claim
from workbench.induction.kernel import helper, supplies
from workbench.induction.lists import CODE_SHIFT, POSITION, known_count, tally
from workbench.induction.quest.discriminant import Sample, class_moments, find_cut, score_levels
from workbench.induction.quest.method import QuestMethod
from workbench.induction.significance import (
    CERTAIN,
    MEAN,
    MOMENTS,
    chi_square,
    exceeds,
    log_p,
    variance_ratio,
)
from workbench.induction.splits import DATA_VALUE, route_ordered, write_test
from workbench.induction.tree import Longs, Structs
from workbench.induction.workspace import Division, Search

# Rows of `Search.sides`, and of `Search.totals`.
_SCORES, _CLASS_ROWS = 0, 1
_FIRSTS = 3


@supplies(subtree.describe, QuestMethod)
def describe(method: QuestMethod, draft: Draft, node: int, records: Structs, depth: int) -> bool:
    return subtree.describe(method.cart, draft, node, records, depth)


@helper
def _sample(
    method: QuestMethod, data: Data, search: Search, index: int, records: Structs, lists: Longs, start: int
) -> Sample:
    """An entry for each record of a listed field, and for each value and class of a tabled one."""
    field, classes, numbers = data.fields[index], len(method.cart.masses), search.sides[_SCORES]
    if field["kind"] == CONTINUOUS:
        numbers = data.values[field["values"] :]
    elif field["kind"] == ORDERED:
        numbers = method.level_values[method.level_starts[index] :]
    values, labels, weights, count = search.amount, search.channel, search.mass, 0
    if field["list"] >= 0:
        entries = lists[field["list"]][start : start + len(records)]
        count = known_count(entries, field["levels"])
        for rank in range(count):
            record = records[entries[rank] & POSITION]
            values[rank] = numbers[entries[rank] >> CODE_SHIFT & POSITION]
            labels[rank], weights[rank] = record["label"], record["weight"]
    else:
        table = search.tables[0][field["row"] * (classes + 1) :]
        for level in range(field["levels"]):
            for label in range(classes):
                weight = table[level * (classes + 1) + label]
                if weight > 0:
                    values[count], labels[count], weights[count] = numbers[level], label, weight
                    count += 1
    size = max(abs(values[0]), abs(values[count - 1])) if count and field["kind"] != NOMINAL else 1.0
    scale = 2.0**-600 if size > 1e100 else 2.0**600 if size < 1e-100 else 1.0
    return Sample(numbers, values[:count], labels, weights, values[count // 2] * scale, scale)


@helper
def _tally_classes(data: Data, search: Search, records: Structs, classes: int) -> None:
    """Fill the first table with rows of each class's weight, followed by their sum."""
    table, stride = search.tables[0], classes + 1
    for position in range(len(records)):
        search.channel[position] = records[position]["label"]
        search.mass[position] = records[position]["weight"]
    tally(data, records, search.channel, search.mass, table, classes, stride)
    for row in range(0, data.table_rows * stride, stride):
        for label in range(classes):
            table[(row + classes) & POSITION] += table[(row + label) & POSITION]


@supplies(subtree.offer_splits, QuestMethod)
def offer_splits(
    method: QuestMethod,
    data: Data,
    draft: Draft,
    search: Search,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    """Every field is tested, but only the winner is cut, unless all are to be offered."""
    classes, members = len(method.cart.masses), search.marks
    rows, firsts = search.sides[_CLASS_ROWS], search.totals[_FIRSTS]
    _tally_classes(data, search, records, classes)
    for index in range(len(data.fields)):
        field, offer, outcome = data.fields[index], search.offers[index], (0.0, 0.0, 0.0)
        if field["kind"] == NOMINAL and field["row"] >= 0:
            table, count = search.tables[0][field["row"] * (classes + 1) :], 0
            for level in range(field["levels"]):
                members[count] = level
                count += table[level * (classes + 1) + classes] > 0
            outcome = chi_square(table, members, count, classes, False)
        elif max(field["row"], field["list"]) >= 0:
            sample = _sample(method, data, search, index, records, lists, start)
            outcome = variance_ratio(rows, members, class_moments(sample, classes, rows, firsts, members))
        offer["statistic"], offer["freedom"], offer["residual"] = outcome
        offer["branches"], offer["flipped"], offer["net"] = 0, 0, -1.0
        offer["gain"] = -log_p(outcome[0], outcome[1], outcome[2])
    for index in range(len(data.fields) if winner_of(method, search.offers) < 0 else 0):
        offer = search.offers[index]
        if data.fields[index]["kind"] != NOMINAL and offer["freedom"]:
            sample = _sample(method, data, search, index, records, lists, start)
            class_moments(sample, classes, rows, firsts, members)
            for entry in range(len(sample.values)):
                mean = rows[sample.labels[entry] * MOMENTS + MEAN]
                sample.values[entry] = abs(sample.values[entry] * sample.scale - sample.origin - mean)
            sample = Sample(sample.by_code, sample.values, sample.labels, sample.weights, 0.0, 1.0)
            outcome = variance_ratio(rows, members, class_moments(sample, classes, rows, firsts, members))
            offer["information"], offer["net"] = outcome[0], -log_p(outcome[0], outcome[1], outcome[2])
    winner = winner_of(method, search.offers)
    for index in range(len(data.fields)):
        if index == winner or (method.cart.offers_all and search.offers[index]["freedom"]):
            _offer_cut(method, data, search, index, records, lists, start)


@helper
def winner_of(method: QuestMethod, offers: Structs) -> int:
    """The field of least p if that is small enough, in the first test or else in Levene's; or -1."""
    by_mean = by_spread = 0
    for index in range(len(offers)):
        by_mean = index if exceeds(offers[index]["gain"], offers[by_mean]["gain"]) else by_mean
        by_spread = index if exceeds(offers[index]["net"], offers[by_spread]["net"]) else by_spread
    if -offers[by_mean]["gain"] < method.log_alpha:
        return by_mean
    return by_spread if -offers[by_spread]["net"] < method.log_spread_alpha else -1


@helper
def _offer_cut(
    method: QuestMethod, data: Data, search: Search, index: int, records: Structs, lists: Longs, start: int
) -> None:
    """The offer has no branches if a side would be too small; `choices` counts the smaller side."""
    field, offer, classes = data.fields[index], search.offers[index], len(method.cart.masses)
    levels, row = field["levels"], max(field["row"], 0)
    table, routes = search.tables[0][row * (classes + 1) :], search.routes[row:]
    rows, firsts = search.sides[_CLASS_ROWS], search.totals[_FIRSTS]
    if field["kind"] == NOMINAL:
        score_levels(table, levels, classes, search.totals, search.sides[_SCORES])
    sample = _sample(method, data, search, index, records, lists, start)
    count = class_moments(sample, classes, rows, firsts, search.marks)
    offer["threshold"] = threshold = find_cut(sample, rows, search.marks, count, method.cart.masses, firsts)
    offer["choices"] = 0
    if math.isnan(threshold):
        return
    cut, above, numbers = 0, levels - 1, sample.by_code
    if field["kind"] == NOMINAL:
        for level in range(levels):
            routes[level] = int(numbers[level] > threshold) if table[level * (classes + 1) + classes] else -1
    else:
        while above - cut > 1:
            probe = (cut + above) // 2
            cut, above = (probe, above) if numbers[probe] <= threshold else (cut, probe)
    if field["kind"] == ORDERED:
        route_ordered(search, row, levels, cut, 0)
    known, highs, codes = 0, 0, data.codes[index]
    for position in range(len(records)):
        code = codes[records[position]["row"]]
        if code < levels:
            known, highs = known + 1, highs + (code > cut if field["kind"] == CONTINUOUS else routes[code])
    offer["cut"], offer["above"], offer["choices"] = cut, above, min(highs, known - highs)
    offer["branches"] = 2 * (offer["choices"] >= method.cart.min_child)


@supplies(subtree.choose_split, QuestMethod)
def choose_split(method: QuestMethod, data: Data, draft: Draft, search: Search, node: int) -> None:
    winner, held = winner_of(method, search.offers), draft.nodes[node]
    if winner < 0 or not search.offers[winner]["branches"]:
        return
    slot = claim(draft.shared, TESTS_USED, 1 + method.cart.surrogates, len(draft.tests))
    if slot >= 0:
        offer = search.offers[winner]
        write_test(data, search, winner, DATA_VALUE, draft, slot)
        if data.fields[winner]["kind"] == CONTINUOUS:
            draft.tests[slot]["threshold"] = offer["threshold"]
        held["branches"], held["test"], held["tests"] = 2, slot, 1
        held["score"] = min(max(offer["gain"], offer["net"]), CERTAIN)


@supplies(subtree.place_records, QuestMethod)
def place_records(
    method: QuestMethod,
    data: Data,
    draft: Draft,
    search: Search,
    division: Division,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    subtree.place_records(method.cart, data, draft, search, division, node, records, lists, start)
