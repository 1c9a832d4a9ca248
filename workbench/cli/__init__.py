"""The `workbench` command. Only what the chosen command needs is imported."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from workbench import CHILD_OPTION
from workbench.cli.console import INTERRUPTED, Parser, carry_out, path_argument, prepare_streams, say
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.task import Task
from workbench.translations import use_language, wanted_language

# Each is a module here, with `declare(parser, words)` and `execute(arguments, task)`.
COMMANDS = {
    "run": N_("Run a stream without a screen, and print or write each output."),
    "describe": N_("List a data file's fields, and what the reader guessed or left out."),
    "train": N_("Build a model, and print it with its evaluation."),
    "score": N_("Add a saved model's predictions to a data file."),
    "export": N_("Write a saved model in another format."),
}


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    # OpenBLAS's threads spin as they wait: on a busy machine, a regression took 40 times as long.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if words[:1] == [CHILD_OPTION]:
        import_module("workbench.child").serve(*words[1:])
        return 0
    prepare_streams()
    try:
        use_language(wanted_language())
        if words and words[0] in COMMANDS:
            return carry_out(lambda task: _command(words[0], words[1:], task))
        return _window(words)
    except WorkbenchError as error:
        say(f"workbench: {error}")
        return 1
    except SystemExit:  # after --help
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED


def _command(name: str, words: list[str], task: Task) -> None:
    command = import_module(f"{__name__}.{name}")
    parser = Parser(prog=f"workbench {name}", description=_(COMMANDS[name]))
    command.declare(parser, words)
    command.execute(parser.parse_args(words), task)


def _window(words: list[str]) -> int:
    if words and not words[0].startswith("-") and not Path(words[0]).expanduser().exists():
        raise _neither_command_nor_file(words[0])
    arguments = _window_parser().parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        print(f"Tree Workbench {version('tree-workbench')}")
        return 0
    from workbench.screen import check_screen

    check_screen()
    gc.disable()  # the imports make many objects and no garbage
    from workbench.gui.app import start

    return start(arguments.file, arguments.demo)


def _window_parser() -> Parser:
    commands = "".join(f"\n  {name:10}{_(about)}" for name, about in COMMANDS.items())
    parser = Parser(
        prog="workbench",
        usage="workbench [FILE | --demo]\n       workbench COMMAND [options]",
        description=_("Tree Workbench: decision trees on a canvas. With no command, it opens its window."),
        epilog=_("commands (each has its own --help):") + commands,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    start_with = parser.add_mutually_exclusive_group()
    start_with.add_argument(
        "file", nargs="?", type=path_argument, metavar="FILE", help=_("a stream, model or data file to open")
    )
    start_with.add_argument("--demo", action="store_true", help=_("open the Students stream and run it"))
    parser.add_argument("--version", action="store_true", help=_("show the version"))
    return parser


def _neither_command_nor_file(word: str) -> WorkbenchError:
    if close := get_close_matches(word, COMMANDS, n=1, cutoff=0.7):
        message = _("There is no command or file named “{word}”. Did you mean “workbench {command}”?")
        return WorkbenchError(message.format(word=word, command=close[0]))
    message = _("There is no command or file named “{word}”. The commands are: {commands}.")
    return WorkbenchError(message.format(word=word, commands=", ".join(COMMANDS)))
