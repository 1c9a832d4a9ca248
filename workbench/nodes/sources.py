"""The nodes that bring records into a stream."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

import pydantic

from workbench.data import reading
from workbench.data.reading import ReadOptions
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.settings import Shown
from workbench.stream.node import Context, Node, Palette, Result


class Source(Node, ReadOptions):
    palette: ClassVar[Palette] = Palette.SOURCES
    min_inputs: ClassVar[int] = 0
    max_inputs: ClassVar[int | None] = 0

    def origin(self) -> Path | str:
        """The file to read, or the text of the table itself."""
        raise NotImplementedError

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        from workbench.data.reading.reader import read

        found = read(self.origin(), self, context.task.part(0.0, 0.9))
        return Result(found.table(), notes=tuple(note.text for note in found.notes), reader_notes=found.notes)


class FileSource(Source):
    """Each kind reads any format, since a file's name can mislead; they differ in what they offer to open."""

    suffixes: ClassVar[tuple[str, ...]]

    path: Path | None = pydantic.Field(None, title=N_("File"))

    def origin(self) -> Path:
        if self.path is None:
            raise WorkbenchError(_("No file is chosen. Open this node and choose one."))
        return self.path

    def label(self) -> str:
        if self.path is None:
            return super().label()
        return f"{self.path.name} ({self.sheet})" if self.sheet else self.path.name

    def files_read(self) -> tuple[Path, ...]:
        return (self.path,) if self.path else ()


class ExcelSource(FileSource):
    key: ClassVar[str] = "excel"
    title: ClassVar[str] = N_("Excel")
    description: ClassVar[str] = N_("Read a sheet of an Excel or OpenDocument workbook.")
    suffixes: ClassVar[tuple[str, ...]] = reading.WORKBOOK_SUFFIXES


class DelimitedSource(FileSource):
    key: ClassVar[str] = "delimited"
    title: ClassVar[str] = N_("Delimited File")
    description: ClassVar[str] = N_("Read a CSV file, or other text in columns.")
    suffixes: ClassVar[tuple[str, ...]] = reading.TEXT_SUFFIXES


class SpssSource(FileSource):
    key: ClassVar[str] = "spss"
    title: ClassVar[str] = N_("SPSS File")
    description: ClassVar[str] = N_("Read an SPSS .sav file, with its value labels and missing values.")
    suffixes: ClassVar[tuple[str, ...]] = reading.SPSS_SUFFIXES


class ParquetSource(FileSource):
    key: ClassVar[str] = "parquet"
    title: ClassVar[str] = N_("Parquet")
    description: ClassVar[str] = N_("Read a Parquet file.")
    suffixes: ClassVar[tuple[str, ...]] = reading.PARQUET_SUFFIXES


class PastedSource(Source):
    key: ClassVar[str] = "pasted"
    title: ClassVar[str] = N_("Pasted Table")
    description: ClassVar[str] = N_("Use cells copied from a spreadsheet. They are kept inside the stream.")

    text: Annotated[str, Shown(editor="hidden")] = pydantic.Field("", title=N_("Table"))

    def origin(self) -> str:
        if not self.text.strip():
            raise WorkbenchError(_("Nothing is pasted yet. Copy some cells, open this node and paste them."))
        return self.text


FILE_SOURCES: tuple[type[FileSource], ...] = (ExcelSource, DelimitedSource, SpssSource, ParquetSource)
SOURCES: tuple[type[Source], ...] = (*FILE_SOURCES, PastedSource)


def source_for(path: Path, **options: Any) -> FileSource:
    """The node for a file, with these of the reader's overrides."""
    kind = next((kind for kind in FILE_SOURCES if path.suffix.lower() in kind.suffixes), DelimitedSource)
    return kind.checked(path=path.absolute(), **options)
