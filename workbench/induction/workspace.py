"""The scratch arrays that a thread needs while it works on a node."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.induction.dataset import RECORD, Dataset
from workbench.induction.instructions import LANES
from workbench.induction.memory import filling, roomy
from workbench.induction.tree import Floats, Ints, Longs, Structs

Positions = NDArray[np.uint32]

OFFER = np.dtype(
    [
        ("branches", "i4"),  # 0 if the field offers no split
        ("width", "i4"),  # breaks ties in C5.0
        ("cut", "i4"),  # the codes on either side of a threshold
        ("above", "i4"),
        ("lowest", "i4"),  # the field's range at the node
        ("highest", "i4"),
        ("choices", "i4"),  # how many cuts were admissible
        ("flipped", "i4"),
        ("known", "f8"),  # the weight that has a value
        ("low", "f8"),  # the weight on the low side
        ("gain", "f8"),  # by the learner's criterion
        ("net", "f8"),  # the gain less the charge for having had a choice
        ("information", "f8"),
        ("statistic", "f8"),  # of a significance test, with its degrees of freedom
        ("freedom", "f8"),
        ("residual", "f8"),
        ("threshold", "f8"),  # if it does not follow from the codes
    ],
    align=True,
)

BRANCH = np.dtype(
    [
        ("known", "i8"),  # records that have the tested value
        ("size", "i8"),  # the same, and those that enter every branch
        ("start", "i8"),
        ("cursor", "i8"),
        ("share", "f8"),  # of a record that enters every branch
        ("weight", "f8"),
    ],
    align=True,
)

PENDING = np.dtype([("node", "i8"), ("start", "i8"), ("size", "i8"), ("depth", "i8")])

FRAME = np.dtype([(name, "i8") for name in ("node", "start", "size", "free", "phase", "may_regrow")])

SIDES = 1 << 14


class Search(NamedTuple):
    """For finding the candidate splits of a node."""

    offers: Structs
    routes: Ints  # the branch of each level on offer, at the field's table rows
    channel: Positions  # by position in the node: the column of a table that a record adds to,
    amount: Floats  # and what it adds
    mass: Floats
    tables: Floats  # three count tables
    sides: Floats  # three sets of rows for the two sides of candidate cuts
    totals: Floats  # a few rows of one number for each class
    marks: Longs
    pairs: Floats  # a number for each pair of levels


class Division(NamedTuple):
    """For handing a node's records to its children."""

    branch: Ints  # by position in the node
    place: Positions  # its position in the child
    spare_records: Structs
    spare_list: Longs
    branches: Structs


class Workspace(NamedTuple):
    search: Search
    division: Division
    pending: Structs
    frames: Structs
    order: Ints
    records: Structs
    lists: Longs  # flat, to be shaped for each job


class Workspaces:
    """Lends each running job a workspace. Their pages cost memory only once they are used."""

    def __init__(self, dataset: Dataset, room: int, nodes: int, paired_levels: int) -> None:
        self._dataset, self._room, self._nodes, self._paired_levels = dataset, room, nodes, paired_levels
        self._free: list[Workspace] = []
        self.list_count = int(np.count_nonzero(dataset.data.fields["list"] >= 0))
        self.most_branches = dataset.most_branches

    def lists_of(self, workspace: Workspace, size: int) -> Longs:
        """Lists with room for a job that starts with `size` records, and for their copies."""
        capacity = self._capacity(size)
        return workspace.lists[: self.list_count * capacity].reshape(self.list_count, capacity)

    def _capacity(self, size: int) -> int:
        return (size + 256) * self._room + 8  # never a power of two, on which caches choke

    @contextmanager
    def borrowed(self) -> Iterator[Workspace]:
        try:
            workspace = self._free.pop()
        except IndexError:
            workspace = self._new()
        yield workspace
        self._free.append(workspace)

    def release(self) -> None:
        """Free those that are not lent out."""
        self._free.clear()

    def _new(self) -> Workspace:
        rows, data = len(self._dataset) + 1, self._dataset.data
        stride = max(self._dataset.classes, 3) + 2
        levels = max(self.most_branches, 64) + 2
        # A node is searched first and divided afterwards, so the two share memory.
        floats, positions = filling(float, 2, rows), filling(np.uint32, rows)
        search = Search(
            offers=np.zeros(len(data.fields), OFFER),
            routes=np.zeros(data.table_rows, np.int32),
            channel=positions,
            amount=floats[0],
            mass=floats[1],
            tables=np.zeros((3, (2 * data.table_rows + 4 * data.flags) * stride + LANES)),
            sides=np.empty((3, SIDES + 4 * levels * stride + LANES)),
            totals=np.zeros((8, stride)),
            marks=np.zeros(SIDES + 4 * levels + stride, np.int64),
            pairs=np.empty((self._paired_levels + 4) ** 2),
        )
        division = Division(
            branch=filling(np.int32, rows),
            place=positions,
            spare_records=floats.reshape(-1).view(RECORD),
            spare_list=floats.reshape(-1).view(np.int64),
            branches=np.zeros(self.most_branches + 1, BRANCH),
        )
        capacity = self._capacity(rows)
        return Workspace(
            search,
            division,
            pending=roomy(PENDING, capacity + self.most_branches),
            frames=roomy(FRAME, capacity + 64 * self.most_branches),
            order=roomy(np.int32, self._nodes),
            records=roomy(RECORD, capacity + rows),
            lists=roomy(np.int64, capacity * self.list_count),
        )
