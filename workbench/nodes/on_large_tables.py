"""What the nodes do when the records of a large table come in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.cluster import learning
from workbench.cluster.dealing import Dealer, dealer
from workbench.cluster.judging import analyse
from workbench.cluster.table import FIRST_ROWS, LargeTable
from workbench.cluster.writing import write_large
from workbench.data.fields import Field, Role, Schema
from workbench.data.partition import PARTS, with_partition
from workbench.data.profile import remeasured
from workbench.data.reading import limits
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Scoring
from workbench.language import _
from workbench.libraries import pd
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.nodes.derive import DeriveNode
from workbench.nodes.exports import FileExport
from workbench.nodes.modeling import ModelingNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.preparation import kept_note
from workbench.nodes.records import SampleNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.steps.expressions import Expression
from workbench.steps.recipe import raw_names
from workbench.steps.step import Step, made_from_target
from workbench.stream.large import needs_sample, run_large
from workbench.stream.node import Context, Result
from workbench.task import Task


@run_large.register
def _type(node: TypeNode, table: LargeTable, context: Context) -> Result:
    edits = [edit for edit in node.edits if edit.name in table.schema]
    recoded = []
    for edit in edits:
        field = table.schema[edit.name]
        codes = field.missing_codes if edit.missing_codes is None else edit.missing_codes
        if codes != field.missing_codes or edit.name not in table.digests:
            recoded.append(field.model_copy(update={"missing_codes": codes}))
    table = table.profiled(recoded, context.task) if recoded else table
    schema = node.remake([table.stand_in([edit.name for edit in edits])], context.task.silent()).schema
    schema = schema.updated(*(_completed(schema[edit.name], table) for edit in edits))
    if len(schema) == len(table.schema):
        return Result(large=replace(table, schema=schema))
    edit, *others = (edit for edit in edits if edit.role is Role.PARTITION)
    if others:
        raise WorkbenchError(_("Several fields have the role Partition. Leave it to one of them."))
    parts = partial(
        _own_parts, schema[edit.name], FieldEdit(name=edit.name, role=edit.role, order=edit.order)
    )
    return Result(large=_partitioned(table, schema, parts, [edit.name]))


@run_large.register
def _partition(node: PartitionNode, table: LargeTable, context: Context) -> Result:
    target = node.target_in(table.schema) if node.stratified else None
    names = [target.name] if target else []
    dealing = dealer(
        table,
        (node.training, node.testing, node.validation),
        node.seed,
        names[0] if names else None,
        context.task,
    )
    schema = with_partition(table.first_rows.take(np.arange(0)), np.arange(0)).schema
    if any(len(limits) == len(PARTS) - 1 for limits in dealing.limits):
        schema = schema.updated(schema[schema.names[-1]].model_copy(update={"values": PARTS}))
    return Result(large=_partitioned(table, schema, dealing.parts, names))


@run_large.register
def _select(node: SelectNode, table: LargeTable, context: Context) -> Result:
    condition = Expression.over(node.condition, table.schema)
    condition.holds(table.frame, context.task)  # a mistake in it is found here, not on every worker
    left = table.then(
        partial(_selected, condition, node.mode == "include"), [each.name for each in condition.fields]
    )
    left = _remeasured(left, context.task).with_first_rows(context.task)
    return Result(large=left, notes=(kept_note(left.records, table.records),))


@run_large.register
def _derive(node: DeriveNode, table: LargeTable, context: Context) -> Result:
    steps, shown = node.fitted(table.first_rows, context.task).steps, table.first_rows
    for step in steps:
        table, shown = table.then(partial(_derived, step), step.reads), step.apply(shown, context.task)
    table = _with_new_fields(table.showing(shown), [step.name for step in steps], context.task)
    return Result(large=table)


@run_large.register
def _model(node: ModelingNode, table: LargeTable, context: Context) -> Result:
    learner = node.without_node()
    if not isinstance(learner, C50 | CART):
        raise needs_sample(node)
    model = learning.fit(learner, table, context.task).with_recipe(table)
    scored = _nugget(NuggetNode.model_construct(model=model), table, context)
    assert scored.large is not None
    field = scored.scorings[0].field
    learnt = {**table.learnt, field: table.schema.with_role(Role.PARTITION)}
    # Whoever judges a sample of these records cannot tell which of them the model learnt from.
    scorings = (Scoring(field, model, saw_some=True),)
    return Result(
        large=replace(scored.large, learnt=learnt), model=model, notes=model.notes, scorings=scorings
    )


@run_large.register
def _nugget(node: NuggetNode, table: LargeTable, context: Context) -> Result:
    model, shown = node.model, node.remake([table.first_rows], Task())
    wanted = [field.name for field in ((*model.inputs, model.target) if model.steps else model.used_fields)]
    wanted += [name for name in table.schema.names if name.startswith("$")]  # they decide the new names
    blank = Table(table.schema, pd.DataFrame(), table.recipe)
    scored = table.then(partial(_scored, node, blank), [*wanted, *raw_names(model.steps, wanted)]).showing(
        shown
    )
    added = [field for field in shown.schema if field.name not in table.schema]
    prepared = {
        each.step.name for each in shown.recipe if each not in table.recipe and each.step.name in shown.schema
    }
    if prepared:
        scored = _with_new_fields(scored, sorted(prepared), context.task)
    return Result(
        large=scored,
        model=model,
        scorings=(Scoring(next(each.name for each in added if each.scored), model),),
    )


@run_large.register
def _analysis(node: AnalysisNode, table: LargeTable, context: Context) -> Result:
    return Result(output=analyse(table, context.scorings, node.cross_validate, context.task))


@run_large.register
def _table(node: TableNode, table: LargeTable, context: Context) -> Result:
    text = _("These are the first {shown:,} of {count:,} records.").format(
        shown=FIRST_ROWS, count=table.records
    )
    notes = (text,) if table.records > FIRST_ROWS else ()
    return Result(output=table.first_rows, notes=notes)


@run_large.register
def _export(node: FileExport, table: LargeTable, context: Context) -> Result:
    return node.written(partial(write_large, table), table.records, context)


@run_large.register
def _sample(node: SampleNode, table: LargeTable, context: Context) -> Result:
    share = {"share": node.share / 100, "every": 1 / node.every}.get(
        node.method, node.records / max(table.records, 1)
    )
    share = min(share, 1)
    cells = table.records * len(table.schema) * (1 - share if node.discard else share)
    if cells > limits.MOST_CELLS or not limits.fits_memory(cells):
        message = _("The sample would have {cells:,.0f} values, too many for the memory. Take fewer records.")
        raise WorkbenchError(message.format(cells=cells))
    drawn = None
    if node.method in ("share", "count"):
        strata = table.schema[node.stratify_by].name if node.stratify_by else None
        drawn = dealer(table, (share, 1 - share), node.lot_seed, strata, context.task.part(0, 0.3))
    starts = {part.first_row: part.position for part in table.parts}
    frame = pd.concat(table.each(partial(_sampled, node, drawn, starts), context.task.part(0.3, 1)))
    fields = (_described(frame[field.name], field) for field in table.schema) if len(frame) else table.schema
    return Result(Table(Schema(fields), frame, table.recipe), notes=(kept_note(len(frame), table.records),))


def _completed(field: Field, table: LargeTable) -> Field:
    """For a field that was measured on its stand-in, where blanked codes may have changed the storage."""
    storage = table.schema[field.name].storage
    return table.digests[field.name].completed(field).model_copy(update={"storage": storage})


def _described(column: pd.Series, field: Field) -> Field:
    return field if field.scored or field.role is Role.PARTITION else remeasured(column, field)


def _remeasured(table: LargeTable, task: Task) -> LargeTable:
    table = table.profiled(list(table.schema), task)
    fields = (_completed(_described(table.digests[each.name].stand_in, each), table) for each in table.schema)
    return replace(table, schema=Schema(fields)) if table.records else table


def _with_new_fields(table: LargeTable, names: Sequence[str], task: Task) -> LargeTable:
    """So far they are described by the first rows alone."""
    table = table.profiled([table.schema[name] for name in names], task).conformed(names)
    fields = []
    for before in (table.schema[name] for name in names):
        field = table.digests[before.name].field()
        fields.append(made_from_target(field) if before == made_from_target(before) else field)
    return replace(table, schema=table.schema.updated(*fields)).with_first_rows(task)


def _partitioned(
    table: LargeTable, schema: Schema, parts: Callable[[pd.DataFrame], Any], reads: Sequence[str]
) -> LargeTable:
    """The last field of the schema is the new one."""
    add = partial(_with_parts, schema[schema.names[-1]], parts)
    return replace(table.then(add, reads), schema=schema, frame=add(table.frame))


def _with_parts(field: Field, parts: Callable[[pd.DataFrame], Any], frame: pd.DataFrame) -> pd.DataFrame:
    return _with(frame, field.name, pd.Categorical.from_codes(parts(frame), pd.Index(field.values)))


def _own_parts(field: Field, edit: FieldEdit, frame: pd.DataFrame) -> Any:
    table = TypeNode(edits=(edit,)).remake([Table(Schema([field]), frame[[field.name]])], Task())
    return table.frame.iloc[:, -1].cat.codes


def _selected(condition: Expression, keeps: bool, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[np.flatnonzero(condition.holds(frame, Task()) == keeps)]


def _derived(step: Step, frame: pd.DataFrame) -> pd.DataFrame:
    return _with(frame, step.name, step.values(frame, Task()).array)


def _with(frame: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    return pd.concat([frame, pd.Series(values, frame.index, name=name)], axis="columns")


def _scored(node: NuggetNode, blank: Table, frame: pd.DataFrame) -> pd.DataFrame:
    schema = Schema(field for field in blank.schema if field.name in frame)
    return node.remake([replace(blank, schema=schema, frame=frame)], Task()).frame


def _sampled(
    node: SampleNode, drawn: Dealer | None, starts: dict[int, int], frame: pd.DataFrame
) -> pd.DataFrame:
    """`starts` has, by the first source row of each partition, how many records come before it."""
    if drawn:
        rows = drawn.parts(frame) == 0
    else:
        before = starts[max(row for row in starts if row <= frame.index[0])] if len(frame) else 0
        positions = before + np.arange(len(frame))
        rows = positions < node.records if node.method == "first" else positions % node.every == 0
    return frame.iloc[np.flatnonzero(rows != node.discard)]
