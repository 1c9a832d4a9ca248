"""The one grower: it finds room for a tree, and runs the jobs that grow or prune it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from workbench.induction.dataset import Dataset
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
from workbench.induction.growing import MOST_RECORDS_IN_A_JOB, Growing
from workbench.induction.lists import sort_lists
from workbench.induction.memory import filling
from workbench.induction.subtree import Method, describe_node
from workbench.induction.tree import Longs, Structs, Tree
from workbench.induction.workspace import PENDING, Workspace, Workspaces
from workbench.task import Task
from workbench.threads import Job, batches, map_jobs, run_jobs

# A job smaller than this many values costs more to hand to a thread than it gains.
_LEAST_VALUES_TO_SHARE = 200_000
_VALUES_FOR_A_RECORD = 20  # what handling a record costs, apart from its fields
# Beyond this, the pages that one stage has touched are too dear to hold through the next.
_MOST_RECORDS_TO_KEEP_SCRATCH = 250_000
_MOST_ROUTES = 2**31 - 1
_MOST_COUNTS_AT_FIRST = 1 << 25  # the system may refuse a huge array even if it is never filled
# Room is left for the copies that this many levels of splits would make.
_LEVELS_OF_COPIES = 4

Trim = Callable[[Draft], None]
"""Cuts a grown draft back, before it is copied into a tree."""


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
        self.job_size = max(min(len(dataset) // 16, MOST_RECORDS_IN_A_JOB), worth_sharing)
        """Up to this many records are one thread's work. The number of threads must not matter."""
        self._room = _Room(copies=4 if dataset.fields["gaps"][dataset.usable].any() else 1)
        self._workspaces: dict[tuple[int, int, bool], Workspaces] = {}

    def grow(
        self, method: Method, records: Structs, task: Task, depth: int = 0, trim: Trim | None = None
    ) -> Tree:
        """A tree, or with a `depth` the branch that would grow there."""

        def roots(draft: Draft, workspaces: Workspaces) -> list[Job]:
            if not describe_node(method, draft, 0, records, depth):
                return []
            return self.sprout(method, draft, workspaces, 0, records, depth)

        return self.edit(method, None, records, roots, task, trim)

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
        growing = Growing(self, method, draft, workspaces, one_level, len(records))
        return [partial(growing.grow, records, None, [(node, 0, len(records), depth)], 0)]

    def edit(
        self,
        method: Method,
        tree: Tree | None,
        records: Structs,
        jobs: Callable[[Draft, Workspaces], list[Job]],
        task: Task,
        trim: Trim | None = None,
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
            if len(self.dataset) > _MOST_RECORDS_TO_KEEP_SCRATCH:
                workspaces.release()
            if not draft.shared[HALT]:
                if trim:
                    trim(draft)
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


def _report(task: Task, draft: Draft, whole: float) -> None:
    task.report(draft.shared[PROGRESS] / whole)
