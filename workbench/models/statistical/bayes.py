"""Bayesian network classifiers, from counts: naive, or augmented with a tree over the inputs (TAN)."""

from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pydantic

from workbench.induction.tree import Floats
from workbench.language import N_, _, ngettext
from workbench.models.statistical.arrays import Array, require, softmax
from workbench.models.statistical.base import EncodedLearner, EncodedModel, Examples
from workbench.models.statistical.encoding import Coded, Encoding, weighted_products
from workbench.models.training import Training
from workbench.settings import Frozen, Shown
from workbench.task import Task

_MOST_LINKED_STATES = 5000
_MOST_TABLE_CELLS = 20_000
"""Two fields are not linked if their table would be larger: counts could not fill it."""


class Variable(Frozen):
    """An input in the network. The target is a parent of every one."""

    slot: int
    """Its place among the encoding's fields with states."""
    parent: int | None
    """The slot of its other parent."""
    table: Array
    """probability[class, parent's state, own state]"""


class Bayes(EncodedLearner):
    key: ClassVar = "bayes"
    title: ClassVar = N_("Bayes Net")
    description: ClassVar = N_("Builds a Bayesian network, tree-augmented or naive, that predicts a class.")
    prefix: ClassVar = "B"
    style: ClassVar = "bins"

    structure: Annotated[
        Literal["tan", "naive"],
        Shown(choices=(("tan", N_("Tree-augmented (TAN)")), ("naive", N_("Naive Bayes")))),
    ] = pydantic.Field(
        "tan",
        title=N_("Structure type"),
        description=N_("Every input depends on the target. In TAN it may also depend on one other input."),
    )
    bins: int = pydantic.Field(
        5,
        ge=2,
        le=100,
        title=N_("Bins for a number"),
        description=N_("A continuous input is cut into this many ranges, of about equal count."),
    )
    smoothing: float = pydantic.Field(
        0.5,
        ge=0,
        le=1e6,
        title=N_("Smoothing"),
        description=N_("Added to every count, so that nothing is impossible. 1 is Laplace's correction."),
    )

    @classmethod
    def model_type(cls) -> type["BayesModel"]:
        return BayesModel

    @property
    def bin_count(self) -> int:
        return self.bins

    def check_size(self, training: Training, encoding: Encoding, classes: int) -> None:
        if self.structure == "tan" and encoding.width > _MOST_LINKED_STATES:
            raise self.too_wide(
                training, encoding, _("Choose the naive structure, or leave some inputs out.")
            )

    def estimate(self, examples: Examples, task: Task) -> dict[str, Any]:
        classes, states, weights = len(examples.classes), examples.coded.states, examples.training.weights
        sizes = _sizes(examples.encoding)
        links: list[tuple[int, int | None]] = [(slot, None) for slot in range(len(sizes))]
        if self.structure == "tan":
            information = _information(examples, task.part(0, 0.8))
            information[classes * np.outer(sizes, sizes) > _MOST_TABLE_CELLS] = -np.inf
            links = _strongest_tree(information)
        variables = []
        for done, (slot, parent) in enumerate(links):
            task.report(0.8 + 0.2 * done / len(links))
            shape = (classes, 1 if parent is None else sizes[parent], sizes[slot])
            cells = examples.outcomes if parent is None else examples.outcomes * shape[1] + states[:, parent]
            counts = np.bincount(cells * shape[2] + states[:, slot], weights, np.prod(shape)).reshape(shape)
            variables.append(Variable(slot=slot, parent=parent, table=self._shares(counts)))
        return {"priors": self._shares(np.bincount(examples.outcomes, weights)), "variables": variables}

    def _shares(self, counts: Any) -> Floats:
        smoothed = counts + self.smoothing
        smoothed += smoothed.sum(axis=-1, keepdims=True) == 0
        return np.asarray(smoothed / smoothed.sum(axis=-1, keepdims=True))


