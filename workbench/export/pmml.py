"""A model as PMML 4.4.

A tree is a TreeModel and a rule set a RuleSetModel. PMML's own ways with missing values, ties, votes and
confidence are not these learners', so those are worked out in derived fields, which every engine shares.
Users' text stands in attributes, because pypmml cuts an element's text at signs such as < and ].
"""

import re
from importlib.metadata import version
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workbench.data.fields import Field
from workbench.data.values import declared_numbers, label, positions
from workbench.errors import WorkbenchError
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
    any_of,
    choice,
    meets,
)
from workbench.export.scoring.inputs import Spellings, cased, heading, missing_codes, output_names
from workbench.language import _
from workbench.models.tree_model import TreeModel

_OPERATORS = {"<=": "lessOrEqual", "<": "lessThan", ">": "greaterThan", ">=": "greaterOrEqual", "=": "equal"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PADDED = r"^(\s|\p{Z})*((.|\s)*?)(\s|\p{Z})*$"
_PLAIN_LABEL = re.compile(r"[\w.+-]+( [\w.+-]+)*")
_MOST_NESTED_IFS = 12


def pmml_text(model: TreeModel, program: Program) -> str:
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    first, *others = map(one_line, heading(model, program))
    header = SubElement(root, "Header", description=first)
    SubElement(header, "Application", name="Tree Workbench", version=version("tree-workbench"))
    dates = [field.name for field in model.used_fields if field.is_date and not field.is_categorical]
    if dates:
        others.append(_("Give these dates as seconds from 1970: {names}").format(names=", ".join(dates)))
    for line in others:
        SubElement(header, "Annotation").text = line
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(model.used_fields) + 1))
    dictionary.extend([*map(_data_field, model.used_fields), _data_field(model.target, is_target=True)])
    root.append(_Writer(model, program).model())
    indent(root, " ")
    text = tostring(root, "unicode").replace("\r", "&#13;")
    if found := _NOT_XML.search(text):
        message = _(
            "PMML cannot hold the character {character!r}, which is in a name or a category. "
            "Remove it from the data, or choose another format."
        )
        raise WorkbenchError(message.format(character=found[0]))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _data_field(field: Field, is_target: bool = False) -> Element:
    if not field.is_categorical:
        element = Element("DataField", name=field.name, optype="continuous", dataType="double")
        for word in missing_codes(field)[1]:
            SubElement(element, "Value", value=word, property="missing")
        return element
    element = Element("DataField", name=field.name, optype="categorical", dataType="string")
    for value in field.values if is_target else ():  # an input's list would rule out its other spellings
        SubElement(element, "Value", value=label(value))
    return element


def _apply(function: str, *arguments: Element) -> Element:
    element = Element("Apply", function=function)
    element.extend(arguments)
    return element


def _constant(value: float | str) -> Element:
    element = Element("Constant", dataType="string" if isinstance(value, str) else "double")
    element.text = value if isinstance(value, str) else repr(value)
    return element


def _truth(holds: bool) -> Element:
    return _apply("equal", _constant(0), _constant(0 if holds else 1))


