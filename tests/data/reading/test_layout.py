import pandas as pd
import pytest

from workbench import WorkbenchError
from workbench.data.reading import ReadOptions
from workbench.data.reading.reader import read

NAMES = "shop,kind,orders,sales\n"
BODY = "East,mall,120,36.5\nWest,street,85,29\nSouth,mall,240,81.25\nNorth,street,66,19\n"
CLEAN = [
    ["shop", "kind", "orders", "sales"],
    ["East", "mall", 120, 36.5],
    ["West", "street", 85, 29],
    ["South", "mall", 240, 81.25],
    ["North", "street", 66, 19],
]


@pytest.mark.parametrize(
    "above",
    [
        "Sales report\n",
        "2024年销售表,,,\n单位：万元,,,\n,,,\n",
        ",Sales report,,\n",
        "Sales report,,,\n填报单位：总部,,日期：2024年1月,单位：元\n",
        "Exported by:,admin\nDate:,2024-01-05\n\n",
        "Report,,Year,2024\n\n",
        "Year,2024,,\n",
        "Sales report,,,\nRegion,Coast,,2024/1/5\n",
        "Sales, by shop, for 2024\n",
        "# exported 2024-01-05, by admin, all shops, all kinds, final\n# version 2\n",
        "2024\n",
        "\n\n\n",
        "附件1\n\nSales\n" + "".join(f"key {n},value {n}\n" for n in range(12)) + "\n",
    ],
)
def test_what_stands_above_the_names_is_left_out(read_text, records, above):
    reading = read_text(above + NAMES + BODY)
    assert records(reading) == CLEAN
    assert any(note.kind == "left_out" for note in reading.notes) == bool(above.strip())


@pytest.mark.parametrize(
    "below",
    [
        "合计,,511,165.75\n",
        "合  计,,500,160\n",
        "Total,,511,165.75\n制表人：王,,审核：李,\n",
        "Total,all,511,165.8\n",
        ",,511,165.75\n",
        ",Total,511,165.75\n",
        "\nGrand Total,,511,165.75\n",
        "总计,,511,165.75\n平均,,127.75,41.44\n最高,,240,81.25\n",
        "\nSource: survey\nNote: provisional\n",
        "注：1. 数据为初步统计\n2. 不含网店\n",
        "Source: sales, stock, and other books, 2024\n",
        "* provisional,,,\n",
        "(4 rows affected)\n",
        "共4条记录\n",
        "\nchecked\n",
        "Exported:,2024-01-05\n",
        ",,,2024年1月5日\n",
        "各店平均,,127.8,41.44\n",
        "Averages,,127.75,41.4\n",
        "最高,,240,81.25\n及格人数,,4,4\n及格率,,100%,50%\n",
        "Total sales,,511,165.75\n",
        ",,,\n,,,\n \n",
    ],
)
def test_what_stands_below_the_records_is_left_out(read_text, records, below):
    assert records(read_text(NAMES + BODY + below)) == CLEAN


@pytest.mark.parametrize(
    "last",
    [
        "Total,fuel,70,22",
        "Total Wine,mall,3,1",
        "Total Wine,,3,1",
        "Total Wine,mall,511,1",
        "Total Wine,mall,511,165.75",
        "合计路店,mall,511,165.75",
        "人数,,3,1",
        "Central,mall,511,165.75",
        "合计路店,mall,12,5",
        "Average,mall,100,40",
        "Max,mall,240,3",
        "Harbour,,,",
        "Harbour",
        ",,7,2",
        "Notes & Co,mall,,",
        "#1 Store,mall,4,",
        "\nHarbour,mall,4,2",
        "Harbour,mall,closed,closed",
    ],
)
def test_a_last_record_is_not_taken_for_a_total_or_a_note(read_text, last):
    assert len(read_text(NAMES + BODY + last + "\n").frame) == 5


@pytest.mark.parametrize(
    "second",
    [
        ",,pcs,USD",
        ",,(单),（万元）",
        "门店,类型,订单数,销售额",
        "---,---,---,---",
        ",,,",
        "(1),(2),(3),(4)",
        "甲,乙,1,2",
        "栏次,,1,2",
        ",,满分500,满分100",
    ],
)
def test_units_and_descriptions_under_the_names_are_left_out(read_text, records, second):
    assert records(read_text(NAMES + second + "\n" + BODY)) == CLEAN


