"""A model as a Python module that needs only the standard library."""

import builtins
import keyword
import re
import unicodedata

from workbench.data.fields import Field, Level, Storage, Value
from workbench.data.values import label
from workbench.export.plain import one_line
from workbench.export.scoring.formulas import (
    Arithmetic,
    Choice,
    Class,
    Comparison,
    Formula,
    Junction,
    Missing,
    Program,
    Test,
    Variable,
    needs_brackets,
)
from workbench.export.scoring.inputs import (
    Spellings,
    date_bound,
    heading,
    missing_codes,
    moment,
    output_names,
    short_names,
)
from workbench.export.templating import render
from workbench.models.tree_model import TreeModel
from workbench.steps.kinds import Bin, Component, Fill, Recode, Rename, Scale
from workbench.steps.recipe import raw_names
from workbench.steps.step import Step

_OWN_NAMES = {"MISSING", "record", "prediction", "confidence", "datetime", *vars(builtins)}
_INDENT = "    "
_LINE = 100


def python_text(model: TreeModel, program: Program) -> str:
    taken = _OWN_NAMES | {variable.name for variable in program.variables}
    names = short_names(model.used_fields, lambda name: name in taken or keyword.iskeyword(name), _identifier)
    writer = _Writer(model.target, names)
    blocks = [[f"{names[field.name]} = {_reading(field)}" for field in model.used_fields]]
    for variable in program.variables:
        remark = [f"# {one_line(variable.remark)}"] if variable.remark else []
        blocks.append(remark + writer.assignment(variable.name, variable.formula))
    blocks.append(writer.assignment("prediction", program.prediction))
    if model.target.is_categorical:
        blocks.append(writer.assignment("confidence", program.confidence))
    steps = model.scoring_steps
    sources = [field for step in steps for field in step.sources]
    numeric = [field for field in model.used_fields if not field.is_categorical] + sources
    return render(
        "model.py.jinja",
        heading=[one_line(line) for line in heading(model, program)],
        body="\n\n".join("\n".join(_INDENT + line for line in block) for block in blocks if block),
        outputs=[repr(name) for name in output_names(model)],
        fields=repr(raw_names(steps, (field.name for field in model.used_fields))),
        steps=[(repr(step.name), _step(step)) for step in steps],
        has_categories=bool(steps) or any(field.is_categorical for field in model.used_fields),
        has_numbers=bool(steps) or any(not field.is_date for field in numeric),
        has_dates=any(field.is_date for field in numeric),
    )


def _identifier(name: str) -> str:
    letters = (char if f"a{char}".isidentifier() else "_" for char in unicodedata.normalize("NFKC", name))
    stem = unicodedata.normalize("NFKC", re.sub("_+", "_", "".join(letters)).strip("_")[:40])
    return stem if stem.isidentifier() else f"field_{stem}"


def _reading(field: Field) -> str:
    arguments = ["record", repr(field.name)]
    if field.is_categorical:
        spellings = Spellings.of(field)
        arguments += [repr(spellings.loose), *([repr(spellings.exact)] if spellings.exact else [])]
        return f"_category({', '.join(arguments)})"
    codes, words = missing_codes(field)
    if declared := [*(map(moment, codes) if field.is_date else codes), *words]:
        arguments.append(repr(declared))
    return f"{'_date' if field.is_date else '_number'}({', '.join(arguments)})"


def _step(step: Step) -> str:
    match step:
        case Rename():
            return f"record.get({step.source.name!r})"
        case Fill():
            is_text = step.source.storage is Storage.TEXT
            known = _recoded(step.source, ()) if is_text else _continuous(step.source)
            return f"_fill({known}, {step.value!r})"
        case Recode():
            others = "" if step.keeps_others else f", others={step.others!r}"
            return _recoded(step.source, step.changes, others)
        case Bin():
            return f"_bin({_number(step.source)}, {step.cuts!r}, {step.labels!r}, {step.cut_goes_up})"
        case Scale():
            return f"_scale({_number(step.source)}, {step.centre!r}, {step.spread!r})"
    assert isinstance(step, Component)
    figures = zip(step.sources, step.means, step.weights, strict=True)
    terms = (f"({_number(field)}, {mean!r}, {weight!r})" for field, mean, weight in figures)
    return f"_component([{', '.join(terms)}])"


