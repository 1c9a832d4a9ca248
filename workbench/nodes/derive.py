"""The Derive node: a new field from an expression."""

from typing import Annotated, ClassVar, Literal

import pydantic

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.nodes.preparation import Fitted, StepNode, check_new
from workbench.settings import Settings, Shown
from workbench.steps.expressions import Expression, fields_named, for_field, mentions_this_field
from workbench.steps.kinds import Compute
from workbench.steps.sql import literal
from workbench.steps.step import as_sources
from workbench.task import Task

_MODES = (("formula", N_("Formula")), ("flag", N_("Flag")), ("cases", N_("Categories")))
_FLAG, _CASES = ("mode", ("flag",)), ("mode", ("cases",))


class Case(Settings):
    value: str = pydantic.Field("", title=N_("Category"))
    condition: Annotated[str, Shown(editor="expression")] = pydantic.Field("", title=N_("Condition"))


class DeriveNode(StepNode):
    key: ClassVar[str] = "derive"
    title: ClassVar[str] = N_("Derive")
    description: ClassVar[str] = N_("Compute a new field from the others.")

    name: str = pydantic.Field(
        "Derived",
        title=N_("New field"),
        description=N_("With several fields, this is added to each one's name."),
    )
    mode: Annotated[Literal["formula", "flag", "cases"], Shown(choices=_MODES)] = pydantic.Field(
        "formula", title=N_("Derive as")
    )
    formula: Annotated[str, Shown(when=("mode", ("formula",)), editor="expression")] = pydantic.Field(
        "", title=N_("Formula"), description=N_("For example: debt / income")
    )
    condition: Annotated[str, Shown(when=_FLAG, editor="expression")] = pydantic.Field(
        "",
        title=N_("True when"),
        description=N_("If a missing value leaves it unknown, the flag is missing."),
    )
    true_value: Annotated[str, Shown(when=_FLAG)] = pydantic.Field("T", min_length=1, title=N_("True value"))
    false_value: Annotated[str, Shown(when=_FLAG)] = pydantic.Field(
        "F", min_length=1, title=N_("False value")
    )
    cases: Annotated[tuple[Case, ...], Shown(when=_CASES, editor="rows")] = pydantic.Field(
        (),
        title=N_("Categories"),
        description=N_("A record gets the first category whose condition it meets."),
    )
    otherwise: Annotated[str, Shown(when=_CASES)] = pydantic.Field(
        "", title=N_("All others"), description=N_("Empty: they are missing.")
    )
    fields: Annotated[tuple[str, ...], Shown(page=N_("Several Fields"), editor="fields")] = pydantic.Field(
        (), title=N_("Derive one for each of"), description=N_("Write @FIELD for the field: ln(@FIELD + 1)")
    )

    def label(self) -> str:
        return self.name if self.name != type(self).model_fields["name"].default else super().label()

    def relies_on(self) -> list[str]:
        return [*self.fields, *fields_named(*self._typed())]

    def adds(self) -> list[str]:
        return [f"{each}_{self.name.lstrip('_')}" for each in self.fields] or [self.name]

    def fitted(self, table: Table, task: Task) -> Fitted:
        if not self.name.strip():
            raise WorkbenchError(_("The new field has no name. Open this node and give it one."))
        if not (typed := self._typed()):
            raise WorkbenchError(_("There are no categories. Open this node and add one."))
        if self.fields and not any(map(mentions_this_field, typed)):
            raise WorkbenchError(_("Several fields are chosen. Write @FIELD where each of them is to stand."))
        steps = []
        for each, name in zip(self.fields or (None,), self.adds(), strict=True):
            texts = typed if each is None else [for_field(text, each) for text in typed]
            for text in texts:
                part = Expression.over(text, table.schema)
                if self.mode != "formula":
                    part.holds(table.frame.iloc[:0], task)
            whole = Expression.over(self._joined(texts), table.schema)
            steps.append(
                Compute(
                    name=check_new(name, table.schema),
                    sources=as_sources(whole.fields),
                    expression=whole.text,
                )
            )
        return Fitted(steps)

    def _typed(self) -> list[str]:
        if self.mode == "cases":
            return [case.condition for case in self.cases]
        return [self.formula if self.mode == "formula" else self.condition]

    def _joined(self, texts: list[str]) -> str:
        """A line break ends any comment in the user's text."""
        if self.mode == "formula":
            return texts[0]
        if self.mode == "flag":
            yes, no = literal(self.true_value), literal(self.false_value)
            return f"CASE WHEN {texts[0]}\n THEN {yes} WHEN NOT ({texts[0]}\n) THEN {no} END"
        cases = (
            f"WHEN {text}\n THEN {literal(case.value or None)}"
            for text, case in zip(texts, self.cases, strict=True)
        )
        return f"CASE {' '.join(cases)} ELSE {literal(self.otherwise or None)} END"
