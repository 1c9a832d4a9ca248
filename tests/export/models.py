"""Awkward data, the models learnt from it, and the check that an export scores as they do."""

from functools import cache

import numpy as np
import pandas as pd

from workbench.data.fields import Field, Level, Role, Storage
from workbench.data.table import Table
from workbench.data.values import label
from workbench.export.formats import FORMATS, Request
from workbench.induction.tree import NO_LIMIT, NODE, SPREAD, TEST, Tree
from workbench.models.c45 import C45, ID3
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.chaid import CHAID
from workbench.models.costs import Cost, Prior
from workbench.models.quest import QUEST
from workbench.models.tree_model import TreeModel
from workbench.task import Task

ODD = 'it\'s "odd" <b>=\\ 名'
LABELS = ["O'Neil", 'say "hi"', "<a>&=1", "back\\slash\\", "two\nlines", "高", "low", "Low", "=1+1", " low"]
CLASSES = ["=bad'\"", "好<i>", "c\\\nd"]
COSTS = (
    Cost(actual=CLASSES[0], predicted=CLASSES[1], cost=4),
    Cost(actual=CLASSES[2], predicted=CLASSES[0], cost=0.5),
)
PRIORS = tuple(Prior(value=value, prior=prior) for value, prior in zip(CLASSES, (1, 3, 2), strict=True))
LEARNERS = {
    "c50": (C50(), "y"),
    "c50 grouped": (C50(group_symbolics=True), "passed"),
    "c50 costs": (C50(costs=COSTS), "y"),
    "boosted": (C50(trials=4), "y"),
    "boosted costs": (C50(trials=3, costs=COSTS), "y"),
    "rules": (C50(output="rules"), "y"),
    "boosted rules": (C50(output="rules", trials=3), "grade"),
    "c45": (C45(), "y"),
    "id3": (ID3(), "grade"),
    "cart": (CART(pruning="none"), "y"),
    "cart priors": (CART(custom_priors=PRIORS, costs=COSTS, surrogates=0), "y"),
    "chaid": (CHAID(), "y"),
    "chaid deep": (CHAID(alpha_split=1, alpha_merge=0.3, min_child=3, max_depth=4, costs=COSTS), "y"),
    "chaid regression": (CHAID(method="exhaustive", alpha_split=1, min_child=2, max_depth=3), "amount"),
    "quest": (QUEST(), "passed"),
    "regression": (CART(pruning="none"), "amount"),
}
MODELS = [*LEARNERS, "multiway"]
TARGETS = ["y", "passed", "grade", "amount"]


def records(count, seed, gaps):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "winner": random.integers(0, 30, count) / 7,
            ODD: random.choice(LABELS, count),
            "code": random.choice([0, 1, 2, 10, 99], count),
            "member": pd.array(random.random(count) < 0.5, "boolean"),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 20, count), "D"),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 12, count) * 250, "ms"),
            "class": random.choice([-99, *range(18, 50)], count).astype(float),
        }
    )
    signal = (
        (frame["winner"] > 2) * 1.0
        + frame[ODD].isin(LABELS[::2]) * 1.2
        + frame["code"].isin([1, 10])
        + frame["member"].astype(float) * 0.8
        + (frame["day"] > "2024-01-09")
        + (frame["seen"] > "2024-01-01 00:00:01.3")
        + (frame["class"] > 30)
        + random.normal(0, 0.3, count)
    )
    for name in frame.columns:
        frame[name] = frame[name].mask(random.random(count) < gaps)
    band = np.digitize(signal, [2.8, 4.0])
    return frame.assign(y=np.array(CLASSES)[band], passed=signal > 3.4, grade=band * 5, amount=signal)


@cache
def model_of(name):
    if name == "multiway":
        return multiway_tree()
    learner, target = LEARNERS[name]
    table = Table.from_frame(records(500, 1, 0.04).drop(columns=[each for each in TARGETS if each != target]))
    changes = {each.name: {"role": Role.INPUT} for each in table.schema}
    changes[target] = {"role": Role.TARGET}
    changes["code"] |= {"level": Level.NOMINAL, "values": (0, 1, 2, 10, 99), "missing_codes": (99,)}
    changes["class"] |= {"missing_codes": (-99, "n/a")}
    for each in ("winner", "day", "seen", "class") if name == "id3" else ():
        changes[each]["role"] = Role.NONE
    fields = (table.schema[each].model_copy(update=change) for each, change in changes.items())
    return learner.fit(table.with_fields(*fields), Task())


@cache
def new_records():
    """They share the training values, so many lie on a threshold."""
    frame = pd.concat([records(120, 2, 0), records(120, 3, 0.15), records(60, 4, 0.7)], ignore_index=True)
    frame.loc[::13, ODD] = "unseen"
    frame.loc[5::17, ODD] = " 高\u3000"
    frame.loc[7::19, ODD] = "LOW"
    frame.loc[::11, "code"] = 7
    return frame.drop(columns=TARGETS)


