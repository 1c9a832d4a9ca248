"""How a table stands to a frozen model: above all, whether the model learnt from these very records."""

from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Role, Schema
from workbench.data.table import Table
from workbench.data.values import category_codes, numbers
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Scoring
from workbench.models.model import Model

_ROWS_SAMPLED, _INPUTS_SAMPLED = 500, 20


def training_digest(model: Model, table: Table) -> str:
    """Stands for the table, and for which of its rows were for training."""
    table = _without_copies(table)
    return f"{_records_digest(model, table)}:{_rows_digest(table.training_rows())}"


def frozen_scoring(field: str, model: Model, table: Table) -> Scoring:
    records, _colon, rows = model.training_digest.partition(":")
    originals = _without_copies(table)
    if records != _records_digest(model, originals):
        return Scoring(field, model)
    if rows == _rows_digest(np.ones(len(originals), bool)):
        return _refittable(field, model, table, keep_partition=False)
    if rows == _rows_digest(originals.training_rows()):
        return _refittable(field, model, table, keep_partition=True)
    return Scoring(field, model, saw_some=True)


def _without_copies(table: Table) -> Table:
    return table.take(table.originals()) if table.balanced else table


def _refittable(field: str, model: Model, table: Table, keep_partition: bool) -> Scoring:
    """Folds are honest only if whatever learnt before the model is here too, to learn again."""
    as_built = _as_when_built(model, table, keep_partition)
    if not model.after_learning:
        return Scoring(field, model, as_built, model.learner.fit)
    same_roles = all(field.role is as_built.schema[field.name].role for field in table.schema)
    if table.making and same_roles:
        return Scoring(field, model, table, model.learner.fit)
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
