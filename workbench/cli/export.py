"""workbench export MODEL --format FORMAT"""

import argparse

from workbench.cli.console import path_argument, say, show
from workbench.cli.guarding import declare_force, guard
from workbench.export.plain import save_text
from workbench.export.text import rules_text, tree_text
from workbench.language import _
from workbench.models.storage import load_model
from workbench.task import Task

FORMATS = {"text": rules_text, "outline": tree_text}


def declare(parser: argparse.ArgumentParser, words: list[str]) -> None:
    parser.add_argument("model", type=path_argument, metavar="MODEL", help=_("a .model file"))
    about = _("text: if / and / then rules; outline: the indented tree. Default: %(default)s.")
    parser.add_argument("--format", choices=list(FORMATS), default="text", help=about)
    parser.add_argument("--out", type=path_argument, metavar="FILE", help=_("by default, standard output"))
    declare_force(parser)


def execute(arguments: argparse.Namespace, task: Task) -> None:
    if arguments.out:
        guard(arguments.out, [arguments.model], arguments.force)
    text = FORMATS[arguments.format](load_model(arguments.model))
    if arguments.out:
        save_text(text, arguments.out)
        say(_("Wrote {path}").format(path=arguments.out))
    else:
        show(text)
