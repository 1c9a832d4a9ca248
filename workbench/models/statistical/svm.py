"""Support vector machines: scikit-learn's libsvm for the curved kernels, and its liblinear for the linear."""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pydantic

from workbench.errors import WorkbenchError
from workbench.induction.tree import Floats, Longs
from workbench.language import N_, _, ngettext
from workbench.models.statistical.arrays import Array, require, sample_rows, softmax
from workbench.models.statistical.base import EncodedLearner, EncodedModel, Examples
from workbench.models.statistical.encoding import Coded, Encoding
from workbench.models.statistical.library import Blocks, Problem
from workbench.models.statistical.worker import solved
from workbench.models.training import Training
from workbench.settings import Shown
from workbench.task import Task

_EXPERT = N_("Expert")
_CURVED = ("kernel", ("rbf", "poly", "sigmoid"))
_MOST_CELLS = 2 * 10**8
_MOST_KERNEL_CELLS = 2 * 10**7
_CALIBRATION_RECORDS = 2000
_CALIBRATION_FOLDS = 3
_KERNEL_STEPS_PER_SECOND = 2e9
_LINEAR_CELLS_PER_SECOND = 5e6


class SVM(EncodedLearner):
    key: ClassVar = "svm"
    title: ClassVar = N_("SVM")
    description: ClassVar = N_("Trains a support vector machine that predicts a class or a number.")
    prefix: ClassVar = "S"
    predicts_numbers: ClassVar = True

    kernel: Annotated[
        Literal["rbf", "poly", "sigmoid", "linear"],
        Shown(
            choices=(
                ("rbf", N_("RBF")),
                ("poly", N_("Polynomial")),
                ("sigmoid", N_("Sigmoid")),
                ("linear", N_("Linear")),
            )
        ),
    ] = pydantic.Field(
        "rbf",
        title=N_("Kernel type"),
        description=N_("The shape of the boundary. Only the linear kernel is quick on large tables."),
    )
    regularization: float = pydantic.Field(
        3,
        gt=0,
        le=1e6,
        title=N_("Regularization parameter (C)"),
        description=N_("Higher follows the training records more closely, and may overfit."),
    )
    gamma: Annotated[float, Shown(_EXPERT, _CURVED)] = pydantic.Field(
        0,
        ge=0,
        le=1e6,
        title=N_("Gamma"),
        description=N_("Higher gives a more winding boundary. 0 takes one over the number of inputs."),
    )
    degree: Annotated[int, Shown(_EXPERT, ("kernel", ("poly",)))] = pydantic.Field(
        3, ge=1, le=10, title=N_("Degree"), description=N_("The polynomial's highest power.")
    )
    epsilon: Annotated[float, Shown(_EXPERT)] = pydantic.Field(
        0.1,
        ge=0,
        le=10,
        title=N_("Regression precision (epsilon)"),
        description=N_("For a continuous target: errors below this many standard deviations cost nothing."),
    )
    max_iterations: Annotated[int, Shown(_EXPERT)] = pydantic.Field(
        10_000_000,
        ge=1,
        le=2**31 - 1,
        title=N_("Maximum iterations"),
        description=N_("The search ends here, even if it has not found the best boundary."),
    )
    max_records: Annotated[int, Shown(_EXPERT, _CURVED)] = pydantic.Field(
        30_000,
        ge=2,
        title=N_("Maximum training records"),
        description=N_("A larger table is refused: twice the records take about five times as long."),
    )

    @classmethod
    def model_type(cls) -> type["SVMModel"]:
        return SVMModel

    def check_size(self, training: Training, encoding: Encoding, classes: int) -> None:
        records, is_linear = len(training.weights), self.kernel == "linear"
        if records > self.max_records and not is_linear:
            message = _(
                "An SVM with this kernel would take roughly {minutes:,} min on {count:,} records. "
                "Choose the linear kernel or a Neural Net, put a Sample node first, "
                "or raise the maximum training records (now {limit:,})."
            )
            minutes = max(int(float(f"{self._seconds(records, encoding) / 60:.1g}")), 1)
            raise WorkbenchError(message.format(minutes=minutes, count=records, limit=self.max_records))
        cells = records * (encoding.slots if is_linear and encoding.is_sparse else encoding.width)
        if cells > (_MOST_CELLS if is_linear else _MOST_KERNEL_CELLS * max(self.max_records / 30_000, 1)):
            raise self.too_wide(
                training, encoding, _("Leave some inputs out, put a Sample node first, or use C&RT.")
            )

    def estimate(self, examples: Examples, task: Task) -> dict[str, Any]:
        if not examples.classes:
            return self._machine(examples, slice(None), task)
        share = 0.5 if len(examples) < _CALIBRATION_RECORDS else 0.9
        parts = self._machine(examples, slice(None), task.part(0, share))
        return parts | {"sharpness": self._sharpness(examples, task.part(share, 1))}

    def _seconds(self, records: int, encoding: Encoding) -> float:
        if self.kernel == "linear":
            return records * encoding.slots / _LINEAR_CELLS_PER_SECOND
        return records**2 * (encoding.width + 60) / _KERNEL_STEPS_PER_SECOND

    def _machine(self, examples: Examples, rows: Any, task: Task) -> dict[str, Any]:
        encoding, coded = examples.encoding, examples.coded[rows]
        outcomes, mean, spread = examples.standardised()
        problem = Problem(
            *self._estimator(encoding, bool(examples.classes)),
            Blocks.of(encoding.matrix(coded, self.kernel == "linear")),
            {"outcomes": outcomes[rows], "weights": examples.relative_weights[rows]},
        )
        found = solved(problem, self._seconds(len(coded), encoding), _("Finding the support vectors"), task)
        parts: dict[str, Any] = {"mean": mean, "spread": spread, "notes": []}
        if found["n_iter_"].max() >= self.max_iterations:
            text = _(
                "The SVM did not converge: it had not found the best boundary after {count:,} iterations. "
                "Lower C, or raise the maximum iterations."
            )
            parts["notes"].append(text.format(count=self.max_iterations))
        if self.kernel == "linear":
            weights = np.atleast_2d(found["coef_"])
            return parts | {"weights": weights, "intercepts": found["intercept_"]}
        support = found["support_"]
        return parts | {
            "weights": found["dual_coef_"],
            "intercepts": found["intercept_"],
            "vectors": np.hstack([coded.numbers[support], coded.states[support]]).ravel(),
            "class_vectors": found["n_support_"].tolist() if examples.classes else (),
        }

    def _estimator(self, encoding: Encoding, has_classes: bool) -> tuple[str, dict[str, Any]]:
        options: dict[str, Any] = {"C": self.regularization, "max_iter": self.max_iterations}
        if not has_classes:
            options["epsilon"] = self.epsilon
        if self.kernel != "linear":
            options |= {"kernel": self.kernel, "gamma": self.gamma_for(encoding), "degree": self.degree}
            options |= {"coef0": float(self.kernel == "poly"), "cache_size": 500}
            return "SVC" if has_classes else "SVR", options
        if has_classes:
            return "LinearSVC", options | {"dual": False}
        return "LinearSVR", options | {"dual": False, "loss": "squared_epsilon_insensitive"}

    def gamma_for(self, encoding: Encoding) -> float:
        return self.gamma or 1 / sum(coding.is_used for coding in encoding.codings)

    def _sharpness(self, examples: Examples, task: Task) -> float:
        """Turns margins into probabilities. As Platt did, we fit it to records that were held out."""
        outcomes, classes = examples.outcomes, len(examples.classes)
        # One record of each class is always taught, so that every machine knows them all.
        always: Longs = np.unique(outcomes, return_index=True)[1]
        rows = np.setdiff1d(sample_rows(len(examples), _CALIBRATION_RECORDS), always)
        rows = rows[np.argsort(outcomes[rows], kind="stable")]
        margins, folds = np.zeros((len(rows), classes)), min(_CALIBRATION_FOLDS, len(rows))
        for fold in range(folds):
            is_held, part = np.arange(len(rows)) % folds == fold, task.part(fold / folds, (fold + 1) / folds)
            parts = self._machine(examples, np.union1d(rows[~is_held], always), part)
            common = self.common_parts(examples.training, parts.pop("notes"))
            machine = SVMModel(**common, encoding=examples.encoding, classes=examples.classes, **parts)
            margins[is_held] = machine.margins(examples.coded[rows[is_held]])
        # No record counts as certain, or a clean split would make the probabilities 0 and 1.
        wanted = (np.eye(classes)[outcomes[rows]] * len(rows) + 1) / (len(rows) + classes)
        wanted *= examples.relative_weights[rows, None]
        tried = np.geomspace(0.02, 50, 70)
        losses = [-(wanted * np.log(softmax(each * margins).clip(1e-300))).sum() for each in tried]
        return float(tried[np.argmin(losses)])


