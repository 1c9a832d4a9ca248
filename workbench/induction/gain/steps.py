"""The grower's steps for ID3, C4.5 and C5.0."""

import numpy as np

from workbench.induction import subtree
from workbench.induction.dataset import CONTINUOUS, ORDERED, Data
from workbench.induction.division import apply_split
from workbench.induction.draft import TESTS_USED, Draft, claim
from workbench.induction.gain.entropy import (
    KNOWN,
    WHOLE,
    Limits,
    best_list_cut,
    impurities,
    split_information,
)
from workbench.induction.gain.grouping import offer_groups, offer_one_against_rest
from workbench.induction.gain.method import BY_LEVEL, C45, C50, GROUPED, ID3, GainMethod
from workbench.induction.gain.tabled import IMPURITIES, LOGS, WEIGHTS, best_table_cut, count_table, is_cut
from workbench.induction.kernel import helper, inlined, supplies
from workbench.induction.lists import CODE_SHIFT, known_count, take_off
from workbench.induction.splits import route_ordered, seen_as, write_test
from workbench.induction.subtree import count_classes
from workbench.induction.tree import SPREAD, STAY, Longs, Structs
from workbench.induction.workspace import Division, Search

# C4.5 takes quantities closer than this as equal.
SMALL = 1e-6
_ROUNDING = 1e-9
# A copy of a record that weighs less is a sliver.
SLIVER = 0.1


@inlined
def _allowance(method: GainMethod, weight: float) -> float:
    """How many leaves a node of a later boosting trial may have."""
    return float(np.rint(method.leaves_per_weight * weight)) if method.leaves_per_weight else np.inf


@supplies(subtree.describe, GainMethod)
def describe(method: GainMethod, draft: Draft, node: int, records: Structs, depth: int) -> bool:
    count_classes(draft, node, records)
    weight, errors = draft.nodes[node]["weight"], draft.nodes[node]["risk"]
    is_pure = weight - errors >= 0.999 * weight if method.program == C50 else errors < SMALL
    is_light = weight < max(2 * method.min_weight, method.min_parent) - _ROUNDING
    return not (is_pure or is_light or depth >= method.max_depth or _allowance(method, weight) < 2)


