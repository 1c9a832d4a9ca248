"""The grower's steps for CHAID.

An offer's gain is minus the logarithm of its p, and its net the same of the adjusted p. Its information is
the logarithm of Bonferroni's multiplier, and its choices are the categories present.
"""

from workbench.induction import subtree
from workbench.induction.cart.steps import predict_node
from workbench.induction.chaid.groups import Groups, compare_all
from workbench.induction.chaid.merging import Partners, log_multiplier, merge_categories
from workbench.induction.chaid.method import ChaidMethod
from workbench.induction.chaid.packs import summarise
from workbench.induction.dataset import CONTINUOUS, NOMINAL, ORDERED, Data
from workbench.induction.draft import TESTS_USED, Draft, claim
from workbench.induction.kernel import helper, supplies
from workbench.induction.lists import POSITION
from workbench.induction.significance import CERTAIN, exceeds
from workbench.induction.splits import DATA_VALUE, write_test
from workbench.induction.tree import NO_LIMIT, Floats, Ints, Longs, Structs
from workbench.induction.workspace import Division, Search


@supplies(subtree.describe, ChaidMethod)
def describe(method: ChaidMethod, draft: Draft, node: int, records: Structs, depth: int) -> bool:
    predict_node(method.targets, method.losses, method.has_costs, draft, node, records)
    held, present = draft.nodes[node], 0
    for label in range(draft.counts.shape[1]):
        present += draft.counts[node, label] > 0
    is_mixed = present > 1 if present else held["risk"] > 0
    return bool(is_mixed and held["weight"] >= method.min_parent and depth < method.max_depth)


