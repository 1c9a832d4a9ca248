"""Child processes, for libraries that can crash, cannot be stopped, or use one core only.

A child is this same program, started with `CHILD_OPTION`, so a bundle needs no Python beside it.
"""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from workbench import CHILD_OPTION, IS_BUNDLE

# Each has `serve(*arguments)`.
_MODULES = {
    "rehearsal": "workbench.cluster.rehearsal",
    "compiling": "workbench.models.warming",
    "fitting": "workbench.models.statistical.worker",
    "spss": "workbench.data.reading.spss_process",
}


def start_child(role: str, *arguments: object, piped: bool = False) -> "subprocess.Popen[bytes]":
    return start_copy(CHILD_OPTION, role, *arguments, piped=piped)


def start_copy(
    *arguments: object, piped: bool = False, environment: dict[str, str] | None = None
) -> "subprocess.Popen[bytes]":
    """Paths among the arguments must be absolute."""
    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, *([] if IS_BUNDLE else ["-m", "workbench"]), *map(str, arguments)],
        env=environment,
        # Python imports from its working folder, which must not be the user's.
        cwd=None if IS_BUNDLE else Path(__file__).parents[1],
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def serve(role: str, *arguments: str) -> None:
    import_module(_MODULES[role]).serve(*arguments)
