"""Dates as people write them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.data.reading.grid import mask, matches
from workbench.data.reading.numbers import whole_numbers
from workbench.data.values import DAY, Floats, Mask

Stamps = NDArray[np.datetime64]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_NTH = "(?:st|nd|rd|th)?"
_WEEKDAY = r"(?: ?\(?(?:星期|周|週)[一二三四五六日天]\)?)?"
_TIME = (
    r"(?:(?:t|,? +)?(?P<half>上午|下午)? ?(?P<hour>\d{1,2})[:时時点](?P<minute>\d{1,2})?分?"
    r"(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?秒?)? ?(?P<suffix>am|pm)?"
    r" ?(?:z|utc|gmt)?(?:(?P<east>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
_DATE = (
    rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<first>\d{{4}}|\d\d?|{_MONTH}){_NTH}"
    rf"(?P<mark>[-/. 年]) ?(?P<middle>\d\d?|{_MONTH}){_NTH}(?:[-/., 月]|\.,) ?"
    rf"(?P<last>\d{{4}}|\d\d?)[日号號]?{_WEEKDAY}{_TIME}$"
)
_SAS = rf"^(\d\d)({_MONTH})(\d\d|\d{{4}})(?::(\d\d:\d\d:\d\d))?$"  # 05MAR2024
_ORACLE = r"^(\d\d)-(\d\d?)月 ?-(\d\d|\d{4})$"  # 05-3月 -24
ANY_DATE = "|".join([_DATE, _SAS, _ORACLE])
_ORDERS = {"dmy": (2, 1, 0), "mdy": (2, 0, 1), "ymd": (0, 1, 2)}
FIRST_SHORT_YEAR = 1950


@dataclass(frozen=True)
class Dates:
    values: Stamps
    """NaT where a word is not a date."""
    orders: tuple[str, ...] = ()
    """The orders that fit the dates that do not show their own. More than one: they read differently."""
    example: int = 0
    """The position of such a date."""
    has_short_years: bool = False
    has_many_zones: bool = False


def may_be_coded(numbers: Floats) -> Mask:
    """Whether each could be a spreadsheet's count of days, or a date written as 20240305."""
    return ((numbers > 10_000) & (numbers < 60_000)) | ((numbers > 19_000_100) & (numbers < 21_000_000))