def _continuous(field: Field) -> str:
    return _reading(field.model_copy(update={"level": Level.CONTINUOUS}))


def _number(field: Field) -> str:
    return f"_seconds({_continuous(field)})" if field.is_date else _continuous(field)


def _recoded(field: Field, changes: tuple[tuple[Value, str | None], ...], others: str = "") -> str:
    new = {label(old): new for old, new in changes} | dict.fromkeys(map(label, field.missing_codes))
    known = field.model_copy(update={"level": Level.NOMINAL, "values": tuple(new), "missing_codes": ()})
    return f"_recode(record.get({field.name!r}), {_reading(known)}, {new!r}{others})"


class _Writer:
    def __init__(self, target: Field, names: dict[str, str]) -> None:
        self._target, self._names = target, names

    def assignment(self, name: str, formula: Formula) -> list[str]:
        if isinstance(formula, Arithmetic) and len(self._text(formula)) > _LINE:
            first, *others = (self._term(term, formula.operator) for term in formula.terms)
            return [
                f"{name} = (",
                _INDENT + first,
                *(f"{_INDENT}{formula.operator} {term}" for term in others),
                ")",
            ]
        if not isinstance(formula, Choice):
            return [f"{name} = {self._text(formula)}"]
        if len(formula.cases) > _LINE:
            # The compiler recurses into each `elif`, so a long list leaves a loop instead.
            lines = []
            for test, then in formula.cases:
                lines += [f"if {self._test(test)}:", *_indented([*self.assignment(name, then), "break"])]
            return ["while True:", *_indented([*lines, *self.assignment(name, formula.otherwise), "break"])]
        lines = []
        for test, then in formula.cases:
            lines += [
                f"{'elif' if lines else 'if'} {self._test(test)}:",
                *_indented(self.assignment(name, then)),
            ]
        return [*lines, "else:", *_indented(self.assignment(name, formula.otherwise))]

    def _text(self, formula: Formula) -> str:
        match formula:
            case Class():
                return repr(self._target.values[formula.position])
            case Variable():
                return formula.name
            case Choice():
                cases = (f"{self._text(then)} if {self._test(test)} else " for test, then in formula.cases)
                return f"({''.join(cases)}{self._text(formula.otherwise)})"
            case Arithmetic():
                return f" {formula.operator} ".join(
                    self._term(term, formula.operator) for term in formula.terms
                )
        return repr(formula)

    def _term(self, term: Formula, operator: str) -> str:
        return f"({self._text(term)})" if needs_brackets(term, operator) else self._text(term)

    def _test(self, test: Test) -> str:
        match test:
            case Missing(subject=Variable() as variable):
                return f"{variable.name} is None"
            case Missing():
                return f"{self._names[test.subject.name]} is MISSING"
            case Comparison():
                operator = "==" if test.operator == "=" else test.operator
                return f"{self._text(test.left)} {operator} {self._text(test.right)}"
            case Junction():
                parts = (
                    f"({self._test(each)})" if isinstance(each, Junction) else self._test(each)
                    for each in test.tests
                )
                return f" {test.operator} ".join(parts) or str(test.operator == "and")
        name = self._names[test.field.name]
        if test.operator == "in":
            labels = [repr(text) for text in test.operand_texts]
            return f"{name} == {labels[0]}" if len(labels) == 1 else f"{name} in {{{', '.join(labels)}}}"
        bound = repr(date_bound(test)) if test.field.is_date else repr(float(test.values[0]))
        return f"{name} {test.operator} {bound}"


def _indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]
