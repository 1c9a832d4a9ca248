"""Nodes whose records fit a worker: gathered there, the ordinary core finishes their subtrees."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from workbench.cluster.growing.shards import Paths, Shard
from workbench.cluster.growing.top import Bud, Top
from workbench.cluster.session import packed
from workbench.induction.dataset import CONTINUOUS, NOMINAL, Column, encode
from workbench.induction.grower import Grower
from workbench.induction.tree import Flags, Floats, Structs
from workbench.language import _
from workbench.task import Task

T = TypeVar("T")
Finish = Callable[[Grower, Any, Structs, int], T]
"""Takes the grower, the method, the records and their depth."""
Taken = dict[int, tuple[Floats, Any, Floats]]
"""By node: values[field, record], outcomes and weights."""


@dataclass(frozen=True, eq=False)
class _Batch(Generic[T]):
    paths: Paths
    nodes: Sequence[tuple[int, Any, int]]
    """The number, method and depth of each."""
    fields: Structs
    usable: Flags
    classes: int
    finish: Finish[T]

    def taken(self, shard: Shard) -> Taken:
        return {
            node: (shard.values.take(rows, axis=1), shard.outcomes.take(rows), weights.copy())
            for node, rows, weights in self.paths.follow(shard)
        }

    def finished(self, pieces: Sequence[Taken]) -> list[T]:
        return [
            self._grown([piece[node] for piece in pieces], method, depth)
            for node, method, depth in self.nodes
        ]

    def _grown(self, pieces: Sequence[tuple[Floats, Any, Floats]], method: Any, depth: int) -> T:
        values, outcomes, weights = (np.concatenate(each, axis=-1) for each in zip(*pieces, strict=True))
        columns = [
            Column(kind, own if kind == CONTINUOUS else np.nan_to_num(own, nan=-1).astype(np.int32), levels)
            for own, (kind, levels) in zip(values, self.fields[["kind", "levels"]].tolist(), strict=True)
        ]
        dataset = encode(
            columns,
            Column(NOMINAL if self.classes else CONTINUOUS, outcomes, self.classes),
            slice(None),
            Task(),
        )
        del values, columns
        for name in "gaps", "single":  # facts about the whole table
            dataset.fields[name] = self.fields[name]
        return self.finish(Grower(dataset.restricted(self.usable)), method, dataset.records(weights), depth)


def finished_subtrees(top: Top, finish: Finish[T], task: Task) -> Iterator[tuple[Bud, T]]:
    cluster, buds = top.course.cluster, top.small
    # Small enough for every thread to get some.
    room = min(top.fitting, max(sum(bud.records for bud in buds) // (2 * cluster.threads), 1))
    groups = [buds[run.start : run.stop] for run in packed([bud.records for bud in buds], room)]
    batches = [
        _Batch(
            top.paths_to([bud.number for bud in group]),
            [(bud.number, bud.method, bud.depth) for bud in group],
            top.fields,
            top.usable,
            top.classes,
            finish,
        )
        for group in groups
    ]
    task.report(0, _("Finishing the subtrees on the workers"))
    results = cluster.regrouped(_Batch.taken, _Batch.finished, batches, top.course.shards, task)
    for group, found in zip(groups, results, strict=True):
        yield from zip(group, found, strict=True)
