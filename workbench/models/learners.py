"""Every learner, by its name on the command line and in files."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from workbench import IS_BUNDLE
from workbench.data.profile import as_target
from workbench.data.table import Table
from workbench.induction.cache import cache_folder
from workbench.libraries import pd
from workbench.models.c45 import C45, ID3
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.chaid import CHAID
from workbench.models.model import Learner
from workbench.models.quest import QUEST
from workbench.models.statistical.bayes import Bayes
from workbench.models.statistical.linear import Linear
from workbench.models.statistical.logistic import Logistic
from workbench.models.statistical.neural import Neural
from workbench.models.statistical.nonlinear import Nonlinear
from workbench.models.statistical.svm import SVM
from workbench.task import Task

LEARNERS: dict[str, type[Learner]] = {
    learner.key: learner
    for learner in (C50, CART, C45, ID3, CHAID, QUEST, Neural, SVM, Bayes, Logistic, Linear, Nonlinear)
}


def warm_up(task: Task) -> None:
    """Compile the kernels, or load them from the cache, by fitting a toy table: the demo's first."""
    rows = np.arange(2000)
    frame = pd.DataFrame({f"x{step}": np.where(rows % 9, rows * step % 101, np.nan) for step in range(1, 25)})
    frame["group"] = pd.Categorical(rows % 3)
    frame["y"] = np.where(rows % 3 == 0, frame["x1"] > 50, frame["x2"] > 50)
    table = Table.from_frame(frame)
    table = table.with_fields(as_target(table.schema["y"]))
    learners = C50(), CART(folds=2), C50(output="rules", trials=3), CHAID(), QUEST(folds=2)
    for number, learner in enumerate(learners):
        part = task.part(number / len(learners), (number + 1) / len(learners))
        learner.fit(table, part).predict(frame, part.part(1, 1))
    with suppress(OSError):
        _ready_mark().touch()


def kernels_ready() -> bool:
    """False while this installation still has its first-start compiling before it."""
    return IS_BUNDLE or _ready_mark().exists()


def _ready_mark() -> Path:
    return cache_folder() / f"ready-{Path(__file__).stat().st_mtime_ns}"
