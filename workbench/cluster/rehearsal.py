"""Compiling the kernels before the workers need them.

Compiling takes a few hundred megabytes that a process never gives back, which a small worker cannot spare.
So a child process on each machine learns from a toy table, and the workers load what it has cached.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np

from workbench.child import start_child
from workbench.cluster import session
from workbench.cluster.table import LargeTable
from workbench.cluster.work import Cluster, Sources
from workbench.data.profile import as_target
from workbench.data.reading import ReadOptions
from workbench.induction.cache import cache_folder, kernel_sources
from workbench.libraries import pd
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.task import Task

T = TypeVar("T")

_ROWS, _ROOM = 12_000, 8_000_000


class InProcess(Cluster):
    """Does the work at once, in this process."""

    is_running = True

    def __init__(self, room: int) -> None:
        self.threads, self.room, self.passes = 1, room, 0

    def close(self) -> None:
        pass

    def on_each_machine(self, work: Callable[[], None], task: Task) -> None:
        """Nothing, since this process compiles for itself."""

    def keep(self, work: Callable[[Any], Any], sources: Sources) -> Sources:
        return list(map(work, sources))

    def summed(
        self, work: Callable[[Any], T], merge: Callable[[Sequence[T]], T], sources: Sources, task: Task
    ) -> T:
        return merge(self.keep(work, sources))

    def each(self, work: Callable[[Any], T], sources: Sources, task: Task) -> Iterator[T]:
        return map(work, sources)

    def regrouped(
        self,
        extract: Callable[[Any, Any], Any],
        batches: Sequence[tuple[Any, Callable[[Sequence[Any]], T]]],
        sources: Sources,
        task: Task,
    ) -> Iterator[T]:
        return (finish([extract(wanted, each) for each in sources]) for wanted, finish in batches)


def rehearse(key: str) -> None:
    """Once for each learner. Should it fail, the workers compile for themselves."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        if not _mark(key).exists():
            start_child("rehearsal", key).wait()


def serve(key: str) -> None:
    from workbench.cluster.learning import fit  # which refers back to this module

    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(_ROWS, 24))).add_prefix("x")
    frame["group"] = pd.Categorical.from_codes(random.integers(0, 3, _ROWS), pd.Index(list("abc")))
    frame["y"] = frame.iloc[:, :4].sum(axis=1) + frame["group"].cat.codes > random.normal(size=_ROWS)
    frame.iloc[:, :2] = frame.iloc[:, :2].mask(random.random((_ROWS, 2)) < 0.1)
    session.adopt(InProcess(_ROOM))
    with TemporaryDirectory(prefix="workbench-") as folder:
        frame.iloc[::2].to_parquet(Path(folder, "even.parquet"), index=False)
        frame.iloc[1::2].to_parquet(Path(folder, "odd.parquet"), index=False)
        table = LargeTable.read(Path(folder), ReadOptions(), Task())
        learner = CART(max_depth=8, folds=2) if key == CART.key else C50()
        table = replace(table, schema=table.schema.updated(as_target(table.schema["y"])))
        fit(learner, table, Task()).predict(frame, Task())
    _mark(key).touch()


def _mark(key: str) -> Path:
    # Numba compiles a kernel again when the time of its file changes.
    return cache_folder() / f"rehearsed-{key}-{max(path.stat().st_mtime_ns for path in kernel_sources())}"
