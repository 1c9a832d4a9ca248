"""Handing a node's records and lists to its children.

A child holds its own records first, then a lighter copy of each record that enters every branch.
"""

from workbench.induction.kernel import helper, kernel
from workbench.induction.lists import POSITION
from workbench.induction.tree import SPREAD, STAY, Floats, Ints, Longs, Structs
from workbench.induction.workspace import Division


@kernel
def apply_test(
    fields: Structs, codes: Ints, tests: Structs, test: int, routes: Ints, records: Structs, branch: Ints
) -> None:
    """The branch of each record, or SPREAD where the test cannot place it."""
    field, route, cut, flipped = (
        tests[test]["field"],
        tests[test]["route"],
        tests[test]["cut"],
        tests[test]["flipped"],
    )
    column, missing = codes[field], fields[field]["levels"]
    for position in range(len(records)):
        code = column[records[position]["row"]]
        if code == missing:
            branch[position] = SPREAD
        elif route < 0:
            branch[position] = (code > cut) ^ flipped
        else:
            branch[position] = SPREAD if routes[route + code] < 0 else routes[route + code]


@kernel
def plan_division(
    division: Division, records: Structs, count: int, plain: Floats, least_weight: float
) -> int:
    """Lay out `count` children for `division.branch`, and return how many records they hold together.

    Shares go by weight times `plain` of the class. A child lighter than `least_weight` gets nothing.
    """
    branch, branches = division.branch, division.branches
    for index in range(count):
        branches[index]["known"], branches[index]["share"], branches[index]["weight"] = 0, 0.0, 0.0
    spread, spread_weight, known_weight = 0, 0.0, 0.0
    for position in range(len(records)):
        weight = records[position]["weight"]
        plain_weight = weight * plain[records[position]["label"]]
        if branch[position] >= 0:
            taken = branches[branch[position]]
            division.place[position] = taken["known"]
            taken["known"] += 1
            taken["weight"] += weight
            taken["share"] += plain_weight
            known_weight += plain_weight
        elif branch[position] == SPREAD:
            division.place[position] = spread
            spread += 1
            spread_weight += plain_weight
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
    branch, place, branches, spare = (
        division.branch,
        division.place,
        division.branches,
        division.spare_records,
    )
    for position in range(len(records)):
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


@helper
def divide_lists(
    division: Division, size: int, count: int, lists: Longs, start: int, targets: Longs, to: int
) -> None:
    """Write the children's lists from `to` on, which may be where the node's own start."""
    branch, place, branches, spare = division.branch, division.place, division.branches, division.spare_list
    low_size = branches[0]["size"]
    if count == 2 and branches[0]["known"] + branches[1]["known"] == low_size + branches[1]["size"] == size:
        # The usual case, without a branch to mispredict: write to both sides, and keep one.
        for position in range(size):
            place[position] = 2 * place[position] + branch[position]
        for index in range(len(lists)):
            entries, target = lists[index][start:], targets[index][to:]
            low = 0
            for rank in range(size):
                moved = place[entries[rank] & POSITION]
                target[low & POSITION] = spare[(rank - low) & POSITION] = (
                    entries[rank] & ~POSITION | moved >> 1
                )
                low += ~moved & 1
            for rank in range(size - low):
                target[(low + rank) & POSITION] = spare[rank]
        return
    for index in range(len(lists)):
        entries, target = lists[index][start:], targets[index][to:]
        for rank in range(size):
            spare[rank] = entries[rank]
        for child in range(count):
            branches[child]["cursor"] = branches[child]["start"]
        for rank in range(size):
            position = spare[rank] & POSITION
            entry = spare[rank] & ~POSITION | place[position]
            if branch[position] >= 0:
                taken = branches[branch[position]]
                target[taken["cursor"]] = entry
                taken["cursor"] += 1
            elif branch[position] == SPREAD:
                for child in range(count):
                    taken = branches[child]
                    if taken["size"]:
                        target[taken["cursor"]] = entry + taken["known"]
                        taken["cursor"] += 1
