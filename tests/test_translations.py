import errno
import plistlib
import re
import runpy
import sys
from collections import Counter
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from workbench import WorkbenchError, load_model, translations
from workbench.cli import main
from workbench.language import _, ngettext, untranslated
from workbench.models.c50 import C50
from workbench.reasons import system_reason
from workbench.remarks import in_english, translated
from workbench.resources import resource
from workbench.translations import choose_language, current_language, use_language, wanted_language

PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\(\w+\)[srd]|%s\b")
CHINESE = re.compile("[\u4e00-\u9fff]")
CURE = "Run resources/translations/update.py, and translate what it lists."


@pytest.fixture(scope="module")
def catalog():
    with resource("translations", "zh_CN.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


@pytest.fixture(scope="module")
def pairs(catalog):
    return [
        (each.id[-1], each.string[0]) if each.pluralizable else (each.id, each.string)
        for each in catalog
        if each.id
    ]


def test_the_catalogue_has_exactly_the_marked_text(catalog):
    marked = runpy.run_path(str(resource("translations", "update.py")))["marked_text"]()
    wanted, held = ({(each.id, each.context) for each in side if each.id} for side in (marked, catalog))
    assert wanted - held == set(), CURE
    assert held - wanted == set(), CURE
    assert not catalog.obsolete


def test_every_message_is_translated(catalog, pairs):
    assert [each.id for each in catalog if each.fuzzy] == []
    assert [english for english, chinese in pairs if not chinese] == [], CURE
    copied = [english for english, chinese in pairs if not CHINESE.search(chinese)]
    assert [each for each in copied if len(re.findall(r"[a-z]{3,}", PLACEHOLDER.sub("", each))) > 2] == []


def test_translations_keep_their_placeholders_and_menu_keys(pairs):
    def marks(text):
        keys = re.findall(r"&([A-Za-z])", text.replace("C&R", ""))
        return Counter(PLACEHOLDER.findall(text)), [key.upper() for key in keys]

    assert [english for english, chinese in pairs if chinese and marks(english) != marks(chinese)] == []


def test_chinese_is_served(chinese):
    assert current_language() == "zh_CN"
    assert _("Decision tree") == "决策树"
    assert ngettext("{count:,} rule", "{count:,} rules", 1) == "{count:,} 条规则"
    assert _("") == ""
    with untranslated():
        assert _("Decision tree") == "Decision tree"


def test_an_edited_catalogue_is_served_at_once(tmp_path, monkeypatch):
    source = tmp_path / "zh_CN.po"
    monkeypatch.setattr(translations, "resource", lambda *parts: source)
    monkeypatch.setattr(translations, "user_cache_path", lambda *args, **options: tmp_path / "cache")
    for word in ("树", "树木", "树"):
        header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n'
        source.write_text(f'{header}msgid "Tree"\nmsgstr "{word}"\n', encoding="utf-8")
        use_language("zh_CN")
        assert _("Tree") == word
    assert len(list((tmp_path / "cache").iterdir())) == 2


@pytest.fixture
def system(monkeypatch, tmp_path):
    for name in ("WORKBENCH_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(translations, "user_config_path", lambda *args, **options: tmp_path / "config")
    monkeypatch.setattr(sys, "platform", "linux")
    return monkeypatch


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "en"),
        ({"LANG": "zh_CN.UTF-8"}, "zh_CN"),
        ({"LANG": "zh_SG"}, "zh_CN"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US", "LANGUAGE": "fr:zh_CN:en"}, "zh_CN"),
        ({"LANG": "zh_CN", "WORKBENCH_LANGUAGE": "en"}, "en"),
        ({"LANG": "en_US", "WORKBENCH_LANGUAGE": "zh"}, "zh_CN"),
    ],
)
def test_the_environment_decides(system, variables, expected):
    for name, value in variables.items():
        system.setenv(name, value)
    assert wanted_language() == expected


