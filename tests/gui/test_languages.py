import pytest
from PySide6.QtCore import QTranslator
from PySide6.QtWidgets import QDialogButtonBox

from workbench.gui import languages
from workbench.gui.catalog import _CLASSROOM_TERMS, find_nodes
from workbench.nodes.registry import NODES
from workbench.translations import chosen_language, current_language, use_language


@pytest.fixture
def fonts(monkeypatch, qapp):
    font = qapp.font()
    yield lambda present: monkeypatch.setattr(languages, "_has_chinese_font", lambda: present)
    qapp.setFont(font)
    for translator in qapp.findChildren(QTranslator):
        qapp.removeTranslator(translator)


@pytest.mark.parametrize("language", ["en", "zh_CN"])
@pytest.mark.parametrize(
    ("query", "key"),
    [
        ("derive", "derive"),
        ("派生", "derive"),
        ("分级", "binning"),
        ("C&R 树", "cart"),
        ("混淆矩阵", "analysis"),
    ],
)
def test_search_takes_both_languages_and_classroom_terms(language, query, key):
    use_language(language)
    assert find_nodes(query)[0].key == key


def test_classroom_terms_belong_to_nodes():
    assert _CLASSROOM_TERMS.keys() <= NODES.keys()


def test_qt_speaks_chinese_too(chinese, fonts, qapp):
    fonts(True)
    assert languages.speak_language(qapp) == ""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert "取消" in box.buttons()[0].text()


def test_without_a_font_the_window_stays_english_and_names_one(chinese, fonts, qapp):
    fonts(False)
    assert "Noto Sans CJK SC" in languages.speak_language(qapp)
    assert current_language() == "en"


def test_the_menu_remembers_the_choice_and_restarts(user, fonts, monkeypatch, tmp_path):
    fonts(True)
    started = []
    monkeypatch.setattr("workbench.translations.user_config_path", lambda *args, **options: tmp_path)
    monkeypatch.setattr(languages, "ask", lambda *question: 0)
    monkeypatch.setattr(languages, "start_copy", lambda environment: started.append(environment))
    menu = user.window.findChild(languages.LanguageMenu)
    next(action for action in menu.actions() if action.text() == "简体中文").trigger()
    assert chosen_language() == "zh_CN"
    assert not user.window.isVisible()
    assert ["WORKBENCH_LANGUAGE" in environment for environment in started] == [False]
