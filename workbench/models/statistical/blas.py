"""Keeping linear algebra on the calling thread.

Its libraries' own threads spin while they wait: on a busy machine our many small products ran 40 times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

_lock = Lock()
_limits: list[Any] = []
"""One for each caller now inside. The first knows what to restore."""


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a second library, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        _limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()
