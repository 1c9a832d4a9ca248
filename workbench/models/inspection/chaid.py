"""CHAID explains itself by significance tests."""

import math
from dataclasses import replace

import numpy as np

from workbench.induction.chaid.inspection import offered_splits, tested
from workbench.induction.chaid.method import LIKELIHOOD_RATIO, ROW_EFFECTS, VARIANCE_RATIO, ChaidMethod
from workbench.induction.significance import TIE, Outcome
from workbench.induction.tree import NO_LIMIT, Floats
from workbench.language import _
from workbench.models.edits import Split
from workbench.models.inspection.explainer import Explainer
from workbench.models.inspection.scene import Scene, Tally
from workbench.models.inspection.significance import (
    chi_square_step,
    merit,
    p_text,
    variance_step,
    worth,
    worth_figure,
)
from workbench.models.inspection.working import MOST_ROWS, Equation, Figure, Rival, Step, amount, decimal


class ChaidExplainer(Explainer):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        assert isinstance(scene.growth.method, ChaidMethod)
        self._method, self._merging = scene.growth.method, scene.growth.method.merging
        self._splits = scene.splits_of(offered_splits(self._method, scene.dataset.data, scene.hearing.search))
        self._p_title = _("Adjusted p") if self._method.adjusts else "p"

    @property
    def figures(self) -> list[Figure]:
        name = "F" if self._merging.test == VARIANCE_RATIO else "χ²"
        return [
            Figure(name, _("How much the branches differ in the target.")),
            Figure(_("df"), _("The degrees of freedom.")),
            Figure(self._p_title, _("The chance of such a difference if the field were of no use.")),
            worth_figure(),
        ]

    def split(self, field: int) -> Split | None:
        return self._splits[field]

    def rival(self, field: int) -> Rival:
        offer = self.scene.offers[field]
        if not offer["branches"]:
            if offer["choices"] > 1:
                return Rival(remark=_("Only one group is large enough"))
            return self.without_offer(field, _("Has only one bin here"))
        net = max(float(offer["net"]), 0)
        figures = float(offer["statistic"]), float(offer["freedom"]), math.exp(-net), worth(net)
        remark = _("Not significant") * (-net > self._method.log_alpha)
        return Rival(figures, merit(net), remark, {1: amount(offer["freedom"]), 2: p_text(-net)})

    def stop(self) -> str:
        weight, method = float(self.scene.described["weight"]), self._method
        limit = self.limit_reached(weight, method.min_parent, method.max_depth)
        return limit or _("All its records have the same target, so there is nothing left to gain.")

    def choice(self) -> list[str]:
        offers, winner, level = self.scene.offers, self.scene.winner, p_text(self._method.log_alpha)
        offering = np.flatnonzero(offers["branches"]).tolist()
        if not offering:
            text = _("No field divides it into groups of at least {least} records.")
            return [text.format(least=amount(self._merging.min_child))]
        if winner is None:
            best = max(offering, key=lambda field: offers["net"][field])
            text = _(
                "The most significant field, {field}, has p = {p}, above the {level} that a split needs."
            )
            return [text.format(field=self.name(best), p=p_text(-offers["net"][best]), level=level)]
        text = _("{field} is the most significant field: p = {p}, within the {level} that a split needs.")
        found = [text.format(field=self.name(winner), p=p_text(-offers["net"][winner]), level=level)]
        return found + self.tie_with(
            at for at in offering if offers["net"][at] >= offers["net"][winner] - TIE
        )

    def working(self, field: int, split: Split) -> list[Step]:
        tally, offer = self.scene.by_branch(split), self.scene.offers[field]
        counting, rows = self.counts_step(split, tally), self._rows(tally)
        if split != self._splits[field]:
            return [counting, self._test_step(rows, *tested(self._merging, rows))]
        outcome = float(offer["statistic"]), float(offer["freedom"]), float(offer["residual"])
        steps = [
            self._merging_step(field, split),
            counting,
            self._test_step(rows, outcome, -float(offer["gain"])),
        ]
        return steps + ([self._adjustment_step(field, split)] if self._method.adjusts else [])

    def _rows(self, tally: Tally) -> Floats:
        """Of the branches that have records, as the search keeps them."""
        filled = np.flatnonzero(tally.weights[:-1])
        sums, weights = tally.sums[filled], tally.weights[filled]
        if self.scene.dataset.classes:
            return np.column_stack([sums, weights])
        means = sums[:, 0] / weights
        return np.column_stack([means, np.maximum(tally.squares[filled] - weights * means**2, 0), weights])

    def _merging_step(self, field: int, split: Split) -> Step:
        scene, described, count = self.scene, self.scene.inputs[field], self._method.categories[field]
        if described.is_categorical:
            apart = Split(
                field=split.field, groups=(*((value,) for value in described.values), ()), missing=int(count)
            )
        else:
            limits = self._method.limits[field, : count - 1]
            apart = Split(field=split.field, thresholds=(*limits.tolist(), NO_LIMIT), missing=int(count))
        tally = scene.by_branch(apart)
        step = self.counts_step(apart, tally)
        routes = scene.hearing.search.routes[scene.dataset.data.fields["row"][field] :]
        numbers = [_("Branch"), *(str(routes[at] + 1) for at in np.flatnonzero(tally.weights)[:MOST_ROWS])]
        table = [[*row, number] for row, number in zip(step.table, numbers, strict=False)]
        if self._merging.is_exhaustive:
            text = _(
                "The most similar pair merges, down to two groups; the most significant grouping is kept."
            )
        else:
            text = _("The most similar pair merges for as long as its p exceeds {level}.")
        texts = [text.format(level=p_text(self._merging.log_alpha))]
        texts.append(
            _("A group of under {least} records then joins another.").format(
                least=amount(self._merging.min_child)
            )
        )
        return replace(step, title=_("Merge the categories"), text=" ".join(texts), table=table)

    def _test_step(self, rows: Floats, outcome: Outcome, log_p: float) -> Step:
        test = self._merging.test
        if test == VARIANCE_RATIO:
            return variance_step(rows, outcome, log_p)
        if test != ROW_EFFECTS:
            return chi_square_step(rows[:, :-1], outcome, log_p, test == LIKELIHOOD_RATIO)
        equations = [
            Equation("χ²", "", decimal(outcome[0])),
            Equation(_("Degrees of freedom"), f"{len(rows)} − 1" * (outcome[1] > 0), amount(outcome[1])),
            Equation("p", "", p_text(log_p)),
        ]
        text = _(
            "The target is ordinal, so the test asks whether the branches lean towards different ends of it."
        )
        return Step(_("Likelihood ratio of the row-effects model"), text, equations)

    def _adjustment_step(self, field: int, split: Split) -> Step:
        offer = self.scene.offers[field]
        if self._merging.is_exhaustive:
            text = _("p is multiplied by the number of pairs compared among {categories} categories.")
        else:
            text = _(
                "p is multiplied by the number of ways to put {categories} categories into {groups} groups."
            )
        log_ways = float(offer["information"])
        ways = amount(round(math.exp(log_ways))) if log_ways < 25 else f"10^{worth(log_ways):.1f}"
        product = f"{p_text(-offer['gain'])} × {ways}" * bool(offer["net"] > 0)
        return Step(
            _("Bonferroni adjustment"),
            text.format(categories=int(offer["choices"]), groups=split.branches),
            [Equation(_("Multiplier"), "", ways), Equation(self._p_title, product, p_text(-offer["net"]))],
        )
