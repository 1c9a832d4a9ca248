import json
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parent


def load(name, part="train"):
    about = json.loads((FOLDER / "data" / f"{name}.json").read_text())
    types = {field: pd.CategoricalDtype(levels) for field, levels in dict(about["levels"]).items()}
    table = pd.read_csv(
        FOLDER / "data" / f"{name}.{part}.csv", dtype=types, keep_default_na=False, na_values=[""]
    )
    return table.drop(columns=about["target"]), table[about["target"]]


def cases(family):
    return sorted(path.stem for path in (FOLDER / family).glob("*.json"))


def answer(family, case):
    return json.loads((FOLDER / family / f"{case}.json").read_text())


def textbook(name):
    table = pd.read_csv(FOLDER / "textbook" / f"{name}.csv", encoding="utf-8")
    return table.iloc[:, :-1], table.iloc[:, -1]
