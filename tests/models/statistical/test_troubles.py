"""What is hard for one method or another, and what the user is told."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.benchmarks import shapes
from tests.models.statistical.fitting import RECORDS, REFERENCES, fitted, predicted, shown, table_of
from tests.streams import customers, noise
from workbench.child import start_child
from workbench.errors import WorkbenchError
from workbench.models.statistical import library, logistic, worker
from workbench.models.statistical.bayes import Bayes
from workbench.models.statistical.encoding import Encoding
from workbench.models.statistical.linear import Linear
from workbench.models.statistical.logistic import Logistic
from workbench.models.statistical.neural import Neural
from workbench.models.statistical.nonlinear import Nonlinear
from workbench.models.statistical.svm import SVM
from workbench.task import Cancelled, Task


def test_only_the_number_that_separates_is_blamed():
    frame = RECORDS[["age", "dose", "gappy", "region"]].assign(old=np.where(RECORDS["age"] > 40, "yes", "no"))
    restrained = [each.name for each in fitted(Logistic(), frame, "old").coefficients() if each.state]
    assert restrained == ["age"]


def test_a_number_that_separates_is_named_and_restrained():
    frame = RECORDS[["age", "region"]].assign(old=np.where(RECORDS["age"] > 40, "yes", "no"))
    model = fitted(Logistic(), frame, "old")
    assert model.notes[0].startswith("Separation")
    assert "“age”" in model.notes[0]
    sheet = shown(model, "Coefficients").sheet
    assert 0 < sheet["Coefficient"][1] < 2
    assert np.isnan(sheet["p-value"][1])
    assert ((predicted(model, frame)[:, 1] > 0.5) == (frame["old"] == "yes")).mean() > 0.98


def test_a_category_that_separates_leaves_the_other_tests_standing():
    frame = RECORDS[["age", "region", "buys"]].copy()
    frame.loc[frame.index[frame["buys"] == "yes"][:3], "region"] = "west"
    model = fitted(Logistic(), frame, "buys")
    assert "records, “region = west” can" in model.notes[0]
    assert np.isnan(shown(model, "Coefficients").sheet["p-value"]).tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("most_newton_steps", [0, np.inf])
@pytest.mark.parametrize("seed", range(6))
def test_separation_is_found_among_long_tails_and_ties(seed, most_newton_steps, monkeypatch):
    monkeypatch.setattr(logistic, "_MOST_NEWTON_STEPS", most_newton_steps)
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(np.exp(2 * random.normal(size=(3000, 3))), columns=["a", "b", "c"])
    frame["a"] = frame["a"].clip(1)
    frame["y"] = np.where(frame["a"] > 1, "p", random.choice(list("pqr")[: 2 + seed % 2], 3000))
    (note,) = fitted(Logistic(), frame, "y").notes
    assert note.startswith("Separation: in the training records, “a” can")


def test_one_overlapping_pair_is_no_separation():
    frame = pd.DataFrame({"x": np.arange(200.0), "y": ["a"] * 99 + ["b", "a"] + ["b"] * 99})
    assert fitted(Logistic(), frame, "y", ["x"]).notes == ()


@pytest.mark.parametrize("grades", [RECORDS["grade"], np.where(RECORDS["age"] > 40, "old", "young")])
def test_the_solver_for_large_tables_changes_nothing(monkeypatch, grades):
    frame = RECORDS[["age", "dose", "region"]].assign(grade=grades)
    plain = fitted(Logistic(), frame, "grade")
    monkeypatch.setattr(logistic, "_MOST_NEWTON_STEPS", 0)
    quick = fitted(Logistic(), frame, "grade")
    assert_allclose([quick.weights, quick.errors], [plain.weights, plain.errors], atol=1e-5)
    assert quick.notes == plain.notes


@pytest.mark.parametrize("learner", [Logistic(max_iterations=1), SVM(max_iterations=5), Neural(max_cycles=2)])
def test_running_out_of_iterations_is_explained(learner):
    assert "did not converge" in " ".join(fitted(learner, customers(), "buys").notes)


def test_a_curve_that_the_records_do_not_settle_is_explained():
    x = np.linspace(0, 5, 40)
    model = fitted(Nonlinear(curve="logistic"), pd.DataFrame({"x": x, "y": np.exp(x)}), "y")
    assert "did not converge" in model.notes[0]


def test_near_collinearity_is_named():
    frame = RECORDS[["age", "dose", "spend"]].assign(twin=RECORDS["age"] + np.sin(np.arange(300)) / 100)
    assert "over 99% of “age”, “twin”." in fitted(Linear(), frame, "spend").notes[0]


def test_more_columns_than_records():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 30))).add_prefix("x")
    model = fitted(Linear(), frame, "x0")
    assert "no more records than coefficients" in model.notes[0]
    assert_allclose(predicted(model, frame), frame["x0"], atol=1e-8)


def test_growth_over_years_and_dates_is_readable():
    years = np.arange(2000, 2021)
    frame = pd.DataFrame({"year": years, "y": 3 * np.exp(0.5 * (years - 2000))})
    model = fitted(Nonlinear(), frame, "y", ["year"])
    assert shown(model, "Curve").chart.title == "y = 3 × exp(0.5 × (year − 2000))"
    frame = pd.DataFrame({"day": pd.date_range("2024-03-01", periods=30), "y": 7.5 - 2 * np.arange(1, 31)})
    assert shown(fitted(Nonlinear(), frame, "y", ["day"]), "Curve").chart.title == "y = 7.5 − 2 × days"
    assert shown(fitted(Linear(), frame, "y", ["day"]), "Equation").notes[0].endswith("− 2 × day (days)")


def test_wrong_kinds_of_field_are_refused_with_the_cure():
    with pytest.raises(WorkbenchError, match="Use Logistic"):
        fitted(Linear(), customers(), "buys")
    with pytest.raises(WorkbenchError, match="“region” is not a continuous input"):
        fitted(Nonlinear(x_field="region"), customers(), "spend")
    with pytest.raises(WorkbenchError, match="above zero"):
        fitted(Nonlinear(curve="power"), customers().assign(age=lambda frame: frame["age"] - 18), "spend")


def test_bins_are_even_and_a_common_value_has_its_own():
    frame = pd.DataFrame(
        {"even": np.arange(100.0), "zeros": np.arange(-69.0, 31).clip(0), "y": ["a", "b"] * 50}
    )
    even, zeros = fitted(Bayes(), frame, "y", ["even", "zeros"]).encoding.codings
    assert (even.cuts, zeros.cuts) == ((19, 39, 59, 79), (0, 10))


def test_a_sparse_linear_regression_has_the_same_standard_errors(monkeypatch):
    frame = shapes.categories(np.random.default_rng(0), 900, 40)[["x0", "x1", "n1", "n2"]]
    sparse = fitted(Linear(), frame, "x0")
    assert sparse.encoding.is_sparse
    monkeypatch.setattr(Encoding, "is_sparse", False)
    dense = fitted(Linear(), frame, "x0")
    assert_allclose([sparse.weights, sparse.errors], [dense.weights, dense.errors], 1e-9)


@pytest.mark.parametrize("learner", [Logistic(), Bayes(), SVM(kernel="linear"), Neural(max_cycles=3)])
def test_sparse_and_dense_columns_give_the_same_model(learner, monkeypatch):
    frame = shapes.categories(np.random.default_rng(0), 900, 40)[["x0", "n1", "n2", "y"]]
    sparse = fitted(learner, frame, "y")
    assert sparse.encoding.is_sparse
    expected = predicted(sparse, frame)
    monkeypatch.setattr(Encoding, "is_sparse", False)
    assert_allclose(predicted(fitted(learner, frame, "y"), frame), expected, atol=2e-3)


def test_too_large_a_job_is_refused_before_it_starts(monkeypatch):
    monkeypatch.delattr(Encoding, "read")
    with pytest.raises(WorkbenchError, match=r"on 30,001 records\. Choose the linear kernel"):
        fitted(SVM(), customers(30_001), "buys")
    codes = (
        pd.DataFrame(np.random.default_rng(0).integers(0, 200, (3000, 30))).astype("category").add_prefix("n")
    )
    for learner, cure in ((Logistic(), "use C&RT"), (Bayes(), "naive structure")):
        with pytest.raises(WorkbenchError, match=f"has 200 categories.*{cure}"):
            fitted(learner, codes.assign(y=["a", "b"] * 1500), "y")


@pytest.fixture
def no_child():
    worker._dismiss_idle()


@pytest.fixture
def always_a_child(monkeypatch):
    monkeypatch.setattr(worker, "_BRIEF_SECONDS", 0)


@pytest.mark.filterwarnings("error")
def test_a_small_fit_starts_no_process_and_gives_what_one_would(no_child, monkeypatch):
    cases = [(Linear(), "spend"), (Logistic(), "buys"), (SVM(), "buys"), (SVM(kernel="linear"), "spend")]
    cases.append((SVM(max_iterations=2), "buys"))
    here = [fitted(learner, customers(), name) for learner, name in cases]
    assert not worker._idle
    monkeypatch.setattr(worker, "_BRIEF_SECONDS", 0)
    assert here == [fitted(learner, customers(), name) for learner, name in cases] and worker._idle


def test_a_small_fit_that_drags_on_moves_to_a_process(no_child, monkeypatch):
    expected = fitted(SVM(), customers(), "spend")
    monkeypatch.setitem(worker._BRIEF_ITERATIONS, "SVR", 3)
    assert fitted(SVM(), customers(), "spend") == expected and worker._idle


@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
def test_a_kernel_that_is_worked_out_beforehand_gives_the_same_svm(kernel, no_child, monkeypatch):
    frame = noise(150, 60)
    expected = predicted(fitted(SVM(kernel=kernel), frame, "y"), frame)
    monkeypatch.setattr(library, "_MOST_RECORDS_FOR_BLAS", 0)
    assert_allclose(predicted(fitted(SVM(kernel=kernel), frame, "y"), frame), expected, atol=1e-6)


def test_stop_ends_the_svm_s_process_and_the_next_fit_has_another(always_a_child):
    table = table_of(shapes.numeric(np.random.default_rng(0), 20_000), "y")
    first = fitted(SVM(), customers(), "buys")
    child = worker._idle[-1]
    task = Task(lambda _done, message: message and task.cancel())
    with pytest.raises(Cancelled):
        SVM().fit(table, task)
    assert child.wait(10) != 0
    assert fitted(SVM(), customers(), "buys").fingerprint == first.fingerprint


def test_stop_ends_a_regression_s_process(always_a_child):
    table = table_of(shapes.many_classes(np.random.default_rng(0), 50_000), "y")
    fitted(Linear(), customers(), "spend")
    child = worker._idle[-1]
    task = Task(lambda _done, message: message and task.cancel())
    with pytest.raises(Cancelled):
        Logistic().fit(table, task)
    assert child.wait(10) != 0


def test_a_busy_child_ends_when_its_parent_has_gone():
    random = np.random.default_rng(0)
    arrays = {
        "matrix": random.random((99_000, 9)),
        "outcomes": random.integers(0, 2, 99_000),
        "weights": np.ones(99_000),
    }
    with start_child("fitting", piped=True) as child:
        try:
            worker._send(child.stdin, {"estimator": "SVC", "options": {}}, arrays)
            child.stdin.close()
            assert child.wait(60) == 0
        finally:
            child.kill()


def test_scoring_needs_no_fitting_library():
    script = (
        "import sys, pandas, workbench, workbench.task as t\n"
        "for path in sys.argv[2:]:\n"
        "    workbench.load_model(path).predict(pandas.read_csv(sys.argv[1]), t.Task())\n"
        "assert not {'sklearn', 'numba', 'scipy'} & set(sys.modules)"
    )
    folder = REFERENCES.parents[2] / "fixtures" / "v1"
    models = [
        folder / f"{key}.model" for key in ("neural", "svm", "bayes", "logistic", "linear", "nonlinear")
    ]
    subprocess.run([sys.executable, "-c", script, folder / "new.csv", *models], check=True)
