"""The nodes that write records to a file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

import pydantic

from workbench.data.table import Table
from workbench.data.writing import check_destination, unknown_format, write_table
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.stream.node import Context, Node, Palette, Result
from workbench.task import Task


class FileExport(Node):
    palette: ClassVar[Palette] = Palette.EXPORT
    has_output: ClassVar[bool] = False
    suffix: ClassVar[str]

    path: Path | None = pydantic.Field(
        None, title=N_("File"), description=N_("Written anew on each run. A source file is never replaced.")
    )

    @property
    def destination(self) -> Path | None:
        """The file, with the format's ending added if its name lacks it."""
        if self.path is None or self.path.suffix.lower() == self.suffix:
            return self.path
        return self.path.parent / (self.path.name + self.suffix)

    def label(self) -> str:
        return self.destination.name if self.destination else super().label()

    def remark(self) -> str:
        return _("Writes {path}").format(path=self.destination) if self.destination else ""

    def files_written(self) -> tuple[Path, ...]:
        return (self.destination,) if self.destination else ()

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        return self.written(partial(write_table, inputs[0].frame), len(inputs[0]), context)

    def written(self, write: Callable[[Path, Task], None], count: int, context: Context) -> Result:
        path = self.destination
        if path is None:
            raise WorkbenchError(_("No file is chosen. Open this node and choose where to write."))
        check_destination(path, context.sources, path in context.replaceable)
        write(path, context.task)
        message = ngettext("Wrote {count:,} record to {path}", "Wrote {count:,} records to {path}", count)
        return Result(notes=(message.format(count=count, path=path),))


class ExcelExport(FileExport):
    key: ClassVar[str] = "excel_export"
    title: ClassVar[str] = N_("Excel Export")
    description: ClassVar[str] = N_("Write the records to an Excel workbook.")
    suffix: ClassVar[str] = ".xlsx"


class CsvExport(FileExport):
    key: ClassVar[str] = "csv_export"
    title: ClassVar[str] = N_("CSV Export")
    description: ClassVar[str] = N_("Write the records to a CSV file that Excel opens correctly.")
    suffix: ClassVar[str] = ".csv"


class ParquetExport(FileExport):
    key: ClassVar[str] = "parquet_export"
    title: ClassVar[str] = N_("Parquet Export")
    description: ClassVar[str] = N_("Write the records to a Parquet file: small, quick and exact.")
    suffix: ClassVar[str] = ".parquet"


EXPORTS: tuple[type[FileExport], ...] = (ExcelExport, CsvExport, ParquetExport)


def export_for(path: Path) -> FileExport:
    """The node that writes the format that the file's name asks for."""
    for kind in EXPORTS:
        if path.suffix.lower() == kind.suffix:
            return kind(path=path.absolute())
    raise unknown_format(path)
