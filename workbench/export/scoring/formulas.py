"""The little language in which a model's scoring is written once, for each format to translate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from workbench.data.fields import Field
from workbench.models.conditions import Condition


@dataclass(frozen=True)
class Class:
    """A class of the target, as a result. It is never compared."""

    position: int
    node: int | None = None
    """The node of a single tree that gives this answer."""


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    formula: "Formula"
    remark: str = ""
    """For the reader. It holds no user's text, so it is safe in a comment."""


@dataclass(frozen=True, eq=False)
class Choice:
    """The result of the first test that holds."""

    cases: "list[tuple[Test, Formula]]"
    otherwise: "Formula" = None


@dataclass(frozen=True, eq=False)
class Arithmetic:
    operator: Literal["+", "*", "/"]
    terms: "list[Formula]"


@dataclass(frozen=True, eq=False)
class Comparison:
    left: "Formula"
    operator: Literal["=", ">", ">="]
    right: "Formula"


@dataclass(frozen=True, eq=False)
class Missing:
    """An input that is null, declared missing or an unseen category; or a variable that is None."""

    subject: Field | Variable


@dataclass(frozen=True, eq=False)
class Junction:
    """Of no tests, "and" holds and "or" does not."""

    operator: Literal["and", "or"]
    tests: "list[Test]"


Formula: TypeAlias = float | Class | Variable | Choice | Arithmetic | None
# There is no "not", so SQL's and PMML's "unknown" acts as false, as a missing value does in a Condition.
Test: TypeAlias = Condition | Comparison | Missing | Junction

_MOST_TERMS = 40


def all_of(tests: Iterable[Test]) -> Test:
    return _joined("and", tests)


def any_of(tests: Iterable[Test]) -> Test:
    return _joined("or", tests)


def _joined(operator: Literal["and", "or"], tests: Iterable[Test]) -> Test:
    parts = [
        part
        for test in tests
        for part in (test.tests if isinstance(test, Junction) and test.operator == operator else [test])
    ]
    if operator == "and" and any(isinstance(part, Junction) and not part.tests for part in parts):
        return any_of([])
    while len(parts) > _MOST_TERMS:
        parts = [Junction(operator, parts[at : at + _MOST_TERMS]) for at in range(0, len(parts), _MOST_TERMS)]
    return parts[0] if len(parts) == 1 else Junction(operator, parts)


def meets(conditions: Iterable[Condition]) -> Test:
    """With only the conditions that formats translate: a bound or some categories, and never missing."""
    return all_of(map(_plain, conditions))


def _plain(condition: Condition) -> Test:
    field = condition.field
    if condition.operator == "missing":
        return Missing(field)
    if condition.operator == "known":
        known = any_of([Condition(field, "<=", (0,)), Condition(field, ">", (0,))])
    else:
        known = all_of(replace(condition, or_missing=False).parts) if condition.values else any_of([])
    return any_of([known, Missing(field)]) if condition.or_missing else known


def total(terms: Iterable[Formula]) -> Formula:
    return _grouped("+", [term for term in terms if term != 0] or [0.0])


def product(terms: Iterable[Formula]) -> Formula:
    factors = [term for term in terms if term != 1] or [1.0]
    return 0.0 if 0 in factors else _grouped("*", factors)


def _grouped(operator: Literal["+", "*"], terms: list[Formula]) -> Formula:
    """Parsers make a long flat sum into a deep tree, which they then refuse."""
    while len(terms) > _MOST_TERMS:
        terms = [
            Arithmetic(operator, terms[at : at + _MOST_TERMS]) for at in range(0, len(terms), _MOST_TERMS)
        ]
    return terms[0] if len(terms) == 1 else Arithmetic(operator, terms)


def choice(cases: Iterable[tuple[Test, Formula]], otherwise: Formula = None) -> Formula:
    listed = list(cases)
    return Choice(listed, otherwise) if listed else otherwise


def lookup(position: Variable, results: list[Formula]) -> Formula:
    *first, last = results
    return choice(((Comparison(position, "=", at), result) for at, result in enumerate(first)), last)


def needs_brackets(term: Formula, operator: str) -> bool:
    return isinstance(term, Arithmetic) and (operator, term.operator) != ("+", "*")


def needs(formula: Formula) -> Iterator[Field | Variable]:
    """The inputs and variables that a formula names, some of them many times."""
    waiting: list[Formula | Test] = [formula]
    while waiting:
        match part := waiting.pop():
            case Variable():
                yield part
            case Condition():
                yield part.field
            case Missing():
                yield part.subject
            case Choice():
                waiting += [part.otherwise, *(each for case in part.cases for each in case)]
            case Arithmetic():
                waiting += part.terms
            case Junction():
                waiting += part.tests
            case Comparison():
                waiting += [part.left, part.right]


class Program:
    """A model's scoring. Each variable names only inputs and earlier variables."""

    prediction: Formula = None
    confidence: Formula = None
    """None for a continuous target."""
    tree: Formula = None
    """Of a single tree: its prediction, or None for a record that follows several branches."""
    winner: Variable | None = None
    """The position of the predicted class, wherever `tree` gives none."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []

    def define(self, name: str, formula: Formula, remark: str = "") -> Variable:
        self.variables.append(Variable(name, formula, remark))
        return self.variables[-1]
