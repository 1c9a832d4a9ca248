"""What every node is: frozen settings, and a way to run them on the tables that come in."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar, Self

from workbench.cluster.table import LargeTable
from workbench.data.reading.notes import Note
from workbench.data.table import Table
from workbench.evaluation.results import Analysis, Scoring
from workbench.language import N_, _
from workbench.models.model import Model
from workbench.reporting.report import Report
from workbench.settings import Settings
from workbench.task import Task


class Palette(StrEnum):
    """The palette's tabs, in order. Each value is the tab's title."""

    SOURCES = N_("Sources")
    RECORD_OPS = N_("Record Ops")
    FIELD_OPS = N_("Field Ops")
    GRAPHS = N_("Graphs")
    MODELING = N_("Modeling")
    OUTPUT = N_("Output")
    EXPORT = N_("Export")


Output = Table | Analysis | Report


@dataclass(frozen=True, eq=False)
class Result:
    table: Table | None = None
    """The records that go on downstream."""
    model: Model | None = None
    """The model that the node built, or that a nugget holds."""
    output: Output | None = None
    """What the user is shown."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Those of the notes that the user should not miss."""
    reader_notes: tuple[Note, ...] = ()
    """A source's notes in full, with the changes that overrule each guess."""
    scorings: tuple[Scoring, ...] = ()
    """Where the table's predictions came from. A node gives its own; the runner adds those upstream."""
    large: LargeTable | None = None
    """In place of `table`, if the records are not in memory."""


@dataclass(frozen=True)
class Context:
    """What a running node may know of the stream around it."""

    task: Task = field(default_factory=Task)
    scorings: tuple[Scoring, ...] = ()
    sources: frozenset[Path] = frozenset()
    """Every file that the stream reads. No node may write to one."""
    replaceable: frozenset[Path] = frozenset()
    """Existing files that this node wrote before, or that the user agreed to replace."""
    input_scorings: tuple[tuple[Scoring, ...], ...] = ()
    """`scorings`, told apart by the input that they come with."""
    show: Callable[[Output], None] = lambda _output: None
    """Lets the user see an output that is not finished yet."""


class Node(Settings):
    """A setting of type `Path` is absolute in memory, and saved relative to the stream's file."""

    key: ClassVar[str]
    """Its name in files."""
    title: ClassVar[str]
    description: ClassVar[str] = ""
    """One sentence for the palette. Like the title, it is marked with `N_`."""
    guide: ClassVar[str] = ""
    """A paragraph for its help, where the settings' descriptions do not tell enough."""
    palette: ClassVar[Palette]
    listed: ClassVar[bool] = True
    """False for a node that is made some other way than from the palette."""
    min_inputs: ClassVar[int] = 1
    max_inputs: ClassVar[int | None] = 1
    """None for any number."""
    has_output: ClassVar[bool] = True
    """Whether records go on to other nodes."""

    @abstractmethod
    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        """`inputs` stand in the order in which they were linked."""

    def remake(self, inputs: Sequence[Table], task: Task) -> Table:
        """The records that go on, made again for a fold of a cross-validation or for a later partition."""
        table = self.run(inputs, Context(task)).table
        assert table is not None
        return table

    def sketch(self, inputs: Sequence[Table], context: Context) -> Table | None:
        """For dialogs: a table with the fields that a run would give, or None if running is as cheap."""
        return None

    @property
    def builds_models(self) -> bool:
        """Whether it learns a model from the records that come in."""
        return self.palette is Palette.MODELING

    def label(self) -> str:
        """Its name on the canvas until the user gives it one."""
        return _(self.title)

    def files_read(self) -> tuple[Path, ...]:
        """The node runs again when the size or time of one of these changes."""
        return ()

    def files_written(self) -> tuple[Path, ...]:
        """A node that writes runs every time."""
        return ()

    def ahead_of(self, downstream: Iterable["Node"]) -> Self:
        """The node to run, for one that depends on the settings of those after it, nearest first."""
        return self

    def chosen_target(self) -> str | None:
        """The field that this node makes the target."""
        return None

    def relies_on(self) -> list[str]:
        """The fields that its settings name."""
        return []

    def adds(self) -> list[str]:
        """The new fields that its settings name."""
        return []

    def removes(self) -> dict[str, str | None]:
        """The fields that it drops or renames, each with its new name."""
        return {}

    def fingerprint(self) -> str:
        """Equal for nodes that give the same result from the same input."""
        return repr(self.as_json(str))

    def paths(self) -> dict[str, Path]:
        return {name: value for name, value in self if isinstance(value, Path)}

    def as_json(self, path_text: Callable[[Path], str]) -> dict[str, Any]:
        paths = {name: path_text(path) for name, path in self.paths().items()}
        return paths | self.model_dump(mode="json", exclude=set(paths))
