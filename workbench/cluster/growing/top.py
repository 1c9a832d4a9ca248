"""Growing the tops of several trees at once. Each node asks its questions, and one pass answers them all."""

import math
from collections import deque
from collections.abc import Callable, Collection, Generator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np

from workbench.cluster.growing.cells import Cells
from workbench.cluster.growing.census import Stretch, census
from workbench.cluster.growing.counting import Answer, Question, answers_of, merged_answers
from workbench.cluster.growing.course import Course
from workbench.cluster.growing.shards import Fork, Paths
from workbench.induction.dataset import RECORD
from workbench.induction.draft import HALT, NODES_USED, Draft, finished, new_draft
from workbench.induction.tree import Flags, Floats, Longs, Structs, Tree
from workbench.language import _
from workbench.task import Task

NO_RECORDS, NO_LISTS = np.empty(0, RECORD), np.empty((0, 0), np.int64)

# What the count tables of one pass may hold, which bounds the driver's memory.
_NUMBERS_PER_PASS = 3_000_000
_BYTES_PER_VALUE, _BYTES_PER_RECORD = 56, 200
_FEW_LEVELS, _FEW_RECORDS = 4, 2000

Asking = Generator[Question | list[Stretch], Any, None]
"""Is sent an `Answer` to each question, and the `census` of each list."""


@dataclass(eq=False)
class Bud:
    """A node at the top of a tree."""

    number: int
    method: Any
    records: int
    """At most; 0 for a branch that stays empty."""
    centre: float = 0.0
    """Near its mean, if the target is a number."""
    fold: int = 0
    """Of a root: the one that it leaves out."""
    parent: "Bud | None" = None
    depth: int = 0
    children: list["Bud"] = field(default_factory=list)
    fork: Fork | None = None
    grown: Tree | Draft | None = None
    """The node alone with its tests, or the whole subtree that a worker has finished."""


class Splitter(Protocol):
    def levels_left(self, bud: Bud) -> float:
        """How many can still grow beneath it; 0 if its depth or size alone makes it a leaf."""

    def ask(self, top: "Top", bud: Bud) -> Asking:
        """Describe the node in `bud.grown`, and if it has a split, `branch` it."""


