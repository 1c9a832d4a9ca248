"""The one condition type, and rules made of it. Views and exports each have a small renderer."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Value
from workbench.data.values import category_codes, label, number_text, numbers, positions
from workbench.induction.tree import SHORT_DIGITS
from workbench.language import _
from workbench.libraries import pd
from workbench.steps.binning import is_range, joined_ranges

Operator = Literal["<=", "<", ">", ">=", "in", "between", "missing", "known"]

_COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}
_SET_LOWER_UPPER = (("in",), (">", ">="), ("<", "<="))


@dataclass(frozen=True)
class Condition:
    """A comparison with one number, `in` some categories, or `between` two numbers: low < value <= high.

    A missing value, or a category never seen, meets only `missing` and a condition with `or_missing`.
    """

    field: Field
    operator: Operator
    values: tuple[Value, ...]
    or_missing: bool = False

    @classmethod
    def at_threshold(cls, field: Field, threshold: float, low_side: bool) -> Condition:
        """A side of `value <= threshold`, as `value < the next float` where only that one is short."""
        following = math.nextafter(threshold, math.inf)
        if _is_short(following) and (not _is_short(threshold) or following == 0):
            return cls(field, "<" if low_side else ">=", (following + 0.0,))
        return cls(field, "<=" if low_side else ">", (threshold,))

    def with_missing(self) -> Condition:
        if self.operator == "in" and not self.values:
            return Condition(self.field, "missing", ())
        return replace(self, or_missing=True)

    @property
    def parts(self) -> tuple[Condition, ...]:
        """The same requirement without `between`."""
        if self.operator != "between":
            return (self,)
        return (
            replace(self, operator=">", values=self.values[:1]),
            replace(self, operator="<=", values=self.values[1:]),
        )

    @property
    def operand_texts(self) -> list[str]:
        if self.operator == "in":
            return [label(value) for value in self.values]
        return [number_text(float(value), self.field) for value in self.values]

    @property
    def shown_texts(self) -> list[str]:
        """The operands for a reader, to whom neighbouring bins are one range."""
        return joined_ranges(self.operand_texts)

    @property
    def range_text(self) -> str:
        """Such as `<= 37` or `(23, 51]`, if its categories are the bins of one range; else empty."""
        texts = self.shown_texts
        return texts[0] if len(texts) == 1 and is_range(texts[0]) else ""

    @property
    def test_text(self) -> str:
        """Without the field's name: `<= 48`, `= HIGH`, `in [ "HIGH" "LOW" ]` or `in ( 30, 48 ]`."""
        texts = self.shown_texts
        if self.operator in ("missing", "known"):
            text = _("is missing") if self.operator == "missing" else _("is not missing")
        elif self.operator == "between":
            text = f"in ( {texts[0]}, {texts[1]} ]"
        elif self.operator != "in":
            text = f"{self.operator} {texts[0]}"
        elif span := self.range_text:
            text = span if span[0] in "<>" else f"in {span}"
        elif len(texts) == 1:
            text = f"= {texts[0]}"
        else:
            quoted = ('"' + text.replace('"', '\\"') + '"' for text in texts)
            text = f"in [ {' '.join(quoted)} ]"
        return self.noting_missing(text)

    def noting_missing(self, text: str) -> str:
        return _("{condition} or missing").format(condition=text) if self.or_missing else text

    def __str__(self) -> str:
        if self.operator == "between":
            low, high = self.operand_texts
            return self.noting_missing(f"{low} < {self.field.name} <= {high}")
        return f"{self.field.name} {self.test_text}"

    def holds(self, frame: pd.DataFrame) -> NDArray[np.bool_]:
        column = frame[self.field.name]
        takes_missing = self.or_missing or self.operator == "missing"
        if self.field.is_categorical:
            wanted = positions(self.values, self.field.values)
            return np.isin(
                category_codes(column, self.field), np.append(wanted, -1) if takes_missing else wanted
            )
        values = numbers(column, self.field)
        if self.operator in _COMPARE:
            meets = _COMPARE[self.operator](values, float(self.values[0]))
        elif self.operator == "between":
            meets = (values > float(self.values[0])) & (values <= float(self.values[1]))
        else:
            meets = ~np.isnan(values) & (self.operator == "known")
        return np.asarray(meets | np.isnan(values) if takes_missing else meets)


def _is_short(number: float) -> bool:
    return float(f"{number:.{SHORT_DIGITS}g}") == number


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same requirement with one set, or at most a lower and an upper bound, for each field."""
    by_field: dict[str, list[Condition]] = {}
    for condition in conditions:
        by_field.setdefault(condition.field.name, []).extend(condition.parts)
    return tuple(each for parts in by_field.values() for each in _merged_on_one_field(parts))


def _merged_on_one_field(conditions: list[Condition]) -> list[Condition]:
    if len(conditions) == 1:
        return conditions
    field = conditions[0].field
    takes_missing = all(each.or_missing or each.operator == "missing" for each in conditions)
    if any(each.operator == "missing" for each in conditions):
        return [Condition(field, "missing" if takes_missing else "in", ())]  # `in` nothing never holds
    by_kind = ([each for each in conditions if each.operator in kind] for kind in _SET_LOWER_UPPER)
    tightest = [reduce(_tighter, alike) for alike in by_kind if alike] or [Condition(field, "known", ())]
    return [each.with_missing() if takes_missing else replace(each, or_missing=False) for each in tightest]


def _tighter(first: Condition, second: Condition) -> Condition:
    if first.operator == "in":
        allowed = set(second.values)
        return Condition(first.field, "in", tuple(value for value in first.values if value in allowed))
    direction = 1 if first.operator in ("<", "<=") else -1
    return min(first, second, key=lambda bound: (direction * float(bound.values[0]), "=" in bound.operator))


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
