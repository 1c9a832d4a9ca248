"""pandas and Arrow, loaded on first use: a module that only declares things must not wait for them.

Import them from here, with `from __future__ import annotations` so that signatures load nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["pa", "pc", "pd"]


class _Deferred:
    """Stands for a module. Python's import lock makes a second thread wait until the first has loaded it."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # whoever inspects a module's contents is not using them
            raise AttributeError(name)
        import_module("pandas")  # which loads Arrow: threads that took them in different orders could clash
        found = vars(self)[name] = getattr(import_module(self._module), name)
        return found


if TYPE_CHECKING:  # PyInstaller finds them here too
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc
else:
    pd, pa, pc = map(_Deferred, ("pandas", "pyarrow", "pyarrow.compute"))
