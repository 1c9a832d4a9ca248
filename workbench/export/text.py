"""Models as text: Clementine's indented outline, and its if / and / then rules."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby

import numpy as np

from workbench.data.fields import Value
from workbench.data.values import label
from workbench.export.plain import figure, lines
from workbench.export.sheets import report_text
from workbench.language import _
from workbench.models.conditions import Rule
from workbench.models.model import Model
from workbench.models.tree_model import TreeModel
from workbench.reporting.models import describe
from workbench.reporting.models.sections import brief
from workbench.reporting.report import Report
from workbench.task import Task

_INDENT = "    "


def model_text(model: Model) -> str:
    """A heading, then the rules of a rule set, the outline of a tree, or another model's figures."""
    if isinstance(model, TreeModel):
        body = rules_text(model) if model.is_rule_set else tree_text(model)
    else:
        body = report_text(Report(tuple(map(brief, describe(model, None, Task()).sections))))
    return lines([model_title(model), ""]) + body


def model_title(model: Model) -> str:
    return _("{summary}; predicts {target}").format(summary=model.summary(), target=model.target.name)


def trial_title(model: TreeModel, trial: int) -> str:
    """Empty unless the model is boosted."""
    trials = len(model.trees)
    return _("Trial {number} of {trials}").format(number=trial + 1, trials=trials) if trials > 1 else ""


def tree_text(model: Model) -> str:
    """One line for each branch. Its brackets hold the training records and, at a leaf, the share right."""
    return _each_trial(model, _outline)


def rules_text(model: Model, task: Task | None = None) -> str:
    """The rule set, or one rule for each leaf. Brackets hold each rule's cover and confidence."""
    return _each_trial(model, partial(_rules, task=task))


def _each_trial(model: Model, lines_of: Callable[[TreeModel, int], Iterable[str]]) -> str:
    if not isinstance(model, TreeModel):
        return report_text(describe(model, None, Task()))
    trials = len(model.trees)
    if trials == 1:
        return lines(lines_of(model, 0))
    found = []
    for trial in range(trials):
        found.append(trial_title(model, trial))
        found += (_INDENT + line for line in lines_of(model, trial))
    return lines(found)


def _outline(model: TreeModel, trial: int) -> Iterator[str]:
    tree = model.trees[trial]
    weights, means, labels = (tree.nodes[name].tolist() for name in ("weight", "mean", "label"))
    nodes = np.argsort(tree.numbers).tolist()
    for node in nodes[1:] or nodes:
        prediction = prediction_text(model, model.prediction(node, trial))
        figures = count_text(weights[node])
        if model.target.is_categorical:
            middle = _("Mode: {value}").format(value=prediction)
            if tree.is_leaf[node] and (total := tree.counts[node].sum()) > 0:
                figures += f"; {_share_text(tree.counts[node, labels[node]] / total)}"
        else:
            effect = means[node] - means[max(tree.parents[node], 0)]
            middle = _("Ave: {mean}, Effect: {effect}").format(mean=prediction, effect=figure(effect))
        branch = model.condition(node, trial) or _("All records")
        outcome = f" => {prediction}" if tree.is_leaf[node] else ""
        yield f"{_INDENT * (tree.depths[node] - 1)}{branch} [ {middle} ]{outcome} ({figures})"


def _rules(model: TreeModel, trial: int, task: Task | None) -> Iterator[str]:
    rule_list = model.rules(trial, task)
    by_class = model.target.is_categorical
    for subject, group in groupby(
        rule_list.rules, lambda rule: label(rule.prediction) if by_class else model.target.name
    ):
        rules = list(group)
        yield _("Rules for {value} - contains {count} rule(s)").format(value=subject, count=len(rules))
        for number, rule in enumerate(rules, 1):
            figures = count_text(rule.cover)
            if rule.confidence is not None:
                figures += f"; {_share_text(rule.confidence)}"
            heading = _("Rule {number} for {value}").format(number=number, value=subject)
            yield f"{_INDENT}{heading} ({figures})"
            yield from (2 * _INDENT + line for line in rule_lines(model, rule))
    if model.is_rule_set:  # a tree sends every record to its leaves, and has no default
        yield _("Default: {value}").format(value=prediction_text(model, rule_list.default))
    elif otherwise := model.learner.when_no_rule_applies:
        yield _(otherwise)


def rule_lines(model: TreeModel, rule: Rule) -> list[str]:
    first, *others = rule.conditions or ["true"]
    return [
        _("if {condition}").format(condition=first),
        *(_("and {condition}").format(condition=condition) for condition in others),
        _("then {value}").format(value=prediction_text(model, rule.prediction)),
    ]


def conditions_text(rule: Rule) -> str:
    """On one line, for a table of rules."""
    return _(" and ").join(map(str, rule.conditions)) or _("All records")


def prediction_text(model: TreeModel, value: Value) -> str:
    return label(value) if model.target.is_categorical else figure(float(value))


def count_text(weight: float) -> str:
    """Weights, and records shared between branches, make fractions."""
    return label(round(weight, 1)) if weight >= 1 else f"{weight:.2g}"


def _share_text(share: float) -> str:
    return str(round(float(share), 3))
