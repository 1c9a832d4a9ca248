"""The constants that make the grower behave as C&RT."""

from typing import NamedTuple

import numpy as np

from workbench.induction.dataset import Dataset
from workbench.induction.tree import Floats

GINI, TWOING, ORDERED_TWOING = 0, 1, 2


class CartMethod(NamedTuple):
    measure: int
    targets: Floats
    """Empty for classes."""
    masses: Floats
    """By class, what a unit of weight counts for in the impurity; priors and costs enter here."""
    losses: Floats
    """losses[actual, predicted], for a unit of weight."""
    has_costs: bool
    """Without costs, a node can only predict a class that it holds."""
    min_parent: int
    min_child: int
    max_depth: int
    least_risk: float
    """A node of no more risk is not split: it would be pruned in any case."""
    least_score: float
    surrogates: int
    spares_surrogates: bool
    """Seek them only where the training table can need them: enough for a fold's tree."""
    has_unit_masses: bool
    plain: Floats = np.empty(0)
    least_branch: float = 0.0
    offers_all: bool = False
    """Whether fields that cannot win make their offers too."""

    @property
    def tests_per_node(self) -> int:
        return 1 + self.surrogates

    @property
    def offers_apart(self) -> bool:
        return True

    @property
    def pairs_levels(self) -> bool:
        return False


def class_factors(dataset: Dataset, weights: Floats, priors: Floats | None) -> Floats:
    """What a unit of each class's weight counts for, if the classes are to have these priors."""
    if priors is None:
        return np.ones(dataset.classes)
    totals = np.bincount(dataset.labels, weights, dataset.classes)
    priors = priors * (totals > 0)
    return np.asarray(priors / priors.sum() * totals.sum() / np.where(totals > 0, totals, 1))


def class_masses(dataset: Dataset, weights: Floats, factors: Floats, costs: Floats) -> Floats:
    """Costs act on the impurity by raising the priors of the classes that are dear to miss."""
    dearness = costs.sum(axis=1)
    if (dearness == dearness[0]).all():
        return factors
    totals = np.bincount(dataset.labels, weights, dataset.classes)
    masses = factors * dearness
    return np.asarray(masses * totals.sum() / (masses @ totals or 1))
