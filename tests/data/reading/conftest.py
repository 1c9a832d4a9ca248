import openpyxl
import pytest

from workbench.data.reading import ReadOptions
from workbench.data.reading.reader import read


@pytest.fixture
def read_bytes(tmp_path):
    def read_them(data, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(data)
        return read(path, ReadOptions(**options))

    return read_them


@pytest.fixture
def read_text(read_bytes):
    return lambda text, **options: read_bytes(text.encode(), **options)


@pytest.fixture
def workbook(tmp_path):
    def write(rows=None, merges=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, cells in (sheets or {"Sheet1": rows}).items():
            sheet = book.create_sheet(name)
            for row in cells:
                sheet.append(row)
            for merge in merges:
                sheet.merge_cells(merge)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.fixture
def records():
    """A reading's names and rows as lists, with None for a missing value."""

    def listed(reading):
        cells = reading.frame.astype(object)
        return [list(cells.columns), *cells.where(cells.notna(), None).to_numpy().tolist()]

    return listed
