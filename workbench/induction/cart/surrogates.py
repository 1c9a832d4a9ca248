"""Surrogates: the splits on other fields that best imitate a node's own."""

from workbench.induction.cart.method import CartMethod
from workbench.induction.dataset import NOMINAL, ORDERED, Data
from workbench.induction.draft import Draft
from workbench.induction.kernel import helper
from workbench.induction.lists import CODE_SHIFT, POSITION, known_count, tally
from workbench.induction.splits import BELOW_MIDPOINT, route_ordered, write_test
from workbench.induction.tree import Floats, Ints, Longs, Structs
from workbench.induction.workspace import Search

_UNPLACED = 2
_STRIDE = 3
_TIE = 1 + 1e-12


@helper
def add_surrogates(
    method: CartMethod,
    data: Data,
    draft: Draft,
    search: Search,
    branch: Ints,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
    sides: tuple[float, float],
    right: int,
) -> None:
    """`sides` is the weight that the split sends each way; an even tie goes to the branch `right`."""
    held, offers, amount = draft.nodes[node], search.offers, search.amount
    for position in range(len(records)):
        search.channel[position] = _UNPLACED if branch[position] < 0 else branch[position]
        search.mass[position] = weight = records[position]["weight"]
        amount[position] = 0.0 if branch[position] < 0 else weight * (1 - 2 * branch[position])
    weights = counts = search.tables[0]
    tally(data, records, search.channel, search.mass, weights, _STRIDE, _STRIDE)
    if not method.has_unit_masses:
        counts = search.tables[1]
        for position in range(len(records)):
            search.mass[position] = 1.0
        tally(data, records, search.channel, search.mass, counts, _STRIDE, _STRIDE)
    majority, ranking, kept = max(sides[0], sides[1]), search.marks, 0
    for index in range(len(data.fields)):
        field, row = data.fields[index], data.fields[index]["row"]
        if index == draft.tests[held["test"]]["field"] or (row < 0 and field["list"] < 0):
            continue
        to_beat = _TIE * (majority if kept < method.surrogates else offers[ranking[kept - 1]]["gain"])
        own_weights, own_counts = weights[row * _STRIDE :], counts[row * _STRIDE :]
        if field["list"] >= 0:
            entries = lists[field["list"]][start : start + len(records)]
            agreement = _imitate_with_list(entries, field["levels"], amount, sides, to_beat, offers, index)
        elif field["kind"] == NOMINAL:
            agreement = _imitate_with_levels(
                own_weights, own_counts, field["levels"], right, search.routes[row:]
            )
        else:
            agreement = _imitate_with_table(own_weights, own_counts, field["levels"], to_beat, offers, index)
        if agreement > to_beat:
            offers[index]["gain"] = agreement
            kept = min(kept + 1, method.surrogates)
            hole = kept - 1
            while hole and offers[ranking[hole - 1]]["gain"] * _TIE < agreement:
                ranking[hole] = ranking[hole - 1]
                hole -= 1
            ranking[hole] = index
    for rank in range(kept):
        field, offer, slot = data.fields[ranking[rank]], offers[ranking[rank]], held["test"] + 1 + rank
        if field["kind"] == ORDERED:
            route_ordered(
                search,
                field["row"],
                field["levels"],
                (offer["cut"] + offer["above"] - 1) // 2,
                offer["flipped"],
            )
        write_test(data, search, ranking[rank], BELOW_MIDPOINT, draft, slot)
        draft.tests[slot]["agreement"] = (offer["gain"] - majority) / (sides[0] + sides[1] - majority)
    held["tests"] = 1 + kept


@helper
def _imitate_with_list(
    entries: Longs,
    levels: int,
    amount: Floats,
    sides: tuple[float, float],
    to_beat: float,
    offers: Structs,
    index: int,
) -> float:
    """`amount` is a record's weight: positive for the first branch, negative for the second, else 0."""
    known, first_side, second_side = known_count(entries, levels), sides[0], sides[1]
    for rank in range(known, len(entries)):
        first_side -= max(amount[entries[rank] & POSITION], 0.0)
        second_side += min(amount[entries[rank] & POSITION], 0.0)
    # Two placed records must lie on each side.
    end, placed = known, 0
    while end and placed < 2:
        end -= 1
        placed += amount[entries[end] & POSITION] != 0
    first, placed = -1, 0
    while first < end and placed < 2:
        first += 1
        placed += first < end and amount[entries[first] & POSITION] != 0
    lead, agreement, offer = 0.0, 0.0, offers[index]
    above, below = to_beat - second_side, first_side - to_beat
    for rank in range(end):
        lead += amount[entries[rank] & POSITION]
        if (lead > above or lead < below) and rank >= first and entries[rank] ^ entries[rank + 1] > POSITION:
            agreement = max(second_side + lead, first_side - lead)
            above, below = agreement * _TIE - second_side, first_side - agreement * _TIE
            offer["cut"], offer["above"] = entries[rank] >> CODE_SHIFT, entries[rank + 1] >> CODE_SHIFT
            offer["flipped"] = first_side - lead > second_side + lead
    return agreement


@helper
def _imitate_with_table(
    weights: Floats, counts: Floats, levels: int, to_beat: float, offers: Structs, index: int
) -> float:
    first_side, second_side, placed = 0.0, 0.0, 0.0
    for row in range(0, levels * _STRIDE, _STRIDE):
        first_side, second_side = first_side + weights[row], second_side + weights[row + 1]
        placed += counts[row] + counts[row + 1]
    lead, low, last, agreement, offer = 0.0, 0.0, 0, 0.0, offers[index]
    for level in range(levels):
        row = level * _STRIDE
        if counts[row] + counts[row + 1] + counts[row + _UNPLACED]:
            if 2 <= low <= placed - 2 and max(second_side + lead, first_side - lead) > to_beat:
                agreement = max(second_side + lead, first_side - lead)
                to_beat = agreement * _TIE
                offer["cut"] = last
                offer["above"] = level
                offer["flipped"] = first_side - lead > second_side + lead
            lead += weights[row] - weights[row + 1]
            low += counts[row] + counts[row + 1]
            last = level
    return agreement


@helper
def _imitate_with_levels(weights: Floats, counts: Floats, levels: int, right: int, routes: Ints) -> float:
    lead = 0.0
    for row in range(0, levels * _STRIDE, _STRIDE):
        lead += weights[row] - weights[row + 1]
    heavier = int(lead < 0) if lead else right
    agreement, agreeing, disagreeing = 0.0, 0.0, 0.0
    for level in range(levels):
        row = level * _STRIDE
        side = heavier if weights[row] == weights[row + 1] else int(weights[row] < weights[row + 1])
        routes[level] = side if weights[row + side] else -1
        agreement += weights[row + side]
        agreeing, disagreeing = agreeing + counts[row + side], disagreeing + counts[row + 1 - side]
    # rpart drops a rule with under two records against it, even a perfect one; the same trees need the same.
    return agreement if agreeing >= 2 and disagreeing >= 2 else 0.0