class _Writer:
    def __init__(self, model: TreeModel, program: Program) -> None:
        self._model, self._program = model, program
        self._classes = [label(value) for value in model.target.values]
        self._prefix = "_"
        while any(field.name.startswith(self._prefix) for field in (*model.used_fields, model.target)):
            self._prefix += "_"

    def model(self) -> Element:
        model, program = self._model, self._program
        has_rules = model.is_rule_set and len(model.trees) == 1
        element = Element(
            "RuleSetModel" if has_rules else "TreeModel",
            modelName=model.name,
            functionName="classification" if model.target.is_categorical else "regression",
            algorithmName=model.learner.title,
        )
        schema = SubElement(element, "MiningSchema")
        for field in model.used_fields:
            share = f"{model.importance.get(field.name, 0):.4f}"
            SubElement(schema, "MiningField", name=field.name, importance=share)
        SubElement(schema, "MiningField", name=model.target.name, usageType="target")
        output, (predicted, *confidence) = SubElement(element, "Output"), output_names(model)
        kind = "string" if confidence else "double"
        SubElement(output, "OutputField", name=predicted, dataType=kind, feature="predictedValue")
        variables = list(program.variables)
        if confidence:
            variables.append(Variable("confidence", program.confidence))
            shown = SubElement(
                output, "OutputField", name=confidence[0], optype="continuous", dataType="double"
            )
            shown.set("feature", "transformedValue")
            shown.append(self._reference(variables[-1]))
        derived = SubElement(element, "LocalTransformations")
        for field in model.used_fields:
            derived.extend(self._category(field) if field.is_categorical else self._number(field))
        for variable in variables:
            derived.append(self._derived(self._name(variable), self._value(variable.formula)))
        element.append(self._rule_set() if has_rules else self._tree())
        return element

    def _name(self, subject: Field | Variable) -> str:
        if isinstance(subject, Variable):
            return self._prefix + subject.name
        is_as_given = not subject.is_categorical and not declared_numbers(subject)
        return subject.name if is_as_given else f"{self._prefix}known({subject.name})"

    def _reference(self, subject: Field | Variable) -> Element:
        return Element("FieldRef", field=self._name(subject))

    def _derived(self, name: str, value: Element, is_text: bool = False) -> Element:
        optype, kind = ("categorical", "string") if is_text else ("continuous", "double")
        element = Element("DerivedField", name=name, optype=optype, dataType=kind)
        element.append(value)
        return element

    def _number(self, field: Field) -> list[Element]:
        """Engines differ in whether a listed missing value of -99 matches -99.0."""
        if not (codes := declared_numbers(field)):
            return []
        raw = Element("FieldRef", field=field.name)
        return [
            self._derived(
                self._name(field), _apply("if", _apply("isNotIn", raw, *map(_constant, codes)), raw)
            )
        ]

    def _category(self, field: Field) -> list[Element]:
        """The cell's loose spelling; the category's position from 1, or 0; and its label."""
        spellings, loose_name = Spellings.of(field), f"{self._prefix}spelling({field.name})"
        raw = Element("FieldRef", field=field.name)
        bare = _apply("replace", raw, _constant(_PADDED), _constant("$2"))
        loose = _apply("replace", bare, _constant(r"^(-?\d+)\.0+$"), _constant("$1"))
        places = {label(value): place for place, value in enumerate(field.values, 1)}

        def place_of(name: str, texts: list[tuple[str, str]]) -> Element:
            tests = (
                Element("NormDiscrete", field=name, value=text, mapMissingTo="0") for text, _own in texts
            )
            terms = (
                _apply("*", test, _constant(places[own]))
                for test, (_text, own) in zip(tests, texts, strict=True)
            )
            return _apply("sum", _constant(0), *terms)

        place = place_of(
            loose_name, [(text, own) for key, own in spellings.loose.items() for text in cased(key)]
        )
        if spellings.exact:
            exact = place_of(field.name, [(text, text) for text in spellings.exact])
            place = _apply("if", _apply("greaterThan", exact, _constant(0)), exact, place)
        named = Element("Discretize", field=self._place_name(field), dataType="string")
        for text, number in places.items():
            ends = {"closure": "closedClosed", "leftMargin": str(number), "rightMargin": str(number)}
            SubElement(SubElement(named, "DiscretizeBin", binValue=text), "Interval", ends)
        return [
            self._derived(loose_name, loose, is_text=True),
            self._derived(self._place_name(field), place),
            self._derived(self._name(field), named, is_text=True),
        ]

    def _place_name(self, field: Field) -> str:
        return f"{self._prefix}position({field.name})"

    def _value(self, formula: Formula) -> Element:
        match formula:
            case None:
                return Element("Constant", dataType="double", missing="true")
            case Class():
                return _constant(formula.position)
            case Variable():
                return self._reference(formula)
            case Arithmetic():
                function = {"+": "sum", "*": "product", "/": "/"}[formula.operator]
                return _apply(function, *map(self._value, formula.terms))
            case Choice():
                half = len(formula.cases) // 2 if len(formula.cases) > _MOST_NESTED_IFS else 1
                first, rest = formula.cases[:half], choice(formula.cases[half:], formula.otherwise)
                test = self._holds(any_of(test for test, _then in first))
                then = self._value(choice(first[:-1], first[-1][1]))
                return _apply("if", test, then, *([] if rest is None else [self._value(rest)]))
        return _constant(formula)

    def _holds(self, test: Test) -> Element:
        """True or false, never missing, which would spread to the whole result."""
        match test:
            case Missing():
                return _apply("isMissing", self._reference(test.subject))
            case Comparison():
                return _apply(_OPERATORS[test.operator], self._value(test.left), self._value(test.right))
            case Junction():
                if not test.tests:
                    return _truth(test.operator == "and")
                return _apply(test.operator, *map(self._holds, test.tests))
        if test.operator == "in":
            places = (_constant(at + 1) for at in positions(test.values, test.field.values).tolist())
            return _apply("isIn", Element("FieldRef", field=self._place_name(test.field)), *places)
        bound = _constant(float(test.values[0]))
        element = _apply(_OPERATORS[test.operator], self._reference(test.field), bound)
        element.set("mapMissingTo", "false")
        return element

    def _predicate(self, test: Test) -> Element:
        match test:
            case Missing():
                return Element("SimplePredicate", field=self._name(test.subject), operator="isMissing")
            case Comparison():
                assert isinstance(test.left, Variable)
                return _simple(self._name(test.left), test.operator, repr(test.right))
            case Junction():
                if not test.tests:
                    return Element(str(test.operator == "and"))
                return _compound(test.operator, [self._predicate(each) for each in test.tests])
        name, texts = self._name(test.field), test.operand_texts
        if test.operator != "in":
            return _simple(name, test.operator, repr(float(test.values[0])))
        if len(texts) == 1 or not all(map(_PLAIN_LABEL.fullmatch, texts)):
            return _compound("or", [_simple(name, "=", text) for text in texts])
        element = Element("SimpleSetPredicate", field=name, booleanOperator="isIn")
        SubElement(element, "Array", type="string", n=str(len(texts))).text = " ".join(
            f'"{text}"' for text in texts
        )
        return element

    def _wins(self, position: int) -> Test:
        assert self._program.winner
        return Comparison(self._program.winner, "=", position)

    def _tree(self) -> Element:
        tree, cases = self._program.tree, []
        if self._program.winner:
            cases = [(self._wins(position), Class(position)) for position in range(len(self._classes))]
        rest = tree if isinstance(tree, Choice) else Choice([], tree)
        return self._node(Element("True"), choice([*cases, *rest.cases], rest.otherwise))

    def _node(self, predicate: Element, formula: Formula) -> Element:
        node = Element("Node")
        node.append(predicate)
        if isinstance(formula, Choice):
            cases = [(self._predicate(test), then) for test, then in formula.cases]
            cases.append((Element("True"), formula.otherwise))
            node.extend(self._node(test, then) for test, then in cases if then is not None)
        elif isinstance(formula, Class):
            node.set("score", self._classes[formula.position])
            if formula.node is not None:
                counts = self._model.trees[0].counts[formula.node].tolist()
                node.set("recordCount", label(sum(counts)))
                for name, count in zip(self._classes, counts, strict=True) if sum(counts) else ():
                    SubElement(node, "ScoreDistribution", value=name, recordCount=label(count))
        else:
            node.set("score", repr(formula))
        return node

    def _rule_set(self) -> Element:
        """A rule fires only if its class wins the vote."""
        listed = self._model.rules()
        element = Element("RuleSet", defaultScore=label(listed.default), defaultConfidence="0.5")
        SubElement(element, "RuleSelectionMethod", criterion="firstHit")
        for number, (rule, position) in enumerate(
            zip(listed.rules, self._model.rule_sets[0].rules["label"].tolist(), strict=True), 1
        ):
            simple = SubElement(element, "SimpleRule", id=str(number), score=label(rule.prediction))
            simple.attrib |= {"recordCount": label(rule.cover), "confidence": str(rule.confidence)}
            simple.append(self._predicate(Junction("and", [meets(rule.conditions), self._wins(position)])))
        return element


def _simple(field: str, operator: str, value: str) -> Element:
    return Element("SimplePredicate", field=field, operator=_OPERATORS[operator], value=value)


def _compound(operator: str, predicates: list[Element]) -> Element:
    element = Element("CompoundPredicate", booleanOperator=operator)
    element.extend(predicates)
    return element if len(predicates) > 1 else predicates[0]
