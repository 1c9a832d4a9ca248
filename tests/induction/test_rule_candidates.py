"""The candidate rules that bit sets find, against trying each removal on every record."""

import math

import numpy as np
import pandas as pd
import pytest

from tests.induction.tables import mixed
from workbench import C50Classifier
from workbench.induction.gain import c50
from workbench.induction.rules import building


def impurity(*parts):
    return sum(-part * math.log2(part / sum(parts)) for part in parts if part > 1e-9)


def meeting(tree, dataset, node):
    """The records that take the branch into the node."""
    parent = tree.nodes[tree.parents[node]]
    test, branch = tree.tests[parent["test"]], node - parent["child"]
    codes, levels = dataset.codes[test["field"]], dataset.fields["levels"][test["field"]]
    if test["route"] < 0:
        return (codes < levels) & ((codes > test["cut"]) == branch)
    return np.append(tree.routes[test["route"] :][:levels], -1)[codes] == branch


def slow_candidate(tree, dataset, weights, bits, node):
    """The nodes whose conditions remain and the rows that they cover, or None."""
    masks = {step: meeting(tree, dataset, step) for step in tree.path(node)[1:]}
    wrong = weights * (dataset.labels != tree.nodes["label"][node])
    others, own = wrong.sum(), weights.sum() - wrong.sum()

    def covered(without=None):
        return np.all([mask for step, mask in masks.items() if step != without], axis=0)

    def rate(rows):
        return np.float32((wrong[rows].sum() + 1) / (weights[rows].sum() + 2))

    while True:
        errors = wrong[rows := covered()].sum()
        right = weights[rows].sum() - errors
        benefit = impurity(own, others) - impurity(right, errors) - impurity(own - right, others - errors)
        is_dear = 0.23 * (bits[list(masks)].sum() - math.log2(math.factorial(len(masks)))) > benefit
        weakest = min(reversed(masks), key=lambda step: rate(covered(step))) if len(masks) > 1 else None
        if weakest is None or not (is_dear or rate(covered(weakest)) <= rate(rows)):
            return None if is_dear or right + errors <= 0.99 else (list(masks), np.flatnonzero(rows).tolist())
        del masks[weakest]


@pytest.mark.parametrize(
    ("gaps", "groups", "weighted"), [(0, False, False), (0.1, True, False), (0.05, True, True)]
)
def test_each_node_keeps_the_same_conditions_and_covers_the_same_records(gaps, groups, weighted, monkeypatch):
    rng = np.random.default_rng(1)
    inputs, target = mixed(11, 2700, gaps=gaps)
    # More levels than a tile's extents have bits for.
    shops = np.where(
        rng.random(2700) < 0.5, rng.integers(0, 90, 2700), 3 * rng.integers(0, 30, 2700) + target.cat.codes
    )
    inputs["shop"] = pd.Categorical(shops.astype(str))
    seen = {}
    rules_from, generalised = c50.rules_from, building._generalised

    def note_lesson(tree, dataset, weights, *rest):
        seen.update(tree=tree, dataset=dataset, weights=weights)
        return rules_from(tree, dataset, weights, *rest)

    def note_candidates(tree, records, paths, task):
        found = generalised(tree, records, paths, task)
        seen.update(rows=records.rows, bits=paths.bits, found=found._replace(covered=found.covered.copy()))
        return found

    monkeypatch.setattr(c50, "rules_from", note_lesson)
    monkeypatch.setattr(building, "_generalised", note_candidates)
    weights = rng.integers(1, 4, 2700) if weighted else None
    C50Classifier("rules", groups, pruning_severity=1, global_pruning=False).fit(inputs, target, weights)

    tree, found, fast = seen["tree"], seen["found"], {}
    conditions = np.split(found.conditions, found.starts("conditions")[1:-1])
    coverage = found.take_coverage(np.arange(len(conditions)))
    entries = map(slice, coverage.starts, coverage.ends)
    for node, kept, own in zip(found.figures["node"].tolist(), conditions, entries, strict=True):
        entry, bit = np.nonzero(coverage.bits[own, None] >> np.arange(64) & 1)
        fast[node] = kept.tolist(), sorted(seen["rows"][64 * coverage.others[own][entry] + bit].tolist())
    slow = {
        node: candidate
        for node in range(1, len(tree))
        if tree.nodes["weight"][node] >= 1
        and (candidate := slow_candidate(tree, seen["dataset"], seen["weights"], seen["bits"], node))
    }
    assert len(slow) > 50
    assert fast == slow
