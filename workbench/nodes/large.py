"""The Large Table source."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import pydantic

from workbench.cluster.table import LargeTable
from workbench.data.reading import ReadOptions
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.stream.node import Context, Node, Palette, Result

_READING = (
    "encoding",
    "delimiter",
    "quote",
    "decimal",
    "date_order",
    "missing",
    "as_text",
    "as_number",
    "as_date",
)


class _LargeSource(Node):
    key: ClassVar[str] = "large_table"
    title: ClassVar[str] = N_("Large Table")
    description: ClassVar[str] = N_("Work on Parquet or CSV files that do not fit in memory, on a cluster.")
    palette: ClassVar[Palette] = Palette.SOURCES
    min_inputs: ClassVar[int] = 0
    max_inputs: ClassVar[int | None] = 0

    path: Path | None = pydantic.Field(
        None, title=N_("Files"), description=N_("A file, a folder, or a pattern such as parts/*.parquet")
    )

    def label(self) -> str:
        if self.path is None:
            return super().label()
        return f"{self.path.parent.name}/{self.path.name}" if "*" in self.path.name else self.path.name

    def files_read(self) -> tuple[Path, ...]:
        from workbench.cluster import files

        return tuple(files.matching(self.path)) if self.path else ()

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        from workbench.nodes import on_large_tables  # noqa: F401  (registers what the other nodes do)

        table = LargeTable.read(*self._origin(), context.task)
        text = ngettext(
            "{records:,} records in {count:,} partition.",
            "{records:,} records in {count:,} partitions.",
            len(table.parts),
        )
        size = text.format(records=table.records, count=len(table.parts))
        return Result(large=table, notes=(size, *table.warnings), warnings=table.warnings)

    def sketch(self, inputs: Sequence[Table], context: Context) -> Table:
        """From the first partition, read here: a dialog does not start a cluster."""
        from workbench.cluster import files

        return Table.from_frame(files.pieces_of(*self._origin(), context.task)[0].read())

    def _origin(self) -> tuple[Path, ReadOptions]:
        if self.path is None:
            raise WorkbenchError(_("No file is chosen. Open this node and choose one."))
        return self.path, ReadOptions(**{name: value for name, value in self if name in _READING})


def _reading_setting(name: str) -> Any:
    declared = ReadOptions.model_fields[name]
    return declared.annotation, declared


LargeSource: type[_LargeSource] = pydantic.create_model(
    "LargeSource",
    __base__=_LargeSource,
    __module__=__name__,
    **{name: _reading_setting(name) for name in _READING},
)


def large_source(pattern: Path, **options: Any) -> Node:
    for name in options.keys() - set(_READING):
        message = _("A large table cannot use the setting “{title}” ({name}). Leave it out.")
        raise WorkbenchError(message.format(title=_(ReadOptions.model_fields[name].title or name), name=name))
    return LargeSource.checked(path=pattern.absolute(), **options)
