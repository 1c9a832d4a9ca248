"""Tree Workbench: decision trees on a canvas, on the command line and from Python."""

import sys
from importlib import import_module
from typing import Any

from workbench.errors import WorkbenchError

# Loaded on first use, so that `import workbench` costs neither pandas nor scikit-learn.
_HOMES = {
    "read_table": "workbench.data.reading.reader",
    "load_model": "workbench.models.storage",
    "C50Classifier": "workbench.estimators",
    "C45Classifier": "workbench.estimators",
    "ID3Classifier": "workbench.estimators",
    "CARTClassifier": "workbench.estimators",
    "CARTRegressor": "workbench.estimators",
    "CHAIDClassifier": "workbench.estimators",
    "CHAIDRegressor": "workbench.estimators",
    "QUESTClassifier": "workbench.estimators",
}

IS_BUNDLE: bool = getattr(sys, "frozen", False)

CHILD_OPTION = "--child"
"""Makes the program serve as the child process of another copy of itself."""

__all__ = ["WorkbenchError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
