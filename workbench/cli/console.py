"""The terminal: encodings, one-line errors, progress and Ctrl+C."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread
from typing import Any, NoReturn

from workbench.errors import WorkbenchError
from workbench.export.plain import one_line
from workbench.language import N_, _
from workbench.reasons import system_reason
from workbench.task import Task

INTERRUPTED = 130
_SECONDS_TO_STOP = 1.0

# argparse's own texts. It asks gettext for them, but Python ships no translations.
N_("usage: ")
N_("options")
N_("positional arguments")
N_("show this help message and exit")
N_("argument %(argument_name)s: %(message)s")
N_("the following arguments are required: %s")
N_("unrecognized arguments: %s")
N_("not allowed with argument %s")
N_("expected one argument")
N_("invalid %(type)s value: %(value)r")
N_("invalid choice: %(value)r (choose from %(choices)s)")
vars(argparse).update(_=_)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise WorkbenchError(_("{problem}. See {command} --help.").format(problem=message, command=self.prog))


def path_argument(text: str) -> Path:
    """Windows shells leave `~` to the program."""
    return Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (Path.expanduser fails on "~$book.xlsx")


def prepare_streams() -> None:
    """Pipes and files get UTF-8, where Windows would use a code page that may have no Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if chosen else "utf-8", errors="backslashreplace")


def show(result: str | bytes) -> None:
    """On standard output. Bytes go out as they are, line breaks and all."""
    try:
        if isinstance(result, bytes):
            sys.stdout.buffer.write(result)
        else:
            sys.stdout.write(result)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` has had enough; Windows calls that an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise WorkbenchError(
                _("Cannot write the output: {reason}.").format(reason=system_reason(error))
            ) from None


def say(message: str) -> None:
    """One line for the user, on standard error."""
    print(one_line(message), file=sys.stderr, flush=True)


def carry_out(job: Callable[[Task], None]) -> int:
    """Run the job in a thread, so that Ctrl+C is heard even while compiled code is running."""
    task, finished = Task(), Event()
    failures: list[BaseException] = []

    def work() -> None:
        try:
            job(task)
        except BaseException as error:
            failures.append(error)
        finally:
            finished.set()

    try:
        Thread(target=work, name="command", daemon=True).start()
        while not finished.wait(0.1):  # Windows does not interrupt an endless wait
            pass
    except KeyboardInterrupt:
        _stop(task, finished)
    if failures:
        raise failures[0]
    return 0


def _stop(task: Task, finished: Event) -> NoReturn:
    task.cancel()
    with suppress(KeyboardInterrupt):
        finished.wait(_SECONDS_TO_STOP)  # time to remove a half-written file
    say(_("Stopped."))
    os._exit(INTERRUPTED)  # a normal exit would wait for the compiler, or for a reader


@contextmanager
def progress_bar(task: Task) -> Iterator[Task]:
    """The task, with a bar that shows on a terminal and leaves no trace."""
    if not sys.stderr.isatty():
        yield task
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    parts = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    console = Console(stderr=True)
    with Progress(*parts, console=console, transient=True, redirect_stdout=False) as progress:
        console.show_cursor()  # it would stay hidden after a forced exit
        bar = progress.add_task("", total=1.0)
        yield replace(
            task,
            on_progress=lambda done, doing: progress.update(bar, completed=done, description=one_line(doing)),
        )
