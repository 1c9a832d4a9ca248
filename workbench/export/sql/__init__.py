"""A model as one SELECT that adds the scored fields to a table."""

import re
from functools import cache

from workbench.data.fields import Field, Value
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
    needs,
    needs_brackets,
)
from workbench.export.scoring.inputs import date_bound, heading, output_names, short_names
from workbench.export.sql.dialects import Dialect, number, real
from workbench.export.sql.inputs import Reader
from workbench.export.sql.layout import Column, Lines, indented, select, wrapped
from workbench.language import _
from workbench.models.conditions import Condition
from workbench.models.tree_model import TreeModel

_OWN_NAME = re.compile(r"blanks|whole_record|data|(text|bare|whole|source|prepared)_\d+")
_LINE = 100
_MOST_LINES_TO_COMPILE = 500


def sql_text(model: TreeModel, program: Program, dialect_key: str, table: str) -> str:
    dialect = Dialect(dialect_key)
    taken = {variable.name for variable in program.variables}
    names = short_names(
        model.used_fields,
        lambda name: name.lower() in taken or bool(_OWN_NAME.fullmatch(name.lower())),
        _alias,
    )
    reader = Reader(dialect)
    for step in model.scoring_steps:
        reader.prepare(step)
    writer = _Writer(
        dialect,
        model.target,
        {field.name: reader.read(field, names[field.name]) for field in model.used_fields},
    )
    columns = [*reader.columns, *map(writer.variable, program.variables)]
    formulas = (program.prediction, program.confidence)
    outputs = [
        writer.column(dialect.name(name), formula, is_number=bool(place) or not model.target.is_categorical)
        for place, (name, formula) in enumerate(zip(output_names(model), formulas, strict=False))
    ]
    lines = select(columns, outputs, dialect.table(table), dialect)
    remarks = heading(model, program)
    if dialect.key == "postgresql" and len(lines) > _MOST_LINES_TO_COMPILE:
        remarks.append(_("Run SET jit = off first: compiling so large a query takes longer than running it."))
    return "\n".join([*(f"-- {one_line(line)}" for line in remarks), *lines]) + ";\n"


def _alias(name: str) -> str:
    longest = 50 if name.isascii() else 16  # PostgreSQL keeps 63 bytes of a name
    return re.sub(r"[^\w .-]|[^\x00-\uffff]", "_", name)[:longest].strip() or "field"


class _Writer:
    def __init__(self, dialect: Dialect, target: Field, inputs: dict[str, Column]) -> None:
        self._dialect, self._inputs = dialect, inputs
        self._variables: dict[Variable, Column] = {}
        self._string = cache(dialect.string)
        self._classes = [dialect.value(value) for value in _of_one_type(target.values)]

    def variable(self, variable: Variable) -> Column:
        self._variables[variable] = self.column(variable.name, variable.formula, remark=variable.remark)
        return self._variables[variable]

    def column(self, name: str, formula: Formula, is_number: bool = False, remark: str = "") -> Column:
        lines = self._lines(formula)
        if is_number:
            before, after = self._dialect.as_number("\0").split("\0")
            lines = wrapped(before, lines, after)
        return Column(
            name, lines, list(dict.fromkeys(map(self._column_of, needs(formula)))), one_line(remark)
        )

    def _column_of(self, subject: Field | Variable) -> Column:
        return self._variables[subject] if isinstance(subject, Variable) else self._inputs[subject.name]

    def _lines(self, formula: Formula) -> Lines:
        match formula:
            case None:
                return ["NULL"]
            case Class():
                return [self._classes[formula.position]]
            case Variable():
                return [formula.name]
            case Choice():
                parts = [
                    wrapped(f"WHEN {self._test(test)} THEN ", self._lines(then), "")
                    for test, then in formula.cases
                ]
                if formula.otherwise is not None:
                    parts.append(wrapped("ELSE ", self._lines(formula.otherwise), ""))
                lines = [line for part in parts for line in part]
                if len(lines) == len(parts) and sum(map(len, lines)) < _LINE and not _ends_in_class(formula):
                    return [f"CASE {' '.join(lines)} END"]
                return ["CASE", *indented(lines), "END"]
            case Arithmetic():
                first, *others = (self._term(term, formula.operator) for term in formula.terms)
                if formula.operator == "/":  # whole numbers would divide to a whole number
                    first = wrapped("1e0 * ", first, "")
                lines = [line for term in others for line in wrapped(f"{formula.operator} ", term, "")]
                if len(lines) == len(others) and len(first) == 1 and sum(map(len, first + lines)) < _LINE:
                    return [" ".join(first + lines)]
                return first + indented(lines)
        return [real(formula)]

    def _term(self, term: Formula, operator: str) -> Lines:
        return wrapped("(", self._lines(term), ")") if needs_brackets(term, operator) else self._lines(term)

    def _test(self, test: Test) -> str:
        match test:
            case Missing():
                return f"{self._column_of(test.subject).name} IS NULL"
            case Comparison():
                left, right = (
                    " ".join(map(str.lstrip, self._lines(side))) for side in (test.left, test.right)
                )
                return f"{left} {test.operator} {right}"
            case Junction():
                parts = (
                    f"({self._test(each)})" if isinstance(each, Junction) else self._test(each)
                    for each in test.tests
                )
                return f" {test.operator.upper()} ".join(parts) or (
                    "1 = 1" if test.operator == "and" else "1 = 0"
                )
        return self._condition(test)

    def _condition(self, condition: Condition) -> str:
        name = self._inputs[condition.field.name].name
        if condition.operator == "in":
            labels = [self._string(text) for text in condition.operand_texts]
            return f"{name} = {labels[0]}" if len(labels) == 1 else f"{name} IN ({', '.join(labels)})"
        if condition.field.is_date:
            return f"{name} {condition.operator} {self._dialect.moment(date_bound(condition))}"
        return f"{name} {condition.operator} {number(float(condition.values[0]))}"


def _ends_in_class(formula: Choice) -> bool:
    """A tree reads best with a line for each branch."""
    return any(isinstance(then, Class) and then.node is not None for _test, then in formula.cases)


def _of_one_type(values: tuple[Value, ...]) -> tuple[Value, ...]:
    kinds = {float if type(value) is int else type(value) for value in values}
    return values if len(kinds) == 1 else tuple(map(label, values))
