import io
import random
import struct
import subprocess
import sys
import threading
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from workbench import WorkbenchError
from workbench.data.fields import Level
from workbench.data.reading import ReadOptions, delimited, limits
from workbench.data.reading import workbook as workbooks
from workbench.data.reading.dialect import Dialect
from workbench.data.reading.reader import Reader, UnreadableError, read
from workbench.task import Cancelled, Task

FILES = Path(__file__).with_name("files")
SAMPLES = Path(__file__).parents[3] / "resources" / "samples"
ROWS = [
    ["姓名", "城市", "收入"],
    ["林小舟", "苏州", 8200.5],
    ["何雨桐", "西安", 7600],
    ["唐一鸣", "长沙", 12300],
]
HTML = (
    "<html><body><table>"
    + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS)
    + "</table>"
)


def joined(delimiter=",", end="\n"):
    return "".join(delimiter.join(map(str, row)) + end for row in ROWS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", "，", "；", ", ", "  ", "\u3000"])
def test_encodings_and_delimiters(read_bytes, records, encoding, delimiter):
    assert records(read_bytes(joined(delimiter, "\r\n").encode(encoding))) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        joined(end="\r"),
        "sep=:\n" + joined(":"),
        joined() + "\x1a",
        joined("\t"),
        HTML,
        HTML.replace("<html><body>", "<h2>名单</h2>"),
    ],
)
def test_text_under_any_name(read_bytes, records, text):
    assert records(read_bytes(text.encode(), "export.xls")) == ROWS


def test_a_given_encoding_and_delimiter(read_bytes, records):
    assert records(read_bytes(joined("~").encode("utf-16-le"), encoding="utf-16-le", delimiter="~")) == ROWS
    with pytest.raises(WorkbenchError, match="no encoding named"):
        read_bytes(b"a\n1", encoding="rot13")


def test_a_line_in_another_encoding_is_named(read_bytes):
    with pytest.raises(WorkbenchError, match="Line 9001 "):
        read_bytes("城市,1\n".encode() * 9000 + "苏州,2\n".encode("gbk"))


def test_a_picture_is_refused(read_bytes):
    with pytest.raises(WorkbenchError, match="not a table"):
        read_bytes(b"\xff\xd8\xff\xe0\0\x10JFIF\0\1")


def test_quotes(read_text, records):
    assert records(read_text('a,b\n"x,\n""y""",5" pipe\n'))[1] == ['x,\n"y"', '5" pipe']
    assert records(read_text("a,b\n'x, y',1\n'z',2\n"))[1] == ["x, y", 1]
    assert records(read_text("a,b\n'007,'01\n'008,'02\n"))[1] == ["007", "01"]
    assert records(read_text('a\tb\n"x\t1\ny\t2\n', quote="none"))[1] == ['"x', 1]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("odd", ["", '0,5" pipe\n'])
def test_cutting_a_file_into_pieces_never_cuts_a_cell(read_bytes, monkeypatch, encoding, odd):
    monkeypatch.setattr(delimited, "_PIECE_BYTES", 1)
    text = "编号,说明\n" + odd + "".join(f'{n},"第一行\n\n第{n}行"\n' for n in range(2000))
    assert read_bytes(text.encode(encoding)).frame["说明"].tolist()[-2000:] == [
        f"第一行\n\n第{n}行" for n in range(2000)
    ]


@pytest.mark.parametrize(
    "names", ["身高,体重", "城市,收入", "性别,年龄", "姓名,成绩", "地区,销量", "温度,等级"]
)
def test_two_chinese_names_are_enough_to_tell_the_encoding(read_bytes, names):
    assert ",".join(read_bytes(f"{names}\n1,2\n3,4\n".encode("gbk")).frame) == names


