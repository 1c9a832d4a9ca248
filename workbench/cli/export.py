"""workbench export MODEL --format FORMAT"""

import argparse
import re
import sys

from workbench.cli.console import path_argument, progress_bar, say, show
from workbench.cli.guarding import declare_force, guard
from workbench.errors import WorkbenchError
from workbench.export.formats import DIALECTS, FORMATS, Request
from workbench.export.plain import one_line
from workbench.language import _
from workbench.models.storage import load_model
from workbench.task import Task


def declare(parser: argparse.ArgumentParser, words: list[str]) -> None:
    parser.add_argument("model", type=path_argument, metavar="MODEL", help=_("a .model file"))
    about = " ".join(f"{key}: {_(each.about)}" for key, each in FORMATS.items())
    default = _("Default: by the ending of --out, or else text.")
    parser.add_argument("--format", choices=list(FORMATS), help=f"{about} {default}")
    parser.add_argument(
        "--dialect", choices=list(DIALECTS), help=_("the database, for SQL. Default: sqlite.")
    )
    parser.add_argument("--table", metavar="NAME", help=_("the table that the SQL reads. Default: data."))
    parser.add_argument("--out", type=path_argument, metavar="FILE", help=_("by default, standard output"))
    declare_force(parser)


def execute(arguments: argparse.Namespace, task: Task) -> None:
    for_sql = {
        name: value for name in ("dialect", "table") if (value := getattr(arguments, name)) is not None
    }
    suffix = arguments.out.suffix.lower() if arguments.out else ""
    by_suffix = (key for key, each in FORMATS.items() if each.suffix == suffix)
    key = arguments.format or ("sql" if for_sql else next(by_suffix, "text"))
    if for_sql and key != "sql":
        raise WorkbenchError(_("--dialect and --table belong to --format sql. Leave them out."))
    chosen = FORMATS[key]
    if arguments.out:
        guard(arguments.out, [arguments.model], arguments.force)
    elif sys.stdout.isatty() and not chosen.is_text:
        raise WorkbenchError(_("A workbook cannot be shown in a terminal. Name a file with --out."))
    request = Request(load_model(arguments.model), **for_sql)
    if arguments.out:
        with progress_bar(task) as watched:
            chosen.save(request, arguments.out, watched)
        say(_("Wrote {path}").format(path=arguments.out))
    elif sys.stdout.isatty():  # where a label's control codes would be obeyed
        show(re.sub(r"[^\t\r\n]+", lambda found: one_line(found[0]), chosen.content(request, task).decode()))
    else:
        show(chosen.content(request, task))
