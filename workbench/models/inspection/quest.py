"""QUEST explains its choice of a field by significance tests, and its cut by the two groups of classes."""

import math

import numpy as np

from workbench.data.fields import Level
from workbench.data.values import label, number_text
from workbench.induction.quest.discriminant import pair_classes, score_levels
from workbench.induction.quest.method import QuestMethod
from workbench.induction.significance import MEAN, SQUARES, WEIGHT
from workbench.induction.splits import DATA_VALUE
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.edits import Split
from workbench.models.inspection.cart import surrogate_steps, why_stopped
from workbench.models.inspection.explainer import Explainer
from workbench.models.inspection.scene import Scene
from workbench.models.inspection.significance import (
    chi_square_step,
    merit,
    p_text,
    pooled,
    variance_step,
    worth,
    worth_figure,
)
from workbench.models.inspection.working import (
    MOST_ROWS,
    Equation,
    Figure,
    Rival,
    Step,
    amount,
    decimal,
    listed,
)


class QuestExplainer(Explainer):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        assert isinstance(scene.growth.method, QuestMethod)
        self._method = scene.growth.method
        self._splits = [
            split.model_copy(update={"thresholds": (threshold,)}) if split and split.thresholds else split
            for split, threshold in zip(
                scene.offered_splits(DATA_VALUE), scene.offers["threshold"].tolist(), strict=True
            )
        ]
        self._by_spread = bool((scene.offers["net"] >= 0).any())

    @property
    def figures(self) -> list[Figure]:
        return [
            Figure(
                _("F or χ²"), _("How much the classes differ in the field: F for numbers, χ² for categories.")
            ),
            Figure("p", _("The chance of such a difference if the field were of no use.")),
            *[Figure(_("Levene's p"), _("The same for a difference in spread."))] * self._by_spread,
            worth_figure(),
        ]

    def split(self, field: int) -> Split | None:
        return self._splits[field]

    def rival(self, field: int) -> Rival:
        statistic, freedom, gain, net = self.scene.offers[field][
            ["statistic", "freedom", "gain", "net"]
        ].tolist()
        if not freedom:
            return self.without_offer(field, _("Known in one class only"))
        net = net if net >= 0 else math.nan
        deciding = net if self._by_spread else gain
        level = self._method.log_spread_alpha if self._by_spread else self._method.log_alpha
        remark = _("Not significant") * (not -deciding < level)
        if not self._splits[field]:
            remark = self.without_offer(field, _("Its cut leaves a side too small")).remark
        figures = statistic, math.exp(-gain), *[math.exp(-net)] * self._by_spread, worth(deciding)
        texts = {1: p_text(-gain)} | ({2: p_text(-net)} if net >= 0 else {})
        return Rival(figures, merit(deciding), remark, texts)

    def stop(self) -> str:
        return why_stopped(self, self._method.cart)

    def choice(self) -> list[str]:
        method, offers, winner = self._method, self.scene.offers, self.scene.winner
        found, merits, level = [], offers["gain"], method.log_alpha
        if not -merits.max() < level:
            text = _("No field has a p below {level}, the significance level divided among the inputs.")
            found, merits, level = [text.format(level=p_text(level))], offers["net"], method.log_spread_alpha
            if not -merits.max() < level:
                text = _("Nor does Levene's test find a difference in spread with a p below {level}.")
                return found + [text.format(level=p_text(level))] * self._by_spread
        best = int(merits.argmax()) if winner is None else winner
        if found:
            text = _("{field} differs most in spread: Levene's p = {p}, below the {level} needed.")
        else:
            text = _("{field} is the most significant field: p = {p}, below the {level} needed.")
        found.append(text.format(field=self.name(best), p=p_text(-merits[best]), level=p_text(level)))
        if winner is None:
            text = _("But its cut leaves under {least} records on a side, and QUEST tries no other.")
            found.append(text.format(least=amount(method.cart.min_child)))
        return found

    def working(self, field: int, split: Split) -> list[Step]:
        scene, offer = self.scene, self.scene.offers[field]
        last = [self.counts_step(split, scene.by_branch(split))]
        last += surrogate_steps(scene) if split == scene.actual else []
        if split != self._splits[field]:
            return last
        outcome = float(offer["statistic"]), float(offer["freedom"]), float(offer["residual"])
        described, levels = scene.inputs[field], int(scene.dataset.fields["levels"][field])
        if described.is_categorical and described.level is not Level.ORDINAL:
            counts, numbers = scene.tally(scene.codes(field), levels + 1).sums[:-1], np.zeros(levels)
            table = np.column_stack([counts, counts.sum(axis=1)]).flatten()
            score_levels(table, levels, counts.shape[1], np.zeros((3, counts.shape[1])), numbers)
            present, rows = np.flatnonzero(counts.any(axis=1)), self._moments(field, numbers)
            scores = [[label(described.values[at]), decimal(numbers[at])] for at in present[:MOST_ROWS]]
            text = _("Each category gets the score that best tells the classes apart.")
            steps = [
                chi_square_step(counts[present], outcome, -float(offer["gain"])),
                Step(_("Turn categories into numbers"), text, table=[["", _("Score")], *scores]),
            ]
        else:
            ordinal = self._method.level_values[self._method.level_starts[field] :]
            rows = self._moments(
                field, ordinal[:levels] if described.is_categorical else scene.dataset.values_of(field)
            )
            steps = [variance_step(rows[rows[:, WEIGHT] > 0], outcome, -float(offer["gain"]))]
        if offer["net"] >= 0:
            text = _("The same analysis, of each value's distance from the mean of its class.")
            equations = [
                Equation("F", "", decimal(offer["information"])),
                Equation("p", "", p_text(-offer["net"])),
            ]
            steps.append(Step(_("Levene's test"), text, equations))
        return [*steps, self._cut_step(field, rows), *last]

    def _moments(self, field: int, numbers: Floats) -> Floats:
        """A row for each class."""
        codes, classes = self.scene.codes(field), self.scene.dataset.classes
        records, values = self.scene.records[codes < len(numbers)], numbers[codes[codes < len(numbers)]]
        labels, weights = records["label"].astype(np.int64), records["weight"]
        totals = np.bincount(labels, weights, classes)
        means = np.bincount(labels, weights * values, classes) / np.where(totals > 0, totals, 1)
        return np.column_stack(
            [means, np.bincount(labels, weights * (values - means[labels]) ** 2, classes), totals]
        )

    def _cut_step(self, field: int, rows: Floats) -> Step:
        present = np.flatnonzero(rows[:, WEIGHT])
        sides = np.zeros(len(rows), np.int64)
        names = self.scene.class_names()
        pair_classes(rows.flatten(), present, len(present), sides)
        masses = rows[:, WEIGHT] * self._method.cart.masses
        table = [[_("Classes"), _("Records"), _("Share"), _("Mean"), _("Variance")]]
        variances = []
        for side in 0, 1:
            own = present[sides[present] == side]
            row, share = pooled(rows[own]), masses[own].sum() / masses.sum()
            variance = row[SQUARES] / (row[WEIGHT] - 1) if row[WEIGHT] > 1 else math.nan
            variances.append(variance)
            figures = map(decimal, (share, row[MEAN], variance))
            table.append([listed([names[at] for at in own]), amount(row[WEIGHT]), *figures])
        described, cut = self.scene.inputs[field], float(self.scene.offers["threshold"][field])
        text = _(
            "The classes form two groups by their means. The cut, {cut}, is where their normal curves "
            "cross, each scaled by its share; where they cannot, it is between the means."
        )
        # What is left of a variance of 0 is rounding.
        if min(variances) < 1e-20 * max(variances) and not np.isnan(variances).any():
            text = _(
                "The classes form two groups by their means. One group has a single value, "
                "so the cut, {cut}, lies right beside it."
            )
        shown = decimal(cut) if described.is_categorical else number_text(cut, described)
        return Step(_("Find the cut"), text.format(cut=shown), table=table)
