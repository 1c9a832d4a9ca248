"""Child processes for scikit-learn's SVMs, which nothing can interrupt but the end of their process.

Only JSON and raw arrays pass through its pipes. It ends when its input does: however the parent goes.
"""

import atexit
import json
import os
import subprocess
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Thread
from time import monotonic
from typing import IO, Any, NoReturn

import numpy as np

from workbench.child import start_child
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.task import Task

Arrays = dict[str, np.ndarray]

_RESULTS = ("support_", "n_support_", "dual_coef_", "intercept_", "n_iter_")
_POLL_SECONDS = 0.05
_idle: list["subprocess.Popen[bytes]"] = []


def fit_in_child(kind: str, options: dict[str, Any], arrays: Arrays, seconds: float, task: Task) -> Arrays:
    """The fitted attributes of one of `sklearn.svm`'s classes. Progress is a guess from `seconds`."""
    child, began = _a_child(), monotonic()

    def exchange() -> Arrays:
        assert child.stdin and child.stdout
        _send(child.stdin, {"kind": kind, "options": options}, arrays)
        return _receive(child.stdout)[1]

    pool = ThreadPoolExecutor(1)
    try:
        answer = pool.submit(exchange)
        while not wait([answer], _POLL_SECONDS).done:
            task.report(1 - 0.3 ** ((monotonic() - began) / (seconds + 1)), _("Finding the support vectors"))
        found = answer.result()
    except BaseException as error:
        child.kill()
        pool.shutdown()
        _dismiss(child)
        if isinstance(error, OSError | EOFError):
            message = _("The SVM's process ended early, perhaps for lack of memory. Use fewer records.")
            raise WorkbenchError(message) from error
        raise
    pool.shutdown()
    _idle.append(child)
    if not found:
        raise WorkbenchError(_("The SVM found no finite solution. Lower C, gamma or the degree."))
    return found


def serve() -> NoReturn:
    # On Windows, loading a library can hang while another thread waits on standard input.
    from scipy.sparse import csr_array
    from sklearn import svm

    warnings.simplefilter("ignore")  # the parent judges convergence by the iterations

    def answer(request: dict[str, Any], arrays: Arrays) -> None:
        try:
            matrix = arrays["matrix"]
            if "indptr" in arrays:
                matrix = csr_array((matrix, arrays["indices"], arrays["indptr"]), tuple(arrays["shape"]))
            machine, found = getattr(svm, request["kind"])(**request["options"]), {}
            with suppress(ValueError):
                machine.fit(matrix, arrays["outcomes"], arrays["weights"])
                names = _RESULTS if hasattr(machine, "support_") else ("coef_", "intercept_", "n_iter_")
                found = {name: np.atleast_1d(getattr(machine, name)) for name in names}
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
    return start_child("svm", piped=True)


def _dismiss(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), child:
        child.kill()
    child.wait()


@atexit.register
def _dismiss_idle() -> None:
    while _idle:
        _dismiss(_idle.pop())


def _send(pipe: IO[bytes], header: dict[str, Any], arrays: Arrays) -> None:
    shapes = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    pipe.write(json.dumps([header, shapes]).encode() + b"\n")
    for array in arrays.values():
        pipe.write(array.ravel().data)
    pipe.flush()


def _receive(pipe: Any) -> tuple[dict[str, Any], Arrays]:
    if not (line := pipe.readline()).endswith(b"\n"):
        raise EOFError
    header, shapes = json.loads(line)
    arrays = {name: np.empty(shape, kind) for name, (kind, shape) in shapes.items()}
    if any(pipe.readinto(array.reshape(-1).data) < array.nbytes for array in arrays.values()):
        raise EOFError
    return header, arrays
