"""workbench score MODEL DATA --out FILE"""

import argparse

from workbench.cli.console import path_argument
from workbench.cli.guarding import declare_force, guard
from workbench.cli.running import Chain, data_files, declare_cluster, declare_data, declare_reading, source
from workbench.language import _
from workbench.models.storage import load_model
from workbench.nodes.exports import export_for
from workbench.nodes.nugget import NuggetNode
from workbench.task import Task


def declare(parser: argparse.ArgumentParser, words: list[str]) -> None:
    parser.add_argument("model", type=path_argument, metavar="MODEL", help=_("a .model file"))
    declare_data(parser)
    parser.add_argument(
        "--out", type=path_argument, required=True, metavar="FILE", help=_("an .xlsx, .csv or .parquet file")
    )
    declare_force(parser)
    declare_cluster(parser)
    declare_reading(parser)


def execute(arguments: argparse.Namespace, task: Task) -> None:
    guard(arguments.out, [*data_files(arguments), arguments.model], arguments.force)
    chain = Chain(task)
    nugget = NuggetNode(model=load_model(arguments.model), passes_prepared=False)
    for node in (source(arguments), nugget, export_for(arguments.out)):
        chain.then(node)
