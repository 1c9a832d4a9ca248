"""What the reader tells about its guesses, and the changes that overrule them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from workbench.data.reading.options import ReadOptions
from workbench.language import _, ngettext
from workbench.task import Task

Options = TypeVar("Options", bound=ReadOptions)

_MOST_LISTED = 5
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Fix:
    """One click: give `setting` this value or, if the setting is a list, add the value to it."""

    label: str
    setting: str
    value: Any

    def applied(self, options: Options) -> Options:
        current = getattr(options, self.setting)
        value = (*current, self.value) if isinstance(current, tuple) else self.value
        return options.changed(**{self.setting: value})

    @property
    def argument(self) -> str:
        """The same change in a call of `read_table`."""
        is_list = isinstance(ReadOptions.model_fields[self.setting].default, tuple)
        return f"{self.setting}={[self.value] if is_list else self.value!r}"

    @property
    def option(self) -> str:
        """The same change on the command line."""
        name = self.setting.replace("_", "-")
        if isinstance(self.value, bool):
            return f"--{name}" if self.value else f"--no-{name}"
        text = str(self.value)
        return f"--{name} {text}" if text.isalnum() else f'--{name} "{text}"'


@dataclass(frozen=True)
class Note:
    """A warning is something that the reader could not settle, and the user should."""

    kind: Literal["warning", "left_out", "guess"]
    text: str
    fixes: tuple[Fix, ...] = ()

    def __str__(self) -> str:
        """For the command line: the text, and the option for each fix."""
        return " ".join([self.text, *(f"[{fix.label}: {fix.option}]" for fix in self.fixes)])


@dataclass(frozen=True)
class Account:
    """What a step of reading was asked to do, and what it has to tell."""

    options: ReadOptions
    task: Task
    notes: list[Note] = field(default_factory=list)
    used: dict[str, Any] = field(default_factory=dict)
    """The value that each setting came to, guessed or given."""
    sheets: list[str] = field(default_factory=list)

    def guessed(self, text: str, *fixes: Fix) -> None:
        self.notes.append(Note("guess", text, fixes))

    def left_out(self, text: str, *fixes: Fix) -> None:
        self.notes.append(Note("left_out", text, fixes))

    def warn(self, text: str, *fixes: Fix) -> None:
        self.notes.append(Note("warning", text, fixes))


def quoted(texts: Iterable[str]) -> str:
    """The first few texts, each in quotation marks and cut short."""
    lines = (" ".join(text.split()) for text in texts)
    short = [line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE] + "…" for line in lines]
    return _listed([f"“{text}”" for text in short[:_MOST_LISTED]], len(short))


def row_list(positions: Sequence[int] | Any) -> str:
    """Such as "rows 3, 4", from positions that count from 0."""
    numbers = _listed([str(position + 1) for position in positions[:_MOST_LISTED]], len(positions))
    return ngettext("row {numbers}", "rows {numbers}", len(positions)).format(numbers=numbers)


def _listed(first: list[str], count: int) -> str:
    if count == len(first):
        return ", ".join(first)
    return _("{first} and {count:,} more").format(first=", ".join(first), count=count - len(first))