@pytest.mark.parametrize(
    "first", ["Quay,mall,缺考,缺考", "Quay,mall,closed,", "Quay,,,", "Quay,mall,NA,-", "Quay,mall,2000,1999"]
)
def test_an_odd_first_record_is_kept(read_text, first):
    frame = read_text(NAMES + first + "\n" + BODY).frame
    assert (list(frame), len(frame)) == (CLEAN[0], 5)


def test_subtotals_and_repeated_names_are_left_out(read_text, records):
    east, west, south, north = BODY.splitlines()
    rows = [
        east,
        west,
        "A 汇总,,205,65.5",
        NAMES.strip(),
        "",
        south,
        north,
        "小计,,306,100.25",
        "总计,,511,165.75",
    ]
    text = NAMES + "\n".join(rows)
    assert records(read_text(text)) == CLEAN
    assert len(read_text(text, keep_rows=True).frame) == 8


def test_a_total_above_the_records_is_left_out(read_text, records):
    assert records(read_text(NAMES + "全国,,511,165.75\n" + BODY)) == CLEAN


def test_a_category_named_total_is_kept(read_text):
    text = "loss,cost\nTotal,900\nPartial,120\nPartial,300\nTotal,420\nPartial,50\nTotal,700\n"
    assert len(read_text(text).frame) == 6


def test_a_total_that_does_not_add_up_can_be_left_out_with_one_click(read_text, records):
    text = NAMES + BODY + "Total,all,999,999\n"
    (warning,) = read_text(text).notes
    assert records(read_text(text, **dict(warning.fixes[0].applied(ReadOptions())))) == CLEAN


def test_a_total_in_the_column_of_serial_numbers_leaves_it_numeric(read_text):
    frame = read_text("序号,姓名,工资\n1,甲,10\n2,乙,20\n3,丙,35\n合计,,65\n").frame
    assert frame["序号"].tolist() == [1, 2, 3]


def test_a_second_table_is_pointed_out(read_text, records):
    text = NAMES + BODY + "\ncity,size,people,area\nYork,big,5,2\nBath,small,3,1\n"
    warning = next(note for note in read_text(text).notes if "Another table" in note.text)
    first, second = (read_text(text, **{fix.setting: fix.value}) for fix in warning.fixes)
    assert records(first) == CLEAN
    assert list(second.frame) == ["city", "size", "people", "area"]


