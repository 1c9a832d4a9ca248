"""The jobs that grow a tree: one for each large node, and one for each bundle of small siblings."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from workbench.induction.dataset import RECORD, Data
from workbench.induction.division import divide_lists
from workbench.induction.draft import Draft
from workbench.induction.memory import copied, copy_into, filling
from workbench.induction.subtree import ALL_STAGES, OFFER, PLAN, Method, divide_node, grow_subtree
from workbench.induction.tree import Longs, Structs
from workbench.induction.workspace import Workspace, Workspaces
from workbench.threads import Job, at_once, even_ranges, thread_count

if TYPE_CHECKING:
    from workbench.induction.grower import Grower

MOST_RECORDS_IN_A_JOB = 16_000
_USUAL_LEVELS = 12  # beneath the node of a job
_LEAST_ENTRIES_TO_SHARE = 80_000

Entry = tuple[int, int, int, int]
"""A pending node: its number, start, size and depth."""


@dataclass(frozen=True, eq=False)
class Growing:
    """The jobs that grow the nodes of one draft."""

    grower: "Grower"
    method: Method
    draft: Draft
    workspaces: Workspaces
    one_level: bool
    size: int
    """How many records the first node has."""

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
        return max(usual, min(usual * _USUAL_LEVELS // levels, 2 * MOST_RECORDS_IN_A_JOB))

    def _run(
        self, work: Workspace, data: Data, waiting: int, records: Structs, lists: Longs, stages: int
    ) -> int:
        scratch = work.search, work.division, work.pending
        return grow_subtree(self.method, data, self.draft, *scratch, waiting, records, lists, stages)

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
            data, records = self.grower.dataset.data, work.records[: own_lists.shape[1]]
            self._run(work, data, len(nodes), records, own_lists, ALL_STAGES)

    def _split(self, records: Structs, divided: Structs, lists: Longs, entry: Entry, limit: int) -> list[Job]:
        node, start, size, depth = entry
        shares = self._shares(size)
        with self.workspaces.borrowed() as work:
            total = self._plan(work, records, lists, entry, shares)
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
            shared = self.method, self.draft, work.division, work.pending
            count = divide_node(*shared, 0, records, lists[:0] if len(shares) > 1 else lists, divided, start)
            if count and fits and len(shares) > 1:
                self._divide_lists(work, lists, entry, shares)
            children = work.pending[: 0 if self.one_level else count].tolist()
        limits = [child[1] for child in children] + [limit]
        return [
            partial(self.grow, divided, lists if fits else None, children[bundle], limits[bundle.stop])
            for bundle in bundles([child[1:3] for child in children], self._job_size(depth + 1))
        ]

    def _shares(self, size: int) -> list[range]:
        """A node's lists, divided among the threads that its part of the tree's records can keep busy."""
        count = self.workspaces.list_count
        threads = min(
            round(thread_count() * size / self.size), count, count * size // _LEAST_ENTRIES_TO_SHARE
        )
        return even_ranges(count, max(threads, 1))

    def _plan(
        self, work: Workspace, records: Structs, lists: Longs, entry: Entry, shares: list[range]
    ) -> int:
        data, work.pending[0] = self.grower.dataset.data, entry
        if len(shares) == 1 or not self.method.offers_apart:
            return self._run(work, data, 1, records, lists, OFFER | PLAN)

        def offer(share: range) -> Structs:
            """The first share has the tabled fields too, since their routes stay in the workspace."""
            with self.workspaces.borrowed() if share.start else nullcontext(work) as own:
                own.pending[0] = entry
                self._run(own, data.only(share, not share.start), 1, records, lists, OFFER)
                return copied(own.search.offers)

        for share, offers in zip(
            shares[1:], at_once([partial(offer, each) for each in shares])[1:], strict=True
        ):
            is_own = (share.start <= data.fields["list"]) & (data.fields["list"] < share.stop)
            work.search.offers[is_own] = offers[is_own]
        return self._run(work, data, 1, records, lists, PLAN)

    def _divide_lists(self, work: Workspace, lists: Longs, entry: Entry, shares: list[range]) -> None:
        node, start, size, _depth = entry
        count = int(self.draft.nodes[node]["branches"])

        with ExitStack() as borrowed:
            divisions = [work.division]
            for _share in shares[1:]:
                own = borrowed.enter_context(self.workspaces.borrowed()).division
                copy_into(own.place, work.division.place[:size])
                copy_into(own.branches, work.division.branches[:count])
                divisions.append(own._replace(branch=work.division.branch))
            at_once(
                [
                    partial(divide_lists, division, size, count, lists[share.start : share.stop], start)
                    for division, share in zip(divisions, shares, strict=True)
                ]
            )


def bundles(parts: Sequence[tuple[int, int]], job_size: int) -> list[slice]:
    """Siblings by start and size as jobs, largest first: a large one alone, small neighbours together."""
    found, first = [], 0
    for index, (start, size) in enumerate(parts):
        if index > first and start + size - parts[first][0] > job_size:
            found.append(slice(first, first := index))
    found += [slice(first, len(parts))] * (first < len(parts))
    return sorted(found, key=lambda bundle: parts[bundle.start][0] - sum(parts[bundle.stop - 1]))
