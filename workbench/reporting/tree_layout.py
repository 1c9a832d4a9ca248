"""Tidy positions for boxes of any width, in linear time and without recursion.

After Buchheim, Jünger and Leipert, "Improving Walker's algorithm to run in linear time" (2002).
"""

from collections.abc import Sequence

_NONE = -1


def tidy_centers(
    parents: Sequence[int], widths: Sequence[float], sibling_gap: float, cousin_gap: float
) -> list[float]:
    """The middle of each box, the leftmost edge being 0.

    Nodes stand level by level with siblings side by side, as in `Tree`; the root's parent is -1.
    """
    walk = _Walk(parents, widths, sibling_gap, cousin_gap)
    for node in reversed(range(len(parents))):
        if walk.first[node] != _NONE:
            walk.place_children(node)
    centers = [walk.middle[0]]
    carried = [0.0]
    for node in range(1, len(parents)):
        above = carried[parents[node]]
        centers.append(walk.position[node] + above)
        carried.append(above + walk.modifier[node])
    left = min(center - width / 2 for center, width in zip(centers, widths, strict=True))
    return [center - left for center in centers]


class _Walk:
    def __init__(
        self, parents: Sequence[int], widths: Sequence[float], sibling_gap: float, cousin_gap: float
    ) -> None:
        count = len(parents)
        self.parents, self.widths = parents, widths
        self.sibling_gap, self.cousin_gap = sibling_gap, cousin_gap
        self.first, self.last = [_NONE] * count, [_NONE] * count
        for node in range(1, count):
            self.last[parents[node]] = node
            if self.first[parents[node]] == _NONE:
                self.first[parents[node]] = node
        # The next node down each contour: a child, or for a leaf a thread into a deeper neighbour.
        self.down_left, self.down_right = self.first.copy(), self.last.copy()
        self.ancestor = list(range(count))
        self.position, self.modifier, self.middle = [0.0] * count, [0.0] * count, [0.0] * count
        self.shift, self.change = [0.0] * count, [0.0] * count

    def place_children(self, parent: int) -> None:
        """Set the finished subtrees side by side, as close as their contours allow."""
        first, last = self.first[parent], self.last[parent]
        self.position[first] = self.middle[first]
        default = first
        for node in range(first + 1, last + 1):
            apart = (self.widths[node - 1] + self.widths[node]) / 2 + self.sibling_gap
            self.position[node] = self.position[node - 1] + apart
            self.modifier[node] = self.position[node] - self.middle[node]
            default = self._push_apart(node, first, default)
        shift = change = 0.0
        for node in range(last, first - 1, -1):
            self.position[node] += shift
            self.modifier[node] += shift
            change += self.change[node]
            shift += self.shift[node] + change
        self.middle[parent] = (self.position[first] + self.position[last]) / 2

    def _push_apart(self, node: int, first: int, default: int) -> int:
        """Walk down the facing contours of this subtree and of those to its left."""
        modifier, down_left, down_right = self.modifier, self.down_left, self.down_right
        far_left, left, right, far_right = first, node - 1, node, node
        far_left_sum, left_sum = modifier[far_left], modifier[left]
        right_sum = far_right_sum = modifier[node]
        while down_right[left] != _NONE and down_left[right] != _NONE:
            far_left, left = down_left[far_left], down_right[left]
            right, far_right = down_left[right], down_right[far_right]
            self.ancestor[far_right] = node
            apart = (self.widths[left] + self.widths[right]) / 2 + self.cousin_gap
            overlap = self.position[left] + left_sum + apart - self.position[right] - right_sum
            if overlap > 0:
                blocker = self.ancestor[left]
                self._move(blocker if self.parents[blocker] == self.parents[node] else default, node, overlap)
                right_sum += overlap
                far_right_sum += overlap
            far_left_sum += modifier[far_left]
            left_sum += modifier[left]
            right_sum += modifier[right]
            far_right_sum += modifier[far_right]
        if down_right[left] != _NONE and down_right[far_right] == _NONE:
            down_left[far_right] = down_right[far_right] = down_right[left]
            modifier[far_right] += left_sum - far_right_sum
        if down_left[right] != _NONE and down_left[far_left] == _NONE:
            down_left[far_left] = down_right[far_left] = down_left[right]
            modifier[far_left] += right_sum - far_left_sum
            return node
        return default

    def _move(self, blocker: int, node: int, distance: float) -> None:
        """Move a subtree, and note that those between it and its blocker share the new room evenly."""
        each = distance / (node - blocker)
        self.change[node] -= each
        self.change[blocker] += each
        self.shift[node] += distance
        self.position[node] += distance
        self.modifier[node] += distance
