from html.parser import HTMLParser

import pytest

from tests.export.models import CLASSES, ODD, bush, chain, exported, made_tree, model_of, new_records, records
from workbench.data.fields import Role
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Scoring
from workbench.models.c50 import C50
from workbench.models.learners import LEARNERS
from workbench.task import Task


class Page(HTMLParser):
    def __init__(self, model, frame=None):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        scored = None
        if frame is not None:
            table = model.score(Table.from_frame(frame), Task())
            scored = (table, [Scoring(table.schema.names[frame.shape[1]], model)])
        content = exported(model, "html", scored=scored)
        self.size = len(content)
        self.feed(content.decode())
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("name", ["c50 costs", "boosted", "rules", "cart"])
def test_users_text_stays_text_and_nothing_is_fetched(name):
    page = Page(model_of(name).model_copy(update={"name": "<script>x</script>"}), records(200, 5, 0.1))
    assert {ODD, "<script>x</script>", *CLASSES} <= set(page.texts)
    assert "script" not in page.tags
    assert all(link.startswith("#") for link in page.links)


def test_scored_records_give_figures_and_curves():
    model, frame = model_of("cart"), records(200, 5, 0.1)
    predicted = model.score(Table.from_frame(frame), Task()).frame["$R-y"]
    page = Page(model, frame)
    assert f"{(predicted == frame['y']).mean():.1%}" in page.texts
    assert "All records: confusion matrix" in page.texts and "ROC" in page.text and "Profit" not in page.text


@pytest.mark.parametrize("frame", [None, new_records()], ids=["no records", "no target"])
def test_without_a_target_to_compare_with_it_has_training_figures(frame):
    page = Page(model_of("regression"), frame)
    assert "training figures only" in page.text and "RMSE: Training" in page.texts


def test_it_lists_the_settings_in_force():
    texts = Page(model_of("boosted")).texts
    assert texts[texts.index("Boosting trials") + 1 :][:2] == ["4", "changed"]
    assert "Trial 4 of 4" in texts


@pytest.mark.parametrize("shape", [chain(2000), bush(2000)], ids=["2,000 levels", "2,000 leaves"])
def test_a_huge_tree_is_folded_and_its_rules_are_listed(shape):
    page = Page(made_tree(C50(), shape)[0])
    assert page.tags.count("g") < 30 and page.tags.count("tr") > 2000 and page.size < 1_500_000


def test_a_model_that_is_no_tree_has_a_report_and_is_refused_elsewhere():
    table = Table.from_frame(records(200, 1, 0)[["winner", "class", "amount"]])
    table = table.with_fields(table.schema["amount"].model_copy(update={"role": Role.TARGET}))
    model = LEARNERS["linear"]().fit(table, Task())
    assert "Coefficients" in Page(model, table.frame).text
    for key in ("sql", "python", "pmml", "excel"):
        with pytest.raises(WorkbenchError, match="Only trees and rule sets"):
            exported(model, key)
