"""What the commands share: their data source, and running nodes on it."""

import argparse
from pathlib import Path

from workbench.cli.console import path_argument, progress_bar, say
from workbench.cli.options import declare_settings, given_settings
from workbench.cluster import files, session
from workbench.data.reading import ReadOptions
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.nodes.large import large_source
from workbench.nodes.sources import source_for
from workbench.stream.graph import NodeId
from workbench.stream.node import Node, Result
from workbench.stream.runner import Runner
from workbench.stream.stream import Stream
from workbench.task import Task


class Chain:
    """A stream that is run node by node, as it is built."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._stream = Stream()
        self._runner = Runner()
        self._last: NodeId | None = None

    def then(self, node: Node, tell_notes: bool = True) -> Result:
        self._last = self._stream.add(node, after=self._last)
        with progress_bar(self._task) as task:
            # The command has already guarded the files that it writes.
            statuses = self._runner.run(self._stream.graph, None, task, replace_files=node.files_written())
        self._task.check()
        for status in statuses.values():
            if status.error:
                raise WorkbenchError(status.message)
        result = statuses[self._last].result
        assert result is not None
        for note in notes_of(result) if tell_notes else ():
            say(note)
        return result

    def table_after(self, node: Node) -> Table:
        result = self.then(node)
        table = result.table if result.large is None else result.large
        assert table is not None
        return table


def notes_of(result: Result) -> list[str]:
    """A source's notes name the options that overrule its guesses."""
    return [str(note) for note in result.reader_notes or result.notes]


def declare_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=path_argument, metavar="DATA", help=_("an Excel, text, SPSS or Parquet file")
    )


def declare_reading(parser: argparse.ArgumentParser) -> None:
    declare_settings(parser, ReadOptions, _("reading the data (each is guessed unless given)"))


def declare_cluster(parser: argparse.ArgumentParser) -> None:
    about = _(
        "for Parquet or CSV files larger than memory, such as 'parts/*.parquet': "
        "work on a Dask cluster, either local or at a scheduler's address"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help=about)


def data_files(arguments: argparse.Namespace) -> list[Path]:
    return files.matching(arguments.data) or [arguments.data]


def source(arguments: argparse.Namespace) -> Node:
    options = given_settings(arguments, ReadOptions)
    if (address := getattr(arguments, "cluster", None)) is not None:
        session.choose(address)
        return large_source(arguments.data, **options)
    if "*" in arguments.data.name and not arguments.data.exists():
        message = _("{path} is a pattern. Only train and score take one, with --cluster local.")
        raise WorkbenchError(message.format(path=arguments.data))
    return source_for(arguments.data, **options)
