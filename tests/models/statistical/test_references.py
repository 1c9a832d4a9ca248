"""Against R's lm, glm and nls, pgmpy, and scikit-learn on the same encoded records."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from tests.models.statistical.fitting import RECORDS, REFERENCES, fitted, predicted, shown
from workbench.models.statistical.bayes import Bayes
from workbench.models.statistical.linear import Linear
from workbench.models.statistical.logistic import Logistic
from workbench.models.statistical.neural import Neural
from workbench.models.statistical.nonlinear import Nonlinear
from workbench.models.statistical.svm import SVM
from workbench.task import Task

R = pd.read_csv(REFERENCES / "r.csv").groupby(["case", "figure"])["value"].apply(np.array)
INPUTS = ["age", "income", "dose", "region", "plan", "gappy", "months"]
CURVES = ["polynomial", "exponential", "logarithmic", "power", "logistic"]


def assert_tests(sheet, case, rtol):
    kept = ~np.isnan(sheet["Coefficient"])
    ratio = "z" if case.startswith("glm") else "t"
    for title, figure in (("Coefficient", "estimate"), ("Std. error", "error"), (ratio, "ratio")):
        assert_allclose(np.array(sheet[title])[kept], R[case, figure], rtol)
    assert_allclose(np.array(sheet["p-value"])[kept], R[case, "p"], 1000 * rtol, 1e-300)


def weighed(kind, columns, suffix, **settings):
    frame = RECORDS[columns + ["weight"] * bool(suffix)]
    return fitted(kind(weight_field="weight" if suffix else None, **settings), frame, columns[-1])


@pytest.mark.parametrize("suffix", ["", "_weighted"])
def test_linear_is_lm(suffix):
    model, case = weighed(Linear, [*INPUTS, "spend"], suffix), "lm" + suffix
    assert_tests(shown(model, "Coefficients").sheet, case, 1e-10)
    assert_allclose(predicted(model, RECORDS[:20]), R[case, "fitted"], 1e-12)
    error, explained, adjusted, f = R[case, "fit"]
    assert_allclose([model.residual_error, model.r_squared], [error, explained], 1e-12)
    text = " ".join(shown(model, "Equation").notes)
    assert f"adjusted {adjusted:.4f}" in text
    assert f"F = {f:.6g} on 8 and 291" in text
    assert "“months” has no coefficient" in model.notes[0]
    assert "from) “age”, so" in model.notes[0]


@pytest.mark.parametrize("suffix", ["", "_weighted"])
def test_logistic_is_glm(suffix):
    model, case = weighed(Logistic, [*INPUTS, "buys"], suffix), "glm" + suffix
    assert_tests(shown(model, "Coefficients").sheet, case, 1e-7)
    assert_allclose(predicted(model, RECORDS[:20])[:, 1], R[case, "fitted"], 1e-8)
    assert_allclose([model.deviance, model.null_deviance], R[case, "fit"][:2], 1e-10)
    assert f"AIC {R[case, 'fit'][2]:.6g}" in shown(model, "Equation").notes[1]
    assert len(model.notes) == 1


def test_logistic_of_three_classes_is_glm():
    model = fitted(Logistic(), RECORDS[["age", "dose", "region", "grade"]], "grade")
    sheet = shown(model, "Coefficients").sheet
    assert_allclose(sheet["Coefficient"], R["multinomial", "estimate"], 1e-7)
    assert_allclose(sheet["Std. error"], R["multinomial", "error"], 1e-7)


@pytest.mark.parametrize(("form", "suffix"), [*((form, "") for form in CURVES), ("power", "_weighted")])
def test_a_curve_is_nls(form, suffix):
    model = weighed(Nonlinear, ["dose", form], suffix, curve=form, degree=3)
    assert_tests(shown(model, "Parameters").sheet, form + suffix, 1e-6)
    assert_allclose(predicted(model, RECORDS[:20]), R[form + suffix, "fitted"], 1e-6)


@pytest.mark.parametrize("form", CURVES)
def test_the_true_field_and_curve_are_found(form):
    model = fitted(Nonlinear(), RECORDS[[*INPUTS, form]], form)
    assert (model.inputs[0].name, model.curve.form) == ("dose", form)


@pytest.mark.parametrize("structure", ["tan", "naive"])
def test_bayes_is_pgmpy(structure):
    answers = json.loads((REFERENCES / "pgmpy.json").read_text())[structure]
    bands = {name: pd.qcut(RECORDS[name], 3, ["1", "2", "3"]) for name in ("age", "dose", "spend", "power")}
    frame = RECORDS[["region", "plan", "buys"]].assign(**bands, grade=RECORDS["grade"])
    model = fitted(Bayes(structure=structure), frame, "grade")
    network = shown(model, "Network")
    names = network.names
    edges = {(names[up], names[node]) for node in range(1, len(names)) for up in (0, network.parents[node])}
    assert edges == set(map(tuple, answers["edges"]))
    asked = pd.DataFrame([query["known"] for query in answers["queries"]])
    assert asked.isna().any().all()
    assert_allclose(predicted(model, asked), [query["probabilities"] for query in answers["queries"]], 1e-10)


def encoded():
    """The obvious way: standard scores with gaps at 0, then indicators."""
    numbers = RECORDS[["age", "income", "dose", "gappy", "months"]]
    flags = [pd.get_dummies(RECORDS["region"]), RECORDS["plan"] == "b", RECORDS["gappy"].isna()]
    return pd.concat([((numbers - numbers.mean()) / numbers.std(ddof=0)).fillna(0), *flags], axis=1).to_numpy(
        float
    )


def answers_for(name):
    """What the library is taught, and the way back to the target's units."""
    y = RECORDS[name]
    if name != "spend":
        return pd.factorize(y, sort=True)[0], None
    return ((y - y.mean()) / y.std(ddof=0)).to_numpy(), lambda scores: scores * y.std(ddof=0) + y.mean()


