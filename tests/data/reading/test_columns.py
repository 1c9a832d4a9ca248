import csv
import io
import math
from datetime import date, datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

import workbench
from workbench.data.reading import ReadOptions
from workbench.data.reading.reader import read


@pytest.fixture
def column(read_text, records):
    def read_column(cells, between=",", **options):
        text = io.StringIO()
        csv.writer(text, delimiter=between).writerows(
            [["key", "x"], *([f"r{n}", cell] for n, cell in enumerate(cells))]
        )
        reading = read_text(text.getvalue(), **options)
        return [row[1] for row in records(reading)[1:]], reading.notes

    return read_column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234,567.5", "12,000", "-3"], [1234567.5, 12000, -3]),
        (["12.5%", "-0.7 %", "0"], [0.125, -0.007, 0]),
        (["¥1,200.50", "￥30", "-¥5", "45元", "¥-2"], [1200.5, 30, -5, 45, -2]),
        (["$1,200", "($35.10)", "$(2)", "7-"], [1200, -35.1, -2, -7]),
        (["¥ 1,200.00", "￥ -  ", "Err:502"], [1200, 0, None]),
        (["1.1万", "3亿", "800"], [11000, 3e8, 800]),
        (["１２．５", "\u3000７", "−4", "+3"], [12.5, 7, -4, 3]),
        (["1\xa0234,5", "7,25", "1.000,1"], [1234.5, 7.25, 1000.1]),
        (["1'234.5", "1e3", ".5", "2.E-2"], [1234.5, 1000, 0.5, 0.02]),
        (["1", "NA", "?", "null", "-", "#DIV/0!", "nan", " ", "."], [1, *[None] * 8]),
        (["0", "0.5", "inf"], [0, 0.5, math.inf]),
        (['="12"', "'13", "`14.5", "\t15"], [12, 13, 14.5, 15]),
        (["1.5e20", "999999999999999"], [1.5e20, 999999999999999]),
    ],
)
def test_numbers(column, cells, values):
    assert column(cells)[0] == values


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "100"],
        ["110101199003071237", "11010119900307123X", "110101199003071238"],
        ["9007199254740993", "1"],
        ["+8613800138000", "+8613900139000"],
        ["NA", "None", "EU", "null"],
        ["0x1F", "0x20"],
        ["(1)", "(2)", "(1)"],
        ["①", "②", "10²"],
        ["1,3", "2", "2,4"],
        ["1,2,3", "2", "2,4"],
        ["$5", "€6"],
        ["1-5", "6-10"],
        ["1.2.10", "1.3.11"],
        ["2024-03", "2024-04"],
        ["08:30", "09:15"],
        ["2024.1", "2024.10", "2024.11"],
        ["1.10101E+17", "3.20102E+17"],
        ["+", "-", "+"],
        ["TRUE", "FALSE"],
        ["12%", "15", "30%"],
        ["2023-02-29", "2023-02-28", "2023-02-27"],
    ],
)
def test_text_stays_as_written(column, cells):
    assert column(cells)[0] == cells


def test_floats_are_exact_by_the_quick_way_and_the_slow(column):
    values = (
        np.random.default_rng(1).normal(size=500) * 10.0 ** np.arange(-250, 250).clip(None, 10)
    ).tolist()
    assert column([repr(value) for value in values])[0] == values
    assert column([f"{value!r} " for value in values])[0] == values


def test_the_last_cell_of_a_long_column_counts(read_text):
    frame = read_text("a,b\n" + "10,1\n" * 600_000 + "010,2.5\n").frame
    assert (frame["a"].iloc[-1], frame["a"].iloc[0], frame["b"].iloc[-1]) == ("010", "10", 2.5)


def test_a_long_column_of_distinct_values_follows_the_same_rules(read_text):
    frame = read_text("a,b\n" + "".join(f" id{n} ,${n}\n" for n in range(30_000)) + "?,-\n,$1\n").frame
    assert frame.iloc[29_999].tolist() == ["id29999", 29_999]
    assert frame.isna().sum().tolist() == [2, 1]


def test_the_decimal_mark_is_settled_for_the_whole_file(read_text, records):
    assert records(read_text("a;b;c\n1.234;2,5;1,250\n12;3,75;2,500\n"))[1] == [1234, 2.5, 1.25]
    assert records(read_text("a;b;c\n1.234;2.5;1,250\n12;3.75;2,500\n"))[1] == [1.234, 2.5, 1250]


def test_a_point_that_could_mark_thousands_is_pointed_out(read_text, records):
    text = "age;income\n26;69.800\n57;950\n"
    reading = read_text(text)
    (note,) = (note for note in reading.notes if note.kind == "warning")
    assert records(reading)[1] == [26, 69.8]
    assert [records(read_text(text, decimal=fix.value))[1][1] for fix in note.fixes] == [69800, 69.8]
    for settled in (text + "31;2.5\n", text.replace(";", ",")):
        assert not any("thousands" in note.text for note in read_text(settled).notes)


