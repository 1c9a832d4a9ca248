"""Rows of totals. A label alone proves little (Total is also a company), so the figures are checked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.data.reading.block import Block, Kind
from workbench.data.reading.grid import Cells, Grid, matches
from workbench.data.reading.notes import Account, Fix, quoted, row_list
from workbench.data.reading.numbers import Mark, normalized, parse_numbers
from workbench.data.reading.vocabulary import Coded
from workbench.data.values import Floats, Mask, Positions
from workbench.language import _

_SUM = (
    r"[合总總小共累]\s*[计計]|汇总|匯總|总和|总数|^全\s*[国部省市]$"
    r"|\b(sub-?)?totals?\b|^(sum|all|overall|summe|gesamt)$"
)
_NAME = re.compile(r"total\W+\w.*|.*[合总總小共累][计計]\w{2,}", re.IGNORECASE)
"""Labels that may as well be names: Total Recall, 合计路店."""
_PLAIN_WORDS = {
    "all",
    "amount",
    "count",
    "sum",
    "general",
    "overall",
    "for",
    "of",
    "the",
    "金额",
    "数量",
    "人数",
}
"""These never make such a label a name."""
_CERTAIN = re.compile(r"([合总總]\s*[计計]|grand total)\s*[:：]?", re.IGNORECASE)
_SUBTOTAL = re.compile(r".*小\s*[计計]\s*[:：]?|sub-?total:?", re.IGNORECASE)
_STATISTICS: dict[str, Callable[[Floats], Any]] = {
    r"^[^于於]*(平均|均[值分][:：]?$)|^(class |overall )?(averages?|mean|avg)[:：]?$": np.mean,
    r"^(最[高大][值分]?|max|maximum)[:：]?$": np.max,
    r"^(最[低小][值分]?|min|minimum)[:：]?$": np.min,
    r"^(中位数|median)[:：]?$": np.median,
    r"^(标准差|std|sd|stdev)[:：]?$": lambda values: np.std(values, ddof=1),
}
_COUNT = r"^(不?及格|合格|优秀|優秀|通过|参考|实考)?(率|人[数數])[:：]?$|^(count|pass rate):?$"
"""Figures that cannot be checked. They count as totals beside one that can."""
_LABEL = "|".join([_SUM, _COUNT, *_STATISTICS])
_LABEL_COLUMNS, _CHECKED_COLUMNS = 3, 8


def is_total_label(text: str) -> bool:
    return bool(re.search(_LABEL, text, re.IGNORECASE))


@dataclass(frozen=True)
class _Claims:
    """The rows that are labelled as totals, and what speaks for each."""

    places: Positions
    texts: NDArray[Any]
    given: Positions
    """How many figures it has."""
    agreeing: Positions
    """How many of those follow from the records."""
    is_trailing: Mask
    """Whether no record comes after it."""
    lacking: Positions
    """How many it leaves empty of the text fields that the records fill."""
    text_fields: int
    known_words: set[str]
    """The words of the field names and of the first and last records."""

    def are_proved(self, text: str) -> bool:
        """Whether the figures bear out every row of this label."""
        agreeing, given, same = self.agreeing, self.given, self.texts == text
        if not re.search(_SUM, text, re.IGNORECASE):
            proved = self.is_trailing & (agreeing >= np.maximum(given - (given > 2), 1))
            proved &= (
                (agreeing > 1) | (not text.isascii()) | (self.is_trailing.sum() > 1) | (self.lacking > 0)
            )
            return bool(proved[same].all())
        proved = agreeing >= np.maximum(given / 3, 1)
        if _NAME.fullmatch(text):
            proved &= (self.lacking > 0) | ((agreeing > given / 2) & self._is_no_name(text))
        if same.sum() == 1:  # amid the records, one figure adds up by chance too often: 3 is 1 + 2
            proved &= (
                self.is_trailing
                | (self.places == 0)
                | (agreeing > 1)
                | (self._are_many or not text.isascii())
            )
        return bool(proved[same].all())

    @property
    def _are_many(self) -> bool:
        """Whether several add up, which is hardly chance."""
        return bool(np.count_nonzero(self.agreeing > self.given / 2) > 1)

    def _is_no_name(self, text: str) -> bool:
        """Total Wine may well equal the sum. Total Sales, under the name Sales, is a total."""
        rest = set(_words(re.sub(_SUM, " ", text, flags=re.IGNORECASE)))
        return self._are_many or rest <= self.known_words | _PLAIN_WORDS


def find_totals(
    grid: Grid, rows: Positions, kinds: Positions, ends: Sequence[Block], names: list[str], account: Account
) -> Positions:
    """`ends` are the first rows and the last; a table with no total in either is not searched."""
    claims = _claims(grid, rows, kinds, ends, names)
    if claims is None:
        return rows[:0]
    is_total, is_count = np.zeros((2, len(claims.places)), bool)
    for text in dict.fromkeys(claims.texts):
        same, is_sum = claims.texts == text, bool(re.search(_SUM, text, re.IGNORECASE))
        is_name, is_alone = bool(_NAME.fullmatch(text)), same.sum() == 1
        is_certain = bool(_SUBTOTAL.fullmatch(text) or (_CERTAIN.fullmatch(text) and is_alone))
        ends_table = bool(text and is_alone and same[-1] and claims.is_trailing[-1])
        if (
            claims.are_proved(text)
            or (is_certain and (claims.given[same].all() or claims.lacking[same].all()))
            or (ends_table and is_sum and not is_name and 0 < claims.lacking[-1] == claims.text_fields - 1)
        ):
            is_total |= same
        elif re.search(_COUNT, text, re.IGNORECASE):
            is_count |= same & claims.is_trailing
        elif ends_table and claims.given[-1] and (is_sum or not text.isascii()):
            message = (
                _("Row {row}, “{text}”, was kept as a record, but it may be a total: its figures add up.")
                if is_name and claims.agreeing[-1] > claims.given[-1] / 2
                else _(
                    "Row {row}, “{text}”, was kept as a record: its figures are not those of the rows above."
                )
            )
            fix = Fix(_("Leave it out"), "last_row", int(rows[-1]))
            account.warn(message.format(row=rows[-1] + 1, text=text), fix)
        elif _CERTAIN.fullmatch(text):
            message = _("{text} in {rows} may mark totals, but they do not add up and were kept as records.")
            account.warn(message.format(text=quoted([text]), rows=row_list(rows[claims.places[same]])))
        elif is_name and (claims.agreeing > claims.given / 2)[same].all():
            message = _(
                "Row {row}, “{text}”, was kept as a record, but it may be a total: its figures add up."
            )
            account.warn(message.format(row=rows[claims.places[same]][0] + 1, text=text))
    return rows.take(claims.places[is_total | (is_count & (is_total & claims.is_trailing).any())])


def _claims(
    grid: Grid, rows: Positions, kinds: Positions, ends: Sequence[Block], names: list[str]
) -> _Claims | None:
    labels, tail = _labels(grid, rows, kinds, ends), ends[-1]
    last = int(np.searchsorted(tail.rows, rows[-1]))
    is_record = ~np.isin(tail.rows[:last], rows[list(labels)])
    is_filled = tail.filled[:last][is_record].sum(axis=0) > 0.8 * is_record.sum()
    text_fields = np.flatnonzero((kinds != Kind.NUMBER) & (kinds != Kind.EMPTY) & is_filled)
    if len(text_fields) and not tail.filled[last, text_fields].any() and len(rows) > 3:
        labels.setdefault(len(rows) - 1, "")
    if not labels or len(labels) > len(rows) * 0.6:
        return None
    places = np.array(sorted(labels))
    given, agreeing, lacking = np.zeros((3, len(places)), np.intp)
    for column in np.flatnonzero(kinds == Kind.NUMBER)[-_CHECKED_COLUMNS:]:
        values = _figures(grid.columns[column].take(rows), "comma" if grid.delimiter == ";" else "point")
        given += ~np.isnan(values[places])
        agreeing += _agrees(values, places, labels)
    for column in text_fields.tolist():
        lacking += ~grid.columns[column].take(rows[places]).filled()
    cells = {text for block in ends for text in block.texts[block.kinds == Kind.WORD]} - {*labels.values()}
    return _Claims(
        places,
        np.array([labels[place] for place in places], object),
        given,
        agreeing,
        places >= len(rows) - np.arange(len(places), 0, -1),
        lacking,
        len(text_fields),
        {word for name in names for word in _words(name)} | {text.casefold() for text in cells},
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _labels(grid: Grid, rows: Positions, kinds: Positions, ends: Sequence[Block]) -> dict[int, str]:
    labels: dict[int, str] = {}
    used = np.flatnonzero(np.any([block.filled.any(axis=0) for block in ends], axis=0))
    for column in sorted({*used[:_LABEL_COLUMNS], *np.flatnonzero(kinds == Kind.WORD)[:1]}, reverse=True):
        if any(is_total_label(text) for block in ends for text in set(block.texts[:, column])):
            coded = Coded.of(grid.columns[column].take(rows).text)
            words = coded.vocabulary.words
            found = np.flatnonzero(coded.spread(matches(words, _LABEL), False))
            labels |= dict(zip(found.tolist(), words.take(coded.codes[found]).to_pylist(), strict=True))
    return labels


def _figures(cells: Cells, mark: Mark) -> Floats:
    coded = Coded.of(cells.text)
    plain = normalized(coded.vocabulary.words)
    other: Mark = "point" if mark == "comma" else "comma"
    parsed = min(
        (parse_numbers(plain, each).values for each in (mark, other)), key=lambda found: np.isnan(found).sum()
    )
    values: Floats = coded.spread(parsed, np.nan)
    if cells.numbers is not None:
        values = np.where(np.isnan(cells.numbers), values, cells.numbers)
    return np.where(np.abs(values) < 1e150, values, np.nan)


def _agrees(values: Floats, places: Positions, labels: dict[int, str]) -> Mask:
    """For each labelled row: is its figure the sum of all records or of a group, or what its label says?"""
    stated, records = values[places], values.copy()
    records[places] = np.nan
    known = records[~np.isnan(records)]
    if len(known) < 2:
        return np.zeros(len(places), bool)
    running = np.nancumsum(records)
    groups = np.diff(running[places], prepend=0, append=running[-1])
    sums = np.array([np.full(len(places), running[-1]), groups[:-1], groups[1:]])
    # Rounded figures need not add up exactly.
    slack = np.where(stated == np.rint(stated), 1e-9, 2e-3) * np.abs(stated)
    agrees: Mask = (np.abs(sums - stated) <= slack).any(axis=0) & (stated != 0)
    for position in range(max(len(places) - 2 * len(_STATISTICS), 0), len(places)):
        for pattern, statistic in _STATISTICS.items():
            if re.search(pattern, labels[places[position]], re.IGNORECASE):
                figure = stated[position]
                digits = next((digits for digits in range(6) if round(figure, digits) == figure), 6)
                agrees[position] = abs(statistic(known) - figure) <= 0.5001 * 10.0**-digits
    return agrees
