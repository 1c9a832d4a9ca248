"""Times the learners that are not trees: `python -m tests.benchmarks.learners ROWS [SHAPE or LEARNER ...]`.

Set OPENBLAS_NUM_THREADS=1 first, as the `workbench` command does for itself.
"""

import sys
from time import perf_counter, process_time
from unittest.mock import patch

import numpy as np
import psutil

from tests.benchmarks.shapes import SHAPES
from tests.streams import customers, target, through
from workbench.errors import WorkbenchError
from workbench.models.learners import LEARNERS
from workbench.models.statistical import worker
from workbench.task import Task

TIMED = {key: LEARNERS[key]() for key in ("neural", "svm", "bayes", "logistic", "linear", "nonlinear")}
TIMED["svm_linear"] = LEARNERS["svm"](kernel="linear")


def processor_seconds():
    children = psutil.Process().children()
    return process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def timed(work, *arguments):
    """The result, and the seconds on the clock and on the processor, child processes included."""
    clock, processor = perf_counter(), processor_seconds()
    return work(*arguments), f"{perf_counter() - clock:6.2f} s ({processor_seconds() - processor:5.2f} CPU)"


def start_child():
    """A large fit would otherwise be charged for starting one."""
    with patch.object(worker, "_BRIEF_SECONDS", 0):
        TIMED["linear"].fit(through(customers(), target("spend")), Task())


def main(rows, *chosen):
    start_child()
    for shape in [each for each in SHAPES if each in chosen] or SHAPES:
        table = through(SHAPES[shape](np.random.default_rng(0), int(rows)), target("y"))
        handful = table.take(np.arange(0, len(table), len(table) // 100))
        for name in [each for each in TIMED if each in chosen] or TIMED:
            learner = TIMED[name]
            if not (learner.predicts_classes if table.target.is_categorical else learner.predicts_numbers):
                continue
            try:
                learner.fit(handful, Task())  # loads libraries
                model, fitting = timed(learner.fit, table, Task())
            except WorkbenchError as error:
                print(f"{shape:13}{name:11}refused: {error}")
                continue
            scoring = timed(model.predict, table.frame, Task())[1]
            print(f"{shape:13}{name:11}fit {fitting}  score {scoring}  {model.summary()}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