@pytest.mark.parametrize(
    ("encoding", "words"), [("gbk", "男女"), ("gbk", "是否"), ("big5", ["台北", "高雄"])]
)
@pytest.mark.parametrize("plain_rows", [0, 100_000])
def test_one_column_of_two_chinese_words_is_enough_however_late(read_bytes, encoding, words, plain_rows):
    text = "id,kind\n" + "1,none\n" * plain_rows + "".join(f"{n},{words[n % 2]}\n" for n in range(300))
    assert read_bytes(text.encode(encoding)).frame["kind"].tolist()[-2:] == list(words)


@pytest.mark.parametrize("word", ["职业", "女", "良", "年龄"])
def test_a_lone_word_s_encoding_is_always_told_and_one_click_puts_it_right(read_bytes, word):
    data = f"id,{word}\n1,2\n3,4\n".encode("gbk")
    reading = read_bytes(data)
    (note,) = reading.notes
    if word not in reading.frame:
        reading = read_bytes(data, encoding=note.fixes[0].value)
    assert list(reading.frame) == ["id", word]


def test_plain_and_chinese_commas_typed_in_one_file(read_text, records):
    for count in (1, 2, 5):
        assert records(read_text(joined().replace(",", "，", count))) == ROWS
    assert records(read_text("a,b\n1,好，快\n2,差\n3\n"))[1] == [1, "好，快"]


@pytest.mark.parametrize("suffix", ["xls", "xlsm", "ods", "html"])
def test_a_formatted_report_reads_the_same_however_it_was_saved(records, suffix):
    names, *rows = records(read(FILES / f"marks.{suffix}"))
    assert names[:8] == ["班级", "学号", "姓名", "成绩_语文", "成绩_数学", "出勤", "日期", "费用"]
    assert rows[1] == [
        "一班",
        "000045",
        "李 四",
        72,
        0,
        0.8,
        pd.Timestamp("2024-03-06"),
        0,
        "11010119900307123X",
        None,
    ]
    assert [row[:2] for row in rows[2:]] == [["二班", "100001"], ["二班", "000007"]]


def test_a_format_of_zeros_never_rounds_a_value(workbook, records):
    path = workbook([[None, "code", "size"], [None, 7, 1.5], [None, 12, 2]])
    book = openpyxl.load_workbook(path)
    for cell in (*book.active["B"], *book.active["C"]):
        cell.number_format = "000"
    book.save(path)
    assert records(read(path))[1:] == [["007", 1.5], ["012", 2]]


def test_names_in_an_html_table_of_their_own(read_text, records):
    page = "<div><table><tr><th>a<th>b</table><table><tr><td>p<td>x<tr><td>q<td>y</table>"
    assert records(read_text(page)) == [["a", "b"], ["p", "x"], ["q", "y"]]