class Top:
    def __init__(self, course: Course, splitter: Splitter, usable: Flags) -> None:
        self.course, self.usable, self._splitter = course, usable, splitter
        self.fields, self.classes = course.dataset.fields, course.dataset.classes
        self.starts: Longs = np.append(0, np.cumsum(course.blocks * usable))
        self.fitting = course.cluster.room // (_BYTES_PER_VALUE * len(self.fields) + _BYTES_PER_RECORD)
        """The most records that a worker takes on at once."""
        self.buds: list[Bud] = []
        self.small: list[Bud] = []
        """Those that are left to the ordinary core."""
        self._waiting: deque[Bud] = deque()
        self._asked: dict[int, tuple[Asking, Question | list[Stretch]]] = {}
        self._width = max(self.classes, 3) + 3

    def plant(self, method: Any, fold: int) -> Bud:
        survey = self.course.survey
        records = self.course.records - (int(survey.by_fold[fold]) if fold >= 0 else 0)
        return self._added(Bud(len(self.buds), method, records, survey.moments.mean, fold))

    def branch(
        self, bud: Bud, fork: Callable[[list[int]], Fork], records: Sequence[int], centres: Sequence[float]
    ) -> None:
        for size, centre in zip(records, centres, strict=True):
            child = Bud(len(self.buds), bud.method, int(size), centre, parent=bud, depth=bud.depth + 1)
            bud.children.append(self._added(child))
        bud.fork = fork([child.number for child in bud.children])

    def grow(self, levels: float, task: Task) -> None:
        """`levels` is the deepest that the trees can be."""
        levels = min(levels, math.log2(max(self.course.records / max(self.fitting, 1), 1)) + 2)
        expected, settled = sum(bud.records for bud in self.buds) * levels, 0
        most_at_once = max(_NUMBERS_PER_PASS // (int(self.starts[-1] + 1) * self._width), 1)
        while self._waiting or self._asked:
            while self._waiting and len(self._asked) < most_at_once:
                bud = self._waiting.popleft()
                self._advance(bud.number, self._splitter.ask(self, bud), None)
            done = 1 - math.exp(-2 * settled / expected)
            task.report(
                done, _("Growing on the cluster: {count:,} nodes so far").format(count=len(self.buds))
            )
            for number, reply in self._replies(task.silent()).items():
                if not self._advance(number, self._asked[number][0], reply):
                    settled += self.buds[number].records

    def refined(self, cells: Cells, live: Flags, question: Question) -> Generator[Question, Answer, Cells]:
        allowance = _NUMBERS_PER_PASS // (self._width * max(len(self._asked), 1))
        spans = cells.spans(live, allowance)
        answer = yield Question(question.channels, question.centre, question.split, spans=spans)
        return cells.refined(live, spans, answer)

    def draft(self, tests: int) -> Draft:
        return new_draft(self.classes, 0, tests, tests * int(self.fields["levels"].max()))

    def paths_to(self, ends: Collection[int]) -> Paths:
        roots, forks = {}, dict[int, Fork]()
        for bud in (self.buds[number] for number in ends):
            while bud.parent and bud.parent.number not in forks:
                bud = bud.parent
                assert bud.fork
                forks[bud.number] = bud.fork
            if not bud.parent:
                roots[bud.number] = bud.fold
        return Paths(roots, forks, frozenset(ends))

    def tree(self, root: Bud) -> Tree:
        """The buds under a root and their subtrees, joined."""
        buds, parts = [root], []
        for bud in buds:
            buds += bud.children
            parts.append(self._arrays(bud))
        sizes = np.array(
            [[len(nodes) - 1, len(tests), len(routes)] for nodes, _counts, tests, routes in parts]
        )
        first_child = 1
        for bud, (nodes, _counts, tests, _routes), before in zip(
            buds, parts, np.cumsum(sizes, 0) - sizes, strict=True
        ):
            nodes["child"] += first_child if bud.children else len(buds) + before[0] - 1
            nodes["test"] += before[1]
            tests["route"] += before[2] * (tests["route"] >= 0)
            first_child += len(bud.children)
        nodes, counts = (
            np.concatenate([part[at][:1] for part in parts] + [part[at][1:] for part in parts])
            for at in (0, 1)
        )
        tests, routes = (np.concatenate([part[at] for part in parts]) for at in (2, 3))
        shared = np.zeros(HALT + 1, np.int64)
        shared[NODES_USED] = len(nodes)
        return finished(Draft(nodes, counts, tests, routes, shared), self.fields["levels"])

    def _arrays(self, bud: Bud) -> tuple[Structs, Floats, Structs, Any]:
        grown = bud.grown or (bud.parent and bud.parent.grown)
        assert grown
        nodes, counts = grown.nodes.copy(), grown.counts.copy()
        if bud.grown is None:  # an empty leaf predicts what its parent does
            nodes[["branches", "records", "weight", "risk"]], counts[:] = (0, 0, 0, 0), 0
        elif isinstance(grown, Draft):
            nodes["branches"] = len(bud.children)
        tests = grown.tests if isinstance(grown, Tree) else grown.tests[: nodes["tests"][0]]
        return nodes, counts, tests.copy(), grown.routes

    def _added(self, bud: Bud) -> Bud:
        self.buds.append(bud)
        if bud.records:
            levels = self._splitter.levels_left(bud)
            # Moving and sorting many records costs more than counting them for a few more levels.
            most = self.fitting if levels > _FEW_LEVELS else min(self.fitting, _FEW_RECORDS)
            is_small = levels > 0 and bud.records <= most
            (self.small if is_small else self._waiting).append(bud)
        return bud

    def _advance(self, number: int, asking: Asking, reply: Any) -> bool:
        try:
            self._asked[number] = asking, asking.send(reply)
        except StopIteration:
            self._asked.pop(number, None)
        return number in self._asked

    def _replies(self, task: Task) -> dict[int, Any]:
        """A census moves many values, so it waits until nothing else is asked."""
        asked = {number: question for number, (_asking, question) in self._asked.items()}
        if questions := {number: each for number, each in asked.items() if isinstance(each, Question)}:
            work = partial(answers_of, self.paths_to(questions), questions)
            return self.course.cluster.summed(work, merged_answers, self.course.shards, task)
        lists = [each for each in asked.values() if isinstance(each, list)]
        found = census(self.course, [stretch for each in lists for stretch in each], self.paths_to, task)
        return dict(zip(asked, np.split(found, np.cumsum([len(each) for each in lists])[:-1]), strict=True))


def class_records(totals: Floats) -> Structs:
    """One record for each class, with all of its weight."""
    records = np.zeros(len(totals), RECORD)
    records["label"], records["weight"] = np.arange(len(totals)), totals
    return records
