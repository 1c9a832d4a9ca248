"""Conditions and figures as the views write them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from workbench.data.fields import Field, Value
from workbench.data.values import label, number_text
from workbench.induction.tree import EMPTY_WEIGHT
from workbench.language import _, ngettext
from workbench.models.conditions import Condition

NOTHING = "–"
_THRESHOLD_DIGITS = 6
_SIGNS = {"<=": "≤", "<": "<", ">": ">", ">=": "≥"}


class _Abridged(Condition):
    @cached_property
    def operand_texts(self) -> list[str]:
        exact = super().operand_texts
        if self.operator == "in" or self.field.is_date:
            return exact
        return [_first_digits(text, self.field) for text in exact]


def abridged(condition: Condition) -> Condition:
    """The same condition, but a long threshold is written as its first digits and an ellipsis.

    It is never rounded: that would name another threshold, and put some records on the wrong side of it.
    """
    return _Abridged(condition.field, condition.operator, condition.values, condition.or_missing)


def abridged_text(condition: Condition) -> str:
    return condition_text(abridged(condition))


def _first_digits(text: str, field: Field) -> str:
    """Enough of them to tell numbers apart even where a field's values lie close together."""
    digits, e, exponent = text.partition("e")
    whole, _point, decimals = digits.partition(".")
    if not decimals.strip("0"):
        return text
    scale = abs(float(text))
    if field.low is not None and field.high is not None and field.low < field.high:
        scale = min(scale, field.high - field.low)
    kept = max(_THRESHOLD_DIGITS - 1 - math.floor(math.log10(scale)) + int(exponent or 0), 1)
    return f"{whole}.{decimals[:kept]}…{e}{exponent}" if len(decimals) > kept + 2 else text


def branch_text(condition: Condition) -> str:
    """Without the field's name: `≤ 48`, `HIGH` or `HIGH, LOW`."""
    operands = condition.shown_texts
    if condition.operator in ("missing", "known"):
        return _("(missing)") if condition.operator == "missing" else _("(not missing)")
    if span := condition.range_text:
        text = span.replace("<=", _SIGNS["<="]).replace(">=", _SIGNS[">="])
    elif condition.operator == "in":
        text = ", ".join(f"“{text}”" if "," in text or not text.strip() else text for text in operands)
    elif condition.operator == "between":
        text = f"({operands[0]}, {operands[1]}]"
    else:
        text = f"{_SIGNS[condition.operator]} {operands[0]}"
    return condition.noting_missing(text)


def condition_text(condition: Condition) -> str:
    if condition.operator in ("missing", "known"):
        return str(condition)
    if condition.operator == "between":
        return phrases(condition.parts)[0]
    if condition.or_missing:
        return condition.noting_missing(condition_text(replace(condition, or_missing=False)))
    name, test = condition.field.name, branch_text(condition)
    if condition.operator != "in" or condition.range_text.startswith(("<", ">")):
        return f"{name} {test}"
    if condition.range_text:
        return f"{name} ∈ {test}"
    return f"{name} = {test}" if len(condition.values) == 1 else f"{name} ∈ {{{test}}}"


def phrases(merged: Iterable[Condition]) -> list[str]:
    """One for each field: a lower and an upper bound become `30 < Age ≤ 50`."""
    found = []
    for _name, group in groupby(merged, key=lambda condition: condition.field.name):
        conditions = list(group)
        if [condition.operator[0] for condition in conditions] == [">", "<"]:
            lower, upper = conditions
            sign = "<" if lower.operator == ">" else "≤"
            found.append(f"{lower.operand_texts[0]} {sign} {condition_text(upper)}")
        else:
            found.extend(map(condition_text, conditions))
    return found


def count_text(weight: float) -> str:
    """Records, of which a branch can hold fractions."""
    if EMPTY_WEIGHT < weight < 0.1:
        return f"{weight:.1g}"
    return f"{weight:,.0f}" if weight >= 100 else f"{weight:.1f}".removesuffix(".0")


def records_text(weight: float) -> str:
    count = 1 if weight == 1 else max(round(weight), 2)
    return ngettext("{count} record", "{count} records", count).format(count=count_text(weight))


def model_size_text(count: int, is_rule_set: bool) -> str:
    if is_rule_set:
        return ngettext("{count:,} rule", "{count:,} rules", count).format(count=count)
    return ngettext("{count:,} leaf", "{count:,} leaves", count).format(count=count)


def percent(share: float | None, decimals: int = 1) -> str:
    """Never rounded to all or none unless it is so."""
    if share is None or math.isnan(share):
        return NOTHING
    least = 10 ** -(decimals + 2)
    if 1e-9 < share < least / 2:
        return f"<{least:.{decimals}%}"
    return f">{1 - least:.{decimals}%}" if 1e-9 < 1 - share <= least / 2 else f"{share:.{decimals}%}"


def figure(number: float | None, digits: int = 4) -> str:
    """A measured number, to a few significant digits, with the zeros that line it up."""
    if number is None or math.isnan(number):
        return NOTHING
    return (
        f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e12 else f"{number:#.{digits}g}".rstrip(".")
    )


def decimal(number: float | None, decimals: int = 2) -> str:
    return NOTHING if number is None or math.isnan(number) else f"{number:.{decimals}f}"


def prediction_text(value: Value, target: Field) -> str:
    if target.is_categorical:
        return label(value)
    return number_text(round(float(value)), target) if target.is_date else figure(float(value))


def chip(color: str) -> str:
    """A coloured square, in HTML."""
    return f"<span style='color:{color}'>■</span>"


def searchable(typed: str) -> str:
    """What was typed in a search box, spelt as the views spell it."""
    return " ".join(typed.casefold().replace("<=", "≤").replace(">=", "≥").split())
