"""Keeping linear algebra on the calling thread.

Its libraries' own threads spin while they wait: on a busy machine small products ran 40 times slower.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any

_lock = Lock()
_limits: list[Any] = []
"""One for each caller now inside. The first knows what to restore."""


@lru_cache(1)
def _controller(has_scipy: bool) -> Any:
    """It knows the libraries that were loaded when it was made, and SciPy brings one of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        _limits.append(_controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()
