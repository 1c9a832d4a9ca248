"""Where numba finds the bundle's kernels: by module name alone, so that the bundle can be moved."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from numba.core.caching import Cache, _CacheLocator

from workbench import IS_BUNDLE

if IS_BUNDLE:
    _FOLDER = Path(sys._MEIPASS, "kernels")  # type: ignore[attr-defined]
    # A bundle may be read-only or signed: a kernel that it lacks is compiled and kept in memory.
    Cache.save_overload = lambda *_arguments: None
else:
    _FOLDER = Path(os.environ["NUMBA_CACHE_DIR"])


class Locator(_CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._function, self._py_file = function, file

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(_FOLDER / self._function.__module__)

    def get_source_stamp(self) -> int:
        return 0  # the build starts a new folder whenever a source changes

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)