class BayesModel(EncodedModel):
    learner: Bayes
    priors: Array
    variables: tuple[Variable, ...]
    """Each after its parent."""

    def check(self) -> None:
        sizes, earlier = _sizes(self.encoding), dict[int | None, int]({None: 1})
        require(sorted(each.slot for each in self.variables) == list(range(len(sizes))))
        require(self.classes and self.priors.shape == (len(self.classes),))
        for each in self.variables:
            require(each.table.shape == (len(self.classes), earlier.get(each.parent), sizes[each.slot]))
            earlier[each.slot] = sizes[each.slot]
        for table in (self.priors, *(each.table for each in self.variables)):
            require(
                (table >= 0).all() and np.allclose(table.sum(axis=-1), 1),
                N_("a table holds no probabilities"),
            )

    @property
    def size(self) -> int:
        """The probabilities that are free to vary."""
        tables = (self.priors, *(each.table for each in self.variables))
        return sum(table.size - table.size // table.shape[-1] for table in tables)

    @property
    def cost(self) -> int:
        return len(self.variables) * (len(self.classes) + 8)

    @cached_property
    def _logs(self) -> list[Floats]:
        """Of each variable's table, as [parent's and own state, class]."""
        return [_log(each.table).reshape(len(self.classes), -1).T.copy() for each in self.variables]

    def outputs(self, coded: Coded) -> Floats:
        states, scores = coded.states, np.tile(_log(self.priors), (len(coded), 1))
        for each, logs in zip(self.variables, self._logs, strict=True):
            cells = states[:, each.slot]
            if each.parent is not None:
                cells = cells + states[:, each.parent] * each.table.shape[2]
            scores += logs.take(cells, axis=0, mode="clip")
        if (is_partial := (states < 0).any(axis=1)).any():
            scores[is_partial] = self._summed_out(states[is_partial])
        return softmax(scores)

    def _summed_out(self, states: Any) -> Floats:
        """The log probability of each class with what is known, summing over the values that are not."""
        below: dict[int | None, Any] = {None: _log(self.priors)[:, None, None]}
        for each in reversed(self.variables):
            own, size = states[:, each.slot, None], each.table.shape[2]
            logs = below.pop(each.slot, 0) + np.where((own < 0) | (own == np.arange(size)), 0, -np.inf)[None]
            peak = logs.max(axis=2, keepdims=True)
            upward = _log(np.exp(logs - peak) @ each.table.transpose(0, 2, 1)) + peak
            below[each.parent] = below.get(each.parent, 0) + upward
        return np.asarray(below[None][:, :, 0].T)

    def summary(self) -> str:
        count = len(self.variables)
        if self.learner.structure == "naive":
            text = ngettext("Naive Bayes, {count:,} input", "Naive Bayes, {count:,} inputs", count)
        else:
            text = ngettext("Bayes net, {count:,} input", "Bayes net, {count:,} inputs", count)
        return text.format(count=count)


def _sizes(encoding: Encoding) -> list[int]:
    return [len(encoding.codings[field].states) for field in encoding.stated]


def _log(values: Floats) -> Floats:
    return np.asarray(np.log(values.clip(1e-300)))


def _information(examples: Examples, task: Task) -> Floats:
    """The mutual information of each two inputs, given the class."""
    encoding, weights, classes = examples.encoding, examples.relative_weights, len(examples.classes)
    starts = np.cumsum([0, *_sizes(encoding)[:-1]])
    found = np.zeros((len(starts), len(starts)))
    for own in range(classes):
        members = np.flatnonzero(examples.outcomes == own)
        counts = np.zeros((encoding.width, encoding.width))
        for rows in encoding.blocks(len(members), task.part(own / classes, (own + 1) / classes)):
            matrix = encoding.matrix(examples.coded[members[rows]], True)
            counts += weighted_products(matrix, weights[members[rows]])
        counts *= _log(counts)
        joint = np.add.reduceat(np.add.reduceat(counts, starts, axis=1), starts)
        total = weights[members].sum()
        found += joint - joint.diagonal() - joint.diagonal()[:, None] + total * np.log(total)
    # Rounding keeps equal pairs equal, so that the earlier field wins on every machine.
    return np.round(found / len(examples), 11)


def _strongest_tree(strengths: Floats) -> list[tuple[int, int | None]]:
    """Prim's spanning tree from the first field: each field with its parent, if it can have one."""
    waiting = np.arange(len(strengths))
    best, parents = np.full(len(waiting), -np.inf), np.zeros(len(waiting), int)
    links: list[tuple[int, int | None]] = []
    while len(waiting):
        slot = int(waiting[best[waiting].argmax()])
        links.append((slot, int(parents[slot]) if best[slot] > -np.inf else None))
        waiting = waiting[waiting != slot]
        closer = waiting[strengths[slot, waiting] > best[waiting]]
        best[closer], parents[closer] = strengths[slot, closer], slot
    return links