@supplies(subtree.offer_splits, GainMethod)
def offer_splits(
    method: GainMethod,
    data: Data,
    draft: Draft,
    search: Search,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    weight, declared, totals = draft.nodes[node]["weight"], draft.counts.shape[1], search.totals
    channel, amount, sides, marks = search.channel, search.amount, search.sides, search.marks
    # Only the classes that are present get a column.
    classes = 0
    for label in range(declared):
        marks[label], totals[WHOLE, classes] = classes, draft.counts[node, label]
        classes += draft.counts[node, label] > 0
    totals[WHOLE, classes], stride = weight, classes + 1
    for position in range(len(records)):
        channel[position], amount[position] = marks[records[position]["label"]], records[position]["weight"]
    impurities(totals[WHOLE], 1, classes, sides[1], sides[2])
    node_impurity, weight_log = sides[2, 0], sides[1, classes]
    height = count_table(method, data, search, records, classes)
    sums = search.tables[WEIGHTS][classes * height :]
    impurity = search.tables[IMPURITIES]
    above = data.table_rows
    tie = max(SMALL * weight * (method.program != C50), 1e-13 * weight * np.log2(weight + 2))
    for index in range(len(data.fields)):
        field, offer = data.fields[index], search.offers[index]
        row, levels, offer["branches"] = field["row"], field["levels"], 0
        if field["list"] >= 0:
            entries = lists[field["list"]][start : start + len(records)]
            known, known_impurity = known_count(entries, levels), node_impurity
            for label in range(stride):
                totals[KNOWN, label] = totals[WHOLE, label]
            if known < len(entries):
                take_off(entries[known:], channel, amount, totals[KNOWN], classes)
                impurities(totals[KNOWN], 1, classes, sides[1], sides[2])
                known_impurity = sides[2, 0]
            offer["known"] = totals[KNOWN, classes]
            limits = cut_limits(method, offer["known"] / declared, weight, tie)
            cut = best_list_cut(
                entries[:known], channel, amount, classes, known_impurity, limits, totals, sides, marks
            )
            if cut.position < 0:
                continue
            offer["cut"] = entries[cut.position] >> CODE_SHIFT
            offer["above"] = entries[cut.position + 1] >> CODE_SHIFT
            offer["lowest"], offer["highest"] = entries[0] >> CODE_SHIFT, entries[known - 1] >> CODE_SHIFT
        elif row < 0:
            continue
        else:
            offer["known"], is_ordered = sums[row + levels + 1], field["kind"] == ORDERED
            if not is_cut(method, field["kind"], levels):
                _offer_nominal(method, search, index, row, levels, classes, height, weight, weight_log)
                continue
            limits = cut_limits(method, 0.0 if is_ordered else offer["known"] / declared, weight, tie)
            lows = sums[row:]
            cut = best_table_cut(lows, impurity[row:], impurity[above:], levels, limits)
            above += levels
            if cut.position < 0:
                continue
            lowest = last_low = highest = 0
            for level in range(levels):
                lowest, last_low = lowest + (lows[level] <= 0), last_low + (lows[level] < cut.low)
                highest += lows[level] < lows[levels - 1]
            offer["lowest"] = lowest
            offer["cut"] = last_low
            offer["above"] = cut.position
            offer["highest"] = highest
            if is_ordered:
                route_ordered(search, row, levels, cut.position - 1, 0)
        offer["branches"], offer["width"] = 2, 3
        offer["gain"], offer["low"], offer["choices"] = cut.gain / weight, cut.low, cut.choices
    charge_cuts(method, data, search.offers, weight)


@inlined
def cut_limits(method: GainMethod, weight_per_class: float, weight: float, tie: float) -> Limits:
    side = max(method.min_weight, min(25.0, 0.1 * weight_per_class * method.charges_cuts))
    if method.program == C50:
        return Limits(side - 1e-5, side - _ROUNDING, tie, False, weight)
    return Limits(side - SMALL, side - SMALL, tie, method.cuts_by_ratio, weight)


@inlined
def _offer_nominal(
    method: GainMethod,
    search: Search,
    index: int,
    row: int,
    levels: int,
    classes: int,
    height: int,
    weight: float,
    weight_log: float,
) -> None:
    offer, most_branches = search.offers[index], _allowance(method, weight) + 1
    offer["choices"] = 0
    if levels > 2 and method.nominal != BY_LEVEL:
        if method.nominal == GROUPED:
            offer_groups(search, index, row, levels, classes, height, weight, method.min_weight)
        else:
            offer_one_against_rest(search, index, row, levels, classes, height, weight, method.min_weight)
        offer["branches"] *= offer["branches"] <= most_branches
        return
    sums = search.tables[WEIGHTS][classes * height + row :]
    sum_logs = search.tables[LOGS][classes * height + row :]
    impurity, routes = search.tables[IMPURITIES][row:], search.routes[row:]
    gain, logs, sizeable, filled = impurity[levels + 1], sum_logs[levels], 0, 0
    least = method.min_weight - (_ROUNDING if method.program == C50 else SMALL)
    for level in range(levels):
        gain, logs = gain - impurity[level], logs + sum_logs[level]
        sizeable, filled = sizeable + (sums[level] >= least), filled + (sums[level] > 0.5)
        routes[level] = level
    offer["branches"], offer["width"] = levels * ((sizeable >= 2) & (filled <= most_branches)), levels + 1
    offer["information"] = (weight_log - logs) / weight
    offer["gain"] = offer["net"] = gain / weight


@helper
def charge_cuts(method: GainMethod, data: Data, offers: Structs, weight: float) -> None:
    """A cut pays for the choice among its rivals; in C5.0, less if it lies in a wide gap."""
    for index in range(len(offers)):
        field, offer = data.fields[index], offers[index]
        if offer["branches"] and offer["choices"]:
            choices = float(offer["choices"]) if method.charges_cuts else 1.0
            if method.program == C50 and field["kind"] == CONTINUOUS:
                values, single = data.values[field["values"] :], field["single"] != 0
                extent = seen_as(values[offer["highest"]], single) - seen_as(values[offer["lowest"]], single)
                gap = seen_as(values[offer["above"]], single) - seen_as(values[offer["cut"]], single)
                choices = min(choices, extent / gap)
            offer["net"], offer["information"] = offer["gain"] - np.log2(choices) / weight, 0.0
            if offer["net"] > 0:
                offer["information"] = split_information(weight, offer["known"], offer["low"]) / weight


@helper
def least_net_gain(method: GainMethod, fields: Structs, offers: Structs, weight: float) -> float:
    """The net gain that an offer needs in order to compete on its ratio."""
    total, counted = 0.0, 0
    for index in range(len(offers)):
        is_many_valued = fields[index]["kind"] != CONTINUOUS and fields[index]["levels"] >= method.many_levels
        if in_play(method, offers, index) and not is_many_valued:
            total += seen_as(offers[index]["net"], method.program == C50)
            counted += 1
    if not counted:
        return np.inf
    if method.program == C50:
        naming = 0.9 * np.log2(counted) / weight
        return float(0.999 * (method.average_share * total / counted + method.description_share * naming))
    return total / counted - 0.001 if method.program == C45 else 0.0


@inlined
def in_play(method: GainMethod, offers: Structs, index: int) -> bool:
    offer = offers[index]
    if method.program == C50:
        return bool(offer["branches"] and offer["net"] >= 1e-4)
    return bool(offer["branches"] and (offer["net"] > SMALL or not offer["choices"]))


@supplies(subtree.choose_split, GainMethod)
def choose_split(method: GainMethod, data: Data, draft: Draft, search: Search, node: int) -> None:
    offers, held, single = search.offers, draft.nodes[node], method.program == C50
    floor = max(least_net_gain(method, data.fields, offers, held["weight"]), method.least_gain - _ROUNDING)
    winner, best_ratio, best_gain = -1, 0.0, 0.0
    for index in range(len(offers)):
        # In float32, fields that divide the records alike come out equal, and the earlier one wins.
        gain = seen_as(offers[index]["net"], single)
        information = seen_as(offers[index]["information"], single)
        if not in_play(method, offers, index) or gain < floor or information <= 0:
            continue
        ratio = gain if method.program == ID3 else seen_as(gain / information, single)
        wins = ratio > best_ratio + (0.0 if single else SMALL)
        if single and not wins and ratio > 0.999 * best_ratio:
            narrower_by = offers[winner]["width"] - offers[index]["width"]
            wins = narrower_by > 0 or (narrower_by == 0 and gain > best_gain)
        if wins:
            winner, best_ratio, best_gain = index, ratio, gain
    slot = claim(draft.shared, TESTS_USED, 1, len(draft.tests)) if winner >= 0 else -1
    if slot >= 0:
        write_test(data, search, winner, method.placement, draft, slot)
        held["branches"], held["test"], held["tests"] = offers[winner]["branches"], slot, 1
        held["fallback"], held["score"] = SPREAD, offers[winner]["gain"] * held["weight"]


@supplies(subtree.place_records, GainMethod)
def place_records(
    method: GainMethod,
    data: Data,
    draft: Draft,
    search: Search,
    division: Division,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    branch, held = division.branch, draft.nodes[node]
    apply_split(data, draft, node, records, lists, start, branch)
    most = most_missing(method, len(records), held["branches"])
    if most < len(records):
        missing = 0
        for position in range(len(records)):
            missing += branch[position] == SPREAD
        for position in range(len(records) if missing > most else 0):
            if branch[position] == SPREAD and records[position]["weight"] < SLIVER:
                branch[position] = STAY


@inlined
def most_missing(method: GainMethod, records: int, branches: int) -> int:
    """When more records than this lack the tested field, slivers are no longer copied into the branches."""
    is_large_and_wide = records > 1000 and branches + (method.nominal == BY_LEVEL) >= 10
    return records // 2 if method.program == C50 and is_large_and_wide else records
