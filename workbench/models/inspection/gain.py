"""ID3, C4.5 and C5.0 explain themselves by entropy."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from workbench.data.fields import Level
from workbench.induction.gain.inspection import contest, least_side
from workbench.induction.gain.method import C45, C50, GROUPED, ID3, GainMethod
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.edits import Split
from workbench.models.inspection.explainer import Explainer
from workbench.models.inspection.scene import Cuts, Scene
from workbench.models.inspection.working import (
    MOST_ROWS,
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
from workbench.task import Task


def entropy(counts: Floats) -> Floats:
    """In bits, along the last axis."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)
    return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1) + 0.0)


def _entropy_equation(name: str, counts: Floats, result: float | None = None) -> Equation:
    shares = [fraction(count, counts.sum()) for count in counts[counts > 1e-9]]
    terms = joined([f"{share}\N{NO-BREAK SPACE}log₂\N{NO-BREAK SPACE}{share}" for share in shares], "−")
    return Equation(name, f"− {terms}", decimal(float(entropy(counts)) if result is None else result))


class GainExplainer(Explainer):
    def __init__(self, scene: Scene, pruning: Callable[[Scene, Task], list[Step]]) -> None:
        super().__init__(scene)
        assert isinstance(scene.growth.method, GainMethod)
        self._method, self._pruning = scene.growth.method, pruning
        self._weight = float(scene.described["weight"])
        self._splits = scene.offered_splits(self._method.placement)
        self._in_play, self._floor = contest(
            self._method, scene.dataset.data.fields, scene.offers, self._weight
        )
        offers = scene.offers[scene.offers["branches"] > 0]
        self._is_charged = bool((offers["net"] < offers["gain"]).any())

    @property
    def figures(self) -> list[Figure]:
        gain = Figure(_("Gain"), _("Information gain: how many bits of entropy the split removes."))
        after = Figure(_("Entropy after"), _("The branches' entropies, averaged by their sizes."))
        information = Figure(_("Split info"), _("Split information: the entropy of the branches' sizes."))
        ratio = Figure(_("Gain ratio"), _("The gain, less any charge, divided by the split information."))
        net = Figure(_("Net gain"), _("The gain less a charge for choosing among many cuts or groupings."))
        return [after, gain, *[net] * self._is_charged, information, ratio]

    @property
    def deciding(self) -> int:
        return 1 if self._method.program == ID3 else super().deciding

    def split(self, field: int) -> Split | None:
        return self._splits[field]

    def rival(self, field: int) -> Rival:
        offer = self.scene.offers[field]
        if not offer["branches"]:
            return Rival(remark=self._why_no_offer(field))
        gain, net, information = float(offer["gain"]), float(offer["net"]), self._information(field)
        after = max(self._known_entropy(field) - gain * self._weight / offer["known"], 0)
        ratio = net / information if information > 0 and net > -1e-9 else math.nan
        remark = ""
        if not self._in_play[field] or net < 1e-9:
            remark = (
                _("The charge exceeds the gain") if net < gain - 1e-9 and net <= 0 else _("Gains nothing")
            )
        elif net < self._floor:
            remark = _("Gain below the bar")
        elif net < self._method.least_gain - 1e-9:
            remark = _("Gain below the minimum")
        merit = gain if self._method.program == ID3 else ratio
        return Rival((after, gain, *[net] * self._is_charged, information, ratio), merit, remark)

    def stop(self) -> str:
        method, weight, errors = self._method, self._weight, float(self.scene.described["risk"])
        least = max(2 * method.min_weight, method.min_parent)
        if errors < 1e-6:
            return _("All its records are of one class, so there is nothing left to gain.")
        if method.program == C50 and errors <= 0.001 * weight:
            return _("At least 99.9% of its records are of one class, which C5.0 takes as pure.")
        if limit := self.limit_reached(weight, least, method.max_depth):
            return limit
        return _("A later boosting trial may have only so many leaves, and this node has had its share.")

    def choice(self) -> list[str]:
        winner, rivals = self.scene.winner, self._rivals
        if winner is None:
            return [self._why_none()]
        name, merit = self.name(winner), rivals[winner].merit
        ahead = [field for field, rival in enumerate(rivals) if rival.merit > merit + 1e-9]
        barred = sorted((field for field in ahead if rivals[field].remark), key=lambda at: -rivals[at].merit)
        if self._method.program == ID3:
            text = _("{field} has the highest information gain, {merit} bits.")
        elif ahead:
            text = _("{field} wins with a gain ratio of {merit}.")
        else:
            text = _("{field} has the highest gain ratio, {merit}.")
        found = [text.format(field=name, merit=decimal(merit))]
        if barred:
            found.append(self._why_barred(barred[0]))
        if close := [self.name(field) for field in ahead if field not in barred]:
            text = _(
                "{fields} scores a hair higher. So near a tie, C5.0 prefers fewer branches, "
                "then the greater gain, then the earlier field."
            )
            text = text if self._method.program == C50 else _("{fields} is within 0.000001, which is a tie.")
            found.append(text.format(fields=listed(close)))
        tied = [
            at for at, rival in enumerate(rivals) if abs(rival.merit - merit) <= 1e-9 and not rival.remark
        ]
        if tied[:1] == [winner]:
            found += self.tie_with(tied)
        elif winner in tied:
            text = _("{fields} scores the same, but with more branches or less gain.")
            found.append(text.format(fields=listed([self.name(field) for field in tied if field != winner])))
        gains = np.where(self._in_play, self.scene.offers["net"], -1)
        if gains[top := int(gains.argmax())] > gains[winner] + 1e-6 and rivals[top].merit < merit:
            text = _(
                "{field} gains more ({gain} against {own}), but its greater split information "
                "brings its ratio down to {merit}."
            )
            figures = {"gain": gains[top], "own": gains[winner], "merit": rivals[top].merit}
            found.append(
                text.format(field=self.name(top), **{key: decimal(at) for key, at in figures.items()})
            )
        return found

    def working(self, field: int, split: Split) -> list[Step]:
        scene, weight, tally = self.scene, self._weight, self.scene.by_branch(split)
        counts, sizes, known = tally.sums[:-1], tally.weights[:-1], float(tally.weights[:-1].sum())
        before, entropies = float(entropy(counts.sum(axis=0))), entropy(counts)
        after = float(sizes @ entropies / known)
        filled = np.flatnonzero(sizes)
        names = scene.branch_names(split)
        is_offer, offer = split == self._splits[field], scene.offers[field]
        gain = float(offer["gain"]) if is_offer else known / weight * (before - after)
        information = self._information(field) if is_offer else float(entropy(tally.weights))
        average = joined([f"{fraction(sizes[at], known)} × {decimal(entropies[at])}" for at in filled])
        drop, gaps = f"{decimal(before)} − {decimal(after)}", ""
        if tally.weights[-1]:
            drop = f"{fraction(known, weight)} × ({drop})"
            gaps = _("Only the records that have a value count, and the gain shrinks by their share.")
        steps = [
            self.counts_step(split, tally),
            Step(_("Entropy before the split"), equations=[_entropy_equation("H", counts.sum(axis=0))]),
            Step(
                _("Entropy of each branch, and their average"),
                equations=[
                    *(_entropy_equation(f"H({names[at]})", counts[at]) for at in filled[:MOST_ROWS]),
                    Equation(_("Entropy after"), average, decimal(after)),
                ],
            ),
            Step(_("Information gain"), gaps, [Equation(_("Gain"), drop, decimal(gain))]),
        ]
        net = float(offer["net"]) if is_offer else gain
        if net < gain - 1e-12:
            steps.append(self._charge_step(field))
        ratio = Equation(
            _("Gain ratio"), f"{decimal(net)} / {decimal(information)}", decimal(net / information)
        )
        steps.append(
            Step(
                _("Gain ratio"),
                _("ID3 goes by the gain alone; C4.5 would go on like this.") * (self._method.program == ID3),
                [_entropy_equation(_("Split info"), tally.weights, information), *[ratio] * (net > -1e-9)],
            )
        )
        if is_offer and self._in_play[field]:
            steps += self._floor_steps(net)
        return steps + self.cuts_steps(field)

    def cuts(self, field: int) -> Cuts | None:
        described = self.scene.inputs[field]
        is_cut = not described.is_categorical or (self._method.program == C50 and len(described.values) > 2)
        return super().cuts(field) if is_cut else None

    def curves(self, field: int) -> Curves | None:
        method, is_ordinal = self._method, self.scene.inputs[field].level is Level.ORDINAL
        if not (cuts := self.cuts(field)):
            return None
        lows, known, weight = cuts.lows.sums[:-1], cuts.lows.sums[-1], self._weight
        low, whole = cuts.lows.weights[:-1], cuts.lows.weights[-1]
        high = np.maximum(whole - low, 0)
        gains = (
            whole * entropy(known) - low * entropy(lows) - high * entropy((known - lows).clip(0))
        ) / weight
        # As in the ranking, the ratio is of the net gain, unless the cut was chosen before any charge.
        offer = self.scene.offers[field]
        charge = 0.0 if method.cuts_by_ratio or cuts.offered is None else float(offer["gain"] - offer["net"])
        information = entropy(np.column_stack([low, high, np.full_like(low, max(weight - whole, 0))]))
        ratios = (gains - charge).clip(0) / information
        least = least_side(method, 0.0 if is_ordinal else whole / len(known))
        lines = [(_("Gain"), gains), (_("Gain ratio"), ratios)][:: -1 if method.cuts_by_ratio else 1]
        return Curves(cuts.thresholds, dict(lines), 1.0 * (np.minimum(low, high) >= least), cuts.offered)

    def pruning(self, task: Task) -> list[Step]:
        return self._pruning(self.scene, task)

    @cached_property
    def _rivals(self) -> list[Rival]:
        return [self.rival(field) for field in range(len(self._splits))]

    def _information(self, field: int) -> float:
        """The grower does not work it out for a cut that is out of the running."""
        offer = self.scene.offers[field]
        parts = np.array([offer["low"], offer["known"] - offer["low"], self._weight - offer["known"]])
        return float(
            entropy(parts.clip(0)) if offer["choices"] and offer["net"] <= 0 else offer["information"]
        )

    def _known_entropy(self, field: int) -> float:
        scene, counts = self.scene, self.scene.hearing.counts
        if scene.dataset.fields["gaps"][field]:
            lacking = scene.records[scene.codes(field) == scene.dataset.fields["levels"][field]]
            counts = (counts - np.bincount(lacking["label"], lacking["weight"], len(counts))).clip(0)
        return float(entropy(counts))

    def _why_no_offer(self, field: int) -> str:
        scene = self.scene
        if not scene.dataset.usable[field]:
            is_many = len(scene.inputs[field].values) + 1 >= 0.3 * len(scene.dataset)
            is_barred = is_many and scene.inputs[field].is_categorical and self._method.nominal != GROUPED
            return _("Too many categories for so few records") if is_barred else _("Dropped by winnowing")
        if self.has_one_value(field):
            return _("Has only one value here")
        if self._method.leaves_per_weight and scene.inputs[field].is_categorical:
            return _("Its branches are too small, or too many for this trial")
        return _("No split leaves two branches large enough")

    def _why_none(self) -> str:
        offers = self.scene.offers[self.scene.offers["branches"] > 0]
        if not len(offers):
            text = _("No field can give two branches of at least {least} records each.")
            return text.format(least=amount(self._method.min_weight))
        best = float(offers["net"].max())
        if offers["gain"].max() < 1e-6:
            return _("No field gains any information: each leaves the classes as mixed as they are.")
        if not self._in_play.any() or best < 1e-6:
            return _("No field gains more than it is charged for choosing its cut or grouping.")
        if math.isinf(self._floor):
            return _(
                "Only fields with very many categories make an offer, and C4.5 does not trust them alone."
            )
        text = _("The best gain, {gain}, is below the {least} that a split needs here.")
        return text.format(gain=decimal(best), least=decimal(max(self._floor, self._method.least_gain)))

    def _why_barred(self, field: int) -> str:
        text = _(
            "{field} has a higher ratio, {merit}, but its gain of {gain} is below the bar of {bar}. "
            "The bar keeps out lopsided splits, "
            "whose ratio is high only because the split information is small."
        )
        bar = max(self._floor, self._method.least_gain, 1e-4 * (self._method.program == C50))
        merit, gain = self._rivals[field].merit, self.scene.offers["net"][field]
        return text.format(field=self.name(field), merit=decimal(merit), gain=decimal(gain), bar=decimal(bar))

    def _charge_step(self, field: int) -> Step:
        offer = self.scene.offers[field]
        gain, net, cuts = float(offer["gain"]), float(offer["net"]), int(offer["choices"])
        weight = self._weight if cuts else float(offer["known"])
        bits = (gain - net) * weight
        charge = f"(log₂ {amount(2**bits)})" if bits < 40 else decimal(bits)
        text = _("The grouping is the best of very many, so it pays for the bits needed to say which.")
        if cuts:
            text = _(
                "The cut is the best of {cuts:,} that were allowed, "
                "so it pays for the bits needed to say which."
            )
        if cuts and bits < math.log2(cuts) - 1e-6:
            text += " " + _(
                "It lies in a wide gap, so C5.0 counts how often that gap fits into the range instead."
            )
        equation = Equation(_("Net gain"), f"{decimal(gain)} − {charge} / {amount(weight)}", decimal(net))
        return Step(_("Charge for the choice"), text.format(cuts=cuts), [equation])

    def _floor_steps(self, net: float) -> list[Step]:
        method, fields = self._method, self.scene.inputs
        is_many = np.array(
            [each.is_categorical and len(each.values) >= method.many_levels for each in fields]
        )
        gains = self.scene.offers["net"][self._in_play & ~is_many]
        if method.program == ID3 or not len(gains):
            return []
        average = Equation(
            _("Average gain"), f"({joined(list(map(decimal, gains)))}) / {len(gains)}", decimal(gains.mean())
        )
        if method.program == C45:
            bar = f"{average.result} − 0.001"
        else:
            naming = f"0.9 × log₂ {len(gains)} / {amount(self._weight)}"
            shares = (method.average_share, average.result), (method.description_share, naming)
            terms = [term if share == 1 else f"{share:.3g} × {term}" for share, term in shares if share]
            bar = f"0.999 × ({joined(terms)})"
        text = _("{gain} clears the bar, so this field competes on its ratio.")
        text = text if net >= self._floor else _("{gain} is below the bar, so this field cannot win.")
        if method.description_share:
            text += " " + _("On large tables C5.0 sets the bar by the cost of naming one of the fields.")
        equations = [*[average] * (method.average_share > 0), Equation(_("Bar"), bar, decimal(self._floor))]
        return [Step(_("The bar for the gain"), text.format(gain=decimal(net)), equations)]