@pytest.mark.parametrize(
    ("text", "names", "count"),
    [
        ("country,2019,2020\nPeru,5,6\nChad,7,8\n", ["country", "2019", "2020"], 2),
        ("2019,2020,2021\n5,6,7\n7,8,1\n", ["2019", "2020", "2021"], 2),
        ("GDP\n\n,2019,2020\nPeru,5,6\nChad,7,8\n", ["field1", "2019", "2020"], 2),
        ("0,1,2\n5,6,1\n7,8,3\n", ["0", "1", "2"], 2),
        ("dose,10,50\nA,0.5,0.7\nB,0.1,0.2\n", ["dose", "10", "50"], 2),
        ("shop,2024-01-01,2024-02-01\nA,5,6\nB,7,8\n", ["shop", "2024-01-01", "2024-02-01"], 2),
        ("店,202401,202402\n东,5,6\n西,7,8\n", ["店", "202401", "202402"], 2),
        ("nm,400.5,401.0,402.5\na,0.1,0.2,0.3\nb,0.2,0.3,0.1\n", ["nm", "400.5", "401.0", "402.5"], 2),
        ("a,1.5,2.5,3.5\nb,2.1,0.2,0.3\nc,0.2,4.3,0.1\n", ["field1", "field2", "field3", "field4"], 3),
        ("吸烟,患病\n吸烟,患病\n吸烟,未患病\n不吸烟,未患病\n", ["吸烟", "患病"], 3),
        ("姓名,联系,\n,城市,邮箱\n张,北京,a@b\n李,上海,c@d\n", ["姓名", "联系_城市", "联系_邮箱"], 2),
        ("调查,\n吸烟,患病\n不吸烟,患病\n吸烟,未患病\n", ["吸烟", "患病"], 2),
        ("n,loss\n1,Part\n2,Part\n3,All\n4,Part\n", ["n", "loss"], 4),
        ("性别,备注\n男,\n女,\n男,\n注：抽样,\n", ["性别", "备注"], 3),
        ("评论\n很好，下次再来\n不错，推荐\n太贵了，不值\n一般\n", ["评论"], 4),
        ("comment\nGood, will return\nBad, too slow\nFine, thanks\n", ["comment"], 3),
        ("名单\n姓名，年龄\n张三，20\n李四，21\n", ["姓名", "年龄"], 2),
        ("Date of birth\n5 Mar 2004\n6 Apr 2001\n", ["Date of birth"], 2),
        ("色泽 根蒂 好瓜\n青绿 蜷缩 是\n乌黑 硬挺 否\n", ["色泽", "根蒂", "好瓜"], 2),
        ("name,city\nAda,York\nBen,Bath\n", ["name", "city"], 2),
        (",city\nAda,York\nBen,Bath\n", ["field1", "city"], 2),
        ("People,,\nname,city,job\nAda,York,cook\nBen,Bath,cook\n", ["name", "city", "job"], 2),
        ("name,city,\nAda,York,late\nBen,Bath,\n", ["name", "city", "field3"], 2),
        ("name,remark\nAda,\nBen,\nCy,late\nDee,\n", ["name", "remark"], 4),
        ("#,name\n1,Ada\n2,Ben\n", ["#", "name"], 2),
        ("a,b\n1,2\n", ["a", "b"], 1),
        ("a,b\nx,y\n", ["a", "b"], 1),
        ("milk,tea\nmilk,tea\nmilk,\n,tea\nmilk,tea\n", ["milk", "tea"], 4),
        ("text,label\nhello,a\nbye,b\nNote: call me,a\n", ["text", "label"], 3),
        ("text,label\nhello,a\nbye,b\nok,a\nRe: " + "and on " * 9 + ",\n", ["text", "label"], 4),
        ("comment\nfine\ngood\nNote: bad\n", ["comment"], 3),
        ("comment\nfine\ngood\n\nNote: unchecked\n", ["comment"], 2),
        ("x,y,z\n<5,>10,<2\n6,7,1\n8,9,1\n7,7,1\n", ["x", "y", "z"], 4),
        ("name,h,w\nAda,tall,unknown\nBen,170,60\nCy,180,70\nDee,175,65\n", ["name", "h", "w"], 4),
        ("T1\nT2\nT3\nT4\nT5\na,b\n1,2\n3,4\n", ["a", "b"], 2),
        ("```csv\na,b\n1,2\n3,4\n```\n", ["a", "b"], 2),
        ("a,b\n\n1,2\n\n3,4\n\n5,\n", ["a", "b"], 3),
        ("a,b\n1,2,\n3,4,\n", ["a", "b"], 2),
        (",,\n,a,b\n,1,2\n,3,4\n", ["a", "b"], 2),
        ("colour\nred\nblue\nred\n", ["colour"], 3),
        ("full name\nTom Reed\nAl Day\n", ["full name"], 2),
        ("name\nTom\nDay, Al\nEve\nIan\n", ["name"], 4),
        ("x\n1\n\n3\n4\n", ["x"], 4),
        ("Heights\n\nx\n1\n2\n3\n4\n", ["x"], 4),
        ("x\n1,5\n2,25\n", ["x"], 2),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', ["field1", "a", "b"], 2),
        ('a,a,a_2,"月\n收入"\n1,2,3,4\n', ["a", "a_3", "a_2", "月收入"], 1),
        ("5.1,3.5,setosa\n4.9,3,setosa\n7,3.2,virginica\n", ["field1", "field2", "field3"], 3),
        ("y,n,dem\nn,y,rep\ny,n,rep\nn,n,dem\n", ["field1", "field2", "field3"], 4),
        (
            "姓名,期中,,期末,,总分\n,语文,数学,语文,数学,\n甲,1,2,3,4,10\n乙,5,6,7,9,27\n",
            ["姓名", "期中_语文", "期中_数学", "期末_语文", "期末_数学", "总分"],
            2,
        ),
        (
            "成绩表,,,,\n,期中,,期末,\n姓名,语文,数学,语文,数学\n甲,1,2,3,4\n乙,5,6,7,9\n",
            ["姓名", "期中_语文", "期中_数学", "期末_语文", "期末_数学"],
            2,
        ),
        (
            "地区,GDP,,人口,\n,2019,2020,2019,2020\n甲,1,2,3,4\n乙,5,6,7,9\n",
            ["地区", "GDP_2019", "GDP_2020", "人口_2019", "人口_2020"],
            2,
        ),
        (
            "姓名,成绩,,,\n,语,数,英,理\n甲,1,2,3,4\n乙,5,6,7,9\n",
            ["姓名", "成绩_语", "成绩_数", "成绩_英", "成绩_理"],
            2,
        ),
    ],
)
def test_names_and_number_of_records(read_text, text, names, count):
    frame = read_text(text).frame
    assert (list(frame), len(frame)) == (names, count)