@supplies(subtree.offer_splits, ChaidMethod)
def offer_splits(
    method: ChaidMethod,
    data: Data,
    draft: Draft,
    search: Search,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    """The routes on offer are by category, the missing one last; -1 for one that is absent."""
    merging, stride = method.merging, method.merging.columns + 1
    summarise(method.packs, records, method.targets, draft.nodes[node]["mean"], stride, search.tables[0])
    for index in range(len(data.fields)):
        field, offer, missing = data.fields[index], search.offers[index], method.categories[index]
        offer["branches"] = offer["choices"] = 0
        table, routes = search.tables[0][field["row"] * stride :], search.routes[field["row"] :]
        given, count = search.tables[1], 0
        for category in range(missing + 1):
            routes[category] = -1
            if table[category * stride + merging.columns] > 0:
                for column in range(stride):
                    given[count * stride + column] = table[category * stride + column]
                routes[category], count = count, count + 1
        offer["choices"] = count
        if count < 2:
            continue
        marks, is_ordered = search.marks, field["kind"] != NOMINAL
        fixed = count - (is_ordered and routes[missing] >= 0)
        groups = Groups(
            marks[:count], given, search.tables[2], marks[3 * count :], search.sides[0], is_ordered, fixed
        )
        partners = Partners(marks[count:], search.sides[1], marks[2 * count :])
        branches = merge_categories(merging, groups, partners, draft.shared)
        if branches < 2:
            continue
        (offer["statistic"], offer["freedom"], offer["residual"]), least = compare_all(merging, groups)
        offer["branches"], offer["gain"] = branches, -least
        offer["information"] = log_multiplier(merging, groups, branches) if method.adjusts else 0.0
        offer["net"] = offer["gain"] - offer["information"]
        for branch in range(branches):
            partners.of[groups.members[branch]] = branch
        for category in range(missing + 1):
            if routes[category] >= 0:
                routes[category] = partners.of[groups.leaders[routes[category]]]
        if field["kind"] == ORDERED:
            _route_absent_levels(routes[:missing])


@helper
def _route_absent_levels(routes: Ints) -> None:
    """As with empty bins: to the branch above, and beyond the last to that one."""
    branch = 0
    for level in range(len(routes)):
        branch = max(branch, routes[level])
    for level in range(len(routes) - 1, -1, -1):
        routes[level] = branch = branch if routes[level] < 0 else routes[level]


@supplies(subtree.choose_split, ChaidMethod)
def choose_split(method: ChaidMethod, data: Data, draft: Draft, search: Search, node: int) -> None:
    winner, offers = -1, search.offers
    for index in range(len(offers)):
        if offers[index]["branches"] and (winner < 0 or exceeds(offers[index]["net"], offers[winner]["net"])):
            winner = index
    if winner < 0 or min(-offers[winner]["net"], 0.0) > method.log_alpha:
        return
    write_offer(method, data, search, winner, draft, node)


@helper
def write_offer(method: ChaidMethod, data: Data, search: Search, index: int, draft: Draft, node: int) -> None:
    field, offer, missing = data.fields[index], search.offers[index], method.categories[index]
    routes, count = search.routes[field["row"] :], offer["branches"] - 1 if field["kind"] == CONTINUOUS else 1
    slot = claim(draft.shared, TESTS_USED, count, len(draft.tests))
    if slot < 0:
        return
    if field["kind"] == CONTINUOUS:
        _write_thresholds(index, routes[:missing], method.limits[index], draft.tests[slot : slot + count])
    else:
        write_test(data, search, index, DATA_VALUE, draft, slot)
    draft.tests[slot]["missing"], held = routes[missing] + 1, draft.nodes[node]
    held["branches"], held["test"], held["tests"] = offer["branches"], slot, count
    held["score"] = min(max(offer["net"], 0.0), CERTAIN)


@helper
def _write_thresholds(index: int, routes: Ints, limits: Floats, tests: Structs) -> None:
    """A branch ends with its last occupied bin; the last one that has values does not end."""
    for branch in range(len(tests)):
        test = tests[branch]
        test["field"], test["route"], test["flipped"], test["missing"] = index, -1, 0, 0
        test["cut"], test["threshold"], test["agreement"] = 0, NO_LIMIT, 1.0
    last = -1
    for number in range(len(routes)):
        if routes[number] >= 0:
            if last >= 0 and routes[number] > routes[last]:
                tests[routes[last]]["threshold"] = limits[last]
            last = number


@helper
def _side(tests: Structs, value: float) -> int:
    side = 0
    for limit in range(len(tests)):
        side += value > tests[limit]["threshold"]
    return side


@supplies(subtree.place_records, ChaidMethod)
def place_records(
    method: ChaidMethod,
    data: Data,
    draft: Draft,
    search: Search,
    division: Division,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    """By the thresholds and not their codes, so that a tree grown on bins fits the table of all values."""
    held, branch, branches = draft.nodes[node], division.branch, division.branches
    tests = draft.tests[held["test"] : held["test"] + held["tests"]]
    field, codes, route = data.fields[tests[0]["field"]], data.codes[tests[0]["field"]], tests[0]["route"]
    values, missing, missing_branch = data.values[field["values"] :], field["levels"], tests[0]["missing"] - 1
    if missing < len(search.marks):
        sides = search.marks
        for code in range(missing):
            sides[code] = draft.routes[route + code] if route >= 0 else _side(tests, values[code])
        sides[missing] = missing_branch
        for position in range(len(records)):
            branch[position] = sides[codes[records[position]["row"]] & POSITION]
    else:
        for position in range(len(records)):
            code = codes[records[position]["row"]]
            branch[position] = missing_branch if code == missing else _side(tests, values[code])
    for side in range(held["branches"]):
        branches[side]["weight"] = 0.0
    unplaced = 0
    for position in range(len(records)):
        if branch[position] < 0:
            unplaced += 1
        else:
            branches[branch[position]]["weight"] += records[position]["weight"]
    largest = 0
    for side in range(held["branches"]):
        largest = side if branches[side]["weight"] > branches[largest]["weight"] * (1 + 1e-12) else largest
    held["fallback"] = largest
    # Only a split made by hand leaves any.
    for position in range(len(records) if unplaced else 0):
        branch[position] = largest if branch[position] < 0 else branch[position]