def test_a_word_is_one_category_however_its_accent_is_stored(read_text):
    joined, apart, alone = "Z\u00fcrich", "Zu\u0308rich", "Ko\u0308ln"
    frame = read_text(f"city,n\n{joined},1\n{apart},2\n{alone},3\n", encoding="utf-8").frame
    assert frame.city.tolist() == [joined, joined, alone]


def test_a_comma_that_could_be_either_is_asked_about(column):
    values, notes = column(["1,250", "2,500"], ";")
    assert values == ["1,250", "2,500"]
    answers = [column(values, ";", decimal=fix.value)[0] for fix in notes[0].fixes]
    assert answers == [[1.25, 2.5], [1250, 2500]]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *(
            (cell, "2024-03-05")
            for cell in ["2024-03-05", "2024/3/5", "2024.3.5", "2024年3月5日", "２０２４年０３月０５日"]
        ),
        *(
            (cell, "2024-03-05")
            for cell in ["5 March 2024", "Mar 5, 2024", "05-Mar-24", "Tue, 5 Mar 2024", "March 5th, 2024"]
        ),
        ("2024年3月5日 星期二", "2024-03-05"),
        ("2024年3月5日 10时", "2024-03-05 10:00"),
        ("05MAR2024", "2024-03-05"),
        ("05mar2024:08:07:09", "2024-03-05 08:07:09"),
        ("05-3月 -24", "2024-03-05"),
        ("25/03/2024", "2024-03-25"),
        ("25.03.2024", "2024-03-25"),
        ("3/25/24", "2024-03-25"),
        ("2024/3/5 8:07", "2024-03-05 08:07"),
        ("2024/3/5 下午 1:07:09", "2024-03-05 13:07:09"),
        ("3/25/2024 12:07:09 AM", "2024-03-25 00:07:09"),
        ("2024-03-05T08:07:09.25+08:00", "2024-03-05 08:07:09.25"),
        ("2024-03-05T08:07:09Z", "2024-03-05 08:07:09"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_dates(column, cell, moment):
    assert column([cell, "", "N/A"])[0] == [pd.Timestamp(moment), None, None]


def test_day_and_month_are_never_guessed(column):
    cells = ["01/01/2024", "01/02/2024"]
    values, (warning,) = column(cells)
    assert values == cells
    assert (warning.kind, "01/02/2024" in warning.text) == ("warning", True)
    answers = [column(cells, date_order=fix.value)[0][1] for fix in warning.fixes]
    assert answers == [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-01-02")]
    assert column([*cells, "13/02/2024"])[0][1] == pd.Timestamp("2024-02-01")
    assert column(["13/02/2024", "02/13/2024"])[0] == ["13/02/2024", "02/13/2024"]


def test_day_counts_under_a_dates_name_are_pointed_out(read_text):
    text = "入职日期,n\n45356,1\n45356.5,2\n"
    (warning,) = read_text(text).notes
    frame = read_text(text, **dict(warning.fixes[0].applied(ReadOptions()))).frame
    assert frame["入职日期"].tolist() == [pd.Timestamp("2024-03-05"), pd.Timestamp("2024-03-05 12:00")]


@pytest.mark.parametrize(
    ("name", "is_asked"),
    [("joined", True), ("created_at", True), ("出生年月", True), ("pay", False), ("overtime", False)],
)
def test_only_a_name_that_suggests_a_date_raises_the_question(read_text, name, is_asked):
    reading = read_text(f"{name},n\n45356,1\n45400,2\n")
    assert (reading.frame[name].tolist(), bool(reading.notes)) == ([45356, 45400], is_asked)


@pytest.mark.parametrize("bare", ["45357", "20240306"])
def test_a_number_among_dates_is_a_date_that_lost_its_format(column, bare):
    values, (note,) = column(["2024/3/5", bare, "2024/3/7"])
    assert values == list(pd.date_range("2024-03-05", periods=3)) and f"“{bare}” in row 3" in note.text
    for cells in (["2024/3/5", bare, bare], ["2024/3/5", "99999", "2024/3/7"]):
        assert column(cells)[0] == cells


@pytest.mark.parametrize(("epoch", "count"), [(WINDOWS_EPOCH, 45357), (MAC_EPOCH, 43895)])
def test_days_are_counted_from_the_workbooks_own_day_zero(tmp_path, epoch, count):
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in (["a", "b"], [date(2024, 3, 5), count], [count, count], [date(2024, 3, 7), count]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    frame = read(tmp_path / "t.xlsx", ReadOptions(as_date=("b",))).frame
    assert frame.iloc[1].tolist() == [pd.Timestamp("2024-03-06")] * 2


@pytest.mark.parametrize("code", ['yyyy"年"m"月"', "mmm-yy", "yyyymmdd", "[$-404]e/m/d;@", "[$-804]aaaa;@"])
def test_a_cell_formatted_as_a_date_is_one_under_any_name(workbook, code):
    path = workbook([["pay", "n"], [45356, 1]])
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format = code
    book.save(path)
    assert read(path).frame["pay"].tolist() == [pd.Timestamp("2024-03-05")]


def test_columns_of_the_same_words_each_keep_their_own_values_notes_and_settings(read_text, records):
    reading = read_text("a,b,c\nYes,yes,?\nyes,?,Yes\n?,yes,Yes\nYes,Yes,yes\n", merge_case=("a", "b"))
    assert records(reading)[1:] == [
        ["Yes", "yes", None],
        ["Yes", None, "Yes"],
        [None, "yes", "Yes"],
        ["Yes", "yes", "yes"],
    ]
    assert [note.fixes[0].value for note in reading.notes] == ["c", "a", "b", "c"]


def test_typed_commas_among_a_workbooks_numbers(workbook):
    assert read(workbook([["pay"], ["8200,5"], [17600], ["12300,25"]])).frame["pay"].sum() == 38100.75
    assert read(workbook([["choice"], ["1,3"], [2], ["2,4"]])).frame["choice"].tolist() == ["1,3", "2", "2,4"]


def test_compact_dates_on_request(column):
    assert column(["20240305", "20241231"], as_date=("x",))[0][1] == pd.Timestamp("2024-12-31")


def test_stray_words_are_reported_with_their_rows_and_one_click_makes_them_missing(column):
    cells = ["88", "缺考", "92.5", "61", "缺考", "70"]
    values, (warning,) = column(cells)
    assert values == cells
    assert "“缺考” in rows 3, 6" in warning.text
    assert str(warning).endswith("[Treat as missing: --as-number x]")
    assert column(cells, **dict(warning.fixes[0].applied(ReadOptions())))[0] == [88, None, 92.5, 61, None, 70]


def test_spaces_never_part_categories_and_case_is_merged_on_request(column):
    cells = ["Yes", " Yes\u3000", "yes", "No\xa0", "?"]
    values, notes = column(cells)
    assert values == ["Yes", "Yes", "yes", "No", None]
    assert column(cells, **dict(notes[0].fixes[0].applied(ReadOptions())))[0] == [
        "Yes",
        "Yes",
        "Yes",
        "No",
        None,
    ]


def test_overrides_of_type_and_missing_words(column):
    assert column(["1.50", "?"], as_text=("x",))[0] == ["1.50", "?"]
    assert column(["007", "8"], as_number=("x",))[0] == [7, 8]
    assert column(["-99", "8"], missing=("-99",))[0] == [None, 8]
    assert "no such field" in column(["1"], as_text=("y",))[1][0].text


def test_few_categories_come_sorted_and_coded(read_text):
    frame = read_text("a,b\n" + "".join(f"{'cab'[n % 3]},t{n}\n" for n in range(300))).frame
    assert list(frame["a"].cat.categories) == ["a", "b", "c"]
    assert frame["b"].dtype == "str"


def test_read_table_warns_of_what_it_could_not_settle(tmp_path):
    (tmp_path / "t.csv").write_text("d,n\n01/02/2024,1\n03/04/2024,2\n")
    with pytest.warns(UserWarning, match="date_order='dmy'"):
        workbench.read_table(tmp_path / "t.csv")


def test_a_workbook_mixes_stored_and_typed_cells(workbook, records):
    rows = [
        ["number", "seat", "day", "clock", "flag", "phone"],
        [1.234, 12, date(2024, 3, 5), time(8, 30), True, 13800138000],
        ["2,5", "A3", "2024.3.6", time(9), False, "0571-88"],
        ["#N/A", 0.5, datetime(2024, 3, 7, 8), None, None, "none"],
    ]
    assert records(read(workbook(rows), ReadOptions(decimal="comma", missing=("none",))))[1:] == [
        [1.234, "12", pd.Timestamp("2024-03-05"), "08:30:00", "TRUE", "13800138000"],
        [2.5, "A3", pd.Timestamp("2024-03-06"), "09:00:00", "FALSE", "0571-88"],
        [None, "0.5", pd.Timestamp("2024-03-07 08:00"), None, None, None],
    ]


def test_a_missing_word_also_matches_a_stored_number(workbook, records):
    path = workbook([["a", "b"], [-99, 1], [5, 2]])
    assert records(read(path, ReadOptions(missing=("-99",))))[1:] == [[None, 1], [5, 2]]
