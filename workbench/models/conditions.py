"""The one condition type, and rules made of it. Views and exports each have a small renderer."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.data.fields import Field, Value
from workbench.data.values import category_codes, label, number_text, numbers, positions

Operator = Literal["<=", "<", ">", ">=", "in"]

_COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}
_SHORT_DIGITS = 15


@dataclass(frozen=True)
class Condition:
    """A comparison with one number, or `in` some categories. A missing value meets no condition."""

    field: Field
    operator: Operator
    values: tuple[Value, ...]

    @classmethod
    def at_threshold(cls, field: Field, threshold: float, low_side: bool) -> "Condition":
        """A side of `value <= threshold`, as `value < the next float` where only that one is short."""
        following = math.nextafter(threshold, math.inf)
        if _is_short(following) and (not _is_short(threshold) or following == 0):
            return cls(field, "<" if low_side else ">=", (following + 0.0,))
        return cls(field, "<=" if low_side else ">", (threshold,))

    @property
    def operand_texts(self) -> list[str]:
        if self.operator == "in":
            return [label(value) for value in self.values]
        return [number_text(float(self.values[0]), self.field)]

    @property
    def test_text(self) -> str:
        """Without the field's name: `<= 48`, `= HIGH` or `in [ "HIGH" "LOW" ]`."""
        texts = self.operand_texts
        if self.operator != "in":
            return f"{self.operator} {texts[0]}"
        if len(texts) == 1:
            return f"= {texts[0]}"
        quoted = ('"' + text.replace('"', '\\"') + '"' for text in texts)
        return f"in [ {' '.join(quoted)} ]"

    def __str__(self) -> str:
        return f"{self.field.name} {self.test_text}"

    def holds(self, frame: pd.DataFrame) -> NDArray[np.bool_]:
        column = frame[self.field.name]
        if self.operator == "in":
            return np.isin(category_codes(column, self.field), positions(self.values, self.field.values))
        return np.asarray(_COMPARE[self.operator](numbers(column, self.field), float(self.values[0])))


def _is_short(number: float) -> bool:
    return float(f"{number:.{_SHORT_DIGITS}g}") == number


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same requirement with one set, or at most a lower and an upper bound, for each field."""
    by_field: dict[str, dict[str, Condition]] = {}
    for condition in conditions:
        sides = by_field.setdefault(condition.field.name, {})
        side = condition.operator[0]
        sides[side] = _tighter(sides[side], condition) if side in sides else condition
    return tuple(sides[side] for sides in by_field.values() for side in "i><" if side in sides)


def _tighter(first: Condition, second: Condition) -> Condition:
    if first.operator == "in":
        allowed = set(second.values)
        return Condition(first.field, "in", tuple(value for value in first.values if value in allowed))
    direction = 1 if first.operator[0] == "<" else -1
    return min(first, second, key=lambda bound: (direction * float(bound.values[0]), len(bound.operator)))


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    prediction: Value
    """A class, or the mean of a continuous target."""
    cover: float
    """The training weight that the rule applies to."""
    confidence: float | None
    lift: float | None
    """Both None for a continuous target."""
    node: int | None = None
    """The leaf that the rule describes; None in a true rule set."""

    def holds(self, frame: pd.DataFrame) -> NDArray[np.bool_]:
        rows = np.ones(len(frame), bool)
        for condition in self.conditions:
            rows &= condition.holds(frame)
        return rows


@dataclass(frozen=True)
class RuleList:
    """Ordered by class, then by falling confidence."""

    rules: tuple[Rule, ...]
    default: Value
