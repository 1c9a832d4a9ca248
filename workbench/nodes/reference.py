"""A node's help, written from the declaration of its settings, as Markdown."""

import re
from collections.abc import Iterator
from typing import get_args

from pydantic.fields import FieldInfo

from workbench.language import N_, _
from workbench.settings import choices_of, pages, shown, worded
from workbench.stream.node import Node, Palette

_LIMITS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
_INPUTS = {
    0: N_("It begins a stream."),
    1: N_("It takes one input."),
    None: N_("It can take several inputs."),
}


def first_page_title(kind: type[Node]) -> str:
    return _("Model") if kind.palette is Palette.MODELING else _("Settings")


def node_reference(kind: type[Node], level: int = 1) -> str:
    """`level` is that of its heading."""
    onward = _("Records go on to the nodes after it.") if kind.has_output else _("No node can follow it.")
    blocks = [
        f"{'#' * level} {_plain(_(kind.title))}",
        f"{_plain(_(kind.description))} {_(_INPUTS.get(kind.max_inputs, _INPUTS[None]))} {onward}",
    ]
    if kind.guide:
        blocks.append(_plain(_(kind.guide)))
    for page, names in pages(kind).items():
        blocks.append(f"{'#' * (level + 1)} {_plain(_(page) if page else first_page_title(kind))}")
        blocks.append("\n".join(line for name in names for line in _setting(name, kind.model_fields)))
    return "\n\n".join(blocks) + "\n"


def _setting(name: str, siblings: dict[str, FieldInfo]) -> Iterator[str]:
    declared = siblings[name]
    facts = list(_facts(declared))
    if when := shown(declared).when:
        other = siblings[when[0]]
        offered = dict(choices_of(other))
        values = " / ".join(_value(other, each) for each in when[1] if each in offered or not offered)
        message = _("Applies when “{setting}” is {values}.")
        facts.append(message.format(setting=_(other.title or when[0]), values=values))
    about = " — ".join(filter(None, [_(declared.description or ""), " ".join(facts)]))
    yield f"- **{_plain(_(declared.title or name))}** (`{name}`) {_plain(about)}".strip()
    if shown(declared).editor == "rows":
        columns = get_args(declared.annotation)[0].model_fields
        yield from (f"  {line}" for column in columns for line in _setting(column, columns))


def _facts(declared: FieldInfo) -> Iterator[str]:
    editor = shown(declared).editor
    if not editor and (choices := choices_of(declared)):
        yield _("Choices: {choices}.").format(choices=" / ".join(title for _value, title in choices))
    if limits := [
        f"{sign} {worded(getattr(limit, name))}"
        for name, sign in _LIMITS.items()
        for limit in declared.metadata
        if hasattr(limit, name)
    ]:
        yield _("Range: {limits}.").format(limits=", ".join(limits))
    if not declared.is_required() and editor != "rows" and declared.default not in (None, "", ()):
        yield _("Default: {value}.").format(value=_value(declared, declared.default))


def _value(declared: FieldInfo, value: object) -> str:
    if shown(declared).editor == "count_or_share" and isinstance(value, float):
        return f"{value * 100:g}%"
    return dict(choices_of(declared)).get(value) or worded(value)


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]~$]|<(?! )|&(?=\w+;)", r"\\\g<0>", text)
