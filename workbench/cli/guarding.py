"""No command replaces a file unasked, or one that it reads."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from workbench.data.writing import check_destination
from workbench.errors import WorkbenchError
from workbench.language import _


def declare_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help=_("replace files that already exist"))


def guard(path: Path, inputs: Iterable[Path], force: bool) -> None:
    """Refuse, before any work is done, to write where something would be lost."""
    if os.path.isdir(path):  # noqa: PTH112 (unlike Path.is_dir, it never raises)
        raise WorkbenchError(_("{path} is a folder. Give the name of a file to write.").format(path=path))
    if not os.path.isdir(path.parent):  # noqa: PTH112
        message = _("Cannot write {path}: its folder does not exist. Make the folder first.")
        raise WorkbenchError(message.format(path=path))
    check_destination(path, inputs, force)
