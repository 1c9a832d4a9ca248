"""C&RT explains itself by impurity."""

import numpy as np

from workbench.induction.cart.inspection import score_cuts
from workbench.induction.cart.method import GINI, TWOING, CartMethod
from workbench.induction.splits import BELOW_MIDPOINT
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.edits import Split
from workbench.models.inspection.explainer import Explainer
from workbench.models.inspection.scene import Scene, Tally
from workbench.models.inspection.working import (
    Curves,
    Equation,
    Figure,
    Rival,
    Step,
    amount,
    decimal,
    fraction,
    joined,
    listed,
)


def _gini(masses: Floats) -> float:
    return 1 - float(((masses / masses.sum()) ** 2).sum())


def _gini_equation(name: str, masses: Floats) -> Equation:
    terms = [f"({fraction(mass, masses.sum())})²" for mass in masses[masses > 0]]
    return Equation(name, f"1 − {joined(terms, '−')}", decimal(_gini(masses)))


class CartExplainer(Explainer):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        assert isinstance(scene.growth.method, CartMethod)
        self._method, classes = scene.growth.method, scene.dataset.classes
        self._measure = self._method.measure if classes > 2 else GINI
        self._splits = scene.offered_splits(BELOW_MIDPOINT)
        self._mass = float(
            scene.hearing.counts @ self._method.masses if classes else scene.described["weight"]
        )
        self._title = (
            _("Variance drop") if not classes else _("Gini drop") if self._measure == GINI else _("Twoing")
        )

    @property
    def figures(self) -> list[Figure]:
        return [
            Figure(_("Improvement"), _("The drop times the node's records, as rpart reports it.")),
            Figure(
                self._title, _("How much purer the two sides are than the node, for each record of the node.")
            ),
        ]

    def split(self, field: int) -> Split | None:
        return self._splits[field]

    def rival(self, field: int) -> Rival:
        if not self._splits[field]:
            return self.without_offer(field, _("No split of allowed size improves it"))
        score = float(self.scene.offers["gain"][field])
        remark = _("Below the minimum change") * (score < self._method.least_score)
        return Rival((score, score / self._mass), score / self._mass, remark)

    def stop(self) -> str:
        return why_stopped(self, self._method)

    def choice(self) -> list[str]:
        winner, offers = self.scene.winner, self.scene.offers
        scores = np.where(offers["branches"] > 0, offers["gain"], 0)
        if winner is None and scores.any():
            text = _("The best improvement, {score}, is below the {least} that the minimum change asks for.")
            return [text.format(score=decimal(scores.max()), least=decimal(self._method.least_score))]
        if winner is None:
            text = _("No split that leaves {least} records on each side makes it any purer.")
            return [text.format(least=amount(self._method.min_child))]
        if not self.scene.dataset.classes:
            text = _("{field} lowers the variance most, by {merit}.")
        elif self._measure == GINI:
            text = _("{field} lowers the Gini impurity most, by {merit}.")
        else:
            text = _("{field} has the highest twoing value, {merit}.")
        tied = np.flatnonzero(scores > scores[winner] * (1 - 1e-9))
        return [
            text.format(field=self.name(winner), merit=decimal(scores[winner] / self._mass)),
            *self.tie_with(tied),
        ]

    def working(self, field: int, split: Split) -> list[Step]:
        tally, names = self.scene.by_branch(split), self.scene.branch_names(split)
        rows = self._rows(tally)[:2]
        known, scores = rows.sum(axis=0), np.zeros(1)
        score_cuts(self._measure, rows[:1], known, scores)
        score = float(self.scene.offers["gain"][field] if split == self._splits[field] else scores[0])
        if not self.scene.dataset.classes:
            steps, drop = self._variance_steps(tally, names)
        elif self._measure == GINI:
            steps, drop = self._gini_steps(rows[:, :-2], names)
        else:
            steps, drop = [], self._twoing(rows[:, :-2])
        remarks = []
        if tally.weights[-1]:
            drop = f"{fraction(known[-2], self._mass)} × ({drop})"
            remarks.append(
                _("Only the records that have a value count, and the drop shrinks by their share.")
            )
        if (self._method.masses != 1).any():
            remarks.append(
                _("Priors and costs make each class count differently: {factors}.").format(
                    factors=self._factors()
                )
            )
        equations = [
            Equation(self._title, drop, decimal(score / self._mass)),
            Equation(
                _("Improvement"), f"{amount(self._mass)} × {decimal(score / self._mass)}", decimal(score)
            ),
        ]
        return [
            self.counts_step(split, tally),
            *steps,
            Step(self._title, " ".join(remarks), equations),
            *(surrogate_steps(self.scene) if split == self.scene.actual else ()),
            *self.cuts_steps(field),
        ]

    def curves(self, field: int) -> Curves | None:
        if not (cuts := self.cuts(field)):
            return None
        rows, scores = self._rows(cuts.lows), np.zeros(len(cuts.thresholds))
        score_cuts(self._measure, rows[:-1], rows[-1], scores)
        allowed = np.minimum(rows[:-1, -1], rows[-1, -1] - rows[:-1, -1]) >= self._method.min_child
        return Curves(cuts.thresholds, {self._title: scores / self._mass}, 1.0 * allowed, cuts.offered)

    def _rows(self, tally: Tally) -> Floats:
        """As the search keeps them."""
        sums = tally.sums * self._method.masses
        masses = sums.sum(axis=1) if self.scene.dataset.classes else tally.weights
        return np.ascontiguousarray(np.column_stack([sums, masses, tally.records]))

    def _factors(self) -> str:
        pairs = zip(self.scene.class_names(), self._method.masses, strict=True)
        return listed([f"{name} × {mass:.4g}" for name, mass in pairs])

    def _gini_steps(self, sides: Floats, names: list[str]) -> tuple[list[Step], str]:
        before = _gini_equation(_("Gini"), sides.sum(axis=0))
        each = [_gini_equation(f"{_('Gini')}({name})", side) for name, side in zip(names, sides, strict=True)]
        steps = [
            Step(_("Gini impurity before the split"), equations=[before]),
            Step(_("Each side"), equations=each),
        ]
        return steps, _drop(before, each, sides.sum(axis=1))

    def _variance_steps(self, tally: Tally, names: list[str]) -> tuple[list[Step], str]:
        def variance(name: str, rows: slice) -> Equation:
            weight, total = tally.weights[rows].sum(), tally.sums[rows].sum()
            squares = max(tally.squares[rows].sum() - total**2 / weight, 0)
            mean = decimal(self.scene.described["mean"] + total / weight)
            mean = f"({mean})" if mean.startswith("−") else mean
            written = f"Σ (y − {mean})² / {amount(weight)} = {decimal(squares)} / {amount(weight)}"
            return Equation(name, written, decimal(squares / weight))

        before = variance(_("Variance"), slice(0, 2))
        each = [variance(f"{_('Variance')}({name})", slice(at, at + 1)) for at, name in enumerate(names)]
        steps = [
            Step(_("Variance before the split"), equations=[before]),
            Step(_("Each side"), equations=each),
        ]
        return steps, _drop(before, each, tally.weights[:2])

    def _twoing(self, sides: Floats) -> str:
        sizes = sides.sum(axis=1)
        shares = " × ".join(fraction(size, sizes.sum()) for size in sizes)
        if self._measure == TWOING:
            gaps = [f"|{fraction(a, sizes[0])} − {fraction(b, sizes[1])}|" for a, b in sides.T if a or b]
            return f"{shares} × ({joined(gaps)})² / 2"
        running = np.cumsum(sides, axis=1)
        first, second = running[:, np.abs(running[0] / sizes[0] - running[1] / sizes[1]).argmax()]
        return f"2 × {shares} × ({fraction(first, sizes[0])} − {fraction(second, sizes[1])})²"


def why_stopped(explainer: Explainer, method: CartMethod) -> str:
    risk = float(explainer.scene.described["risk"])
    if risk <= 0:
        return _("It predicts all its records without error, so there is nothing left to gain.")
    if limit := explainer.limit_reached(len(explainer.scene.records), method.min_parent, method.max_depth):
        return limit
    text = _("Its whole error, {risk}, is no more than the {least} that cp asks a split to remove.")
    return text.format(risk=decimal(risk), least=decimal(method.least_risk))


def surrogate_steps(scene: Scene) -> list[Step]:
    tree = scene.tree
    rows = [
        [scene.spell(scene.model.branch_condition(tree, test, 0)), decimal(tree.tests["agreement"][test])]
        for test in tree.surrogates(scene.node)
    ]
    text = _("A record that lacks the field takes the first branch by the best of these that it has.")
    return [Step(_("Surrogates"), text, table=[["", _("Adjusted agreement")], *rows])] if rows else []


def _drop(before: Equation, sides: list[Equation], sizes: Floats) -> str:
    terms = [
        f"{fraction(size, sizes.sum())} × {side.result}" for side, size in zip(sides, sizes, strict=True)
    ]
    return joined([before.result, *terms], "−")
