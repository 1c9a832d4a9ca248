from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.reporting.tree_layout import tidy_centers

SIBLING_GAP, COUSIN_GAP = 8, 14


def parents_of(branches):
    """Level by level: each node in turn gets the next number of children."""
    parents = [-1]
    for node, count in enumerate(branches):
        if node < len(parents):
            parents += [node] * count
    return parents


@settings(max_examples=150)
@given(st.lists(st.sampled_from([0, 0, 1, 2, 2, 3, 5]), max_size=60), st.integers(0, 1000))
def test_boxes_never_overlap_and_parents_stand_over_their_children(branches, seed):
    parents = parents_of([2, *branches])
    widths = np.random.default_rng(seed).uniform(20, 200, len(parents)).tolist()
    centers = tidy_centers(parents, widths, SIBLING_GAP, COUSIN_GAP)
    depths = [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    for left, right in pairwise(range(len(parents))):
        if depths[left] == depths[right]:
            gap = SIBLING_GAP if parents[left] == parents[right] else COUSIN_GAP
            assert centers[right] - centers[left] >= (widths[left] + widths[right]) / 2 + gap - 1e-6
    for parent in set(parents[1:]):
        children = [center for center, above in zip(centers, parents, strict=True) if above == parent]
        assert centers[parent] == pytest.approx((children[0] + children[-1]) / 2)
    assert min(np.array(centers) - np.array(widths) / 2) == pytest.approx(0)


def test_leaves_between_two_large_subtrees_are_spaced_evenly():
    parents = parents_of([4, 5, 0, 0, 5])
    centers = tidy_centers(parents, [10] * len(parents), 10, 10)
    assert centers[1:5] == pytest.approx([45, 45 + 100 / 3, 45 + 200 / 3, 145])


def test_a_small_subtree_tucks_in_above_a_wide_one():
    parents = parents_of([2, 0, 6])
    centers = tidy_centers(parents, [10] * len(parents), 10, 10)
    assert centers[2] - centers[1] == 20


def test_five_thousand_levels_need_no_recursion():
    parents = parents_of([2, *[0, 2] * 4999])
    centers = tidy_centers(parents, [10] * len(parents), 10, 10)
    assert centers[-1] - centers[0] == 5000 * 10


def test_a_lone_root():
    assert tidy_centers([-1], [40], 8, 8) == [20]
