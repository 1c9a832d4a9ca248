from pathlib import Path

import pandas as pd

from tests.streams import target, through
from workbench.data.fields import Level, Role
from workbench.reporting.models import describe
from workbench.task import Task

REFERENCES = Path(__file__).with_name("references")
RECORDS = pd.read_csv(REFERENCES / "records.csv")


def table_of(frame, name, continuous=()):
    """Every other column is an input, whatever the Type node would have guessed."""
    table = through(frame, target(name))
    for field in table.schema:
        level = Level.CONTINUOUS if field.name in continuous else field.level
        role = Role.TARGET if field.name == name else Role.INPUT
        table = table.with_fields(field.model_copy(update={"role": role, "level": level}))
    return table


def fitted(learner, frame, name, continuous=()):
    return learner.fit(table_of(frame, name, continuous), Task())


def predicted(model, frame):
    """Probabilities, or numbers."""
    found = model.predict(frame, Task(), probabilities=True)
    return found.values if found.probabilities is None else found.probabilities


def shown(model, title):
    return describe(model, None, Task())[title]
