"""Misclassification costs and class priors, as settings and as arrays."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pydantic

from workbench.data.fields import Field, Value
from workbench.data.values import label, positions
from workbench.errors import WorkbenchError
from workbench.induction.tree import Floats, Ints
from workbench.language import N_, _
from workbench.settings import Frozen, Shown


class Cost(Frozen):
    actual: Value
    predicted: Value
    cost: float = pydantic.Field(ge=0)


class Prior(Frozen):
    value: Value
    prior: float = pydantic.Field(gt=0)


Costs = Annotated[
    tuple[Cost, ...],
    Shown(page=N_("Costs"), editor="costs"),
    pydantic.Field(
        title=N_("Misclassification costs"),
        description=N_("The cost of predicting one class for another. Every other mistake costs 1."),
    ),
]


def cost_matrix(costs: Sequence[Cost], target: Field) -> Floats | None:
    """costs[actual, predicted]; None if every mistake costs 1."""
    if not costs:
        return None
    usual = 1 - np.eye(len(target.values))
    matrix = usual.copy()
    actual = _classes([cost.actual for cost in costs], target)
    matrix[actual, _classes([cost.predicted for cost in costs], target)] = [cost.cost for cost in costs]
    if matrix.diagonal().any():
        raise WorkbenchError(_("A right prediction cannot have a cost. Give costs to mistakes only."))
    if not matrix.any():
        raise WorkbenchError(
            _("Every mistake costs 0, so there is nothing to learn. Raise one of the costs.")
        )
    return None if (matrix == usual).all() else matrix


def prior_shares(priors: Sequence[Prior], target: Field) -> Floats:
    shares = np.zeros(len(target.values))
    shares[_classes([prior.value for prior in priors], target)] = [prior.prior for prior in priors]
    if not shares.all():
        message = _("The class “{value}” has no prior. Give every class one, or take them from the data.")
        raise WorkbenchError(message.format(value=label(target.values[int(shares.argmin())])))
    return shares / float(shares.sum())


def _classes(values: Sequence[Value], target: Field) -> Ints:
    found = positions(values, target.values)
    if (found < 0).any():
        message = _(
            "“{value}” has a cost or a prior, but is not a class of {target}. Its classes are: {classes}."
        )
        classes = ", ".join(label(value) for value in target.values[:20])
        raise WorkbenchError(
            message.format(value=label(values[int(found.argmin())]), target=target.name, classes=classes)
        )
    return found
