"""The delimiter and quotes of a text, and whether it has a delimiter at all."""

import csv
import io
import re
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from workbench.data.reading.dates import ANY_DATE
from workbench.data.reading.grid import matches
from workbench.data.reading.notes import Account, Fix, quoted
from workbench.data.reading.numbers import ANY_NUMBER
from workbench.data.reading.words import are_usual_names
from workbench.errors import WorkbenchError
from workbench.language import N_, _

DELIMITERS = {
    ",": N_("Comma"),
    "tab": N_("Tab"),
    ";": N_("Semicolon"),
    "|": N_("Vertical bar"),
    "space": N_("Spaces"),
    "，": N_("Chinese comma"),
    "；": N_("Chinese semicolon"),
    "none": N_("None: one field"),
}

UNUSED, WIDE_SPACE = "\x1f", "\u3000"
_CHARACTERS = {"tab": "\t", "\\t": "\t", "space": " ", "none": UNUSED, "comma": ",", "semicolon": ";"}
_QUOTES = {"double": '"', "single": "'", "none": ""}
_CANDIDATES = ",\t;|，；"
SAMPLE_CHARACTERS = 6_000
_MOST_LINES_WITH_NOTES = 12
_ONE_NAME = re.compile(r"(?P<surely>.* (?i:name|model|type|version|title|address))|[A-Z][a-z]+( [a-z]+)+")

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str

    def rows(self, lines: Any, strict: bool = False) -> Any:
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").replace(WIDE_SPACE, " ").strip(" ") for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )


def guess_dialect(sample: str, hinted: str | None, account: Account) -> Dialect:
    options = account.options
    delimiter = _CHARACTERS.get(options.delimiter, options.delimiter) if options.delimiter else hinted
    if delimiter is not None and (len(delimiter) != 1 or delimiter in "\r\n\0\"'"):
        message = _("“{text}” cannot be the delimiter. Give one character, or tab, space or none.")
        raise WorkbenchError(message.format(text=delimiter))
    if delimiter and options.quote in _QUOTES:
        dialect = Dialect(delimiter, _QUOTES[options.quote])
    else:
        sniffed = _sniffed(sample, delimiter or _CANDIDATES)
        dialect = Dialect(delimiter or sniffed.delimiter, _QUOTES.get(options.quote, sniffed.quote))
    if not delimiter and _is_one_column(sample, dialect):
        dialect = _without_delimiter(sample, dialect, account)
    name = _name(dialect.delimiter)
    account.used["delimiter"] = name
    account.used["quote"] = next(name for name, mark in _QUOTES.items() if mark == dialect.quote)
    if not delimiter and name not in (",", "tab", "none"):
        account.guessed(_("The delimiter was taken to be: {name}.").format(name=_(DELIMITERS[name])))
    if dialect.quote == "'" and options.quote == "guess":
        account.guessed(
            _("Single quotation marks were taken off the fields."), Fix(_("Keep them"), "quote", "double")
        )
    return dialect


def _sniffed(sample: str, candidates: str) -> Dialect:
    import clevercsv

    found = clevercsv.Sniffer().sniff(sample, delimiters=list(candidates))
    delimiter = (found and found.delimiter) or UNUSED
    # An apostrophe that only opens a cell is Excel's mark for text, not a quote.
    edge = re.escape(delimiter)
    opened = len(re.findall(rf"(?m)(?:^|{edge}) *'", sample))
    closed = len(re.findall(rf"(?m)(?:^|{edge}) *'(?:[^'\n]|'')*'(?={edge}|\r?$)", sample))
    return Dialect(delimiter, "'" if found and found.quotechar == "'" and closed > 0.9 * opened else '"')


def _sample_rows(sample: str, dialect: Dialect) -> list[list[str]]:
    return [row for row in dialect.rows(io.StringIO(sample, newline="")) if any(row)]


