"""The kinds of section that a model's view and its text treat in their own ways."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.data.fields import Field
from workbench.data.values import label, number_text
from workbench.language import _
from workbench.reporting.report import Column, Section

_MOST_TERMS = 40


@dataclass(frozen=True, eq=False)
class Equations(Section):
    """Only text. Its first notes are equations."""

    count: int = 1


@dataclass(frozen=True, eq=False)
class Listing(Section):
    """Its sheet can be too long to print unasked."""

    most_rows: int = 40


def brief(section: Section) -> Section:
    if not (isinstance(section, Listing) and section.sheet and len(section.sheet) > section.most_rows):
        return section
    text = _("For the full table, export the model as text.")
    return replace(section, sheet=None, notes=(*section.notes, text))


def digits(value: float) -> str:
    return f"{value + 0.0:.6g}".replace("-", "−", value < 0)


def sum_text(terms: Iterable[tuple[float, str]]) -> str:
    """Each coefficient times its name; one without a name stands alone."""
    (first, *others) = [
        (" − " if value < 0 else " + ") + " × ".join(filter(None, (digits(abs(value)), name)))
        for value, name in terms
    ]
    text = first.removeprefix(" + ").replace(" − ", "−", first.startswith(" − ")) + "".join(
        others[:_MOST_TERMS]
    )
    if len(others) > _MOST_TERMS:
        return _("{equation} + … ({count:,} more terms)").format(
            equation=text, count=len(others) - _MOST_TERMS
        )
    return text


def estimate_columns(values: Sequence[float], errors: Sequence[float], freedom: int | None) -> list[Column]:
    """With t tests, or z tests where there are no degrees of freedom."""
    from scipy.special import stdtr, stdtrit

    estimates, spreads = np.array(values), np.array(errors)
    spreads[spreads == 0] = np.nan
    df = np.inf if freedom is None else max(freedom, 1)
    ratios, reach = estimates / spreads, stdtrit(df, 0.975) * spreads
    chance = _("The chance of a coefficient this far from 0 if the true one were 0.")
    interval = _("The 95% confidence interval of the coefficient.")
    return [
        Column(_("Coefficient"), estimates.tolist()),
        Column(_("Std. error"), spreads.tolist()),
        Column("z" if freedom is None else "t", ratios.tolist(), "ratio", _("Coefficient ÷ standard error")),
        Column(_("p-value"), (2 * stdtr(df, -np.abs(ratios))).tolist(), "probability", chance),
        Column(_("95% from"), (estimates - reach).tolist(), meaning=interval),
        Column(_("95% to"), (estimates + reach).tolist(), meaning=interval),
    ]


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def state_text(field: Field, state: int, cuts: Sequence[float] = ()) -> str:
    """A category, or a bin of a number."""
    if state < 0:
        return _("(missing)")
    if field.is_categorical:
        return label(field.values[state])
    ends = [number_text(cut, field) for cut in cuts[max(state - 1, 0) : state + 1]]
    if not ends:
        return _("(known)")
    return f"≤ {ends[0]}" if state == 0 else f"> {ends[0]}" if len(ends) == 1 else f"({ends[0]}, {ends[1]}]"