def test_binary_workbook(read_bytes, records):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    cells = b""
    for number, row in enumerate(ROWS):
        cells += record(0, struct.pack("<I21x", number))
        for column, value in enumerate(row):
            kind, body = (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            cells += record(kind, struct.pack("<I4x", column) + body)
    link = '<Relationships><Relationship Id="r" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    parts = {
        "_rels/.rels": link.format(kinds + "officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": link.format(kinds + "worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": record(156, bytes(8) + text("r") + text("S")) + record(144) + record(132),
        "xl/worksheets/sheet1.bin": record(148, struct.pack("<4I", 0, 3, 0, 2))
        + record(145)
        + cells
        + record(146)
        + record(130),
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    assert records(read_bytes(data.getvalue(), "t.xlsb")) == ROWS


def test_pasted_cells(records):
    assert records(read(joined("\t"))) == ROWS
    assert records(read("place\tn\nYork, UK\t1,200\nBath, UK\t1,300.5\n"))[1] == ["York, UK", 1200]


def test_html_spans_entities_and_the_largest_table(read_text, records):
    page = """<!DOCTYPE html><style>td {x: y}</style><table><tr><td>Menu</td></tr></table>
    <table><tr><th rowspan=2>name<th colspan=2>marks</tr><tr><th>a<th>b</tr>
    <tr><td><b>R&amp;D</b>&nbsp;</td><td>1</td><td>2</td></tr><tr><td>x<br>y</td><td>3</td><td></td></tr></table>"""
    assert records(read_text(page)) == [["name", "marks_a", "marks_b"], ["R&D", 1, 2], ["x\ny", 3, None]]


def test_excel_2003_xml(read_text, records):
    page = """<?xml version="1.0"?><Workbook><Worksheet ss:Name="S"><Table>
    <Row><Cell><Data>a</Data></Cell><Cell><Data>b</Data></Cell></Row>
    <Row><Cell ss:Index="2"><Data ss:Type="Number">2</Data></Cell></Row>
    <Row><Cell><Data><![CDATA[x<y]]></Data></Cell><Cell/></Row></Table></Worksheet></Workbook>"""
    assert records(read_text(page)) == [["a", "b"], [None, 2], ["x<y", None]]


def test_opendocument(read_bytes, records):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>',
        )
    assert records(read_bytes(data.getvalue(), "t.ods")) == ROWS


def test_the_first_sheet_with_a_table_is_chosen(workbook, read_bytes, records):
    path = workbook(
        Empty=[],
        Title=[["Survey"], ["2024"]],
        说明=[["字段", "含义"], ["a", "b"]],
        Old=[["x", "y"], [1, 2]],
        Data=ROWS,
    )
    book = openpyxl.load_workbook(path)
    book["Old"].sheet_state = "hidden"
    book.save(path)
    reading = read_bytes(path.read_bytes(), "renamed.xls")
    assert (records(reading), reading.used["sheet"]) == (ROWS, "Data")
    assert (
        list(read(path, ReadOptions(sheet=4)).frame)
        == list(read(path, ReadOptions(sheet="old")).frame)
        == ["x", "y"]
    )
    with pytest.raises(UnreadableError, match="no sheet “Gone”") as refusal:
        read(path, ReadOptions(sheet="Gone"))
    assert refusal.value.sheets == ("Empty", "Title", "说明", "Old", "Data")


def test_old_and_locked_workbooks(records):
    assert records(read(FILES / "excel95_gbk.xls"))[1] == [
        "罗映川",
        "财务部",
        pd.Timestamp("1996-03-18"),
        2150.5,
    ]
    assert read(FILES / "dates_1904.xlsx").frame["placed"][0] == pd.Timestamp("2024-02-29")
    with pytest.raises(WorkbenchError, match=r"protected by a password\. Open"):
        read(FILES / "password.xlsx")


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize("name", ["Students.xls", "学生.xls"])
def test_the_samples_lose_nothing(name):
    for sheet in (0, 1):
        expected = pd.read_excel(SAMPLES / name, sheet, engine="calamine")
        frame = read(SAMPLES / name, ReadOptions(sheet=sheet + 1)).frame
        pd.testing.assert_frame_equal(frame.astype(object), expected.astype(object))


def test_spss_labels_levels_and_declared_missing_values(tmp_path, records):
    path = tmp_path / "调查.zsav"
    pyreadstat.write_sav(
        pd.DataFrame({"满意": [3.0, 1, 2, 9], "age": [30.0, 999, 41, 52], "code": ["01", "02", "", "NA"]}),
        str(path),
        compress=True,
        variable_value_labels={"满意": {1: "低", 2: "中", 3: "高", 9: "拒答"}, "age": {52: "52 or over"}},
        missing_ranges={"满意": [9], "age": [{"lo": 900, "hi": 999}]},
        variable_measure={"满意": "ordinal", "age": "scale"},
    )
    reader = Reader()
    reading = reader.read(path, ReadOptions(), Task())
    assert records(reading)[1:] == [["高", 30, "01"], ["低", None, "02"], ["中", 41, None], [None, 52, "NA"]]
    field = reading.table().schema["满意"]
    assert (field.level, field.values) == (Level.ORDINAL, ("低", "中", "高"))
    assert reader.read(path, ReadOptions(value_labels=False), Task()).frame["满意"][0] == 3


def test_parquet_keeps_its_types(tmp_path, records):
    columns = {
        "id": [110101199003071237, None],
        "text": ["12", "13"],
        "price": [Decimal("1.10"), None],
        "small": pa.array([0.1, 2], pa.float32()),
        "day": [date(2024, 3, 5), None],
        "flag": [True, None],
        "list": [[1], []],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    reading = read(tmp_path / "t.parquet")
    assert records(reading)[1:] == [
        ["110101199003071237", "12", 1.1, 0.1, pd.Timestamp("2024-03-05"), True],
        [None, "13", None, 2, None, None],
    ]
    assert "“list”" in reading.notes[0].text
    assert len(reading.table().schema) == 6
    assert read(tmp_path / "t.parquet", ReadOptions(as_number=("text",))).frame["text"].tolist() == [12, 13]


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(WorkbenchError, match=r"gone\.csv.*no such file"):
        read(tmp_path / "gone.csv")
    with pytest.raises(WorkbenchError, match="Check that it is a file"):
        read(tmp_path)


def test_limits(read_text, workbook, monkeypatch):
    with pytest.raises(WorkbenchError, match="20,001 columns"):
        read_text("a," * 20_000 + "a\n1")
    with pytest.raises(WorkbenchError, match="more cells than the limit"):
        read_text("a," * 15_000 + "a\n" + "1,2\n" * 20_000)
    with pytest.raises(WorkbenchError, match="columns, over the limit"):
        read_text("<table><tr><td colspan=99999999>a")
    path = workbook(ROWS)
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(WorkbenchError, match="GB of data"):
        read(path)


@pytest.mark.parametrize(
    ("strays", "corner"),
    [
        (["XFD1048576"], "row 1,048,576 and column 16,384"),
        (["CL1000000"], "row 1,000,000 and column 90"),
        (["XFD2500"], "row 3,001 and column 16,384"),
        (["A1048576", "BA2500"], "row 1,048,576 and column 53"),
    ],
)
def test_a_stray_far_cell_in_a_long_sheet_is_named_and_spoils_no_other(workbook, records, strays, corner):
    path = workbook(long=[ROWS[0], *ROWS[1:] * 1000], other=ROWS)
    book = openpyxl.load_workbook(path)
    for stray in strays:
        book["long"][stray] = 1
    book["other"]["XFD1048576"].number_format = "0.0"
    book.save(path)
    with pytest.raises(WorkbenchError, match=corner):
        read(path)
    assert records(read(path, ReadOptions(sheet="other"))) == ROWS


def test_a_stray_far_cell_in_a_long_opendocument_sheet_is_named(read_bytes):
    row = (
        '<table:table-row>{}<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    gap = '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
    rows = row.format("") * 5000 + gap + row.format('<table:table-cell table:number-columns-repeated="99"/>')
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}{gap}</table:table>')
    with pytest.raises(WorkbenchError, match="row 905,001 and column 100,"):
        read_bytes(data.getvalue())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_a_sheet_too_large_for_the_memory_is_refused_and_the_process_lives(workbook):
    path = workbook(ROWS)
    book = openpyxl.load_workbook(path)
    book.active["X1000000"] = 1
    book.save(path)
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as saved, zipfile.ZipFile(path, "w") as archive:
        for name in saved.namelist():  # not every program states the sheet's size
            archive.writestr(name, saved.read(name).replace(b'<dimension ref="A1:X1000000"', b"<dimension"))
    script = (
        "import resource, sys, workbench; read = workbench.read_table;"
        "resource.setrlimit(resource.RLIMIT_DATA, (3 << 28, 3 << 28)); read(sys.argv[1])"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "not enough memory" in done.stderr


def test_stop_does_not_wait_for_a_library_call(workbook, monkeypatch):
    task, release = Task(), threading.Event()

    def stuck(data):
        task.cancel()
        release.wait(30)

    monkeypatch.setattr(workbooks, "check_archive", stuck)
    with pytest.raises(Cancelled):
        read(workbook(ROWS), task=task)
    assert any(thread.name == "workbench-work" for thread in threading.enumerate())
    release.set()


def test_progress_only_rises():
    seen = []
    read(
        "a,b\n" + "1,xxxxxxxxxxxxxxxxxxxxxxxxxxx\n" * 400_000,
        task=Task(lambda done, message: seen.append(done)),
    )
    assert len(set(seen)) > 2
    assert seen == sorted(seen)


def test_a_reader_notices_that_the_file_changed(tmp_path):
    reader, path = Reader(), tmp_path / "t.csv"
    for text in ("1", "22"):
        path.write_text(f"a\n{text}\n")
        assert reader.read(path, ReadOptions(), Task()).frame["a"][0] == int(text)


def damaged(data, chance):
    data = bytearray(data)
    for _change in range(chance.choice([1, 3, 20])):
        at = chance.randrange(len(data))
        data[at : at + chance.choice([0, 1, 1, 1, 9])] = chance.choice(
            [chance.randbytes(1), b'"', b",", b"\n", b"\xff"]
        )
    return bytes(data[: chance.choice([None, None, None, chance.randrange(len(data))])])


def sound_file(kind, workbook):
    if kind == "parquet":
        return pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_parquet()
    if kind == "xlsx":
        return workbook(ROWS).read_bytes()
    texts = {"csv": "Title\n" + joined() + "合计,,28100.5\n\n注：2024/1/2\n", "html": HTML}
    return texts[kind].encode() if kind in texts else (FILES / kind).read_bytes()


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        ("csv", 80),
        ("html", 40),
        ("xlsx", 40),
        ("parquet", 60),
        ("excel95_gbk.xls", 60),
        ("marks.ods", 20),
        ("marks.xls", 30),
        ("survey.sav", 2),
    ],
)
def test_a_damaged_file_gives_a_table_or_a_workbench_error(workbook, read_bytes, kind, count):
    data, chance, refused = sound_file(kind, workbook), random.Random(5), 0
    for _trial in range(count):
        try:
            assert len(read_bytes(damaged(data, chance)).table())
        except WorkbenchError:
            refused += 1
    assert refused


def test_any_jumble_of_cells_gives_a_table_or_a_workbench_error():
    chance = random.Random(7)
    cells = [
        "",
        "",
        "a",
        "b",
        "1",
        "2",
        "2020",
        "1,5",
        "007",
        "合计",
        "Total",
        "平均",
        "注：x",
        "?",
        "1/2/2024",
        "5%",
        "(kg)",
        '"',
    ]
    for _trial in range(200):
        width = chance.randint(1, 4)
        text = "\n".join("\t".join(chance.choices(cells, k=width)) for _row in range(chance.randint(1, 7)))
        try:
            assert len(read(text).table())
        except WorkbenchError as error:
            assert "pasted table" in str(error)


def test_the_quick_parser_gives_what_the_general_one_does_or_nothing():
    chance, names, taken = random.Random(0), ["0", "1"], 0
    for _trial in range(1500):
        dialect = Dialect(",", chance.choice(['"', ""]))
        cells = chance.choices(["a", "", '"', '""', '"b,\n"', 'c"d', '"e"f', "\\", "é"], k=6)
        ends = chance.choices(["\n", "\r\n", "\r", "\n\n", ""], k=3)
        piece = "".join(f"{cells[2 * row]},{cells[2 * row + 1]}{ends[row]}" for row in range(3)).encode()
        if (quick := delimited._parsed_full_rows(piece, dialect, names)) is not None:
            taken += 1
            assert quick.equals(delimited._parsed_any_rows(piece, dialect, names, False)), piece
    assert taken > 300
