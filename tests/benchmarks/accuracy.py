"""Every learner's test accuracy, at its defaults: `python -m tests.benchmarks.accuracy FOLDER [LEARNER ...]`.

The folder holds NAME.train.csv, NAME.test.csv and NAME.json (target, task, fields) for each data set.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.data.fields import Level, Role
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.figures import Truth
from workbench.models.learners import LEARNERS
from workbench.task import Task


def tables(path):
    about = json.loads(path.read_text())
    kinds = {name: float if level == "continuous" else str for name, level in about["fields"].items()}
    training, test = (
        pd.read_csv(path.with_suffix(f".{part}.csv"), dtype=kinds) for part in ("train", "test")
    )
    for name, levels in about.get("levels", {}).items():
        training[name] = pd.Categorical(training[name], levels)
    table = Table.from_frame(training)
    for name, level in about["fields"].items():
        role = Role.TARGET if name == about["target"] else Role.INPUT
        table = table.with_fields(table.schema[name].model_copy(update={"level": Level(level), "role": role}))
    return table, test


def figure(learner, table, test):
    """Percent correct, or the root mean squared error; NaN where the learner does not apply."""
    if not (table.target.is_categorical or learner.predicts_numbers):
        return np.nan
    try:
        model = learner.fit(table, Task())
    except WorkbenchError:
        return np.nan
    truth = Truth.of(test[model.target.name], model.target)
    predicted = truth.coded(model.predict(test, Task()).values, model.target.values)
    figures = truth.figures(predicted, truth.known, 0)
    return 100 * figures.accuracy if truth.classes else figures.rmse


def main(folder, *keys):
    learners = [LEARNERS[key]() for key in keys or LEARNERS]
    print("| Data set | Records | " + " | ".join(learner.title for learner in learners) + " |")
    print("|---|" + "--:|" * (len(learners) + 1))
    loaded = {path.stem: tables(path) for path in sorted(Path(folder).glob("*.json"))}
    for name, (table, test) in sorted(loaded.items(), key=lambda item: not item[1][0].target.is_categorical):
        by_class = table.target.is_categorical
        found = np.array([figure(learner, table, test) for learner in learners]).round(1 if by_class else 2)
        best = np.nanmax(found) if by_class else np.nanmin(found)
        texts = ["–" if np.isnan(each) else f"{each:.1f}" if by_class else f"{each:.2f}" for each in found]
        cells = [f"**{text}**" if each == best else text for each, text in zip(found, texts, strict=True)]
        print(
            f"| {name}{'' if by_class else ' (RMSE)'} | {len(table):,} | " + " | ".join(cells) + " |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
