"""The grower's steps for C&RT."""

import numpy as np

from workbench.induction import subtree
from workbench.induction.cart.method import GINI, CartMethod
from workbench.induction.cart.search import (
    KNOWN,
    TIE,
    WHOLE,
    best_cut_of_classes,
    best_cut_of_numbers,
    best_run,
    rank_levels,
    route_levels,
)
from workbench.induction.cart.subsets import MOST_LEVELS_TO_ENUMERATE, best_subset
from workbench.induction.cart.surrogates import add_surrogates
from workbench.induction.dataset import CONTINUOUS, NOMINAL, ORDERED, Data
from workbench.induction.division import apply_split, apply_test
from workbench.induction.draft import TESTS_USED, Draft, claim, halted
from workbench.induction.kernel import helper, supplies
from workbench.induction.lists import CODE_SHIFT, POSITION, known_count, take_off, tally
from workbench.induction.splits import BELOW_MIDPOINT, route_ordered, write_test
from workbench.induction.subtree import count_classes
from workbench.induction.tree import STAY, Floats, Longs, Structs
from workbench.induction.workspace import Division, Search


@helper
def predict_node(
    targets: Floats, losses: Floats, has_costs: bool, draft: Draft, node: int, records: Structs
) -> None:
    """The mean or the class of least loss, and its risk."""
    held = draft.nodes[node]
    if len(targets):
        # Measured from one of its own values, a constant node has exactly no risk.
        origin, weight, total, squares = targets[records[0]["row"]], 0.0, 0.0, 0.0
        for position in range(len(records)):
            weight += records[position]["weight"]
            total += records[position]["weight"] * (targets[records[position]["row"]] - origin)
        mean = origin + total / weight
        for position in range(len(records)):
            squares += records[position]["weight"] * (targets[records[position]["row"]] - mean) ** 2
        held["records"], held["weight"], held["mean"], held["risk"] = len(records), weight, mean, squares
    else:
        count_classes(draft, node, records)
        counts, held["risk"] = draft.counts[node], np.inf
        for predicted in range(len(counts)):
            if not (counts[predicted] or has_costs):
                continue
            risk = 0.0
            for actual in range(len(counts)):
                if counts[actual]:
                    risk += counts[actual] * losses[actual, predicted]
            if risk * TIE < held["risk"]:
                held["risk"], held["label"] = risk, predicted


@supplies(subtree.describe, CartMethod)
def describe(method: CartMethod, draft: Draft, node: int, records: Structs, depth: int) -> bool:
    predict_node(method.targets, method.losses, method.has_costs, draft, node, records)
    held = draft.nodes[node]
    return bool(
        len(records) >= method.min_parent and depth < method.max_depth and held["risk"] > method.least_risk
    )


@helper
def _summarise(
    method: CartMethod, data: Data, search: Search, draft: Draft, node: int, records: Structs
) -> None:
    """Each record's amount and mass, the node's totals, and the rows of every tabled field."""
    channel, amount, mass, totals = search.channel, search.amount, search.mass, search.totals[WHOLE]
    mean, columns = draft.nodes[node]["mean"], max(draft.counts.shape[1], 1)
    stride = columns + 2
    is_regression = len(method.targets) > 0
    table = search.tables[0]
    counts = search.tables[1]
    for position in range(0 if method.has_unit_masses else len(records)):
        channel[position], amount[position] = records[position]["label"], 1.0
    if not method.has_unit_masses:
        tally(data, records, channel, amount, counts, columns, stride)
    whole, total = 0.0, 0.0
    for position in range(len(records)):
        record = records[position]
        channel[position] = label = record["label"]
        if is_regression:
            mass[position] = own = record["weight"]
            amount[position] = added = own * (method.targets[record["row"]] - mean)
            total += added
        else:
            mass[position] = own = record["weight"] * method.masses[label]
            amount[position] = own * label
        whole += own
    totals[0], totals[columns], totals[columns + 1] = total, whole, 0.0
    for label in range(draft.counts.shape[1]):
        totals[label] = draft.counts[node, label] * method.masses[label]
    masses = search.tables[2] if is_regression else table
    tally(data, records, channel, mass, masses, columns, stride)
    if is_regression:
        tally(data, records, channel, amount, table, columns, stride)
    if method.has_unit_masses:
        counts = masses
    for row in range(0, data.table_rows * stride, stride):
        row_mass, row_count = 0.0, 0.0
        for column in range(columns):
            row_mass += masses[(row + column) & POSITION]
            row_count += counts[(row + column) & POSITION]
        table[row + columns], table[row + columns + 1] = row_mass, row_count