class SVMModel(EncodedModel):
    learner: SVM
    weights: Array
    """Of each support vector, laid out as libsvm does; with the linear kernel, of each column."""
    intercepts: Array
    vectors: Array = pydantic.Field(default_factory=lambda: np.zeros(0))
    """The support vectors one after another, each its standard scores and then its states."""
    class_vectors: tuple[pydantic.NonNegativeInt, ...] = ()
    """How many are of each class; they stand in that order."""
    mean: float
    spread: float
    """With the mean, turns the output into a continuous target's units."""
    sharpness: pydantic.PositiveFloat = 1.0

    @property
    def is_linear(self) -> bool:
        return self.learner.kernel == "linear"

    def check(self) -> None:
        classes, encoding = len(self.classes), self.encoding
        require(self.weights.ndim == 2 and self.intercepts.ndim == self.vectors.ndim == 1)
        if self.is_linear:
            machines = classes if classes > 2 else 1
            require(self.weights.shape == (machines, encoding.width) and len(self.intercepts) == machines)
            return
        count = self.weights.shape[1]
        require(len(self.weights) == max(classes - 1, 1) and len(self.vectors) == count * encoding.slots)
        require(len(self.intercepts) == max(classes * (classes - 1) // 2, 1))
        require(len(self.class_vectors) == classes and (not classes or sum(self.class_vectors) == count))
        states = self.vectors.reshape(count, encoding.slots)[:, len(encoding.scaled) :]
        limits = [len(encoding.codings[field].states) for field in encoding.stated]
        require(((states >= 0) & (states < limits)).all(), N_("a category is unknown"))

    @property
    def size(self) -> int:
        """Support vectors; with the linear kernel, weights."""
        return self.weights.size if self.is_linear else int(self.weights.shape[1])

    @property
    def cost(self) -> int:
        return super().cost + (0 if self.is_linear else self.size * (8 + self.encoding.width // 16))

    @property
    def support(self) -> Coded:
        cells, first = self.vectors.reshape(-1, self.encoding.slots), len(self.encoding.scaled)
        return Coded(cells[:, :first], cells[:, first:].astype(np.int32))

    def outputs(self, coded: Coded) -> Floats:
        if self.classes:
            return softmax(self.sharpness * self.margins(coded))
        return self._decisions(coded) * self.spread + self.mean

    def margins(self, coded: Coded) -> Floats:
        """How far each record lies on each class's side. The greatest is the library's prediction."""
        classes = len(self.classes)
        if classes == 2:
            return self._decisions(coded) * [-0.5, 0.5]
        if self.is_linear:
            return self._decisions(coded)
        likeness, ends = self._likeness(coded), np.cumsum([0, *self.class_vectors])
        # pulls[a, j] is what class a's vectors say in its duel with the j-th of the other classes.
        pulls = np.array([self.weights[:, a:b] @ likeness[:, a:b].T for a, b in pairwise(ends)])
        first, second = np.triu_indices(classes, 1)
        duels = np.full((classes, classes, len(coded)), np.inf)
        duels[first, second] = pulls[first, second - 1] + pulls[second, first] + self.intercepts[:, None]
        duels[second, first] = -duels[first, second]
        margins = duels.min(axis=1).T
        # Where no class wins every duel, the most wins decide.
        winners = np.arange(len(coded)), (duels > 0).sum(axis=1).argmax(axis=0)
        margins[winners] = margins.max(axis=1) + 1e-9
        return np.asarray(margins)

    def _decisions(self, coded: Coded) -> Floats:
        columns = self.encoding.matrix(coded, True) if self.is_linear else self._likeness(coded)
        return np.asarray(columns @ self.weights.T + self.intercepts)

    def _likeness(self, coded: Coded) -> Floats:
        """The kernel, between each record and each support vector."""
        matrix, kernel = self.encoding.matrix(coded), self.learner.kernel
        squares = np.einsum("ij,ij->i", matrix, matrix)
        found: Floats = np.column_stack([matrix, squares, np.ones(len(matrix))]) @ self._partners
        if kernel == "poly":
            return np.asarray(found.clip(-1e25, 1e25) ** self.learner.degree)
        return (
            np.tanh(found, out=found)
            if kernel == "sigmoid"
            else np.exp(found.clip(-700, 0, found), out=found)
        )

    @cached_property
    def _partners(self) -> Floats:
        """Times a record, its squared length and 1, these give what the kernel's function is applied to."""
        vectors, gamma = self.encoding.matrix(self.support).T, self.learner.gamma_for(self.encoding)
        ones = np.ones(self.size)
        if self.learner.kernel == "rbf":
            return gamma * np.vstack([2 * vectors, -ones, -(vectors**2).sum(axis=0)])
        return np.vstack([gamma * vectors, 0 * ones, ones * (self.learner.kernel == "poly")])

    def summary(self) -> str:
        if self.is_linear:
            text = ngettext("Linear SVM, {size:,} weight", "Linear SVM, {size:,} weights", self.size)
        else:
            text = ngettext("SVM, {size:,} support vector", "SVM, {size:,} support vectors", self.size)
        return text.format(size=self.size)
