"""The settings along which a learner's tree grows larger or smaller."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from workbench.models.tree_model import TreeModel


class Notch(NamedTuple):
    changes: Mapping[str, object]
    """Of the learner's settings."""
    text: str
    """Names the setting and its value."""


@dataclass(frozen=True, eq=False)
class Dial:
    notches: tuple[Notch, ...]
    """Of several that give trees of one size, the first is used."""
    judged: "TreeModel | None" = None
    """A model whose pruning sequence has already measured each notch, without the edits."""
    in_folds: Mapping[str, object] = field(default_factory=dict)
    """Changes that make a fit quicker and leave its tree alone."""