def spelled_out(words: Any, day_zero: str) -> Any:
    """Forms that are dates only when the user says so: 20240305, 2024-03, and the day count 45356."""
    is_count = matches(words, r"^\d{5}(\.\d+)?$")
    seconds = np.rint(np.array(pc.if_else(is_count, words, "0").cast(pa.float64())) * DAY)
    moments = np.datetime64(day_zero, "s") + seconds.astype("timedelta64[s]")
    words = pc.if_else(is_count, pa.array(moments).cast(pa.string()), words)
    words = pc.replace_substring_regex(words, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
    return pc.replace_substring_regex(words, r"^(\d{4})[-/.年]?(\d\d?)月?$", r"\1-\2-1")


def parse_dates(words: Any, order: str) -> Dates:
    """`words` are trimmed and normalized."""
    try:
        words.slice(0, 20).cast(pa.timestamp("us"))
        return Dates(np.array(words.cast(pa.timestamp("us")), "datetime64[us]"))
    except pa.ArrowInvalid:
        words = pc.replace_substring_regex(pc.utf8_lower(words), _SAS, r"\1-\2-\3 \4")
        parts = pc.extract_regex(
            pc.utf8_rtrim(pc.replace_substring_regex(words, _ORACLE, r"\3年\2月\1"), " "), _DATE
        )

    def part(name: str) -> Any:
        return pc.struct_field(parts, name)

    texts = [part(name) for name in ("first", "middle", "last")]
    named = [matches(text, "^[a-z]") for text in texts]
    lengths = [np.array(pc.fill_null(pc.utf8_length(text), 0)) for text in texts]
    numbers = [_number_or_month(text, is_name) for text, is_name in zip(texts, named, strict=True)]
    read = {name: _days(numbers, lengths, places, named) for name, places in _ORDERS.items()}

    year_first = ((lengths[0] == 4) & ~named[0]) | mask(pc.equal(part("mark"), "年"))
    days = np.select(
        [year_first, named[0], named[1]], [read["ymd"], read["mdy"], read["dmy"]], np.datetime64("NaT", "D")
    )
    # 1.2.10 and 1-2-10 are more often a version or a part number.
    is_usual = (lengths[2] == 4) | mask(pc.equal(part("mark"), "/")) | ((lengths[0] == 2) & (lengths[1] == 2))
    is_open = (lengths[0] > 0) & ~(year_first | named[0] | named[1]) & ~mask(pc.equal(part("mark"), " "))
    is_open &= is_usual | (order != "guess")
    orders = _fitting_orders(read, is_open) if order == "guess" else (order,) * bool(is_open.any())
    if orders:
        days[is_open] = read[orders[0]][is_open]
    differing = is_open & (read[orders[0]] != read[orders[-1]]) if len(orders) > 1 else is_open

    clock, has_many_zones = _time_of_day(part)
    has_short_years = bool((~np.isnat(days) & (np.where(year_first, lengths[0], lengths[2]) < 4)).any())
    return Dates(days + clock, orders, int(differing.argmax()), has_short_years, has_many_zones)


def _number_or_month(text: Any, is_name: Mask) -> Any:
    month = pc.fill_null(pc.index_in(pc.utf8_slice_codeunits(text, 0, 3), pa.array(_MONTHS)), -1)
    return np.where(is_name, np.array(month) + 1, whole_numbers(pc.if_else(is_name, "", text)))


def _days(numbers: list[Any], lengths: list[Any], places: tuple[int, int, int], named: list[Mask]) -> Stamps:
    year, month, day = (numbers[place] for place in places)
    year = np.where(lengths[places[0]] == 2, (year - FIRST_SHORT_YEAR) % 100 + FIRST_SHORT_YEAR, year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days: Stamps = months.astype("datetime64[D]") + (day - 1)
    is_real = (year >= 1000) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    days[~is_real | named[places[0]] | named[places[2]]] = np.datetime64("NaT")
    return days


def _fitting_orders(read: dict[str, Stamps], is_open: Mask) -> tuple[str, ...]:
    counts = {name: np.count_nonzero(~np.isnat(days[is_open])) for name, days in read.items()}
    best = [name for name, count in counts.items() if count and count == max(counts.values())]
    if all(np.array_equal(read[name][is_open], read[best[0]][is_open], equal_nan=True) for name in best):
        return tuple(best[:1])
    return tuple(best)


def _time_of_day(part: Any) -> tuple[NDArray[np.timedelta64], bool]:
    hour, minute, second = (whole_numbers(part(name)) for name in ("hour", "minute", "second"))
    is_real = (hour < 24) & (minute < 60) & (second < 60)
    half = pc.binary_join_element_wise(part("half"), part("suffix"), "")
    hour = np.select([matches(half, "pm|下午"), matches(half, "am|上午")], [hour % 12 + 12, hour % 12], hour)
    zone = whole_numbers(part("zone_hours")) * 60 + whole_numbers(part("zone_minutes"))
    zone[mask(pc.equal(part("east"), "-"))] *= -1
    has_many_zones = len(np.unique(zone[mask(pc.not_equal(part("hour"), ""))])) > 1
    fraction = whole_numbers(pc.utf8_slice_codeunits(pc.utf8_rpad(part("fraction"), 6, "0"), 0, 6))
    minutes = hour * 60 + minute - zone * has_many_zones
    clock = ((minutes * 60 + second) * 1_000_000 + fraction).astype("timedelta64[us]")
    clock[~is_real] = np.timedelta64("NaT")
    return clock, has_many_zones
