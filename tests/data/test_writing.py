import numpy as np
import openpyxl
import pandas as pd
import pytest

from workbench import WorkbenchError, read_table
from workbench.data.writing import SHEET_ROWS, write_table
from workbench.task import Cancelled, Task

RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "＝1+1", '=HYPERLINK("x")']


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".parquet"])
def test_what_is_written_reads_back_the_same(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "=姓名": pd.Categorical(["林,小舟", '说"好"\n再见', None, "_x0041_", "a\x01b", "林"]),
            "code": pd.Categorical(["007", "110101199003071237", "12", None, "1", "2"]),
            "risky": pd.Categorical(RISKY),
            "real": [0.1 + 0.2, -1e-300, np.nan, 123456789.12345679, 5, np.inf],
            "whole": [1, -2, 3, 4, 5, 10**14],
            "day": pd.to_datetime(["2024-02-29", None, "1850-01-01", *["2000-01-01"] * 3]).as_unit("us"),
            "time": pd.to_datetime(["2024-02-29 08:30:05"] * 6).as_unit("us"),
        }
    )
    write_table(frame, tmp_path / f"表{suffix}")
    pd.testing.assert_frame_equal(read_table(tmp_path / f"表{suffix}"), frame, check_exact=True)


def test_text_never_becomes_a_formula(tmp_path):
    frame = pd.DataFrame({"=name": [*RISKY, "#N/A", "-5", "-"], "n": -1})
    write_table(frame, tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (text, "s") for text in ["=name", *frame["=name"]]
    ]
    write_table(frame, tmp_path / "t.csv")
    written = pd.read_csv(tmp_path / "t.csv", keep_default_na=False)
    assert written["'=name"].tolist() == [*(f"'{text}" for text in RISKY), "#N/A", "-5", "-"]
    assert written["n"].tolist() == [-1] * 9


def test_csv_is_marked_as_unicode_for_excel(tmp_path):
    write_table(pd.DataFrame({"城市": ["苏州"], "mixed": pd.Series([1], dtype=object)}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == '\ufeff"城市","mixed"\n"苏州",1\n'.encode()


def test_long_whole_numbers_keep_their_digits_in_a_sheet(tmp_path):
    write_table(pd.DataFrame({"id": [110101199003071237]}), tmp_path / "t.xlsx")
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].value == "110101199003071237"


@pytest.mark.parametrize(
    ("column", "name", "cause"),
    [
        (range(SHEET_ROWS), "t.xlsx", "1,048,575"),
        (["x" * 40_000], "t.xlsx", "32,767"),
        ([1], "t.xls", r"\.xlsx"),
    ],
)
def test_what_does_not_fit_is_refused_and_not_cut(tmp_path, column, name, cause):
    with pytest.raises(WorkbenchError, match=cause):
        write_table(pd.DataFrame({"a": column}), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".parquet"])
def test_stop_leaves_the_previous_file(tmp_path, suffix):
    path, task = tmp_path / f"t{suffix}", Task()
    path.write_text("before")
    task.cancel()
    with pytest.raises(Cancelled):
        write_table(pd.DataFrame({"a": [1]}), path, task)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "before")


def test_stop_is_heard_while_a_workbook_is_packed(tmp_path):
    task = Task(lambda done, message: task.cancel())  # at the only report, so after the last check of rows
    with pytest.raises(Cancelled):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx", task)
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(WorkbenchError, match=r"Cannot write .*gone"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "gone" / "t.xlsx")
