"""The Append node: the records of several tables, one below the other."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Annotated, ClassVar, Literal, cast

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.fields import Field, Level, Role, Schema
from workbench.data.profile import measure, remeasured
from workbench.data.table import Applied, RowNumbers, Table
from workbench.language import N_, _
from workbench.libraries import pd
from workbench.nodes.preparation import PreparationNode, check_new, few
from workbench.settings import Shown
from workbench.steps.columns import blanked, sort_of, stacked
from workbench.steps.recipe import steps_of, twin_lines
from workbench.steps.refitting import traced
from workbench.steps.step import Step
from workbench.stream.node import Context, Palette, Result
from workbench.task import Task

_RECORDS_COMPARED = 200


class AppendNode(PreparationNode):
    key: ClassVar[str] = "append"
    title: ClassVar[str] = N_("Append")
    description: ClassVar[str] = N_("Put the records of several tables one below the other.")
    palette: ClassVar[Palette] = Palette.RECORD_OPS
    min_inputs: ClassVar[int] = 2
    max_inputs: ClassVar[int | None] = None

    match: Annotated[
        Literal["name", "position"], Shown(choices=(("name", N_("Name")), ("position", N_("Position"))))
    ] = pydantic.Field("name", title=N_("Match fields by"))
    first_only: bool = pydantic.Field(
        False,
        title=N_("Keep only the fields of the first input"),
        description=N_("The first input is the one that was linked first."),
    )
    tag: str = pydantic.Field(
        "",
        title=N_("Field for the input's number"),
        description=N_("Give a name to add a field that says which input each record came from."),
    )

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        starts, shares = _starts(inputs)
        # Made again, an input may have records that it lacks now, with the row numbers of the next one.
        overlaps = shares or any(table.making or table.own_identities is not None for table in inputs)
        made, notes = self._appended(inputs, starts, overlaps, context.task)

        def remake(again: Sequence[Table], task: Task) -> Table:
            return self._appended(again, starts, overlaps, task)[0]

        def trace(rows: RowNumbers) -> list[RowNumbers]:
            return [rows - start for start in starts]

        made = traced(made, inputs, remake, trace=trace)
        sizes = " + ".join(f"{len(table):,}" for table in inputs)
        return Result(
            made, notes=(*few(notes), _("{sizes} = {count:,} records.").format(sizes=sizes, count=len(made)))
        )

    def _lined_up(self, inputs: Sequence[Table]) -> dict[str, list[Field | None]]:
        """For each field of the result, what it is in each input."""
        lines: dict[str, list[Field | None]] = {}
        for side, table in enumerate(inputs):
            names = list(lines)
            for position, field in enumerate(table.schema):
                name = field.name
                if self.match == "position" and position < len(names):
                    name = names[position]
                elif side and self.first_only and (self.match == "position" or name not in lines):
                    continue
                elif self.match == "position" and name in lines:
                    name = f"{name}_{side + 1}"
                lines.setdefault(name, [None] * len(inputs))[side] = field
        return lines

    def _appended(
        self, inputs: Sequence[Table], starts: RowNumbers, overlaps: bool, task: Task
    ) -> tuple[Table, list[str]]:
        columns, fields, notes = {}, [], []
        for name, line in self._lined_up(inputs).items():
            task.check()
            given = [field for field in line if field]
            columns[name] = stacked(
                [
                    (table.frame[field.name], field) if field else len(table)
                    for table, field in zip(inputs, line, strict=True)
                ]
            ).rename(name)
            known = [field for field in given if field.missing_share < 1] or given
            like = known[0].model_copy(update={"name": name, "role": given[0].role, "missing_codes": ()})
            fields.append(_pooled(like, line, inputs) or remeasured(columns[name], like))
            if absent := [str(side) for side, field in enumerate(line, 1) if not field]:
                message = _("“{name}” is not in input {numbers}, and is missing in those records.")
                notes.append(message.format(name=name, numbers=", ".join(absent)))
            if len({sort_of(field) for field in known}) > 1:
                message = _("“{name}” holds different sorts of value in the inputs, and has become text.")
                notes.append(message.format(name=name))
        if self.tag:
            numbers = np.repeat(np.arange(1, len(inputs) + 1), [len(table) for table in inputs])
            columns[self.tag] = pd.Series(numbers, name=check_new(self.tag, Schema(fields)))
            fields.append(measure(columns[self.tag], Level.NOMINAL).model_copy(update={"role": Role.NONE}))
        first, *rest = (table.frame.index + int(start) for table, start in zip(inputs, starts, strict=True))
        frame = pd.DataFrame(columns, copy=False).set_axis(first.append(rest))
        made = Table(
            Schema(fields),
            frame,
            _common_recipe(inputs),
            balanced=any(table.balanced for table in inputs),
            own_identities=_identities(inputs) if overlaps else None,
            shifts=tuple(
                sorted(
                    {
                        int(start) + shift
                        for table, start in zip(inputs, starts, strict=True)
                        for shift in table.shifts
                    }
                )
            ),
        )
        return made, notes


def _identities(inputs: Sequence[Table]) -> NDArray[np.int64]:
    return np.concatenate([table.identities * len(inputs) + side for side, table in enumerate(inputs)])


def _common_recipe(inputs: Sequence[Table]) -> tuple[Applied, ...]:
    """The steps that every input has been through."""
    steps, starts = steps_of(inputs[0]), np.cumsum([0, *(len(table) for table in inputs[:-1])])
    recipe = []
    for step, *twins in zip(steps, *(twin_lines(table, steps) for table in inputs), strict=True):
        if len(lines := list(filter(None, twins))) == len(inputs):
            traceable = all(line.read for line in lines)
            recipe.append(Applied(step, partial(_all_read, lines, starts) if traceable else None))
    return tuple(recipe)


def _all_read(lines: Sequence[Applied], starts: RowNumbers) -> pd.DataFrame:
    """Without missing codes, since each input may have its own."""
    frames = []
    for line, start in zip(lines, starts, strict=True):
        found, sources = line.found(), Schema(cast(Step, line.step).sources)
        columns = {name: blanked(found[name], sources[name]) for name in sources.names if name in found}
        frames.append(pd.DataFrame(columns, found.index).set_axis(found.index + int(start)))
    return pd.concat(frames)


def _starts(inputs: Sequence[Table]) -> tuple[RowNumbers, bool]:
    """What each input adds to its row numbers, and whether a record comes twice.

    Such a record keeps one row number, and so one fold.
    """
    leaders = np.arange(len(inputs))
    offsets, sizes = np.zeros((2, len(inputs)), np.int64)
    for first, second in combinations(range(len(inputs)), 2):
        if leaders[first] != leaders[second] and (gap := _gap(inputs[first], inputs[second])) is not None:
            offsets[leaders == leaders[second]] += offsets[first] + gap - offsets[second]
            earlier, later = sorted(leaders[[first, second]])
            leaders[leaders == later] = earlier
            offsets[leaders == earlier] -= offsets[leaders == earlier].min()
    np.maximum.at(sizes, leaders, offsets + [table.row_numbers.max(initial=-1) + 1 for table in inputs])
    return (np.cumsum(sizes) - sizes)[leaders] + offsets, len(set(leaders)) < len(inputs)


def _gap(first: Table, second: Table) -> int | None:
    """How much higher the first numbers the records that both have, after earlier Appends."""
    gaps = sorted({one - other for one in first.shifts for other in second.shifts}, key=abs)
    return next((gap for gap in gaps if _share_records(first, second, gap)), None)


def _share_records(first: Table, second: Table, gap: int) -> bool:
    """Whether row numbers so far apart lead to the same values, in all the fields that no step wrote."""
    shared = first.frame.index.intersection(second.frame.index + gap)
    shared = shared[:: len(shared) // _RECORDS_COMPARED + 1]
    written = {step.name for table in (first, second) for step in steps_of(table)}
    names = [
        field.name
        for field in first.schema
        if field.name in second.schema and field.name not in written and not field.scored
    ]
    if not (len(shared) and names):
        return False
    taken = (
        first.frame.loc[shared, names],
        second.frame.loc[shared - gap, names].rename(lambda row: row + gap),
    )
    one, other = (each if each.index.is_unique else each[~each.index.duplicated()] for each in taken)
    # A Select may have left the two with different lists of categories.
    agrees = (name for name in names if one[name].astype(object).equals(other[name].astype(object)))
    if first.own_identities is None and second.own_identities is None:
        return one.equals(other) or len(list(agrees)) == len(names)
    # Records of one row number agree only in the fields of the source record that they were made from.
    return one.equals(other) or any(one[name].nunique() > 1 or len(shared) == 1 for name in agrees)


def _pooled(like: Field, line: list[Field | None], inputs: Sequence[Table]) -> Field | None:
    """The field from what the inputs know of it, without reading it through; None if they differ too much."""
    fields = [field for field in line if field and not field.missing_codes]
    if len(fields) < len(line) or len({(each.storage, each.level, each.values) for each in fields}) > 1:
        return None
    lows, highs = (
        [end for each in fields if (end := getattr(each, side)) is not None] for side in ("low", "high")
    )
    sizes = [len(table) for table in inputs]
    missing = float(np.dot([field.missing_share for field in fields], sizes)) / max(sum(sizes), 1)
    return like.model_copy(
        update={"low": min(lows, default=None), "high": max(highs, default=None), "missing_share": missing}
    )
