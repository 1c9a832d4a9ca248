"""An explanation as plain values, with the numbers already written out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.induction.tree import Floats

MOST_ROWS, _MOST_TERMS = 24, 8


class Figure(NamedTuple):
    title: str
    meaning: str


class Rival(NamedTuple):
    """What one field offers at a node."""

    figures: tuple[float, ...] = ()
    """One for each of the explainer's figures, NaN where it has none. Empty if the field makes no offer."""
    merit: float = math.nan
    """What fields are ranked by; more is better."""
    remark: str = ""
    """Why it cannot win, if it cannot."""
    texts: Mapping[int, str] = {}
    """By position, the figures that are not to be written as decimals."""


class Equation(NamedTuple):
    name: str
    expression: str
    result: str


@dataclass(frozen=True)
class Step:
    """A paragraph of a calculation."""

    title: str
    text: str = ""
    equations: Sequence[Equation] = ()
    table: Sequence[Sequence[str]] = ()
    """Headings first."""
    marked: int | None = None
    """The row of the table that was taken."""


@dataclass(frozen=True, eq=False)
class Curves:
    """The criterion at each candidate cut of a field."""

    thresholds: Floats
    """For an ordinal field, between the positions of two categories."""
    lines: dict[str, Floats]
    """The one that decides comes first."""
    allowed: Floats
    """1 where a cut leaves enough on both sides, else 0."""
    offered: int | None


def decimal(number: float, like: float | None = None) -> str:
    """Four decimals, as in textbooks, unless that says too little or too much. `like` lines up a column."""
    if math.isnan(number):
        return "–"
    size = abs(number if like is None else like)
    decimals = 6 if 1e-12 < size < 0.01 else 4 if size < 100 else 2 if size < 1e4 else 0
    text = f"{number:.3g}" if 1e-12 < size < 1e-5 or size >= 1e12 else f"{number:z,.{decimals}f}"
    return text.replace("-", "−")


def amount(weight: float) -> str:
    """Records, of which there can be fractions."""
    return f"{weight:.4g}" if 1e-9 < weight < 10 else f"{weight:z,.2f}".rstrip("0").rstrip(".")


def fraction(part: float, whole: float) -> str:
    return f"{amount(part)}/{amount(whole)}"


def joined(terms: Sequence[str], sign: str = "+") -> str:
    """A sum, with the middle of a long one left out."""
    shown = terms if len(terms) <= _MOST_TERMS else [*terms[: _MOST_TERMS - 2], "…", terms[-1]]
    return f" {sign} ".join(shown) or "0"


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_TERMS]) + ", …" * (len(names) > _MOST_TERMS)
