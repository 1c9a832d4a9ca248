import io
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.gui.gestures import CONTROL, choose, click_cell, click_heading, context_menu
from tests.gui.views.results import settle
from workbench.data.fields import Level
from workbench.data.table import Table
from workbench.gui.views.table import clipboard
from workbench.gui.views.table.cells import sorted_rows
from workbench.task import Task


def column(views, index=0):
    records = views.table.grid.records
    return [records.index(row, index).data() for row in range(records.rowCount())]


def copy(qtbot, views):
    qtbot.keyClick(views.table.grid, Qt.Key.Key_C, CONTROL)
    settle(qtbot, views)
    return QApplication.clipboard().mimeData()


class Pasted(HTMLParser):
    """Each cell's text, and whether a spreadsheet is told to keep it as text."""

    def __init__(self, html):
        super().__init__()
        self.cells = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if tag == "td":
            self.cells.append(["", "\\@" in dict(attrs).get("style", "")])

    def handle_data(self, data):
        if self.cells:
            self.cells[-1][0] += data


def test_clicks_on_a_heading_sort_up_then_down_then_not_at_all(qtbot, views):
    views.show_table(Table.from_frame(pd.DataFrame({"n": [10, np.nan, 2, 33]})))
    for expected in (
        ["2", "10", "33", "missing"],
        ["33", "10", "2", "missing"],
        ["10", "missing", "2", "33"],
    ):
        click_heading(views.table.grid, 0)
        settle(qtbot, views)
        assert column(views) == expected


def test_a_sorted_record_keeps_its_row_number(qtbot, views):
    views.show_table(Table.from_frame(pd.DataFrame({"n": [10, 1, 2]})))
    click_heading(views.table.grid, 0)
    settle(qtbot, views)
    numbers = [views.table.grid.records.headerData(row, Qt.Orientation.Vertical) for row in range(3)]
    assert numbers == ["2", "3", "1"]


@pytest.mark.parametrize(
    "values",
    [
        pd.Series(["b", None, "a", "c", "a"], dtype="str"),
        pd.Series(["b", None, "a", "c", "a"], dtype=object),
        pd.Series(pd.Categorical(["b", None, "a", "c", "a"], ["c", "b", "a"])),
        pd.Series(pd.Categorical([9, None, 2, 10, 2])),
        pd.Series([2**62 + 1, None, 2**62, 2**62 + 2, 2**62], dtype="Int64"),
        pd.Series(pd.to_datetime(["2024-02-01", None, "2023-12-31", "2025-01-01", "2023-12-31"])),
    ],
    ids=lambda values: str(values.dtype),
)
def test_every_kind_of_column_sorts_stably_with_missing_last(values):
    field = Table.from_frame(values.to_frame("x")).schema["x"]
    assert sorted_rows(values, field, None, False, Task()).tolist() == [2, 4, 0, 3, 1]
    assert sorted_rows(values, field, None, True, Task()).tolist() == [3, 0, 2, 4, 1]
    assert sorted_rows(values, field, np.array([0, 1, 4]), False, Task()).tolist() == [4, 0, 1]


def test_an_ordinal_sorts_in_its_own_order_and_declared_codes_come_last():
    table = Table.from_frame(pd.DataFrame({"size": ["high", "low", "mid"], "n": [5, -99, 1]}))
    size = table.schema["size"].model_copy(update={"level": Level.ORDINAL, "values": ("low", "mid", "high")})
    number = table.schema["n"].model_copy(update={"missing_codes": (-99,)})
    assert sorted_rows(table.frame["size"], size, None, False, Task()).tolist() == [1, 2, 0]
    assert sorted_rows(table.frame["n"], number, None, False, Task()).tolist() == [2, 0, 1]


def test_numbers_line_up_but_small_ones_are_not_shown_as_zero(views):
    frame = pd.DataFrame({"price": [1.5, 20.25, 3.0], "dose": [1 / 3, 2e-8, 0.000123456789012]})
    views.show_table(Table.from_frame(frame))
    assert column(views, 0) == ["1.50", "20.25", "3.00"]
    assert column(views, 1) == ["0.3333", "2e-08", "0.0001235"]