def _is_one_column(sample: str, dialect: Dialect) -> bool:
    """Under a lone name, the delimiter is a part of the values: rare, or inside numbers or prose."""
    rows = _sample_rows(sample, dialect)
    if not rows or len(rows[0]) > 1:
        return False
    split = [row for row in rows if len(row) > 1]
    if split and are_usual_names(split[0]):
        return False
    if matches(pa.array([dialect.delimiter.join(row) for row in split], pa.string()), ANY_NUMBER).all():
        return True
    table = _first_table(rows)
    if _is_lone_record(rows) and all(_signs_of_fields(table, sample, dialect)):
        return False
    if _is_prose(sample, dialect) and not (
        _has_number(split[len(split) // 2]) or max(map(len, split)) == min(map(len, split)) > 2
    ):
        return True
    ends_sample = rows[rows.index(split[0]) :] == table and (len(table) > 1 or len(table[0]) > 3)
    return len(split) < len(rows) / 2 and len(table) < 3 and not ends_sample


def _is_prose(sample: str, dialect: Dialect) -> bool:
    return dialect.delimiter in "，；" or sample.count(dialect.delimiter) == sample.count(", ")


def _first_table(rows: list[list[str]]) -> list[list[str]]:
    """The first row that is split, and those of the next two that are as wide."""
    first = next((at for at, row in enumerate(rows) if len(row) > 1), len(rows))
    return [row for row in rows[first : first + 3] if len(row) == len(rows[first])]


def _is_lone_record(rows: list[list[str]]) -> bool:
    """Two rows of one width, among no more lines than a title and footnotes take."""
    return len(rows) <= _MOST_LINES_WITH_NOTES and len(_first_table(rows)) == 2


def _signs_of_fields(table: list[list[str]], sample: str, dialect: Dialect) -> tuple[bool, bool]:
    """A number under words, and a delimiter that is no mere comma in a phrase."""
    names, record = table
    return _has_number(record) and not _has_number(names), len(names) > 2 or not _is_prose(sample, dialect)


def _without_delimiter(sample: str, unfit: Dialect, account: Account) -> Dialect:
    """Columns parted by spaces, or else a single one. Where it could be otherwise, the user is asked."""
    spaced, single = replace(unfit, delimiter=" "), replace(unfit, delimiter=UNUSED)
    is_cut = len(sample) > SAMPLE_CHARACTERS
    rows = _sample_rows(sample, spaced)[: -1 if is_cut else None]
    if not _is_spaced(rows):
        if _may_be_under_a_title(sample, unfit):
            message = _("It was read as one field, but it may be a table under a title.")
            name = _name(unfit.delimiter)
            account.warn(
                message, Fix(_("Split at: {name}").format(name=_(DELIMITERS[name])), "delimiter", name)
            )
        return single
    # "Pixel 7" under "Phone model" looks just like "Ada 36" under "name age".
    is_phrase = len(rows[0]) <= 3 and not _has_number(rows[-1][:1]) and not re.search(r"\S  +\S", sample)
    if is_phrase and "".join(rows[0]).isascii():
        if one := _ONE_NAME.fullmatch(" ".join(rows[0])):
            message = _("It was read as one field, whose name and values have spaces.")
            tell = account.guessed if one["surely"] else account.warn
            tell(message, Fix(_("Split at: {name}").format(name=_("Spaces")), "delimiter", "space"))
            return single
        if not are_usual_names(rows[0]):
            message = _("Values such as {example} were split at their spaces, but they may be one field.")
            fix = Fix(_("None: one field"), "delimiter", "none")
            account.warn(message.format(example=quoted([" ".join(rows[-1])])), fix)
    return spaced


def _may_be_under_a_title(sample: str, dialect: Dialect) -> bool:
    rows = _sample_rows(sample, dialect)
    widths = {len(row) for row in rows[1 : -1 if len(sample) > SAMPLE_CHARACTERS else None]}
    is_even = len(widths) == 1 and widths != {1}
    table = _first_table(rows)
    is_lone = _is_lone_record(rows) and any(_signs_of_fields(table, sample, dialect))
    return (is_even or is_lone) and not _has_number([dialect.delimiter.join(table[0])])


def _name(delimiter: str) -> str:
    return next((name for name in DELIMITERS if _CHARACTERS.get(name) == delimiter), delimiter)


def _is_spaced(rows: list[list[str]]) -> bool:
    """Every row has as many words, and they are too many, or too numeric, to be one name each."""
    widths = {len(row) for row in rows[1:]}
    if len(widths) != 1 or len(rows[0]) < 2 or widths.pop() - len(rows[0]) not in (0, 1):
        return False
    if matches(pa.array([" ".join(rows[-1])]), ANY_DATE).all():
        return False
    are_chinese = all(len(name) > 1 and not name.isascii() for name in rows[0])  # one name has no spaces
    return len(rows[0]) > 3 or are_chinese or _has_number(rows[-1])


def _has_number(row: list[str]) -> bool:
    return bool(matches(pa.array([cell.strip() for cell in row]), ANY_NUMBER).any())
