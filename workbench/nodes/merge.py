"""The Merge node: the fields of several tables, side by side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pydantic

from workbench.data.fields import Field, Role, Schema
from workbench.data.table import Applied, Table
from workbench.data.values import Positions, label
from workbench.errors import WorkbenchError
from workbench.language import N_, _, ngettext
from workbench.libraries import pd
from workbench.nodes.preparation import AimedNode, PreparationNode, few, with_remeasured_fields
from workbench.settings import Shown
from workbench.steps.columns import stacked
from workbench.steps.joining import Join, Match, is_untouched, key_codes, match, picked
from workbench.steps.numbering import Numbering
from workbench.steps.recipe import steps_of
from workbench.steps.refitting import partitioned, traced, unbalanced
from workbench.steps.step import Step, made_from_target
from workbench.stream.node import Context, Node, Palette, Result
from workbench.task import Task

_JOINS = (
    ("left", N_("All records of the first input")),
    ("inner", N_("Only records that match")),
    ("full", N_("All records of every input")),
    ("anti", N_("Only records of the first input that have no match")),
)


class MergeNode(PreparationNode, AimedNode):
    key: ClassVar[str] = "merge"
    title: ClassVar[str] = N_("Merge")
    description: ClassVar[str] = N_("Join tables side by side, matching their records by key fields.")
    palette: ClassVar[Palette] = Palette.RECORD_OPS
    min_inputs: ClassVar[int] = 2
    max_inputs: ClassVar[int | None] = None

    method: Annotated[
        Literal["keys", "order"], Shown(choices=(("keys", N_("Keys")), ("order", N_("Order"))))
    ] = pydantic.Field("keys", title=N_("Match by"), description=N_("By order: first with first, and so on."))
    by: Annotated[tuple[str, ...], Shown(when=("method", ("keys",)), editor="common_fields")] = (
        pydantic.Field(
            (),
            title=N_("Keys"),
            description=N_(
                "If none is chosen: all the fields in common. A Filter node can make two names the same."
            ),
        )
    )
    join: Annotated[Join, Shown(choices=_JOINS)] = pydantic.Field(
        "left", title=N_("Keep"), description=N_("The first input is the one that was linked first.")
    )

    _target_sources: tuple[str, ...] = ()
    """The fields from which later nodes make the target."""

    def ahead_of(self, downstream: Iterable[Node]) -> Self:
        later = list(downstream)
        node = super().ahead_of(later)
        sources = {node._later_target} if node._later_target else set()
        for each in reversed(later):
            if renamed := {old for old, new in each.removes().items() if new in sources}:
                sources |= renamed
            elif sources.intersection(each.adds()):
                sources.update(each.relies_on())
        node._target_sources = tuple(sorted(sources - {node._later_target}))
        return node

    def fingerprint(self) -> str:
        return " ".join([super().fingerprint(), *self._target_sources])

    def relies_on(self) -> list[str]:
        return list(self.by) if self.method == "keys" else []

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        keys = self._keys(inputs)
        codes = _codes(inputs, keys)
        positions, notes = self._matched(inputs, keys, codes, context.task)
        main = self._main(inputs)
        numbering = Numbering.of(inputs, codes, main)
        made, renamed = self._merged(inputs, keys, positions, numbering)

        def remake(again: Sequence[Table], task: Task) -> Table:
            return self._merged(again, keys, self._positions(again, keys, task), numbering)[0]

        # A record that balancing dropped comes back when it is held out, and so do its partners.
        whole = [unbalanced(table, context.task) for table in inputs]
        paired = self._positions(whole, keys, context.task) if made.balanced else positions
        made = traced(made, inputs, remake, trace=partial(numbering.behind, whole, paired))
        if made.partitions() and any(table.making and not table.partitions() for table in inputs):
            made = partitioned(made, lambda table: table, context.task)
        total = ngettext("The result has {count:,} record.", "The result has {count:,} records.", len(made))
        return Result(made, notes=(*notes, *few(renamed), total.format(count=len(made))))

    def _keys(self, inputs: Sequence[Table]) -> list[str]:
        if self.method == "order":
            return []
        for number, table in enumerate(inputs, 1):
            if absent := [key for key in self.by if key not in table.schema]:
                message = _("Input {number} has no field “{name}”. Rename one there, or choose other keys.")
                raise WorkbenchError(message.format(number=number, name=absent[0]))
        keys = list(self.by) or [
            field.name
            for field in inputs[0].schema
            if field.role is not Role.PARTITION and all(field.name in table.schema for table in inputs)
        ]
        if not keys:
            raise WorkbenchError(
                _(
                    "The inputs have no field in common. "
                    "Give the keys one name in a Filter node, or match by order."
                )
            )
        return keys

    def _main(self, inputs: Sequence[Table]) -> int:
        """The input whose row numbers the result keeps, so that one target never lands in two folds."""

        def claim(side: int) -> tuple[bool, int]:
            schema = inputs[side].schema
            names = [target.name] if (target := self.target_in(schema)) else self._target_sources
            has_target = any(name in schema and name not in self.by for name in names)
            return has_target, int(np.count_nonzero(inputs[side].originals()))

        return 0 if self.join == "anti" else max(range(len(inputs)), key=claim)

    def _positions(self, inputs: Sequence[Table], keys: list[str], task: Task) -> list[Positions]:
        return self._matched(inputs, keys, _codes(inputs, keys), task)[0]

    def _matched(
        self, inputs: Sequence[Table], keys: list[str], codes: list[Positions], task: Task
    ) -> tuple[list[Positions], list[str]]:
        """For each input, where each merged record comes from; and the report."""
        positions, left = list[Positions](), codes[0]
        notes = [_("Matched by: {names}.").format(names=", ".join(keys))] if keys and not self.by else []
        for side in range(1, len(inputs)):
            task.report(side / len(inputs))
            found = match(left, codes[side], self.join)
            notes += self._report(found, side, inputs, keys)
            positions = [*([picked(each, found.left) for each in positions] or [found.left]), found.right]
            if side + 1 < len(inputs):
                left = np.maximum(picked(left, found.left), picked(codes[side], found.right))
        return positions, notes

    def _report(self, found: Match, side: int, inputs: Sequence[Table], keys: list[str]) -> list[str]:
        left = _("input 1") if side == 1 else _("inputs 1 to {number}").format(number=side)
        right = _("input {number}").format(number=side + 1)
        notes = []
        for partners, own, other, table, kept in (
            (found.left_partners, left, right, inputs[0] if side == 1 else None, self.join != "inner"),
            (found.right_partners, right, left, inputs[side], self.join == "full"),
        ):
            if alone := int(np.count_nonzero(partners == 0)):
                text = _unmatched(alone, kept).format(count=alone, own=own, other=other)
                notes.append(text + _example(table, keys, partners == 0))
            if self.join != "anti" and (repeated := int(np.count_nonzero(partners > 1))):
                text = ngettext(
                    "{count:,} record of {own} matches several of {other}, and becomes {made:,}.",
                    "{count:,} records of {own} match several of {other}, and become {made:,}.",
                    repeated,
                ).format(count=repeated, own=own, other=other, made=int(partners[partners > 1].sum()))
                notes.append(text + _example(table, keys, partners > 1))
        return notes or [_("Each record of {own} matches one of {other}.").format(own=left, other=right)]

    def _merged(
        self, inputs: Sequence[Table], keys: list[str], positions: list[Positions], numbering: Numbering
    ) -> tuple[Table, list[str]]:
        untouched = [is_untouched(at, len(table)) for at, table in zip(positions, inputs, strict=True)]
        main = numbering.main
        taken = {name for table in inputs for name in table.schema.names}
        telling = {key for table in inputs for key in self.telling_fields(table).intersection(keys)}
        fields: dict[str, Field] = {}
        frames, new_names, notes, changed = [], [], [], list[str]()
        for side, table in enumerate(inputs[:1] if self.join == "anti" else inputs):
            names = {name: name for name in table.schema.names if not (side and name in keys)}
            for name in (name for name in names if name in fields):
                names[name] = next(new for n in count(side + 1) if (new := f"{name}_{n}") not in taken)
                taken.add(names[name])
                message = _("“{name}” of input {number} is now “{new}”, since its name was taken.")
                notes.append(message.format(name=name, number=side + 1, new=names[name]))
            is_spoilt = side != main and _is_picked_by(telling, table, keys)
            for name, new in names.items():
                fields[new] = _joined(table.schema[name], new, list(fields.values()))
                if is_spoilt and name not in keys and fields[new].role is Role.INPUT:
                    fields[new] = made_from_target(fields[new])
            frame = (
                table.frame.drop(columns=keys if side else []).rename(columns=names).reset_index(drop=True)
            )
            if not untouched[side]:
                has_gaps = positions[side].min(initial=0) < 0
                frame = frame.reindex(positions[side]) if has_gaps else frame.take(positions[side])
                changed += names.values()
            frames.append(frame.reset_index(drop=True))
            new_names.append(names)
        frame = pd.concat(frames, axis="columns")
        for key in keys if (positions[0] < 0).any() else ():
            frame[key] = _from_any_input(inputs, key, positions).array
        made = Table(
            Schema(fields.values()),
            frame.set_axis(numbering.index(inputs, positions)),
            _recipe(inputs, new_names, positions),
            balanced=any(table.balanced for table in inputs),
            own_identities=numbering.identities(inputs, positions),
            shifts=inputs[main].shifts,
        )
        return with_remeasured_fields(made, changed), notes


def _codes(inputs: Sequence[Table], keys: list[str]) -> list[Positions]:
    return key_codes(inputs, keys) if keys else [np.arange(len(table)) for table in inputs]


def _recipe(
    inputs: Sequence[Table], new_names: list[dict[str, str]], positions: list[Positions]
) -> tuple[Applied, ...]:
    """The inputs' steps, each once, and without those that would pass for another input's."""
    steps = [steps_of(table) for table in inputs]
    owners = {new: side for side, names in enumerate(new_names) for new in names.values()}
    recipe, carried = list[Applied](), dict[str, list[Step]]()
    for side, (table, names) in enumerate(zip(inputs, new_names, strict=False)):
        earlier, lost = {name: list(each) for name, each in carried.items()}, set[str]()
        for applied, step in zip(table.recipe, steps[side], strict=True):
            if step in earlier.get(step.name, ()):  # it stands before a fork
                earlier[step.name].remove(step)
                continue
            owner = owners.get(step.name, side)
            is_shared = owner != side and step in steps[owner]
            is_anothers = (step.name in earlier and owners.get(step.name) != side) or (
                owner != side and step.name not in table.schema and not is_shared
            )
            is_renamed = any(names.get(name, name) != name for name in (step.name, *step.reads))
            if is_anothers or is_renamed or lost.intersection(step.reads):
                lost.add(step.name)
            else:
                lost.discard(step.name)
                line = inputs[owner].recipe[steps[owner].index(step)] if is_shared else applied
                recipe.append(line.following(positions[owner if is_shared else side]))
                carried.setdefault(step.name, []).append(step)
    return tuple(recipe)


def _is_picked_by(telling: set[str], table: Table, keys: list[str]) -> bool:
    """Whether the keys that tell the target decide which of the table's records is the match."""
    if not telling:
        return False
    others = [key for key in keys if key not in telling]
    return not others or bool(table.frame.duplicated(others).sum() > table.frame.duplicated(keys).sum())


