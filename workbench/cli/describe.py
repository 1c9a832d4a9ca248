"""workbench describe DATA"""

import argparse

from workbench.cli.console import show
from workbench.cli.running import Chain, declare_data, declare_reading, notes_of, source
from workbench.export.plain import lines
from workbench.export.report import fields_text, size_text
from workbench.language import _
from workbench.nodes.building import suggest_target
from workbench.task import Task


def declare(parser: argparse.ArgumentParser, words: list[str]) -> None:
    declare_data(parser)
    declare_reading(parser)


def execute(arguments: argparse.Namespace, task: Task) -> None:
    read = Chain(task).then(source(arguments), tell_notes=False)
    assert read.table is not None
    blocks = [
        lines([f"{arguments.data.name}: {size_text(read.table)}", *notes_of(read)]),
        fields_text(read.table),
    ]
    if target := suggest_target(read.table.schema):
        blocks.append(lines([_("Likely target: {name}").format(name=target)]))
    show("\n".join(blocks))
