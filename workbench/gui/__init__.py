"""The window: the only code that knows Qt."""

import builtins
from importlib import import_module

# PySide replaces `__import__` to serve its snake_case feature, which we do not use, and so reads the source
# of every module that is imported after it: thousands, with pandas and numba.
_plain_import = builtins.__import__
import_module("PySide6.QtCore")
builtins.__import__ = _plain_import
