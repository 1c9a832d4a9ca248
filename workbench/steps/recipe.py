"""Giving a table the fields that a model's steps make, without doing anything twice."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Schema
from workbench.data.profile import glance
from workbench.data.table import Applied, Table
from workbench.steps.step import Bench, Step, as_declared
from workbench.task import Task

S = TypeVar("S", bound=Step)


def steps_of(table: Table) -> list[Step]:
    return [cast(Step, applied.step) for applied in table.recipe]


def needed(steps: Sequence[S], names: Iterable[str]) -> tuple[S, ...]:
    """Those of the steps that these fields depend on, in order."""
    wanted, found = set(names), []
    for step in reversed(steps):
        if step.name in wanted:
            wanted.remove(step.name)
            wanted.update(step.reads)
            found.append(step)
    return tuple(reversed(found))


def raw_names(steps: Sequence[Step], names: Iterable[str]) -> list[str]:
    """The fields that must come in, for the steps to give these."""
    names, made, raw = list(names), set(), []
    for step in needed(steps, names):
        raw += [name for name in step.reads if name not in made]
        made.add(step.name)
    return list(dict.fromkeys([*raw, *(name for name in names if name not in made)]))


def made_from(steps: Sequence[Step], name: str) -> set[str]:
    """The other fields whose values depend on this one's."""
    tainted = {name}
    for step in steps:
        if tainted.intersection(step.reads):
            tainted.add(step.name)
        elif step.name != name:
            tainted.discard(step.name)
    return tainted - {name}


def prepared(table: Table, steps: Sequence[Step], names: Iterable[str], task: Task) -> Table:
    """The table with these fields as the steps make them.

    A field that the table's own recipe made in the same way is left alone. So is one whose sources are
    absent. One that the recipe learnt anew from other records is made again, from what it was before.
    """
    own, names = steps_of(table), list(names)
    to_apply = needed(steps, names)
    if needed(own, names) == to_apply and all(name in table.schema for name in names):
        return table
    if all(_is_made(name, needed(steps, [name]), table, own) for name in names):
        return table
    by_name = _by_name(to_apply)
    twins = {
        applied: other
        for applied, other in zip(table.recipe, own, strict=True)
        if any(_are_twins(step, other) for step in by_name.get(other.name, ()))
    }
    for_good = [other for applied, other in twins.items() if applied.read is None]
    work, result = _rewound(table, twins, raw_names(to_apply, names)), Bench(table)
    for done, (step, twin) in enumerate(zip(to_apply, twin_lines(table, to_apply), strict=True)):
        task.report(done / len(to_apply))
        overwrites = step.name in step.reads and step.name in work.fields
        if overwrites and any(_are_twins(step, other) for other in for_good):
            work.applied.append(Applied(step))
        elif all(name in work.fields for name in step.reads):
            work.apply(step, task, _passed_through(twin, len(table)))
        elif overwrites:  # left as it is, the field would pass for one that had been through the step
            del work.fields[step.name]
            result.fields.pop(step.name, None)
    made, wanted = dict.fromkeys(applied.step.name for applied in work.applied), set(names)
    for name in made:
        if name in work.written and name in work.fields and (name in wanted or name in table.schema):
            result.put(work.fields[name], work.written[name])
    kept = (each for each in table.recipe if not (each in twins and each.step.name in made))
    return replace(result.finished(), recipe=(*kept, *work.applied))


def _is_made(name: str, steps: Sequence[Step], table: Table, own: Sequence[Step]) -> bool:
    """Whether the table's own steps include these, or the table could not have the field at all."""
    if name not in table.schema:
        return not all(raw in table.schema for raw in raw_names(steps, [name])) and not any(
            step.name == name for step in own
        )
    rest = iter(needed(own, [name]))
    return all(step in rest for step in steps)


def _are_twins(step: Step, other: Step) -> bool:
    """The same step, though perhaps fitted on other records."""
    if (other.kind, other.name, other.reads) != (step.kind, step.name, step.reads):
        return False
    return (other.learnt and step.learnt) or other.model_copy(update={"sources": step.sources}) == step


def twins_in(table: Table, steps: Iterable[Step]) -> list[Step | None]:
    """For each step, its twin in the table's recipe, if it has one."""
    return [cast(Step, line.step) if line else None for line in twin_lines(table, steps)]


def twin_lines(table: Table, steps: Iterable[Step]) -> list[Applied | None]:
    """As `twins_in`, as lines of the recipe. Steps that are twins of each other are paired in order."""
    own: dict[str, list[Applied]] = {}
    for line in table.recipe:
        own.setdefault(line.step.name, []).append(line)
    found, taken = list[Applied | None](), set[Applied | None]()
    for step in steps:
        twins = [line for line in own.get(step.name, ()) if _are_twins(step, cast(Step, line.step))]
        found.append(min(twins, key=taken.__contains__, default=None))
        taken.add(found[-1])
    return found


def _by_name(steps: Iterable[Step]) -> dict[str, list[Step]]:
    found: dict[str, list[Step]] = {}
    for step in steps:
        found.setdefault(step.name, []).append(step)
    return found


def _passed_through(line: Applied | None, records: int) -> NDArray[np.bool_] | None:
    """Which records went through the step, unless all did: those that a later Merge added did not."""
    if line is None or line.read is None or len(found := line.found()) == records:
        return None
    return np.isin(np.arange(records), found.index)


def _rewound(table: Table, twins: Mapping[Applied, Step], raw: Iterable[str]) -> Bench:
    """The table with the raw fields as the first of the twins found them."""
    bench, written = Bench(table), {applied.step.name for applied in table.recipe}
    wanted = set(raw)
    for applied, step in twins.items():
        if applied.read is None or not (names := wanted.intersection(step.reads)):
            continue
        found = applied.found()
        if len(found) < len(table):  # a key has values for the records that a Merge added, too
            names = {name for name in names if name in written or name not in table.schema}
        found = found.reindex(range(len(table))).set_axis(table.frame.index)
        for name in names.intersection(found):
            field = table.schema[name] if name in table.schema else glance(found[name])
            bench.put(as_declared(field, Schema(step.sources)), found[name])
            wanted.remove(name)
    return bench
