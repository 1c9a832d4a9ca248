"""The largest files that are read. Past a limit, a file is refused before its cells are."""

from workbench.errors import WorkbenchError
from workbench.language import _

MOST_COLUMNS = 20_000
MOST_CELLS = 250_000_000
MOST_SHEET_CELLS = 100_000_000  # calamine's own limit
MOST_MARKUP_CELLS = 20_000_000
MOST_FILE_BYTES = 4 * 2**30
MOST_UNPACKED_BYTES = 2 * 2**30


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    if columns > MOST_COLUMNS:
        message = _("It has {count:,} columns, over the limit of {limit:,}. Save only those that you need.")
        raise WorkbenchError(message.format(count=columns, limit=MOST_COLUMNS))
    if rows * columns > most_cells:
        raise too_many_cells(most_cells)


def too_many_cells(limit: int) -> WorkbenchError:
    message = _(
        "Its rows and columns span more cells than the limit of {limit:,}. "
        "Delete any stray cells far from the table, or save a part of it."
    )
    return WorkbenchError(message.format(limit=limit))


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        message = _("It holds {size:,.1f} GB of data, over the limit of {limit:g} GB. Save a part of it.")
        raise WorkbenchError(message.format(size=size / 2**30, limit=limit / 2**30))
