"""Nodes whose records fit a worker: gathered there, the ordinary core grows or prunes their subtrees."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workbench.cluster.growing.course import Course
from workbench.cluster.growing.paths import Paths
from workbench.cluster.growing.shards import Shard
from workbench.cluster.work import packed
from workbench.induction.dataset import CONTINUOUS, NOMINAL
from workbench.induction.encoding import Column, encode
from workbench.induction.grower import Grower
from workbench.induction.tree import Flags, Floats, Structs
from workbench.task import Task

# What the core needs at most, with the records as they came.
_BYTES_PER_VALUE, _BYTES_PER_RECORD = 56, 200

_Records = tuple[Floats, Any, Floats]
"""Values by field and record, outcomes, and weights."""


class Handover(NamedTuple):
    """Asks for what `finish` makes of a node's records."""

    records: int
    finish: Callable[[Grower, Structs], Any]


def most_records(course: Course) -> int:
    """That a worker takes on at once."""
    return course.cluster.room // (_BYTES_PER_VALUE * len(course.dataset.fields) + _BYTES_PER_RECORD)


def handed_over(
    course: Course,
    usable: Flags,
    handovers: Mapping[int, Handover],
    paths_to: Callable[[Collection[int]], Paths],
    task: Task,
) -> dict[int, Any]:
    nodes, sizes = list(handovers), [each.records for each in handovers.values()]
    # Small enough for every thread to get some.
    room = min(most_records(course), sum(sizes) // (2 * course.cluster.threads))
    groups = [nodes[run.start : run.stop] for run in packed(sizes, room)]
    dataset = course.dataset
    batches = [
        (
            paths_to(group),
            _Finisher({node: handovers[node] for node in group}, dataset.fields, usable, dataset.classes),
        )
        for group in groups
    ]
    results = course.cluster.regrouped(_taken, batches, course.shards, task)
    return {node: found for result in results for node, found in result.items()}


def _taken(paths: Paths, shard: Shard) -> dict[int, _Records]:
    return {
        node: (shard.values.take(rows, axis=1), shard.outcomes.take(rows), weights.copy())
        for node, rows, weights in paths.follow(shard)
    }


@dataclass(frozen=True, eq=False)
class _Finisher:
    handovers: Mapping[int, Handover]
    fields: Structs
    usable: Flags
    classes: int

    def __call__(self, pieces: Sequence[dict[int, _Records]]) -> dict[int, Any]:
        return {
            node: each.finish(*self._encoded([piece[node] for piece in pieces]))
            for node, each in self.handovers.items()
        }

    def _encoded(self, pieces: Sequence[_Records]) -> tuple[Grower, Structs]:
        values, outcomes, weights = (np.concatenate(each, axis=-1) for each in zip(*pieces, strict=True))
        columns = [
            Column(kind, own if kind == CONTINUOUS else np.nan_to_num(own, nan=-1).astype(np.int32), levels)
            for own, (kind, levels) in zip(values, self.fields[["kind", "levels"]].tolist(), strict=True)
        ]
        target = Column(NOMINAL if self.classes else CONTINUOUS, outcomes, self.classes)
        dataset = encode(columns, target, slice(None), Task())
        for name in "gaps", "single":  # facts about the whole table
            dataset.fields[name] = self.fields[name]
        return Grower(dataset.restricted(self.usable)), dataset.records(weights)
