import argparse
import os
import re
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest

from tests.streams import chain, csv_source, customers, target
from workbench import load_model, read_table, screen
from workbench.cli import main, train
from workbench.models.costs import Cost, Prior
from workbench.nodes.documents import save_stream
from workbench.nodes.exports import export_for
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.registry import MODELING_NODES
from workbench.resources import resource

TRAIN = "train", "data.csv", "--target", "buys"
COMMAND = sys.executable, "-m", "workbench"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("data.csv", index=False)
    return tmp_path


@pytest.fixture
def succeeds(capsys):
    def succeeds(*words):
        status = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed

    return succeeds


@pytest.fixture
def fails(capsys):
    def fails(*words):
        assert main([str(word) for word in words]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith("workbench: ")
        return line

    return fails


@pytest.fixture
def trained(succeeds):
    def trained(*options):
        succeeds(*TRAIN, "--estimate-folds", 0, "--save", "a.model", "--force", *options)
        return load_model("a.model")

    return trained


def test_the_students_lesson(succeeds):
    workbook = resource("samples", "学生.xls")
    assert re.search(r"编号 .* None .* serial number", succeeds("describe", workbook).out)
    printed = succeeds("train", workbook, "--target", "是否参加", "--save", "学生.model")
    assert "家长是否鼓励 = 是" in printed.out
    assert "Cross-validated (10 folds)" in printed.out
    assert "“编号” is not an input" in printed.err
    assert "then 参加" in succeeds("export", "学生.model", "--format", "text").out
    succeeds("score", "学生.model", workbook, "--sheet", "新生", "--out", "新生.xlsx")
    scored = read_table("新生.xlsx")
    assert list(scored.columns[-2:]) == ["$C-是否参加", "$CC-是否参加"]
    assert scored["$C-是否参加"].isin(["参加", "不参加"]).sum() == 60


@pytest.mark.parametrize("place", ["here", "out", "home"])
def test_an_example_never_writes_among_the_examples(succeeds, folder, monkeypatch, place):
    samples = shutil.copytree(resource("samples"), folder / "program" / "samples")
    monkeypatch.setattr("workbench.resources.resource", lambda: samples.parent)
    monkeypatch.setattr("pathlib.Path.home", lambda: folder / "home")
    (folder / place).mkdir()
    monkeypatch.chdir(folder / "here" if place == "here" else samples)
    before = set(samples.iterdir())
    succeeds("run", samples / "Shop.stream", *(["--out", folder / "out"] if place == "out" else []))
    assert (folder / place / "Shop scores.xlsx").exists() and set(samples.iterdir()) == before


@pytest.mark.parametrize("name", ["Students.stream", "学生.stream"])
def test_the_demo_streams_find_the_planted_pattern(succeeds, name):
    printed = succeeds("run", resource("samples", name)).out
    assert re.findall("^== (.*) ==", printed, re.M) == ["C5.0", "Analysis", "Table"]
    training, testing = map(float, re.search(r"Correct.*\((.*)%\).*\((.*)%\)", printed).groups())
    assert min(training, testing) > 75


def test_describe_names_the_option_that_overrules_a_guess(succeeds, folder):
    (folder / "a.csv").write_text("a,b\n" + "1,x\n2,y\n" * 30 + "absent,x\n")
    assert re.search(r"absent.*--(missing|as-number)", succeeds("describe", "a.csv").out)
    assert "Continuous" in succeeds("describe", "a.csv", "--missing", "absent").out


def test_a_test_share_takes_the_place_of_cross_validation(succeeds):
    printed = succeeds(*TRAIN, "--test-share", 0.2).out
    assert re.search(r"Total +240 .* 60 ", printed)
    assert "Cross-validated" not in printed


def test_an_expert_option_switches_expert_mode_on(trained):
    learner = trained("--min-records", 40, "--no-global-pruning", "--costs", "yes", "no", 5).learner
    assert (learner.mode, learner.min_records, learner.global_pruning) == ("expert", 40, False)
    assert learner.costs == (Cost(actual="yes", predicted="no", cost=5),)


def test_counts_shares_and_priors(trained):
    priors = "--custom-priors", "yes", 1, "--custom-priors", "no", 3
    learner = trained("--learner", "cart", "--min-parent", "1.0", "--min-child", "1", *priors).learner
    assert (repr(learner.min_parent), repr(learner.min_child), learner.priors) == ("1.0", "1", "custom")
    assert learner.custom_priors[1] == Prior(value="no", prior=3)


def test_fields_can_be_chosen_and_changed(trained):
    assert [field.name for field in trained("--ignore", "spend").inputs] == ["age", "region"]
    (age,) = trained("--input", "age", "--level", "age", "ordinal", "--missing-code", "age", 18).inputs
    assert (age.level, age.values[0]) == ("ordinal", 19)


@pytest.mark.parametrize("learner", MODELING_NODES)
def test_every_setting_of_every_learner_is_an_option(learner):
    parser = argparse.ArgumentParser()
    train.declare(parser, ["--learner", learner])
    options = set(re.findall(r"--([a-z-]+)", parser.format_help()))
    assert {name.replace("_", "-") for name in MODELING_NODES[learner].model_fields} - {
        "edits",
        "edited-on",
    } <= options


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("trian", "data.csv"), "Did you mean “workbench train”"),
        (("describe", "gone.csv"), "gone.csv"),
        (("train", "data.csv"), "--target"),
        (("train", "data.csv", "--target", "nope"), "no field named “nope”"),
        (("train", "data.csv", "--target", "age"), "Use C&RT"),
        ((*TRAIN, "--trials", "many"), "trials cannot be 'many'"),
        ((*TRAIN, "--max-depth", "3"), "--learner c50 --help"),
        ((*TRAIN, "--mode", "simple", "--winnow"), "--winnow has no effect"),
        ((*TRAIN, "--test-share", "30"), "such as 0.3"),
        ((*TRAIN, "--level", "age", "big"), "not a level"),
        ((*TRAIN, "--save", "nowhere/a.model"), "folder does not exist"),
        ((*TRAIN, "--save", "data.csv", "--force"), "being read"),
        (("export", "data.csv"), "not a Tree Workbench .model"),
        (("run", "gone.stream"), "Cannot open"),
    ],
)
def test_a_mistake_gets_one_line_and_status_1(fails, words, message):
    assert message in fails(*words)