def test_a_declared_missing_code_keeps_its_value_and_is_marked(views):
    table = Table.from_frame(pd.DataFrame({"n": [5, -99]}))
    views.show_table(table.with_fields(table.schema["n"].model_copy(update={"missing_codes": (-99,)})))
    assert column(views) == ["5", "-99"]
    assert [views.table.grid.records.cell(row, 0).missing for row in (0, 1)] == [False, True]


def test_copied_text_stays_text_and_numbers_stay_exact(qtbot, views):
    texts = ["007", "=1+1", "<b>学生</b>", 'a\t"b"']
    views.show_table(Table.from_frame(pd.DataFrame({"=name": texts, "n": [-1 / 3, np.nan, 2, 1e17]})))
    click_cell(views.table.grid, 0, 0)
    qtbot.keyClick(views.table.grid, Qt.Key.Key_A, CONTROL)
    data = copy(qtbot, views)
    cells = Pasted(data.html()).cells
    assert cells[::2] == [[text, True] for text in ["=name", *texts]]
    assert cells[3::2] == [[str(-1 / 3), False], ["", False], ["2", False], ["1" + "0" * 17, True]]
    plain = pd.read_csv(io.StringIO(data.text()), sep="\t", dtype=str)
    assert plain["'=name"].tolist() == ["007", "'=1+1", "<b>学生</b>", 'a\t"b"']


def test_a_block_of_sorted_cells_is_copied_as_it_is_seen(qtbot, views):
    views.show_table(Table.from_frame(pd.DataFrame({"a": [3, 1, 2], "b": [30, 10, 20], "c": [7, 8, 9]})))
    click_heading(views.table.grid, 0)
    settle(qtbot, views)
    click_cell(views.table.grid, 0, 0)
    click_cell(views.table.grid, 1, 1, Qt.KeyboardModifier.ShiftModifier)
    assert copy(qtbot, views).text().split() == ["1", "10", "2", "20"]


def test_a_column_is_copied_with_its_name(qtbot, views):
    views.show_table(Table.from_frame(pd.DataFrame({"a": [3, 1], "b": [30, 10]})))
    grid = views.table.grid
    at = grid.visualRect(grid.records.index(0, 1)).center()
    choose(context_menu(grid.viewport(), at), "Select Column")
    assert copy(qtbot, views).text().split() == ["b", "30", "10"]


def test_too_many_cells_are_refused_with_a_cure(qtbot, views, monkeypatch):
    monkeypatch.setattr(clipboard, "MOST_CELLS", 3)
    views.show_table(Table.from_frame(pd.DataFrame({"a": [3, 1], "b": [30, 10]})))
    with qtbot.waitSignal(views.failed) as failure:
        copy(qtbot, views)
    assert "Export node" in failure.args[0]


def test_the_end_of_a_million_rows_is_shown_without_reading_the_rest(qtbot, views, monkeypatch):
    views.show_table(Table.from_frame(pd.DataFrame({"n": np.arange(1_000_000)[::-1]})))
    grid = views.table.grid
    click_heading(grid, 0)
    settle(qtbot, views)
    click_cell(views.table.grid, 0, 0)
    qtbot.keyClick(grid, Qt.Key.Key_End, CONTROL)
    qtbot.keyClick(grid, Qt.Key.Key_A, CONTROL)
    grid.grab()
    assert grid.records.index(grid.rowAt(grid.viewport().height() - 25), 0).data() in ("999998", "999999")
    assert len(grid.records._blocks) < 10


def test_a_table_without_rows_shows_its_fields(views):
    table = Table.from_frame(pd.DataFrame({"a": [1], "b": ["x"]})).take(np.array([False]))
    views.show_table(table, "Nothing")
    views.table.grab()
    assert views.table.caption.text() == "Nothing · 0 records, 2 fields"
