"""The views of models that are not trees."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.gui.gestures import LEFT, press
from tests.gui.views.results import buyers, modelled
from tests.streams import customers
from workbench.task import Task


@pytest.fixture
def panel(qtbot, views):
    views.tree_or_model.resize(680, 380)
    views.tree_or_model.show()
    qtbot.addWidget(views.tree_or_model)
    return views.model


@pytest.mark.parametrize(
    ("key", "name", "tabs"),
    [
        ("neural", "buys", ["Training Curve", "Importance"]),
        ("svm", "buys", ["Support Vectors", "Importance"]),
        ("bayes", "buys", ["Network", "Probabilities", "Importance"]),
        ("logistic", "buys", ["Equation", "Coefficients", "Residuals", "Importance"]),
        ("linear", "spend", ["Equation", "Coefficients", "Residuals", "Q-Q Plot", "Importance"]),
        ("nonlinear", "spend", ["Curve", "Parameters", "Curves Compared", "Residuals", "Q-Q Plot"]),
    ],
)
def test_each_model_has_its_pages(qtbot, views, show, panel, key, name, tabs):
    show(*modelled(customers(80), name, key))
    assert views.tree_or_model.currentWidget() is panel
    for button, title in zip(panel.tabs.group.buttons(), tabs, strict=True):
        qtbot.mouseClick(button, LEFT)
        assert panel.section.title == title
        panel.grab()


def test_a_click_on_the_network_shows_that_field_s_table(qtbot, show, panel, tmp_path):
    show(*buyers("bayes"))
    page = panel.network
    qtbot.mouseClick(page.diagram, LEFT, pos=page.diagram.picture.boxes[2].center().toPoint())
    assert page.caption.text() == "P(region | buys, age)"
    heading, *rows = page.sheet.figures.sheet.texts()
    assert heading == ["buys", "age", "north", "south", "西部"]
    assert [sum(map(float, row[2:])) for row in rows] == pytest.approx([1] * 10, abs=0.002)
    qtbot.keyClick(page.diagram, Qt.Key.Key_Down)
    assert page.caption.text() == "P(buys)"
    page.diagram.picture.save(tmp_path / "network.svg", Task())
    assert ">region<" in (tmp_path / "network.svg").read_text("utf-8")


def test_the_equation_is_plain_text_and_its_troubles_are_in_sight(qtbot, show, panel):
    frame = customers().assign(**{"<b>months</b> &": lambda frame: frame["age"] * 12})
    show(*modelled(frame.iloc[:, ::-1], "spend", "linear"))
    assert "× <b>months</b> &" in panel.text.toPlainText()
    assert panel.remarks.isVisible()
    assert "“age” has no coefficient" in panel.remarks.text()
    press(panel, panel.copy_action)
    assert QApplication.clipboard().text().splitlines()[0] == panel.section.notes[0]


def test_an_equation_with_chinese_names_breaks_only_before_a_sign(show, panel):
    names = {"age": "客户的年龄（周岁）", "region": "客户所在的地区", "buys": "是否购买过产品"}
    show(*modelled(customers().rename(columns=names), "spend", "linear"))
    document = panel.text.document()
    for width in range(420, 600, 20):
        document.setTextWidth(width)
        document.size()  # lays it out
        block = document.firstBlock()
        starts = [block.layout().lineAt(line).textStart() for line in range(1, block.layout().lineCount())]
        assert starts and {block.text()[start] for start in starts} <= {"+", "−"}


def test_a_selected_equation_is_copied_as_it_reads(show, panel):
    show(*modelled(customers().rename(columns={"age": "客户 年龄"}), "spend", "linear"))
    panel.text.selectAll()
    panel.text.copy()
    equation = QApplication.clipboard().text().splitlines()[0]
    assert equation == panel.section.notes[0] and "客户 年龄" in equation


def test_a_tree_after_another_model_opens_on_its_diagram(views, show):
    show(*buyers("bayes"))
    show(*buyers("cart"))
    assert views.tree.pages.currentWidget() is views.tree.diagram
