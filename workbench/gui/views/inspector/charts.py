"""The Inspector's two charts."""

import numpy as np

from workbench.data.fields import Field
from workbench.data.values import label
from workbench.evaluation.pruning_curve import PruningCurve
from workbench.language import _
from workbench.models.inspection.working import Curves
from workbench.reporting.chart import Axis, Chart, Guide, Line, Mark, Points

_MOST_DOTS = 40
_MOST_ERROR_BARS = 60


def threshold_chart(curves: Curves, field: Field) -> Chart:
    x, dots = curves.thresholds, len(curves.thresholds) <= _MOST_DOTS
    marks: list[Mark] = []
    (title, deciding), *others = curves.lines.items()
    if not curves.allowed.all():
        marks.append(Line(x, deciding, _("A side is too small"), "muted", "dotted", dots))
    marks += [Line(x, np.where(curves.allowed, y, np.nan), name, 1, "dashed", dots) for name, y in others]
    marks.append(Line(x, np.where(curves.allowed, deciding, np.nan), title, dots=dots))
    if curves.offered is not None:
        marks.append(Guide(float(x[curves.offered]), name=_("Best cut"), color="good"))
        marks.append(Points([x[curves.offered]], [deciding[curves.offered]], "good"))
    categories = tuple(map(label, field.values)) if field.is_categorical else ()
    across = Axis(field.name, "date" if field.is_date and not categories else "number", categories=categories)
    heading = _("{criterion} at each cut of {field}").format(criterion=title, field=field.name)
    # A ratio can soar at the extremes, and must not flatten the line that decides.
    highest = min(max(line.max() for line in curves.lines.values()), 2 * deciding.max())
    if curves.offered is not None:
        highest = max(highest, *(line[curves.offered] for line in curves.lines.values()))
    return Chart(across, Axis(low=0, high=1.08 * float(highest) or None), tuple(marks), heading)


def error_title(curve: PruningCurve) -> str:
    if curve.counts_mistakes:
        return _("Error rate")
    return _("Average cost") if curve.model.target.is_categorical else _("RMSE")


def validation_title(curve: PruningCurve) -> str:
    return _("Cross-validated") if curve.folds else _("Held out")


def pruning_chart(curve: PruningCurve, at: int) -> Chart:
    """The stops stand evenly spaced, as they do on the slider."""
    training, validated, spread = np.array(
        [(s.training, s.validated, s.standard_error) for s in curve.stops]
    ).T
    x, dots = np.arange(len(curve.stops)), len(curve.stops) <= _MOST_DOTS
    marks: list[Mark] = [
        Guide(at, color="good", dash="solid", width=2),
        Line(x, training, _("Training"), dots=dots),
    ]
    if curve.best is not None:
        if len(x) <= _MOST_ERROR_BARS:
            ends = np.column_stack(
                [(validated - spread).clip(0), validated + spread, np.full(len(x), np.nan)]
            )
            marks.append(Line(np.repeat(x, 3), ends.ravel(), color="muted"))
        marks.append(Line(x, validated, validation_title(curve), 1, dots=dots))
        limit = validated[curve.best] + spread[curve.best]
        marks.append(Guide(limit, False, _("Least error + 1 standard error"), dash="dotted"))
    sizes = tuple(f"{stop.size:,}" for stop in curve.stops)
    across = Axis(_("Rules") if curve.model.is_rule_set else _("Leaves"), categories=sizes)
    up = Axis(error_title(curve), "percent" if curve.counts_mistakes else "number")
    return Chart(across, up, tuple(marks), _("Error against size"))
