"""Cross-validating many learners on the same folds, side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cache, partial
from time import monotonic

import numpy as np

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import Fold, Folds, Trial, as_estimate, fold_score
from workbench.evaluation.curves import Ranking
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.model import Learner, Model
from workbench.steps.moments import unit_of
from workbench.task import Cancelled, Task
from workbench.threads import thread_count

_POLL_SECONDS = 0.05
_MOST_BYTES_OF_FOLDS = 2**29
_MOST_GROUPS, _RESAMPLES = 200, 1000


@dataclass(frozen=True)
class Candidate:
    name: str
    learner: Learner


@dataclass(frozen=True)
class Measures:
    score: float
    """Accuracy, or root mean squared error."""
    standard_error: float
    auc: float | None
    size: float
    seconds: float
    """Both are medians over the folds."""


@dataclass(frozen=True)
class Entry:
    candidate: Candidate
    folds_done: int = 0
    began: float | None = None
    measures: Measures | None = None
    refusal: str = ""

    @property
    def is_over(self) -> bool:
        return bool(self.measures or self.refusal)


@dataclass(frozen=True)
class Standings:
    entries: tuple[Entry, ...]
    by_class: bool
    folds: int
    records: int
    baseline: float
    """The score of always guessing the commonest class, or the mean."""
    expected: float | None = None
    """What the best may be expected to score on new records, once all have finished."""

    @property
    def ranked(self) -> list[Entry]:
        """Best first, then those to come, then those that could not run."""
        return sorted(self.entries, key=lambda each: (bool(each.refusal), self._shortfall(each)))

    @property
    def contenders(self) -> list[Entry]:
        """The best, and those within one of its standard errors."""
        best = self.ranked[0]
        if not best.measures:
            return []
        limit = self._shortfall(best) + best.measures.standard_error + 1e-12 * best.measures.score
        return [each for each in self.ranked if self._shortfall(each) <= limit]

    @property
    def simplest(self) -> Entry | None:
        return min(self.contenders, key=lambda each: each.measures.size if each.measures else 0, default=None)

    def _shortfall(self, entry: Entry) -> float:
        return entry.measures.score * (-1 if self.by_class else 1) if entry.measures else np.inf


def compare(
    table: Table,
    folds: Folds,
    candidates: Sequence[Candidate],
    most_seconds: float,
    task: Task,
    show: Callable[[Standings], None],
) -> Standings:
    """`show` hears of every fold. A candidate that runs for over `most_seconds` is given up."""
    truth, guess, entries = folds.truth, folds.guess, [Entry(each) for each in candidates]
    baseline = fold_score(truth.figures(np.full_like(truth.values, guess), truth.known, guess))
    standings = Standings((), bool(truth.classes), len(folds), len(folds.records), baseline)
    stoppers = [Task() for _each in candidates]
    losses: dict[int, Floats] = {}
    unit = 1.0 if truth.classes else unit_of(truth.values)
    groups = np.unique(folds.records.row_numbers, return_inverse=True)[1] % _MOST_GROUPS
    fold: Callable[[int], Fold] = partial(folds.fold, task=task.silent())
    if table.nbytes * len(folds) < _MOST_BYTES_OF_FOLDS:
        fold = cache(fold)

    def run(place: int) -> None:
        def note(**changes: object) -> None:
            entries[place] = replace(entries[place], **changes)  # type: ignore[arg-type]

        note(began=monotonic())
        contestant = _Contestant(candidates[place].learner, folds)
        try:
            for number in range(len(folds)):
                contestant.face(fold(number), stoppers[place])
                note(folds_done=number + 1)
            measures, own = contestant.measures(), (contestant.trial.misses() / unit) ** 2
            losses[place] = np.array([np.bincount(groups, each) for each in (np.nan_to_num(own), own >= 0)])
            note(measures=measures)
        except WorkbenchError as error:
            note(refusal=str(error))
        except Cancelled:
            note(refusal=_("It took too long. Raise the time limit, or put a Sample node first."))

    pool = ThreadPoolExecutor(thread_count(), thread_name_prefix="leaderboard")
    try:
        running = {pool.submit(run, place) for place in range(len(entries))}
        while running:
            done, running = wait(running, _POLL_SECONDS)
            for future in done:
                future.result()
            if (now := tuple(entries)) != standings.entries:
                show(standings := replace(standings, entries=now))
            for entry, stopper in zip(now, stoppers, strict=True):
                if entry.began is not None and monotonic() - entry.began > most_seconds:
                    stopper.cancel()
            shares = [1 if each.is_over else each.folds_done / len(folds) for each in now]
            message = _("Compared {done} of {count} models")
            task.report(float(np.mean(shares)), message.format(done=shares.count(1), count=len(now)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for stopper in stoppers:
            stopper.cancel()
    if len(losses) < 2:
        return standings
    loss = _loss_of_the_pick(np.array([losses[place] for place in sorted(losses)]))
    # Resampling has noise of its own, but the pick's luck cannot be bad on average.
    scores = [each.measures.score for each in entries if each.measures]
    expected = min(1 - loss, max(scores)) if standings.by_class else max(loss**0.5 * unit, min(scores))
    return replace(standings, expected=expected)


def _loss_of_the_pick(tallies: Floats) -> float:
    """tallies[candidate, sum of losses or count, group of records]

    The best of many scores is partly luck. So the best is picked on a resample of the records, and judged
    on those that it left out: the bootstrap bias correction of Tsamardinos and others (2018).
    """
    sums, counts, groups = tallies[:, 0], tallies[:, 1], tallies.shape[2]
    drawn = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), _RESAMPLES)
    picked, left_out = (drawn @ sums.T).argmin(axis=1), drawn == 0
    return float(sums[picked][left_out].sum() / counts[picked][left_out].sum())


class _Contestant:
    """One learner's results, fold by fold."""

    def __init__(self, learner: Learner, folds: Folds) -> None:
        self._learner, self._truth, self.trial = learner, folds.truth, Trial(folds)
        self._sizes: list[int] = []
        self._seconds: list[float] = []
        self._aucs: list[float] = []

    def face(self, fold: Fold, task: Task) -> None:
        if not len(fold.rows):
            return
        began = monotonic()
        # A table remembers what was grown from it, which would flatter the next learner's time.
        model = self._learner.fit(replace(fold.training), task)
        self._seconds.append(monotonic() - began)
        self._sizes.append(model.size)
        prediction = model.predict(fold.held_out.frame, task, probabilities=True)
        self.trial.add(fold, model, prediction)
        if prediction.probabilities is not None:
            self._add_auc(model, prediction.probabilities, fold)

    def _add_auc(self, model: Model, probabilities: Floats, fold: Fold) -> None:
        """The mean over the classes, each against the rest."""
        classes = self._truth.coded(np.arange(len(model.target.values)), model.target.values)
        actual = self._truth.values[fold.rows]
        found = [Ranking.of(probabilities[:, at], actual == each).auc for at, each in enumerate(classes)]
        if known := [each for each in found if each is not None]:
            self._aucs.append(float(np.mean(known)))

    def measures(self) -> Measures:
        estimate = as_estimate(self.trial.part())
        return Measures(
            score=estimate.mean,
            standard_error=estimate.standard_error,
            auc=float(np.mean(self._aucs)) if self._aucs else None,
            size=float(np.median(self._sizes)),
            seconds=float(np.median(self._seconds)),
        )
