"""What a learner may learn from: the target, the inputs, and the training records with their weights."""

from dataclasses import dataclass

import numpy as np

from workbench.data.fields import Field, Level, Role
from workbench.data.partition import MOST_NUMBERS_AS_CLASSES, deal
from workbench.data.table import Table
from workbench.data.values import column_values, label, numbers
from workbench.errors import WorkbenchError
from workbench.induction.tree import Floats, Ints, Longs
from workbench.language import _, ngettext
from workbench.models.model import Learner
from workbench.steps.moments import unit_of

_FARTHEST_FOR_TREES = 1e70


@dataclass(frozen=True, eq=False)
class Training:
    table: Table
    target: Field
    inputs: tuple[Field, ...]
    rows: Longs | slice
    """The records of the table that take part."""
    outcomes: Ints | Floats
    """The target of every record of the table: a class position or a number."""
    weights: Floats
    """Of those that take part; all positive."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, table: Table, learner: Learner) -> "Training":
        target, inputs = usable_fields(table, learner)
        chosen, notes = table.training_rows(), []
        outcomes = column_values(table.frame[target.name], target)
        unknown = chosen & (outcomes < 0 if target.is_categorical else np.isnan(outcomes))
        if count := int(np.count_nonzero(unknown)):
            chosen = chosen & ~unknown
            notes.append(no_target_note(count))
        weights = np.ones(len(table))
        if learner.weight_field is not None:
            weights = _weights(table, learner.weight_field, chosen)
            if count := int(np.count_nonzero(chosen & ~(weights > 0))):
                chosen = chosen & (weights > 0)
                text = ngettext(
                    "{count:,} record of zero or missing weight was left out.",
                    "{count:,} records of zero or missing weight were left out.",
                    count,
                )
                notes.append(text.format(count=count))
        rows = slice(None) if chosen.all() else np.flatnonzero(chosen)
        check_outcomes(outcomes[rows], target, notes)
        return cls(table, target, inputs, rows, outcomes, weights[rows], tuple(notes))

    def check_fits_a_tree(self) -> None:
        """Pruning adds up the fourth powers of errors, which must neither overflow nor vanish."""
        if self.target.is_categorical:
            return
        if not 1 / _FARTHEST_FOR_TREES < unit_of(self.outcomes[self.rows]) < _FARTHEST_FOR_TREES:
            message = _(
                "The values of the target “{name}” are too large or too small for a tree to add up. "
                "Rescale it in a Normalize or Derive node."
            )
            raise WorkbenchError(message.format(name=self.target.name))

    def dealt(self, shares: list[float], seed: int) -> np.ndarray:
        """Each record's part, stratified by the target."""
        only_target = Table(self.table.schema, self.table.frame[[self.target.name]].iloc[self.rows])
        return deal(only_target, shares, seed, self.target.name)


def frequencies(weights: Floats) -> Floats:
    """Weights as the cases that a significance test counts: on average, at least one for each record."""
    mean = float(weights.sum()) / np.count_nonzero(weights)
    return weights / mean if mean < 1 else weights


def usable_fields(table: Table, learner: Learner) -> tuple[Field, tuple[Field, ...]]:
    """The target and the inputs."""
    target = _usable_target(table.target, learner)
    inputs = tuple(
        field
        for field in table.schema.with_role(Role.INPUT)
        if field.level is not Level.TYPELESS and field.name != learner.weight_field
    )
    if not inputs:
        raise WorkbenchError(_("No field is an input. In a Type node, give some fields the role Input."))
    return target, inputs


def no_target_note(count: int) -> str:
    text = ngettext(
        "{count:,} record with no target was left out.",
        "{count:,} records with no target were left out.",
        count,
    )
    return text.format(count=count)


def infinite(field: Field) -> WorkbenchError:
    message = _("The field “{name}” has infinite values. Replace them with numbers, or make them missing.")
    return WorkbenchError(message.format(name=field.name))


def check_typed(target: Field) -> None:
    if target.level is Level.TYPELESS:
        message = _("The target “{name}” is typeless. Choose another, or give it a level in a Type node.")
        raise WorkbenchError(message.format(name=target.name))


def _usable_target(target: Field, learner: Learner) -> Field:
    check_typed(target)
    if target.is_categorical or learner.predicts_numbers:
        return target
    if 0 < len(target.values) <= MOST_NUMBERS_AS_CLASSES:
        return target.model_copy(update={"level": Level.NOMINAL})
    message = _(
        "{learner} predicts classes, but the target “{name}” is continuous. "
        "Use C&RT, or make it nominal in a Type node."
    )
    raise WorkbenchError(message.format(learner=_(learner.title), name=target.name))


def _weights(table: Table, name: str, chosen: np.ndarray) -> Floats:
    field = table.schema[name]
    if field.role is Role.TARGET:
        raise WorkbenchError(
            _("The target “{name}” cannot be the weight too. Choose another.").format(name=name)
        )
    weights = numbers(table.frame[name], field)
    if np.isinf(weights[chosen]).any():
        raise infinite(field)
    if (weights[chosen] < 0).any():
        message = _("The weight field “{name}” has negative values. A weight must be zero or more.")
        raise WorkbenchError(message.format(name=name))
    return weights


def check_outcomes(outcomes: Ints | Floats, target: Field, notes: list[str]) -> None:
    if not len(outcomes):
        message = _(
            "There are no records to learn from. Check the source, the target “{name}” and the partition."
        )
        raise WorkbenchError(" ".join([message.format(name=target.name), *notes]))
    if not target.is_categorical:
        if np.isinf(outcomes).any():
            raise infinite(target)
    elif outcomes.min() == outcomes.max():
        message = _(
            "The target “{name}” has only one class, “{value}”, in the training records. "
            "Choose another target, or add records of another class."
        )
        raise WorkbenchError(message.format(name=target.name, value=label(target.values[int(outcomes[0])])))
