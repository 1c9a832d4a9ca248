"""The reason for one record's prediction, in words."""

from html import escape

from PySide6.QtGui import QColor

from workbench.data.fields import Value
from workbench.data.values import label, positions
from workbench.evaluation.explanation import Explanation, Reading, Step, Way
from workbench.gui import theme
from workbench.gui.views import wording
from workbench.gui.views.rules.sheet import RuleSheet
from workbench.gui.views.subject import node_title
from workbench.induction.tree import EMPTY_WEIGHT
from workbench.language import _, ngettext

_FIRST_STEPS, _LAST_STEPS = 10, 30
_MOST_LISTED = 8


class Reason:
    """Every method returns HTML, in which whatever came from the data has been escaped."""

    def __init__(self, explanation: Explanation, sheet: RuleSheet) -> None:
        self._explanation, self._sheet, self._facts = explanation, sheet, sheet.facts

    def html(self, title: str) -> str:
        model = self._facts.model
        paragraphs = [self._verdict(title)]
        if len(model.trees) > 1:
            text = _("All {trials} trials vote. This is what trial {trial} makes of it:")
            paragraphs.append(
                _muted(text.format(trials=len(model.trees), trial=self._sheet.subject.trial + 1))
            )
        paragraphs += self._votes() if model.is_rule_set else [*self._path(), *self._ends()]
        return "".join(f"<div style='margin-bottom:5px'>{paragraph}</div>" for paragraph in paragraphs)

    def _value(self, value: Value) -> str:
        target = self._facts.target
        text = f"<b>{escape(wording.prediction_text(value, target))}</b>"
        if not target.is_categorical or (position := int(positions([value], target.values)[0])) < 0:
            return text
        return f"{wording.chip(theme.class_color(position).name())}&nbsp;{text}"

    def _verdict(self, title: str) -> str:
        found, target, colors = self._explanation, self._facts.target, theme.colors()
        line = escape(_("{record} is predicted as {prediction}")).format(
            record=escape(title), prediction=self._value(found.prediction)
        )
        remarks = []
        if found.confidence is not None:
            remarks.append(_muted(_("Confidence {share}.").format(share=wording.percent(found.confidence))))
        if found.actual is not None:
            text, ink = _("Its actual value is {actual}."), colors.muted
            if target.is_categorical and positions([found.actual], [found.prediction])[0] == 0:
                text, ink = _("That is correct."), colors.good
            elif target.is_categorical:
                text, ink = _("Wrong: it is {actual}."), colors.error
            remarks.append(_inked(text.format(actual=label(found.actual)), ink))
        return f"{line}<br>{' '.join(remarks)}" if remarks else line

    def _path(self) -> list[str]:
        numbered = list(enumerate(self._explanation.steps, 1))
        skipped = len(numbered) - _FIRST_STEPS - _LAST_STEPS
        if skipped > 1:
            del numbered[_FIRST_STEPS:-_LAST_STEPS]
        rows = [(f"{number}.", self._step(step)) for number, step in numbered]
        if skipped > 1:
            rows.insert(_FIRST_STEPS, ("…", _muted(_("{count:,} more splits").format(count=skipped))))
        return [_listed(rows)] if rows else []

    def _step(self, step: Step) -> str:
        branch = "" if step.child is None else f"<b>{escape(self._facts.conditions[step.child])}</b>"
        reading = step.reading
        if step.way is Way.TESTED:
            if step.child is not None and self._facts.branches[step.child] == label(reading.value):
                return branch
            return f"{branch} {_muted(_('(it is {value})').format(value=_short(reading)))}"
        trouble = (
            _("{field} is missing.")
            if reading.value is None
            else _("{field} is “{value}”, which is new to this split.")
        ).format(field=reading.field.name, value=_short(reading))
        way = {
            Way.AS_MISSING: _("It takes the branch for missing values: {branch}."),
            Way.SURROGATE: _("Its surrogate {field} is {value}, which stands for {branch}."),
            Way.LARGEST_BRANCH: _("It follows the majority: {branch}."),
            Way.EVERY_BRANCH: _("It is shared among all branches, by their sizes."),
            Way.STOPPED: _("It stops here."),
        }[step.way]
        used = step.surrogate or reading
        way = escape(way).format(field=escape(used.field.name), value=escape(_short(used)), branch=branch)
        return f"{_inked(trouble, theme.colors().warning)} {way}"

    def _ends(self) -> list[str]:
        ends = self._explanation.ends
        if len(ends) == 1:
            return [self._end(ends[0][0])]
        rows = [(escape(wording.percent(share, 0)), self._end(node)) for node, share in ends]
        return [_listed(_cut_short(rows))]

    def _end(self, node: int) -> str:
        facts = self._facts
        if facts.weights[node] <= EMPTY_WEIGHT:
            text = _("{node} had no training records, so the node above it decides: {prediction}.")
        elif facts.target.is_categorical:
            text = _("{node} holds {records} from training, {share} of them {prediction}.")
        else:
            text = _("{node} holds {records} from training, whose mean is {prediction}.")
        return escape(text).format(
            node=escape(node_title(int(facts.tree.numbers[node]))),
            records=escape(wording.records_text(facts.weights[node])),
            share=escape(wording.percent(facts.quality[node], 0)),
            prediction=self._value(facts.model.prediction(node, facts.subject.trial)),
        )

    def _votes(self) -> list[str]:
        found, sheet = self._explanation, self._sheet
        rules = sorted(found.rules, key=lambda index: -(sheet.rules[index].confidence or 0))
        if rules:
            text = ngettext(
                "One rule applies:", "{count} rules apply, and each votes with its confidence:", len(rules)
            )
        else:
            text = _("No rule applies, so it gets the default, {default}.")
        paragraphs = [escape(text.format(count=len(rules), default=sheet.default))]
        rows, votes = [], dict[Value, float]()
        for index in rules:
            rule = sheet.rules[index]
            votes[rule.prediction] = votes.get(rule.prediction, 0) + (rule.confidence or 0)
            conditions = escape("; ".join(sheet.phrases[index]))
            title = _muted(sheet.title(index))
            rows.append(
                (
                    wording.decimal(rule.confidence, 3),
                    f"{self._value(rule.prediction)} {title}<br>{conditions}",
                )
            )
        if rows:
            paragraphs.append(_listed(_cut_short(rows)))
        if len(votes) > 1:
            totals = sorted(votes.items(), key=lambda vote: -vote[1])
            listed = ", ".join(f"{self._value(value)} {total:.3f}" for value, total in totals)
            paragraphs.append(escape(_("Votes: {totals}")).format(totals=listed))
        if found.missing:
            text = _("Missing: {fields}. A rule that tests a missing value does not apply.")
            paragraphs.append(_muted(text.format(fields=", ".join(found.missing))))
        return paragraphs


def _short(reading: Reading) -> str:
    return label(reading.value)[:80]


def _muted(text: str) -> str:
    return _inked(text, theme.colors().muted)


def _inked(text: str, ink: QColor) -> str:
    return f"<span style='color:{ink.name()}'>{escape(text)}</span>"


def _cut_short(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    if len(rows) <= _MOST_LISTED + 1:
        return rows
    return [*rows[:_MOST_LISTED], ("…", _muted(_("{count:,} more").format(count=len(rows) - _MOST_LISTED)))]


def _listed(rows: list[tuple[str, str]]) -> str:
    mark = (
        f"<td align=right style='color:{theme.colors().muted.name()}; padding-right:5px; white-space:nowrap'>"
    )
    cells = "".join(f"<tr>{mark}{first}</td><td>{second}</td></tr>" for first, second in rows)
    return f"<table cellspacing=0 cellpadding=1 style='margin-bottom:5px'>{cells}</table>"
