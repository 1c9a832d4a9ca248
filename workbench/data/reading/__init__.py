"""From an analyst's file to a table, with an account of what was guessed or left out."""

from workbench.data.reading.notes import Fix, Note
from workbench.data.reading.options import ReadOptions
from workbench.data.reading.reader import Reader, Reading, UnreadableError, read, read_table

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".xlsm", ".xlsb", ".ods", ".html", ".htm")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".tab")
SPSS_SUFFIXES = (".sav", ".zsav")
PARQUET_SUFFIXES = (".parquet", ".pq")
SUFFIXES = (*WORKBOOK_SUFFIXES, *TEXT_SUFFIXES, *SPSS_SUFFIXES, *PARQUET_SUFFIXES)

__all__ = ["Fix", "Note", "ReadOptions", "Reader", "Reading", "UnreadableError", "read", "read_table"]
