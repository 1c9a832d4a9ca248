"""C5.0's tidying: drop the levels that cannot arrive, and merge sibling leaves that agree."""

import numpy as np

from workbench.induction.dataset import NOMINAL
from workbench.induction.draft import Draft, editable, finished
from workbench.induction.kernel import kernel
from workbench.induction.tree import Ints, Structs, Tree

# Which sibling leaves of one class merge.
EMPTY_ONES, EMPTY_AND_FULL_APART, ALL = 0, 1, 2


def tidied(tree: Tree, fields: Structs, merging: int) -> Tree:
    if not len(tree.routes):
        return tree
    draft = editable(tree)
    order, parents = np.zeros((2, len(tree)), np.int32)
    renamed = np.empty(tree.nodes["branches"].max(), np.int32)
    _tidy(draft, fields, merging, order, parents, renamed, np.empty(2 * tree.counts.shape[1], np.int32))
    return finished(draft, fields["levels"])


@kernel
def _tidy(
    draft: Draft, fields: Structs, merging: int, order: Ints, parents: Ints, renamed: Ints, merged: Ints
) -> None:
    nodes, tests, routes = draft.nodes, draft.tests, draft.routes
    done, found = 0, 1
    while done < found:
        index = order[done]
        node, done = nodes[index], done + 1
        if node["branches"] and tests[node["test"]]["route"] >= 0:
            field, route = tests[node["test"]]["field"], tests[node["test"]]["route"]
            levels, below = fields[field]["levels"], index
            while below:
                above = nodes[parents[below]]
                for level in range(levels if tests[above["test"]]["field"] == field else 0):
                    if routes[tests[above["test"]]["route"] + level] != below - above["child"]:
                        routes[route + level] = -1
                below = parents[below]
            for branch in range(node["branches"]):
                renamed[branch] = 0 if nodes[node["child"] + branch]["weight"] > 0 else -1
            for level in range(levels):
                if routes[route + level] >= 0:
                    renamed[routes[route + level]] = 0
            for kind in range(len(merged)):
                merged[kind] = -1
            may_merge, kept = fields[field]["kind"] == NOMINAL and levels > 2 and not node["forced"], 0
            for branch in range(node["branches"]):
                if renamed[branch] < 0:
                    continue
                child = nodes[node["child"] + branch]
                is_full = child["weight"] > 0 and merging != ALL
                kind = 2 * child["label"] + is_full
                merges = may_merge and not child["branches"] and not (is_full and merging == EMPTY_ONES)
                if merges and merged[kind] >= 0:
                    renamed[branch] = merged[kind]
                    into = nodes[node["child"] + merged[kind]]
                    into["weight"] += child["weight"]
                    into["risk"] += child["risk"]
                    into["records"] += child["records"]
                else:
                    merged[kind] = kept if merges else merged[kind]
                    renamed[branch], nodes[node["child"] + kept] = kept, child
                    kept += 1
                for label in range(draft.counts.shape[1] if renamed[branch] != branch else 0):
                    draft.counts[node["child"] + renamed[branch], label] += draft.counts[
                        node["child"] + branch, label
                    ]
                    draft.counts[node["child"] + branch, label] = 0.0
            node["branches"] = kept
            for level in range(levels):
                if routes[route + level] >= 0:
                    routes[route + level] = renamed[routes[route + level]]
        for child_index in range(node["child"], node["child"] + node["branches"]):
            order[found], parents[child_index] = child_index, index
            found += 1
