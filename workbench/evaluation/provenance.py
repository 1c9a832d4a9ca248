"""How a table stands to a frozen model: above all, whether the model learnt from these very records."""

from hashlib import sha256
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Role, Schema
from workbench.data.table import Table
from workbench.data.values import category_codes, column_values, numbers
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Scoring
from workbench.evaluation.steered import fit_for_folds
from workbench.libraries import pd
from workbench.models.model import Model
from workbench.steps.recipe import needed
from workbench.steps.witnesses import Witnesses

_ROWS_SAMPLED, _INPUTS_SAMPLED = 500, 20
_FIELDS_WITNESSED = 6


def knowing_its_records(model: Model, table: Table) -> Model:
    """The model, able to recognise this table and which of its rows were for training."""
    table = _without_copies(table)
    digest = f"{_records_digest(model, table)}:{_rows_digest(table.training_rows())}"
    # Fields that a Filler or a step that learns again may change would not be recognised.
    steady = (
        field.name
        for field in (model.target, *model.used_fields)
        if not (field.missing_share or field.scored)
        and not any(step.learnt for step in needed(model.steps, [field.name]))
    )
    witnesses = Witnesses.of(table, list(islice(steady, _FIELDS_WITNESSED)) or [model.target.name])
    return model.model_copy(update={"training_digest": digest, "witnesses": witnesses})


def frozen_scoring(field: str, model: Model, table: Table) -> Scoring:
    records, _colon, rows = model.training_digest.partition(":")
    originals = _without_copies(table)
    if records != _records_digest(model, originals):
        seen = model.witnesses.among(table) if model.witnesses else np.zeros(len(table), bool)
        saw_some = bool((seen & ~table.training_rows() if table.partitions() else seen).any())
        return Scoring(field, model, saw_some=saw_some, saw_first_part=bool(seen.any()) and not saw_some)
    if rows == _rows_digest(np.ones(len(originals), bool)):
        return _refittable(field, model, table, keep_partition=False)
    if rows == _rows_digest(originals.training_rows()):
        return _refittable(field, model, table, keep_partition=True)
    return Scoring(field, model, saw_some=True)


def saw_any(scoring: Scoring) -> bool:
    """Whether the model of this frozen scoring learnt from any of the table's records."""
    return scoring.learnt_from is not None or scoring.saw_some or scoring.saw_first_part


def saw_held_out(model: Model, table: Table) -> bool:
    """Whether the model learnt from records of the table's test part, or of the fold that it withholds."""
    if table.training_rows().all():
        return False
    scoring = frozen_scoring("", model, table)
    if scoring.learnt_from is not None:
        return not scoring.learnt_from.partitions()
    return scoring.saw_some or bool(model.witnesses and model.witnesses.are_held_out(table))


def parts_when_built(table: Table, learnt_from: Table, target: Field) -> dict[str, NDArray[np.bool_]]:
    """Which rows of a later table were in each part when the model was built; empty if nothing tells."""
    parts, then = learnt_from.partitions(), learnt_from.row_numbers
    if np.array_equal(table.row_numbers, then):
        return parts
    outcomes = pd.MultiIndex.from_arrays([then, column_values(learnt_from.frame[target.name], target)])
    outcomes_now = column_values(table.frame[target.name], target)
    for shift in table.shifts:
        now = table.frame.index - shift
        shared = now.isin(then)
        # Row numbers that lead to other targets belong to another input, or to groups.
        if (
            shared.any()
            and pd.MultiIndex.from_arrays([now[shared], outcomes_now[shared]]).isin(outcomes).all()
        ):
            return {name: now.isin(then[rows]) for name, rows in parts.items()}
    field = learnt_from.schema.with_role(Role.PARTITION)[-1]
    return Table(Schema([field]), table.frame).partitions() if field.name in table.schema else {}


def _without_copies(table: Table) -> Table:
    return table.take(table.originals()) if table.balanced else table


def _refittable(field: str, model: Model, table: Table, keep_partition: bool) -> Scoring:
    """Folds are honest only if whatever learnt before the model is here too, to learn again."""
    as_built, fit = _as_when_built(model, table, keep_partition), fit_for_folds(model.learner)
    if not model.after_learning:
        return Scoring(field, model, as_built, fit)
    same_roles = all(field.role is as_built.schema[field.name].role for field in table.schema)
    if table.making and same_roles:
        return Scoring(field, model, table, fit)
    return Scoring(field, model, as_built)


def _records_digest(model: Model, table: Table) -> str | None:
    """Of a sample, as codes and numbers, so that it is quick and the same from any kind of file."""
    sample = table.frame.iloc[:: len(table) // _ROWS_SAMPLED + 1]
    digest = sha256(str(len(table)).encode())
    for field in (model.target, *model.inputs[:_INPUTS_SAMPLED]):
        if field.name not in table.schema:
            return None
        try:
            values = (category_codes if field.is_categorical else numbers)(sample[field.name], field)
        except WorkbenchError:
            return None
        digest.update(np.nan_to_num(values).astype("<f8").tobytes())
    return digest.hexdigest()[:16]


def _rows_digest(rows: NDArray[np.bool_]) -> str:
    return sha256(np.packbits(rows).tobytes()).hexdigest()[:16]


def _as_when_built(model: Model, table: Table, keep_partition: bool) -> Table:
    """The table with the levels and roles that the model was built with."""
    unused = Schema(
        field
        if keep_partition and field.role is Role.PARTITION
        else field.model_copy(update={"role": Role.NONE})
        for field in table.schema
    )
    used = (field for field in (*model.inputs, model.target) if field.name in unused)
    return Table(unused.updated(*used), table.frame)
