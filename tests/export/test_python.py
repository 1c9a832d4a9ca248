import ast
import runpy

import pytest

from tests.export.models import (
    MODELS,
    as_text,
    assert_scores_as,
    bush,
    chain,
    exported,
    made_tree,
    model_of,
    new_records,
)
from workbench.models.c50 import C50
from workbench.models.cart import CART


@pytest.fixture
def module_of(tmp_path):
    def load(model):
        (tmp_path / "model.py").write_bytes(exported(model, "python"))
        return runpy.run_path(str(tmp_path / "model.py"))

    return load


def check(module, model, frame):
    records = frame.to_dict("records")
    scores = [tuple(module["score"](record).values()) for record in records]
    assert_scores_as(model, frame, *zip(*scores, strict=True))
    assert module["predict"](records[0]) == scores[0][0]


@pytest.mark.parametrize("name", MODELS)
def test_the_module_scores_as_the_model(name, module_of):
    module = module_of(model_of(name))
    check(module, model_of(name), new_records())
    check(module, model_of(name), as_text(new_records()))


@pytest.mark.parametrize("shape", [chain(2000), bush(2000)], ids=["2,000 levels", "2,000 leaves"])
def test_huge_trees_run(shape, module_of):
    model, frame = made_tree(C50(), shape)
    check(module_of(model), model, frame)


def test_a_tree_of_one_leaf(module_of):
    model, frame = made_tree(C50(), [-1])
    check(module_of(model), model, frame)


def test_it_imports_only_the_standard_library():
    tree = ast.parse(exported(model_of("boosted"), "python"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [node.names[0].name for node in imports] == ["datetime", "math", "re"]


def test_a_small_tree_is_if_and_else():
    model, _frame = made_tree(CART(), bush(2), fallback=1)
    assert "    if x0 <= 0.0:\n        prediction = 'a'\n    else:\n" in exported(model, "python").decode()


def test_a_word_for_a_number_is_refused(module_of):
    with pytest.raises(ValueError, match="'winner' should hold a number, but has 'many'"):
        module_of(model_of("c50"))["predict"]({"winner": "many"})
