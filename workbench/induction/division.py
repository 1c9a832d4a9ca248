"""Handing a node's records and lists to its children.

A child holds its own records first, then a lighter copy of each record that enters every branch.
"""

import numpy as np

from workbench.induction.dataset import Data
from workbench.induction.draft import Draft
from workbench.induction.kernel import helper, kernel
from workbench.induction.lists import CODE_SHIFT, POSITION
from workbench.induction.tree import SPREAD, STAY, Floats, Ints, Longs, Structs
from workbench.induction.workspace import Division


@helper
def apply_test(data: Data, tests: Structs, index: int, routes: Ints, records: Structs, branch: Ints) -> None:
    """The branch of each record, or SPREAD where the test cannot place it."""
    test, codes, cells = tests[index], data.codes[tests[index]["field"]], data.cells
    route, cut, flipped = test["route"], test["cut"], test["flipped"]
    cell, missing = data.fields[test["field"]]["cell"], data.fields[test["field"]]["levels"]
    for position in range(len(records)):
        row = records[position]["row"]
        # A record's cells share a cache line, which the tests above have already fetched.
        code = np.int64(codes[row] if cell < 0 else cells[row, cell])
        taken = (code > cut) ^ flipped if route < 0 else routes[route + min(code, missing - 1)]
        branch[position] = SPREAD if (code == missing) | (taken < 0) else taken


@helper
def apply_split(
    data: Data, draft: Draft, node: int, records: Structs, lists: Longs, start: int, branch: Ints
) -> None:
    """As `apply_test`, but from the node's sorted list if it has one: a large table's codes are far apart."""
    test = draft.tests[draft.nodes[node]["test"]]
    field = data.fields[test["field"]]
    if field["list"] < 0 or not len(lists):
        apply_test(data, draft.tests, draft.nodes[node]["test"], draft.routes, records, branch)
        return
    entries, cut, missing = lists[field["list"]][start:], test["cut"], field["levels"]
    for rank in range(len(records)):
        code = entries[rank] >> CODE_SHIFT
        branch[entries[rank] & POSITION] = SPREAD if code == missing else code > cut


@helper
def plan_division(
    division: Division, records: Structs, count: int, plain: Floats, least_weight: float
) -> int:
    """Lay out `count` children for `division.branch`, and return how many records they hold together.

    Shares go by weight times `plain` of the class. A child lighter than `least_weight` gets nothing.
    Without `plain`, no record enters every branch, and each counts as 1.
    """
    branch, branches, place, is_weighed = division.branch, division.branches, division.place, len(plain) > 0
    for index in range(count):
        branches[index]["known"], branches[index]["share"], branches[index]["weight"] = 0, 0.0, 0.0
    spread, spread_weight = 0, 0.0
    # Two branches, the usual case, are summed in registers.
    lows, highs, low_weight, high_weight, low_plain, high_plain = 0, 0, 0.0, 0.0, 0.0, 0.0
    for position in range(len(records)):
        weight, side = records[position]["weight"], branch[position]
        plain_weight = weight * plain[records[position]["label"]] if is_weighed else 0.0
        if side == SPREAD:
            place[position] = spread
            spread += 1
            spread_weight += plain_weight
        elif side >= 0 and count == 2:
            place[position] = lows + side * (highs - lows)
            lows, highs = lows + 1 - side, highs + side
            if is_weighed:
                low_weight, high_weight = low_weight + weight * (1 - side), high_weight + weight * side
                low_plain, high_plain = (
                    low_plain + plain_weight * (1 - side),
                    high_plain + plain_weight * side,
                )
        elif side >= 0:
            taken = branches[np.uint32(side)]
            place[position], taken["known"] = taken["known"], taken["known"] + 1
            if is_weighed:
                taken["weight"], taken["share"] = taken["weight"] + weight, taken["share"] + plain_weight
    if count == 2:
        branches[0]["known"], branches[0]["weight"], branches[0]["share"] = lows, low_weight, low_plain
        branches[1]["known"], branches[1]["weight"], branches[1]["share"] = highs, high_weight, high_plain
    for index in range(0 if is_weighed else count):
        branches[index]["weight"] = branches[index]["share"] = branches[index]["known"]
    known_weight = 0.0
    for index in range(count):
        known_weight += branches[index]["share"]
    total, dropped = 0, False
    for index in range(count):
        child = branches[index]
        child["share"] = child["share"] / known_weight if known_weight else 1 / count
        child["weight"] += child["share"] * spread_weight
        is_empty = child["weight"] < least_weight or not child["share"]
        dropped |= is_empty and child["known"] > 0
        child["start"], child["size"] = total, 0 if is_empty else child["known"] + spread
        total += child["size"]
    for position in range(len(records) if dropped else 0):
        if branch[position] >= 0 and not branches[branch[position]]["size"]:
            branch[position] = STAY
    return total


