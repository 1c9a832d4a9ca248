import subprocess
import sys

import pytest

import start
from workbench import screen


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """What start.py would run in a fresh clone on a Debian that lacks one library."""
    ran = []

    def call(command, cwd=None):
        ran.append(" ".join(map(str, command)))
        start.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        for name in ("python", "pip"):
            start.PYTHON.with_name(name).touch()
        return 0

    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).touch()
    for name, path in {"ROOT": "", "VENV": ".venv", "PYTHON": ".venv/bin/python"}.items():
        monkeypatch.setattr(start, name, tmp_path / path)
    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setattr(screen, "missing_packages", lambda with_x11: ["libegl1"])
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("os.geteuid", lambda: 0, raising=False)
    return ran


def test_libraries_are_installed_again_only_when_their_list_changes(commands):
    def installs():
        start.main(["test", "-q"])
        assert commands[-1].endswith("-m pytest -q")
        return sum("pip install" in command for command in commands)

    start.main(["setup"])
    assert [installs(), installs()] == [1, 1]
    (start.ROOT / "constraints.txt").write_text("numpy==3")
    assert installs() == 2


def test_root_gets_the_missing_system_packages(commands):
    start.main(["demo"])
    assert "install -y --no-install-recommends libegl1" in commands[1]
    assert commands[-1].endswith("-m workbench --demo")


def test_another_user_who_cannot_be_asked_is_told_the_command(commands, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    monkeypatch.setattr("sys.stdin.isatty", lambda: False)
    with pytest.raises(SystemExit, match="sudo apt-get install libegl1"):
        start.main(["demo"])
    assert commands == []


def test_it_gets_as_far_as_installing_with_the_standard_library_alone():
    script = "import start; start.shutil.which = lambda name: None; start.install_system_packages(False)"
    ran = subprocess.run([sys.executable, "-S", "-c", script], cwd=start.ROOT, capture_output=True, text=True)
    assert "Traceback" not in ran.stderr