def _joined(field: Field, name: str, earlier: list[Field]) -> Field:
    """A second target or partition gives way to the first, and so does a namesake of the target."""
    rivals = field.role in (Role.TARGET, Role.PARTITION) and any(each.role is field.role for each in earlier)
    doubles = name != field.name and any(
        each.name == field.name and each.role is Role.TARGET for each in earlier
    )
    return field.model_copy(update={"name": name, "role": Role.NONE if rivals or doubles else field.role})


def _from_any_input(inputs: Sequence[Table], key: str, positions: list[Positions]) -> pd.Series:
    starts = np.cumsum([0, *(len(table) for table in inputs)])
    rows = np.zeros(len(positions[0]), np.intp)
    for start, at in reversed(list(zip(starts, positions, strict=False))):
        rows = np.where(at >= 0, start + at, rows)
    return stacked([(table.frame[key], table.schema[key]) for table in inputs]).take(rows)


def _unmatched(records: int, kept: bool) -> str:
    if kept:
        return ngettext(
            "{count:,} record of {own} has no match in {other}, and is kept.",
            "{count:,} records of {own} have no match in {other}, and are kept.",
            records,
        )
    return ngettext(
        "{count:,} record of {own} has no match in {other}, and is left out.",
        "{count:,} records of {own} have no match in {other}, and are left out.",
        records,
    )


def _example(table: Table | None, keys: list[str], rows: np.ndarray) -> str:
    if table is None or not keys:
        return ""
    cells = ((key, table.frame[key].iloc[int(rows.argmax())]) for key in keys)
    shown = ", ".join(f"{key} = {_('missing') if pd.isna(cell) else label(cell)}" for key, cell in cells)
    return " " + _("The first has {key}.").format(key=shown)
