"""An override for each of the reader's guesses."""

from typing import Annotated, Literal

from pydantic import Field

from workbench.language import N_
from workbench.settings import Settings, Shown

_GUESS = ("guess", N_("Automatic"))


class ReadOptions(Settings):
    """How to read a file. Rows are numbered from 1, as a spreadsheet shows them."""

    sheet: str | None = Field(
        None,
        title=N_("Sheet"),
        description=N_("The sheet's name, or its number from 1. By default, the first that holds a table."),
        coerce_numbers_to_str=True,
    )
    encoding: str | None = Field(
        None,
        title=N_("Encoding"),
        description=N_("How a text file stores its characters, such as utf-8, gb18030 or big5."),
    )
    delimiter: str | None = Field(
        None,
        title=N_("Delimiter"),
        description=N_("What separates the fields of a text file: one character, tab, space or none."),
    )
    quote: Annotated[
        Literal["guess", "double", "single", "none"],
        Shown(choices=(_GUESS, ("double", N_("Double")), ("single", N_("Single")), ("none", N_("None")))),
    ] = Field(
        "guess", title=N_("Quotes"), description=N_("The quotation marks around the fields of a text file.")
    )
    header_row: int | None = Field(
        None,
        ge=1,
        title=N_("First row"),
        description=N_("The row where the table starts, with the field names. Rows above it are left out."),
    )
    header_rows: int | None = Field(
        None,
        ge=0,
        le=10,
        title=N_("Rows of names"),
        description=N_("How many rows hold the field names; 0 if the table starts with a record."),
    )
    last_row: int | None = Field(
        None,
        ge=1,
        title=N_("Last row"),
        description=N_("The row of the last record. Rows below it are left out."),
    )
    keep_rows: bool = Field(
        False,
        title=N_("Keep totals and notes"),
        description=N_("Read rows of units, totals, repeated names and footnotes as records."),
    )
    fill_merged: bool = Field(
        True,
        title=N_("Fill merged cells"),
        description=N_("Give the value of a cell that spans several records to each of them."),
    )
    decimal: Annotated[
        Literal["guess", "point", "comma"],
        Shown(choices=(_GUESS, ("point", N_("Point (1,234.5)")), ("comma", N_("Comma (1.234,5)")))),
    ] = Field("guess", title=N_("Decimal mark"), description=N_("The mark before a number's fraction."))
    date_order: Annotated[
        Literal["guess", "dmy", "mdy", "ymd"],
        Shown(
            choices=(_GUESS, ("dmy", N_("Day first")), ("mdy", N_("Month first")), ("ymd", N_("Year first")))
        ),
    ] = Field("guess", title=N_("Date order"), description=N_("How to read a date such as 01/02/03."))
    value_labels: bool = Field(
        True,
        title=N_("Use value labels"),
        description=N_("Read an SPSS file's labels in place of its codes."),
    )
    missing: tuple[str, ...] = Field(
        (), title=N_("Missing words"), description=N_("Words that mean a missing value in every field.")
    )
    as_text: tuple[str, ...] = Field(
        (), title=N_("Text fields"), description=N_("Fields to keep as text, just as they are written.")
    )
    as_number: tuple[str, ...] = Field(
        (),
        title=N_("Number fields"),
        description=N_("Fields to read as numbers. Whatever else they hold is missing."),
    )
    as_date: tuple[str, ...] = Field(
        (),
        title=N_("Date fields"),
        description=N_("Fields to read as dates. Whatever else they hold is missing."),
    )
    merge_case: tuple[str, ...] = Field(
        (),
        title=N_("Merge letter case"),
        description=N_("Fields in which categories that differ only in letter case are one."),
    )
