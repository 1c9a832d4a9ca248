"""The largest files that are read. Past a limit, a file is refused before its cells are."""

from workbench.errors import WorkbenchError
from workbench.language import _

MOST_COLUMNS = 20_000
MOST_CELLS = 250_000_000
MOST_SHEET_CELLS = 100_000_000  # calamine's own limit
MOST_MARKUP_CELLS = 20_000_000
MOST_FILE_BYTES = 4 * 2**30
MOST_UNPACKED_BYTES = 2 * 2**30

_BYTES_PER_CELL = 24  # while it is read: once as stored, once converted, and once in passing
_SURE_TO_FIT = 5_000_000


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    if columns > MOST_COLUMNS:
        message = _("It has {count:,} columns, over the limit of {limit:,}. Save only those that you need.")
        raise WorkbenchError(message.format(count=columns, limit=MOST_COLUMNS))
    if rows * columns > most_cells:
        raise too_many_cells(most_cells)
    if not fits_memory(rows * columns):
        message = _("Reading its {rows:,} records would take about {size:,.1f} GB, more memory than is free.")
        size = rows * columns * _BYTES_PER_CELL / 2**30
        raise WorkbenchError(f"{message.format(rows=rows, size=size)} {large_table_hint()}")


def fits_memory(cells: float) -> bool:
    if cells <= _SURE_TO_FIT:
        return True
    import psutil

    return bool(cells * _BYTES_PER_CELL <= psutil.virtual_memory().available + psutil.swap_memory().free)


def large_table_hint() -> str:
    return _("Parquet and CSV files of any size can be used through a Large Table source, or with --cluster.")


def too_many_cells(limit: int) -> WorkbenchError:
    message = _(
        "Its rows and columns span more cells than the limit of {limit:,}. "
        "Delete any stray cells far from the table, or save a part of it."
    )
    return WorkbenchError(f"{message.format(limit=limit)} {large_table_hint()}")


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        message = _("It holds {size:,.1f} GB of data, over the limit of {limit:g} GB. Save a part of it.")
        raise WorkbenchError(f"{message.format(size=size / 2**30, limit=limit / 2**30)} {large_table_hint()}")
