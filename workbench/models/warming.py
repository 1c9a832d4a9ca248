"""Getting the kernels compiled before they are asked for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from workbench import IS_BUNDLE
from workbench.child import start_child
from workbench.data.profile import as_target
from workbench.data.table import Table
from workbench.induction.cache import cache_folder
from workbench.libraries import pd
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.chaid import CHAID
from workbench.models.quest import QUEST
from workbench.task import Task
from workbench.threads import thread_count


def warm_up(task: Task) -> None:
    """Compile the kernels, or load them from the cache: the demo's first."""
    table = _toy_table()
    learners = C50(), CART(folds=2), C50(output="rules", trials=3), CHAID(), QUEST(folds=2)
    for number, learner in enumerate(learners):
        part = task.part(number / len(learners), (number + 1) / len(learners))
        learner.fit(table, part).predict(table.frame, part.part(1, 1))
    with suppress(OSError):
        _ready_mark().touch()


def kernels_ready() -> bool:
    """False while this installation still has its first-start compiling before it."""
    return IS_BUNDLE or _ready_mark().exists()


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """A process compiles one kernel at a time. While this one is at growing, a child caches the pruning."""
    if kernels_ready() or thread_count() == 1:
        yield
        return
    with start_child("compiling") as child:
        try:
            yield
        finally:
            child.kill()


def serve() -> None:
    """A root that may not be split is pruned without being grown."""
    table = _toy_table()
    C50(min_records=len(table)).fit(table, Task())


def _toy_table() -> Table:
    rows = np.arange(2000)
    frame = pd.DataFrame({f"x{step}": np.where(rows % 9, rows * step % 101, np.nan) for step in range(1, 25)})
    frame["group"] = pd.Categorical(rows % 3)
    frame["y"] = np.where(rows % 3 == 0, frame["x1"] > 50, frame["x2"] > 50)
    table = Table.from_frame(frame)
    return table.with_fields(as_target(table.schema["y"]))


def _ready_mark() -> Path:
    return cache_folder() / f"ready-{Path(__file__).stat().st_mtime_ns}"
