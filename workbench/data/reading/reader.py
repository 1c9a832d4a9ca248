"""Reading a file of any known format, told by its contents and not by its name."""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.data.fields import Level, Role
from workbench.data.profile import measure
from workbench.data.reading import limits
from workbench.data.reading.delimited import delimited_grid
from workbench.data.reading.encoding import as_text
from workbench.data.reading.grid import Grid
from workbench.data.reading.markup import is_markup, markup_grid
from workbench.data.reading.notes import Account, Note
from workbench.data.reading.options import ReadOptions
from workbench.data.reading.shaping import frame_of
from workbench.data.reading.text import Text
from workbench.data.reading.typed import SPSS, Stored, is_parquet, load_parquet, load_spss, stored_frame
from workbench.data.reading.workbook import COMPOUND, ZIP, workbook_grid
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.reasons import system_reason
from workbench.task import Task
from workbench.threads import interruptible

_LOADING_SHARE = 0.7
_NOTE_ORDER = ("warning", "left_out", "guess")


@dataclass(frozen=True, eq=False)
class Reading:
    frame: pd.DataFrame
    rows: pd.Index
    """Where each record stands in the file, from 0."""
    notes: tuple[Note, ...]
    """Warnings first."""
    sheets: tuple[str, ...]
    used: dict[str, Any]
    """The value that each setting came to, guessed or given. Settings that do not apply are absent."""
    levels: dict[str, Level] = field(default_factory=dict)
    """The levels that the file declares."""

    def table(self) -> Table:
        table = Table.from_frame(self.frame)
        inputs = {each.name for each in table.schema.with_role(Role.INPUT) if not each.is_date}
        return table.with_fields(
            *(measure(self.frame[name], level) for name, level in self.levels.items() if name in inputs)
        )


class UnreadableError(WorkbenchError):
    """Says which sheets there are, if reading got that far, so that the user can choose another."""

    sheets: tuple[str, ...] = ()


class Reader:
    """Keeps the cells that it loaded last, so that overruling a guess need not open the file again."""

    def __init__(self) -> None:
        self._last: tuple[object, Grid | Stored, Account] | None = None

    def read(self, source: Path | str, options: ReadOptions, task: Task) -> Reading:
        """`source` is a file, or the text of a pasted table."""
        opening = Account(options, task.part(0.0, _LOADING_SHARE))
        cause = None
        try:
            return interruptible(lambda: self._read(source, opening, task), task)
        except WorkbenchError as error:
            reason, cause = str(error), error.__cause__
        except FileNotFoundError:
            reason = _("There is no such file. If it has moved, choose it again.")
        except OSError as error:
            reason = _(
                "{reason}. Check that it is a file that you may open, and not locked by another program."
            ).format(reason=system_reason(error))
        except MemoryError:
            reason = _("There is not enough memory for it. Close other programs, or save a part of it.")
        message = (
            _("Cannot read {path}. {reason}")
            if isinstance(source, Path)
            else _("Cannot read the pasted table. {reason}")
        )
        refusal = UnreadableError(message.format(path=source, reason=reason))
        refusal.sheets = tuple(opening.sheets)
        raise refusal from cause

    def _read(self, source: Path | str, opening: Account, task: Task) -> Reading:
        options = opening.options
        status = source.stat() if isinstance(source, Path) else None
        stamp = status and (status.st_size, status.st_mtime_ns)
        key = (source, stamp, options.sheet, options.encoding, options.delimiter, options.quote)
        last = self._last
        if last and last[0] == key:
            opening.sheets.extend(last[2].sheets)
        else:
            self._last = last = None
            self._last = last = (key, _load(source, opening), opening)
        _key, cells, loaded = last
        account = replace(
            opening, task=task.part(_LOADING_SHARE, 1.0), notes=[*loaded.notes], used={**loaded.used}
        )
        frame, levels = (
            stored_frame(cells, account) if isinstance(cells, Stored) else (frame_of(cells, account), {})
        )
        notes = sorted(dict.fromkeys(account.notes), key=lambda note: _NOTE_ORDER.index(note.kind))
        rows, frame.index = frame.index, pd.RangeIndex(len(frame))
        return Reading(frame, rows, tuple(notes), tuple(account.sheets), account.used, levels)


def read(source: Path | str, options: ReadOptions | None = None, task: Task | None = None) -> Reading:
    """Read a file (a `Path`) or the text of a pasted table (a `str`)."""
    return Reader().read(source, options or ReadOptions(), task or Task())


def read_table(path: str | Path, **overrides: Any) -> pd.DataFrame:
    """A file's records. What the reader could not settle is told through `warnings`.

    The overrides are those of `ReadOptions`, such as `sheet` and `encoding`.
    """
    reading = read(Path(path), ReadOptions.checked(**overrides))
    for note in reading.notes:
        if note.kind == "warning":
            fixes = (f"[{fix.label}: {fix.argument}]" for fix in note.fixes)
            warnings.warn(" ".join([note.text, *fixes]), stacklevel=2)
    return reading.frame


def _load(source: Path | str, account: Account) -> Grid | Stored:
    if isinstance(source, str):
        text = Text(source.replace("\0", "").encode(errors="replace"), "utf-8")
    else:
        limits.check_bytes(source.stat().st_size, limits.MOST_FILE_BYTES)
        with source.open("rb") as file:
            start = file.read(5)
        if is_parquet(start):
            return load_parquet(source, account)
        if start.startswith(SPSS):
            return load_spss(source, account)
        if start.startswith((ZIP, COMPOUND)):
            return workbook_grid(source.read_bytes(), account)
        text = as_text(source, account)
    try:
        return markup_grid(text, account) if is_markup(text) else delimited_grid(text, account)
    except UnicodeError:
        raise text.undecodable() from None
