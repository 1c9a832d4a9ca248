"""Scored by pypmml, an independent engine that runs on Java."""

import json
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.export.models import (
    MODELS,
    assert_scores_as,
    bush,
    chain,
    exported,
    made_tree,
    model_of,
    new_records,
)
from workbench.data.values import label, numbers
from workbench.errors import WorkbenchError
from workbench.models.c50 import C50
from workbench.models.cart import CART

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="pypmml needs Java")


@pytest.fixture(scope="module")
def engine():
    import pypmml

    yield pypmml.Model
    pypmml.Model.close()


def check(engine, model, frame):
    given = {
        field.name: frame[field.name].astype(object).map(str, na_action="ignore")
        if field.is_categorical
        else numbers(frame[field.name], field.model_copy(update={"missing_codes": ()}))
        for field in model.used_fields
    }
    rows = [
        [None if pd.isna(cell) else cell for cell in row] for row in pd.DataFrame(given).astype(object).values
    ]
    request = json.dumps({"columns": list(given), "data": rows})
    answer = json.loads(engine.fromString(exported(model, "pmml").decode()).predict(request))
    assert_scores_as(model, frame, *zip(*answer["data"], strict=True))


@needs_java
@pytest.mark.parametrize("name", MODELS)
def test_an_engine_scores_as_the_model(engine, name):
    check(engine, model_of(name), new_records())


@needs_java
def test_huge_trees_run(engine):
    check(engine, *made_tree(CART(), chain(2000), fallback=1))
    model, frame = made_tree(C50(), bush(300))
    check(engine, model, frame[::2])


def test_a_rule_set_lists_its_rules():
    model = model_of("rules")
    rules = ElementTree.fromstring(exported(model, "pmml")).findall(".//{*}RuleSet/{*}SimpleRule")
    assert [rule.get("score") for rule in rules] == [label(rule.prediction) for rule in model.rules().rules]


def test_what_xml_cannot_hold_is_refused():
    with pytest.raises(WorkbenchError, match="PMML cannot hold the character"):
        exported(model_of("cart").model_copy(update={"name": "bell\a"}), "pmml")
