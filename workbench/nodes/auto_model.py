"""The Auto Model node: which learner suits these records, and what a readable tree would cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import pydantic

from workbench.data.fields import Level, Role
from workbench.data.partition import DEFAULT_SEED
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import DEFAULT_FOLDS, Folds, not_possible
from workbench.evaluation.leaderboard import Candidate, Entry, Standings, compare
from workbench.language import N_, _
from workbench.models.learners import LEARNERS
from workbench.models.model import Learner
from workbench.models.training import Training
from workbench.models.tree_learner import TreeLearner
from workbench.reporting.report import Column, Report, Section, Sheet
from workbench.reporting.ticks import number
from workbench.settings import Shown
from workbench.stream.node import Context, Node, Palette, Result

_VARIANTS: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "c50": [
        (N_("C5.0, pruned hard"), {"pruning_severity": 95, "min_records": 15}),
        (N_("C5.0 rule set"), {"output": "rules"}),
        (N_("C5.0, boosted"), {"trials": 10}),
    ],
    "cart": [
        (N_("C&RT, 3 levels"), {"max_depth": 3}),
        (N_("C&RT, deep"), {"max_depth": 15, "min_parent": 0.004, "min_child": 0.002}),
    ],
    "chaid": [(N_("Exhaustive CHAID"), {"method": "exhaustive"})],
    "bayes": [(N_("Naive Bayes"), {"structure": "naive"})],
    "svm": [(N_("SVM, linear"), {"kernel": "linear"})],
}
"""What is tried beside each learner's defaults."""
_SLOW = ("neural", "svm")
FOLDS_SALT = 3 << 32
"""An Analysis of the winner must not measure it on the very folds that it won on."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Leaderboard(Report):
    standings: Standings
    """Its ranked entries are the rows."""


class AutoModelNode(Node):
    key: ClassVar[str] = "auto_model"
    title: ClassVar[str] = N_("Auto Model")
    description: ClassVar[str] = N_(
        "Compares all learners by cross-validation, and ranks them in a leaderboard."
    )
    palette: ClassVar[Palette] = Palette.MODELING
    has_output: ClassVar[bool] = False

    trees: bool = pydantic.Field(
        True, title=N_("Try trees and rule sets"), description=N_("Each tree learner, at a few settings.")
    )
    others: bool = pydantic.Field(
        True,
        title=N_("Try the other learners"),
        description=N_("Regressions, Bayes nets, the neural net and SVMs."),
    )
    folds: int = pydantic.Field(
        DEFAULT_FOLDS,
        ge=2,
        le=100,
        title=N_("Number of folds"),
        description=N_("Each fold is scored by a model of the others. All learners get the same folds."),
    )
    minutes: float = pydantic.Field(
        5,
        gt=0,
        title=N_("Time limit per model (minutes)"),
        description=N_("A model that takes longer over its folds is given up."),
    )
    weight_field: Annotated[str | None, Shown(editor="number_field")] = Learner.model_fields["weight_field"]  # type: ignore[assignment]
    seed: int = pydantic.Field(
        DEFAULT_SEED, ge=0, title=N_("Random seed"), description=N_("Decides which records share a fold.")
    )

    def relies_on(self) -> list[str]:
        return [self.weight_field] if self.weight_field else []

    def run(self, inputs: Sequence[Table], context: Context) -> Result:
        (table,) = inputs
        candidates = list(self._candidates(table))
        if not candidates:
            raise WorkbenchError(
                _("There is nothing to compare. Tick the trees, the other learners or both.")
            )
        # What no learner could work with is the node's failure, and is said once.
        training = Training.of(table, candidates[0].learner)
        folds = Folds(table, training.target, self.folds, context.task.part(0, 0), self.seed + FOLDS_SALT)
        standings = compare(
            table, folds, candidates, 60 * self.minutes, context.task, lambda now: context.show(_board(now))
        )
        if standings.simplest is None:
            raise WorkbenchError(not_possible(standings.entries[0].refusal))
        return Result(output=_board(standings), notes=training.notes)

    def _candidates(self, table: Table) -> Iterator[Candidate]:
        by_class = table.target.is_categorical
        has_numbers = any(field.level is Level.CONTINUOUS for field in table.schema.with_role(Role.INPUT))
        for key in sorted(LEARNERS, key=_SLOW.__contains__):
            kind = LEARNERS[key]
            is_wanted = self.trees if issubclass(kind, TreeLearner) else self.others
            applies = kind.predicts_classes if by_class else kind.predicts_numbers
            if is_wanted and applies and key != ("id3" if has_numbers else "nonlinear"):
                for name, settings in [(kind.title, {}), *_VARIANTS.get(key, ())]:
                    yield Candidate(_(name), kind(weight_field=self.weight_field, **settings))


def _board(standings: Standings) -> Leaderboard:
    ranked, simplest, by_class = standings.ranked, standings.simplest, standings.by_class

    def measured(name: str) -> list[Any]:
        return [getattr(each.measures, name, None) for each in ranked]

    names = [("★ " if each is simplest else "") + each.candidate.name for each in ranked]
    kind: Any = "percent" if by_class else "number"
    tints = [0.5 if each in standings.contenders else 0 for each in ranked]
    shaded = _("Shaded: within one standard error of the best.")
    auc = _("The area under the ROC curve: the mean over the folds and over the classes.")
    size = _("Leaves, rules, coefficients, probabilities, weights or support vectors.")
    errors = [each and float(f"{each:.2g}") for each in measured("standard_error")]
    columns = (
        Column(_("Model"), names, "text"),
        Column(_("Accuracy") if by_class else _("RMSE"), measured("score"), kind, shaded, tints),
        Column(_("Std. error"), measured("standard_error") if by_class else errors, kind),
        *[Column(_("AUC"), measured("auc"), "ratio", auc)] * by_class,
        Column(_("Size"), measured("size"), "count", size),
        Column(_("Seconds"), measured("seconds"), "ratio", _("To build one model.")),
        Column(_("Remark"), [_remark(each, standings) for each in ranked], "text"),
    )
    text = (
        _("{folds} folds of {records:,} training records. Guessing the commonest class gives {baseline}.")
        if by_class
        else _("{folds} folds of {records:,} training records. Guessing the mean gives {baseline}.")
    )
    luck = _("The best of many is partly lucky: on new records, expect about {score}.")

    def shown(score: float) -> str:
        return f"{score:.1%}" if by_class else number(score)

    notes = (
        *[_("Not finished: the ranking may change.")] * any(not each.is_over for each in ranked),
        _("★ is the smallest model within one standard error of the best."),
        *([] if standings.expected is None else [luck.format(score=shown(standings.expected))]),
        text.format(folds=standings.folds, records=standings.records, baseline=shown(standings.baseline)),
    )
    return Leaderboard((Section(_("Leaderboard"), sheet=Sheet(columns), notes=notes),), standings=standings)


def _remark(entry: Entry, standings: Standings) -> str:
    if entry.refusal:
        return entry.refusal
    if entry.began is None:
        return _("waiting")
    if not entry.measures:
        return _("{done} of {folds} folds").format(done=entry.folds_done, folds=standings.folds)
    is_best, is_simplest = entry is standings.ranked[0], entry is standings.simplest
    if is_best:
        return _("best; no smaller model comes close") if is_simplest else _("best")
    return _("simplest of the best") if is_simplest else ""
