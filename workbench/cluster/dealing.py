"""The parts and folds that `deal` would give, found without bringing the records together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from workbench.cluster import session
from workbench.cluster.digest import Digest
from workbench.cluster.table import LargeTable
from workbench.cluster.work import Sources
from workbench.data import partition
from workbench.induction.tree import Flags, Floats, Longs
from workbench.libraries import pd
from workbench.task import Task

Keys = NDArray[np.uint64]
Keyed = Callable[["pd.Series"], tuple[Longs, Keys]]
"""The stratum and the key of some of a partition's records."""

_PROBES, MOST_FETCHED = 256, 4096
_SIGN = np.uint64(1 << 63)


@dataclass(frozen=True, eq=False)
class Dealer:
    name: str | None
    seed: int
    classes: pd.Series | None = None
    """The stratum of each value."""
    bands: Floats | None = None
    limits: tuple[Keys, ...] = ()
    """By stratum: the first lot of each part after the first."""

    def parts(self, frame: pd.DataFrame) -> NDArray[np.int16]:
        strata, lots = self.keyed(_column(self.name, None, frame))
        parts = np.zeros(len(frame), np.int16)
        for stratum in np.flatnonzero(np.bincount(strata)):
            if stratum < len(self.limits):
                rows = np.flatnonzero(strata == stratum)
                parts[rows] = np.searchsorted(self.limits[stratum], lots[rows], side="right")
        return parts

    def keyed(self, column: pd.Series) -> tuple[Longs, Keys]:
        strata = np.zeros(len(column), np.int64)
        if self.bands is not None:
            values = column.to_numpy(np.float64, na_value=np.nan)
            strata = np.searchsorted(self.bands, values, side="right") * ~np.isnan(values)
        elif self.classes is not None:
            codes, found = pd.factorize(column)
            strata = (
                np.append(self.classes.reindex(list(found), fill_value=0), 0).astype(np.int64).take(codes)
            )
        return strata, partition.lots(column.index.to_numpy(), self.seed)


def dealer(
    table: LargeTable,
    shares: Sequence[float],
    seed: int,
    stratify_by: str | None,
    task: Task,
    among: tuple[Callable[[pd.DataFrame], Flags], Sequence[str]] | None = None,
) -> Dealer:
    """`among` picks the records to deal, from the fields that it names."""
    chosen, reads = among or (None, ())
    names = list(dict.fromkeys([*reads, *filter(None, [stratify_by])]))
    cluster, found = session.current(task), Dealer(stratify_by, seed)
    columns = table.kept(names, partial(_column, stratify_by, chosen), task)
    if stratify_by is not None:
        digest = cluster.summed(Digest.of, Digest.merged, columns, task.part(0, 0.4))
        values, known = digest.values, digest.rows - digest.missing
        if pd.api.types.is_numeric_dtype(values.dtype) and len(values) > partition.MOST_NUMBERS_AS_CLASSES:
            ranks = [(0, rank) for rank in partition.band_starts(known).tolist()]
            keys = _ranked(_numbers_as_keys, ranks, [known], columns, task.part(0.4, 0.6))
            found = replace(found, bands=np.where(keys & _SIGN, keys ^ _SIGN, ~keys).view(np.float64))
        else:
            found = replace(found, classes=pd.Series(partition.strata_of(values), list(values)))
    sizes = cluster.summed(partial(_sizes, found.keyed), np.add.reduce, columns, task.part(0.6, 0.7))
    starts = list(partition.part_starts(np.trim_zeros(sizes, "b").tolist(), shares))
    ranks = [(stratum, rank) for stratum, each in enumerate(starts) for rank in each.tolist()]
    keys = _ranked(found.keyed, ranks, sizes.tolist(), columns, task.part(0.7, 1))
    return replace(found, limits=tuple(np.split(keys, np.cumsum([len(each) for each in starts])[:-1])))


def _column(
    name: str | None, chosen: Callable[[pd.DataFrame], Flags] | None, frame: pd.DataFrame
) -> pd.Series:
    column = pd.Series(np.int8(0), frame.index) if name is None else frame[name]
    return column if chosen is None else column[chosen(frame)]


def _sizes(keyed: Keyed, column: pd.Series) -> Longs:
    return np.bincount(keyed(column)[0], minlength=256)


def _numbers_as_keys(column: pd.Series) -> tuple[Longs, Keys]:
    bits = (column.dropna().to_numpy(np.float64) + 0.0).view(np.uint64)
    return np.zeros(len(bits), np.int64), np.where(bits & _SIGN, ~bits, bits | _SIGN)


@dataclass(frozen=True)
class _Hunt:
    """The key sought is the one of this rank among the `count` keys from `low` to `high`."""

    stratum: int
    rank: int
    count: int
    low: int = 0
    high: int = 2**64 - 1

    @property
    def probes(self) -> list[int]:
        """The last key of each stretch."""
        return [self.low + (self.high - self.low) * step // _PROBES for step in range(1, _PROBES + 1)]

    def narrowed(self, is_fetched: bool, found: Keys) -> _Hunt:
        if is_fetched:
            key = int(np.sort(found)[self.rank])
            return replace(self, low=key, high=key)
        at, probes = int(np.searchsorted(found, self.rank, side="right")), self.probes
        before = int(found[at - 1]) if at else 0
        low = probes[at - 1] + 1 if at else self.low
        return _Hunt(self.stratum, self.rank - before, int(found[at]) - before, low, probes[at])


def _ranked(
    keyed: Keyed, ranks: Sequence[tuple[int, int]], sizes: Sequence[int], columns: Sources, task: Task
) -> Keys:
    """The key of each rank in a stratum. Passes narrow where it lies, until few keys are left to fetch."""
    hunts = [_Hunt(stratum, rank, sizes[stratum]) for stratum, rank in ranks]
    while unfinished := [at for at, hunt in enumerate(hunts) if hunt.low < hunt.high]:
        asked = [hunts[at] for at in unfinished]
        fetched = [hunt.count <= MOST_FETCHED for hunt in asked]
        work, merge = partial(_look, keyed, asked, fetched), partial(_merge_looks, fetched)
        answers = session.current(task).summed(work, merge, columns, task.part(1, 1))
        for at, is_fetched, found in zip(unfinished, fetched, answers, strict=True):
            hunts[at] = hunts[at].narrowed(is_fetched, found)
    return np.array([hunt.low for hunt in hunts], np.uint64)


def _look(keyed: Keyed, hunts: Sequence[_Hunt], fetched: Sequence[bool], column: pd.Series) -> list[Keys]:
    strata, keys = keyed(column)
    ordered = {stratum: np.sort(keys[strata == stratum]) for stratum in {hunt.stratum for hunt in hunts}}
    found = []
    for hunt, is_fetched in zip(hunts, fetched, strict=True):
        own = ordered[hunt.stratum]
        own = own[
            np.searchsorted(own, np.uint64(hunt.low)) : np.searchsorted(own, np.uint64(hunt.high), "right")
        ]
        found.append(
            own.copy()
            if is_fetched
            else np.searchsorted(own, np.array(hunt.probes, np.uint64), "right").astype(np.uint64)
        )
    return found


def _merge_looks(fetched: Sequence[bool], looks: Sequence[list[Keys]]) -> list[Keys]:
    return [
        np.concatenate(found) if is_fetched else np.sum(found, axis=0)
        for is_fetched, *found in zip(fetched, *looks, strict=True)
    ]
