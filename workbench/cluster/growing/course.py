"""The training records of a large table: shards on the workers, and on the driver only their outline."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.cluster import session
from workbench.cluster.dealing import dealer
from workbench.cluster.growing.counting import Moments
from workbench.cluster.growing.shards import Encoder, Selector, Shard
from workbench.cluster.table import LargeTable
from workbench.cluster.work import Cluster, Sources
from workbench.data.fields import Field, Level, Role
from workbench.induction.dataset import CONTINUOUS, FIELD, NOMINAL, ORDERED, Dataset
from workbench.induction.tree import Flags, Floats, Longs
from workbench.models.cart import no_inputs_notes
from workbench.models.training import Training, check_outcomes, infinite, no_target_note, usable_fields
from workbench.models.tree_learner import Lesson, TreeLearner
from workbench.task import Task

T = TypeVar("T")

BLOCKS = 128


@dataclass(frozen=True, eq=False)
class Outline(Dataset):
    """A record for each class that occurs, standing for all of them."""

    rows: int = 0

    def __len__(self) -> int:
        return self.rows


@dataclass(frozen=True, eq=False)
class Survey:
    without_target: int
    without_inputs: int
    by_fold: Longs
    by_class: Longs
    moments: Moments
    lows: Floats
    highs: Floats
    """The extremes of each block."""
    has_gaps: Flags
    is_infinite: Flags
    """By field, and then for the target."""
    is_double: Flags
    """By field: whether a value is no float32,"""
    merges_in_single: Flags
    """and whether two values in one partition are the same float32."""

    @classmethod
    def of(cls, folds: int, classes: int, sorts: bool, shard: Shard) -> "Survey":
        is_double, merges = np.zeros((2, len(shard.values)), bool)
        for field, values in enumerate(shard.values if sorts else ()):
            known = values[~np.isnan(values)]
            if (in_single(known) != known).any():
                single = in_single(np.unique(known))
                is_double[field], merges[field] = (
                    True,
                    (single[1:] == single[:-1]).any() or np.isinf(single).any(),
                )
        is_infinite = np.array([np.isinf(values).any() for values in (*shard.values, shard.outcomes)])
        return cls(
            shard.without_target,
            shard.without_inputs,
            np.bincount(shard.folds, minlength=folds),
            np.bincount(shard.outcomes, minlength=classes) if classes else np.array([len(shard.folds)]),
            Moments(len(shard.folds))
            if classes or is_infinite[-1]
            else Moments.of(np.asarray(shard.outcomes, float)),
            shard.extremes[:, 0],
            shard.extremes[:, 1],
            np.array([np.isnan(values).any() for values in shard.values]),
            is_infinite,
            is_double,
            merges,
        )

    @classmethod
    def merged(cls, parts: Sequence["Survey"]) -> "Survey":
        return cls(
            sum(each.without_target for each in parts),
            sum(each.without_inputs for each in parts),
            np.sum([each.by_fold for each in parts], axis=0),
            np.sum([each.by_class for each in parts], axis=0),
            Moments.merged([each.moments for each in parts]),
            np.min([each.lows for each in parts], axis=0),
            np.max([each.highs for each in parts], axis=0),
            np.any([each.has_gaps for each in parts], axis=0),
            np.any([each.is_infinite for each in parts], axis=0),
            np.any([each.is_double for each in parts], axis=0),
            np.any([each.merges_in_single for each in parts], axis=0),
        )


@dataclass(frozen=True, eq=False)
class Course(Lesson):
    """A lesson whose weights count the records that each one in the outline stands for."""

    cluster: Cluster
    shards: Sources
    survey: Survey
    starts: Longs
    """As in a shard."""

    def count(self, weights: Floats) -> int:
        return int(weights.sum())

    def remember(self, key: Hashable, grow: Callable[[], T]) -> T:
        """What was grown on the cluster."""
        grown: T = self._grown[None]
        return grown

    def keep(self, grown: Any) -> None:
        self._grown[None] = grown

    @property
    def records(self) -> int:
        return self.count(self.training.weights)


def course_of(
    table: LargeTable, learner: TreeLearner, dealing: tuple[Sequence[float], int] | None, task: Task
) -> Course:
    """`dealing` is the shares of the folds, and their seed."""
    target, inputs = usable_fields(table, learner)
    selector, cluster = Selector(target, tuple(table.schema.with_role(Role.PARTITION))), session.current(task)
    is_cart = learner.scoring == "node"
    folds = dealing and dealer(table, *dealing, target.name, task.part(0, 0.4), (selector, selector.reads))
    edges = [_edges(table, field) for field in inputs]
    names = list(dict.fromkeys([*selector.reads, *(field.name for field in inputs)]))
    encoder = Encoder(selector, inputs, edges, folds, is_cart)
    shards = table.kept(names, encoder, task)
    classes = len(target.values) if target.is_categorical else 0
    work = partial(Survey.of, len(dealing[0]) if dealing else 1, classes, not is_cart)
    survey = cluster.summed(work, Survey.merged, shards, task.part(0.4, 1))
    for index in np.flatnonzero(survey.is_infinite):
        raise infinite([*inputs, target][index])
    notes, present = _notes(survey), np.flatnonzero(survey.by_class).astype(np.int32)
    check_outcomes(present, target, notes)
    fields = np.zeros(len(inputs), FIELD)
    fields["kind"] = [
        ORDERED if field.level is Level.ORDINAL else NOMINAL if field.is_categorical else CONTINUOUS
        for field in inputs
    ]
    fields["levels"] = [len(field.values) * field.is_categorical for field in inputs]
    fields["gaps"], fields["single"] = survey.has_gaps, ~survey.merges_in_single
    weights = survey.by_class[present].astype(float)
    codes, targets = np.full((len(inputs), len(present)), -1, np.int32), np.zeros(0 if classes else 1)
    outline = Outline(
        fields, codes, np.empty(0), present, targets, classes, np.ones(len(inputs), bool), int(weights.sum())
    )
    training = Training(table, target, inputs, slice(None), present, weights, tuple(notes))
    return Course(training, outline, {}, {}, cluster, shards, survey, encoder.starts)


def in_single(values: Floats) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def _edges(table: LargeTable, field: Field) -> Floats:
    """Any edges give the same tree; those that divide the records evenly give it in the fewest passes."""
    if field.is_categorical:
        return np.arange(len(field.values) - 1.0)
    sample = table.digests[field.name].sample if field.name in table.digests else np.empty(0)
    if not len(sample):
        sample = np.linspace(field.low or 0, field.high or 1, BLOCKS)
    return np.unique(sample[np.arange(1, BLOCKS) * len(sample) // BLOCKS])


def _notes(survey: Survey) -> list[str]:
    notes = [no_target_note(survey.without_target)] if survey.without_target else []
    return [*notes, *no_inputs_notes(survey.without_inputs)]