def as_text(frame):
    """As a CSV file gives them to a database."""
    text = frame.astype(object).map(lambda cell: "" if pd.isna(cell) else str(cell))
    text.loc[::5, "code"] = text["code"][::5].str.removesuffix(".0")
    text.loc[1::5, "code"] += "0"
    text.loc[::9, "class"] = "n/a"
    text.loc[::3, "member"] = text["member"][::3].replace({"True": "1", "False": "FALSE"})
    return text


def made_tree(learner, parents, weights=None, fallback=SPREAD, fields=3):
    """A binary tree of any shape, with records that reach every part of it."""
    random, size = np.random.default_rng(0), len(parents)
    nodes = np.zeros(size, NODE)
    nodes["branches"] = np.bincount(parents[1:], minlength=size)
    inner = nodes["branches"] > 0
    nodes["child"] = (1 + np.cumsum(nodes["branches"]) - nodes["branches"]) * inner
    nodes["tests"], nodes["test"], nodes["fallback"] = inner, (np.cumsum(inner) - 1) * inner, fallback * inner
    tests = np.zeros(inner.sum(), TEST)
    tests["route"] = -1
    counts = random.integers(1, 4, (size, 2)) * ~inner[:, None] * (1.0 if weights is None else np.c_[weights])
    shape = Tree(nodes, counts, tests, np.zeros(0, np.int32))
    counts, leaves = shape.summed_up(counts), shape.summed_up(1 * ~inner)
    nodes["weight"], nodes["label"] = counts.sum(axis=1), counts.argmax(axis=1)
    # Each field holds the rank of a leaf, so every threshold divides the leaves beneath it.
    ranks = np.cumsum(~inner[np.argsort(shape.numbers)])[shape.numbers] - ~inner
    left = nodes["child"][inner]
    tests["threshold"], tests["field"] = ranks[left] + leaves[left] - 1, shape.depths[inner] % fields
    inputs = [Field(name=f"x{at}", storage=Storage.REAL, level=Level.CONTINUOUS) for at in range(fields)]
    target = Field(name="y", storage=Storage.TEXT, level=Level.FLAG, values=("a", "b"))
    tree = Tree(nodes, counts, tests, shape.routes)
    model = TreeModel(name="y", learner=learner, inputs=inputs, target=target, records=size, trees=(tree,))
    values = np.repeat(np.linspace(0, leaves[0] - 1, 60).round()[:, None], fields, axis=1)
    values[random.random(values.shape) < 0.2] = np.nan
    return model, pd.DataFrame(values, columns=[field.name for field in inputs])


def multiway_tree():
    """As CHAID's: several thresholds, branches for missing values, and a category with no branch."""
    nodes, tests = np.zeros(13, NODE), np.zeros(6, TEST)
    inner = [0, 1, 2, 3]
    nodes["branches"][inner], nodes["child"][inner] = [4, 3, 2, 3], [1, 5, 8, 10]
    nodes["test"][inner], nodes["tests"][inner], nodes["fallback"][inner] = (
        [0, 3, 4, 5],
        [3, 1, 1, 1],
        [1, 1, 0, 0],
    )
    nodes["weight"], nodes["mean"] = 1, np.arange(13)
    tests["field"], tests["route"] = [0, 0, 0, 1, 2, 1], [-1, -1, -1, 0, -1, 4]
    tests["threshold"], tests["missing"] = [1, 2, 3, 0, NO_LIMIT, 0], [3, 0, 0, 3, 2, 1]
    number = {"storage": Storage.REAL, "level": Level.CONTINUOUS}
    code = Field(name="code", storage=Storage.INTEGER, level=Level.NOMINAL, values=(0, 1, 2, 10))
    return TreeModel(
        name="y",
        learner=CART(),
        inputs=[
            Field(name="winner", **number),
            code,
            Field(name="class", missing_codes=(-99, "n/a"), **number),
        ],
        target=Field(name="y", **number),
        records=13,
        trees=(Tree(nodes, np.zeros((13, 0)), tests, np.array([0, 0, 1, -1, 0, 1, -1, 2], np.int32)),),
    )


def chain(levels):
    return [-1, *(max(2 * (node // 2), 0) for node in range(2 * levels))]


def bush(leaves):
    return [-1, *(node // 2 for node in range(2 * leaves - 2))]


def exported(model, key, **options):
    return FORMATS[key].content(Request(model, **options), Task())


def assert_scores_as(model, frame, predictions, confidences=None):
    expected = model.predict(frame, Task())
    if not model.target.is_categorical:
        np.testing.assert_allclose(np.array(predictions, float), expected.values, rtol=1e-14)
        return
    wanted = [model.target.values[position] for position in expected.values]
    if isinstance(wanted[0], bool):
        predictions = [{"true": 1, "false": 0}.get(str(each).lower(), each) == 1 for each in predictions]
    assert list(map(label, predictions)) == list(map(label, wanted))
    np.testing.assert_allclose(np.array(confidences, float), expected.confidence, rtol=1e-11)