def test_a_file_is_replaced_only_with_force_and_a_source_never(trained, succeeds, fails, folder):
    trained()
    (folder / "out.csv").write_text("mine")
    assert "--force" in fails("score", "a.model", "data.csv", "--out", "out.csv")
    assert "--force" in fails("export", "a.model", "--out", "out.csv")
    assert (folder / "out.csv").read_text() == "mine"
    succeeds("score", "a.model", "data.csv", "--out", "out.csv", "--force")
    assert len(pd.read_csv("out.csv")) == 300
    assert "being read" in fails("score", "a.model", "data.csv", "--out", "./data.csv", "--force")


def test_run_writes_each_output_inside_the_folder_under_a_name_of_its_own(succeeds, fails, folder):
    stream, ids = chain(csv_source(customers(), folder / "a.csv"), target("buys"), MODELING_NODES["c50"]())
    for name in ("Table", "table", "../up", "NUL"):
        stream.add(TableNode(), after=ids[-1], name=name)
    stream.add(AnalysisNode(), after=ids[-1])
    stream.add(export_for(folder / "scored.csv"), after=ids[-1])
    save_stream(stream, folder / "a.stream")
    succeeds("run", "a.stream", "--out", "out")
    tables = {"Table.csv", "table 2.csv", "_._up.csv", "_NUL.csv"}
    assert {path.name for path in (folder / "out").iterdir()} == {
        "C5.0.txt",
        "C5.0.model",
        "Analysis.txt",
        *tables,
    }
    assert load_model("out/C5.0.model").records == len(pd.read_csv("scored.csv")) == 300
    assert "--force" in fails("run", "a.stream")
    succeeds("run", "a.stream", "--out", "out", "--force")


def test_run_prints_what_worked_and_names_the_node_that_failed(folder, capsys):
    stream, ids = chain(csv_source(customers(), folder / "a.csv"), MODELING_NODES["c50"](), AnalysisNode())
    stream.add(TableNode(), after=ids[0])
    save_stream(stream, folder / "a.stream")
    assert main(["run", "a.stream"]) == 1
    printed = capsys.readouterr()
    assert "300 records" in printed.out
    assert printed.err.startswith("workbench: C5.0: No field is the target")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_without_a_screen_or_qts_libraries_the_window_says_so(fails, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "no screen" in fails("--demo")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setitem(screen.QT_LIBRARIES, "libabsent.so.1", "libabsent1")
    assert "apt-get install libabsent1" in fails("--demo")


def test_chinese_survives_a_pipe_whose_code_page_lacks_it():
    shutil.copy(resource("samples", "学生.xls"), "a.xls")
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    ended = subprocess.run([*COMMAND, "describe", "a.xls"], capture_output=True, env=os.environ | narrow)
    assert "家长是否鼓励" in ended.stdout.decode("utf-8")


def test_a_reader_that_has_had_enough_is_no_error():
    with subprocess.Popen([*COMMAND, "describe", "data.csv"], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs to send Ctrl+C")
def test_ctrl_c_ends_cleanly_and_saves_nothing(folder):
    customers(5000).to_csv("data.csv", index=False)
    words = [*COMMAND, *TRAIN, "--trials", "10", "--estimate-folds", "1000", "--save", "a.model"]
    hearing = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # a background job is deaf
    with subprocess.Popen(words, stdout=-1, stderr=-1, text=True, **hearing) as process:
        process.stdout.readline()  # the model is built, and the folds have begun
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].splitlines()[-1] == "Stopped."
    assert process.returncode == 130
    assert [path.name for path in folder.iterdir()] == ["data.csv"]


def test_help_loads_no_heavy_library_and_a_run_needs_neither_qt_nor_scikit_learn():
    script = """
import sys
from workbench.cli import main
main(["--help"])
assert not {"pandas", "pydantic", "PySide6"} & set(sys.modules)
main(["describe", "data.csv"])
assert "numba" not in sys.modules
assert main(["train", "data.csv", "--target", "buys"]) == 0
assert not {"sklearn", "PySide6"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)
