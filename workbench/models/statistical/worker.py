"""Where scikit-learn's fits run. Nothing can interrupt one, so a long one goes to a child process.

Only JSON and raw arrays pass through its pipes. It ends when its input does: however the parent goes.
"""

import atexit
import json
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from threading import Thread
from time import monotonic
from typing import IO, Any, NoReturn

import numpy as np

from workbench.child import start_child
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.models.statistical.encoding import Matrix
from workbench.models.statistical.library import Arrays, Blocks, Problem, fitted
from workbench.task import Task
from workbench.threads import interruptible

_BRIEF_SECONDS = 0.5
_BRIEF_ITERATIONS = {"SVC": 50_000, "SVR": 50_000}
_BRIEF_ITERATIONS_OF_OTHERS = 100
_idle: list["subprocess.Popen[bytes]"] = []


def solved(problem: Problem, seconds: float, message: str, task: Task) -> Arrays:
    """The estimator's fitted attributes. `seconds` is a guess at the time that it needs."""
    found = None
    if seconds < _BRIEF_SECONDS and not _idle:  # a waiting child has the library loaded already
        task.report(0, message)
        matrix = problem.matrix.whole()
        problem = problem._replace(matrix=Blocks.of(matrix))  # its blocks can be read only once
        found = _fitted_briefly(problem, matrix)
    if found is None:
        found = _fitted_in_child(problem, seconds, message, task)
    if not found:
        raise WorkbenchError(_("The fit found no finite solution. For an SVM, lower C, gamma or the degree."))
    return found


def _fitted_briefly(problem: Problem, matrix: Matrix) -> Arrays | None:
    """None if it needs so many iterations that it must be possible to end it."""
    name, options = problem.estimator, problem.options
    most = _BRIEF_ITERATIONS.get(name, _BRIEF_ITERATIONS_OF_OTHERS)
    if options.get("max_iter", 0) <= most:
        return fitted(name, options, matrix, problem.arrays)
    found = fitted(name, options | {"max_iter": most}, matrix, problem.arrays)
    return None if found and found["n_iter_"].max() >= most else found


def _fitted_in_child(problem: Problem, seconds: float, message: str, task: Task) -> Arrays:
    child, began = _a_child(), monotonic()

    def exchange() -> Arrays:
        assert child.stdin and child.stdout
        _send(child.stdin, {"estimator": problem.estimator, "options": problem.options}, _packed(problem))
        return _receive(child.stdout)[1]

    def report() -> None:
        task.report(1 - 0.3 ** ((monotonic() - began) / (seconds + 1)), message)

    try:
        found = interruptible(exchange, task, report)
    except BaseException as error:
        _dismiss(child)
        if isinstance(error, OSError | EOFError):
            text = _("The fit ended early, perhaps for lack of memory. Use fewer records.")
            raise WorkbenchError(text) from error
        raise
    _idle.append(child)
    return found


def serve() -> NoReturn:
    # On Windows, loading a library can hang while another thread waits on standard input.
    from scipy.sparse import csr_array

    for library in ("sklearn.linear_model", "sklearn.svm"):
        import_module(library)

    def answer(request: dict[str, Any], arrays: Arrays) -> None:
        try:
            matrix = arrays["matrix"]
            if "indptr" in arrays:
                matrix = csr_array((matrix, arrays["indices"], arrays["indptr"]), tuple(arrays["shape"]))
            found = fitted(request["estimator"], request["options"], matrix, arrays)
            arrays.clear()  # an idle child should hold no records
            _send(replies, {}, found)
        except BaseException:
            os._exit(1)

    # A windowed bundle has no sys.stdin, but it does have the pipes.
    requests, replies = os.fdopen(0, "rb"), os.fdopen(1, "wb")
    try:
        while True:
            Thread(target=answer, args=_receive(requests), daemon=True).start()
    finally:
        os._exit(0)


def _a_child() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _dismiss(child)
        return child
    return start_child("fitting", piped=True)


def _dismiss(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), child:
        child.kill()
    child.wait()


@atexit.register
def _dismiss_idle() -> None:
    while _idle:
        _dismiss(_idle.pop())


def _packed(problem: Problem) -> Mapping[str, np.ndarray | Blocks]:
    if not problem.matrix.is_sparse:
        return {**problem.arrays, "matrix": problem.matrix}
    matrix = problem.matrix.whole()
    parts = {"matrix": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    return problem.arrays | parts | {"shape": np.array(matrix.shape)}


def _send(pipe: IO[bytes], header: dict[str, Any], arrays: Mapping[str, np.ndarray | Blocks]) -> None:
    shapes = {
        name: ("f8" if isinstance(array, Blocks) else array.dtype.str, array.shape)
        for name, array in arrays.items()
    }
    pipe.write(json.dumps([header, shapes]).encode() + b"\n")
    for array in arrays.values():
        for block in array.blocks if isinstance(array, Blocks) else [array]:
            pipe.write(block.ravel().data)
    pipe.flush()


def _receive(pipe: Any) -> tuple[dict[str, Any], Arrays]:
    if not (line := pipe.readline()).endswith(b"\n"):
        raise EOFError
    header, shapes = json.loads(line)
    arrays = {name: np.empty(shape, kind) for name, (kind, shape) in shapes.items()}
    if any(pipe.readinto(array.reshape(-1).data) < array.nbytes for array in arrays.values()):
        raise EOFError
    return header, arrays
