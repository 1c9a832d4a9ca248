"""The records' weights from one boosting trial of C5.0 to the next."""

import numpy as np

from workbench.induction.dataset import Dataset
from workbench.induction.kernel import kernel
from workbench.induction.memory import copied, filling
from workbench.induction.tree import Flags, Floats, Ints

_LEAST_WEIGHT = 0.001
_MOST_RECORDS_ALL_IN_USE = 4001


class Boosting:
    def __init__(self, dataset: Dataset, weights: Floats, least_factor: float, trials: int) -> None:
        self.weights = copied(weights)
        self._actual, self._trials, self._never_wrong = dataset.labels, trials, least_factor
        self._votes = filling(float, len(dataset), dataset.classes)
        self._votes[:] = 0
        self._wrong, self._wrong_weight = np.zeros(len(dataset), bool), 0.0

    def judge(self, labels: Ints, confidence: Floats, done: int) -> tuple[float, float]:
        """Count the last of `done` trials. Returns the weight of its errors, in all and per record."""
        hopeless_lead = float(self._trials - done) if done > self._trials / 2 else np.inf
        _vote(labels, confidence, self._actual, hopeless_lead, self._votes, self.weights, self._wrong)
        self._wrong_weight = float(self.weights[self._wrong].sum())
        return self._wrong_weight, self._wrong_weight / (int(np.count_nonzero(self.weights)) or 1)

    def reweigh(self) -> None:
        """Move weight from the records that the judged trial got right to the others."""
        wrong_weight = self._wrong_weight
        right_weight = float(self.weights.sum()) - wrong_weight
        moved = (right_weight - wrong_weight) / 4
        scale = np.count_nonzero(self.weights) / (right_weight + wrong_weight)
        shrink = scale * (right_weight - moved) / right_weight
        _reweigh(self.weights, self._wrong, moved / np.count_nonzero(self._wrong), scale, shrink)
        self._never_wrong *= shrink

    def for_growing(self) -> Floats:
        """On large tables, records that were never wrong are in time left out."""
        if len(self.weights) <= _MOST_RECORDS_ALL_IN_USE or self._never_wrong > 0.2:
            return self.weights
        growing = copied(self.weights)
        growing *= self.weights > self._never_wrong + _LEAST_WEIGHT
        return growing


@kernel
def _vote(
    labels: Ints,
    confidence: Floats,
    actual: Ints,
    hopeless_lead: float,
    votes: Floats,
    weights: Floats,
    wrong: Flags,
) -> None:
    """A record is dropped once a wrong class leads by more than the remaining trials can make up."""
    for row in range(len(labels)):
        votes[row, labels[row]] += confidence[row]
        most = 0.0
        for label in range(votes.shape[1]):
            most = max(most, votes[row, label])
        if most - votes[row, actual[row]] > hopeless_lead:
            weights[row] = 0.0
        wrong[row] = (labels[row] != actual[row]) & (weights[row] > 0)


@kernel
def _reweigh(weights: Floats, wrong: Flags, added: float, scale: float, shrink: float) -> None:
    for row in range(len(weights)):
        changed = scale * (weights[row] + added) if wrong[row] else max(_LEAST_WEIGHT, weights[row] * shrink)
        weights[row] = changed if weights[row] else 0.0