def test_merged_names_in_three_rows_under_a_merged_title(workbook, records):
    rows = [
        ["成绩表"],
        ["姓名", "成绩", None, None, "评语"],
        [None, "期中", None, "期末"],
        [None, "语文", "数学"],
        ["甲", 1, 2, 3, "好"],
        ["乙", 4, 5, 7, "中"],
    ]
    found = records(read(workbook(rows, ["A1:E1", "A2:A4", "B2:D2", "E2:E4", "B3:C3", "D3:D4"])))
    assert found == [["姓名", "成绩_期中_语文", "成绩_期中_数学", "成绩_期末", "评语"], *rows[4:]]


def test_a_merged_cell_belongs_to_each_of_its_records(workbook):
    rows = [
        [],
        [None, "班级", "分数"],
        [None, "一班", 1],
        [None, None, 2],
        [None, "二班", 3],
        [None, None, 4],
    ]
    path = workbook(rows, ["B3:B4", "B5:B6"])
    assert read(path).frame["班级"].tolist() == ["一班", "一班", "二班", "二班"]
    assert read(path, ReadOptions(fill_merged=False)).frame["班级"].isna().sum() == 2


def test_the_rows_can_be_given(read_text, records):
    reading = read_text("a,b\nc,d\n1,2\n3,4\n5,6\n", header_row=2, header_rows=1, last_row=4)
    assert records(reading) == [["c", "d"], [1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('[{"a":1,"b":2},\n{"a":3,"b":4}]', "JSON"),
        ("%PDF-1.4\n1 0 obj\n", "PDF"),
        (",,\n \n", "empty"),
        ("a,b\n", "no data"),
        ('a,b\n"x\ny",1\nz,2\nFlat 2, Park Row,3\nw,4\n', "Line 5"),
        ("a,b,c\nDee,Flat 2,Park Row,44\nEd,Quay,27\nFay,Ash,12\n", "Line 2"),
        ("a,b\n" + "x,1\n" * 3000 + "x,y,2\n", "Line 3002"),
        ('a,b\nx,1\n"open,2\ny,3\n', "line 3"),
        ('a,b\nx,1\n"open,2\ny,3\n"shut" z,4\n', "line 3"),
    ],
)
def test_refusals_name_the_cause(read_text, text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        read_text(text)


def test_an_average_is_recognised_when_rounded_half_up(read_text):
    assert len(read_text("姓名,分数\n甲,90\n乙,65\n丙,81\n丁,77\n平均分,78.3\n").frame) == 4


def test_a_financial_database_s_rows_about_each_series_are_left_out(read_text):
    about = "指标名称,GDP,CPI\n频率,季,月\n单位,亿元,%\n指标ID,M01,M02\n来源,统计局,统计局\n"
    frame = read_text(about + "".join(f"2020-0{n}-28,{n}.5,{n}\n" for n in range(1, 7))).frame
    assert (list(frame), frame["CPI"].tolist()) == (["指标名称", "GDP", "CPI"], [1, 2, 3, 4, 5, 6])


def warned(reading):
    return [note for note in reading.notes if note.kind == "warning"]


@pytest.mark.parametrize(("last", "count"), [("Total Wine", 4), ("Total Sales", 3), ("Total amount", 3)])
def test_a_name_that_starts_with_total_stays_though_it_equals_the_sum(read_text, last, count):
    reading = read_text(f"shop,sales\nAsh,10\nElm,25\nOak,7\n{last},42\n")
    assert len(reading.frame) == count
    assert ["may be a total" in note.text for note in warned(reading)] == [True] * (count - 3)


def test_such_a_name_stays_however_many_of_its_figures_add_up(read_text):
    reading = read_text("film,a,b,c\nUp,1,2,1\nJaws,2,5,1\nTotal Recall,3,7,2\n")
    assert len(reading.frame) == 3 and warned(reading)


def test_totals_named_after_their_groups_are_left_out(read_text):
    text = "shop,sales\nAsh,10\nElm,25\nTotal North,35\nOak,7\nYew,9\nTotal South,16\n"
    assert read_text(text).frame["shop"].tolist() == ["Ash", "Elm", "Oak", "Yew"]


@pytest.mark.parametrize(
    "layout",
    [
        "{names}Coast,,,\n{first}Inland,,,\n{second}",
        "{names}2023,,,\n{first}2024,,,\n{second}",
        "{names}一区\n{first}\n二区\n{second}",
        "{names},Coast,,\n{first},Inland,,\n{second}",
        "Coast\n{names}{first}Inland\n{names}{second}",
        "{names}Coast,,,\n{first}小计,,205,65.5\nInland,,,\n{second}小计,,306,100.25\n",
    ],
)
def test_headings_of_groups_are_left_out(read_text, records, layout):
    lines = BODY.splitlines(keepends=True)
    reading = read_text(layout.format(names=NAMES, first="".join(lines[:2]), second="".join(lines[2:])))
    assert records(reading) == CLEAN and not warned(reading)
    assert any("headings" in note.text for note in reading.notes)


def test_a_heading_shows_by_its_merged_cell_or_by_the_numbers_around_it(workbook, read_text, records):
    assert records(read(workbook([*CLEAN[:3], ["Inland"], *CLEAN[3:]], ["A4:D4"]))) == CLEAN
    frame = read_text("序号,姓名,分数\n一班,,\n1,甲,90\n2,乙,80\n3,丙,70\n4,丁,60\n").frame
    assert frame["序号"].tolist() == [1, 2, 3, 4]


def test_a_lone_word_that_may_be_a_heading_is_kept_and_pointed_out(read_text):
    reading = read_text(NAMES + BODY + "Inland,,,\n" + BODY)
    assert len(reading.frame) == 9
    assert ["“Inland” in row 6" in note.text for note in warned(reading)] == [True]


def test_names_without_values_that_make_no_groups_stay_records(read_text):
    reading = read_text("name,a,b\nAda,,\nBen,1,2\nCy,,\nDee,3,4\nEd,5,6\n")
    assert len(reading.frame) == 5 and warned(reading)


def test_records_with_nothing_but_an_identifier_are_no_headings(read_text):
    reading = read_text("id,a,b\nS01,,\nS02,1,2\nS03,3,4\nS04,,\nS05,5,6\n")
    assert (len(reading.frame), reading.notes) == (5, ())


@pytest.mark.parametrize("name", ["Phone model", "product name", "Phone Model", "Favourite phone", "Model"])
def test_one_column_of_words_and_numbers_stays_one(read_text, records, name):
    phones = ["Pixel 7", "iPhone 15", "Galaxy 23"]
    assert records(read_text("\n".join([name, *phones]))) == [[name], *([phone] for phone in phones)]


def test_two_words_that_may_be_one_value_are_asked_about(read_text, records):
    text = "favourite phone\nPixel 7\niPhone 15\n"
    ((fix,),) = (note.fixes for note in warned(read_text(text)))
    assert records(read_text(text, **{fix.setting: fix.value}))[1] == ["Pixel 7"]
    for plain in ("name age\nAda 36\nBen 41\n", "who   won\nAda   36\nBen   41\n", "x y\n1 36\n2 41\n"):
        assert read_text(plain).frame.shape == (2, 2) and not warned(read_text(plain))


PEOPLE = "Ada,York\nBen,Bath\nCy,York\n"


@pytest.mark.parametrize(
    "above",
    [
        ",Staff list\n",
        "Staff list, 2024\n",
        "Staff,March\n\n",
        "Staff,\nDate:,2024-01-05\n",
        "单位：一班,日期：3月\n",
    ],
)
@pytest.mark.parametrize("names", ["name,city", "who,where"])
def test_two_columns_of_text_under_a_title_are_read_or_asked_about(read_text, records, above, names):
    text = f"{above}{names}\n{PEOPLE}"
    reading = read_text(text)
    if names == "who,where" and warned(reading):
        reading = read_text(text, header_row=warned(reading)[0].fixes[0].value)
    assert records(reading) == [line.split(",") for line in [names, *PEOPLE.split()]]


@pytest.mark.parametrize("comma", [", ", "，"])
def test_a_table_that_reads_like_prose_is_read_or_asked_about(read_text, comma):
    assert read_text(f"Staff\nname,city\n{PEOPLE}".replace(",", comma)).frame.shape == (3, 2)
    text = f"Staff\nwho,where\n{PEOPLE}".replace(",", comma)
    ((fix,),) = (note.fixes for note in warned(read_text(text)))
    assert list(read_text(text, **{fix.setting: fix.value}).frame) == ["who", "where"]


MYSQL = """\
+----+-----------+-------+
| id | name      | score |
+----+-----------+-------+
|  1 | Day, Al   |  90.5 |
|  2 | NULL      |  NULL |
|  3 | "Cy" 5'11 |    70 |
+----+-----------+-------+
"""
PSQL = """\
 id |   name    | score
----+-----------+-------
  1 | Day, Al   |  90.5
  2 |           |
  3 | "Cy" 5'11 |    70
(3 rows)
"""


@pytest.mark.parametrize(
    "text",
    [
        MYSQL,
        f"mysql> SELECT id, name, score FROM t;\n{MYSQL}3 rows in set (0.00 sec)\n\nmysql> ",
        MYSQL.replace("\n", "\r\n"),
        MYSQL.replace("|", "│").replace("-", "─").replace("+", "┼"),
        PSQL,
    ],
)
def test_a_database_consoles_table(read_text, records, text):
    rows = [["id", "name", "score"], [1, "Day, Al", 90.5], [2, None, None], [3, '"Cy" 5\'11', 70]]
    assert records(read_text(text)) == rows


def test_a_consoles_table_of_one_column_and_one_inside_a_cell(read_text, records):
    assert records(read_text("+---+\n| n |\n+---+\n| 1 |\n| 2 |\n+---+\n2 rows in set\n")) == [
        ["n"],
        [1],
        [2],
    ]
    drawn = "see\n+---+\n| n |\n| 1 |\n+---+"
    assert records(read_text(f'id,post\n1,"{drawn}"\n2,b\n3,c\n'))[1] == [1, drawn]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "make",
    [
        lambda sales: sales.groupby("city").agg({"x": ["min", "sum"], "y": ["max"]}),
        lambda sales: sales.groupby("year").agg({"x": ["min"], "y": ["max"]}),
        lambda sales: sales.groupby(["city", "kind"]).agg({"x": ["min", "sum"]}),
        lambda sales: sales.pivot_table(["x", "y"], "city", "year"),
        lambda sales: sales.pivot_table(["x"], "city", ["kind", "quarter"]),
        lambda sales: pd.crosstab(sales.city, [sales.kind, sales.year]),
    ],
)
def test_names_in_levels_as_pandas_writes_them(tmp_path, records, make, suffix):
    sales = pd.DataFrame(
        [(city, kind, year, year % 4) for city in "ABCD" for kind in "uv" for year in (2021, 2022, 2023)],
        columns=["city", "kind", "year", "quarter"],
    ).assign(x=range(24), y=range(50, 74))
    table, path = make(sales), tmp_path / f"table{suffix}"
    (table.to_csv if suffix == ".csv" else table.to_excel)(path)
    flat = table.set_axis(["_".join(map(str, name)) for name in table.columns], axis=1).reset_index()
    assert records(read(path)) == [list(flat.columns), *flat.to_numpy().tolist()]