@pytest.mark.parametrize("name", ["buys", "grade", "spend"])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid", "linear"])
def test_svm_is_the_library(kernel, name):
    model = fitted(SVM(kernel=kernel), RECORDS[[*INPUTS, name]], name)
    x, (y, back) = encoded(), answers_for(name)
    assert_allclose(
        model.encoding.matrix(model.encoding.read(RECORDS, slice(None), model.inputs, Task())), x, atol=1e-12
    )
    x = model.encoding.matrix(model.encoding.read(RECORDS, slice(None), model.inputs, Task()))
    if kernel != "linear":
        machine = (SVR if back else SVC)(C=3, kernel=kernel, gamma=1 / 7, coef0=float(kernel == "poly"))
    elif back:
        machine = LinearSVR(C=3, epsilon=0.1, dual=False, loss="squared_epsilon_insensitive")
    else:
        machine = LinearSVC(C=3, dual=False)
    theirs, ours = machine.fit(x, y).predict(x), model.predict(RECORDS, Task(), probabilities=True)
    if back:  # the last digit of a scaled target can change where the search stops
        assert_allclose(ours.values, back(theirs), atol=0.1)
    else:
        assert ours.values.tolist() == theirs.tolist() == ours.probabilities.argmax(axis=1).tolist()
    if name == "buys":
        assert_allclose(
            np.log(ours.probabilities) @ [-1, 1] / model.sharpness, machine.decision_function(x), atol=1e-8
        )


@pytest.mark.parametrize(("name", "activation"), [("buys", "relu"), ("grade", "tanh"), ("spend", "logistic")])
def test_neural_is_the_library(name, activation):
    learner = Neural(
        hidden_units=6, second_layer_units=3, activation=activation, max_cycles=4, overfit_prevention=0
    )
    model = fitted(learner, RECORDS[[*INPUTS, name]], name)
    x, (y, back), random = encoded(), answers_for(name), np.random.default_rng(1)
    network = (MLPRegressor if back else MLPClassifier)(
        hidden_layer_sizes=(6, 3),
        activation=activation,
        alpha=3 * 32 / 300,
        batch_size=32,
        learning_rate_init=0.005,
        shuffle=False,
        random_state=1,
    )
    rows = np.arange(300)
    for _cycle in range(model.kept_cycle):
        rows = random.permutation(rows)
        network.partial_fit(x[rows], y[rows], **({} if back else {"classes": np.unique(y)}))
    assert_allclose(
        predicted(model, RECORDS), back(network.predict(x)) if back else network.predict_proba(x), 1e-8
    )
    assert "did not converge" in model.notes[0]
