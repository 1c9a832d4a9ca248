"""What there is to see of a model that is not a tree."""

from workbench.data.table import Table
from workbench.models.model import Model
from workbench.models.statistical.bayes import BayesModel
from workbench.models.statistical.linear import LinearModel
from workbench.models.statistical.logistic import LogisticModel
from workbench.models.statistical.neural import NeuralModel
from workbench.models.statistical.nonlinear import NonlinearModel
from workbench.models.statistical.svm import SVMModel
from workbench.reporting.models.bayes import bayes_sections
from workbench.reporting.models.curve import curve_sections
from workbench.reporting.models.machines import neural_sections, svm_sections
from workbench.reporting.models.regression import linear_sections, logistic_sections
from workbench.reporting.models.residuals import Sample, residual_sections
from workbench.reporting.report import Report, Section
from workbench.task import Task


def describe(model: Model, table: Table | None, task: Task) -> Report:
    """With a table that has the target, it also shows how the model fits the training rows."""
    sections: list[Section] = []
    match model:
        case NeuralModel():
            sections = neural_sections(model)
        case SVMModel():
            sections = svm_sections(model)
        case BayesModel():
            sections = bayes_sections(model)
        case LinearModel():
            sections = linear_sections(model) + residual_sections(model, Sample.of(model, table, task), task)
        case LogisticModel():
            sections = logistic_sections(model) + residual_sections(
                model, Sample.of(model, table, task), task
            )
        case NonlinearModel():
            sample = Sample.of(model, table, task)
            sections = curve_sections(model, sample) + residual_sections(model, sample, task)
    return Report(tuple(sections))
