"""The one grower: it finds room for a tree, and shares its nodes among the threads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from workbench.induction.dataset import RECORD, Dataset
from workbench.induction.draft import (
    CANCELLED,
    DRAFT_FULL,
    HALT,
    PROGRESS,
    PROGRESS_UNIT,
    ROUTES_USED,
    Draft,
    finished,
    new_draft,
)
from workbench.induction.lists import sort_lists
from workbench.induction.memory import copy_into, filling
from workbench.induction.subtree import Method, describe_node, divide_node, grow_subtree
from workbench.induction.tree import Longs, Structs, Tree
from workbench.induction.workspace import PENDING, Workspace, Workspaces
from workbench.task import Task
from workbench.threads import Job, batches, map_jobs, run_jobs

# A job smaller than this many values costs more to hand to a thread than it gains.
_LEAST_VALUES_TO_SHARE = 200_000
_VALUES_FOR_A_RECORD = 20  # what handling a record costs, apart from its fields
_MOST_RECORDS_IN_A_JOB = 16_000
_USUAL_LEVELS = 12  # beneath the node of a job
_MOST_ROUTES = 2**31 - 1
_MOST_COUNTS_AT_FIRST = 1 << 25  # the system may refuse a huge array even if it is never filled
# Room is left for the copies that this many levels of splits would make.
_LEVELS_OF_COPIES = 4


Entry = tuple[int, int, int, int]
"""A pending node: its number, start, size and depth."""


class _Room(NamedTuple):
    """How many times the usual room a tree gets."""

    copies: int
    nodes: int = 1
    routes: int = 1


class Grower:
    """Grows trees on any weighted set of one table's records."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        worth_sharing = _LEAST_VALUES_TO_SHARE // (len(dataset.fields) + _VALUES_FOR_A_RECORD)
        self.job_size = max(min(len(dataset) // 16, _MOST_RECORDS_IN_A_JOB), worth_sharing)
        """Up to this many records are one thread's work. The number of threads must not matter."""
        self._room = _Room(copies=4 if dataset.fields["gaps"][dataset.usable].any() else 1)
        self._workspaces: dict[tuple[int, int, bool], Workspaces] = {}

    def grow(self, method: Method, records: Structs, task: Task, depth: int = 0) -> Tree:
        """A tree, or with a `depth` the branch that would grow there."""

        def roots(draft: Draft, workspaces: Workspaces) -> list[Job]:
            if not describe_node(method, draft, 0, records, depth):
                return []
            return self.sprout(method, draft, workspaces, 0, records, depth)

        return self.edit(method, None, records, roots, task)

    def sprout(
        self,
        method: Method,
        draft: Draft,
        workspaces: Workspaces,
        node: int,
        records: Structs,
        depth: int,
        one_level: bool = False,
    ) -> list[Job]:
        """The job that grows a described node of the draft, keeping its test if it has one."""
        growing = _Growing(self, method, draft, workspaces, one_level)
        return [partial(growing.grow, records, None, [(node, 0, len(records), depth)], 0)]

    def edit(
        self,
        method: Method,
        tree: Tree | None,
        records: Structs,
        jobs: Callable[[Draft, Workspaces], list[Job]],
        task: Task,
    ) -> Tree:
        """Run jobs on a draft of the tree; should they run out of room, start again with more."""
        whole = float(records["weight"].sum()) * PROGRESS_UNIT or 1.0
        while True:
            room = self._room
            draft, workspaces = self.room_for(method, tree)
            try:
                run_jobs(jobs(draft, workspaces), partial(_report, task, draft, whole))
            except BaseException:
                draft.shared[HALT] = CANCELLED
                raise
            if not draft.shared[HALT]:
                return finished(draft, self.dataset.fields["levels"])
            if draft.shared[HALT] != DRAFT_FULL:
                room = room._replace(copies=4 * room.copies)
            elif draft.shared[ROUTES_USED] > len(draft.routes):
                if len(draft.routes) >= _MOST_ROUTES:
                    raise MemoryError
                room = room._replace(routes=4 * room.routes)
            else:
                room = room._replace(nodes=4 * room.nodes)
            self._room = _Room(*map(max, room, self._room))  # other trees may be growing too

    def room_for(self, method: Method, tree: Tree | None) -> tuple[Draft, Workspaces]:
        fields = self.dataset.data.fields
        levels = int(fields["levels"][fields["row"] >= 0].max(initial=2))
        room, classes = self._room, self.dataset.classes
        key = room.copies, room.nodes, method.pairs_levels
        splits = min(len(self.dataset) + 64, _MOST_COUNTS_AT_FIRST // (classes + 1)) * room.nodes
        tests = splits * method.tests_per_node
        routes = min(tests * min(levels, 16) * room.routes, _MOST_ROUTES)
        draft = new_draft(classes, splits * 4, tests, routes, tree)
        workspaces = self._workspaces.get(key)
        if workspaces is None:
            nodes = splits * 8  # a draft may hold a tree from another draft, and as much again
            workspaces = Workspaces(self.dataset, key[0], nodes, levels * method.pairs_levels)
            self._workspaces = {key: workspaces}
        return draft, workspaces

    def sort(
        self, work: Workspace, nodes: Structs, records: Structs, lists: Longs, batch: range | None = None
    ) -> None:
        """Fill the lists of pending nodes, for a batch of the fields or for all."""
        batch, spare = batch or range(len(self.dataset.fields)), work.division.spare_list
        sort_lists(
            self.dataset.data, nodes, records, lists, batch.start, batch.stop, spare, work.search.marks
        )

    def sorted_lists(self, workspaces: Workspaces, records: Structs, room: int) -> Longs:
        lists = filling(np.int64, workspaces.list_count, room)
        node = np.array([(0, 0, len(records), 0)], PENDING)

        def sort(batch: range) -> None:
            with workspaces.borrowed() as work:
                self.sort(work, node, records, lists, batch)

        if len(lists):
            map_jobs(sort, batches(len(self.dataset.fields), len(records), 40_000), Task())
        return lists

    @cached_property
    def room_for_copies(self) -> float:
        """What a large node leaves free for copies of its records, as a share of them."""
        dataset = self.dataset
        sample = dataset.codes[:, :: len(dataset) // 500 + 1][dataset.usable]
        missing = (sample == dataset.fields["levels"][dataset.usable, None]).mean(axis=1)
        return min(_LEVELS_OF_COPIES * float(missing.mean()), 0.5) if len(missing) else 0.0


@dataclass(frozen=True, eq=False)
class _Growing:
    """The jobs that grow the nodes of one draft."""

    grower: Grower
    method: Method
    draft: Draft
    workspaces: Workspaces
    one_level: bool

    def grow(self, records: Structs, lists: Longs | None, entries: list[Entry], limit: int) -> list[Job]:
        """Grow small siblings to the end. Only split a large node, and return its children as jobs.

        The arrays are the job's own up to `limit`. Without lists, the records are only read.
        """
        own = slice(entries[0][1], entries[-1][1] + entries[-1][2])
        if own.stop - own.start <= self._job_size(entries[0][3]) and not self.one_level:
            self._grow_to_the_end(records, lists, entries, own)
            return []
        node, _start, size, depth = entries[0]
        if lists is not None:
            return self._split(records, records, lists, entries[0], limit)
        limit = int(size * (1 + self.grower.room_for_copies)) if len(self.method.plain) else size
        lists = self.grower.sorted_lists(self.workspaces, records[own], limit)
        return self._split(records[own], filling(RECORD, limit), lists, (node, 0, size, depth), limit)

    def _job_size(self, depth: int) -> int:
        """Near the limit of depth, records are less work."""
        usual, levels = self.grower.job_size, max(self.method.max_depth - depth, 1)
        return max(usual, min(usual * _USUAL_LEVELS // levels, 2 * _MOST_RECORDS_IN_A_JOB))

    def _run(self, work: Workspace, waiting: int, records: Structs, lists: Longs, only_plan: bool) -> int:
        shared = self.method, self.grower.dataset.data, self.draft, work.search, work.division, work.pending
        return grow_subtree(*shared, waiting, records, lists, only_plan)

    def _grow_to_the_end(
        self, records: Structs, lists: Longs | None, entries: list[Entry], own: slice
    ) -> None:
        with self.workspaces.borrowed() as work:
            size, nodes = own.stop - own.start, work.pending[: len(entries)]
            nodes[:] = entries
            nodes["start"] -= own.start
            own_lists = self.workspaces.lists_of(work, size)
            copy_into(work.records, records[own])
            if lists is None:
                self.grower.sort(work, nodes, work.records, own_lists)
            else:
                own_lists[:, :size] = lists[:, own]
            self._run(work, len(nodes), work.records[: own_lists.shape[1]], own_lists, False)

    def _split(self, records: Structs, divided: Structs, lists: Longs, entry: Entry, limit: int) -> list[Job]:
        node, start, _size, depth = entry
        with self.workspaces.borrowed() as work:
            work.pending[0] = entry
            total = self._run(work, 1, records, lists, True)
            if not total:
                return []
            fits = total <= limit - start
            if fits:
                # The children share what room is left.
                starts = work.division.branches["start"][: self.draft.nodes[node]["branches"]]
                starts[:] = starts * (limit - start) // total
            else:
                # Lists for all the copies at once could take many times the memory: each job sorts its own.
                divided, lists, start = filling(RECORD, total), lists[:0], 0
            count = divide_node(
                self.method, self.draft, work.division, work.pending, 0, records, lists, divided, start
            )
            children = work.pending[: 0 if self.one_level else count].tolist()
        limits = [child[1] for child in children] + [limit]
        return [
            partial(self.grow, divided, lists if fits else None, children[bundle], limits[bundle.stop])
            for bundle in bundles([child[1:3] for child in children], self._job_size(depth + 1))
        ]


def bundles(parts: Sequence[tuple[int, int]], job_size: int) -> list[slice]:
    """Siblings by start and size as jobs, largest first: a large one alone, small neighbours together."""
    found, first = [], 0
    for index, (start, size) in enumerate(parts):
        if index > first and start + size - parts[first][0] > job_size:
            found.append(slice(first, first := index))
    found += [slice(first, len(parts))] * (first < len(parts))
    return sorted(found, key=lambda bundle: parts[bundle.start][0] - sum(parts[bundle.stop - 1]))


def _report(task: Task, draft: Draft, whole: float) -> None:
    task.report(draft.shared[PROGRESS] / whole)
