"""A column as its distinct words and a code for each cell, so that each word is judged once."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.fields import MOST_CATEGORIES
from workbench.data.reading.grid import matches
from workbench.data.reading.numbers import normalized
from workbench.data.reading.words import LIKELY_MISSING, among, cleaned, with_accents_alike
from workbench.data.values import Mask

MOST_CASES_COMPARED = 10_000

_DIGIT = re.compile(r"\d")
_SAMPLED_CELLS, _SAMPLED_WORDS, _MOST_LISTED, _MOST_SHARED = 20_000, 1_000, 10_000, 32


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Cleaned words, of which two can be the same, and all that follows from them whatever their counts."""

    words: Any
    missing: Mask
    _forms: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: Any, missing: tuple[str, ...]) -> "Vocabulary":
        words = with_accents_alike(cleaned(texts))
        return cls(words, among(words, missing))

    def listed(self, picked: Mask) -> list[str]:
        return list(pc.unique(self.words.filter(picked)).slice(0, _MOST_LISTED).to_pylist())

    def may_be(self, pattern: str) -> bool:
        """False if a sample of the words shows that too few have this form to be worth parsing all."""
        if pattern not in self._forms:
            step = len(self.words) // _SAMPLED_WORDS + 1
            sample = self.words.take(np.arange(0, len(self.words), step)) if step > 1 else self.words
            self._forms[pattern] = bool(
                _DIGIT.search("".join(filter(None, sample.to_pylist())))  # the pattern is slow to compile
                and matches(normalized(sample), pattern).sum() > len(sample) // 10
            )
        return self._forms[pattern]

    @cached_property
    def kept(self) -> Any:
        """The words, with null for those that mean a missing value."""
        return pc.if_else(self.missing, None, self.words) if self.missing.any() else self.words

    @cached_property
    def markers(self) -> list[str]:
        """The words that mean a missing value."""
        return self.listed(self.missing)

    @cached_property
    def likely_markers(self) -> list[str]:
        return sorted(self.listed(among(pc.ascii_lower(self.kept), LIKELY_MISSING)))

    @cached_property
    def has_case_clash(self) -> bool:
        return bool(pc.count_distinct(pc.utf8_lower(self.kept)) != pc.count_distinct(self.kept))

    def values(self, codes: Any) -> Any:
        """A column of these words: categories if they are few, and otherwise text."""
        if self.missing.all():
            return np.full(len(codes), np.nan)
        if self._categories:
            kind, places = self._categories
            return pd.Categorical.from_codes(places.take(codes), dtype=kind, validate=False)
        return pd.array(self.kept.cast(pa.large_string()).take(pa.array(codes, mask=codes < 0)), dtype="str")

    @cached_property
    def _categories(self) -> tuple[pd.CategoricalDtype, Any] | None:
        """Their type, and the place in it of each word and then of an empty cell."""
        if len(self.words) > MOST_CASES_COMPARED:
            return None
        names = sorted(pc.unique(self.kept).drop_null().to_pylist())
        if len(names) > MOST_CATEGORIES:
            return None
        places = pc.fill_null(pc.index_in(self.kept, pa.array(names, pa.string())), -1)
        return pd.CategoricalDtype(pd.Index(names, dtype="str")), np.append(places, -1).astype(np.int16)


@dataclass(frozen=True, eq=False)
class Coded:
    codes: Any
    """For each cell, the place of its word; -1 where it is empty."""
    vocabulary: Vocabulary

    @classmethod
    def of(cls, texts: Any, missing: tuple[str, ...] = ()) -> "Coded":
        sample = texts.slice(0, _SAMPLED_CELLS)
        if len(texts) > len(sample) and pc.count_distinct(sample).as_py() > 0.9 * len(sample):
            # Identifiers: looking for repeats would cost much and save nothing.
            cells = pa.concat_arrays(pc.fill_null(texts, "").chunks)
            return cls(np.arange(len(texts)), Vocabulary.of(cells, missing))
        chunks = texts.dictionary_encode().chunks
        if not chunks:
            return cls(np.full(len(texts), -1), _shared((), missing))
        parts = (chunk.indices.fill_null(-1) if chunk.null_count else chunk.indices for chunk in chunks)
        codes, words = np.concatenate([part.to_numpy() for part in parts]), chunks[-1].dictionary
        if len(words) > _MOST_SHARED:
            return cls(codes, Vocabulary.of(words, missing))
        found = words.to_pylist()
        in_order = tuple(sorted(found))
        return cls(np.array([*map(in_order.index, found), -1]).take(codes), _shared(in_order, missing))

    @cached_property
    def counts(self) -> Any:
        """How many cells hold each word."""
        return np.bincount(self.codes + 1, minlength=len(self.vocabulary.words) + 1)[1:]

    def spread(self, by_word: Any, empty: Any) -> Any:
        """For each cell, the item of its word."""
        return np.append(by_word, empty).take(self.codes)


@lru_cache(maxsize=256)
def _shared(texts: tuple[str, ...], missing: tuple[str, ...]) -> Vocabulary:
    """A wide table has the same few answers in thousands of columns."""
    return Vocabulary.of(pa.array(texts, pa.string()), missing)
