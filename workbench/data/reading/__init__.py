"""From an analyst's file to a table, with an account of what was guessed or left out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.data.reading.notes import Fix, Note
from workbench.data.reading.options import ReadOptions
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.task import Task

__all__ = ["Fix", "Note", "ReadOptions", "Reading", "read", "read_table"]


@dataclass(frozen=True)
class Reading:
    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()
    used: dict[str, Any] = field(default_factory=dict)

    def table(self) -> Table:
        return Table.from_frame(self.frame)


def read(
    path: Path, options: ReadOptions | None = None, task: Task | None = None, preview_rows: int | None = None
) -> Reading:
    options = options or ReadOptions()
    try:
        if path.suffix.lower().startswith(".xls"):
            return Reading(pd.read_excel(path, options.sheet or 0, engine="calamine", nrows=preview_rows))
        return Reading(pd.read_csv(path, encoding=options.encoding, nrows=preview_rows))
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"{path}: {error}") from error


def read_table(path: str | Path, **overrides: Any) -> pd.DataFrame:
    return read(Path(path), ReadOptions.checked(**overrides)).frame
