"""A large table as one file, written a partition at a time."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.cluster.table import LargeTable
from workbench.data.fields import Storage
from workbench.data.writing import SHEET_ROWS, write_table
from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.language import _
from workbench.libraries import pa, pd
from workbench.task import Task


def write_large(table: LargeTable, path: Path, task: Task) -> None:
    """A failure leaves the previous file whole."""
    if path.suffix.lower() == ".xlsx":
        if table.records >= SHEET_ROWS:
            message = _(
                "The table has {rows:,} records, too many for Excel. Write a .csv or .parquet file instead."
            )
            raise WorkbenchError(message.format(rows=table.records))
        write_table(pd.concat(table.each(pd.DataFrame, task.part(0, 0.2))), path, task.part(0.2, 1))
        return
    with replacing(path) as draft:
        (_write_csv if path.suffix.lower() == ".csv" else _write_parquet)(table, draft, task)


def _write_csv(table: LargeTable, path: Path, task: Task) -> None:
    header = _csv_bytes(table.frame.iloc[:0])
    with path.open("wb") as file:
        file.write(header)
        for text in table.each(_csv_bytes, task):
            file.write(text[len(header) :])


def _csv_bytes(frame: pd.DataFrame) -> bytes:
    with TemporaryDirectory(prefix="workbench-") as folder:
        write_table(frame, path := Path(folder, "part.csv"))
        return path.read_bytes()


def _write_parquet(table: LargeTable, path: Path, task: Task) -> None:
    import pyarrow.parquet

    schema = pa.schema(
        each.with_type(pa.date32())
        if table.schema[each.name].storage is Storage.DATE and pa.types.is_timestamp(each.type)
        else each
        for each in pa.Schema.from_pandas(table.frame, preserve_index=False)
    )
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for frame in table.each(pd.DataFrame, task):
            writer.write_table(pa.Table.from_pandas(frame, preserve_index=False).cast(schema))