@supplies(subtree.offer_splits, CartMethod)
def offer_splits(
    method: CartMethod,
    data: Data,
    draft: Draft,
    search: Search,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    """As a rule a field makes an offer only if it beats all before it, which spares most of the scoring."""
    held, totals, order, least = draft.nodes[node], search.totals, search.marks, method.min_child
    columns = max(draft.counts.shape[1], 1)
    stride, measure = columns + 2, method.measure if columns > 2 else GINI
    _summarise(method, data, search, draft, node, records)
    known = totals[KNOWN]
    # Less than this is rounding.
    to_beat = 1e-13 * (held["risk"] if len(method.targets) else totals[WHOLE, columns])
    to_beat = to_beat if method.offers_all else max(to_beat, method.least_score / TIE**2)
    for index in range(len(data.fields)):
        field, offer = data.fields[index], search.offers[index]
        levels, offer["branches"], offer["flipped"], score = field["levels"], 0, 0, 0.0
        if field["list"] >= 0:
            entries = lists[field["list"]][start : start + len(records)]
            count = known_count(entries, levels)
            for column in range(stride):
                known[column] = totals[WHOLE, column]
            if count < len(entries):
                take_off(entries[count:], search.channel, search.mass, known, columns)
            if count < len(entries) and columns == 1:
                total = totals[WHOLE, 0]
                for entry in entries[count:]:
                    total -= search.amount[entry & POSITION]
                known[0] = total
            if columns > 2:
                last, score = best_cut_of_classes(
                    entries[:count], search.channel, search.mass, measure, columns, totals, least, to_beat
                )
            else:
                # Gini on two classes is twice the sum of squares of their numbers.
                last, score = best_cut_of_numbers(
                    entries[:count],
                    search.amount,
                    search.mass,
                    known[columns - 1],
                    known[columns],
                    least,
                    to_beat / columns,
                )
                score *= columns
            if last < 0:
                continue
            offer["cut"], offer["above"] = entries[last] >> CODE_SHIFT, entries[last + 1] >> CODE_SHIFT
        elif field["row"] < 0:
            continue
        else:
            table, count = search.tables[0][field["row"] * stride :], 0
            for column in range(stride):
                known[column] = 0.0
            for level in range(levels):
                if table[level * stride + columns + 1]:
                    order[count], count = level, count + 1
                    for column in range(stride):
                        known[column] += table[(level * stride + column) & POSITION]
            if count < 2:
                continue
            taken, apart = 0, 0
            if field["kind"] == NOMINAL and columns > 2 and count <= MOST_LEVELS_TO_ENUMERATE:
                apart, score = best_subset(
                    table, order, count, measure, columns, totals, search.sides, least, to_beat
                )
            else:
                if field["kind"] == NOMINAL:
                    rank_levels(table, order, count, columns, totals, search.sides[0])
                taken, score = best_run(table, order, count, measure, columns, totals, least, to_beat)
            if not taken and not apart:
                continue
            if field["kind"] == NOMINAL:
                route_levels(search.routes[field["row"] :], levels, order, count, taken, apart)
            else:
                offer["cut"], offer["above"] = order[taken - 1], order[taken]
            if field["kind"] == ORDERED:
                route_ordered(search, field["row"], levels, (offer["cut"] + offer["above"] - 1) // 2, 0)
        offer["branches"], offer["gain"] = 2, score
        to_beat = to_beat if method.offers_all else score


@supplies(subtree.choose_split, CartMethod)
def choose_split(method: CartMethod, data: Data, draft: Draft, search: Search, node: int) -> None:
    winner, held, to_beat = -1, draft.nodes[node], method.least_score / TIE**2
    for index in range(len(search.offers)):
        offer = search.offers[index]
        if offer["branches"] and offer["gain"] > to_beat * TIE:
            winner, to_beat = index, offer["gain"]
    slot = claim(draft.shared, TESTS_USED, 1 + method.surrogates, len(draft.tests)) if winner >= 0 else -1
    if slot >= 0:
        write_test(data, search, winner, BELOW_MIDPOINT, draft, slot)
        held["branches"] = 2
        held["test"] = slot
        held["tests"] = 1
        held["score"] = search.offers[winner]["gain"]


@supplies(subtree.place_records, CartMethod)
def place_records(
    method: CartMethod,
    data: Data,
    draft: Draft,
    search: Search,
    division: Division,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    held, branch = draft.nodes[node], division.branch
    apply_split(data, draft, node, records, lists, start, branch)
    # For each branch: the weight, the mass, and the sum of the target or of the class positions.
    low, high, unplaced = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0
    for position in range(len(records)):
        record, is_low, is_high = records[position], branch[position] == 0, branch[position] == 1
        weight, unplaced = record["weight"], unplaced + (branch[position] < 0)
        mass = weight * method.masses[record["label"]]
        total = mass * (method.targets[record["row"]] if len(method.targets) else record["label"])
        low = low[0] + is_low * weight, low[1] + is_low * mass, low[2] + is_low * total
        high = high[0] + is_high * weight, high[1] + is_high * mass, high[2] + is_high * total
    # Ties go to what rpart calls the right child: the one with the higher mean.
    sides, right = (low[0], high[0]), int(low[2] * high[1] < high[2] * low[1])
    field = data.fields[draft.tests[held["test"]]["field"]]
    can_miss = field["gaps"] or (field["kind"] != CONTINUOUS and field["levels"] > 2)
    if method.surrogates and (can_miss or not method.spares_surrogates):
        add_surrogates(method, data, draft, search, branch, node, records, lists, start, sides, right)
    heavier = STAY if sides[0] == sides[1] else int(sides[0] < sides[1])
    held["fallback"] = right if heavier == STAY else heavier
    for position in range(len(records) if unplaced and not halted(draft.shared) else 0):
        if branch[position] < 0:
            for test in range(held["test"] + 1, held["test"] + held["tests"]):
                if branch[position] < 0:
                    one = records[position : position + 1]
                    apply_test(data, draft.tests, test, draft.routes, one, branch[position:])
            branch[position] = heavier if branch[position] < 0 else branch[position]
