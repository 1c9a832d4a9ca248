"""The fields that a graph is about: those named, or else a likely choice, so that a new node runs at once."""

from collections.abc import Callable, Sequence
from typing import Annotated

import pydantic

from workbench.data.fields import Field, Level, Role
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.exploring.categories import MOST_COLORS
from workbench.language import N_, _, ngettext
from workbench.reporting.report import Choice
from workbench.settings import Shown

_AUTOMATIC = (None, N_("Automatic"))
NO_COLOR = ""

FieldName = Annotated[str | None, Shown(editor="field", choices=(_AUTOMATIC,))]
ColorField = Annotated[
    str | None,
    Shown(editor="field", choices=(_AUTOMATIC, (NO_COLOR, N_("(none)")))),
    pydantic.Field(
        title=N_("Colour by"), description=N_("A field of classes. Automatic: the target, if it is one.")
    ),
]
Fits = Callable[[Field], bool]


def is_number(field: Field) -> bool:
    return field.level is Level.CONTINUOUS


def is_class(field: Field) -> bool:
    """A few whole numbers, such as 0 and 1, will do."""
    return field.is_categorical or 0 < len(field.values) <= MOST_COLORS


def require_records(table: Table) -> None:
    if not len(table):
        raise WorkbenchError(_("No records come into this node. Check the nodes before it."))


def likely(
    table: Table, fits: Fits, avoid: Sequence[str | None] = (), first: Role = Role.INPUT
) -> Field | None:
    """Fields in use come before the others, and true categories before whole numbers."""
    fitting = [field for field in table.schema if fits(field) and field.name not in avoid]

    def doubt(field: Field) -> tuple[bool, ...]:
        unused = field.role not in (Role.INPUT, Role.TARGET)
        return unused, is_class(field) and not field.is_categorical, field.role is not first

    return min(fitting, key=doubt, default=None)


def chosen(table: Table, name: str | None, guess: Field | None, lacking: str) -> Field:
    require_records(table)
    if name is not None:
        return table.schema[name]
    if guess is None:
        raise WorkbenchError(lacking)
    return guess


def color_field(table: Table, name: str | None, shown: Sequence[Field] = ()) -> Field | None:
    if name is None:
        targets = table.schema.with_role(Role.TARGET)
        return next((each for each in targets if each.is_categorical and each not in shown), None)
    if name == NO_COLOR:
        return None
    if is_number(field := table.schema[name]) and not field.values:
        message = _(
            "“{name}” holds measured numbers, not classes to colour by. Bin it first, or choose another."
        )
        raise WorkbenchError(message.format(name=name))
    return field


def field_choice(table: Table, setting: str, title: str, fits: Fits, current: Field) -> Choice:
    names = [field.name for field in table.schema if fits(field) or field.name == current.name]
    return Choice(setting, title, tuple((name, name) for name in names), current.name)


def color_choice(table: Table, current: Field | None) -> Choice:
    options = [(field.name, field.name) for field in table.schema if is_class(field) or field is current]
    return Choice(
        "color", _("Colour"), ((NO_COLOR, _("(none)")), *options), current.name if current else NO_COLOR
    )


def listed(table: Table, names: Sequence[str], fits: Fits) -> list[Field]:
    """The named fields, or all that fit."""
    require_records(table)
    return [table.schema[name] for name in dict.fromkeys(names)] or [
        each for each in table.schema if fits(each)
    ]


def no_pairs(first: Field, second: Field) -> WorkbenchError:
    message = _("No record has values for both “{x}” and “{y}”. Choose other fields.")
    return WorkbenchError(message.format(x=first.name, y=second.name))


def left_out_note(count: int) -> tuple[str, ...]:
    message = ngettext(
        "{count:,} record lacks a value and is left out.",
        "{count:,} records lack a value and are left out.",
        count,
    )
    return (message.format(count=count),) if count else ()
