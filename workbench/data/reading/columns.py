"""Each column's type, judged on all of its cells."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.reading.dates import (
    ANY_DATE,
    FIRST_SHORT_YEAR,
    Dates,
    may_be_coded,
    parse_dates,
    spelled_out,
)
from workbench.data.reading.decimals import Decimals
from workbench.data.reading.grid import DAY_ZERO, Cells, matches
from workbench.data.reading.notes import Account, Fix, quoted, row_list
from workbench.data.reading.numbers import ANY_NUMBER, Numbers, normalized, parse_numbers, plain_numbers
from workbench.data.reading.vocabulary import MOST_CASES_COMPARED, Coded, Vocabulary
from workbench.data.reading.words import ALWAYS_MISSING, is_missing_number
from workbench.data.values import Floats, Mask, Positions, label
from workbench.language import N_, _

_ORDER_TITLES = {"dmy": N_("Day first"), "mdy": N_("Month first"), "ymd": N_("Year first")}
_MONTH = r"^(19|20)\d\d\.([1-9]|1[0-2])$"
_DATE_NAME = re.compile(
    r"日期|时间|時間|出生|年月|日$|Date|Time"
    r"|(?i:(?<![a-z])(date|dob|birth|(day|time|when|born|due|deadline|expiry|start|end|since|until)(?![a-z])"
    r"|joined|hired|created|updated|opened|closed|ordered|shipped|registered)|[ _](at|on)$)"
)
_QUICK_MISSING = ("?", "NA", "N/A", "NULL", "null", "NaN", "nan", "#N/A", "\\N", "-")


def final_numbers(values: Floats, missing: tuple[str, ...]) -> Any:
    """Whole numbers without gaps are integers, whichever way the file wrote them."""
    if missing:
        values = np.where(np.isin(values, parse_numbers(pa.array(missing), "point").values), np.nan, values)
    if not (values[:100] == np.rint(values[:100])).all() or not max(-values.min(), values.max()) < 2**53:
        return values
    whole = values.astype(np.int64)
    return whole if (whole == values).all() else values


@dataclass
class Column:
    """Turns one column's cells into values, and tells the account what it did."""

    name: str
    cells: Cells
    rows: Positions
    """Where each cell stands in the file."""
    decimals: Decimals
    account: Account
    day_zero: str = DAY_ZERO

    def values(self) -> Any:
        options = self.account.options
        if self.name in options.as_text:
            return self.as_text()
        may_be_numbers = self.name not in options.as_date and not self._is_months()
        numbers = self._bare_numbers() if may_be_numbers else None
        if numbers is None:
            coded = self._coded(self.cells.text)
            numbers = self._numbers(coded) if may_be_numbers else None
        if numbers is not None:
            if self._is_rounded_identifier(numbers):
                return self.as_text()
            self._tell_coded_dates(numbers)
            return final_numbers(numbers, options.missing)
        if self.cells.numbers is not None:
            coded = self._coded(self.cells.written())
        dates = self._dates(coded)
        return self._text(coded) if dates is None else dates

    def as_text(self) -> Any:
        return self._text(self._coded(self.cells.written(), always_missing=("",)))

    def _coded(self, texts: Any, always_missing: tuple[str, ...] = ALWAYS_MISSING) -> Coded:
        self.account.task.check()
        return Coded.of(texts, (*always_missing, *self.account.options.missing))

    def _is_months(self) -> bool:
        """As numbers, 2024.1 for January and 2024.10 for October would be one."""
        text = self.cells.text
        if self.name in self.account.options.as_number or not re.match(_MONTH, text[0].as_py() or ""):
            return False
        fits = pc.all(pc.match_substring_regex(text, _MONTH)).as_py()
        return bool(fits and matches(text, r"\.10$").any() and matches(text, r"\.\d$").any())

    def _is_rounded_identifier(self, values: Floats) -> bool:
        """An 18-digit ID that went through a spreadsheet as a number."""
        for part in (values[:100], values):
            known = part[~np.isnan(part)]
            if not (len(known) and known.min() >= 1e17 and known.max() < 1e18):
                return False
        if self.name in self.account.options.as_number:
            return False
        message = _(
            "“{name}” seems to hold 18-digit IDs that a spreadsheet has rounded, so it stays text. "
            "For the lost digits, export them again as text."
        )
        self.account.warn(message.format(name=self.name), Fix(_("Read as numbers"), "as_number", self.name))
        return True

    def _tell_coded_dates(self, values: Floats) -> None:
        if not _DATE_NAME.search(self.name) or self.name in self.account.options.as_number:
            return
        known = values[~np.isnan(values)]
        if len(known) and may_be_coded(known).all():
            message = _("“{name}” was read as numbers, but {example} may stand for a date.")
            fix = Fix(_("Read as dates"), "as_date", self.name)
            self.account.warn(message.format(name=self.name, example=label(known[0])), fix)

    def _bare_numbers(self) -> Floats | None:
        text, stored = self.cells.text, self.cells.numbers
        if text.null_count == len(text):
            if stored is None or np.isnan(stored).all():
                self.account.guessed(_("The field “{name}” is empty.").format(name=self.name))
            return np.full(len(text), np.nan) if stored is None else stored
        if stored is not None and not np.isnan(stored).all():
            return None
        first, known_markers = text[0].as_py() or "", _QUICK_MISSING + self.account.options.missing
        if first[:1].isalpha() and first not in known_markers:
            return None
        parts, markers = [], set()
        for chunk in text.chunks:
            self.account.task.check()
            if self.decimals.mark == "comma":
                if pc.any(pc.match_substring(chunk, ".")).as_py():
                    return None
                chunk = pc.replace_substring(chunk, ",", ".")
            values = plain_numbers(chunk)
            if values is None:
                is_marker = pc.is_in(chunk, pa.array(known_markers))
                markers |= set(pc.unique(chunk.filter(is_marker)).to_pylist())
                values = plain_numbers(pc.if_else(is_marker, None, chunk)) if markers else None
            if values is None:
                return None
            parts.append(values)
        numbers: Floats = np.concatenate(parts)
        if markers and np.isnan(numbers).all():
            return None
        self._tell_missing(sorted(markers))
        return numbers

    def _numbers(self, coded: Coded) -> Floats | None:
        forced = self.name in self.account.options.as_number
        stored = self.cells.numbers
        stored_count = 0 if stored is None else int(np.count_nonzero(~np.isnan(stored)))
        if not (forced or stored_count or coded.vocabulary.may_be(ANY_NUMBER)):
            return None
        plain = normalized(coded.vocabulary.words)
        missing = coded.vocabulary.missing | is_missing_number(plain)
        mark = self.decimals.mark_for(plain.filter(~missing), self.name, forced, self.account)
        if mark is None:
            return None
        parsed = parse_numbers(plain, mark)
        found = np.where(missing, np.nan, parsed.values)
        if not forced:
            if self._is_identifier(coded, parsed, missing) or (
                not stored_count
                and matches(plain.filter(~np.isnan(found)), r"^\(.*\)$|^\d+-$").all()
                and _is_list(found)
            ):
                return None
            found[self._in_other_unit(coded, parsed, found, stored_count)] = np.nan
        stray = np.isnan(found) & ~missing
        count = stored_count + int(coded.counts[~np.isnan(found)].sum())
        if not forced and not self._accepts(coded, stray, count, "as_number"):
            return None
        if forced:
            self._tell_dropped(coded, stray)
        self._tell_missing(coded.vocabulary.listed(missing))
        if (parsed.is_percent & ~np.isnan(found)).any():
            message = _("The percentages in “{name}” were read as fractions: 50% is 0.5.")
            self.account.guessed(message.format(name=self.name), self._keep_text())
        values: Floats = coded.spread(found, np.nan)
        return values if stored is None else np.where(np.isnan(stored), values, stored)

    def _is_identifier(self, coded: Coded, parsed: Numbers, missing: Mask) -> bool:
        codes = parsed.is_code & ~missing
        if codes.any() and (~np.isnan(parsed.values) | codes | missing).all():
            message = _("“{name}” stays text, because a number would not keep {example} as it is written.")
            fix = Fix(_("Read as numbers"), "as_number", self.name)
            self.account.guessed(
                message.format(name=self.name, example=quoted(coded.vocabulary.listed(codes)[:1])), fix
            )
        elif len(parsed.currencies) > 1 and (~np.isnan(parsed.values) | missing).all():
            message = _("“{name}” stays text, because it mixes the currencies {signs}.")
            fix = Fix(_("Read as numbers"), "as_number", self.name)
            self.account.warn(message.format(name=self.name, signs=quoted(sorted(parsed.currencies))), fix)
        return bool(codes.any()) or len(parsed.currencies) > 1

    def _in_other_unit(self, coded: Coded, parsed: Numbers, found: Floats, stored_count: int) -> Mask:
        """Beside 12%, a bare 15 could mean 15% or 1500%; the rarer form is a stray."""
        bare = ~parsed.is_percent & (np.abs(found) > 0)
        if not parsed.is_percent.any():
            return parsed.is_percent
        more_percents = coded.counts[parsed.is_percent].sum() >= coded.counts[bare].sum()
        stored = self.cells.numbers
        if stored is not None and stored_count and np.nanmax(np.abs(stored)) > 1:
            more_percents = False
        return bare if more_percents else parsed.is_percent

    def _dates(self, coded: Coded) -> Any:
        forced = self.name in self.account.options.as_date
        if not (forced or coded.vocabulary.may_be(ANY_DATE)):
            return None
        plain, order = normalized(coded.vocabulary.words), self.account.options.date_order
        is_zero = matches(plain, r"^0000-00-00( 00:00:00)?$")
        missing = coded.vocabulary.missing | is_missing_number(plain) | is_zero
        plain = pc.if_else(missing, None, plain)
        dates = parse_dates(spelled_out(plain, self.day_zero) if forced else plain, order)
        count = int(coded.counts[~np.isnat(dates.values)].sum())
        bare = np.isnat(dates.values) & ~missing
        if bare.any():
            bare[bare] = may_be_coded(parse_numbers(plain.filter(bare), "point").values)
        # Among dates, a few numbers such as 45356 are cells that have lost their format.
        if has_bare := not forced and 0 < coded.counts[bare].sum() < count:
            dates = parse_dates(pc.if_else(bare, spelled_out(plain, self.day_zero), plain), order)
        stray = np.isnat(dates.values) & ~missing
        if not forced and not self._accepts(coded, stray, count, "as_date"):
            return None
        example = quoted([coded.vocabulary.words[dates.example].as_py()]) if dates.orders else ""
        if len(dates.orders) > 1:
            message = _(
                "“{name}” stays text until you choose the order of day and month in dates such as {example}."
            )
            fixes = (Fix(_(_ORDER_TITLES[each]), "date_order", each) for each in dates.orders)
            self.account.warn(message.format(name=self.name, example=example), *fixes)
            return None
        self._tell_dropped(coded, stray)
        self._tell_missing(coded.vocabulary.listed(missing))
        if has_bare:
            message = _("In “{name}”, the numbers {words} in {rows} were read as dates.")
            self.account.guessed(self._about(message, coded, bare), self._keep_text())
        self._tell_dates(dates, example)
        return coded.spread(dates.values, np.datetime64("NaT"))

    def _tell_dates(self, dates: Dates, example: str) -> None:
        told = []
        if dates.orders and self.account.options.date_order == "guess":
            told.append(_("Only one order fits the dates in “{name}”, such as {example}: {order}."))
        if dates.has_short_years:
            told.append(_("Years of two digits in “{name}” were read as {first} to {last}."))
        if dates.has_many_zones:
            told.append(_("The times in “{name}” are from several time zones, and were changed to UTC."))
        order = _(_ORDER_TITLES[dates.orders[0]]) if dates.orders else ""
        for message in told:
            text = message.format(
                name=self.name,
                example=example,
                order=order,
                first=FIRST_SHORT_YEAR,
                last=FIRST_SHORT_YEAR + 99,
            )
            self.account.guessed(text, self._keep_text())

    def _accepts(self, coded: Coded, stray: Mask, count: int, setting: str) -> bool:
        """Whether all cells are of the type. If most are, the user hears of the others."""
        strays = int(coded.counts[stray].sum())
        if strays and (count > strays or (count > 10 * stray.sum() and stray.sum() <= 3)):
            message = (
                _("“{name}” holds numbers, but stays text because of {words} in {rows}.")
                if setting == "as_number"
                else _("“{name}” holds dates, but stays text because of {words} in {rows}.")
            )
            fix = Fix(_("Treat as missing"), setting, self.name)
            self.account.warn(self._about(message, coded, stray), fix)
        return bool(count) and not strays

    def _tell_dropped(self, coded: Coded, stray: Mask) -> None:
        if stray.any():
            self.account.left_out(
                self._about(_("In “{name}”, {words} in {rows} became missing."), coded, stray)
            )

    def _about(self, message: str, coded: Coded, picked: Mask) -> str:
        rows = self.rows[coded.spread(picked, False)]
        return message.format(
            name=self.name, words=quoted(coded.vocabulary.listed(picked)), rows=row_list(rows)
        )

    def _tell_missing(self, markers: list[str]) -> None:
        if shown := sorted(set(markers) - {"", *self.account.options.missing}):
            message = _("In “{name}”, {words} was read as missing.")
            self.account.guessed(message.format(name=self.name, words=quoted(shown)), self._keep_text())

    def _keep_text(self) -> Fix:
        return Fix(_("Keep as text"), "as_text", self.name)

    def _text(self, coded: Coded) -> Any:
        vocabulary = coded.vocabulary
        self._tell_missing(vocabulary.markers)
        if len(vocabulary.words) <= MOST_CASES_COMPARED or self.name in self.account.options.merge_case:
            vocabulary = self._with_case_settled(coded) if vocabulary.has_case_clash else vocabulary
            for word in vocabulary.likely_markers:
                message = _("In “{name}”, “{word}” was kept as a category.").format(name=self.name, word=word)
                self.account.guessed(message, Fix(_("Treat as missing"), "missing", word))
        return vocabulary.values(coded.codes)

    def _with_case_settled(self, coded: Coded) -> Vocabulary:
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        listed = coded.vocabulary.kept.to_pylist()
        for word, count in zip(listed, coded.counts.tolist(), strict=True):
            if word is not None:
                spellings[word.lower()][word] += count
        clashes = [spelling for spelling in spellings.values() if len(spelling) > 1]
        if self.name in self.account.options.merge_case:
            usual = {word: spelling.most_common(1)[0][0] for spelling in clashes for word in spelling}
            return Vocabulary(
                pa.array([usual.get(word, word) for word in listed], pa.string()), coded.vocabulary.missing
            )
        message = _("“{name}” has categories that differ only in letter case: {words}.")
        shown = quoted(word for spelling in clashes for word in spelling)
        self.account.warn(
            message.format(name=self.name, words=shown), Fix(_("Merge them"), "merge_case", self.name)
        )
        return coded.vocabulary


def _is_list(found: Floats) -> bool:
    """(1), (2) and (3) number a list; they are not debts."""
    return bool(np.nanmax(np.abs(found), initial=0) < 100)
