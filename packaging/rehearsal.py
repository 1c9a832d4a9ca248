"""Uses every kernel. In the build this compiles them; in a bundle it checks that none needs compiling."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
from numba.core import event

from workbench import IS_BUNDLE
from workbench.data.profile import as_target
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.models.c45 import C45
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.chaid import CHAID
from workbench.models.costs import Cost
from workbench.models.edits import Edit, Split
from workbench.models.inspection.inspector import Inspector
from workbench.models.quest import QUEST
from workbench.models.tree_learner import TreeLearner
from workbench.models.warming import warm_up
from workbench.task import Task

_DEAR = (Cost(actual="a", predicted="b", cost=4),)
_CLASSIFIERS = (
    C50(),
    C50(group_symbolics=True, costs=_DEAR),
    C50(trials=3, mode="expert", winnow=True),
    C50(output="rules", trials=3),
    C45(),
    C45(cut_by="gain_ratio", binary_splits=True, pruning="pessimistic"),
    C45(pruning="mdl"),
    C45(pruning="reduced_error"),
    C45(pruning="cost_complexity", folds=2),
    CART(folds=2),
    CART(impurity="twoing", costs=_DEAR, validation="held_out"),
    CHAID(),
    CHAID(method="exhaustive"),
    QUEST(folds=2),
)
_REGRESSORS = (CART(folds=2), CHAID())
_EDITS = (
    Edit(action="split", path=(), split=Split(field="x", thresholds=(0.5,))),
    Edit(action="level", path=()),
    Edit(action="rest", path=()),
)


def main() -> int:
    with event.install_recorder("numba:compile") as recorder:
        warm_up(Task())
        for learner, table in _cases():
            _use(learner, table)
    compiled = {each.data["dispatcher"].py_func.__qualname__ for _time, each in recorder.buffer}
    print(f"Functions compiled: {len(compiled)}", *(sorted(compiled) if IS_BUNDLE else ()))
    return int(IS_BUNDLE and bool(compiled))


def _cases() -> Iterator[tuple[TreeLearner, Table]]:
    random, rows = np.random.default_rng(0), 600
    x, z, group = random.random(rows), random.random(rows), random.integers(0, 5, rows)
    score = x + z / 2 + group % 3 / 2 + random.normal(0, 0.2, rows)
    inputs = pd.DataFrame({"x": x, "z": z, "group": pd.Categorical.from_codes(group, list("pqrst"))})
    inputs["grade"] = pd.qcut(z, 4, labels=list("klmn"))
    classes = pd.Categorical(pd.qcut(score, 3, labels=list("abc")), ordered=False)
    for frame in (inputs, inputs.mask(random.random(inputs.shape) < 0.1)):
        for target, learners in ((classes, _CLASSIFIERS), (score, _REGRESSORS)):
            table = Table.from_frame(frame.assign(y=target))
            table = table.with_fields(as_target(table.schema["y"]))
            yield from ((learner, table) for learner in learners)


def _use(learner: TreeLearner, table: Table) -> None:
    task = Task()
    model = learner.fit(table, task)
    model.predict(table.frame, task, probabilities=True)
    model.locate(table.frame, task)
    model.rules()
    finding = Inspector(model, table, 0, task).inspect(0, task)
    finding.pruning(task)
    for entry in finding.ranking:
        finding.detail(entry.field)
    with suppress(WorkbenchError):  # not every learner has a dial
        learner.dial(table, task)
    for edit in _EDITS if learner.is_steerable else ():
        learner.changed(edits=(edit,)).fit(table, task)
