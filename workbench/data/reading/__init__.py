"""From an analyst's file to a table, with an account of what was guessed or left out.

`reader` does the work. Only its settings and notes are here, so that declaring a source loads no reader.
"""

from workbench.data.reading.notes import Fix, Note
from workbench.data.reading.options import ReadOptions

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".xlsm", ".xlsb", ".ods", ".html", ".htm")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".tab")
SPSS_SUFFIXES = (".sav", ".zsav")
PARQUET_SUFFIXES = (".parquet", ".pq")
SUFFIXES = (*WORKBOOK_SUFFIXES, *TEXT_SUFFIXES, *SPSS_SUFFIXES, *PARQUET_SUFFIXES)

__all__ = ["Fix", "Note", "ReadOptions"]
