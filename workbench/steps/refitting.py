"""Making a table again while some of its records are withheld from everything that learns."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from workbench.data.fields import Role
from workbench.data.table import TRAINING, Making, Remake, RowNumbers, Table, carried_over
from workbench.steps.kinds import Bin
from workbench.steps.recipe import steps_of
from workbench.task import Task

_NO_ROWS: RowNumbers = np.empty(0, np.int64)


def traced(
    made: Table,
    inputs: Sequence[Table],
    remake: Remake,
    *,
    learns: bool = False,
    balances: bool = False,
    trace: Callable[[RowNumbers], Sequence[RowNumbers]] | None = None,
) -> Table:
    """The table, knowing how to make itself again if anything on its way has learnt from records."""
    if not (learns or balances or any(table.making for table in inputs)):
        return replace(made, making=None) if made.making else made
    sources = tuple(table.making or replace(table, withheld=None) for table in inputs)
    return replace(made, making=Making(sources, remake, trace, balances))


def refitted(table: Table, withheld: RowNumbers, task: Task) -> Table:
    """All the records, prepared by steps that learnt nothing from those with these row numbers."""
    if table.making is None:
        return replace(table, withheld=withheld)
    return _remade(table.making, withheld, _bins(table), task)


def unbalanced(table: Table, task: Task) -> Table:
    """The table without balancing: no copies, and with the records that balancing dropped."""
    if table.making is None or not table.balanced:
        return table
    return replace(_remade(table.making, _NO_ROWS, _bins(table), task, balancing=False), withheld=None)


def partitioned(table: Table, divide: Callable[[Table], Table], task: Task) -> Table:
    """`divide` adds a partition field. Whatever learnt before it learns again, from the training part."""
    if table.making is None:
        return divide(table)
    whole = divide(unbalanced(table, task))
    field = whole.schema.with_role(Role.PARTITION)[-1]
    parts, held_out = whole.frame[field.name], whole.row_numbers[~whole.training_rows()]

    def remake(inputs: Sequence[Table], task: Task) -> Table:
        divided = divide(inputs[0])
        # A record that was not there to be divided has been learnt from.
        column = carried_over(parts, whole, divided, or_sibling=True)
        if (unseen := ~divided.frame.index.isin(parts.index)).any():
            column = column.mask(unseen, TRAINING)
        return divided.with_column(field, column.array)

    making = Making((table.making,), remake, lambda rows: [np.concatenate([rows, held_out])])
    settings = _all_settings(table.making)
    bins = {
        name: step
        for name, step in _bins(table).items()
        if any(f"'{each}'" in settings for each in step.labels)
    }
    return replace(_remade(making, _NO_ROWS, bins, task), making=making, withheld=None)


def _bins(table: Table) -> dict[str, Bin]:
    return {step.name: step for step in steps_of(table) if isinstance(step, Bin)}


def _all_settings(last: Making) -> str:
    makings = [last]
    for making in makings:  # grows as it is walked
        makings += [
            source for source in making.sources if isinstance(source, Making) and source not in makings
        ]
    return " ".join(making.settings for making in makings).replace("\\", "")


def _named_as(table: Table, bins: dict[str, Bin]) -> Table:
    """Bins whose cuts moved keep their names, since a later Select or Reclassify may go by those."""
    recipe = list(table.recipe)
    for at, (applied, step) in enumerate(zip(table.recipe, steps_of(table), strict=True)):
        if not (isinstance(step, Bin) and step.name in bins and step.name in table.schema):
            continue
        known = bins[step.name].labels[: len(step.labels)]
        labels = (*known, *(each for each in step.labels if each not in known))[: len(step.labels)]
        field = table.schema[step.name]
        if labels != step.labels and field.values == step.labels:
            column = table.frame[step.name].cat.rename_categories(list(labels))
            table = table.with_column(field.model_copy(update={"values": labels}), column.array)
            recipe[at] = replace(applied, step=step.model_copy(update={"labels": labels}))
    return replace(table, recipe=tuple(recipe))


def _remade(
    last: Making, withheld: RowNumbers, bins: dict[str, Bin], task: Task, balancing: bool = True
) -> Table:
    # Each making is visited twice: to ask for its inputs, and to use them.
    pending: list[tuple[Making | Table, RowNumbers, bool]] = [(last, withheld, False)]
    tables: list[Table] = []
    while pending:
        task.check()
        source, rows, has_inputs = pending.pop()
        if isinstance(source, Table):
            tables.append(replace(source, withheld=rows))
        elif has_inputs:
            inputs = [tables.pop() for _source in source.sources]
            skipped = source.balances and not balancing
            made = inputs[0] if skipped else source.remake(inputs, task.silent())
            tables.append(replace(_named_as(made, bins), making=None, withheld=rows))
        else:
            pending.append((source, rows, True))
            behind = source.trace(rows) if source.trace else [rows] * len(source.sources)
            pending += [(each, its, False) for each, its in zip(source.sources, behind, strict=True)]
    return tables[0]