@kernel
def divide_records(division: Division, records: Structs, count: int, target: Structs) -> None:
    """Write the children's records as planned; `target` may start where `records` do."""
    branch = division.branch
    place = division.place
    branches = division.branches
    is_in_place = target.ctypes.data == records.ctypes.data
    spare = division.spare_records if is_in_place else records
    for position in range(len(records) * is_in_place):
        spare[position] = records[position]
    for position in range(len(records)):
        if branch[position] >= 0:
            target[branches[branch[position]]["start"] + place[position]] = spare[position]
        elif branch[position] == SPREAD:
            for index in range(count):
                child = branches[index]
                if child["size"]:
                    copy = child["start"] + child["known"] + place[position]
                    target[copy] = spare[position]
                    target[copy]["weight"] *= child["share"]


@kernel
def divide_lists(division: Division, size: int, count: int, lists: Longs, start: int) -> None:
    """Write the children's lists over the node's own, and beyond if they are longer."""
    branch, place, branches, spare = division.branch, division.place, division.branches, division.spare_list
    if count == 2 and branches[0]["size"] and branches[1]["size"]:
        # No jump to mispredict: write each entry to both sides, and advance where it belongs.
        low_known, high_known = branches[0]["known"], branches[1]["known"]
        is_plain = low_known + high_known == size
        for position in range(size if len(lists) else 0):
            sides = 3 if branch[position] == SPREAD else branch[position] + 1
            place[position] = (
                2 * place[position] + branch[position] if is_plain else 4 * place[position] + sides
            )
        for index in range(len(lists)):
            entries = lists[index][start:]
            low = high = np.int64(0)
            for rank in range(size * is_plain):
                moved = np.int64(place[entries[rank] & POSITION])
                entry = entries[rank] & ~POSITION | moved >> 1
                entries[np.uint64(rank - high)] = spare[np.uint64(high)] = entry
                high += moved & 1
            for rank in range(0 if is_plain else size):
                moved = np.int64(place[entries[rank] & POSITION])
                entry, both = entries[rank] & ~POSITION | moved >> 2, moved & moved >> 1 & 1
                entries[low & POSITION] = entry + both * low_known
                spare[high & POSITION] = entry + both * high_known
                low, high = low + (moved & 1), high + (moved >> 1 & 1)
            highs = entries[branches[1]["start"] :]
            for rank in range(high):
                highs[rank] = spare[rank]
        return
    for index in range(len(lists)):
        entries = lists[index][start:]
        for rank in range(size):
            spare[rank] = entries[rank]
        for child in range(count):
            branches[child]["cursor"] = branches[child]["start"]
        for rank in range(size):
            position = spare[rank] & POSITION
            entry = spare[rank] & ~POSITION | place[position]
            if branch[position] >= 0:
                taken = branches[branch[position]]
                entries[taken["cursor"]] = entry
                taken["cursor"] += 1
            elif branch[position] == SPREAD:
                for child in range(count):
                    taken = branches[child]
                    if taken["size"]:
                        entries[taken["cursor"]] = entry + taken["known"]
                        taken["cursor"] += 1