def test_a_mac_is_asked_for_its_preferred_languages(system, tmp_path):
    preferences = tmp_path / "Library/Preferences/.GlobalPreferences.plist"
    preferences.parent.mkdir(parents=True)
    preferences.write_bytes(plistlib.dumps({"AppleLanguages": ["zh-Hans-CN", "en"]}, fmt=plistlib.FMT_BINARY))
    system.setattr(Path, "home", lambda: tmp_path)
    system.setattr(sys, "platform", "darwin")
    assert wanted_language() == "zh_CN"


def test_a_choice_overrules_the_system_until_it_is_withdrawn(system):
    system.setenv("LANG", "zh_CN.UTF-8")
    choose_language("en")
    assert wanted_language() == "en"
    choose_language("")
    assert wanted_language() == "zh_CN"


def test_an_unknown_language_is_refused(monkeypatch, capsys):
    monkeypatch.setenv("WORKBENCH_LANGUAGE", "klingon")
    assert main(["--version"]) == 1
    assert "en, zh_CN" in capsys.readouterr().err


def test_the_reasons_of_libraries_are_translated(chinese, monkeypatch, capsys):
    with pytest.raises(WorkbenchError, match="设置 trials 不能为 0：应大于或等于 1。"):
        C50.checked(trials=0)
    with pytest.raises(WorkbenchError, match="应为 'tree' 或 'rules'"):
        C50.checked(output="bush")
    assert system_reason(OSError(errno.EACCES, "Permission denied")) == "没有权限"
    monkeypatch.setenv("WORKBENCH_LANGUAGE", "zh_CN")
    assert main(["describe"]) == 1
    assert "缺少以下参数" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("english", "local"),
    [
        ("1 record with no target was left out.", "已略去 1 条没有目标值的记录。"),
        ("1,200 records with no target were left out.", "已略去 1,200 条没有目标值的记录。"),
        ("Winnowing dropped: Name.", "辨别属性排除了：Name。"),
        ("Winnowing dropped: 类型, b and 3 more.", "辨别属性排除了：类型, b 及另外 3 个。"),
        ("Replaced by “{x}”", "已由“{x}”代替"),
        ("words of another version", "words of another version"),
    ],
)
def test_a_remark_crosses_both_ways_and_leaves_names_alone(chinese, english, local):
    assert translated(english) == translated(local) == local
    assert in_english(local) == in_english(english) == english


def test_files_and_code_are_the_same_in_both_languages(tmp_path, monkeypatch, capsys):
    data = tmp_path / "data.csv"
    rows = [f"{at},{at % 7},1,{'' if at == 3 else 'ab'[at % 7 > 2]}" for at in range(1, 61)]
    data.write_text("\n".join(["id,x,same,y", *rows]))
    written, printed = {}, {}
    for code in ("en", "zh_CN"):
        monkeypatch.setenv("WORKBENCH_LANGUAGE", code)
        (folder := tmp_path / code).mkdir()
        model = str(folder / "y.model")
        assert main(["train", str(data), "--target", "y", "--output", "rules", "--save", model]) == 0
        assert main(["score", model, str(data), "--out", str(folder / "scored.csv")]) == 0
        for kind in ("sql", "python", "pmml"):
            assert main(["export", model, "--format", kind, "--out", str(folder / kind)]) == 0
        written[code] = {path.name: path.read_bytes() for path in folder.iterdir()}
        assert main(["run", str(resource("samples", "Students.stream")), "--out", str(folder / "run")]) == 0
        written[code]["run"] = sorted(path.name for path in (folder / "run").iterdir())
        printed[code] = capsys.readouterr().out
    assert written["en"] == written["zh_CN"]
    assert b"no target" in written["en"]["y.model"]
    assert "如果 x" in printed["zh_CN"]
    assert "已略去 1 条没有目标值的记录。" in load_model(tmp_path / "en" / "y.model").notes