@pytest.mark.parametrize("delimiter", ",;\t|，")
@pytest.mark.parametrize("record", [["red", "3", "round"], ["red", "big", "round"]])
def test_one_record_between_a_title_and_footnotes_is_read_or_asked_about(
    read_text, records, delimiter, record
):
    names = ["colour", "size", "shape"]
    lines = [
        "Survey 2024",
        "Unit: cm",
        "",
        *map(delimiter.join, (names, record)),
        "",
        "Source: office",
        "Note: draft",
    ]
    reading = read_text(text := "\n".join(lines))
    if "big" in record:
        ((fix,),) = (note.fixes for note in warned(reading))
        reading = read_text(text, **{fix.setting: fix.value})
    assert [list(map(str, row)) for row in records(reading)] == [names, record]


@pytest.mark.parametrize(
    "values", [["ok", "good, fast", "slow, dear", "fine", "bad"], ["7", "1,200", "3,400", "8", "9"]]
)
def test_two_neighbours_with_a_comma_leave_one_column_alone(read_text, values):
    reading = read_text("\n".join(["remark", *values]))
    assert reading.frame.shape == (5, 1) and not warned(reading)


def test_phrases_that_look_like_one_record_stay_one_column_and_are_asked_about(read_text):
    reading = read_text("address\nHigh Street, Bath\nMill Lane, 4\nYork\nLeeds\n")
    assert reading.frame.shape == (4, 1) and warned(reading)
