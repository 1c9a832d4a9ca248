import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from docs.generate import nodes_page
from workbench.cli import COMMANDS, main
from workbench.models.learners import LEARNERS
from workbench.resources import resource

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND_PAGES = [ROOT / "README.md", *ROOT.glob("README.*.md"), ROOT / "docs" / "command-line.md"]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The folder that the manual's commands are typed in."""
    shutil.copytree(resource("samples"), tmp_path / "resources" / "samples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", COMMAND_PAGES, ids=lambda page: page.name)
def test_the_shell_commands_run_in_the_order_shown(page, clone, capsys):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    lines = [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]
    commands = [
        words[1:] for words in lines if words[:1] == ["workbench"] and words[1:] not in ([], ["--demo"])
    ]
    assert commands or page.name.count(".") > 1, "only a translated README may show no command"
    for words in commands:
        assert main(words) == 0, (words, capsys.readouterr().err)
        written = [Path(after) for option, after in pairwise(words) if option in ("--out", "--save")]
        assert all(path.stat().st_size for path in written)
        assert capsys.readouterr().out or written


def test_the_command_line_page_names_real_options_and_shows_real_rules(clone, capsys):
    page = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    for words in [[], *([name] for name in COMMANDS), *(["train", "--learner", key] for key in LEARNERS)]:
        assert main([*words, "--help"]) == 0
    option = r"--[a-z][a-z-]*[a-z]"
    assert set(re.findall(option, page)) - set(re.findall(option, capsys.readouterr().out)) == set()
    main(
        [
            "train",
            "resources/samples/Students.xls",
            "--target",
            "Takes part",
            "--output",
            "rules",
            "--save",
            "m.model",
        ]
    )
    capsys.readouterr()
    main(["export", "m.model"])
    assert re.search(r"```\n(Rules for.*?)```", page, re.DOTALL)[1] in capsys.readouterr().out


def test_the_node_reference_is_up_to_date():
    is_current = (ROOT / "docs" / "nodes.md").read_text(encoding="utf-8") == nodes_page()
    assert is_current, "Run: python docs/generate.py nodes"


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    printed = capsys.readouterr().out
    assert "C5.0 tree" in printed
    assert "Rules for" in printed
    assert (tmp_path / "students.model").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
