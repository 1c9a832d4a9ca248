from xml.etree import ElementTree

import pytest

from workbench.reporting.chart import Axis, Chart, Line, Points
from workbench.reporting.report import Column, Sheet
from workbench.reporting.svg import chart_svg
from workbench.reporting.ticks import ticks

SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize(
    ("kind", "span", "texts"),
    [
        ("percent", (0, 1), ["0%", "20%", "40%", "60%", "80%", "100%"]),
        ("whole", (-0.2, 2.2), ["0", "1", "2"]),
        ("number", (-0.11, 0.31), ["-0.1", "0.0", "0.1", "0.2", "0.3"]),
        ("number", (1989, 2021), ["1990", "2000", "2010", "2020"]),
        ("date", (1.55e9, 1.7e9), ["2020", "2021", "2022", "2023"]),
    ],
)
def test_ticks_are_round(kind, span, texts):
    assert [text for _at, text in ticks(Axis(kind=kind), span, 340, upright=False)] == texts


def test_text_stays_text_in_svg():
    nasty = "<script>&'\"西"
    root = ElementTree.fromstring(
        chart_svg(Chart(Axis(nasty), Axis(categories=(nasty,)), (Line([0], [0], nasty),), nasty))
    )
    assert [each.text for each in root.iter(SVG + "text")].count(nasty) == 4


def test_a_point_is_drawn_at_its_ticks():
    root = ElementTree.fromstring(
        chart_svg(Chart(Axis(low=0, high=10), Axis(low=0, high=500), (Points([4], [300]),)))
    )
    (dot,), texts = root.iter(SVG + "circle"), {each.text: each for each in root.iter(SVG + "text")}
    assert dot.get("cx") == texts["4"].get("x")
    assert float(dot.get("cy")) == pytest.approx(float(texts["300"].get("y")), abs=5)
    assert float(texts["300"].get("y")) < float(texts["100"].get("y"))


def test_a_class_named_like_a_heading_keeps_its_column():
    sheet = Sheet((Column("Records", [1]), Column("Records", [2])))
    assert sheet.frame().to_dict("list") == {"Records": [1], "Records (2)": [2]}


def test_a_date_among_numbers_does_not_turn_them_into_text():
    frame = Sheet((Column("Min", [-1.5, "2024-01-01"]),)).frame()
    assert (frame["Min"].dtype, frame["Min"][0], frame["Min (as text)"][1]) == (float, -1.5, "2024-01-01")
